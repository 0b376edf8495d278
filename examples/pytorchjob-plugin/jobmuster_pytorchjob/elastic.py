"""`elasticPolicy`: torchrun's rendezvous, and an autoscaler for the workers."""

from jobmuster import Child, Field, Job, OnChange, Resource, schemas

AUTOSCALER = Resource("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")

_NUMBERS = ("minReplicas", "maxReplicas", "maxRestarts", "nProcPerNode", "rdzvPort")
SCHEMA = schemas.record(
    {
        **dict.fromkeys(_NUMBERS, schemas.INT32),
        **schemas.strings("rdzvBackend", "rdzvHost", "rdzvId"),
        "rdzvConf": schemas.list_of(schemas.record(schemas.strings("key", "value"))),
        "standalone": schemas.BOOLEAN,
        "metrics": schemas.list_of(schemas.ANY_OBJECT),
    }
)


def policy(job: Job) -> Field:
    return Field(job.obj)["spec"]["elasticPolicy"]


def variables(job: Job) -> dict[str, object]:
    elastic = policy(job)
    if elastic.value is None:
        return {}
    least, most = _bounds(job)
    host = elastic["rdzvHost"].string() or job.replica_name("worker", 0)
    port = elastic["rdzvPort"].integer(job.ports["worker"], minimum=0, maximum=65535)
    conf = [f"{c['key'].string()}={c['value'].string()}" for c in elastic["rdzvConf"].elements()]
    processes = elastic["nProcPerNode"].integer(None, minimum=1)
    if processes and job.obj["spec"].get("nprocPerNode"):
        elastic["nProcPerNode"].refuse("must not be used with spec.nprocPerNode")
    found = {
        "PET_RDZV_ENDPOINT": f"{host}:{port}",
        "PET_RDZV_BACKEND": elastic["rdzvBackend"].string() or "c10d",
        "PET_NNODES": f"{least}:{most}",
        "PET_MAX_RESTARTS": elastic["maxRestarts"].integer(None, minimum=0),
        "PET_NPROC_PER_NODE": processes,
        "PET_RDZV_ID": elastic["rdzvId"].string() or None,
        "PET_RDZV_CONF": ",".join(conf) or None,
        # torchrun reads this as an integer.
        "PET_STANDALONE": 1 if elastic["standalone"].boolean() else None,
    }
    return {name: value for name, value in found.items() if value is not None}


def autoscalers(job: Job) -> list[Child]:
    metrics = [metric.mapping() for metric in policy(job)["metrics"].elements()]
    if not metrics:
        return []
    least, most = _bounds(job)
    target = {"apiVersion": job.obj["apiVersion"], "kind": job.obj["kind"], "name": job.name}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": most, "metrics": metrics}
    return [Child(AUTOSCALER, job.name, lambda: {"spec": spec}, OnChange.UPDATE)]


def _bounds(job: Job) -> tuple[int, int]:
    """A missing bound is the other one, and with neither the size is fixed."""
    elastic = policy(job)
    if "worker" not in job.podsets:
        elastic.refuse("needs a Worker")
    least = elastic["minReplicas"].integer(None, minimum=1)
    most = elastic["maxReplicas"].integer(least or job.podsets["worker"].count, minimum=least or 1)
    return least or most, most
