"""Salesforce CPQ's subscriptions, price book entries, discount tiers and contracted prices, as our records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from orders.intake.errors import quoted
from orders.intake.records.holdings import by_sku, contracts_in, stretches_of
from orders.intake.records.rows import RecordRow
from orders.intake.values.text import squash
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Charge

_UNKNOWN = Decimal(0)  # stands for the figure on a row that is marked unsupported


def subscriptions(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    yield from contracts_in(rows)
    for group in by_sku(rows):
        removals = {row.values.get("start") for row in group if row.values.get("quantity", 0) < 0}
        steps = [replace(row, values=_holding(row, removals)) for row in group]
        if steps := [row for row in steps if row.values.get("quantity") != 0]:
            yield from stretches_of(steps)


def _holding(row: RecordRow, removals: set[date | None]) -> dict[str, Any]:
    values = dict(row.values)
    if "term_end" in values and "end" in row.columns:  # a subscription with no dates of its own has its contract's
        values.setdefault("end", values["term_end"])
    values["start"] = values.get("segment_start") or values.get("start") or values["term_start"]
    if "segment_start" in values:  # its Quantity is only what the step adds, and its own dates run to the term's end
        values |= {"end": values["segment_end"]} if "segment_end" in values else {}
        values.pop("quantity", None)
        values |= {"quantity": values["segment_quantity"]} if "segment_quantity" in values else {}
    # Where a negative row does the removing, ending the others early as well would remove it twice.
    last = values.get("terminated")
    if last and last < values.get("end", date.max) and not removals & {last, last + ONE_DAY}:
        values |= {"priced_to": values.get("end"), "end": max(last, values["start"] - ONE_DAY)}
    for field in ("discount_pct", "partner_discount_pct"):
        if field in row.columns:
            values.setdefault(field, Decimal(0))
    if values.get("bundled") or values.get("net_price", 0) < 0:  # it is no price paid
        values.pop("net_price", None)
    return values


def price_book(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    groups: dict[tuple[Any, ...], list[RecordRow]] = defaultdict(list)
    for row in rows:
        key = row.values["price_book"], row.values["sku"].casefold(), row.values.get("currency")
        groups[*key, row.values.get("effective_from")].append(_entry(row))
    for group in groups.values():
        first, *others = [row for row in group if not row.values["withdrawn"]] or group[:1]
        if any(_pricing(row) != _pricing(first) for row in others):
            first.values["unsupported"] = "the price book lists its code more than once, at different prices"
        yield first


def _pricing(row: RecordRow) -> list[Any]:
    return [
        row.values.get(each) for each in ("list_price", "charge", "price_period_months", "percent", "tier_schedule")
    ]


def _entry(row: RecordRow) -> RecordRow:
    values = dict(row.values)
    values["withdrawn"] = False in (values.get("active"), values.get("book_active"))
    pricing, method, charge_type, term_type = (
        squash(values.get(field, ""))
        for field in ("subscription_pricing", "pricing_method", "charge_type", "term_type")
    )
    if charge_type == "usage":
        values["charge"] = Charge.USAGE.value
    elif charge_type == "onetime" or ("subscription_pricing" in row.columns and not pricing):
        values["charge"] = Charge.ONE_TIME.value
    elif pricing:
        values["charge"] = (Charge.PERCENT_OF_TOTAL if pricing == "percentoftotal" else Charge.RECURRING).value
    if "charge" in values and values["charge"] != Charge.PERCENT_OF_TOTAL:
        values.pop("percent", None)  # CPQ keeps it, and ignores it
    if method not in ("", "list") and not (method == pricing == "percentoftotal"):
        values["unsupported"] = f"its Pricing Method is {quoted(values['pricing_method'], 40)}"
    elif pricing not in ("", "fixedprice", "percentoftotal"):
        values["unsupported"] = f"its Subscription Pricing is {quoted(values['subscription_pricing'], 40)}"
    elif term_type == "evergreen":
        values["unsupported"] = "it is evergreen"
    elif values["list_price"] < 0:
        values |= {"list_price": _UNKNOWN, "unsupported": "its list price is negative"}
    return replace(row, values=values, columns=(*row.columns, "unsupported"))


def tiers(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    schedules = defaultdict(list)
    for row in rows:
        schedules[row.values["tier_schedule"]].append(replace(row, columns=(*row.columns, "unsupported")))
    for group in schedules.values():
        starts = sorted(row.values["from_quantity"] for row in group)
        gives_percents = any("discount_pct" in row.values for row in group)
        for row in group:
            values = {"discount_pct": _UNKNOWN} | row.values
            is_percent = gives_percents and squash(values.get("discount_unit", "percent")) == "percent"
            if not (is_percent and 0 <= values["discount_pct"] <= 100):
                values |= {"discount_pct": _UNKNOWN, "unsupported": "its tier is not a percentage off"}
            yield replace(row, values=values)
            # The upper bound is exclusive, but one less than the next tier's start can only be meant as inclusive.
            bound = values.get("upper_bound")
            if (
                bound
                and bound > values["from_quantity"]
                and not any(values["from_quantity"] < each <= bound + 1 for each in starts)
            ):
                gap = {"from_quantity": bound, "discount_pct": _UNKNOWN, "unsupported": "no tier covers the quantity"}
                yield replace(row, values=values | gap)


def contracted_prices(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    kept: dict[tuple[Any, ...], RecordRow] = {}
    for row in rows:
        values = dict(row.values)
        price, percent = values.get("unit_price"), values.get("discount_pct")
        is_plain = (price is None) != (percent is None) and (price or 0) >= 0 and 0 <= (percent or 0) <= 100
        if "sku" not in values:
            values |= {"sku": "*", "unsupported": "the customer has a contracted price for a group of products"}
        elif "tier_schedule" in values or not is_plain:
            values["unsupported"] = "the customer's contracted price is not one price or one discount"
        key = tuple(values.get(field) for field in ("customer", "sku", "currency", "effective_from"))
        first = kept.setdefault(key, replace(row, values=values, columns=(*row.columns, "unsupported")))
        if "unsupported" not in first.values and first.values != values:
            first.values["unsupported"] = "the customer has more than one contracted price for it"
    for row in kept.values():
        if "unsupported" in row.values:
            row.values.pop("unit_price", None)
            row.values.pop("discount_pct", None)
        yield row
