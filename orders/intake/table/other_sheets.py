"""A workbook's other sheets, hidden ones too: what each is, and so how it is accounted for."""

import re
from functools import partial
from itertools import islice

from orders.intake.accounting import Ledger
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.errors import quoted
from orders.intake.limits import MAX_ODD_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.table.headers import Header, best_header
from orders.intake.table.record_layouts import EXCEPTIONS, RECORD_LAYOUTS
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.table.rows import Table
from orders.intake.table.runs import account_for_runs
from orders.intake.table.sheet_figures import account_for_rows
from orders.intake.table.sheet_lines import compare_dates, compare_products
from orders.intake.values.text import squash, tidy

_LOOK_UP = re.compile(
    r"(?i)price|pricing|rate|catalog|product|sku|look.?up|list|schedule|subscription|entitlement|tier|clause|exception"
)
_ADDED = re.compile(r"(?i)\b(?:add(?!ress)|extra|late\b|new\b|more\b|upsell|missed)")


def kind_of_records(table: Table, header: Header, options: IntakeOptions) -> str:
    """By its headers; blank if it is none, or may be lines that lack a column."""
    found = None if "extended" in header.places else best_header(table.rows(), RECORD_LAYOUTS, options)
    if not found or found.problem or ("order" in header.places and "order" not in found.places):
        return ""
    return found.layout.name


def account_for_sheet(table: Table, header: Header, records: str, remainder: Remainder) -> None:
    """`header` is the row that comes nearest to one of lines, and `records` its kind, if it holds records."""
    name, options = f"Sheet {quoted(table.sheet, 200)}", remainder.survey.options
    has_lines = {"quantity", "extended"} <= header.places.keys()
    if squash(table.sheet) in map(squash, options.harmless):
        why = "the desk named it as harmless"
    elif _is_a_look_up(table.sheet, header, records):
        why = "it is a list of prices or records"
        if records != EXCEPTIONS.name and "exception" not in table.sheet.lower():  # an approved price names its order
            account_for_rows(table, None, remainder, named_only=True)
            _account_for_margins(table, remainder, named_only=True)
    else:
        why = "its figures were compared with the lines"
        account_for_rows(table, header if has_lines else None, remainder, named_only=bool(options.sheet))
        _account_for_margins(table, remainder, named_only=bool(options.sheet))
        compare_dates(table, header, remainder)
        if not (has_lines or options.sheet or "order" in header.places):
            account_for_runs(islice(table.rows(), MAX_ODD_ROWS), remainder)
        if "quantity" in header.places and not (has_lines or options.sheet):
            compare_products(table, header, remainder)
    remainder.post(EVERY_ORDER, partial(Ledger.set_aside, text=name, why=why))


def _is_a_look_up(sheet: str, header: Header, records: str) -> bool:
    """A list has no total for a quantity, and a list of what is held is not called an addition."""
    if meaning_of(sheet) is Meaning.CHARGE:
        return False
    if not _LOOK_UP.search(sheet):
        return bool(records) and not ("quantity" in header.places and _ADDED.search(sheet))
    is_totalled = "quantity" in header.places and Meaning.TOTAL in map(meaning_of, header.row.cells)
    is_totalled &= not re.search(r"(?i)subscription|entitlement", sheet)
    return bool(records) or not ("extended" in header.places or is_totalled)


def _account_for_margins(table: Table, remainder: Remainder, *, named_only: bool) -> None:
    """A comment is on the order that it names, or else that its row does."""
    margins = list(table.margins())
    pinned = {row for row, _ in margins} - {0}
    rows = {row.number: row.cells for row in (table.rows() if pinned else ()) if row.number in pinned}
    for row, text in margins:
        order = remainder.order_named([text]) or remainder.order_named(list(map(tidy, rows.get(row, ()))))
        if order or not named_only:
            remainder.post(order, partial(Ledger.rows, texts=text.split("\n")))
