"""All that a plan may depend on besides the object itself."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Protocol

from jobmuster.api.health import Health
from jobmuster.api.plan import Refusal
from jobmuster.api.podsets import PodSet, RankOrdering
from jobmuster.api.resources import Json, Resource


class View(Protocol):
    """A read-only picture of the cluster around one object. It reflects the core's own writes."""

    @property
    def now(self) -> datetime: ...

    @property
    def options(self) -> Mapping[str, str]:
        """The values of the options that plugins declared, by name."""

    @property
    def state(self) -> Json:
        """The last stored `Plan.state`; empty at first."""

    @property
    def refusals(self) -> Sequence[Refusal]:
        """What failed in this process's last attempt to write the object's children."""

    def children(self, resource: Resource) -> Sequence[Json]:
        """The object's children, terminating ones included."""

    def departed(self, resource: Resource) -> Sequence[Json]:
        """Children that have gone since the previous plan, as they were when deletion began.

        A hint only: what leaves while no controller runs is never seen here.
        """

    def podsets(self, obj: Json) -> Sequence[PodSet]:
        """Asks the plugin that knows the object's kind. May raise InvalidSpec."""

    def rank_ordering(self, obj: Json) -> Sequence[RankOrdering]: ...

    def health(self, obj: Json) -> Health | None: ...
