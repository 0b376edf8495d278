"""Telling how a pod ended."""

from datetime import UTC, datetime, timedelta

import pytest

from jobmuster.api.objects import format_time
from jobmuster.lifecycle.pods import How, ending_of
from jobmuster.testing import pods

POD = {"spec": {"containers": [{"name": "main", "image": "i"}, {"name": "side", "image": "i"}]}}


def at(second):
    return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=second)


def pod(status, grace=None):
    """With a grace period, a pod whose deletion was asked for at second 10."""
    metadata = {"name": "p"}
    if grace is not None:
        metadata["deletionTimestamp"] = format_time(at(10 + grace))
        metadata["deletionGracePeriodSeconds"] = grace
    return {"metadata": metadata, "status": status}


@pytest.mark.parametrize(
    ("status", "grace", "how"),
    [
        ({}, None, None),
        (pods.running(POD), None, None),
        (pods.exited(POD, 0), None, How.SUCCEEDED),
        (pods.evicted(), None, How.FAILED),
        (pods.unschedulable(), 0, How.WITHDRAWN),
        (pods.running(POD), 0, How.INTERRUPTED),
        (pods.exited(POD, 0, at=at(9)), 30, How.SUCCEEDED),
        (pods.exited(POD, 0, at=at(10)), 0, How.SUCCEEDED),
        (pods.exited(POD, 0, at=at(10)), 30, How.INTERRUPTED),
        (pods.exited(POD, 1, at=at(9)), 0, How.FAILED),
        (pods.exited(POD, 1, at=at(11)), 30, How.INTERRUPTED),
    ],
)
def test_an_exit_counts_only_if_it_came_before_the_deletion(status, grace, how):
    ending = ending_of(pod(status, grace), "main")
    assert (ending and ending.how) == how


def test_the_exit_code_is_the_working_containers():
    status = pods.exited(POD, 137)
    status["containerStatuses"][1] = pods.exited(POD, 1)["containerStatuses"][1]
    assert [ending_of(pod(status), name).exit_code for name in ("main", "side")] == [137, 1]
