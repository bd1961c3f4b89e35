"""The gate's own reading of an order: strict, and only as much as the rules need."""

import re
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from typing import Any

from evaluations.gate.records import Approval, Holding, Item

_DAY = r"\d{4}-\d\d-\d\d"
_AMOUNT = r"(?:[A-Z]{3} ?|[$€£¥])?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
_LINE = re.compile(
    rf"\s*(\d+)\s+(\S+)\s+(\D+?)\s+(\d+)\s+{_AMOUNT}\s+({_DAY})\s+({_DAY})\s+(\d\.\d+)\s+{_AMOUNT}(?:\s+(.*))?"
)
_PRICE = re.compile(rf"\s*(\S+)\s.*\s{_AMOUNT}\s+{_AMOUNT}\s*")


class CannotCheck(Exception):
    """The gate knows less than the product does. What it cannot check is counted apart, never as verified."""


class Held(CannotCheck):
    """The rulebook gives the line no verdict."""


@dataclass(frozen=True, slots=True)
class Row:
    sku: str
    coded_type: str
    quantity: Fraction
    unit_price: Fraction | None
    start: date | None
    end: date | None
    factor: Fraction | None
    extended: Fraction
    narrative: str
    text: str | None  # None where the order has no source row of its own
    factor_places: int = 4
    prorated_price: Fraction | None = None
    prior_quantity: Fraction | None = None
    bundled: bool = False


@dataclass(slots=True)
class Terms:
    """What an order is checked against. Dictionaries are by SKU, case-folded."""

    term: tuple[date, date] | None = None
    convention: str = ""
    rounding: str = "coterm"
    currency: str = "USD"
    discount_pct: Fraction | None = None
    prices: dict[str, tuple[Fraction | None, Fraction | None]] = field(default_factory=dict)  # protected, list
    price_steps: dict[str, dict[date, Fraction]] = field(default_factory=dict)  # protected prices, from each day
    earlier_terms: list[tuple[date, date]] = field(default_factory=list)
    period_months: int = 12
    partner_pct: Fraction | None = None
    reductions: str = ""
    reduction_limit_pct: Fraction | None = None
    tolerance: Fraction | None = None
    items: dict[str, Item] = field(default_factory=dict)
    holdings: list[Holding] = field(default_factory=list)
    approvals: dict[str, Approval] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Form:
    number: str
    agreement: str
    ordered_on: date
    rows: dict[int, Row]
    printed: Terms
    order_type: str = ""


def number(value: object) -> Fraction:
    return Fraction(str(value).replace(",", ""))


def number_or_none(value: object) -> Fraction | None:
    return None if value in (None, "") else number(value)


def day(value: object) -> date:
    return date.fromisoformat(str(value))


def day_or_none(value: object) -> date | None:
    return day(value) if value else None


def _places(value: object) -> int:
    return len(str(value).partition(".")[2])


def read_form(text: str) -> Form:
    """Raises ValueError for any layout but the plain one."""
    top, _, table = text.partition("ADD-ON LINES")
    _rest_of_title, _headings, *body = table.replace("\r", "").split("\n\n")[0].rstrip("\n").split("\n")
    rows = {}
    for row in body:
        if found := _LINE.fullmatch(row):
            position, sku, coded, quantity, price, start, end, factor, extended, narrative = found.groups("")
            figures = number(quantity), number(price), day(start), day(end), number(factor), number(extended)
            rows[int(position)] = Row(sku, coded, *figures, narrative, row, _places(factor))
        elif not row.strip().upper().startswith("TOTAL"):
            raise ValueError("a line is not in the plain layout")
    header = [_labelled(top, label) for label in ("Order", "Agreement", "Order date")]
    return Form(header[0], header[1], day(header[2]), rows, _printed_terms(top))


def form_from_fields(order: dict[str, Any], lines: list[dict[str, Any]]) -> Form:
    rows = {
        int(line.get("line") or position): Row(
            line["sku"],
            line.get("type") or "",
            number(line["quantity"]),
            number_or_none(line.get("unit_price")),
            day_or_none(line.get("service_start")),
            day_or_none(line.get("coterm_end")),
            number_or_none(line.get("factor")),
            number(line["extended"]),
            line.get("narrative") or "",
            line.get("citation"),
            _places(line.get("factor")),
            number_or_none(line.get("prorated_unit_price")),
            number_or_none(line.get("prior_quantity")),
            bool(line.get("bundled")),
        )
        for position, line in enumerate(lines, 1)
    }
    header = str(order["order"]), str(order["agreement"]), day(order["order_date"])
    return Form(*header, rows, Terms(), order.get("order_type") or "")


def _labelled(text: str, label: str) -> str:
    found = re.search(rf"^ *{label} {{2,}}(\S.*?)\s*$", text, re.MULTILINE)
    return found[1] if found else ""


def _printed_terms(top: str) -> Terms:
    terms = Terms(rounding=_labelled(top, "Rounding") or "coterm", currency="JPY" if "¥" in top else "USD")
    if len(ends := re.findall(_DAY, _labelled(top, "Current term"))) == 2:
        terms.term = day(ends[0]), day(ends[1])
    wording = _labelled(top, "Day-count convention").lower()
    if re.search(r"actual days.*over the days.*term|^actual-days$", wording):
        terms.convention = "actual-days"
    elif re.search(r"whole (calendar )?months.*over twelve|^whole-months$", wording):
        terms.convention = "whole-months"
    schedule = top.partition("PRICE SCHEDULE")[2]
    if discount := re.search(r"discount.*?([\d.]+) ?(?:pct|%)", schedule):
        terms.discount_pct = number(discount[1])
    for found in filter(None, map(_PRICE.fullmatch, schedule.splitlines())):
        terms.prices[found[1].casefold()] = number(found[2]), number(found[3])
    return terms
