"""What holds an order because of another order or source. It is found at every check, so no recheck lifts it."""

from collections.abc import Iterator, Sequence

from orders.models import Check, LaterSource, OrderState, Revision
from orders.models.inputs import CheckInputs
from orders.models.standing_sources import later_sources, source_conflicts
from orders.state.identities import first_with_lines, lines_key
from rulebook.engine.facts import Conflict

_REPEATED = "held-repeated-order"


def conflicts_of(
    subjects: Sequence[tuple[Revision, CheckInputs]], unsaved: Sequence[LaterSource] = ()
) -> list[tuple[Conflict, ...]]:
    """In a dry run, new revisions and the `unsaved` sources count as if they had been stored in the order given."""
    sources = later_sources([each.order.number for revision, each in subjects if revision.id or revision.number > 1])
    for source in unsaved:
        sources[source.order].append(source)
    digests = {each.order.number: lines_key(revision, each.order.lines) for revision, each in subjects}
    firsts = first_with_lines(set(digests.values()) - {""})
    firsts = {digest: number for digest, number in firsts.items() if digests.get(number, digest) == digest}
    found = []
    for revision, inputs in subjects:
        order = inputs.order
        conflicts = tuple(source_conflicts(revision, inputs, sources[order.number])) if order.number in sources else ()
        lines = digests[order.number]
        if lines and (first := firsts.setdefault(lines, order.number)) != order.number:
            conflicts += (Conflict(_REPEATED, first),)
        found.append(conflicts)
    return found


def conflicts_on_other_inputs(checks: Sequence[Check], inputs: Sequence[CheckInputs]) -> Iterator[tuple[Conflict, ...]]:
    """A repeat stays one. A source that came after a decided order's check is left out, since it has its own mark."""
    sources = later_sources([check.revision.order for check in checks])
    open_orders = set(OrderState.objects.filter(number__in=list(sources), outcome="").values_list("number", flat=True))
    for check, its in zip(checks, inputs, strict=True):
        number = check.revision.order
        known = [each for each in sources[number] if number in open_orders or each.event_seq <= check.event_seq]
        repeats = (each for each in check.stored_record.conflicts if each.code == _REPEATED)
        yield (*source_conflicts(check.revision, its, known), *repeats)
