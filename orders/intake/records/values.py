"""One row's cells to typed values. Whether they make a valid record is the rulebook's to say."""

import re
from decimal import Decimal
from typing import Any

from orders.intake.errors import Unreadable, quoted
from orders.intake.table.cells import day_in, truth
from orders.intake.table.headers import Header
from orders.intake.table.layouts import CANONICAL
from orders.intake.values import cells as read
from orders.intake.values.figures import common_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, squash
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.facts import Charge, Reductions

DATES = (
    *("term_start", "term_end", "effective_from", "start", "end", "terminated", "available_on", "price_from"),
    *("segment_start", "segment_end", "expires_on", "charged_from", "ends_on", "approved_on"),
)
_PRICES = ("protected_price", "list_price", "unit_price", "net_price", "tolerance")
_PERCENTS = ("discount_pct", "partner_discount_pct", "reduction_limit_pct", "percent")
_NUMBERS = ("quantity", "segment_quantity", "max_quantity", "from_quantity", "upper_bound", "factor", "version")
_FLAGS = ("withdrawn", "evergreen", "bundled", "active", "book_active")
_WORDS = {squash(word): str(word) for word in (*Charge, *Reductions, "volume", "graduated", "holding", "order")}
_WORDS |= {"range": "volume", "slab": "graduated"}  # as CPQ calls them
_SALESFORCE_PRODUCT_ID = re.compile(r"01t[0-9A-Za-z]{12}(?:[0-9A-Za-z]{3})?")
_STORED_PLACES = 6


def observe(cells: dict[str, str], row: int, notation: Notation) -> None:
    for field, text in cells.items():
        if field in DATES:
            notation.observe_date(text, row)
        elif field in (*_PRICES, *_PERCENTS, *_NUMBERS):
            notation.observe_figure(field, read.without_percent(text))


def values_of(cells: dict[str, str], required: set[str], header: Header, notation: Notation) -> dict[str, Any]:
    values: dict[str, Any] = {}
    currencies = []
    for field, text in cells.items():
        if field in _PRICES and (field in required or not is_blank(text)):
            price, currency = notation.amount(field, text)
            values[field] = price if header.profile == CANONICAL else _without_float_noise(price)
            currencies.append(currency)
        elif field in required or not is_blank(text):
            values[field] = _value(field, cells, header, notation)
    if (common := common_currency(values.get("currency", ""), *currencies)) is None:
        raise Unreadable("the row's prices are in different currencies")
    return values | {"currency": common} if common else values


def possible_fractions(cells: dict[str, str], values: dict[str, Any]) -> list[str]:
    """The percentages that may have been meant as fractions, such as 0.15 for 15%."""
    small = [field for field in _PERCENTS if 0 < values.get(field, 0) < 1]
    return [field for field in small if read.without_percent(cells[field]) == cells[field]]


def _without_float_noise(figure: Decimal) -> Decimal:
    return (
        round(figure, _STORED_PLACES).normalize() + Decimal("0.00")
        if -int(figure.as_tuple().exponent) > _STORED_PLACES
        else figure
    )


def _value(field: str, cells: dict[str, str], header: Header, notation: Notation) -> Any:
    text = cells[field]
    if field in DATES:
        return day_in(cells, field, header, notation)
    if field in _PERCENTS:
        percent = notation.number(field, read.without_percent(text))
        is_vendors = header.profile != CANONICAL  # where a markup is a negative discount
        if not (is_vendors or 0 <= percent <= 100):
            raise Unreadable(f"{field} {quoted(text)} is not from 0 to 100")
        return _without_float_noise(percent) if is_vendors else percent
    if field in _NUMBERS:
        number = notation.number(field, text)
        return int(number) if number == int(number) and field in ("from_quantity", "upper_bound") else number
    if field in _FLAGS:
        if truth(text) is None:
            raise Unreadable(f"{field} {quoted(text)} is neither yes nor no")
        return truth(text)
    match field:
        case "sku" if _SALESFORCE_PRODUCT_ID.fullmatch(text):
            raise Unreadable(f"sku {quoted(text)} is a Salesforce id; export the product's Product Code")
        case "agreement" | "order" | "sku":
            return read.identifier(field, text)
        case "price_period_months":
            return read.price_period(text)
        case "line":
            return read.line_number(text)
        case "currency":
            return read.currency(text)
        case "convention":
            return convention_of(text)
        case "rounding":
            return rounding_of(text)
        case "charge" | "reductions" | "mode" | "counts":
            return _WORDS.get(squash(text), str(text))
    return str(text)
