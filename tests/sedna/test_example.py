"""The federated-averaging example, run by the sandbox's nodes."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from jobmuster import POD
from jobmuster.cli.main import main
from jobmuster.testing import wait_for
from jobmuster_sedna.resources import FEDERATED_JOB
from tests.sedna.live import start_controller, wait_for_status, wait_for_successor

EXAMPLE = Path(__file__).parents[2] / "examples/sedna-federated-averaging.yaml"


@pytest.mark.e2e
def test_averaging_converges_although_a_trainer_is_deleted(node_cluster):
    cluster = node_cluster
    start_controller(cluster)
    cluster.kubectl("apply", "-f", str(EXAMPLE))

    def log(pod):
        return cluster.kubectl("logs", pod, check=False).stdout

    wait_for(lambda: "round 2:" in log("averaging-aggregation-0"))
    trainer = cluster.get(POD, "averaging-train-1")
    cluster.delete(POD, "averaging-train-1")
    wait_for_successor(cluster, POD, trainer)
    job = cluster.get(FEDERATED_JOB, "averaging")
    wait_for_status(cluster, job, phase="Succeeded", succeeded=3, failed=0)
    rounds = re.findall(r"loss (\S+) slope (\S+) offset (\S+)", log("averaging-aggregation-0"))
    loss, slope, offset = map(float, rounds[-1])
    assert (slope, offset) == pytest.approx((3, -1), abs=0.05)
    assert loss < 0.02 < 1 < float(rounds[0][0])
    rejoined = log("averaging-train-1")
    assert "round 1:" not in rejoined
    assert "round 20:" in rejoined


def test_rendering_the_example_says_nothing_of_its_model_and_datasets():
    result = CliRunner().invoke(main, ["render", "-f", str(EXAMPLE)])
    assert (result.stdout.count("kind: Pod\n"), result.stderr) == (3, "")
