"""Which objects each node should have, and what is still to be sent to it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from jobmuster import Json, Resource, dig
from jobmuster_sedna.edge.frames import Key
from jobmuster_sedna.resources import DATASET, FEDERATED_JOB

_MAX_ABSENT_NODES = 4096
_MAX_MISSED_DELETIONS = 256


def nodes_of(resource: Resource, obj: Json | None) -> set[str]:
    """The nodes that are sent an object, which are also the only ones that may report on it."""
    if resource == DATASET:
        nodes = [dig(obj, "spec", "nodeName")]
    else:
        is_job = resource == FEDERATED_JOB
        workers = (
            dig(obj, "spec", "trainingWorkers") if is_job else [dig(obj, "spec", "edgeWorker")]
        )
        nodes = [dig(worker, "template", "spec", "nodeName") for worker in workers or ()]
    return {node for node in nodes if node and isinstance(node, str)}


class Outbox:
    """One connection's queue. An object waits in it once however often it changes, so a slow
    reader costs no more than a quick one."""

    def __init__(self) -> None:
        self._waiting: dict[Key, bool] = {}
        self._is_filled = asyncio.Event()

    def put(self, key: Key, *, deleted: bool = False) -> None:
        self._waiting[key] = deleted or self._waiting.get(key, False)
        self._is_filled.set()

    async def take(self) -> tuple[Key, bool]:
        """An object, and whether the node must first forget the one that it had."""
        while not self._waiting:
            self._is_filled.clear()
            await self._is_filled.wait()
        key = next(iter(self._waiting))
        return key, self._waiting.pop(key)

    def deletions(self) -> list[Key]:
        return [key for key, deleted in self._waiting.items() if deleted]


class Directory:
    def __init__(self) -> None:
        self._objects: dict[str, dict[Key, Json]] = {}
        self._outboxes: dict[str, set[Outbox]] = {}
        self._missed: LRUCache[str, list[Key]] = LRUCache(_MAX_ABSENT_NODES)

    def objects(self, node: str) -> dict[Key, Json]:
        return self._objects.get(node, {})

    def changed(self, resource: Resource, old: Json | None, new: Json | None) -> None:
        key, nodes = Key.of(resource, new or old or {}), nodes_of(resource, new)
        for node in nodes_of(resource, old) - nodes:
            del self._objects[node][key]
            if not self._objects[node]:
                del self._objects[node]
            self._delete(node, key)
        for node in nodes:
            self._objects.setdefault(node, {})[key] = new or {}
            for outbox in self._outboxes.get(node, ()):
                outbox.put(key)

    @contextmanager
    def connect(self, node: str) -> Iterator[Outbox]:
        """Starts with the node's whole set, since a restarted local controller has forgotten it."""
        outbox = Outbox()
        for key in self._missed.pop(node, ()):
            outbox.put(key, deleted=True)
        for key in self.objects(node):
            outbox.put(key)
        self._outboxes.setdefault(node, set()).add(outbox)
        try:
            yield outbox
        finally:
            self._outboxes[node].remove(outbox)
            if not self._outboxes[node]:
                del self._outboxes[node]
                for key in outbox.deletions():
                    self._delete(node, key)

    def _delete(self, node: str, key: Key) -> None:
        if node not in self._outboxes:
            self._missed[node] = [*self._missed.get(node, ()), key][-_MAX_MISSED_DELETIONS:]
        for outbox in self._outboxes.get(node, ()):
            outbox.put(key, deleted=True)
