"""What `--trace-file` costs over the whole life of 100 TFJobs of 8 workers.

A traced and an untraced controller do the same work in the same seconds, each on its own control
plane, since the machine's speed varies by more than tracing costs.
"""

import argparse
import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import mean, median

from benchmarks.burst import JOBS, WORKERS, burst
from benchmarks.rig import JOBMUSTER, Rig, fresh_rig
from jobmuster.testing import pods

# Worker 0 comes last, since its success ends the job.
NAMES = [f"job-{n}-worker-{index}" for n in range(JOBS) for index in reversed(range(WORKERS))]
STAGES = {
    "burst": lambda rig: rig.time_until_children(burst(), JOBS * WORKERS),
    "pods start": lambda rig: rig.set_statuses(NAMES, pods.running),
    "pods succeed": lambda rig: rig.set_statuses(NAMES, partial(pods.exited, code=0)),
}


async def measure(rig: Rig, stage: str) -> float:
    cpu = rig.cpu()
    await STAGES[stage](rig)
    await rig.quiet()
    return rig.cpu() - cpu


async def side_by_side(commands: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    async with fresh_rig() as first, fresh_rig() as second:
        await first.start(commands[0])
        await second.start(commands[1])
        taken = {s: [*await asyncio.gather(measure(first, s), measure(second, s))] for s in STAGES}
    return taken | {"whole life": [sum(side) for side in zip(*taken.values(), strict=True)]}


async def main(runs: int) -> None:
    results = defaultdict(list)
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            commands = [JOBMUSTER, [*JOBMUSTER, "--trace-file", f"{folder}/traces.jsonl"]]
            # They change places, since the two places need not be alike.
            there, back = await side_by_side(commands), await side_by_side(commands[::-1])
        for stage in there:
            sides = zip(there[stage], reversed(back[stage]), strict=True)
            results[stage].append([mean(side) for side in sides])
    print(f"The controller's CPU seconds without and with tracing; medians of {runs} runs")
    for stage, pairs in results.items():
        plain, traced = (median(side) for side in zip(*pairs, strict=True))
        costs = [after / before - 1 for before, after in pairs]
        print(
            f"  {stage:14} {plain:5.2f} -> {traced:5.2f}   "
            f"{median(costs):+.0%} (from {min(costs):+.0%} to {max(costs):+.0%})"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    asyncio.run(main(parser.parse_args().runs))
