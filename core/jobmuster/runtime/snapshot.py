"""The View that plugins are given, whether its contents come from caches or from files."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from attrs import field, frozen

from jobmuster.api.health import Health
from jobmuster.api.plan import Refusal
from jobmuster.api.podsets import PodSet, RankOrdering
from jobmuster.api.resources import Json, Resource
from jobmuster.control.owner import read_state
from jobmuster.runtime.registry import Registry


@frozen
class Snapshot:
    _registry: Registry
    _obj: Json
    now: datetime
    _children: Mapping[Resource, Sequence[Json]] = field(factory=dict)
    _departed: Mapping[Resource, Sequence[Json]] = field(factory=dict)
    refusals: Sequence[Refusal] = ()

    @property
    def options(self) -> Mapping[str, str]:
        return self._registry.options

    @property
    def state(self) -> Json:
        return read_state(self._obj)

    def children(self, resource: Resource) -> Sequence[Json]:
        return self._children.get(resource, ())

    def departed(self, resource: Resource) -> Sequence[Json]:
        return self._departed.get(resource, ())

    def podsets(self, obj: Json) -> Sequence[PodSet]:
        return self._registry.podsets(obj)

    def rank_ordering(self, obj: Json) -> Sequence[RankOrdering]:
        return self._registry.rank_ordering(obj)

    def health(self, obj: Json) -> Health | None:
        return self._registry.health(obj)
