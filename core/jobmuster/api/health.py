"""How an object is doing, in terms that hold for any kind."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Self

from attrs import field, frozen

from jobmuster.api.objects import find_condition
from jobmuster.api.resources import Json


class HealthState(StrEnum):
    PROGRESSING = "Progressing"
    SUSPENDED = "Suspended"
    """Not running on purpose. Placement takes back its room."""
    READY = "Ready"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


@frozen
class Health:
    state: HealthState
    reason: str = ""
    message: str = ""
    components: Sequence[tuple[str, str, str]] = field(default=(), eq=False)
    """The group, kind and name of objects that it sums up without being their owner."""

    @classmethod
    def from_conditions(cls, obj: Json, states: Mapping[str, HealthState]) -> Self | None:
        """The state given for the first of these condition types that is True, in its words."""
        for condition_type, state in states.items():
            condition = find_condition(obj, condition_type)
            if condition and condition.get("status") == "True":
                return cls(state, condition.get("reason", ""), condition.get("message", ""))
        return None
