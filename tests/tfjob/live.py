"""TFJobs on a real API server that has no nodes. The test plays the kubelet."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jobmuster import POD, SERVICE
from jobmuster.api.objects import clone, is_terminating
from jobmuster.testing import Cluster, Controller, ControlPlane, FaultProxy, pods, wait_for
from jobmuster_tfjob import TFJOB
from tests.tfjob.builders import JOB_NAME, Manifest, condition, counts, state, tfjob

WRITES = "POST|PUT|PATCH|DELETE"


def bound(manifest: Manifest) -> Manifest:
    """Puts the pods on a node, which keeps the scheduler away and makes deletion graceful.

    Pods on a node that does not exist are collected 40 s after its name is first seen.
    """
    manifest = clone(manifest)
    node = f"node-{os.urandom(4).hex()}"
    for spec in manifest["spec"]["tfReplicaSpecs"].values():
        spec["template"]["spec"]["nodeName"] = node
    return manifest


class LiveJob:
    """Pods go by the end of their names, such as `worker-0`."""

    def __init__(self, cluster: Cluster, manifest: Manifest) -> None:
        self.cluster = cluster
        self.created = cluster.create(manifest)
        self.name = self.created["metadata"]["name"]

    def get(self) -> Manifest:
        return self.cluster.get(TFJOB, self.name)

    def edit(self, patch: Manifest) -> None:
        self.cluster.patch(TFJOB, self.name, patch)

    def until(self, predicate: Callable[[Manifest], object]) -> Manifest:
        return wait_for(
            lambda: job if predicate(job := self.get()) else None,
            message=lambda: f"another status than {self.get().get('status')}",
        )

    def reaches(self, expected: str) -> Manifest:
        """Waits for a state, and returns its condition."""
        return condition(self.until(lambda job: state(job) == expected), expected)

    def has_counts(self, **expected: dict[str, int]) -> Manifest:
        return self.until(lambda job: counts(job) == expected)

    def children(self, resource=POD) -> dict[str, Manifest]:
        found = self.cluster.list(resource, f"{JOB_NAME}={self.name}")
        return {c["metadata"]["name"].removeprefix(f"{self.name}-"): c for c in found}

    def uids(self, resource=POD) -> dict[str, str]:
        return {name: c["metadata"]["uid"] for name, c in self.children(resource).items()}

    def has_only(self, *names: str) -> None:
        """Waits until these are its pods and its services."""
        wait_for(lambda: self.uids().keys() == self.uids(SERVICE).keys() == set(names))

    def pod(self, name: str, other_than: Manifest | None = None) -> Manifest:
        old = other_than and other_than["metadata"]["uid"]

        def found() -> Manifest | None:
            pod = self.cluster.get(POD, f"{self.name}-{name}")
            return pod if pod and pod["metadata"]["uid"] != old else None

        return wait_for(found, message=f"pod {name}")

    def set_status(self, name: str, status: Callable[[Manifest], Manifest]) -> Manifest:
        pod = self.pod(name)
        return self.cluster.patch(POD, pod["metadata"]["name"], {"status": status(pod)}, "status")

    def start(self, *names: str) -> None:
        """Runs the named pods, or else one for each replica."""
        specs = self.created["spec"]["tfReplicaSpecs"].items()
        every = [f"{r.lower()}-{i}" for r, spec in specs for i in range(spec.get("replicas", 1))]
        for name in names or every:
            self.set_status(name, pods.running)

    def exit(self, name: str, code: int = 0) -> Manifest:
        return self.set_status(name, lambda pod: pods.exited(pod, code))

    def delete(self, name: str) -> None:
        self.cluster.delete(POD, f"{self.name}-{name}")

    def reap(self, name: str) -> Manifest:
        """Once the pod is terminating, ends it as a kubelet does when it ignores SIGTERM."""
        wait_for(lambda: is_terminating(self.pod(name)), message=f"the deletion of {name}")
        pod = self.exit(name, 137)
        self.cluster.delete(POD, pod["metadata"]["name"], grace_period=0)
        return pod

    def event(self, reason: str) -> Manifest:
        return wait_for(lambda: self.events().get(reason), message=f"an event {reason}")

    def events(self) -> dict[str, Manifest]:
        return {event["reason"]: event for event in self.cluster.events(self.created)}


class Site:
    """A namespace whose controller is behind a proxy, which shows what it writes."""

    def __init__(self, cluster: Cluster, proxy: FaultProxy) -> None:
        self.cluster, self.proxy = cluster, proxy
        self.controller: Controller | None = None

    def start_controller(self, *flags: str) -> None:
        self.controller = self.cluster.controller(
            "--plugins=tfjob", *flags, kubeconfig=self.proxy.kubeconfig, install_crds=False
        )

    def submit(self, name: str, **job) -> LiveJob:
        return LiveJob(self.cluster, bound(tfjob(name, **job)))

    def run(self, name: str, **job) -> LiveJob:
        """A job whose pods all run, as its status shows."""
        live = self.submit(name, **job)
        live.start()
        wanted = len(live.uids())
        live.until(lambda job: sum(c.get("active", 0) for c in counts(job).values()) == wanted)
        return live

    def catch_up(self, admit: Callable[[LiveJob], object] = lambda job: None) -> None:
        """Takes another job to its end, so that all earlier changes have been seen."""
        sentinel = self.submit(f"sentinel-{os.urandom(3).hex()}")
        admit(sentinel)
        sentinel.exit("worker-0")
        sentinel.reaches("Succeeded")

    def writes(self, name: str, plurals: str = "pods|services|podgroups|tfjobs") -> list[str]:
        """What the controller has sent for a job and its children."""
        about = re.compile(rf'["/]{name}(-\w+-\d+)?(["/]|$)')
        return [
            f"{request.method} {request.path}"
            for request in self.proxy.requests(WRITES, f"/({plurals})")
            if about.search(request.path) or about.search(request.body.decode())
        ]


@contextmanager
def open_site(plane: ControlPlane, namespace: str | None = None) -> Iterator[Site]:
    with (
        TemporaryDirectory() as folder,
        FaultProxy(plane.server, plane.ca_file, plane.token, Path(folder)) as proxy,
        Cluster(plane, namespace) as cluster,
    ):
        yield Site(cluster, proxy)
