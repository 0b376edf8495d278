"""A whole life of each kind: create, run, pod failure, edit, suspend, finish, delete."""

from functools import partial

from jobmuster import NODE, POD, SERVICE, Resource, dig, is_terminating
from jobmuster.placement.annotations import REQUIRED
from jobmuster.placement.placer import PlacementSettings
from jobmuster.runtime.manager import Settings
from jobmuster.runtime.registry import Registry
from jobmuster.testing.chaos import Life, Step, acts, has_condition, has_status
from jobmuster_appwrapper import APPWRAPPER
from jobmuster_sedna.resources import DEPLOYMENT
from jobmuster_tfjob import TFJOB
from tests.application import builders as application
from tests.sedna import builders as sedna
from tests.tfjob.builders import counts, replicas, tfjob

CONFIG_MAP = Resource("v1", "ConfigMap", "configmaps")
APPLICATION = Resource("app.k8s.io/v1beta1", "Application", "applications")
FEDERATED = Resource(sedna.API, "FederatedLearningJob", "federatedlearningjobs")
INFERENCE = Resource(sedna.API, "JointInferenceService", "jointinferenceservices")

CONTROLLERS = ("garbage-collector-controller", "deployment-controller", "replicaset-controller")
"""Those of Kubernetes' own that a life needs. The others would only add load."""
SHARED_NODES = ("cloud", "edge0", "edge1")
"""Pods that name one need no scheduler, and go only when a step reaps them."""
ON_NODE = {"nodeName": "cloud"}
RACK, HOST, RUN = "example.com/rack", "kubernetes.io/hostname", "example.com/run"
JOB = "TFJob/job"
DIGEST = r'(?<=")[0-9a-f]{10,16}(?=\\?")'
"""Those of some plugins take in the namespace or a UID."""


def node(name, **labels):
    room = {"cpu": "2", "memory": "1Gi", "pods": "110"}
    ready = [{"type": "Ready", "status": "True"}]
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOST: name, **labels}},
        "status": {"capacity": room, "allocatable": room, "conditions": ready},
    }


def pods_are(**wanted):
    """How many there are in each phase. A terminating pod counts as `Leaving` alone."""

    def check(seen):
        found = [obj for obj in seen.values() if obj["kind"] == "Pod" and "nodeName" in obj["spec"]]
        phases = ["Leaving" if is_terminating(pod) else pod["status"]["phase"] for pod in found]
        return {phase: phases.count(phase) for phase in phases} == wanted

    return check


def active(count, key=JOB):
    return lambda seen: sum(c.get("active", 0) for c in counts(seen.get(key, {})).values()) == count


def all_of(*checks):
    return lambda seen: all(check(seen) for check in checks)


def is_collected(seen):
    """Whether all is gone that had a status or an owner."""
    return not any("status" in obj or "ownerReferences" in obj["metadata"] for obj in seen.values())


def set_workers(count):
    return acts.edit(TFJOB, "job", {"spec": {"tfReplicaSpecs": {"Worker": {"replicas": count}}}})


def suspend(value):
    return acts.edit(TFJOB, "job", {"spec": {"runPolicy": {"suspend": value}}})


def running(count):
    return all_of(has_condition(JOB, "Running"), active(count))


def plain_job():
    role = replicas(1, "ExitCode", pod=ON_NODE)
    job = tfjob(PS=role, Worker=role, run_policy={"backoffLimit": 1, "cleanPodPolicy": "Running"})
    expire = acts.edit(TFJOB, "job", {"spec": {"runPolicy": {"ttlSecondsAfterFinished": 0}}})
    steps = [
        Step("create", acts.create(job), pods_are(Pending=2)),
        Step("run", acts.run_pods, running(2)),
        Step("fail", acts.exit_pod("job-worker-0", 137), pods_are(Running=1, Pending=1)),
        Step("scale out", set_workers(2), pods_are(Running=1, Pending=2)),
        Step("run again", acts.run_pods, running(3)),
        Step("scale in", set_workers(1), all_of(pods_are(Running=2, Leaving=1), active(2))),
        Step("suspend", suspend(True), pods_are(Leaving=3)),
        Step("resume", suspend(False), pods_are(Leaving=3)),
        Step("reap", acts.reap_pods, pods_are(Pending=2)),
        Step("run once more", acts.run_pods, running(2)),
        Step("finish", acts.exit_pod("job-worker-0"), pods_are(Succeeded=1, Leaving=1)),
        Step("reap the rest", acts.reap_pods, has_condition(JOB, "Succeeded")),
        Step("expire", expire, is_collected),
    ]
    return Life("TFJob", Registry.load(["tfjob"]), [POD, SERVICE], steps)


