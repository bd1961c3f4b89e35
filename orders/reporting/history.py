"""An order's events in plain words."""

from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from orders.models import Check, order_subject
from rulebook.engine.money import display_amount
from rulebook.models import Event

_CAUSES = {
    Check.Cause.IMPORT: "on import",
    Check.Cause.CORRECTION: "after a correction",
    Check.Cause.RECHECK: "again on request",
    Check.Cause.RECORD_CHANGE: "after the vendor's records changed",
    Check.Cause.MODEL_REPLY: "with the model's reading",
}
_PLAIN = {
    "order.closed": 'Closed as "cannot be checked"',
    "order.returned": "Returned to the seller",
    "order.contested": "The seller contested the finding",
    "order.resolved": "The dispute was resolved",
    "order.commented": "Comment",
}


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
        what = _checked(check, event) if check else _worded(event)
        if reference := event.data.get("reference"):
            what += f" (reference {reference})"
        remark = event.data.get("comment") or event.data.get("reason") or ""
        actor = event.actor.replace("command:", "a command run by ", 1)
        happenings.append(Happening(event.at, actor, what, remark, check.id if check else None))
    return happenings


def result_of(check: Check) -> str:
    if not check.recommendation:
        return "held"
    amount = f", {display_amount(check.at_issue, check.currency)}" if check.recommendation == "REPRICE" else ""
    return f"{check.recommendation}{amount}{', and held' if check.held else ''}"


def _checked(check: Check, event: Event) -> str:
    return f"Revision {event.data['revision']} checked {_CAUSES[Check.Cause(check.cause)]}: {result_of(check)}"


def _worded(event: Event) -> str:
    data = event.data
    match event.action:
        case "order.imported":
            return f"Revision {data['revision']} received in {PurePath(data['source']).name}"
        case "order.corrected":
            points = (("kind", data["kind"]), ("effective start", data["effective_start"]))
            return f"Line {data['line']} corrected: " + ", ".join(f"{name} {value}" for name, value in points if value)
        case "order.signed":
            how = "Signed off in bulk" if data["in_bulk"] else "Signed off"
            return f"{how}, {'agreeing' if data['agrees'] else 'disagreeing'} with {data['result']}"
        case "order.assigned":
            return f"Assigned to {data['assignee']}" if data["assignee"] else "Unassigned"
    return _PLAIN.get(event.action) or event.action.replace(".", " ").replace("-", " ").replace("_", " ").capitalize()
