"""An order's events in plain words."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from orders.models import Check, OrderState, order_subject
from orders.reporting.agreements import record_events
from orders.reporting.caveats import caveats
from rulebook.agreement_records import AgreementRecords
from rulebook.engine.money import display_amount
from rulebook.models import Event
from rulebook.trail.actions import ORDER_CHECKED, ORDER_MARKED, actor_name, worded

_FOLLOW_RECORDS = (Check.Cause.RECORD_CHANGE, Check.Cause.RECHECK, "records")  # the last is a mark's cause


class Happening(NamedTuple):
    at: datetime
    actor: str
    what: str
    remark: str  # the actor's own words
    check_id: int | None  # of a check that it made
    record_changes: Sequence[int] = ()  # the events that led to it


def history_of(number: str) -> list[Happening]:
    """The latest first."""
    checks = {check.event_seq: check for check in Check.objects.filter(revision__order=number).defer("record_json")}
    happenings = []
    events = list(Event.objects.filter(subject=order_subject(number)).order_by("-seq"))
    causes = _record_changes_behind(events, number)
    for event in events:
        check = checks.get(event.seq)
        what = worded(event.action, event.data) + (f": {result_of(check)}" if check else "")
        if reference := event.data.get("reference"):
            what += f" (reference {reference})"
        remark = event.data.get("comment") or event.data.get("reason") or ""
        made = check.id if check else None
        happenings.append(Happening(event.at, actor_name(event.actor), what, remark, made, causes.get(event.seq, ())))
    return happenings


def _record_changes_behind(events: Sequence[Event], number: str) -> dict[int, Sequence[int]]:
    """For each recheck or mark, the changes to the agreement's records since the check or mark before it."""
    judged = [event for event in reversed(events) if event.action in (ORDER_CHECKED, ORDER_MARKED)]
    spans = [(since.seq, event.seq) for since, event in pairwise(judged) if event.data["cause"] in _FOLLOW_RECORDS]
    if not spans:
        return {}
    state = OrderState.objects.get(number=number)
    changes = record_events(AgreementRecords(state.agreement, state.order_date))
    return {seq: [each for each in reversed(changes) if since < each < seq] for since, seq in spans}


def result_of(check: Check) -> str:
    if not check.recommendation:
        return "held"
    if check.recommendation == "PASS":
        return ", ".join(["PASS", *caveats(check)])
    return f"REPRICE, {display_amount(check.at_issue, check.currency)}{', and held' if check.held else ''}"
