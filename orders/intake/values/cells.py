"""A row's texts, by canonical field name, to the engine's facts. Forms and tables share these rules."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from orders.intake.aliases import AMOUNT, DAY, FIGURE, PLAIN_COLUMNS, columns_holding
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER, MAX_LINE_NUMBER, MAX_LINES_PER_ORDER, MAX_NAME, MAX_PRICE_PERIOD
from orders.intake.options import IntakeOptions
from orders.intake.values.figures import common_currency, parse_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, squash
from rulebook.engine.facts import Charge, Line, Price, PrintedRecord, Term

Cells = Mapping[str, str]

FIGURE_FIELDS = (*columns_holding(FIGURE, AMOUNT), "new_total", "gross")
DATE_FIELDS = (*columns_holding(DAY), "quote_start", "quote_end")
TOO_MANY_LINES = f"the order has more than {MAX_LINES_PER_ORDER:,} lines, which is the limit"

_LINE_NUMBER = re.compile(r"#?([0-9]{1,12})(?:[.,]0*|\))?")
_PERCENT = re.compile(r" ?(?:%|pct\.?|per ?cent)$", re.IGNORECASE)
_PERIOD = re.compile(r"([0-9]{1,6})(?:[.,]0+)?(?: ?(months?|years?))?")
_NAMED_PERIODS = {"month": 1, "quarter": 3, "year": 12, "annual": 12, "annum": 12, "semi-annual": 6}
_CHARGES = {squash(charge): charge.value for charge in Charge if charge is not Charge.RECURRING}
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|\d[.,]\d+E\+\d\d")


def observe(cells: Cells, row: int, notation: Notation, dates: tuple[str, ...] = DATE_FIELDS) -> None:
    figures, days = _observed(tuple(cells), dates)
    if percent := cells.get("discount_pct"):
        cells = {**cells, "discount_pct": without_percent(percent)}
    notation.observe_figures(figures, cells)
    for field in days:
        notation.observe_date(cells[field], row)


@lru_cache(maxsize=64)
def _observed(fields: tuple[str, ...], dates: tuple[str, ...]) -> tuple[list[str], list[str]]:
    figures = [field for field in fields if field in FIGURE_FIELDS]
    return figures, [field for field in fields if field in dates and field not in figures]


def without_percent(text: str) -> str:
    return type(text)(_PERCENT.sub("", text))  # a StoredNumber stays one


def identifier(field: str, text: str) -> str:
    if not text:
        raise Unreadable(f"{field} is blank")
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise Unreadable(f"{field} {quoted(text)} was lost in a spreadsheet; type it again, as text")
    return name(field, text, MAX_IDENTIFIER)


def name(field: str, text: str, limit: int = MAX_NAME) -> str:
    if len(text) > limit:
        raise Unreadable(f"{field} {quoted(text)} is longer than {limit} characters")
    return str(text)


def line_number(text: str) -> int:
    if (found := _LINE_NUMBER.fullmatch(text)) and int(found[1]) < MAX_LINE_NUMBER:
        return int(found[1])
    raise Unreadable(f"line {quoted(text)} is not a whole number under {MAX_LINE_NUMBER:,}")


def currency(text: str) -> str:
    if (code := parse_currency(text)) is None:
        raise Unreadable(f"currency {quoted(text)} is not an ISO 4217 code, such as USD")
    return code


def discount(text: str, notation: Notation) -> Decimal | None:
    if is_blank(text):
        return None
    percent = notation.number("discount_pct", without_percent(text))
    if not 0 <= percent <= 100:
        raise Unreadable(f"discount_pct {quoted(text)} is not from 0 to 100")
    return percent


def price_period(text: str) -> int | None:
    if is_blank(text):
        return None
    wording = text.lower().removeprefix("per ").removeprefix("one ").removesuffix("ly")
    months = _NAMED_PERIODS.get(wording, 0)
    if found := _PERIOD.fullmatch(wording):
        months = int(found[1]) * (12 if "year" in wording else 1)
    if not 1 <= months <= MAX_PRICE_PERIOD:
        raise Unreadable(f"price_period_months {quoted(text)} is not a number of months from 1 to {MAX_PRICE_PERIOD}")
    return months


def charge_of(text: str) -> str | None:
    """The charge that a row claims, unless that is the usual, recurring one."""
    return _CHARGES.get(squash(text))


def term(start: date, end: date, stated_length: str = "") -> Term:
    if end < start:
        raise Unreadable(f"the term ends on {end}, before it starts on {start}")
    return Term(start, end, stated_length)


def price(cells: Cells, notation: Notation) -> tuple[Price, list[str]]:
    """A schedule row, and the currencies printed on it."""
    amounts: dict[str, Decimal] = {}
    currencies = []
    for field in ("protected_price", "list_price"):
        if not is_blank(text := cells.get(field, "")):
            amounts[field], printed = notation.amount(field, text)
            currencies.append(printed)
            if amounts[field] < 0:
                raise Unreadable(f"{field} {quoted(text)} is negative")
    sku, item = identifier("sku", cells["sku"]), name("item", cells.get("item", ""))
    return Price(sku, amounts.get("protected_price"), amounts.get("list_price"), item), currencies


def line(cells: Cells, notation: Notation, *, position: int, citation: str, row: int, disagreements: list[str]) -> Line:
    number = line_number(cells["line"]) if "line" in cells else position
    quantity = notation.number("quantity", cells["quantity"])
    prices = {field: notation.amount(field, cells[field]) for field in _printed_prices(cells)}
    start, end = _service_dates(cells, notation)
    factor = _factor(cells.get("factor", ""), notation)
    extended, extended_currency = notation.amount("extended", cells["extended"])
    currencies = (currency(cells.get("currency", "")), *(each for _, each in prices.values()), extended_currency)
    return Line(
        number=number,
        sku=identifier("sku", cells["sku"]),
        coded_type=name("type", cells.get("type", "").rstrip("."), MAX_IDENTIFIER),
        quantity=quantity,
        unit_price=prices["unit_price"][0] if "unit_price" in prices else None,
        service_start=start,
        coterm_end=end,
        factor=factor,
        extended=extended,
        currency=one_currency(currencies, f"the currency of line {number}", disagreements),
        item=name("item", cells.get("item", "")),
        narrative=str(cells.get("narrative", "")),
        citation=citation,
        source_row=row,
        prorated_unit_price=prices["prorated_unit_price"][0] if "prorated_unit_price" in prices else None,
        **{field: _plain(field, text, notation) for field in PLAIN_COLUMNS if (text := cells.get(field))},
    )


def _plain(field: str, text: str, notation: Notation) -> Any:
    if PLAIN_COLUMNS[field] not in (DAY, FIGURE):
        return name(field, text)
    return None if is_blank(text) else (notation.day if PLAIN_COLUMNS[field] == DAY else notation.number)(field, text)


def _printed_prices(cells: Cells) -> list[str]:
    """The price columns to read. If none is filled, the last, so that the rejection names it."""
    columns = [field for field in ("unit_price", "prorated_unit_price") if field in cells]
    return [field for field in columns if not is_blank(cells[field])] or columns[-1:]


def _service_dates(cells: Cells, notation: Notation) -> tuple[date, date] | tuple[None, None]:
    start, end = cells["service_start"], cells["coterm_end"]
    if is_blank(start) and is_blank(end):
        return None, None
    return notation.day("service_start", start), notation.day("coterm_end", end)


def _factor(text: str, notation: Notation) -> Decimal | None:
    if is_blank(text):
        return None
    if text.endswith("%"):
        return notation.number("factor", without_percent(text)).scaleb(-2)
    return notation.number("factor", text)


def one_currency(printed: Iterable[str], subject: str, disagreements: list[str]) -> str:
    named = [each for each in printed if each]
    if (common := common_currency(*named)) is None:
        disagreements.append(subject)
        return named[0]
    return common


def distinct_prices(prices: Iterable[Price], disagreements: list[str]) -> tuple[Price, ...]:
    """One price for each SKU. A blank gives way to a figure; two figures that differ are a disagreement."""
    by_sku: dict[str, Price] = {}
    for new in prices:
        if (kept := by_sku.setdefault(new.sku.casefold(), new)) is new:
            continue
        for field in ("protected_price", "list_price"):
            if getattr(kept, field) is None:
                kept = by_sku[new.sku.casefold()] = replace(kept, **{field: getattr(new, field)})
            elif getattr(new, field) not in (None, getattr(kept, field)):
                disagreements.append(f"the {field.replace('_', ' ')} of {kept.sku}")
    return tuple(by_sku.values())


def with_given_settings(printed: PrintedRecord, options: IntakeOptions) -> PrintedRecord:
    if not printed.term or not (options.convention or options.rounding or options.price_period_months):
        return printed
    return replace(
        printed,
        convention=printed.convention or options.convention,
        rounding=printed.rounding or options.rounding,
        price_period_months=printed.price_period_months or options.price_period_months,
    )
