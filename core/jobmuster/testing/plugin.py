"""The fixtures. Under pytest-xdist each worker has control planes of its own."""

import sys
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from jobmuster import testing
from jobmuster.testing.extra import need_sandbox

if TYPE_CHECKING:
    from jobmuster.testing import Cluster, ControlPlane

_REPORTED_LINES = 200


@pytest.fixture(scope="session")
def control_plane() -> Iterator["ControlPlane"]:
    """A full control plane with no nodes, so that tests set the status of pods themselves."""
    need_sandbox()
    with testing.running_control_plane() as plane:
        yield plane


@pytest.fixture
def cluster(control_plane: "ControlPlane") -> Iterator["Cluster"]:
    """A new namespace on `control_plane`."""
    with testing.Cluster(control_plane) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def node_control_plane() -> Iterator["ControlPlane"]:
    """Another control plane, whose nodes run pods as local processes."""
    need_sandbox()
    with testing.running_control_plane(node=True) as plane:
        yield plane


@pytest.fixture
def node_cluster(node_control_plane: "ControlPlane") -> Iterator["Cluster"]:
    """A new namespace on `node_control_plane`."""
    with testing.Cluster(node_control_plane) as cluster:
        yield cluster


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add the logs of the controllers and of the node to a failure's report."""
    report = yield
    # A test that ran anything has imported this, and without the extra it cannot be imported.
    if report.failed and "jobmuster.testing.controller" in sys.modules:
        from jobmuster.sandbox.node_agent import NodeAgent
        from jobmuster.testing.controller import Controller

        logs = {controller.name: controller.log() for controller in Controller.in_use}
        if plane := getattr(item, "funcargs", {}).get("node_control_plane"):
            logs["node"] = plane.daemons.log_file(NodeAgent.name).read_text(errors="replace")
        for name, log in logs.items():
            report.sections.append(
                (f"Log of {name}", "\n".join(log.splitlines()[-_REPORTED_LINES:]))
            )
    return report
