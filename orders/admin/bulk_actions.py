"""What can be done to the ticked orders of one page of the list."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from orders.admin.order_page import reviewer_of
from orders.checking.rechecking import recheck_orders
from orders.models import FINISHED, OrderState
from orders.review.assigning import assign
from orders.review.errors import Refused
from orders.review.signing import sign_off_clean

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


@admin.action(description="Sign off clean PASS", permissions=["review"])
def sign_off_clean_orders(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    seen = _seen(request, states)
    signed, left = sign_off_clean(check_ids=[each for each in seen.values() if each], user=reviewer_of(request))
    left += [f"{number} has not been checked yet." for number, check_id in seen.items() if not check_id]
    messages.add_message(request, messages.SUCCESS if signed else messages.WARNING, f"Signed off {_orders(signed)}.")
    if left:
        more = " …" if len(left) > REASONS_SHOWN else ""
        messages.warning(request, f"Left {_orders(len(left))}: {' '.join(left[:REASONS_SHOWN])}{more}")


@admin.action(description="Recheck", permissions=["review"])
def recheck(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    seen = _seen(request, states)
    current = states.filter(current_check__in=[each for each in seen.values() if each]).exclude(status__in=FINISHED)
    results = list(recheck_orders(current, actor=request.user.get_username()))
    changed = sum(result.check is not None for result in results)
    messages.success(request, f"Rechecked {_orders(len(results))} against today's records: {changed} got a new check.")
    if left := len(seen) - len(results):
        messages.warning(request, f"Left {_orders(left)}: reviewed, unchecked, or changed after you opened the list.")


@admin.action(description="Assign", permissions=["review"])
def assign_orders(model_admin: Any, request: HttpRequest, states: QuerySet[OrderState]) -> None:
    assignee = request.POST.get("assignee", "")
    try:
        moved = assign(seen=_seen(request, states), user=reviewer_of(request), assignee=assignee)
    except Refused as refusal:
        messages.error(request, f"Nothing was assigned. {refusal}")
    else:
        messages.success(request, f"Assigned {_orders(moved)} to {assignee or 'nobody'}.")
