"""What can be done to the ticked orders of one page of the list."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from orders.admin.order_page import reviewer_of
from orders.checking.rechecking import follow_records
from orders.models import OrderState
from orders.review.assigning import assign_unfinished
from orders.review.errors import Refused
from orders.review.signing import sign_off_clean
from orders.review.standing import why_decided, why_stale

REASONS_SHOWN = 5


def _seen(request: HttpRequest, states: QuerySet[OrderState]) -> dict[str, int | None]:
    """Each ticked order, with the check that its row showed."""
    shown = {
        int(name.removeprefix("check-")): int(value) if value.isdecimal() and len(value) < 19 else None
        for name, value in request.POST.dict().items()
        if name.removeprefix("check-").isdecimal() and len(name) < 24
    }
    return {number: shown[pk] for pk, number in states.filter(id__in=shown).values_list("id", "number")}


def _orders(count: int) -> str:
    return f"{count} order{pluralize(count)}"


def _report(request: HttpRequest, done: str, left: list[str]) -> None:
    """Green only if every ticked order was dealt with. Each of the others is named, with its reason."""
    if not left:
        messages.success(request, done)
        return
    summary, shown, rest = f"{done} Left {_orders(len(left))}:", left[:REASONS_SHOWN], left[REASONS_SHOWN:]
    more = format_html("<details><summary>and {} more</summary>{}</details>", len(rest), " ".join(rest))
    messages.warning(request, format_html("{} {}{}", summary, " ".join(shown), more if rest else ""))


@admin.action(description="Sign off clean PASS", permissions=["review"])
def sign_off_clean_orders(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    seen = _seen(request, states)
    signed, left = sign_off_clean(check_ids=[each for each in seen.values() if each], user=reviewer_of(request))
    left += [f"{number} has not been checked yet." for number, check_id in seen.items() if not check_id]
    _report(request, f"Signed off {_orders(signed)}.", sorted(left, key=lambda reason: reason.endswith("not a PASS.")))


@admin.action(description="Recheck", permissions=["review"])
def recheck(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    seen = _seen(request, states)
    current = states.filter(current_check__in=[each for each in seen.values() if each])
    left = [
        why_stale(state, seen[state.number]) or f"{state.number} has not been checked yet."
        for state in states.filter(number__in=seen).exclude(id__in=current)
    ]
    ids = list(current.values_list("id", flat=True))
    results = list(follow_records(states.filter(id__in=ids), actor=request.user.get_username()))
    for state in states.filter(id__in=ids).exclude(outcome=""):
        left.append(why_decided(state) + " It is marked for another look." * state.marked)
    changed = sum(result.check is not None for result in results)
    _report(request, f"Rechecked {_orders(len(results))} against today's records: {changed} got a new check.", left)


@admin.action(description="Assign", permissions=["review"])
def assign_orders(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    assignee = request.POST.get("assignee", "")
    try:
        moved, left = assign_unfinished(seen=_seen(request, states), user=reviewer_of(request), assignee=assignee)
    except Refused as refusal:
        messages.error(request, f"Nothing was assigned. {refusal}")
    else:
        _report(request, f"Assigned {_orders(moved)} to {assignee or 'nobody'}.", left)
