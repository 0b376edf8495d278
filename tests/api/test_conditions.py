from datetime import UTC, datetime

import pytest

from jobmuster import Trouble, set_condition

NOW, THEN = datetime(2030, 1, 1, tzinfo=UTC), "2029-01-01T00:00:00Z"
TIMES = ("lastTransitionTime", "lastUpdateTime")
READY = {"type": "Ready", "status": "True", "reason": "Up", "message": "", "foreign": 1}


@pytest.mark.parametrize(
    ("status", "reason", "moved"),
    [(True, "Up", ()), (True, "Back", TIMES[1:]), (None, "Up", TIMES)],
)
def test_a_condition_keeps_its_place_and_its_times_move_only_with_cause(status, reason, moved):
    stored = READY | dict.fromkeys(TIMES, THEN)
    conditions = [stored, {"type": "Other"}]
    set_condition(conditions, "Ready", status, reason, now=NOW, update_time="lastUpdateTime")
    ready, _ = conditions
    assert tuple(time for time in TIMES if ready[time] != THEN) == moved
    assert ready["foreign"] == 1
    assert stored == READY | dict.fromkeys(TIMES, THEN)


def test_a_long_trouble_is_cut_and_still_equals_its_condition():
    trouble, conditions = Trouble("Long", "x" * 5000), []
    set_condition(conditions, "Waiting", True, trouble.reason, trouble.message, now=NOW)
    assert len(conditions[0]["message"]) == 1024
    assert Trouble.from_condition(conditions[0]) == trouble
