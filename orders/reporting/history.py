"""An order's events in plain words."""

from datetime import datetime
from typing import NamedTuple

from orders.models import Check, order_subject
from orders.reporting.caveats import caveats
from rulebook.engine.money import display_amount
from rulebook.models import Event
from rulebook.trail.actions import actor_name, worded


class Happening(NamedTuple):
    at: datetime
    actor: str
    what: str
    remark: str  # the actor's own words
    check_id: int | None  # of a check that it made


def history_of(number: str) -> list[Happening]:
    """The latest first."""
    checks = {check.event_seq: check for check in Check.objects.filter(revision__order=number).defer("record_json")}
    happenings = []
    for event in Event.objects.filter(subject=order_subject(number)).order_by("-seq"):
        check = checks.get(event.seq)
        what = worded(event.action, event.data) + (f": {result_of(check)}" if check else "")
        if reference := event.data.get("reference"):
            what += f" (reference {reference})"
        remark = event.data.get("comment") or event.data.get("reason") or ""
        happenings.append(Happening(event.at, actor_name(event.actor), what, remark, check.id if check else None))
    return happenings


def result_of(check: Check) -> str:
    if not check.recommendation:
        return "held"
    if check.recommendation == "PASS":
        return ", ".join(["PASS", *caveats(check)])
    return f"REPRICE, {display_amount(check.at_issue, check.currency)}{', and held' if check.held else ''}"
