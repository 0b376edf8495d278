"""A pytest kit for testing against a real Kubernetes control plane. Needs the `testing` extra.

Put `pytest_plugins = ["jobmuster.testing"]` in the top conftest.py to get the fixtures.
"""

from jobmuster.sandbox.control_plane import ControlPlane
from jobmuster.testing import pods
from jobmuster.testing.cluster import Cluster
from jobmuster.testing.controller import Controller
from jobmuster.testing.planes import running_control_plane
from jobmuster.testing.proxy import FaultProxy
from jobmuster.testing.simulation import Simulation
from jobmuster.testing.waiting import wait_for

__all__ = [
    "Cluster",
    "ControlPlane",
    "Controller",
    "FaultProxy",
    "Simulation",
    "pods",
    "running_control_plane",
    "wait_for",
]

pytest_plugins = ["jobmuster.testing.plugin"]
