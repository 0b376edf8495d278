"""Writing the conditions of a status."""

from datetime import datetime

from jobmuster.api.objects import format_time
from jobmuster.api.resources import Json

_MAX_MESSAGE = 1024


def shortened(message: str) -> str:
    return message[:_MAX_MESSAGE]


def set_condition(
    conditions: list[Json],
    condition_type: str,
    status: bool | None,
    reason: str,
    message: str = "",
    *,
    now: datetime,
    update_time: str = "",
) -> None:
    """Replaces the list's condition of that type, or appends one. None stands for Unknown.

    `lastTransitionTime` moves only with the status. `update_time` names a field, such as
    `lastUpdateTime`, that moves with any change. A long message is cut.
    """
    places = (place for place, c in enumerate(conditions) if c.get("type") == condition_type)
    place = next(places, len(conditions))
    old = conditions[place] if place < len(conditions) else {}
    new = old | {
        "type": condition_type,
        "status": "Unknown" if status is None else str(status),
        "reason": str(reason),
        "message": shortened(message),
    }
    if update_time and new != old:
        new[update_time] = format_time(now)
    if new["status"] != old.get("status"):
        new["lastTransitionTime"] = format_time(now)
    conditions[place : place + 1] = [new]
