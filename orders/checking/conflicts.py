"""What holds an order because of another order or source. It is found at every check, so no recheck lifts it."""

from collections.abc import Sequence

from orders.models import LaterSource, Revision
from orders.models.standing_sources import later_sources, source_conflicts
from orders.state.identities import first_with_lines, lines_key
from rulebook.engine.facts import Conflict, Order

CODES = ("held-number-clash", "held-sources-differ", "held-repeated-order")


def conflicts_of(
    subjects: Sequence[tuple[Revision, Order]], unsaved: Sequence[LaterSource] = ()
) -> list[tuple[Conflict, ...]]:
    """In a dry run, new revisions and the `unsaved` sources count as if they had been stored in the order given."""
    sources = later_sources([order.number for revision, order in subjects if revision.id or revision.number > 1])
    for source in unsaved:
        sources[source.order].append(source)
    digests = {order.number: lines_key(revision, order.lines) for revision, order in subjects}
    firsts = first_with_lines(set(digests.values()) - {""})
    firsts = {digest: number for digest, number in firsts.items() if digests.get(number, digest) == digest}
    found = []
    for revision, order in subjects:
        conflicts = tuple(source_conflicts(revision, order, sources[order.number])) if order.number in sources else ()
        lines = digests[order.number]
        if lines and (first := firsts.setdefault(lines, order.number)) != order.number:
            conflicts += (Conflict("held-repeated-order", first),)
        found.append(conflicts)
    return found
