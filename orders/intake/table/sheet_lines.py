"""The products and dates that another sheet repeats, against the lines' own."""

import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.accounting.labels import UNITS, Meaning, may_name_a_start, may_name_an_end, meaning_of
from orders.intake.accounting.mentions import lone_figure
from orders.intake.accounting.reasons import (
    ANOTHER_END,
    ANOTHER_QUANTITY,
    ANOTHER_START,
    NOT_A_LINE,
)
from orders.intake.accounting.steps import counts_in_force
from orders.intake.errors import quoted
from orders.intake.table.cells import cells_of
from orders.intake.table.headers import Header
from orders.intake.table.remainder import Remainder
from orders.intake.table.rows import Table
from orders.intake.table.sheet_holds import SHEET_ADVICE, hold_on_sheet
from orders.intake.values.dates import parse_date
from orders.intake.values.text import squash, tidy

_ORDERED = re.compile(r"(?i)ordered|add|extra|services")
_OF_STEPS = re.compile(r"(?i)ramp|phase|step|year|add|extra")
_HEADS_GOODS = re.compile(r"(?i)(?:service|add-?on|module|deliverable|extra|option)s?(?: name)?")


def compare_products(table: Table, header: Header, remainder: Remainder) -> None:
    """A product with a quantity is ordered, though it has only a list price or none."""
    named = [header.places[field] for field in ("sku", "item") if field in header.places]
    named += (at for at, title in enumerate(header.row.cells) if _HEADS_GOODS.fullmatch(tidy(title)))
    counts: dict[tuple[str, str], list[tuple[Decimal, list[str]]]] = defaultdict(list)
    for row in table.rows():
        cells = cells_of(row, header, remainder.survey.options)
        count, filled = lone_figure("", cells.get("quantity", "")), list(filter(None, map(tidy, row.cells)))
        order = remainder.order_named(filled)
        sku = next((text for at in named if at < len(row.cells) and (text := tidy(row.cells[at]))), "")
        if count and count.value and sku and (order or not cells.get("order")):
            remainder.post(order, partial(_enter_product, table.sheet, filled, sku))
            counts[order, sku].append((abs(count.value), filled))
    for (order, sku), rows in counts.items():
        if order or _OF_STEPS.search(table.sheet):  # else it may count what is held
            remainder.post(order, partial(_enter_counts, table.sheet, sku, rows))


def _enter_product(sheet: str, cells: list[str], sku: str, ledger: Ledger) -> None:
    names = {_without_units(name) for line in ledger.order.lines for name in (line.sku, line.item) if name}
    is_known = _without_units(sku) in names
    is_missing = not is_known if names else bool(_ORDERED.search(sheet))  # a whole file's ledger has no lines
    if is_missing and meaning_of(sku) not in (Meaning.TOTAL, Meaning.SUBTOTAL):
        hold_on_sheet(ledger, sheet, "\t".join(cells), NOT_A_LINE)


def _enter_counts(sheet: str, sku: str, rows: list[tuple[Decimal, list[str]]], ledger: Ledger) -> None:
    """Each is a line's, or together they are, as when it is split by site."""
    lines = [line for line in ledger.order.lines if sku in (line.sku, line.item)]
    own = set(map(abs, counts_in_force(lines) | {sum((line.quantity for line in lines), Decimal(0))}))
    if lines and sum(count for count, _ in rows) not in own:
        for cells in (cells for count, cells in rows if count not in own):
            hold_on_sheet(ledger, sheet, "\t".join(cells), ANOTHER_QUANTITY)


def _without_units(name: str) -> str:
    return "".join(word for word in map(squash, name.split()) if word not in UNITS)


def compare_dates(table: Table, header: Header, remainder: Remainder) -> None:
    """A row that names an order, or repeats one of its lines, must have that line's dates."""
    is_start = {at: True for at, title in enumerate(header.row.cells) if may_name_a_start(title)}
    is_start |= {at: False for at, title in enumerate(header.row.cells) if may_name_an_end(title)}
    is_start |= {header.places[f]: f == "service_start" for f in ("service_start", "coterm_end") if f in header.places}
    is_sole = len(remainder.survey.last_rows) == 1 and "order" not in header.places
    for row in table.rows() if is_start else ():
        cells = list(map(tidy, row.cells))
        order = remainder.order_named(list(filter(None, cells)))
        if order or (is_sole and "extended" in header.places and not remainder.survey.options.sheet):
            for at in is_start:
                if at < len(cells) and (written := parse_date(cells[at])):
                    days = set(written.days.values())
                    remainder.post(order, partial(_enter_date, table.sheet, cells, days, is_start[at]))


def _enter_date(sheet: str, cells: list[str], days: set[date], is_start: bool, ledger: Ledger) -> None:
    lines = [line for line in ledger.order.lines if line.sku in cells] or ledger.order.lines
    own = {day for line in lines if (day := line.service_start if is_start else line.coterm_end)}
    if own and days.isdisjoint(own if is_start else own | {day + timedelta(1) for day in own}):  # it may be exclusive
        why = ANOTHER_START if is_start else ANOTHER_END
        ledger.hold("\t".join(cells), f"on the sheet {quoted(sheet)} {why} {SHEET_ADVICE.format(quoted(sheet, 200))}")