def gang_job():
    job = tfjob(
        Worker=replicas(2, "ExitCode", pod=ON_NODE),
        run_policy={"backoffLimit": 1, "cleanPodPolicy": "All"},
        annotations={"jobmuster.dev/restart-scope": "job"},
    )
    steps = [
        Step("create", acts.create(job), pods_are(Pending=2)),
        Step("run", acts.run_pods, running(2)),
        Step("fail", acts.exit_pod("job-worker-1", 137), pods_are(Leaving=1)),
        Step("reap", acts.reap_pods, pods_are(Pending=2)),
        Step("run again", acts.run_pods, running(2)),
        Step("suspend", suspend(True), pods_are(Leaving=2)),
        Step("reap again", acts.reap_pods, all_of(pods_are(), has_condition(JOB, "Suspended"))),
        Step("edit", set_workers(1), lambda seen: seen[JOB]["metadata"]["generation"] == 3),
        Step("resume", suspend(False), pods_are(Pending=1)),
        Step("run once more", acts.run_pods, running(1)),
        Step("fail for good", acts.exit_pod("job-worker-0", 137), has_condition(JOB, "Failed")),
        Step("delete", acts.delete(TFJOB, "job"), is_collected),
    ]
    return Life("TFJob, restarted as one", Registry.load(["tfjob"]), [POD, SERVICE], steps)


def placed_job():
    """Each run has two racks of its own, and a pod fills a host."""
    hosts = ("a0", "a1", "b0", "b1", "b2")

    def create(cluster):
        run = cluster.namespace
        for host in hosts:
            cluster.create(node(f"{run}-{host}", **{RACK: f"{run}-{host[0]}", RUN: run}))
        role = replicas(
            2, "ExitCode", pod={"nodeSelector": {RUN: run}}, resources={"requests": {"cpu": "2"}}
        )
        role["template"]["metadata"] = {"annotations": {REQUIRED: RACK}}
        cluster.create(tfjob(Worker=role, run_policy={"backoffLimit": 1}))

    def clear(cluster):
        acts.reap_pods(cluster)
        for host in hosts:
            cluster.delete(NODE, f"{cluster.namespace}-{host}")

    def has_only_pods(seen):
        return all(obj["kind"] == "Pod" for obj in seen.values())

    def in_rack(rack, **phases):
        def check(seen):
            nodes = [dig(obj, "spec", "nodeName") for obj in seen.values() if obj["kind"] == "Pod"]
            return all(str(name).startswith(f"*-{rack}") for name in nodes)

        return all_of(pods_are(**phases), check)

    steps = [
        Step("create", create, in_rack("a", Pending=2)),
        Step("run", acts.run_pods, running(2)),
        Step("fail", acts.exit_pod("job-worker-1", 137), in_rack("a", Running=1, Pending=1)),
        Step("suspend", suspend(True), pods_are(Leaving=2)),
        Step("reap", acts.reap_pods, all_of(pods_are(), has_condition(JOB, "Suspended"))),
        Step("edit", set_workers(3), lambda seen: seen[JOB]["metadata"]["generation"] == 3),
        Step("resume", suspend(False), in_rack("b", Pending=3)),
        Step("run again", acts.run_pods, running(3)),
        Step("finish", acts.exit_pod("job-worker-0"), has_condition(JOB, "Succeeded")),
        Step("delete", acts.delete(TFJOB, "job"), all_of(pods_are(Leaving=2), has_only_pods)),
        Step("clear", clear, is_collected),
    ]
    settings = Settings(placement=PlacementSettings(levels=[RACK, HOST]))
    return Life("TFJob, placed", Registry.load(["tfjob"]), [POD, SERVICE], steps, settings)


def wrapper_of(*templates, name="wrapper", **settings):
    prefix = "workload.codeflare.dev.appwrapper"
    annotations = {f"{prefix}/{key}": value for key, value in settings.items()}
    return {
        "apiVersion": APPWRAPPER.api_version,
        "kind": APPWRAPPER.kind,
        "metadata": {"name": name, "annotations": annotations},
        "spec": {"components": [{"template": template} for template in templates]},
    }


def wrapper():
    manifest = wrapper_of(
        application.component("ConfigMap", "settings"),
        tfjob(Worker=replicas(1, "Never", pod=ON_NODE)),
        retryLimit="1",
        retryPausePeriodDuration="0s",
    )
    key, edit = "AppWrapper/wrapper", partial(acts.edit, APPWRAPPER, "wrapper")

    def reaches(phase, **pods):
        return all_of(has_status(key, phase=phase), pods_are(**pods))

    retried = all_of(reaches("Running", Pending=1), has_status(key, resettingCount=1))
    steps = [
        Step("create", acts.create(manifest), reaches("Running", Pending=1)),
        Step("run", acts.run_pods, all_of(has_condition(key, "PodsReady"), running(1))),
        Step("fail", acts.exit_pod("job-worker-0", 1), retried),
        Step("suspend", edit({"spec": {"suspend": True}}), reaches("Suspending", Leaving=1)),
        Step("reap", acts.reap_pods, reaches("Suspended")),
        Step("resume", edit({"spec": {"suspend": False}}), reaches("Running", Pending=1)),
        Step("run again", acts.run_pods, all_of(has_condition(key, "PodsReady"), running(1))),
        Step("finish", acts.exit_pod("job-worker-0"), reaches("Succeeded", Succeeded=1)),
        Step("delete", acts.delete(APPWRAPPER, "wrapper"), is_collected),
    ]
    # Each kind that may be wrapped costs a watch in every run.
    kinds = "v1/ConfigMap/configmaps,kubeflow.org/v1/TFJob/tfjobs"
    registry = Registry.load(["appwrapper", "tfjob"], {"appwrapper-kinds": kinds})
    return Life("AppWrapper", registry, [POD, SERVICE, CONFIG_MAP], steps)


