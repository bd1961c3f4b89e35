"""Stored orders as the API shows them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from orders.api.schemas import Filters
from orders.importing.outcomes import current_findings
from orders.models import OrderState
from orders.reporting.agreements import orders_on
from orders.reporting.findings import order_object
from orders.state.searching import search
from rulebook.engine.money import DEFAULT_CURRENCY

_LOOKUPS = {
    "recommendation": "recommendation",
    "held": "held",
    "assignee": "assignee",
    "dated_from": "order_date__gte",
    "dated_to": "order_date__lte",
}
_UNCHECKED = {
    "recommendation": None,
    "held": True,
    "dispute_lines": [],
    "amount_at_issue_total": "0.00",
    "currency": DEFAULT_CURRENCY,
    "notes": [{"code": "unchecked", "message": "The order has not been checked yet."}],
    "lines": [],
}


def stored_orders() -> QuerySet[OrderState]:
    return OrderState.objects.select_related("revision").defer("revision__source_text").order_by("id")


def matching(filters: Filters) -> QuerySet[OrderState]:
    given = {lookup: value for name, lookup in _LOOKUPS.items() if (value := getattr(filters, name)) is not None}
    states = stored_orders().filter(**given)
    if filters.agreement is not None:
        states &= orders_on(filters.agreement)
    return search(states.filter(status__in=filters.status) if filters.status else states, filters.search)


def results_of(request: HttpRequest, states: Sequence[OrderState]) -> list[dict[str, Any]]:
    findings = {number: order_object(finding) for number, finding in current_findings(states).items()}
    return [
        findings.get(state.number, {"order": state.number} | _UNCHECKED) | review_of(request, state) for state in states
    ]


def review_of(request: HttpRequest, state: OrderState) -> dict[str, Any]:
    return {
        "status": state.status,
        "outcome": state.outcome or None,
        "disposition": state.disposition or None,
        "marked": state.marked,
        "assignee": state.assignee or None,
        "revision": state.revision.number,
        "agreement": state.agreement,
        "customer": state.customer,
        "order_date": state.order_date,
        "url": request.build_absolute_uri(reverse("admin:orders_orderstate_change", args=[state.id])),
    }
