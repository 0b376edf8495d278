"""Plugins as their users get them: built into wheels, and installed beside jobmuster's."""

import json
import os
import re
import socket
import subprocess
import sys
import venv
from itertools import groupby
from pathlib import Path

import pytest

from jobmuster import NODE, POD, Resource, clone, dig, has_condition, labels_of
from jobmuster.sandbox.loopback import free_ports
from jobmuster.testing import Cluster, read_samples, running_control_plane, wait_for

pytestmark = [pytest.mark.e2e, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "examples/pytorchjob-plugin"
(ALLREDUCE,) = read_samples(PROJECT / "samples/allreduce.yaml")
MASTER = ALLREDUCE["spec"]["pytorchReplicaSpecs"]["Master"]
SCRIPT = MASTER["template"]["spec"]["containers"][0]["command"][-1]
PYTORCHJOB = Resource("kubeflow.org/v1", "PyTorchJob", "pytorchjobs")
APPWRAPPER = Resource("workload.codeflare.dev/v1beta2", "AppWrapper", "appwrappers")
APPLICATION = Resource("app.k8s.io/v1beta1", "Application", "applications")
BLOCK, RACK = "topology.jobmuster.dev/block", "topology.jobmuster.dev/rack"
HOST = "kubernetes.io/hostname"
TORCH = "torch==2.13.0"

ON_LOOPBACK = {
    "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    "PET_LOCAL_ADDR": "127.0.0.1",
    # torch looks up its peers' names, which no name server need be asked for.
    "RES_OPTIONS": "attempts:0",
}


def run(*command, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(folder, *requirements):
    venv.create(folder, symlinks=True, with_pip=True)
    run(folder / "bin/pip", "install", *requirements)
    return folder / "bin"


def wheel(project, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, project)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The programs of an environment with jobmuster, pytest and no extra."""
    folder = tmp_path_factory.mktemp("bare")
    ours = wheel(ROOT, folder / "dist")
    return environment(folder / "env", "-c", ROOT / "constraints.txt", ours, "pytest")


@pytest.fixture(scope="module")
def torch(tmp_path_factory):
    return environment(tmp_path_factory.mktemp("torch"), TORCH)


@pytest.fixture(scope="module")
def ring(bare, tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    run(bare / "jobmuster", "new-plugin", "ring", cwd=folder)
    return folder / "ring"


@pytest.fixture(scope="module")
def site(bare, ring, tmp_path_factory):
    """A cluster whose controller is that environment's, with the example and a new plugin."""
    run(bare / "pip", "install", "-e", ring, wheel(PROJECT, tmp_path_factory.mktemp("dist")))
    with running_control_plane(node=True) as plane, Cluster(plane) as cluster:
        cluster.install_crds(json.loads(run(bare / "jobmuster", "crds", "-o", "json"))["items"])
        command = [
            *(str(bare / "jobmuster"), "run", f"--kubeconfig={plane.kubeconfig}"),
            f"--topology-levels={BLOCK},{RACK},{HOST}",
            *("--metrics-bind-address=0", "--health-probe-bind-address=0"),
        ]
        plane.daemons.start("controller", command, dict(os.environ))
        yield cluster
        plane.daemons.stop("controller")


def pytorchjob(name, command, *, workers=2, pod=None, **container):
    """With a port of its own, since all pods share this machine's."""
    main = {
        "name": "pytorch",
        "image": "torch",
        "command": command,
        "ports": [{"name": "pytorchjob-port", "containerPort": free_ports(1)[0]}],
        "env": [{"name": key, "value": value} for key, value in ON_LOOPBACK.items()],
        **container,
    }
    role = {"restartPolicy": "Never", "template": {**(pod or {}), "spec": {"containers": [main]}}}
    specs = {"Master": role, "Worker": role | {"replicas": workers}}
    return clone(ALLREDUCE | {"metadata": {"name": name}, "spec": {"pytorchReplicaSpecs": specs}})


def pods_of(site, name):
    return site.list(POD, f"training.kubeflow.org/job-name={name}")


def logs_after_success(site, job):
    name = site.create(job)["metadata"]["name"]

    def logs():
        names = [pod["metadata"]["name"] for pod in pods_of(site, name)]
        return "".join(site.kubectl("logs", name, check=False).stdout for name in names)

    def has_ended():
        phases = {dig(pod, "status", "phase") for pod in pods_of(site, name)}
        assert "Failed" not in phases, logs()
        return phases == {"Succeeded"} and has_condition(site.get(PYTORCHJOB, name), "Succeeded")

    wait_for(has_ended, timeout=240, message=logs)
    return sorted(re.findall(r"rank \d of \d: sum \d", logs()))


def test_a_new_plugin_passes_its_tests_and_runs_its_sample_unedited(bare, ring, site):
    assert "8 passed, 1 skipped in" in run(bare / "pytest", "-q", cwd=ring)
    site.kubectl("apply", "-f", str(ring / "samples/hello.yaml"))
    site.kubectl("wait", "--for=condition=Succeeded", "--timeout=100s", "ringjob/hello")
    assert site.kubectl("logs", "hello-worker-1").stdout.startswith("rank 1 of 2")


def test_wrapped_it_is_placed_in_rank_order(site):
    job = pytorchjob(
        "ranked",
        ["true"],
        workers=7,
        pod={"metadata": {"annotations": {"kueue.x-k8s.io/podset-required-topology": BLOCK}}},
        resources={"limits": {"nvidia.com/gpu": 2}},
    )
    envelope = {"apiVersion": APPWRAPPER.api_version, "kind": APPWRAPPER.kind}
    site.create(
        envelope | {"metadata": {"name": "ranked"}, "spec": {"components": [{"template": job}]}}
    )
    wait_for(lambda: dig(site.get(APPWRAPPER, "ranked"), "status", "phase") == "Succeeded", 100)

    def rank(pod):
        return next(v["value"] for v in pod["spec"]["containers"][0]["env"] if v["name"] == "RANK")

    nodes = {node["metadata"]["name"]: labels_of(node) for node in site.list(NODE)}
    path = [nodes[pod["spec"]["nodeName"]] for pod in sorted(pods_of(site, "ranked"), key=rank)]
    # Going by rank, each block, rack and host is entered once and filled.
    for level, sizes in {BLOCK: [8], RACK: [4, 4], HOST: [2, 2, 2, 2]}.items():
        assert [len(list(same)) for _, same in groupby(node[level] for node in path)] == sizes
    site.delete(APPWRAPPER, "ranked")


def test_an_application_sees_it_fail(site):
    job = pytorchjob("failing", ["sh", "-c", "exit 3"], workers=0)
    job["metadata"]["labels"] = {"app": "failing"}
    spec = {
        "selector": {"matchLabels": {"app": "failing"}},
        "componentKinds": [{"group": "kubeflow.org", "kind": "PyTorchJob"}],
    }
    envelope = {"apiVersion": APPLICATION.api_version, "kind": APPLICATION.kind}
    application = site.create(envelope | {"metadata": {"name": "failing"}, "spec": spec})
    site.create(job)

    def failures():
        return [e["message"] for e in site.events(application) if e["reason"] == "ComponentFailed"]

    assert "pod failing-master-0 exited with code 3" in wait_for(failures, 60)[0]
    assert not has_condition(site.get(APPLICATION, "failing"), "Ready")


def test_real_torch_reduces_across_a_master_and_its_workers(site, torch):
    job = pytorchjob("plain", [str(torch / "python"), "-c", SCRIPT])
    assert logs_after_success(site, job) == [f"rank {rank} of 3: sum 3" for rank in range(3)]


@pytest.mark.parametrize(
    ("name", "policy", "size"),
    [("static", None, 4), ("elastic", {"minReplicas": 2}, 4), ("alone", {"standalone": True}, 2)],
)
def test_torchrun_needs_no_arguments(site, torch, tmp_path, name, policy, size):
    (tmp_path / "train.py").write_text(SCRIPT)
    command = [str(torch / "torchrun"), str(tmp_path / "train.py")]
    job = pytorchjob(name, command, workers=1 if policy is None else size // 2)
    job["spec"]["nprocPerNode"] = "2"
    if policy:
        job["spec"]["elasticPolicy"] = policy
        del job["spec"]["pytorchReplicaSpecs"]["Master"]
    total = sum(range(size))
    assert logs_after_success(site, job) == [
        f"rank {r} of {size}: sum {total}" for r in range(size)
    ]
