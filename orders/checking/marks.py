"""Marking a signed or closed order for another look, without touching its sign-off or closure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from orders.models import Mark, OrderState, order_subject
from orders.state.saving import save_states
from rulebook.trail.actions import ORDER_MARKED
from rulebook.trail.chain import Entry, append

RECORDS_DIFFER, SOURCES_DIFFER = "records", "sources"


def marks_on(check_ids: Iterable[int | None]) -> dict[int | None, dict[str, Mark]]:
    """The marks that stand, by check and cause."""
    marks: dict[int | None, dict[str, Mark]] = defaultdict(dict)
    for mark in Mark.objects.filter(order_check__in=list(check_ids)).order_by("id"):
        marks[mark.order_check_id][mark.cause] = mark
        if not mark.detail:
            del marks[mark.order_check_id][mark.cause]
    return marks


def marks_of(state: OrderState) -> list[Mark]:
    """Those that stand on the order's current check."""
    return list(marks_on([state.current_check_id])[state.current_check_id].values()) if state.marked else []


def set_marks(cause: str, details: Mapping[OrderState, str], *, actor: str) -> None:
    """Call it inside `writing`, with states read there. A blank detail lifts the mark; an unchanged one is skipped."""
    marks = marks_on(state.current_check_id for state in details if state.marked)
    entries, changed = [], []
    for state, detail in details.items():
        others = marks[state.current_check_id]
        before = others.pop(cause, None)
        if detail != (before.detail if before else ""):
            row = Mark(order_check_id=state.current_check_id, cause=cause, detail=detail)
            data = {"check": state.current_check_id, "cause": cause, "detail": detail}
            entries.append(Entry(ORDER_MARKED, order_subject(state.number), data, [row]))
            state.marked = bool(detail or others)
            changed.append(state)
    if changed:
        append(entries, actor=actor)
        save_states(changed)
