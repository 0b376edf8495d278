"""Builders and readers that the node's tests share."""

from typing import Any

import psutil

from jobmuster.api.objects import dig
from jobmuster.api.resources import POD, Json
from jobmuster.testing import Cluster, wait_for

FOREVER = "exec sleep 600"


def container(script: str, name: str = "main", **fields: Any) -> Json:
    return {"name": name, "image": "none", "command": ["sh", "-c", script], **fields}


def pod(name: str, main: Json, **spec: Any) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name},
        "spec": {"restartPolicy": "Never", "containers": [main], **spec},
    }


def service(name: str) -> Json:
    spec = {"clusterIP": "None"}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def main_status(cluster: Cluster, name: str) -> Json:
    return (dig(cluster.get(POD, name), "status", "containerStatuses") or [{}])[0]


def wait_for_phase(cluster: Cluster, name: str, phase: str) -> Json:
    def reached() -> Json | None:
        found = cluster.get(POD, name)
        return found if dig(found, "status", "phase") == phase else None

    return wait_for(reached, message=lambda: f"{phase}: {dig(cluster.get(POD, name), 'status')}")


def wait_for_state(cluster: Cluster, name: str, state: str, reason: str) -> Json:
    def reached() -> Json | None:
        status = main_status(cluster, name)
        return status if dig(status, "state", state, "reason") == reason else None

    return wait_for(reached, message=lambda: f"{reason}: {main_status(cluster, name)}")


def logs(cluster: Cluster, *arguments: str) -> str:
    return cluster.kubectl("logs", *arguments).stdout


def printed_process(cluster: Cluster, name: str) -> psutil.Process:
    """The process whose pid the pod has printed."""
    wait_for_phase(cluster, name, "Running")
    return psutil.Process(int(wait_for(lambda: logs(cluster, name))))


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
