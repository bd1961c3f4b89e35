"""Running the rules again on stored readings, which costs nothing."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from orders.checking.checks import Checked, ReadRevision, judge_on_todays_records, store_checks
from orders.checking.marks import RECORDS_DIFFER, SOURCES_DIFFER, set_marks
from orders.checking.results import same_result
from orders.models import Check, OrderState
from orders.models.standing_sources import later_sources, mark_text
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import OrderFinding, Recommendation
from rulebook.engine.money import display_amount
from rulebook.trail.chain import writing


def open_orders() -> QuerySet[OrderState]:
    """Those that nobody has signed off or closed, whether or not they are with the seller."""
    return OrderState.objects.filter(outcome="")


def follow_records(
    states: QuerySet[OrderState], *, actor: str, cause: Check.Cause = Check.Cause.RECHECK
) -> Iterator[Checked]:
    """Rechecks and yields the open orders. One that is signed off or closed keeps its check, and is marked for as
    long as today's records would give it another result."""
    yield from recheck_orders(states.filter(outcome=""), actor=actor, cause=cause)
    after = 0
    while True:
        with writing():
            if not (page := _page(states.exclude(outcome=""), after)):
                return
            _mark_those_that_differ(page, actor)
        after = page[-1].id


def recheck_orders(
    states: QuerySet[OrderState], *, actor: str, cause: Check.Cause = Check.Cause.RECHECK
) -> Iterator[Checked]:
    """Yields each checked order as it is committed. One whose inputs have not changed gets no new check.

    A new check reopens a signed order, so pass one only where a person asked for that.
    """
    after = 0
    while True:
        with writing():  # chosen under the lock, so that neither a sign-off nor a newer reading is overtaken
            if not (page := _page(states, after)):
                return
            results = store_checks([ReadRevision.as_in(check) for check in _checks_of(page)], cause=cause, actor=actor)
        after = page[-1].id
        yield from results


def _page(states: QuerySet[OrderState], after: int) -> list[OrderState]:
    return list(states.filter(id__gt=after, current_check__isnull=False).order_by("id")[:ORDERS_PER_BATCH])


def _checks_of(states: Sequence[OrderState]) -> QuerySet[Check]:
    checks = Check.objects.filter(id__in=[state.current_check_id for state in states]).order_by("id")
    return checks.select_related("revision").prefetch_related("lines", "revision__lines")


def _mark_those_that_differ(states: Sequence[OrderState], actor: str) -> None:
    checks = list(_checks_of(states).prefetch_related("lines__line"))
    today = judge_on_todays_records(checks)
    details: dict[int | None, str] = {
        check.id: "" if same_result(check.as_finding(), now.finding) else _other_result(now.finding)
        for check, now in zip(checks, today, strict=True)
    }
    set_marks(RECORDS_DIFFER, {state: details[state.current_check_id] for state in states}, actor=actor)
    sources = later_sources([state.number for state in states])
    said = {check.id: mark_text(check, sources[check.revision.order]) for check in checks}
    set_marks(SOURCES_DIFFER, {state: said[state.current_check_id or 0] for state in states}, actor=actor)


def _other_result(finding: OrderFinding) -> str:
    result = finding.recommendation or "held"
    if finding.recommendation is Recommendation.REPRICE:
        result += f", {display_amount(finding.at_issue, finding.currency)}{', and held' if finding.held else ''}"
    return f"Today's records give another result: {result}."
