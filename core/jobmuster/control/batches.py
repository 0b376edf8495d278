"""Doing many writes at once without making many that are bound to fail."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

MAX_BATCH = 16
"""Half of the default bound on requests, so that one large job leaves room for the others."""


def growing_batches(items: Sequence[T], first: int = 1) -> Iterator[Sequence[T]]:
    start, size = 0, first
    while start < len(items):
        yield items[start : start + size]
        start, size = start + size, min(2 * size, MAX_BATCH)


async def run_in_batches(
    items: Sequence[T], write: Callable[[T], Awaitable[bool]], first: int = 1
) -> bool:
    """Stops after the first batch in which a write returns False. Returns whether none did."""
    for batch in growing_batches(items, first):
        if len(batch) == 1:
            results: list[bool | BaseException] = [await write(batch[0])]
        else:
            # Every write must be over before its owner can be planned again.
            results = await asyncio.gather(*map(write, batch), return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        if not all(results):
            return False
    return True
