"""Whose a child is: the rules of Kubernetes' ControllerRefManager, and the patches they need."""

from collections.abc import Mapping
from enum import Enum, auto

from jobmuster.api.objects import controller_of, is_terminating, labels_of
from jobmuster.api.resources import Json, Resource
from jobmuster.kube.client import PatchType


class Claim(Enum):
    KEEP = auto()
    IGNORE = auto()
    ADOPT = auto()
    RELEASE = auto()


def is_controlled_by(child: Json, owner: Json) -> bool:
    reference = controller_of(child)
    return reference is not None and reference["uid"] == owner["metadata"]["uid"]


def claim(owner: Json, selector: Mapping[str, str], child: Json, *, adopt: bool = True) -> Claim:
    matches = selector.items() <= labels_of(child).items()
    if is_controlled_by(child, owner):
        if matches:
            return Claim.KEEP
        return Claim.IGNORE if is_terminating(owner) else Claim.RELEASE
    if controller_of(child) or not matches or is_terminating(owner) or is_terminating(child):
        return Claim.IGNORE
    return Claim.ADOPT if adopt else Claim.IGNORE


def owner_reference(owner: Json) -> Json:
    return {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": True,
        "blockOwnerDeletion": True,
    }


def co_owner_patch(owner: Json, obj: Json) -> Json | None:
    """A merge patch that adds a reference which is not the controller's; None if it is there.

    The reference to an earlier owner of the same name gives way. Across namespaces, and on a
    cluster-scoped object, a reference would get the object collected, so none is made.
    """
    metadata, reference = obj["metadata"], {**owner_reference(owner), "controller": False}
    references = metadata.get("ownerReferences") or []
    if metadata.get("namespace") != owner["metadata"]["namespace"] or is_terminating(obj):
        return None
    if reference["uid"] in (metadata["uid"], *(r["uid"] for r in references)):
        return None
    keys = ("apiVersion", "kind", "name")
    others = [r for r in references if any(r[key] != reference[key] for key in keys)]
    guard = {"resourceVersion": metadata["resourceVersion"]}
    return {"metadata": {**guard, "ownerReferences": [*others, reference]}}


def claim_patch(
    action: Claim, owner: Json, resource: Resource, child: Json
) -> tuple[Json, PatchType]:
    """A patch that adopts or releases this very child, and never takes it from another owner."""
    uid, metadata = owner["metadata"]["uid"], child["metadata"]
    adopted = [owner_reference(owner)] if action is Claim.ADOPT else []
    if _merges_strategically(resource):
        references = adopted or [{"$patch": "delete", "uid": uid}]
        return {"metadata": {"uid": metadata["uid"], "ownerReferences": references}}, "strategic"
    others = [r for r in metadata.get("ownerReferences") or () if r["uid"] != uid]
    guarded = {"resourceVersion": metadata["resourceVersion"], "ownerReferences": others + adopted}
    return {"metadata": guarded}, "merge"


def _merges_strategically(resource: Resource) -> bool:
    """A CRD's group must have a dot, so a group without one is certainly built in."""
    return "." not in resource.group
