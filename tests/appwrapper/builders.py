"""Manifests of wrappers and of what they wrap, and readers of a wrapper's status."""

from jobmuster import Resource, dig, find_condition

AW = "workload.codeflare.dev.appwrapper/"
LABEL = "workload.codeflare.dev/appwrapper"
FINALIZER = "workload.codeflare.dev/finalizer"
REQUIRED = "kueue.x-k8s.io/podset-required-topology"
RACK = "topology.jobmuster.dev/rack"
LEVELS = f"topology.jobmuster.dev/block,{RACK},kubernetes.io/hostname"
GPU = {"limits": {"nvidia.com/gpu": 4}}
JOB = Resource("batch/v1", "Job", "jobs")
CONFIG_MAP = Resource("v1", "ConfigMap", "configmaps")

KUEUE_INFO = {
    "labels": {
        "kueue.x-k8s.io/podset": "aw-0",
        "kueue.x-k8s.io/local-queue-name": "team",
        "kueue.x-k8s.io/cluster-queue-name": "all",
    },
    "annotations": {"kueue.x-k8s.io/workload": "appwrapper-aw-1a2b3"},
    "nodeSelector": {"a": "b"},
    "tolerations": [{"key": "pool", "operator": "Exists"}],
    "schedulingGates": [{"name": "kueue.x-k8s.io/topology"}],
}


def manifest(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def wrapper(*components, name="aw", suspend=False, **annotations):
    """A component is a template, or a whole entry of `spec.components`."""
    entries = [c if "template" in c else {"template": c} for c in components]
    spec = {"components": entries, "suspend": suspend}
    obj = manifest("workload.codeflare.dev/v1beta2", "AppWrapper", name, spec=spec)
    obj["metadata"]["annotations"] = {AW + key: value for key, value in annotations.items()}
    return obj


def template(*, required=None, resources=None, script="true", **spec):
    container = {"name": "tensorflow", "image": "busybox", "command": ["sh", "-c", script]}
    container["resources"] = resources or {}
    return {
        "metadata": {"annotations": {REQUIRED: required} if required else {}},
        "spec": {"restartPolicy": "Never", "containers": [container], **spec},
    }


def pod(name="p", **how):
    made = template(**how)
    return manifest("v1", "Pod", name, spec=made["spec"]) | {
        "metadata": {"name": name, **made["metadata"]}
    }


def job(name="j", pods=None, **spec):
    return manifest("batch/v1", "Job", name, spec={"template": pods or template(), **spec})


def indexed_job(name, count, pods):
    return job(name, pods, completionMode="Indexed", parallelism=count, completions=count)


def tfjob(name="tf", pods=None, **replicas):
    specs = {role: {"replicas": n, "template": pods or template()} for role, n in replicas.items()}
    return manifest("kubeflow.org/v1", "TFJob", name, spec={"tfReplicaSpecs": specs})


def jobset(name="js", **spec):
    jobs = [
        {"name": "driver", "template": {"spec": job()["spec"]}},
        {"name": "workers", "replicas": 3, "template": {"spec": job(parallelism=2)["spec"]}},
    ]
    return manifest(
        "jobset.x-k8s.io/v1alpha2", "JobSet", name, spec={"replicatedJobs": jobs, **spec}
    )


def ray_cluster(name="ray"):
    spec = {
        "headGroupSpec": {"template": template()},
        "workerGroupSpecs": [{"groupName": "small", "replicas": 2, "template": template()}],
    }
    return manifest("ray.io/v1", "RayCluster", name, spec=spec)


def worker_set(name="lws", pods=None, replicas=2, **annotations):
    """A whole component, of a kind that no plugin describes."""
    spec = {"leaderWorkerTemplate": {"workerTemplate": pods or template()}}
    podset = {
        "path": "template.spec.leaderWorkerTemplate.workerTemplate",
        "replicas": replicas,
        "annotations": {AW + key: value for key, value in annotations.items()},
    }
    made = manifest("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", name, spec=spec)
    return {"template": made, "podSets": [podset]}


def config_map(name="settings"):
    return manifest("v1", "ConfigMap", name, data={"a": "b"})


def verdict(condition_type):
    """The status of a job that has ended."""
    return {"conditions": [{"type": condition_type, "status": "True", "reason": "AsTold"}]}


def phase(obj):
    return dig(obj, "status", "phase")


def conditions(obj):
    found = dig(obj, "status", "conditions") or ()
    return {c["type"]: f"{c['status']}/{c['reason']}" for c in found}


def message(obj, condition_type="Unhealthy"):
    return find_condition(obj, condition_type)["message"]
