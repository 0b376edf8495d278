"""Waiting for a condition rather than for a time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_for(
    predicate: Callable[[], T | None], timeout: float = 30, message: str | Callable[[], str] = ""
) -> T:
    """The predicate's first truthy value. A callable `message` is evaluated on timeout."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := predicate()):
        if time.monotonic() >= deadline:
            wanted = (message() if callable(message) else message) or "a condition"
            raise AssertionError(f"waited {timeout:g} s for {wanted}; the last value was {value!r}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return value
