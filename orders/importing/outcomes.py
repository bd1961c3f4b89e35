"""What an import says of each draft that it took in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

from orders.checking.marks import RECORDS_DIFFER, marks_of
from orders.checking.results import same_result
from orders.importing.arrivals import Arrival, remark_on
from orders.importing.history import History
from orders.importing.receiving import Plan
from orders.intake.drafts import Draft
from orders.models import Check, LaterSource, OrderState
from orders.models.standing_sources import later_sources, marks_on
from rulebook.engine.findings import OrderFinding
from rulebook.engine.notes import note

Findings = Mapping[str, OrderFinding]  # by stored number
_HELD, _MARKED = "held-sources-differ", "source-differs-after-review"


class Previewed(NamedTuple):
    draft: Draft
    arrival: Arrival
    remark: str


@dataclass(frozen=True, slots=True)
class Imported:
    draft: Draft
    finding: OrderFinding  # the order's own, which is the draft's only if the draft is its current revision
    arrival: Arrival
    revision_number: int
    awaits_model: bool = False  # only without `wait`: a job will replace this finding
    remark: str = ""  # says that a stored order is revised or reopened, or that the draft is ignored
    earlier: OrderFinding | None = None  # what the order had, if this run has given it before

    @property
    def is_news(self) -> bool:
        """False where the run has already given this order, with this result."""
        return self.earlier is None or _result(self.earlier) != _result(self.finding)


def _result(finding: OrderFinding) -> object:
    return finding.notes, [(each.verdict, each.at_issue) for each in finding.lines]


def outcomes(plan: Plan, checked: Findings, anew: Collection[str], earlier: Findings) -> Iterator[Imported]:
    """`anew` names the orders that get a new check, and `earlier` has those that the run gave in other batches."""
    left_alone = [plan.histories[number] for number in plan.numbers if number not in checked]
    findings, given = {**checked, **standing_findings(left_alone)}, dict(earlier)
    for each in plan.taken:
        number = each.revision.order
        finding = findings[number]
        code = _HELD if number in checked else _MARKED  # a check that is left alone may hold for an earlier source
        if each.arrival is Arrival.SECOND_SOURCE and any(one.code == code for one in finding.notes):
            each = replace(each, arrival=Arrival.SOURCES_DIFFER)  # in its words, which were read after the plan
        history = plan.histories[number]
        reopens = number in anew if history.is_decided else number in checked and _ends_a_dispute(history, finding)
        remark = remark_on(each, history.state, reopens=reopens and number not in given)
        yield Imported(each.draft, finding, each.arrival, each.revision.number, False, remark, given.get(number))
        given[number] = finding


def _ends_a_dispute(history: History, finding: OrderFinding) -> bool:
    is_disputed = history.state and history.state.dispute and not history.new
    return bool(is_disputed and history.check and not same_result(history.check.as_finding(), finding))


def standing_findings(
    histories: Sequence[History], before: Plan | None = None, checks: Mapping[str, int | None] | None = None
) -> dict[str, OrderFinding]:
    """Each order's result from before the batch, marked by its sources but for those that `before` brings.

    `checks` gives the ids of any to take in place of the current ones.
    """
    later = {id(each.source) for each in before.received} if before else set()
    sources = {each.number: [one for one in each.sources if id(one) not in later] for each in histories}
    states = [copy(each.state) for each in histories if each.state]
    for state in states:
        state.current_check_id = (checks or {}).get(state.number) or state.current_check_id
    return _findings(states, sources)


def current_finding(state: OrderState) -> OrderFinding:
    return current_findings([state])[state.number]


def current_findings(states: Sequence[OrderState]) -> dict[str, OrderFinding]:
    """By number, of those that have a check."""
    return _findings(states, later_sources([state.number for state in states]))


def _findings(states: Sequence[OrderState], sources: Mapping[str, Sequence[LaterSource]]) -> dict[str, OrderFinding]:
    """A reviewed order keeps its check, so whatever has marked it since is added as a note."""
    reviewed = {state.number: state for state in states if state.outcome}
    checks = Check.objects.filter(id__in=[state.current_check_id for state in states])
    findings = {}
    for check in checks.select_related("revision").prefetch_related("lines__line"):
        finding = check.as_finding()
        notes = list(finding.notes)
        if state := reviewed.get(finding.number):
            notes += marks_on(check, sources[finding.number])
            details = (mark.detail for mark in marks_of(state) if mark.cause == RECORDS_DIFFER)
            notes += [note("records-differ-after-review", detail=detail) for detail in details]
        findings[finding.number] = replace(finding, notes=tuple(notes))
    return findings
