"""The fixtures. Under pytest-xdist each worker has control planes of its own."""

from collections.abc import Generator, Iterator

import pytest

from jobmuster.sandbox.control_plane import ControlPlane
from jobmuster.sandbox.node_agent import NodeAgent
from jobmuster.testing.cluster import Cluster
from jobmuster.testing.controller import Controller
from jobmuster.testing.planes import running_control_plane

_REPORTED_LINES = 200


@pytest.fixture(scope="session")
def control_plane() -> Iterator[ControlPlane]:
    """A full control plane with no nodes, so that tests set the status of pods themselves."""
    with running_control_plane() as plane:
        yield plane


@pytest.fixture
def cluster(control_plane: ControlPlane) -> Iterator[Cluster]:
    """A new namespace on `control_plane`."""
    with Cluster(control_plane) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def node_control_plane() -> Iterator[ControlPlane]:
    """Another control plane, whose nodes run pods as local processes."""
    with running_control_plane(node=True) as plane:
        yield plane


@pytest.fixture
def node_cluster(node_control_plane: ControlPlane) -> Iterator[Cluster]:
    """A new namespace on `node_control_plane`."""
    with Cluster(node_control_plane) as cluster:
        yield cluster


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add the logs of the controllers and of the node to a failure's report."""
    report = yield
    if report.failed:
        logs = {controller.name: controller.log() for controller in Controller.in_use}
        if plane := getattr(item, "funcargs", {}).get("node_control_plane"):
            logs["node"] = plane.daemons.log_file(NodeAgent.name).read_text(errors="replace")
        for name, log in logs.items():
            report.sections.append(
                (f"Log of {name}", "\n".join(log.splitlines()[-_REPORTED_LINES:]))
            )
    return report
