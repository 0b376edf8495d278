"""The pod and the service of one replica."""

from jobmuster.api.objects import clone
from jobmuster.api.resources import Json
from jobmuster.lifecycle.framework import Job


def build_pod(job: Job, name: str, index: int) -> Json:
    framework, podset = job.framework, job.podsets[name]
    template = clone(podset.template)
    given = template.get("metadata") or {}
    metadata = {key: given[key] for key in ("annotations", "finalizers") if given.get(key)}
    metadata["labels"] = (given.get("labels") or {}) | _labels(job, name, index)
    if name in job.leaders and (job.masters or index == 0):
        metadata["labels"][framework.label("job-role")] = "master"
    pod = {"metadata": metadata, "spec": template["spec"]}
    # ExitCode is ours to act on, so the kubelet must let the pod fail.
    policy = podset.restart_policy
    pod["spec"]["restartPolicy"] = "Never" if policy == "ExitCode" else policy
    framework.main_container(pod)["ports"] = _ports(job, pod)
    framework.configure(job, name, index, pod)
    return pod


def build_service(job: Job, name: str, index: int) -> Json:
    ports: dict[tuple[str, int], Json] = {}
    # A service needs each port once and named. Named ports go first, so that their names stay.
    for port in sorted(_ports(job, job.podsets[name].template), key=lambda p: not p.get("name")):
        protocol, number = port.get("protocol") or "TCP", port["containerPort"]
        entry = {"name": port.get("name") or f"{protocol.lower()}-{number}", "port": number}
        if protocol != "TCP":
            entry["protocol"] = protocol
        ports.setdefault((protocol, number), entry)
    return {
        "metadata": {"labels": _labels(job, name, index)},
        "spec": {
            "clusterIP": "None",
            "selector": _labels(job, name, index),
            "ports": sorted(ports.values(), key=lambda port: port["name"]),
        },
    }


def _labels(job: Job, name: str, index: int) -> dict[str, str]:
    return job.selector(name) | {job.framework.label("replica-index"): str(index)}


def _ports(job: Job, template: Json) -> list[Json]:
    framework = job.framework
    ports: list[Json] = framework.main_container(template).get("ports") or []
    if any(port.get("name") == framework.port_name for port in ports):
        return ports
    return [*ports, {"name": framework.port_name, "containerPort": framework.default_port}]
