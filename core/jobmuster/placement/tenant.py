"""One gang's hold on the cluster: where its ranks are, and what must happen next. No I/O."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from enum import Enum, auto

from jobmuster.api.fields import InvalidSpec
from jobmuster.api.resources import Json
from jobmuster.api.topology import Placement
from jobmuster.placement.capacity import Capacity
from jobmuster.placement.demand import Demand
from jobmuster.placement.fit import Part, Shortfall, fit
from jobmuster.placement.gang import Gang
from jobmuster.placement.pods import GangPod, Usage
from jobmuster.placement.ranks import Rank, seat
from jobmuster.placement.record import Assignment

REJECTION_GRACE = timedelta(seconds=30)
"""How long the scheduler may refuse a pin that we think is good, before the rank moves."""
AVOIDANCE = timedelta(minutes=10)
ASSEMBLY_GRACE = timedelta(seconds=5)
"""How long after its latest pod an incomplete gang keeps its turn."""


class Stage(Enum):
    ACTIVE = auto()
    SUSPENDED = auto()
    FINISHED = auto()


class Tenant:
    """A released pod is counted on its node like any other pod. Until a rank has one, the tenant
    reserves its room. `step` decides, and leaves its decisions in the attributes below it."""

    def __init__(
        self, capacity: Capacity, assignment: Assignment, estimate: Callable[[Json], Demand]
    ) -> None:
        self._capacity, self._estimate = capacity, estimate
        self.gang: Gang | None = None
        self.stage = Stage.ACTIVE
        self.pods: Mapping[str, GangPod] = {}
        self.releasing: dict[str, Rank] = {}
        """Pods whose release has been sent, and which the cache still shows gated."""

        self.assignment = assignment
        self.placement = Placement()
        self.to_release: list[tuple[GangPod, Rank | None]] = []
        self.queued: tuple[Part, ...] = ()
        """What to fit, while the gang waits for admission."""
        self.is_assembling = False
        """It is queued only to keep its turn, while its pods are still being created."""
        self.is_settled = False
        """Nothing but a change to the gang itself can call for another step."""

        self._reserved: dict[Rank, Usage] = {}
        self._demands: dict[str, Demand] = {}
        self._arrived: tuple[int, datetime] | None = None
        self._done: set[Rank] = set()
        self._was_admitted = assignment != Assignment()
        self._rejected_since: dict[str, datetime] = {}
        self._avoided: dict[tuple[str, str], datetime] = {}

    @property
    def reserved(self) -> int:
        return len(self._reserved)

    def footprint(self) -> Counter[Usage]:
        """All that would be freed if the gang ended."""
        return Counter(
            [*self._reserved.values(), *(p.usage for p in self.pods.values() if p.usage)]
        )

    def unreserve(self) -> None:
        for usage in self._reserved.values():
            self._capacity.discharge(usage.node, usage.demand)
        self._reserved.clear()

    def hand_over(self, old: GangPod | None, new: GangPod | None) -> None:
        """Passes a rank's room between reservation and pod at the very event, not the next step.

        Other gangs are decided in between, and must see that room neither twice nor free.
        """
        if new and new.usage and new.index is not None:
            rank = new.podset, new.index
            if rank in self._reserved and self._reserved[rank].node == new.node:
                self._capacity.discharge(new.node, self._reserved.pop(rank).demand)
        elif old and old.usage and old.index is not None and self.stage is Stage.ACTIVE:
            rank = old.podset, old.index
            if self.assignment.nodes.get(rank) == old.node and rank not in self._reserved:
                self._take(rank, old.usage)

    def admit(self, nodes: Mapping[str, list[str]], now: datetime) -> None:
        self.assignment = Assignment(_by_rank(nodes))
        self._was_admitted = True
        self.step(now)

    def wait(self, reason: str, message: str) -> None:
        self.placement = Placement(is_waiting=True, reason=reason, message=message)

    def step(self, now: datetime) -> None:
        self.unreserve()
        before, self.placement = self.placement, Placement()
        self.to_release, self.queued, self.is_assembling = [], (), False
        self.releasing = {
            uid: rank
            for uid, rank in self.releasing.items()
            if uid in self.pods and self.pods[uid].is_gated
        }
        live = [p for p in self.pods.values() if not p.has_ended and not p.is_terminating]
        gated = [p for p in live if p.is_gated and p.uid not in self.releasing]
        self.is_settled = self.stage is not Stage.ACTIVE or all(
            p.is_bound and p.phase != "Pending" for p in live
        )
        if self.stage is Stage.SUSPENDED:
            self.assignment, self._was_admitted, self._arrived = Assignment(), False, None
            self._done.clear()
        if self.stage is not Stage.ACTIVE:
            return
        if self.gang is None:
            # The request was withdrawn, so the scheduler decides.
            self.assignment = Assignment()
            self.to_release = [(pod, None) for pod in gated]
            return
        self._demands |= {p.podset: p.demand for p in sorted(gated, key=_age) if p.demand}
        self._avoided = {key: until for key, until in self._avoided.items() if until > now}
        try:
            self._decide(self.gang, live, gated, now)
        except InvalidSpec as error:
            if gated:
                self.wait("InvalidTopology", str(error))
        if self.is_assembling:
            self.is_settled = False
        elif self.queued:
            self.wait(before.reason, before.message)

    def _decide(self, gang: Gang, live: list[GangPod], gated: list[GangPod], now: datetime) -> None:
        if gang.problem:
            raise gang.problem
        if not self.assignment.is_requeued:
            self._maintain(gang, gated, now)
        if self.assignment.is_requeued:
            released = frozenset(pod.uid for pod in live) - {pod.uid for pod in gated}
            if released:
                message = "The gang lost its place, and waits again as a whole."
                self.placement = Placement(
                    is_waiting=True,
                    reason="Requeued",
                    message=message,
                    evicted=released,
                    is_requeued=True,
                )
                return
            self.assignment = Assignment()
        if not self.assignment.nodes:
            self._enqueue(gang, gated, now)

    def _enqueue(self, gang: Gang, gated: list[GangPod], now: datetime) -> None:
        """Pods are awaited because only they show what admission adds, and that no quota is in
        the way. A gang that has run before may have finished ranks, which never return."""
        present = Counter(pod.podset for pod in gated)
        podsets = [member.podset for member in gang.members if not member.podset.is_staged]
        if gated and (self._was_admitted or all(present[p.name] >= p.count for p in podsets)):
            self.queued = self._parts(gang, {})
            return
        if gated:
            self.wait("", "")
        if self._arrived is None or len(gated) > self._arrived[0]:
            self._arrived = len(gated), now
        if now - self._arrived[1] < ASSEMBLY_GRACE:
            self.queued, self.is_assembling = self._parts(gang, {}), True

    def _maintain(self, gang: Gang, gated: list[GangPod], now: datetime) -> None:
        counts = {member.podset.name: member.podset.count for member in gang.members}
        seated = self._seated(counts)
        nodes = {r: p.node for r, p in seated.items() if p.node and not p.is_terminating}
        nodes |= {r: n for r, n in self.assignment.nodes.items() if r[1] < counts.get(r[0], 0)}
        self.assignment = Assignment(nodes)
        if not nodes:
            return
        ready: dict[Rank, GangPod] = {}
        for member in gang.members:
            ready |= seat(member, (p for p in gated if p.podset == member.podset.name), seated)
        self._done |= {
            (p.podset, p.index)
            for p in self.pods.values()
            if p.phase == "Succeeded" and p.index is not None and not p.is_terminating
        }
        self._done -= ready.keys() | seated.keys()
        lost = self._reserve(gang, seated, now)
        # While the gang runs, a rank with no pod may well be a finished one: it can wait.
        lost = {r for r in lost if r in ready or r in seated or (ready and not seated)}
        if lost and self._place(gang, lost) is not None:
            self.unreserve()
            self.assignment = Assignment(is_requeued=True)
            self._done.clear()
            return
        new = {(name, i) for name, count in counts.items() for i in range(count)} - nodes.keys()
        if new & ready.keys() and (shortfall := self._place(gang, new)):
            self.wait(shortfall.reason, f"For the pods that were added: {shortfall.message}")
        nodes = dict(self.assignment.nodes)
        self.to_release = [(pod, rank) for rank, pod in sorted(ready.items()) if rank in nodes]
        misplaced = frozenset(
            pod.uid
            for rank, pod in seated.items()
            if pod.node and not pod.is_terminating and pod.node != nodes.get(rank)
        )
        if misplaced:
            message = "Pods are moving, since their nodes have failed or filled up."
            self.placement = Placement(
                is_waiting=True, reason="Moving", message=message, evicted=misplaced
            )

    def _seated(self, counts: Mapping[str, int]) -> dict[Rank, GangPod]:
        """Released pods by rank. A terminating one still holds its rank, as it does its room."""
        seated = {}
        for pod in self.pods.values():
            index = self.releasing.get(pod.uid, ("", None))[1] if pod.is_gated else pod.index
            is_over = pod.has_ended or (pod.is_terminating and self._capacity.has_failed(pod.node))
            if index is not None and index < counts.get(pod.podset, 0) and not is_over:
                seated[pod.podset, index] = pod
        return seated

    def _reserve(self, gang: Gang, seated: Mapping[Rank, GangPod], now: datetime) -> set[Rank]:
        """Takes the room of each rank that has no pod on its node. Returns those that cannot."""
        capacity, nodes = self._capacity, self.assignment.nodes
        demands = {member.podset.name: self._demand(member.podset.name) for member in gang.members}
        placed = {r: p for r, p in seated.items() if p.node == nodes.get(r) or p.is_gated}
        doubted = {r: p for r, p in placed.items() if self._is_doubted(p) and p.usage}
        self._rejected_since = {
            pod.uid: self._rejected_since.get(pod.uid, now) for pod in doubted.values()
        }
        lost = set()
        for rank, pod in sorted(doubted.items(), reverse=True):
            assert pod.usage
            # Its own request is counted on the node, and so are those of the ranks found lost.
            capacity.discharge(pod.node, pod.usage.demand)
            if not capacity.fits(pod.node, demands[rank[0]]):
                lost.add(rank)
            elif now - self._rejected_since[pod.uid] >= REJECTION_GRACE:
                self._avoided[rank[0], pod.node] = now + AVOIDANCE
                lost.add(rank)
            else:
                capacity.charge(pod.node, pod.usage.demand)
        for usage in (doubted[rank].usage for rank in lost):
            assert usage
            capacity.charge(usage.node, usage.demand)
        for rank in sorted(nodes.keys() - self._done, key=lambda rank: rank not in placed):
            if rank in placed and not placed[rank].is_gated:
                continue
            if rank in placed or capacity.fits(nodes[rank], demands[rank[0]]):
                self._take(rank, Usage(nodes[rank], demands[rank[0]]))
            else:
                lost.add(rank)
        return lost

    def _is_doubted(self, pod: GangPod) -> bool:
        """A pod that runs stays where it is, whatever its node reports."""
        if pod.phase != "Pending" or pod.is_terminating or pod.is_gated:
            return False
        if self._capacity.has_failed(pod.node):
            return True
        return not pod.is_bound and pod.is_unschedulable and not pod.is_nominated

    def _place(self, gang: Gang, ranks: set[Rank]) -> Shortfall | None:
        """Finds nodes for some ranks, around all the others."""
        fixed = {rank: node for rank, node in self.assignment.nodes.items() if rank not in ranks}
        parts = self._parts(gang, fixed, upto=ranks | fixed.keys())
        result = fit(self._capacity, parts)
        if isinstance(result, Shortfall):
            return result
        self.assignment = Assignment(_by_rank(result))
        for rank in self.assignment.nodes.keys() - fixed.keys():
            self._take(rank, Usage(self.assignment.nodes[rank], self._demand(rank[0])))
        return None

    def _parts(
        self, gang: Gang, fixed: Mapping[Rank, str], upto: set[Rank] | None = None
    ) -> tuple[Part, ...]:
        parts = []
        for member in gang.members:
            name, count = member.podset.name, member.podset.count
            if upto is not None:
                count = max((index + 1 for podset, index in upto if podset == name), default=0)
            parts.append(
                Part(
                    name,
                    count,
                    self._demand(name),
                    member.request,
                    {index: node for (podset, index), node in fixed.items() if podset == name},
                    frozenset(node for podset, node in self._avoided if podset == name),
                )
            )
        return tuple(parts)

    def _demand(self, podset: str) -> Demand:
        """From the newest gated pod seen, or else from the template."""
        if podset not in self._demands:
            assert self.gang
            member = next(m for m in self.gang.members if m.podset.name == podset)
            self._demands[podset] = self._estimate(member.podset.template)
        return self._demands[podset]

    def _take(self, rank: Rank, usage: Usage) -> None:
        self._capacity.charge(usage.node, usage.demand)
        self._reserved[rank] = usage


def _by_rank(nodes: Mapping[str, list[str]]) -> dict[Rank, str]:
    return {(name, i): node for name, names in nodes.items() for i, node in enumerate(names)}


def _age(pod: GangPod) -> datetime:
    return pod.created
