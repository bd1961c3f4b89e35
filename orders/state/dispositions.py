"""What the review has made of each order, and the money that goes with it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orders.models import Check, Closure, Disposition, Line, OrderState, Outcome
from rulebook.engine.facts import LINE_FIELDS
from rulebook.engine.findings import Recommendation

ON_PRINTED_RECORD = "on-printed-record"
_NOT_FIGURES = ("number", "item", "narrative", "citation", "source_row")
_FIGURES = ("revision__agreement", "revision__order_date", *(name for name in LINE_FIELDS if name not in _NOT_FIGURES))


class Found(NamedTuple):
    """In minor units."""

    currency: str
    overcharged: int
    undercharged: int
    in_full: int


def repeats(check: Check, earlier: Check) -> bool:
    """Whether a later revision's check shows that the revision put nothing of an earlier finding right."""
    if check.recommendation == Recommendation.PASS:  # on the same figures, so a record or a reading cleared it
        return _figures(check.revision_id) == _figures(earlier.revision_id)
    return check.recommendation == Recommendation.REPRICE and all(
        getattr(check, name) == getattr(earlier, name) for name in Found._fields
    )


def _figures(revision_id: int) -> Counter[tuple[object, ...]]:
    return Counter(Line.objects.filter(revision=revision_id).values_list(*_FIGURES))


def disposition_of(state: OrderState) -> Disposition:
    if state.current_check_id is None:
        return Disposition.UNCHECKED
    if state.outcome == Outcome.CLOSED and not state.conclusion:
        return Disposition.NOT_CHECKABLE
    right_by_hand = state.conclusion == Closure.Conclusion.RIGHT
    if state.recommendation == Recommendation.REPRICE:
        if state.outcome == Outcome.DISAGREED or right_by_hand:
            return Disposition.DISMISSED
        return Disposition.CONFIRMED if state.outcome else Disposition.AWAITING
    if state.recommendation == Recommendation.PASS:
        if state.outcome == Outcome.DISAGREED:
            return Disposition.PASS_DOUBTED
        return Disposition.PUT_RIGHT if state.earlier_finding_id else Disposition.PASS
    if state.conclusion:
        return Disposition.RIGHT_BY_HAND if right_by_hand else Disposition.WRONG_BY_HAND
    return Disposition.HELD


def headings_of(state: OrderState) -> tuple[str, ...]:
    """What the results count it under. A PASS that rests on its own printed record is counted as that, too."""
    return (state.disposition, ON_PRINTED_RECORD) if state.passes_on_printed_record else (state.disposition,)


def with_found(states: Iterable[OrderState]) -> Iterator[tuple[OrderState, Found]]:
    """An order that was put right counts at the finding that it had. Any other counts at its current check."""
    states = list(states)
    wanted = [state.earlier_finding_id for state in states if state.disposition == Disposition.PUT_RIGHT]
    earlier = Check.objects.only(*Found._fields).in_bulk(wanted) if wanted else {}
    for state in states:
        at = earlier[state.earlier_finding_id] if state.disposition == Disposition.PUT_RIGHT else state
        yield state, Found(at.currency, at.overcharged, at.undercharged, at.in_full)
