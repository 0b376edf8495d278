"""What each replica type means for the job as a whole."""

from jobmuster import Field, Job

ROLES = ("Chief", "Master", "PS", "Worker", "Evaluator")
KNOWN = frozenset(role.lower() for role in ROLES)
SPECS = "tfReplicaSpecs"

RANK_ORDER = ("chief", "master", "worker", "ps", "evaluator")
"""The chief trains in the workers' ring, so nothing comes between them."""


def is_dynamic(job: Job) -> bool:
    return Field(job.obj)["spec"]["enableDynamicWorker"].boolean()


def has_succeeded(job: Job) -> bool:
    if leaders := _leaders(job):
        return any(job.has_completed(name) for name in leaders)
    needs_all = job.obj["spec"].get("successPolicy") == "AllWorkers"
    return job.has_completed("worker") or (not needs_all and 0 in job.tally("worker").succeeded)


def is_running(job: Job) -> bool:
    return any(job.tally(name).active for name in _leaders(job) or ["worker"])


def is_master(job: Job, podset: str, index: int) -> bool:
    leaders = _leaders(job)
    return podset in leaders if leaders else (podset, index) == ("worker", 0)


def tolerates_failure(job: Job, podset: str) -> bool:
    return podset not in KNOWN or (podset == "worker" and is_dynamic(job))


def validate(job: Job) -> None:
    spec = Field(job.obj)["spec"]
    spec["successPolicy"].string()
    spec["enableDynamicWorker"].boolean()
    # In this spelling only: training-operator runs other spellings, and those jobs must go on.
    if {"Chief", "Master"} <= spec[SPECS].mapping().keys():
        spec[SPECS].refuse("may have a Chief or a Master, not both")


def _leaders(job: Job) -> list[str]:
    return [name for name in ("chief", "master") if name in job.podsets]
