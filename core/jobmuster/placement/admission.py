"""Which waiting gang gets room next. No I/O."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TypeAlias

from jobmuster.placement.capacity import Capacity
from jobmuster.placement.fit import Part, Shortfall, fit
from jobmuster.placement.pods import Usage
from jobmuster.placement.tenant import Tenant

Parts: TypeAlias = tuple[Part, ...]

_KEPT = "; some room is kept for jobs ahead of this one"


class Admission:
    """Gangs are tried in order, and a later one may pass one that does not fit.

    Once the first such gang has run out of `patience`, room is kept for it: we work out where it
    would go if the gangs in its way ended, and later gangs are fitted as if it were there already.
    A gang that would not fit even then keeps nothing, and so blocks nobody.
    """

    def __init__(self, capacity: Capacity, patience: timedelta) -> None:
        self._capacity, self._patience = capacity, patience
        self._shortfalls: dict[tuple[Parts, tuple[Tenant, ...]], Shortfall] = {}
        self._hopeless: set[Parts] = set()
        self._kept: tuple[Tenant, Parts, Counter[Usage]] | None = None

    def room_appeared(self) -> None:
        """Until then, what did not fit is not tried again, for any gang of the same shape."""
        self._shortfalls.clear()
        self._hopeless.clear()

    def nodes_changed(self) -> None:
        self.room_appeared()
        self._kept = None

    def run(self, tenants: Sequence[Tenant], now: datetime) -> Iterator[Tenant]:
        """Decides for each queued gang, given all gangs in order. The caller may pause between."""
        kept, is_keeping = Counter[Usage](), False
        ahead: tuple[Tenant, ...] = ()
        for position, tenant in enumerate(tenants):
            if not (parts := tenant.queued):
                continue
            result = self._shortfalls.get((parts, ahead)) or self._fit(parts, kept, 1)
            if isinstance(result, Shortfall):
                self._shortfalls[parts, ahead] = result
            if tenant.is_assembling:
                if not isinstance(result, Shortfall):
                    kept, ahead = kept + _room(parts, result), (*ahead, tenant)
            elif not isinstance(result, Shortfall):
                tenant.admit(result, now)
            elif result.reason != "NoRoom":
                tenant.wait(result.reason, result.message)
            else:
                tenant.wait(result.reason, result.message + (_KEPT if kept else ""))
                if not is_keeping and self._is_starving(tenant, now):
                    room = self._keep_room(tenant, tenants[position + 1 :], tenants)
                    if is_keeping := bool(room):
                        kept, ahead = kept + room, (*ahead, tenant)
            yield tenant
        if not is_keeping:
            self._kept = None

    def _is_starving(self, tenant: Tenant, now: datetime) -> bool:
        since = min((pod.created for pod in tenant.pods.values() if pod.is_gated), default=now)
        return now - since >= self._patience

    def _keep_room(
        self, tenant: Tenant, later: Sequence[Tenant], everyone: Sequence[Tenant]
    ) -> Counter[Usage]:
        """The choice stands from one round to the next, or the room would never drain."""
        parts = tenant.queued
        if self._kept and self._kept[:2] == (tenant, parts):
            return self._kept[2]
        if parts in self._hopeless:
            return Counter()
        # Best is room held only by gangs that passed it; earlier ones may run for ever.
        for gangs in (later, everyone):
            freed = Counter[Usage]()
            for gang in gangs:
                freed.update(gang.footprint())
            result = self._fit(parts, freed, -1)
            if not isinstance(result, Shortfall):
                room = _room(parts, result)
                self._kept = tenant, parts, room
                return room
        self._hopeless.add(parts)
        return Counter()

    def _fit(
        self, parts: Parts, usages: Counter[Usage], sign: int
    ) -> Mapping[str, list[str]] | Shortfall:
        """Fits as if these usages were there too (sign 1), or were gone (sign -1)."""
        do, undo = (self._capacity.charge, self._capacity.discharge)[::sign]
        for usage, count in usages.items():
            do(usage.node, usage.demand, count)
        try:
            return fit(self._capacity, parts)
        finally:
            for usage, count in usages.items():
                undo(usage.node, usage.demand, count)


def _room(parts: Parts, nodes: Mapping[str, list[str]]) -> Counter[Usage]:
    return Counter(Usage(node, part.demand) for part in parts for node in nodes[part.name])
