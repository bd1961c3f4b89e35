"""Zuora's rate plan charges, as our records. A charge has a row for each segment, which gives its total quantity."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from orders.intake.errors import Unreadable
from orders.intake.records.holdings import by_sku, contracts_in, stretches_of
from orders.intake.records.rows import RecordRow
from orders.intake.table.zuora import months_bought
from orders.intake.values.text import squash
from rulebook.engine.durations import ONE_DAY


def contracts(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    for row in _latest_versions(rows):
        is_evergreen = squash(row.values.get("term_type", "")) == "evergreen" or "term_end" not in row.values
        is_evergreen &= "term_end" in row.columns
        values = row.values | ({"evergreen": True} if is_evergreen else {})
        yield replace(row, values=values, columns=(*row.columns, "evergreen"))


def charges(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    rows = list(contracts(rows))
    yield from contracts_in(rows)
    recurring = [row for row in rows if squash(row.values.get("charge_type", "")) != "onetime"]
    for group in by_sku(recurring):
        if changes := _as_changes(_segments(group)):
            yield from stretches_of([replace(group[0], values=values) for values in changes])


def _latest_versions(rows: Sequence[RecordRow]) -> list[RecordRow]:
    """Each amendment copies the whole subscription into a new version. A draft is not yet in force."""
    rows = [row for row in rows if squash(row.values.get("status", "")) != "draft"]
    latest: dict[str, Decimal] = {}
    for row in rows:
        name, version = row.values["agreement"], row.values.get("version", 0)
        latest[name] = max(latest.get(name, version), version)
    return [row for row in rows if row.values.get("version", 0) == latest[row.values["agreement"]]]


def _segments(rows: Sequence[RecordRow]) -> list[dict[str, Any]]:
    """One for each charge and start. Its rows may be tiers or versions, and what they differ on is unknown."""
    segments: dict[tuple[str, date], dict[str, Any]] = {}
    for row in rows:
        values = _priced(row)
        key = values.get("reference", ""), values["start"]
        first = segments.setdefault(key, values)
        segments[key] = {field: value for field, value in first.items() if values.get(field) == value}
        if "end" in first and "end" in values:
            segments[key]["end"] = max(first["end"], values["end"])
    return [segments[key] for key in sorted(segments) if segments[key].get("quantity") != 0]


def _priced(row: RecordRow) -> dict[str, Any]:
    values = dict(row.values)
    model = squash(values.get("pricing_method", "perunit"))
    if "flatfee" in model:
        values.setdefault("quantity", Decimal(1))
    try:
        if "price_base" in row.columns and (months := months_bought({"price_base": ""} | values)):
            values["price_period_months"] = months
        is_price = ("perunit" in model or "flatfee" in model) and values.get("unit_price", 0) >= 0
    except Unreadable:
        is_price = False
    if not is_price:
        values.pop("unit_price", None)
    return values


def _as_changes(segments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A segment at the last one's price becomes that one continued, plus its change in quantity."""
    changes: list[dict[str, Any]] = []
    running: list[dict[str, Any]] = []
    for before, segment in zip([None, *segments], segments, strict=False):
        if not (before and _takes_over(segment, before)):
            running = [dict(segment)]
        elif before.get("unit_price") != segment.get("unit_price"):
            running = [segment | {"change": segment["quantity"] - before["quantity"]}]
        else:
            for earlier in running:
                earlier.pop("end")
                earlier |= {"end": segment["end"]} if "end" in segment else {}
            running.append(segment | {"quantity": segment["quantity"] - before["quantity"]})
        changes.append(running[-1])
    return [each for each in changes if each.get("quantity") != 0]


def _takes_over(segment: dict[str, Any], before: dict[str, Any]) -> bool:
    is_next = before.get("reference") == segment.get("reference") and before.get("end") == segment["start"] - ONE_DAY
    return is_next and "quantity" in before and "quantity" in segment
