"""Creating, adopting, releasing, updating and deleting one owner's children, of any resource."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TypeAlias

from jobmuster.api.kinds import Kind
from jobmuster.api.objects import controller_of, is_terminating, name_some
from jobmuster.api.plan import Child, Event, OnChange, Refusal
from jobmuster.api.resources import Json, Resource
from jobmuster.control.batches import MAX_BATCH, run_in_batches
from jobmuster.control.expectations import Expect, Expectations
from jobmuster.control.ownership import Claim, claim, claim_patch, co_owner_patch, is_controlled_by
from jobmuster.control.rendering import is_outdated, render_child, updated, without_nulls
from jobmuster.control.writer import Writer
from jobmuster.kube.errors import AlreadyExists, ApiError, Conflict, Invalid, NotFound
from jobmuster.kube.informer import Informer

Claimed: TypeAlias = tuple[Claim, Resource, Json]

MAX_CREATES = 512
"""For one pass. A huge job is planned again in between, so it can be suspended half-way."""

_DONE = {
    "create": "Created",
    "update": "Updated",
    "delete": "Deleted",
    "adopt": "Adopted",
    "own": "Became an owner of",
    "release": "Released",
}


class ChildControl:
    """The writes of one pass. A refusal is collected, not raised; an unanswered request raises.

    Each write is checked against the cache and noted as expected in one step, with no await in
    between, so the event that will clear the expectation cannot already have passed.
    """

    def __init__(
        self,
        kind: Kind,
        owner: Json,
        caches: Mapping[Resource, Informer],
        expectations: Expectations,
        writer: Writer,
        decorate: Callable[[Json], None],
    ) -> None:
        """`decorate` adds to a child what must not count as part of its description."""
        self._decorate = decorate
        self._kind, self._owner, self._caches = kind, owner, caches
        self._expectations, self._writer = expectations, writer
        self._namespace: str = owner["metadata"]["namespace"]
        self._done: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self.refusals: list[Refusal] = []
        self.needs_retry = False
        """Something was left undone, and no watch event is sure to follow."""

    def events(self) -> list[Event]:
        """One for each verb and kind, however many children it touched."""
        events = []
        for (verb, kind), names in self._done.items():
            what = kind.lower() if len(names) == 1 else f"{len(names)} {kind.lower()}s"
            message = f"{_DONE[verb]} {what}: {name_some(sorted(names))}"
            events.append(Event(f"Successful{verb.title()}{kind}", message))
        first = {refusal.reason: refusal for refusal in reversed(self.refusals)}
        return events + [
            Event(reason, f"Cannot {r.verb} {r.name}: {r.message}", warning=True)
            for reason, r in first.items()
        ]

    async def settle_expectations(self) -> None:
        """Stops waiting for children that are no longer there to be shown.

        The first that is there proves the watch merely late, so a lag costs one read.
        """

        async def is_lost(child: tuple[Resource, str]) -> bool:
            resource, name = child
            live = await self._writer.client.get(resource, self._namespace, name)
            if live and self._claim_of(resource, live) is Claim.KEEP:
                return False
            self._expectations.discard(Expect.CREATION, resource, name)
            return True

        if overdue := self._expectations.overdue_creations():
            await run_in_batches(overdue, is_lost)

    async def settle_claims(self, claims: Sequence[Claimed]) -> None:
        adopts = any(action is Claim.ADOPT for action, _, _ in claims)
        if not adopts or await self._may_own():
            await run_in_batches(claims, lambda claimed: self._claim(*claimed))

    async def release_if_present(self, resource: Resource, child: Json) -> bool:
        """For a child that left the cache: it may only have lost the labels that we watch."""
        live = await self._live(resource, child)
        if live is None:
            return False
        await self._release_stray(resource, live)
        return True

    async def remove(self, children: Sequence[Json], *, force: bool = False) -> bool:
        resources = {(r.api_version, r.kind): r for r in self._caches}
        for key, run in groupby(children, key=lambda child: (child["apiVersion"], child["kind"])):
            delete = partial(self._force_delete if force else self._delete, resources[key])
            if not await run_in_batches(list(run), delete, first=MAX_BATCH):
                return False
        return True

    async def co_own(self, objects: Sequence[tuple[Resource, Json]]) -> None:
        async def own(item: tuple[Resource, Json, Json]) -> bool:
            resource, obj, _ = item
            await self._send("own", resource, obj, partial(self._writer.patch, "own", *item), None)
            return True

        due = [(r, obj, patch) for r, obj in objects if (patch := co_owner_patch(self._owner, obj))]
        if due and await self._may_own():
            await run_in_batches(due, own)

    async def ensure(self, children: Sequence[Child]) -> None:
        """Updates go first: a new child may depend on what an existing one says."""
        missing, outdated = [], []
        for child in children:
            live = self._caches[child.resource].get(self._namespace, child.name)
            if live is None:
                missing.append(child)
            elif not is_controlled_by(live, self._owner):
                self._note_taken(child.resource, live)
            elif child.on_change is not OnChange.KEEP:
                wanted = render_child(self._kind, self._owner, child)
                if is_outdated(live, wanted):
                    outdated.append((child, live, wanted))
        if not await run_in_batches(outdated, lambda change: self._renew(*change)):
            return
        for _, run in groupby(missing[:MAX_CREATES], key=lambda child: child.resource):
            if not await run_in_batches(list(run), self._create):
                return

    async def _may_own(self) -> bool:
        """Naming an owner that only the cache still shows would undo an orphaning delete."""
        live = await self._live(self._kind.resource, self._owner)
        if live is None or is_terminating(live):
            self.needs_retry = True
            return False
        return True

    async def _create(self, child: Child) -> bool:
        resource, name = child.resource, child.name
        if self._caches[resource].get(self._namespace, name):
            return True
        obj = without_nulls(render_child(self._kind, self._owner, child))
        self._decorate(obj)
        self._expectations.add(Expect.CREATION, resource, name)
        expected = False
        try:
            await self._writer.create(resource, obj)
            expected = True
            self._done["create", resource.kind].append(name)
        except ApiError as error:
            is_taken = isinstance(error, AlreadyExists)
            live = None
            if is_taken or error.may_have_applied:
                # Names are fixed, so one read tells whether this or an earlier try went through.
                live = await self._writer.client.get(resource, self._namespace, name)
            if live is None and not is_taken:
                return self._refuse("create", resource, name, error)
            expected = await self._reckon_with(resource, live)
        finally:
            if not expected:
                self._expectations.discard(Expect.CREATION, resource, name)
        return True

    async def _reckon_with(self, resource: Resource, live: Json | None) -> bool:
        """Deals with what holds a name. Returns whether it is ours, and so will be cached."""
        action = Claim.ADOPT if live is None else self._claim_of(resource, live)
        if live is None or action is Claim.ADOPT:
            self.needs_retry = True
        elif action is not Claim.KEEP:
            await self._release_stray(resource, live)
            self._note_taken(resource, live)
        return action is Claim.KEEP

    def _claim_of(self, resource: Resource, child: Json) -> Claim:
        owned = next(owned for owned in self._kind.owns if owned.resource == resource)
        selector = self._kind.selector(self._owner["metadata"]["name"]) if owned.labelled else {}
        return claim(self._owner, selector, child, adopt=owned.adopt and owned.labelled)

    async def _release_stray(self, resource: Resource, live: Json) -> None:
        if self._claim_of(resource, live) is Claim.RELEASE:
            await self._claim(Claim.RELEASE, resource, live, is_cached=False)

    async def _claim(
        self, action: Claim, resource: Resource, child: Json, *, is_cached: bool = True
    ) -> bool:
        if is_cached and self._current(resource, child) is not child:
            return True
        write = partial(self._patch_claim, action, resource, child)
        expect = Expect.CHANGE if is_cached else None
        return await self._send(action.name.lower(), resource, child, write, expect)

    async def _patch_claim(self, action: Claim, resource: Resource, child: Json) -> Json:
        body, patch_type = claim_patch(action, self._owner, resource, child)
        verb = action.name.lower()
        try:
            return await self._writer.patch(verb, resource, child, body, patch_type=patch_type)
        except Invalid as error:
            # A namesake or a quicker controller draws this, but so does an admission policy,
            # whose refusal lasts and must be shown.
            live = await self._live(resource, child)
            if live and self._claim_of(resource, live) is action:
                raise
            raise Conflict(error.code, error.reason, error.message) from error

    async def _renew(self, child: Child, live: Json, wanted: Json) -> bool:
        resource = child.resource
        if is_terminating(live) or self._current(resource, live) is not live:
            return True
        self._decorate(wanted)
        write = partial(self._writer.replace, resource, updated(live, wanted))
        return await self._send("update", resource, live, write, Expect.CHANGE)

    async def _delete(self, resource: Resource, child: Json) -> bool:
        current = self._current(resource, child)
        if not current or is_terminating(current) or not is_controlled_by(current, self._owner):
            return True
        write = partial(self._writer.delete, resource, current)
        return await self._send("delete", resource, current, write, Expect.DELETION)

    async def _force_delete(self, resource: Resource, obj: Json) -> bool:
        current = self._current(resource, obj)
        if not current or current["metadata"].get("deletionGracePeriodSeconds") == 0:
            return True
        if not is_terminating(current) and not is_controlled_by(current, self._owner):
            return True
        write = partial(self._writer.delete, resource, current, grace_period=0)
        return await self._send("delete", resource, current, write, Expect.CHANGE)

    async def _send(
        self,
        verb: str,
        resource: Resource,
        child: Json,
        write: Callable[[], Awaitable[Json | None]],
        what: Expect | None,
    ) -> bool:
        metadata = child["metadata"]
        if what:
            self._expectations.add(what, resource, metadata["uid"])
        expected = False
        try:
            result = await write()
            # A write that changes nothing is never shown by the watch.
            expected = not result or (
                result["metadata"]["resourceVersion"] != metadata["resourceVersion"]
            )
            self._done[verb, resource.kind].append(metadata["name"])
        except (NotFound, Conflict):
            self.needs_retry = True
        except ApiError as error:
            return self._refuse(verb, resource, metadata["name"], error)
        finally:
            if what and not expected:
                self._expectations.discard(what, resource, metadata["uid"])
        return True

    def _current(self, resource: Resource, child: Json) -> Json | None:
        """What the cache holds now, if it is still the same object."""
        metadata = child["metadata"]
        cached = self._caches[resource].get(self._namespace, metadata["name"])
        return cached if cached and cached["metadata"]["uid"] == metadata["uid"] else None

    async def _live(self, resource: Resource, obj: Json) -> Json | None:
        """What the server holds now, if it is still the same object."""
        live = await self._writer.client.get(resource, self._namespace, obj["metadata"]["name"])
        return live if live and live["metadata"]["uid"] == obj["metadata"]["uid"] else None

    def _refuse(self, verb: str, resource: Resource, name: str, error: ApiError) -> bool:
        if error.code == 0:
            raise error
        message = error.message
        if isinstance(error, NotFound) and not self._caches[resource].served:
            message = f"the cluster does not serve {resource}; install its CRD"
        self.refusals.append(Refusal(verb, resource, name, error.reason, message))
        return False

    def _note_taken(self, resource: Resource, holder: Json) -> None:
        """A taken name says nothing about the other children, so their creation goes on."""
        other = controller_of(holder)
        cause = "AlreadyExists"
        if other is None or is_controlled_by(holder, self._owner):
            whose = "that does not belong to this object"
        else:
            whose = f"of another {other['kind']}, {other['name']}"
        # What an earlier owner of our own name controls is about to be collected.
        is_left_over = (
            other is not None
            and (other["kind"], other["name"])
            == (self._owner["kind"], self._owner["metadata"]["name"])
            and not is_controlled_by(holder, self._owner)
        )
        if is_terminating(holder) or is_left_over:
            cause, whose = "BeingDeleted", "that is being deleted"
        message = f"the name is taken by a {resource.kind} {whose}"
        name = holder["metadata"]["name"]
        self.refusals.append(Refusal("create", resource, name, cause, message))
