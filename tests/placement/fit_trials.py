"""Seeded random instances, and brute force to judge the solver by."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from attrs import evolve

from jobmuster.api.topology import Slice, TopologyRequest
from tests.placement.fit_model import BLOCK, LEVELS, RACK, Assignment, Host, Instance, Role


def random_instance(seed: int, *, most_hosts: int = 7, most_pods: int = 8) -> Instance:
    rng = random.Random(seed)
    size = rng.randint(2, most_hosts)
    hosts = [
        Host(
            f"n{number}",
            (f"b{rng.randrange(2 + size // 20)}", f"r{rng.randrange(2 + size // 20)}"),
            {"cpu": rng.randint(1, 8), "gpu": rng.choice([0, 2, 4]), "pods": rng.choice([2, 9, 9])},
        )
        for number in range(size)
    ]
    roles: list[Role] = []
    shared = evolve(_random_mode(rng, ("required", "preferred")), group="g")
    is_grouping = rng.random() < 0.3
    total = rng.randint(1, 3)
    for number in range(total):
        left = most_pods - sum(role.count for role in roles) - (total - number - 1)
        count = rng.randint(1, min(left, most_pods * 3 // 4))
        is_member = is_grouping and rng.random() < 0.8
        request = shared if is_member else _random_mode(rng, ("required", "preferred", None))
        roles.append(
            Role(
                f"role{number}",
                count,
                {"cpu": rng.randint(1, 3), "gpu": rng.choice([0, 0, 1])},
                evolve(request, slices=_random_slices(rng, request, count)),
                port=80 if rng.random() < 0.1 else 0,
                barred=frozenset(host.name for host in hosts if rng.random() < 0.05),
            )
        )
    return Instance(hosts, roles)


def _random_mode(rng: random.Random, modes: tuple[str | None, ...]) -> TopologyRequest:
    mode, level = rng.choice(modes), rng.choice([BLOCK, RACK, *LEVELS])
    return TopologyRequest(**{mode: level} if mode else {})


def _random_slices(rng: random.Random, request: TopologyRequest, count: int) -> tuple[Slice, ...]:
    if count < 2 or rng.random() < 0.65:
        return ()
    allowed = LEVELS[LEVELS.index(request.required or request.preferred or BLOCK) :]
    if count >= 4 and len(allowed) > 1 and rng.random() < 0.5:
        outer, inner = sorted(rng.sample(allowed, 2), key=LEVELS.index)
        return Slice(outer, 4), Slice(inner, 2)
    return (Slice(rng.choice(allowed), rng.randint(2, min(count, 4))),)


def planted_instance(seed: int, slack: int) -> Instance:
    """One too large for brute force that is known to fit, as its nodes are cut to a placement.

    Each node then has up to `slack` CPUs to spare.
    """
    rng = random.Random(seed)
    size = rng.randint(20, 60)
    request = TopologyRequest(required=BLOCK, group="g")
    roles = [
        Role(f"role{n}", rng.randint(10, 100), {"cpu": rng.randint(1, 8), "gpu": n % 2}, request)
        for n in range(rng.randint(2, 3))
    ]
    frees = [Counter(cpu=rng.randint(0, slack), pods=110) for _ in range(size)]
    for role in roles:
        for free in rng.choices(frees, k=role.count):
            free.update(role.needs)
    return Instance([Host(f"n{n}", ("b", f"r{n % 4}"), f) for n, f in enumerate(frees)], roles)


def best_score(instance: Instance) -> tuple[int, ...] | None:
    """The best score of any valid assignment, or None if there is none."""
    choices = [list(_layouts(instance, role)) for role in instance.roles]
    best = None

    def extend(assignment: Assignment) -> None:
        nonlocal best
        # No part of a score falls as pods are added.
        if best and instance.score(assignment) >= best:
            return
        if len(assignment) == len(choices):
            if not instance.faults(assignment):
                best = instance.score(assignment)
        elif not any(instance.overloads(assignment)):
            for nodes in choices[len(assignment)]:
                extend({**assignment, instance.roles[len(assignment)].name: nodes})

    if all(choices):
        extend({})
    return best


def _layouts(instance: Instance, role: Role) -> Iterator[list[str]]:
    """Each multiset of nodes that suits the role alone, in one valid order."""
    names = [host.name for host in sorted(instance.hosts, key=lambda host: host.path)]
    for nodes in combinations_with_replacement(names, role.count):
        if not any(instance.overloads({role.name: nodes})):
            orders = _orders(list(nodes), [layer.size for layer in role.request.slices])
            valid = (order for order in orders if not any(instance.role_faults(role, order)))
            if order := next(valid, None):
                yield order


def _orders(nodes: list[str], sizes: list[int]) -> Iterator[list[str]]:
    """Sorted nodes keep whole slices whole, but a last short one can be cut from anywhere."""
    tail = len(nodes) % sizes[0] if sizes else 0
    if not tail:
        yield from _orders(nodes, sizes[1:]) if sizes else [nodes]
        return
    for last in dict.fromkeys(combinations(nodes, tail)):
        rest = list(nodes)
        for node in last:
            rest.remove(node)
        yield from (rest + order for order in _orders(list(last), sizes[1:]))


def judged(instance: Instance, score: tuple[int, ...]) -> tuple[int, ...]:
    """A job that asks for no level is meant to fill gaps, so its hosts are not counted."""
    asks = any(role.request.required or role.request.preferred for role in instance.roles)
    return score if asks else score[:-1]
