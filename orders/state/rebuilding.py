"""Each order's state worked out afresh from the evidence, to compare or to restore."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from orders.models import (
    Assignment,
    Check,
    Closure,
    Correction,
    DisputeStep,
    LineCheck,
    OrderState,
    Outcome,
    Revision,
    SearchWord,
    SignOff,
    Tally,
)
from orders.state.saving import FROM_CHECK, FROM_REVISION, advance, save_states, status_of
from orders.state.tallies import Totals
from rulebook.engine.rules import Verdict
from rulebook.trail.actions import STATE_REBUILT
from rulebook.trail.chain import record, writing

ORDERS_PER_PAGE = 500
_COMPARED = [field.attname for field in OrderState._meta.concrete_fields if field.name != "id"]
_REMEDY = "`rebuild_state` restores it."


def state_problems() -> Iterator[str]:
    """Where the mutable tables differ from the evidence. Writers wait only while a difference is confirmed."""
    if _first_problem():
        with writing():
            problem = _first_problem()
        if problem:
            yield problem


def rebuild_states(*, actor: str) -> int:
    """Returns the number of orders. Each keeps its id, and so its address."""
    orders = 0
    with writing():
        _strays().delete()
        Tally.objects.all().delete()
        SearchWord.objects.all().delete()
        for page in _pages_from_evidence():
            rows = OrderState.objects.filter(number__in=[state.number for state in page])
            ids = dict(rows.values_list("number", "id"))
            for state in page:
                state.pk = ids.get(state.number)
            save_states(page, afresh=True)
            orders += len(page)
        record(STATE_REBUILT, actor=actor, data={"orders": orders})
    return orders


def _strays() -> QuerySet[OrderState]:
    return OrderState.objects.filter(~Exists(Revision.objects.filter(order=OuterRef("number"))))


def _first_problem() -> str:
    totals, values_of = Totals(), attrgetter(*_COMPARED)
    for page in _pages_from_evidence():
        rows = OrderState.objects.filter(number__in=[state.number for state in page]).values_list(*_COMPARED)
        stored = {row[_COMPARED.index("number")]: row for row in rows}
        for state in page:
            if state.number not in stored:
                return f"Order {state.number} is missing from the order list. {_REMEDY}"
            if values_of(state) != stored[state.number]:
                found = zip(_COMPARED, stored[state.number], strict=True)
                names = ", ".join(name for name, value in found if value != getattr(state, name))
                return f"Order {state.number}: its row in the order list has the wrong {names}. {_REMEDY}"
        totals.add(page)
    for number in _strays().values_list("number", flat=True)[:1]:
        return f"Order {number} is in the order list but was never received. {_REMEDY}"
    if place := totals.first_difference():
        return f"The home page's total for {' '.join(place).strip()} differs from the evidence. {_REMEDY}"
    return ""


def _pages_from_evidence() -> Iterator[list[OrderState]]:
    later = Revision.objects.filter(order=OuterRef("order"), number__gt=OuterRef("number"))
    current = Revision.objects.filter(~Exists(later)).order_by("id")
    after = 0
    while page := list(
        current.filter(id__gt=after).values_list("id", *FROM_REVISION.values(), named=True)[:ORDERS_PER_PAGE]
    ):
        after = page[-1].id
        yield list(_states_of(page))


def _states_of(revisions: list[Any]) -> Iterator[OrderState]:
    """Rows are named tuples, for speed. In each dictionary the latest row wins."""
    ids = revisions[0].id, revisions[-1].id  # a range costs far less than a list, and extra rows are never looked up
    rows = Check.objects.filter(revision__id__range=ids).order_by("id")
    checks: dict[int, Any] = {
        row.revision_id: row for row in rows.values_list("id", "revision_id", "cause", *FROM_CHECK, named=True)
    }
    current = {"order_check__revision__id__range": ids}
    lines: dict[int, list[Any]] = defaultdict(list)
    failing = LineCheck.objects.filter(**current).exclude(verdict=Verdict.TIES).order_by()
    for line in failing.values_list("order_check", "verdict", named=True):
        lines[line.order_check].append(line)
    outcomes = {
        check_id: Outcome.AGREED if agrees else Outcome.DISAGREED
        for check_id, agrees in SignOff.objects.filter(**current).values_list("order_check", "agrees")
    } | dict.fromkeys(Closure.objects.filter(**current).values_list("order_check", flat=True), Outcome.CLOSED)
    disputes = dict(DisputeStep.objects.filter(**current).order_by("id").values_list("order_check", "stage"))
    corrected = set(Correction.objects.filter(line__revision__id__range=ids).values_list("line__revision", flat=True))
    numbers = Revision.objects.filter(id__range=ids).values("order")
    assignments = Assignment.objects.filter(revision__order__in=numbers).order_by("id")
    assignees = dict(assignments.values_list("revision__order", "assignee"))
    for revision in revisions:
        check = checks.get(revision.id)
        check_id = check.id if check else 0
        state = advance(None, revision, check, lines[check_id])
        state.outcome, state.dispute = outcomes.get(check_id, ""), disputes.get(check_id, "")
        state.corrected, state.assignee = revision.id in corrected, assignees.get(revision.order, "")
        state.status = status_of(state)
        yield state
