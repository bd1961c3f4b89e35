"""Which orders repeat the lines of another on their agreement."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from orders.models import LaterSource, OrderKey, OrderState, Revision
from orders.models.inputs import CheckInputs
from orders.state.identities import first_with_lines, is_outdated, lines_digest, lines_key


def repeats_among(subjects: Sequence[tuple[Revision, CheckInputs]], unsaved: Sequence[LaterSource]) -> dict[str, str]:
    """By number, the order whose lines each one repeats."""
    digests = {each.order.number: lines_key(revision, each.order.lines) for revision, each in subjects}
    beside = _second_lines(digests, {each.order.agreement for _, each in subjects}, unsaved)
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


def _second_lines(own: Collection[str], agreements: Collection[str], unsaved: Sequence[LaterSource]) -> dict[str, str]:
    """By number, the `lines_digest` of the second source of these orders and of their agreements' others."""
    if not (unsaved or LaterSource.objects.exists()):
        return {}
    outdated = OrderKey.objects.filter(lines_digest="").values("number")
    others = OrderState.objects.filter(agreement__in=agreements).values("number")
    sources = LaterSource.objects.exclude(order__in=outdated).defer("source_text")
    stored = (*sources.filter(order__in=others), *sources.filter(order__among=set(own)))  # a new one has no state yet
    latest = {each.order: each for each in (*stored, *unsaved) if each.role != LaterSource.Role.CLASH}
    orders = {number: each.as_facts() for number, each in latest.items()}
    return {
        number: lines_digest(each.agreement, each.lines)
        for number, each in orders.items()
        if not is_outdated(each.unaccounted)
    }