def sedna_life(name, watched, steps):
    digests = [DIGEST, r'(?<="WORKER_NAME","value":")[^"]+']
    return Life(name, Registry.load(["sedna"]), watched, steps, varying=digests)


def federated_job():
    key = "FederatedLearningJob/fl"
    edit = acts.edit(FEDERATED, "fl", {"spec": {"trainingWorkers": sedna.trainers("worker:2")}})

    steps = [
        Step("create", acts.create(sedna.job()), has_status(key, phase="Pending")),
        Step("supply", acts.create(*sedna.references()), pods_are(Pending=3)),
        Step("run", acts.run_pods, pods_are(Running=3)),
        Step("lose a pod", acts.delete(POD, "fl-train-1"), pods_are(Running=2, Leaving=1)),
        Step("reap", acts.reap_pods, pods_are(Running=2, Pending=1)),
        Step("edit", edit, lambda seen: any(map(is_terminating, seen.values()))),
        Step("reap again", acts.reap_pods, lambda s: not any(map(is_terminating, s.values()))),
        Step("run again", acts.run_pods, pods_are(Running=2)),
        Step("train", acts.exit_pod("fl-train-0"), has_status(key, succeeded=1)),
        Step("finish", acts.exit_pod("fl-aggregation-0"), has_status(key, phase="Succeeded")),
        Step("delete", acts.delete(FEDERATED, "fl"), is_collected),
    ]
    return sedna_life("FederatedLearningJob", [POD, SERVICE], steps)


def inference_service():
    """Its pods are a Deployment's: a needless restart shows in the Deployment's generation."""
    template = sedna.template("edge0", "worker:2")
    edit = acts.edit(INFERENCE, "ji", {"spec": {"edgeWorker": {"template": template}}})

    def deployments(field, total):
        def check(seen):
            found = [obj for obj in seen.values() if obj["kind"] == "Deployment"]
            return sum(dig(obj, "status", field) or 0 for obj in found) == total

        return check

    def lose_service(cluster):
        cluster.delete(SERVICE, cluster.list(SERVICE)[0]["metadata"]["name"])

    def has_service(seen):
        return any(obj["kind"] == "Service" for obj in seen.values())

    ready = all_of(deployments("readyReplicas", 2), deployments("replicas", 2))
    steps = [
        Step("create", acts.create(sedna.model(), sedna.service()), deployments("replicas", 2)),
        Step("run", acts.run_pods, ready),
        Step("lose the service", lose_service, has_service),
        Step("edit", edit, deployments("replicas", 3)),
        Step("roll", acts.run_pods, ready),
        Step("delete", acts.delete(INFERENCE, "ji"), is_collected),
    ]
    return sedna_life("JointInferenceService", [DEPLOYMENT, SERVICE], steps)


def app():
    key = "Application/shop"
    manifest = application.application(":ConfigMap", ":Pod", addOwnerRef=True)
    spec = {**ON_NODE, "restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}
    pod = application.component("Pod", "task", spec=spec)
    settings = application.component("ConfigMap", "settings")
    widen = {"spec": application.application(":ConfigMap", ":Pod", ":Service")["spec"]}

    def replace_pod(cluster):
        cluster.delete(POD, "task")
        cluster.create(pod)

    def ready(fraction):
        return has_status(key, componentsReady=fraction)

    steps = [
        Step(
            "create", acts.create(settings, pod, application.service("a"), manifest), ready("1/2")
        ),
        Step("run", acts.run_pods, ready("2/2")),
        Step("fail", acts.exit_pod("task", 1), ready("1/2")),
        Step("replace the pod", replace_pod, pods_are(Pending=1)),
        Step("edit", acts.edit(APPLICATION, "shop", widen), ready("2/3")),
        Step("finish", acts.exit_pod("task"), ready("3/3")),
        Step("delete", acts.delete(APPLICATION, "shop"), is_collected),
    ]
    registry = Registry.load(["application"])
    return Life("Application", registry, [POD, SERVICE, CONFIG_MAP], steps, varying=[DIGEST])


LIVES = [plain_job, gang_job, placed_job, wrapper, federated_job, inference_service, app]
