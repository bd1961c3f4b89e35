"""The stored record that bears on each of a batch of orders, as the engine's facts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from rulebook import models
from rulebook.engine import facts
from rulebook.models.records import AgreementRecord
from rulebook.records import KEYS_PER_QUERY, RECORDS_CHANGED


def records_stamp() -> int:
    """Changes whenever any record does."""
    changes = models.Event.objects.filter(action=RECORDS_CHANGED).order_by("-seq")
    return changes.values_list("seq", flat=True).first() or 0


def _in_force(model: type[AgreementRecord], agreements: Collection[str]) -> dict[str, list[Any]]:
    """Rows as named tuples, by agreement: an import reads many of them and changes none."""
    wanted, latest = list(agreements), {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        rows = model._default_manager.filter(agreement__in=wanted[at : at + KEYS_PER_QUERY]).order_by("id")
        for row in rows.values_list(*model.content_fields(), named=True):
            latest[tuple(getattr(row, name) for name in model.KEY)] = row
    by_agreement = defaultdict(list)
    for key in sorted(latest):
        if not latest[key].withdrawn:
            by_agreement[key[0]].append(latest[key])
    return by_agreement


def stored_records(orders: Sequence[facts.Order]) -> list[facts.StoredRecord]:
    subscriptions = _in_force(models.Subscription, {order.agreement for order in orders})
    terms, schedules, prices, entitlements, provisioning = (
        _in_force(model, subscriptions)
        for model in (models.Term, models.PriceSchedule, models.Price, models.Entitlement, models.Provisioning)
    )
    limits = models.HouseLimits.in_force()

    def record_for(order: facts.Order) -> facts.StoredRecord:
        agreement = order.agreement
        if agreement not in subscriptions:
            return facts.StoredRecord(limits=limits)
        (row,) = subscriptions[agreement]
        skus = {line.sku.casefold() for line in order.lines}
        held = entitlements.get(agreement)
        return facts.StoredRecord(
            subscription=facts.Subscription(
                convention=row.convention,
                rounding=row.rounding,
                price_period_months=row.price_period_months,
                currency=row.currency,
                customer=row.customer,
                region=row.region,
            ),
            terms=_terms_for(order, terms[agreement]),
            schedule=_schedule_for(order, schedules[agreement], prices[agreement], skus),
            entitlements=None
            if held is None
            else tuple(
                facts.Entitlement(each.sku, each.start, each.end) for each in held if each.sku.casefold() in skus
            ),
            provisioning=tuple(
                facts.Provisioning(each.sku, each.available_on, each.line)
                for each in provisioning[agreement]
                if each.order == order.number
            ),
            limits=limits,
        )

    return [record_for(order) for order in orders]


def _terms_for(order: facts.Order, rows: list[Any]) -> tuple[facts.Term, ...]:
    terms = tuple(facts.Term(row.start, row.end, row.stated_length) for row in rows)
    if any(term.covers(order.order_date) for term in terms):
        # A later renewal has no bearing on this order, so loading one makes no new check.
        return tuple(term for term in terms if term.start <= order.order_date)
    return terms


def _schedule_for(order: facts.Order, schedules: list[Any], prices: list[Any], skus: set[str]) -> facts.Schedule | None:
    if not schedules:
        return None
    # An order dated before every schedule is compared with the first, not left to its own copy.
    row = next((each for each in reversed(schedules) if each.effective_from <= order.order_date), schedules[0])
    if order.printed.schedule:
        skus = skus | {price.sku.casefold() for price in order.printed.schedule.prices}
    return facts.Schedule(
        tuple(
            facts.Price(price.sku, price.protected_price, price.list_price, price.item)
            for price in prices
            if price.effective_from == row.effective_from and price.sku.casefold() in skus
        ),
        row.discount_pct,
        row.price_book,
    )
