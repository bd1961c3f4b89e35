"""The order list as rows under a header, for export."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from orders.models import FINDINGS, Closure, DisputeStep, OrderState, SignOff
from orders.reporting.caveats import caveats
from orders.reporting.holds import cause_of
from orders.reporting.results import Row
from orders.state.dispositions import with_found
from orders.support.batching import ORDERS_PER_BATCH


def order_table(states: QuerySet[OrderState]) -> Iterator[Sequence[Any]]:
    """The amounts are those that the results count: for an order that was put right, its earlier finding's."""
    yield (
        *("order", "agreement", "customer", "seller", "order_date", "result", "held", "caveats", "verdicts"),
        *("held_for", "status", "review", "marked", "currency", "overcharged", "undercharged", "in_full", "net"),
        *("reviewed_by", "reviewed_at", "comment", "assignee", "received_at", "dispute", "dispute_reference"),
    )
    remaining = states.iterator(ORDERS_PER_BATCH)
    while page := list(islice(remaining, ORDERS_PER_BATCH)):
        decided = [state.current_check_id for state in page if state.outcome]
        reviews = {
            check_id: review
            for rows, words in ((SignOff.objects, "comment"), (Closure.objects, "reason"))
            for check_id, *review in rows.filter(order_check__in=decided).values_list(
                "order_check", "recorded_by", "recorded_at", words
            )
        }
        disputed = [state.current_check_id for state in page if state.dispute]
        steps = DisputeStep.objects.filter(order_check__in=disputed).exclude(reference="").order_by("id")
        references: dict[int | None, str] = dict(steps.values_list("order_check", "reference"))  # the latest given
        for state, (currency, *found) in with_found(page):
            yield (
                *(state.number, state.agreement, state.customer, state.seller, state.order_date),
                *(state.recommendation, state.held, ", ".join(caveats(state)), ", ".join(state.failing_verdicts)),
                "; ".join(cause_of(code).name for code in state.holds),
                *(state.get_status_display(), state.get_disposition_display(), state.marked, currency),
                *(Row("", currency, 1, *found).amounts if state.disposition in FINDINGS else [None] * 4),
                *reviews.get(state.current_check_id, [None] * 3),
                *(state.assignee, state.received_at, state.dispute, references.get(state.current_check_id, "")),
            )
