import pytest

from jobmuster.testing import wait_for


def test_the_first_truthy_value_is_returned():
    assert wait_for(iter([None, [], "found"]).__next__) == "found"


@pytest.mark.parametrize("message", ["some pods", lambda: "some pods"])
def test_a_timeout_says_what_was_awaited_and_what_was_seen(message):
    with pytest.raises(AssertionError, match=r"for some pods; the last value was \[\]"):
        wait_for(list, timeout=0, message=message)
