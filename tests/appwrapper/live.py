"""Wrappers on a real API server."""

from jobmuster import POD
from jobmuster.testing import Cluster, wait_for
from jobmuster_appwrapper import APPWRAPPER
from tests.appwrapper.builders import LABEL, conditions, phase, pod, wrapper


class Live:
    def __init__(self, cluster: Cluster, manifest) -> None:
        self.cluster = cluster
        self.created = cluster.create(manifest)
        self.name = self.created["metadata"]["name"]

    def get(self):
        return self.cluster.get(APPWRAPPER, self.name)

    def edit(self, patch, **how) -> None:
        self.cluster.patch(APPWRAPPER, self.name, patch, **how)

    def reaches(self, wanted_phase: str, **wanted_conditions: str):
        def arrived():
            obj = self.get()
            has_conditions = wanted_conditions.items() <= conditions(obj).items()
            return obj if phase(obj) == wanted_phase and has_conditions else None

        return wait_for(arrived, message=lambda: f"another status than {self.get().get('status')}")

    def pods(self, count: int):
        def found():
            pods = self.cluster.list(POD, f"{LABEL}={self.name}")
            return pods if len(pods) == count else None

        return wait_for(found, message=f"{count} pods")

    def delete(self) -> None:
        self.cluster.delete(APPWRAPPER, self.name)
        wait_for(lambda: self.get() is None, message=lambda: f"the deletion of {self.get()}")


def catch_up(cluster: Cluster) -> None:
    """Takes another wrapper through its life, so that all earlier changes have been seen."""
    sentinel = Live(cluster, wrapper(pod("sentinel"), name="sentinel"))
    sentinel.reaches("Running")
    sentinel.delete()
