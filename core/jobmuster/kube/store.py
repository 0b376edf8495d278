"""Objects by name, and by whatever else they are looked up by."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeAlias

from jobmuster.api.resources import Json

Key: TypeAlias = tuple[str, str]
Index: TypeAlias = Callable[[Json], Hashable | None]
"""The value to file an object under, or None to leave it out of the index."""
Change: TypeAlias = tuple[Json | None, Json | None]
"""An object before and after: (None, new) is an addition and (old, None) a deletion."""


class Store:
    """Each write returns the changes that it made, so that callers can notify afterwards."""

    def __init__(self, indexes: Mapping[str, Index]) -> None:
        self._objects: dict[Key, Json] = {}
        self._indexes = dict(indexes)
        self._filed: dict[str, dict[Hashable, dict[Key, Json]]] = {name: {} for name in indexes}

    def get(self, namespace: str, name: str) -> Json | None:
        return self._objects.get((namespace, name))

    def by_index(self, name: str, value: Hashable) -> list[Json]:
        bucket = self._filed[name].get(value)
        return list(bucket.values()) if bucket else []

    def objects(self) -> list[Json]:
        return list(self._objects.values())

    def put(self, new: Json) -> list[Change]:
        key = _key(new)
        old = self._objects.get(key)
        same_object = old is not None and _same(old, new, "uid")
        if old is not None and same_object and _same(old, new, "resourceVersion"):
            return []
        self._objects[key] = new
        self._refile(key, old, new)
        return [(old, new)] if old is None or same_object else [(old, None), (None, new)]

    def remove(self, final: Json) -> list[Change]:
        """Forget an object. The change carries `final`, which is newer than what we held."""
        key = _key(final)
        old = self._objects.pop(key, None)
        if old is None:
            return []
        self._refile(key, old, None)
        return [(final if _same(old, final, "uid") else old, None)]

    def replace(self, objects: Iterable[Json]) -> list[Change]:
        latest = {_key(obj): obj for obj in objects}
        gone = [obj for key, obj in self._objects.items() if key not in latest]
        changes = [change for obj in gone for change in self.remove(obj)]
        return changes + [change for obj in latest.values() for change in self.put(obj)]

    def _refile(self, key: Key, old: Json | None, new: Json | None) -> None:
        for name, index in self._indexes.items():
            buckets = self._filed[name]
            before = None if old is None else index(old)
            after = None if new is None else index(new)
            if before is not None and before != after:
                del buckets[before][key]
                if not buckets[before]:
                    del buckets[before]
            if new is not None and after is not None:
                buckets.setdefault(after, {})[key] = new


def _key(obj: Json) -> Key:
    metadata = obj["metadata"]
    return metadata.get("namespace", ""), metadata["name"]


def _same(a: Json, b: Json, field: str) -> bool:
    return bool(a["metadata"][field] == b["metadata"][field])
