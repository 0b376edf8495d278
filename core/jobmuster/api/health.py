"""How an object is doing, in terms that hold for any kind."""

from enum import StrEnum

from attrs import frozen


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
