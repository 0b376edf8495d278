"""The one task of a process that decides where gangs go, and the writes that follow from that."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from attrs import define, field, frozen

from jobmuster.api.objects import annotations_of, parse_time
from jobmuster.api.resources import POD, Json, Resource
from jobmuster.api.topology import Placement
from jobmuster.control.batches import MAX_BATCH, run_in_batches
from jobmuster.control.writer import Writer
from jobmuster.kube.client import Client
from jobmuster.kube.errors import ApiError, Conflict, NotFound
from jobmuster.placement.admission import Admission
from jobmuster.placement.cluster import ClusterWatch
from jobmuster.placement.gang import Gang
from jobmuster.placement.gates import release_patch
from jobmuster.placement.pods import GangPod
from jobmuster.placement.ranks import Rank
from jobmuster.placement.record import ASSIGNMENT, format_assignment, read_assignment
from jobmuster.placement.tenant import Stage, Tenant

log = logging.getLogger(__name__)

_TICK = 5.0
_RETRY = 1.0
_SLICE = 0.005
_REST = 2.0
"""After deciding for a time, rest this many times as long, so that reconciles keep the loop."""
_REWORDING = 30.0
"""A waiting job's numbers change with every pod in the cluster, and each change costs a write."""


@frozen(kw_only=True)
class PlacementSettings:
    levels: Sequence[str] = ()
    topology: str | None = None
    patience: timedelta = timedelta(seconds=60)


@frozen
class Source:
    """The controller that a gang's object belongs to."""

    resource: Resource
    writer: Writer
    wake: Callable[[tuple[str, str]], None]


@define(eq=False)
class _Entry:
    obj: Json
    source: Source
    tenant: Tenant
    stored: str | None
    shown: Placement = field(factory=Placement)
    shown_at: float = -math.inf
    order: tuple[int, datetime, str] | None = None
    is_writing: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.obj["metadata"]["namespace"], self.obj["metadata"]["uid"]


