"""Manifests of TFJobs, and short readings of their status."""

import copy
from typing import Any

Manifest = dict[str, Any]

API_VERSION = "kubeflow.org/v1"
JOB_NAME = "training.kubeflow.org/job-name"


def replicas(
    count: int | None = 1, restart: str | None = None, *, pod: Manifest | None = None, **container
) -> Manifest:
    """One entry of `tfReplicaSpecs`. `pod` adds to the pod's spec, the rest to its container."""
    containers = [{"name": "tensorflow", "image": "trainer", **container}]
    spec: Manifest = {"template": {"spec": {"containers": containers, **(pod or {})}}}
    if count is not None:
        spec["replicas"] = count
    if restart is not None:
        spec["restartPolicy"] = restart
    return spec


def tfjob(
    name: str = "job",
    *,
    restart: str | None = None,
    run_policy: Manifest | None = None,
    spec: Manifest | None = None,
    annotations: dict[str, str] | None = None,
    **types: int | Manifest,
) -> Manifest:
    """A TFJob, as in `tfjob("a", Chief=1, Worker=replicas(2, "ExitCode"))`; one Worker by default.

    `restart` is the policy of the types that are given as a bare count.
    """
    job: Manifest = {
        "apiVersion": API_VERSION,
        "kind": "TFJob",
        "metadata": {"name": name},
        "spec": {
            "tfReplicaSpecs": {
                key: replicas(value, restart) if isinstance(value, int) else value
                for key, value in (types or {"Worker": 1}).items()
            },
            **(spec or {}),
        },
    }
    if run_policy is not None:
        job["spec"]["runPolicy"] = run_policy
    if annotations:
        job["metadata"]["annotations"] = annotations
    return copy.deepcopy(job)


def conditions(job: Manifest) -> list[Manifest]:
    return job.get("status", {}).get("conditions", [])


def condition(job: Manifest, type_: str) -> Manifest | None:
    """The condition of this type, if it is True."""
    return next((c for c in conditions(job) if (c["type"], c["status"]) == (type_, "True")), None)


def state(job: Manifest) -> str | None:
    """What `kubectl get` shows: the type of the last condition."""
    return conditions(job)[-1]["type"] if conditions(job) else None


def counts(job: Manifest) -> dict[str, dict[str, int]]:
    return job.get("status", {}).get("replicaStatuses", {})
