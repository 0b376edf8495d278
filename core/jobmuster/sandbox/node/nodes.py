"""The Node objects.

They send no heartbeat: the sandbox runs no node-lifecycle-controller, so that a laptop may sleep.
"""

import asyncio
import sys
from datetime import UTC, datetime
from itertools import product

from jobmuster.api.objects import format_time
from jobmuster.api.resources import NODE
from jobmuster.kube.client import Client

BLOCK_LABEL = "topology.jobmuster.dev/block"
RACK_LABEL = "topology.jobmuster.dev/rack"

# Nominal: it gives the scheduler something to count, and nothing enforces it.
CAPACITY = {"cpu": "8", "memory": "32Gi", "pods": "110", "nvidia.com/gpu": "4"}


def topology(blocks: int, racks: int, hosts: int) -> dict[str, dict[str, str]]:
    """The labels of each node, by its name."""
    return {
        f"b{block}-r{rack}-h{host}": {
            BLOCK_LABEL: f"b{block}",
            RACK_LABEL: f"b{block}-r{rack}",
            "kubernetes.io/hostname": f"b{block}-r{rack}-h{host}",
            "kubernetes.io/os": sys.platform,
        }
        for block, rack, host in product(*(range(1, n + 1) for n in (blocks, racks, hosts)))
    }


async def register(client: Client, nodes: dict[str, dict[str, str]], log_port: int) -> None:
    now = format_time(datetime.now(UTC))
    ready = {"type": "Ready", "status": "True", "reason": "KubeletReady"}
    status = {
        "capacity": CAPACITY,
        "allocatable": CAPACITY,
        "conditions": [{**ready, "lastHeartbeatTime": now, "lastTransitionTime": now}],
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": log_port}},
    }

    async def write(name: str) -> None:
        node = {"apiVersion": "v1", "kind": "Node"}
        metadata = {"name": name, "labels": nodes[name]}
        await client.patch(NODE, None, name, {**node, "metadata": metadata}, patch_type="apply")
        await client.patch(NODE, None, name, {"status": status}, subresource="status")

    await asyncio.gather(*map(write, nodes))
