"""What lies behind each live figure."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evaluations.board import live
from evaluations.board.links import call_link
from orders.models import Check, LineCheck, ModelCall, OrderState
from rulebook.models import Verification

Row = tuple[Any, ...]


class Listing(NamedTuple):
    """Each row begins with the id of its order's state, if it has one."""

    title: str
    heading: Sequence[str]
    rows: Callable[[], list[Row]]


def _with_states(rows: Sequence[Row]) -> list[Row]:
    """For rows that begin with an order's number."""
    states = dict(OrderState.objects.filter(number__in={row[0] for row in rows}).values_list("number", "id"))
    return [(states.get(row[0]), *row) for row in rows]


def _held_lines() -> list[Row]:
    states = {each.revision_id: each for each in live.recent_orders().filter(live.was_held())}
    checks = {
        each.revision_id: each for each in Check.objects.filter(revision__in=list(states), held=True).order_by("id")
    }
    held = LineCheck.objects.filter(order_check__in=list(checks.values()), verdict=None).select_related("line")
    rows = [(each.line.revision_id, str(each.line.number), each.notes, each.line.narrative) for each in held]
    rows += [(revision, "", check.notes, "") for revision, check in checks.items()]
    return [
        (states[revision].id, states[revision].number, line, reasons, narrative)
        for revision, line, notes, narrative in sorted(rows, key=lambda row: -row[0])
        if (reasons := " ".join(note.message for note in notes if note.holds))
    ]


def _overruled() -> list[Row]:
    sign_offs, corrections = live.recent_reviews()
    rows: list[Row] = [(order, at, "disagreed", comment, "") for order, at, agrees, comment in sign_offs if not agrees]
    for order, at, line, kind, start, reason, narrative in corrections:
        points = ", ".join(f"{name} {value}" for name, value in (("kind", kind), ("start", start)) if value)
        rows.append((order, at, f"corrected line {line}: {points}", reason, narrative))
    return _with_states(sorted(rows, key=lambda row: row[1], reverse=True))


def _call_rows(calls: QuerySet[ModelCall]) -> list[Row]:
    rows = calls.values_list("order", "id", "at", "model", "outcome", "problem", "latency_ms", "cost")[: live.WINDOW]
    return _with_states([(order, call_link(call_id), *rest) for order, call_id, *rest in rows])


def _failed_calls() -> list[Row]:
    failed = [call.id for call in live.last_attempts() if call.outcome != ModelCall.Outcome.ANSWERED]
    return _call_rows(ModelCall.objects.filter(id__in=failed).order_by("-id"))


def _verifications() -> list[Row]:
    return [
        (None, each.at, "intact" if each.intact else "broken", each.events, each.problem)
        for each in Verification.objects.order_by("-id")[: live.WINDOW]
    ]


_CALL = ("Order", "Call", "At", "Model", "Outcome", "Problem", "Latency, ms", "Cost")
LISTINGS = {
    "corrections": Listing(
        "Disagreements and corrections", ("Order", "At", "The reviewer", "Reason", "Narrative"), _overruled
    ),
    "holds": Listing("Held lines", ("Order", "Line", "Why", "Narrative"), _held_lines),
    "unchecked": Listing(
        "Unchecked orders, oldest first",
        ("Order", "Customer", "Received"),
        lambda: list(live.unchecked_orders().values_list("id", "number", "customer", "received_at")[: live.WINDOW]),
    ),
    "failures": Listing("Failed calls", _CALL, _failed_calls),
    "spend": Listing("Today's latest calls", _CALL, lambda: _call_rows(live.todays_calls().order_by("-at"))),
    "latency": Listing(
        "Latest calls, slowest first", _CALL, lambda: _call_rows(live.recent_calls().order_by("-latency_ms"))
    ),
    "trail": Listing("Verifications of the trail", ("At", "Result", "Events", "Problem"), _verifications),
}
