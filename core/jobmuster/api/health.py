"""How an object is doing, in terms that hold for any kind."""

from collections.abc import Sequence
from enum import StrEnum

from attrs import field, frozen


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
