"""Filling each host with a mix of a bundle's pods.

Placing one role after another crowds each onto hosts of its own. That fails, in any order, where
the roles need different resources and fit only by sharing hosts.
"""

from jobmuster.placement.bundles import Bundle, Piece
from jobmuster.placement.domains import Domain
from jobmuster.placement.draft import Draft, Share


def mix(draft: Draft, bundle: Bundle, domain: Domain) -> bool:
    """Adds the bundle to the draft, or leaves the draft as it was."""
    if not _is_mixable(draft, bundle, domain):
        return False
    mark = len(draft.shares)
    missing = {piece: piece.count for piece in bundle.pieces}
    for host in domain.below(draft.tree.host_depth):
        for piece, pods in _portion(draft, host, missing).items():
            draft.add(Share(piece, host, pods))
        if not any(missing.values()):
            return True
    draft.undo(mark)
    return False


def _is_mixable(draft: Draft, bundle: Bundle, domain: Domain) -> bool:
    """Whether any host of the domain will do for any pod, or for any slice tied to one host."""
    return len({piece.part.demand for piece in bundle.pieces}) > 1 and (
        all(
            each.required <= domain.depth and each.domains(domain, each.required)
            for each in bundle.walk()
        )
        and all(
            depth <= domain.depth or depth == draft.tree.host_depth
            for piece in bundle.pieces
            for depth, _ in piece.layers
        )
    )


def _portion(draft: Draft, host: Domain, missing: dict[Piece, int]) -> dict[Piece, int]:
    """Takes from `missing` what the host holds, always of the piece that is furthest behind."""
    room, portion = draft.rooms[host.name], dict[Piece, int]()
    waiting = [p for p, pods in missing.items() if pods and host.name in draft.admitting(p)]
    while waiting:
        draft.effort += 1
        piece = max(waiting, key=lambda each: missing[each] / each.count)
        step = next((size for depth, size in piece.layers if depth == host.depth), 1)
        if missing[piece] and room.slots(piece.part.demand) >= step:
            room = room.less(piece.part.demand, step)
            missing[piece] -= step
            portion[piece] = portion.get(piece, 0) + step
        else:
            waiting.remove(piece)
    return portion
