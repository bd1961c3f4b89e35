"""What holds an order because of another order or source. It is found at every check, so no recheck lifts it."""

from collections.abc import Iterator, Sequence

from orders.checking.repeats import repeats_among
from orders.models import Check, LaterSource, OrderState, Revision, SyncedGroup
from orders.models.inputs import CheckInputs
from orders.models.standing_sources import later_sources, source_conflicts
from rulebook.engine.facts import Conflict
from rulebook.engine.identifiers import number_key

_REPEATED = "held-repeated-order"
_UNREAD_QUOTE = "held-unread-quote"


def conflicts_of(
    subjects: Sequence[tuple[Revision, CheckInputs]], unsaved: Sequence[LaterSource] = ()
) -> list[tuple[Conflict, ...]]:
    """In a dry run, new revisions and the `unsaved` sources count as if they had been stored in the order given."""
    sources = later_sources([each.order.number for revision, each in subjects if revision.id or revision.number > 1])
    for source in unsaved:
        sources[source.order].append(source)
    repeats, unread = repeats_among(subjects, unsaved), _unread_quotes()
    found = []
    for revision, inputs in subjects:
        number = inputs.order.number
        its = sources.get(number, ())
        conflicts = tuple(source_conflicts(revision, inputs, its)) if its else ()
        if number in repeats:
            conflicts += (Conflict(_REPEATED, repeats[number]),)
        problem = unread and unread.get(number_key(number))
        if problem and SyncedGroup.SOURCE not in (revision.source_name, *(each.source_name for each in its)):
            conflicts += (Conflict(_UNREAD_QUOTE, problem),)  # the sync holds an order that it has given before
        found.append(conflicts)
    return found


def conflicts_on_other_inputs(checks: Sequence[Check], inputs: Sequence[CheckInputs]) -> Iterator[tuple[Conflict, ...]]:
    """Sources are compared again, but not one that came after a decided order's check, which has its own mark."""
    sources = later_sources([check.revision.order for check in checks])
    open_orders = set(OrderState.objects.filter(number__in=list(sources), outcome="").values_list("number", flat=True))
    for check, its in zip(checks, inputs, strict=True):
        number = check.revision.order
        known = [each for each in sources[number] if number in open_orders or each.event_seq <= check.event_seq]
        kept = (each for each in check.stored_record.conflicts if each.code in (_REPEATED, _UNREAD_QUOTE))
        yield (*source_conflicts(check.revision, its, known), *kept)


def _unread_quotes() -> dict[str, str]:
    rejected = SyncedGroup.objects.exclude(problem="").filter(feed=SyncedGroup.QUOTES)
    return {number_key(name): problem for name, problem in rejected.values_list("name", "problem")}
