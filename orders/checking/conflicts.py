"""What holds an order because of another order or source. It is found at every check, so no recheck lifts it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from orders.models import Check, LaterSource, OrderKey, OrderState, Revision, SyncedGroup
from orders.models.inputs import CheckInputs
from orders.models.standing_sources import later_sources, source_conflicts
from orders.state.identities import first_with_lines, is_outdated, lines_digest, lines_key
from rulebook.engine.facts import Conflict
from rulebook.engine.identifiers import number_key

_REPEATED, _UNREAD_QUOTE = "held-repeated-order", "held-unread-quote"


def conflicts_of(
    subjects: Sequence[tuple[Revision, CheckInputs]], unsaved: Sequence[LaterSource] = ()
) -> list[tuple[Conflict, ...]]:
    """In a dry run, new revisions and the `unsaved` sources count as if they had been stored in the order given."""
    sources = later_sources([each.order.number for revision, each in subjects if revision.id or revision.number > 1])
    for source in unsaved:
        sources[source.order].append(source)
    repeats, unread = _repeats(subjects, unsaved), _unread_quotes()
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
    """Only the sources' depend on the records. One that came after a decided order's check has its own mark."""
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


def _repeats(subjects: Sequence[tuple[Revision, CheckInputs]], unsaved: Sequence[LaterSource]) -> dict[str, str]:
    """By number, the order whose lines each one repeats."""
    digests = {each.order.number: lines_key(revision, each.order.lines) for revision, each in subjects}
    beside = _second_lines({each.order.agreement for _, each in subjects}, unsaved)
    firsts = first_with_lines({*digests.values(), *(beside[each] for each in digests if each in beside)} - {""})
    firsts = {digest: number for digest, number in firsts.items() if digests.get(number, digest) == digest}
    found = {}
    for number, own in digests.items():
        if own and (first := firsts.setdefault(own, number)) != number:
            found[number] = first
    # A form and its export may word their lines differently, so that only one of them shows a repeat.
    holders = defaultdict(list)
    for number, digest in beside.items():
        holders[digest].append(number)
    for number, own in digests.items() if beside else ():
        others = [firsts.get(beside[number], number)] if beside.get(number, own) != own else []
        others += holders[own] if own and beside.get(number) != own else []
        if other := next((each for each in others if each != number and each not in found), None):
            found.setdefault(number, other)
    return found


def _second_lines(agreements: Collection[str], unsaved: Sequence[LaterSource]) -> dict[str, str]:
    """By number, the `lines_digest` of the second source of each order on these agreements that has one."""
    if not (unsaved or LaterSource.objects.exists()):
        return {}
    outdated = OrderKey.objects.filter(lines_digest="").values("number")
    numbers = OrderState.objects.filter(agreement__in=agreements).exclude(number__in=outdated).values("number")
    stored = LaterSource.objects.filter(order__in=numbers).defer("source_text")
    latest = {each.order: each for each in (*stored, *unsaved) if each.role != LaterSource.Role.CLASH}
    orders = {number: each.as_facts() for number, each in latest.items()}
    return {
        number: lines_digest(each.agreement, each.lines)
        for number, each in orders.items()
        if not is_outdated(each.unaccounted)
    }