class Placer:
    """`is_informed` must turn true once every object that may hold room has been observed."""

    def __init__(
        self, client: Client, settings: PlacementSettings, is_informed: Callable[[], bool]
    ) -> None:
        self._is_informed = is_informed
        self._cluster = ClusterWatch(
            client,
            settings.levels,
            settings.topology,
            on_nodes=self._nodes_changed,
            on_usage=self._usage_changed,
            on_member=self._member_changed,
        )
        self._admission = Admission(self._cluster.capacity, settings.patience)
        self._entries: dict[str, _Entry] = {}
        self._dirty: set[str] = set()
        self._news = asyncio.Event()

    def observe(self, source: Source, obj: Json, gang: Gang | None, stage: Stage) -> None:
        """Takes up an object, or notes a change to it. With no gang, its gated pods are let go."""
        metadata = obj["metadata"]
        entry = self._entries.get(metadata["uid"])
        if entry is None:
            estimate = partial(self._cluster.estimate, metadata["namespace"])
            tenant = Tenant(self._cluster.capacity, read_assignment(obj), estimate)
            entry = _Entry(obj, source, tenant, annotations_of(obj).get(ASSIGNMENT))
            entry.shown = Placement(is_waiting=gang is not None and stage is Stage.ACTIVE)
            self._entries[metadata["uid"]] = entry
        elif entry.tenant.gang is gang and entry.tenant.stage is stage:
            entry.obj = obj
            return
        entry.obj, entry.tenant.gang, entry.tenant.stage = obj, gang, stage
        self._touch(entry)

    def forget(self, uid: str) -> None:
        if entry := self._entries.pop(uid, None):
            entry.tenant.unreserve()
            entry.tenant.queued = ()
            self._usage_changed(True)

    def placement(self, uid: str) -> Placement | None:
        entry = self._entries.get(uid)
        return entry.shown if entry else None

    async def evict(self, uid: str, pods: Set[str]) -> None:
        if (entry := self._entries.get(uid)) is None:
            return

        async def delete(pod: GangPod) -> bool:
            with suppress(NotFound, Conflict):
                await entry.source.writer.delete(POD, _stub(pod))
            return True

        current = self._cluster.pods_of(entry.key).values()
        doomed = [pod for pod in current if pod.uid in pods and not pod.is_terminating]
        await run_in_batches(doomed, delete, first=MAX_BATCH)

    async def run(self) -> None:
        await self._news.wait()
        async with asyncio.TaskGroup() as tasks:
            for informer in self._cluster.informers:
                tasks.create_task(informer.run())
            await self._sync()
            while True:
                self._news.clear()
                await self._round(tasks)
                is_calm = all(e.tenant.is_settled for e in self._entries.values())
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), None if is_calm else _TICK)

    async def _sync(self) -> None:
        for informer in self._cluster.informers:
            while not informer.synced.is_set():
                try:
                    await asyncio.wait_for(informer.synced.wait(), _TICK)
                except TimeoutError:
                    message = f"The controller has not yet been able to list {informer.resource}."
                    for entry in self._entries.values():
                        if entry.shown.is_waiting:
                            entry.tenant.wait("PlacementUnavailable", message)
                            self._show(entry)
        for entry in self._entries.values():
            entry.tenant.wait("", "")

    async def _round(self, tasks: asyncio.TaskGroup) -> None:
        while not self._is_informed():
            await asyncio.sleep(0.05)
        pace = _Pace()
        dirty, self._dirty = self._dirty, set()
        for uid, entry in list(self._entries.items()):
            tenant = entry.tenant
            is_watching = not tenant.is_settled and (
                tenant.assignment.nodes or tenant.is_assembling
            )
            if (uid not in dirty and not is_watching) or uid not in self._entries:
                continue
            if entry.is_writing:
                self._dirty.add(uid)
                continue
            reserved = tenant.reserved
            tenant.pods = self._cluster.pods_of(entry.key)
            tenant.step(datetime.now(UTC))
            entry.order = self._order(entry)
            if tenant.reserved < reserved:
                self._admission.room_appeared()
            if not tenant.queued:
                self._follow_up(entry, tasks)
            await pace.rest()
        ordered = sorted(
            (e for e in self._entries.values() if e.order), key=lambda e: e.order or ()
        )
        entries = {e.tenant: e for e in ordered if not (e.is_writing and e.tenant.queued)}
        for tenant in self._admission.run(list(entries), datetime.now(UTC)):
            self._follow_up(entries[tenant], tasks)
            await pace.rest()
        await pace.rest(at_least=0)

    def _order(self, entry: _Entry) -> tuple[int, datetime, str]:
        tenant, metadata = entry.tenant, entry.obj["metadata"]
        classes = (m.podset.priority_class for m in (tenant.gang.members if tenant.gang else ()))
        declared = [p for name in classes if (p := self._cluster.priority(name)) is not None]
        priority = max(declared or [pod.priority for pod in tenant.pods.values()], default=0)
        return -priority, parse_time(metadata["creationTimestamp"]), metadata["name"]

    def _follow_up(self, entry: _Entry, tasks: asyncio.TaskGroup) -> None:
        tenant = entry.tenant
        text = format_assignment(entry.key[1], tenant.assignment)
        if text == entry.stored and not tenant.to_release:
            self._show(entry)
        else:
            entry.is_writing = True
            tasks.create_task(self._write(entry, text, tenant.to_release))

    async def _write(
        self, entry: _Entry, text: str | None, releases: Sequence[tuple[GangPod, Rank | None]]
    ) -> None:
        """The assignment is stored before anything is done on the strength of it."""
        source, nodes = entry.source, entry.tenant.assignment.nodes

        async def release(item: tuple[GangPod, Rank | None]) -> bool:
            pod, rank = item
            index, node = (rank[1], nodes[rank]) if rank else (None, "")
            patch = release_patch(pod.uid, index, node, pins.get(node, {}))
            with suppress(NotFound):
                await source.writer.patch("place", POD, _stub(pod), patch, patch_type="strategic")
                entry.tenant.releasing[pod.uid] = rank or (pod.podset, 0)
            return True

        capacity = self._cluster.capacity
        wanted = {nodes[rank] for _, rank in releases if rank}
        try:
            if any(map(capacity.has_failed, wanted)):
                self._dirty.add(entry.key[1])
                return
            pins = {node: capacity.pin(node) for node in wanted}
            if text != entry.stored:
                # The UID guards it. This task is the annotation's only writer.
                metadata = {"uid": entry.key[1], "annotations": {ASSIGNMENT: text}}
                entry.stored = ""  # Unknown, should the reply be lost.
                await source.writer.patch(
                    "assign", source.resource, entry.obj, {"metadata": metadata}
                )
                entry.stored = text
            self._show(entry)
            await run_in_batches(releases, release, first=MAX_BATCH)
        except ApiError as error:
            log.warning("cannot place %s, and will retry: %s", entry.obj["metadata"]["name"], error)
            if error.code and not isinstance(error, NotFound):
                entry.tenant.wait("PlacementFailed", error.message.partition("\n")[0])
                self._show(entry)
            await asyncio.sleep(_RETRY)
            self._dirty.add(entry.key[1])
        finally:
            entry.is_writing = False
            if entry.key[1] in self._dirty:
                self._news.set()

    def _show(self, entry: _Entry) -> None:
        old, new = entry.shown, entry.tenant.placement
        is_rewording = old.reason == new.reason == "NoRoom"
        if old == new or (is_rewording and time.monotonic() - entry.shown_at < _REWORDING):
            return
        entry.shown, entry.shown_at = new, time.monotonic()
        entry.source.wake((entry.key[0], entry.obj["metadata"]["name"]))

    def _member_changed(self, old: GangPod | None, new: GangPod | None) -> None:
        for pod in filter(None, [new or old]):
            entry = self._entries.get(pod.gang[1])
            if entry and entry.key == pod.gang:
                entry.tenant.hand_over(old, new)
                self._touch(entry)

    def _touch(self, entry: _Entry) -> None:
        self._dirty.add(entry.key[1])
        self._news.set()

    def _nodes_changed(self) -> None:
        self._admission.nodes_changed()
        self._news.set()

    def _usage_changed(self, room_appeared: bool) -> None:
        if room_appeared:
            self._admission.room_appeared()
        self._news.set()


class _Pace:
    def __init__(self) -> None:
        self._started = time.monotonic()

    async def rest(self, at_least: float = _SLICE) -> None:
        if (worked := time.monotonic() - self._started) >= at_least:
            await asyncio.sleep(worked * _REST)
            self._started = time.monotonic()


def _stub(pod: GangPod) -> Json:
    return {"metadata": {"namespace": pod.gang[0], "name": pod.name, "uid": pod.uid}}
