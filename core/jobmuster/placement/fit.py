"""Whether a job fits, and where each of its ranks goes."""

from collections.abc import Sequence
from functools import partial

from jobmuster.placement.bundles import bundle_job
from jobmuster.placement.capacity import Capacity
from jobmuster.placement.draft import Draft
from jobmuster.placement.ordering import assign_ranks, crossings
from jobmuster.placement.parts import INVALID_TOPOLOGY, NO_ROOM, Part, Shortfall, find_invalid
from jobmuster.placement.refusal import explain
from jobmuster.placement.search import search
from jobmuster.placement.trading import trade

__all__ = ["INVALID_TOPOLOGY", "NO_ROOM", "Part", "Shortfall", "fit"]


def fit(capacity: Capacity, parts: Sequence[Part]) -> dict[str, list[str]] | Shortfall:
    """The node for each rank of each part, or why there is not one for all of them.

    The parts come in the whole job's rank order and have distinct names. The capacity is only
    read, and the same question always gets the same answer.
    """
    tree = capacity.tree
    if invalid := find_invalid(parts, tree.levels):
        return invalid
    job = bundle_job(parts, tree)
    if not job.pieces:
        return assign_ranks(tree, parts, [])
    draft = Draft(capacity, (node for part in parts for node in part.fixed.values()))
    shares = search(draft, job)
    if shares is None:
        return Shortfall(NO_ROOM, explain(draft, job))
    ranked = assign_ranks(tree, parts, shares)
    if traded := trade(job, parts, shares):
        return min(ranked, assign_ranks(tree, parts, traded), key=partial(crossings, tree))
    return ranked
