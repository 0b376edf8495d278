import pytest

from jobmuster import POD, SERVICE
from jobmuster.control.expectations import PATIENCE, TIMEOUT, Expect, Expectations

ALIVE = {"metadata": {"name": "a", "uid": "u"}}
LEAVING = {"metadata": {"name": "a", "uid": "u", "deletionTimestamp": "2030-01-01T00:00:00Z"}}
NAMESAKE = {"metadata": {"name": "a", "uid": "other"}}


@pytest.mark.parametrize(
    ("what", "key", "resource", "child", "gone", "is_met"),
    [
        pytest.param(Expect.CREATION, "a", POD, ALIVE, False, True, id="created"),
        pytest.param(Expect.CREATION, "a", SERVICE, ALIVE, False, False, id="another resource"),
        pytest.param(Expect.CREATION, "a", POD, NAMESAKE, True, False, id="a forerunner left"),
        pytest.param(Expect.CHANGE, "u", POD, ALIVE, False, True, id="changed"),
        pytest.param(Expect.CHANGE, "u", POD, ALIVE, True, True, id="gone instead"),
        pytest.param(Expect.DELETION, "u", POD, ALIVE, False, False, id="only changed"),
        pytest.param(Expect.DELETION, "u", POD, LEAVING, False, True, id="terminating"),
        pytest.param(Expect.DELETION, "u", POD, ALIVE, True, True, id="gone"),
        pytest.param(Expect.DELETION, "u", POD, NAMESAKE, True, False, id="a namesake left"),
    ],
)
def test_only_the_right_event_meets_an_expectation(what, key, resource, child, gone, is_met):
    expectations = Expectations()
    expectations.add(what, POD, key)
    expectations.observe(resource, child, gone=gone)
    assert (expectations.wait() == 0) is is_met


def test_a_repeated_event_counts_once():
    expectations = Expectations()
    for name in "ab":
        expectations.add(Expect.CREATION, POD, name)
    for _ in range(2):
        expectations.observe(POD, ALIVE, gone=False)
    assert expectations.wait() > 0


def test_a_pass_meanwhile_does_not_put_off_the_look_up():
    now = 0
    expectations = Expectations(lambda: now)
    expectations.add(Expect.CREATION, POD, "unseen")
    now = PATIENCE - 1
    assert (expectations.overdue_creations(), expectations.wait()) == ([], 1)
    now = PATIENCE
    assert 0 < expectations.wait() < 1


def test_what_is_never_seen_lapses_and_does_not_come_back():
    now = 0
    expectations = Expectations(lambda: now)
    expectations.add(Expect.CREATION, POD, "unseen")
    now = TIMEOUT - 1
    assert expectations.overdue_creations() == [(POD, "unseen")]
    assert expectations.wait() == 1
    now = TIMEOUT
    assert expectations.wait() == 0
    expectations.add(Expect.CREATION, POD, "a")
    expectations.observe(POD, ALIVE, gone=False)
    assert expectations.wait() == 0
