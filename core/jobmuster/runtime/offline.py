"""Planning a manifest with no cluster."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import orjson
from attrs import frozen

from jobmuster.api.fields import Field
from jobmuster.api.health import Health, HealthState
from jobmuster.api.objects import clone, dig, format_time, labels_of
from jobmuster.api.plan import Plan
from jobmuster.api.resources import Json, Resource
from jobmuster.control.owner import own_patch
from jobmuster.control.rendering import render_child, without_nulls
from jobmuster.kube.selectors import matches
from jobmuster.placement.gang import Gang, describe_gang
from jobmuster.runtime.gangs import with_gates
from jobmuster.runtime.registry import Registry
from jobmuster.runtime.snapshot import Snapshot

_MAX_PASSES = 20
MAX_CHILDREN_BYTES = 256 * 2**20
"""As JSON. Where each pod is told of every other, a few lines can describe many gigabytes."""


class Rejected(Exception):
    """The object would fail before it had any children, or they are too large to show."""


@frozen
class GivenObjects:
    """Surroundings made of a list of objects. One that names no namespace is in every one."""

    objects: Sequence[Json]
    namespace: str

    def get(self, resource: Resource, name: str, metadata_only: bool) -> Json | None:
        found = self.list(resource, {}, "", metadata_only)
        return next((obj for obj in found if obj["metadata"]["name"] == name), None)

    def list(
        self, resource: Resource, selector: Json, field_selector: str, metadata_only: bool
    ) -> Sequence[Json]:
        terms = [term.split("=", 1) for term in field_selector.split(",") if term]
        found = (
            obj
            for obj in self.objects
            if (obj["apiVersion"], obj["kind"]) == (resource.api_version, resource.kind)
            and isinstance(dig(obj, "metadata", "name"), str)
            and dig(obj, "metadata", "namespace") in (None, self.namespace)
            and matches(selector, labels_of(obj))
            and all(dig(obj, *path.split(".")) == value for path, value in terms)
        )
        return sorted(found, key=lambda obj: obj["metadata"]["name"])

    def resources(self, kind: str) -> Sequence[Resource]:
        versions = sorted({obj["apiVersion"] for obj in self.objects if obj["kind"] == kind})
        return [Resource(version, kind, f"{kind.lower()}s") for version in versions]


@frozen
class Rendering:
    children: list[Json]
    """Children that a plugin reconciles are each followed by their own."""
    gang: Gang | None
    health: Health | None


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


def merged(value: Any, patch: Any) -> Any:
    """A value after a JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    old = value if isinstance(value, dict) else {}
    result = old | {key: merged(old.get(key), part) for key, part in patch.items()}
    return {key: part for key, part in result.items() if part is not None}


def after_plan(obj: Json, plan: Plan, finalizer: str) -> Json:
    """The object once a plan's writes to the object itself are stored."""
    patch = own_patch(obj, plan.state, plan.spec, {finalizer: plan.finalizer})
    result: Json = merged(obj, patch)
    if result.get("spec") != obj.get("spec"):
        result = merged(result, {"metadata": {"generation": obj["metadata"]["generation"] + 1}})
    return result if plan.status is None else {**result, "status": clone(plan.status)}


def render(
    registry: Registry, manifest: Json, namespace: str, others: Sequence[Json] = ()
) -> Rendering:
    """What the object would get if it were submitted now. Raises InvalidSpec or Rejected."""
    kind = registry.kind_of(manifest)
    if kind is None:
        return Rendering([], None, None)
    now = datetime.now(UTC)
    obj = as_submitted(manifest, namespace, now)
    surroundings = GivenObjects(others, obj["metadata"]["namespace"])
    for _ in range(_MAX_PASSES):
        view = Snapshot(registry=registry, obj=obj, surroundings=surroundings, now=now)
        plan, before = registry.plan(obj, view), obj
        obj = after_plan(obj, plan, kind.finalizer)
        if plan.children or obj == before:
            break
    health = registry.health(obj)
    if health and health.state is HealthState.FAILED:
        raise Rejected(health.message)
    gang = describe_gang(registry, obj) if plan.children else None
    if gang and gang.problem:
        raise gang.problem
    children, size = [], 0
    for child in with_gates(plan, obj, gang).children:
        made = without_nulls(render_child(kind, obj, child))
        family = [made, *render(registry, made, namespace, others).children]
        if (size := size + len(orjson.dumps(family))) > MAX_CHILDREN_BYTES:
            raise Rejected(f"its children pass the limit of {MAX_CHILDREN_BYTES >> 20} MiB")
        children += family
    return Rendering(children, gang, health)
