"""Planning a manifest with no cluster."""

import uuid
from datetime import UTC, datetime

from jobmuster.api.fields import Field
from jobmuster.api.health import HealthState
from jobmuster.api.objects import format_time
from jobmuster.api.resources import Json
from jobmuster.control.rendering import render_child, without_nulls
from jobmuster.runtime.registry import Registry
from jobmuster.runtime.snapshot import Snapshot


class Rejected(Exception):
    """The object would fail before it had any children."""


def as_submitted(manifest: Json, namespace: str, now: datetime) -> Json:
    """The object as the API server would first store it, with a UID that depends on its name."""
    metadata = Field(manifest)["metadata"]
    name = metadata["name"].string()
    if prefix := metadata["generateName"].string():
        name = name or f"{prefix[:58]}xxxxx"
    if not name:
        metadata["name"].required()
    namespace = metadata["namespace"].string() or namespace
    stored = {
        "name": name,
        "namespace": namespace,
        "uid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{manifest['kind']}/{namespace}/{name}")),
        "generation": 1,
        "creationTimestamp": format_time(now),
        "labels": metadata["labels"].strings(),
        "annotations": metadata["annotations"].strings(),
    }
    return {**{k: v for k, v in manifest.items() if k != "status"}, "metadata": stored}


def first_children(registry: Registry, manifest: Json, namespace: str) -> list[Json]:
    """What the object would get if it were submitted now. Raises InvalidSpec or Rejected."""
    kind = registry.kind_of(manifest)
    if kind is None:
        return []
    now = datetime.now(UTC)
    obj = as_submitted(manifest, namespace, now)
    plan = registry.plan(obj, Snapshot(registry, obj, now))
    health = registry.health({**obj, "status": plan.status or {}})
    if health and health.state is HealthState.FAILED:
        raise Rejected(health.message)
    return [without_nulls(render_child(kind, obj, child)) for child in plan.children]
