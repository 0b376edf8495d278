"""The reconcile loop of one kind."""

import asyncio
import logging
from functools import partial

from jobmuster.api.fields import InvalidSpec
from jobmuster.api.kinds import Kind
from jobmuster.api.plan import Event
from jobmuster.api.resources import Json
from jobmuster.api.view import Unreadable
from jobmuster.kube.errors import ApiError, Conflict, NotFound
from jobmuster.kube.lease import LeadershipLost
from jobmuster.kube.store import Key
from jobmuster.placement.placer import Source
from jobmuster.runtime.crds import install_command
from jobmuster.runtime.gangs import Gangs
from jobmuster.runtime.plugins import PluginError
from jobmuster.runtime.queue import WorkQueue
from jobmuster.runtime.reconciler import Pass, Services
from jobmuster.runtime.watches import Watches
from jobmuster.telemetry.logs import subject

log = logging.getLogger(__name__)


class Controller:
    def __init__(
        self, services: Services, kind: Kind, plugin: str, namespace: str | None, workers: int
    ) -> None:
        self._services, self._kind, self._workers = services, kind, workers
        self._queue: WorkQueue[Key] = WorkQueue()
        source = Source(kind.resource, services.writer, self._queue.add)
        self._gangs = Gangs(services.registry, services.placer, source)
        self._watches = Watches(
            services.writer.client,
            kind,
            namespace,
            install_command=install_command(plugin),
            wake=self._queue.add,
            on_change=self._object_changed,
        )
        self._busy = 0
        self._idle = asyncio.Event()
        self._is_stopping = False

    @property
    def is_synced(self) -> bool:
        return all(informer.synced.is_set() for informer in self._watches.informers)

    @property
    def has_listed(self) -> bool:
        """Whether the objects of the kind itself have been listed, or cannot be."""
        return self._watches.owners.synced.is_set() or self._watches.owners.error is not None

    async def run(self) -> None:
        """Runs until cancelled. If one of its tasks dies, this raises."""
        async with asyncio.TaskGroup() as tasks:
            for informer in self._watches.informers:
                tasks.create_task(informer.run())
            for informer in self._watches.informers:
                await informer.synced.wait()
            for _ in range(self._workers):
                tasks.create_task(self._work())

    async def drain(self) -> None:
        """Starts no more passes, and waits for those under way."""
        self._is_stopping = True
        while self._busy:
            self._idle.clear()
            await self._idle.wait()

    async def _work(self) -> None:
        while True:
            key = await self._queue.get()
            if self._is_stopping:
                return
            subject.set({"object": f"{self._kind.resource.kind}/{key[0]}/{key[1]}"})
            self._busy += 1
            try:
                await self._process(key)
            finally:
                self._busy -= 1
                self._idle.set()
                self._queue.done(key)

    async def _process(self, key: Key) -> None:
        queue = self._queue
        cached = self._watches.owners.get(*key)
        if cached is None:
            queue.forget(key)
            return
        memory = self._watches.memory(cached)
        wake_in = partial(queue.add_after, key)
        attempt = Pass(self._services, self._kind, self._watches, self._gangs, cached, wake_in)
        try:
            is_done = await attempt.run()
        except LeadershipLost:
            raise
        except (Conflict, NotFound):
            # The cache is behind, and its next event brings the object back.
            queue.retry(key)
        except Exception as error:
            if not isinstance(error, InvalidSpec):
                queue.retry(key)
            if memory.complaint != repr(error):
                memory.complaint = repr(error)
                _complain(attempt, error)
        else:
            memory.complaint = ""
            (queue.succeed if is_done else queue.retry)(key)

    def _object_changed(self, old: Json | None, new: Json | None) -> None:
        self._gangs.object_changed(old, new)
        if old and new is None:
            self._services.references.forget(old["metadata"]["uid"])
            if counter := self._kind.deletion_counter:
                self._services.metrics.count(counter, old["metadata"]["namespace"])


def _complain(attempt: Pass, error: Exception) -> None:
    if isinstance(error, InvalidSpec):
        attempt.record([Event("InvalidSpec", str(error), warning=True)])
    elif isinstance(error, ApiError | Unreadable):
        attempt.record([Event("ReconcileError", f"Will retry after: {error}", warning=True)])
    else:
        log.error("reconcile failed, and will be retried", exc_info=error)
        message = str(error) if isinstance(error, PluginError) else type(error).__name__
        attempt.record([Event("ReconcileError", message, warning=True)])
