"""Numbers and names as people read them."""

import re

from jobmuster.timeline.moments import SECOND


def duration(nanoseconds: float) -> str:
    seconds = nanoseconds / SECOND
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if nanoseconds else "0 s"
    if seconds < 59.95:
        return f"{seconds:.1f} s".replace(".0 ", " ")
    left = round(seconds)
    for size, unit, part, part_unit in ((86400, "d", 3600, "h"), (3600, "h", 60, "min")):
        if left >= size:
            return f"{left // size} {unit} {left % size // part} {part_unit}".split(" 0 ")[0]
    return f"{left // 60} min {left % 60} s".removesuffix(" 0 s")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def natural_order(name: str) -> list[str]:
    """A key that puts worker-2 before worker-10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
