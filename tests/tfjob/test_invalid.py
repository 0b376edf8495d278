"""Specs that no webhook has checked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobmuster import SERVICE, InvalidSpec, Placement
from jobmuster.api.objects import clone
from tests.tfjob.builders import condition, replicas, state, tfjob
from tests.tfjob.simulated import (
    history,
    message,
    run_policy,
    running,
    scale,
    submitted,
    uids,
)


@pytest.mark.parametrize(
    ("job", "complaint"),
    [
        (tfjob("1abc"), "metadata.name: must start with a letter"),
        (tfjob("a" * 55), "too long by 1"),
        (tfjob("a" * 54, Worker=11), "too long by 1"),
        (tfjob(Chief=1, Master=1), "a Chief or a Master, not both"),
        (tfjob(Worker=1, worker=1), "the same replica type"),
        (tfjob(my_type=1), "cannot be part of a pod's name"),
        (tfjob(spec={"tfReplicaSpecs": {}}), "spec.tfReplicaSpecs: is required"),
        (tfjob(Worker={"replicas": 1}), "Worker.template: is required"),
        (tfjob(Worker=replicas(image="")), "containers[0].image: is required"),
        (tfjob(Worker=replicas(name="main")), "a container named tensorflow"),
        (tfjob(Worker=replicas(ports=[{"containerPort": 0}])), "containerPort: must be at least"),
        (tfjob(restart="onFailure"), "restartPolicy: must be one of"),
        (tfjob(Worker=-1), "replicas: must be at least 0"),
        (tfjob(Worker=2**31 - 1), "replicas: must be at most 20000"),
        (tfjob(Worker=20_000, PS=1), "the limit is 20000"),
        (tfjob(annotations={"jobmuster.dev/restart-scope": "all"}), "must be one of pod, job"),
    ],
)
def test_a_job_that_is_invalid_from_the_start_fails_with_the_field_and_no_children(job, complaint):
    sim = submitted(job)
    assert history(sim) == ["Created", "Failed"]
    assert complaint in message(sim, "Failed")
    assert sim.pods == sim.children(SERVICE) == {}


def test_the_longest_name_that_fits_is_run():
    assert max(map(len, submitted(tfjob("a" * 54, Worker=10, Evaluator=0)).pods)) == 63


def test_a_bad_edit_is_reported_and_costs_the_job_nothing():
    sim = running(Worker=2)
    before = uids(sim)
    sim.edit(scale(Worker=-1))
    assert condition(sim.obj, "Waiting")["reason"] == "InvalidSpec"
    sim.edit(scale(Worker=2))
    assert (history(sim), uids(sim)) == (["Created", "Running"], before)


@pytest.mark.parametrize("is_requeued", [False, True])
def test_an_eviction_during_a_bad_edit_is_no_failure(is_requeued):
    sim = running(Worker=2, restart="Never")
    before = uids(sim)
    sim.edit(scale(Worker=-1))
    sim.placement = Placement(evicted={before["job-worker-1"]}, is_requeued=is_requeued)
    sim.settle()
    sim.delete("job-worker-1")
    sim.placement = None
    sim.edit(scale(Worker=2))
    sim.reap()
    sim.start()
    assert state(sim.obj) == "Running"
    assert uids(sim)["job-worker-1"] != before["job-worker-1"]


def test_a_badly_edited_job_can_still_be_suspended_and_timed_out():
    sim = running(run_policy={"activeDeadlineSeconds": 60})
    sim.edit(scale(Worker=-1))
    sim.advance(60)
    assert "deadline" in message(sim, "Failed")
    sim = running()
    sim.edit(scale(Worker=-1))
    sim.edit(run_policy(suspend=True))
    sim.reap()
    assert (state(sim.obj), sim.pods) == ("Suspended", {})


def test_a_spoilt_state_annotation_is_reported_until_it_is_removed():
    sim = running()
    sim.edit({"metadata": {"annotations": {"jobmuster.dev/state": "{"}}})
    assert "remove it" in message(sim, "Waiting")
    sim.edit({"metadata": {"annotations": {"jobmuster.dev/state": None}}})
    assert state(sim.obj) == "Running"


@pytest.mark.parametrize("manager", ["", "example.com/other"])
def test_an_unknown_manager_is_a_complaint_and_not_a_status(manager):
    with pytest.raises(InvalidSpec, match="managedBy"):
        submitted(tfjob(run_policy={"managedBy": manager}))


FULL = tfjob(
    Chief=replicas(
        1,
        "ExitCode",
        env=[{"name": "A", "value": "b"}],
        ports=[{"name": "tfjob-port", "containerPort": 1, "protocol": "TCP"}],
        resources={"requests": {"cpu": "1"}, "limits": {"memory": "1Gi"}},
        pod={"schedulerName": "mine"},
    ),
    Worker=2,
    spec={"successPolicy": "", "enableDynamicWorker": False},
)
FULL["spec"]["tfReplicaSpecs"]["Chief"]["template"]["metadata"] = {"labels": {"a": "b"}}


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(
    path=st.sampled_from(list(paths(FULL["spec"]))[1:]),
    junk=st.sampled_from([None, "", "x", -1, 1.5, True, [], [None], {}, {"x": None}]),
)
def test_junk_anywhere_in_a_spec_gives_pods_or_a_verdict_and_never_a_crash(path, junk):
    job = clone(FULL)
    parent = job["spec"]
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = junk
    sim = submitted(job, "coscheduler")
    assert state(sim.obj) == ("Created" if sim.pods else "Failed")
