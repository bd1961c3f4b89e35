"""Each order's state worked out afresh from the evidence, now or at an earlier event of the trail."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q

from orders.models import (
    STANDING_FINDINGS,
    Assignment,
    Check,
    Closure,
    Correction,
    DisputeStep,
    LineCheck,
    Mark,
    OrderState,
    Outcome,
    Revision,
    SignOff,
)
from orders.models.codec import NOTES
from orders.state.dispositions import repeats
from orders.state.saving import FROM_CHECK, FROM_REVISION, advance, settle
from rulebook.engine.notes import Note
from rulebook.engine.rules import Verdict

ORDERS_PER_PAGE = 500
_REVISION_COLUMNS = ("id", "number", *FROM_REVISION.values())


class _Line(NamedTuple):
    verdict: Verdict | None
    notes: tuple[Note, ...]


def pages_from_evidence(which: Q | None = None, *, seq: int | None = None) -> Iterator[list[OrderState]]:
    """Unsaved states of the orders whose current revision matches `which`. Evidence after event `seq` is ignored."""
    known = Q() if seq is None else Q(event_seq__lte=seq)
    revisions = Revision.objects.filter(known).order_by("id")
    later = revisions.filter(order=OuterRef("order"), number__gt=OuterRef("number"))
    current = revisions.filter(which or Q(), ~Exists(later)).values_list(*_REVISION_COLUMNS, named=True)
    after = 0
    while page := list(current.filter(id__gt=after)[:ORDERS_PER_PAGE]):
        after = page[-1].id
        ids = page[0].id, page[-1].id  # a range costs far less than a list, and extra rows are never looked up
        states = list(_states_of(page, "range", ids, known))
        numbers = Revision.objects.filter(id__range=ids).values("order")
        assignments = Assignment.objects.filter(known, revision__order__in=numbers).order_by("id")
        assignees = dict(assignments.values_list("revision__order", "assignee"))
        findings = _earlier_findings([each for each in page if each.number > 1], known)
        for state in states:
            state.assignee, state.earlier_finding_id = assignees.get(state.number, ""), findings.get(state.number)
            settle(state)
        yield states


def _earlier_findings(revised: list[Any], known: Q) -> dict[str, int | None]:
    if not revised:
        return {}
    rows = Revision.objects.filter(known, order__in=[each.order for each in revised])
    earlier = list(rows.exclude(id__in=[each.id for each in revised]).values_list(*_REVISION_COLUMNS, named=True))
    standing = set()
    for state in _states_of(earlier, "in", [each.id for each in earlier], known):
        settle(state)
        if state.disposition in STANDING_FINDINGS:
            standing.add(state.current_check_id)
    checks = Check.objects.filter(known, revision__in=rows, recommendation__isnull=False).order_by("id")
    findings: dict[str, Any] = {}
    for check in checks.values_list("id", "revision_id", "revision__order", *FROM_CHECK, named=True):
        number = check.revision__order
        if number in findings and repeats(check, findings[number]):
            del findings[number]
        if check.id in standing:
            findings.setdefault(number, check)
    return {number: check.id for number, check in findings.items()}


def _states_of(revisions: list[Any], lookup: str, ids: Any, known: Q) -> Iterator[OrderState]:
    """Rows are named tuples, for speed. In each dictionary the latest row wins."""
    rows = Check.objects.filter(known, **{f"revision__id__{lookup}": ids}).order_by("id")
    columns = ("id", "revision_id", "cause", "notes_json", *FROM_CHECK)
    checks: dict[int, Any] = {row.revision_id: row for row in rows.values_list(*columns, named=True)}
    own = known & Q(**{f"order_check__revision__id__{lookup}": ids})
    lines: dict[int, list[_Line]] = defaultdict(list)
    notable = LineCheck.objects.filter(own).exclude(verdict=Verdict.TIES, notes_json="").order_by()
    for check_id, verdict, notes in notable.values_list("order_check", "verdict", "notes_json"):
        lines[check_id].append(_Line(Verdict(verdict) if verdict else None, NOTES.load(notes)))
    conclusions = dict(Closure.objects.filter(own).values_list("order_check", "conclusion"))
    outcomes = {
        check_id: Outcome.AGREED if agrees else Outcome.DISAGREED
        for check_id, agrees in SignOff.objects.filter(own).values_list("order_check", "agrees")
    } | dict.fromkeys(conclusions, Outcome.CLOSED)
    disputes = dict(DisputeStep.objects.filter(own).order_by("id").values_list("order_check", "stage"))
    marks = Mark.objects.filter(own).order_by("id").values_list("order_check", "cause", "detail")
    marked = {check_id for (check_id, _), detail in {row[:2]: row[2] for row in marks}.items() if detail}
    corrections = Correction.objects.filter(known, **{f"line__revision__id__{lookup}": ids})
    corrected = set(corrections.values_list("line__revision", flat=True))
    for revision in revisions:
        check = checks.get(revision.id)
        check_id = check.id if check else 0
        state = advance(None, revision, check, lines[check_id])
        state.outcome, state.dispute = outcomes.get(check_id, ""), disputes.get(check_id, "")
        state.conclusion, state.marked = conclusions.get(check_id) or "", check_id in marked
        state.corrected = revision.id in corrected
        yield state
