"""Sedna's workloads with the real scheduler and Deployment controller, on the sandbox's nodes."""

import pytest

from jobmuster import NODE, POD, labels_of
from jobmuster.testing import Cluster, wait_for
from jobmuster_sedna.resources import FEDERATED_JOB
from tests.appwrapper.builders import LEVELS, RACK, template, wrapper
from tests.appwrapper.live import Live
from tests.sedna.builders import dataset, job, last_condition, model, service
from tests.sedna.live import children, wait_for_children, wait_for_status, wait_for_successor

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def site(node_control_plane):
    with Cluster(node_control_plane) as cluster:
        for obj in (model(url="memory://model"), dataset("data", url="memory://data")):
            cluster.create(obj)
        cluster.controller("--plugins=sedna,appwrapper", f"--topology-levels={LEVELS}")
        yield cluster


def federated(name, aggregator, trainer):
    return job(
        name,
        aggregationWorker={"model": {"name": "model"}, "template": aggregator},
        trainingWorkers=[{"dataset": {"name": "data"}, "template": trainer}] * 2,
    )


def lasting(**how):
    return template(script="exec sleep 600", terminationGracePeriodSeconds=1, **how)


def test_a_wrapped_job_is_placed_in_one_rack_and_succeeds(site):
    pods = template(required=RACK)
    live = Live(site, wrapper(federated("wrapped", pods, pods), name="wrapped"))
    assert "resettingCount" not in live.reaches("Succeeded")["status"]
    assert site.get(FEDERATED_JOB, "wrapped")["status"]["succeeded"] == 3
    nodes = [
        site.get(NODE, pod["spec"]["nodeSelector"]["kubernetes.io/hostname"])
        for pod in live.pods(3)
    ]
    assert len({labels_of(node)[RACK] for node in nodes}) == 1
    live.delete()


def test_a_rebuilt_trainer_is_placed_although_the_aggregator_names_its_node(site):
    node = site.list(NODE)[0]["metadata"]["name"]
    obj = site.create(federated("mixed", lasting(nodeName=node), lasting(required=RACK)))
    wait_for_children(site, obj, 3)

    def placed():
        return site.get(POD, "mixed-train-1")["spec"].get("nodeSelector")

    before = wait_for(placed)
    trainer = site.get(POD, "mixed-train-1")
    site.delete(POD, "mixed-train-1")
    wait_for_successor(site, POD, trainer)
    assert wait_for(placed) == before


def test_a_service_serves_and_rolls_out_an_edit_of_one_worker(site):
    worker = {"template": lasting(restartPolicy="Always")}
    obj = site.create(service(edge=worker, cloud=worker))
    assert last_condition(wait_for_status(site, obj, active=2, failed=0))["type"] == "Running"
    before = wait_for_children(site, obj, 2).keys()
    edit = {"spec": {"edgeWorker": {"hardExampleMining": {"name": "CrossEntropy"}}}}
    site.patch(site.resource_of(obj), "ji", edit)
    after = wait_for(lambda: len(now := children(site, obj)) == 2 and now.keys() != before and now)
    (kept,) = before & after.keys()
    assert kept.startswith("ji-deployment-cloud")
    wait_for_status(site, obj, active=2, failed=0)
