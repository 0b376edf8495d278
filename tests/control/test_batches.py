import asyncio

import pytest

from jobmuster.control.batches import growing_batches, run_in_batches


@pytest.mark.parametrize(
    ("count", "first", "sizes"),
    [(0, 1, []), (5, 1, [1, 2, 2]), (50, 1, [1, 2, 4, 8, 16, 16, 3]), (20, 16, [16, 4])],
)
def test_batches_double_up_to_a_limit(count, first, sizes):
    assert [len(batch) for batch in growing_batches(range(count), first)] == sizes


@pytest.mark.parametrize(("refused", "tried"), [(0, 1), (1, 3), (4, 7), (None, 10)])
async def test_the_batch_with_a_refusal_is_the_last(refused, tried):
    seen = []

    async def write(item):
        seen.append(item)
        return item != refused

    assert await run_in_batches(range(10), write) is (refused is None)
    assert seen == list(range(tried))


async def test_an_error_waits_for_the_rest_of_its_batch():
    finished = []

    async def write(item):
        if item == 1:
            raise TimeoutError
        for _ in range(10):
            await asyncio.sleep(0)
        finished.append(item)
        return True

    with pytest.raises(TimeoutError):
        await run_in_batches(range(10), write)
    assert finished == [0, 2]
