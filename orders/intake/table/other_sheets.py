"""A workbook's other sheets, hidden ones too. A figure there repeats one of the lines' or holds the order."""

import re
from functools import partial

from orders.intake.accounting import Ledger, OtherColumns
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.accounting.ledger import NOT_A_LINE
from orders.intake.accounting.mentions import Entry, currencies_in, lone_figure
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_ODD_ROWS
from orders.intake.table.cells import cells_of
from orders.intake.table.headers import Header
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.table.rows import Table, TableRow
from orders.intake.values.text import squash, tidy

_LOOK_UP = re.compile(
    r"(?i)price|pricing|rate|catalog|product|sku|look.?up|list|schedule|subscription|entitlement|tier|clause|exception"
)
_ADVICE = "(if the sheet is harmless, add harmless = [{}] to the mapping, or its name to COTERM_HARMLESS_COLUMNS)"


def account_for_sheet(table: Table, header: Header, remainder: Remainder) -> None:
    """`header` is the row that comes nearest to one of lines."""
    name, options = f"Sheet {quoted(table.sheet, 200)}", remainder.survey.options
    has_lines = {"quantity", "extended"} <= header.places.keys()
    if squash(table.sheet) in map(squash, options.harmless):
        why = "the desk named it as harmless"
    elif _LOOK_UP.search(table.sheet) and "extended" not in header.places and meaning_of(table.sheet) != Meaning.CHARGE:
        why = "it is a list of prices or records"
    else:
        why = "its figures were compared with the lines"
        _account_for_rows(table, header if has_lines else None, remainder)
    remainder.post(EVERY_ORDER, partial(Ledger.set_aside, text=name, why=why))


def _account_for_rows(table: Table, header: Header | None, remainder: Remainder) -> None:
    titles: list[str] = []
    columns = OtherColumns({}, prices_are_net=False)
    for count, row in enumerate(table.rows()):
        if count == MAX_ODD_ROWS:
            raise Unreadable(f"the sheet {quoted(table.sheet)} has more than {MAX_ODD_ROWS:,} rows, which is the limit")
        texts = [tidy(cell) for cell in row.cells]
        order = remainder.order_named([text for text in texts if text])
        figures = {at: entry for at, text in enumerate(texts) if (entry := lone_figure("", text))}
        if header and row.number >= header.row.number:
            if row.number == header.row.number or not order and _is_anothers(row, header, remainder):
                continue
            figures = {at: entry for at, entry in figures.items() if at == header.places["extended"]}
        elif not figures and not order and sum(map(bool, texts)) > 1:
            titles = texts
            columns = OtherColumns(dict(enumerate(titles)), remainder.survey.options.harmless, prices_are_net=False)
        if order or not remainder.survey.options.sheet:
            charges = [
                entry._replace(label=titles[at] if at < len(titles) and titles[at] else _label(texts[:at]))
                for at, entry in figures.items()
                if columns.could_charge(at) and remainder.order_named([texts[at]]) == EVERY_ORDER
            ]
            remainder.post(order, partial(_enter, sheet=table.sheet, texts=texts, charges=charges))


def _is_anothers(row: TableRow, header: Header, remainder: Remainder) -> bool:
    return any(map(str.isdigit, cells_of(row, header, remainder.survey.options).get("order", "")))


def _label(texts: list[str]) -> str:
    return next((text for text in reversed(texts) if text and not lone_figure("", text)), "")


def _enter(ledger: Ledger, sheet: str, texts: list[str], charges: list[Entry]) -> None:
    row = "\t".join(filter(None, texts))
    words = [text for text in texts if text and not lone_figure("", text)]
    is_charge = any(meaning_of(text) is Meaning.CHARGE for text in words if len(text) < 40)
    for entry in charges:
        if entry.meaning in (Meaning.INFORMATION, Meaning.TAX) or not entry.value:
            continue
        if not entry.is_money and (entry.meaning is Meaning.REFERENCE or (entry.value < 10 and not entry.is_percent)):
            continue
        if not ledger.repeats(entry) or (is_charge and len(words) < 3):
            ledger.hold(row, f"on the sheet {quoted(sheet)} {NOT_A_LINE} {_ADVICE.format(quoted(sheet, 200))}")
    for text in words:
        ledger.row(text, is_listed=False)


def account_for_margins(remainder: Remainder) -> None:
    """The name, comments, text boxes, and printed head and foot of the sheet of lines."""
    survey, table = remainder.survey, remainder.survey.table
    if currencies := currencies_in(table.sheet, is_heading=True):
        remainder.post(EVERY_ORDER, partial(Ledger.currency, currency=currencies[0], text=f"Sheet {table.sheet}"))
    for row, text in table.margins():
        if survey.header.row.number < row <= survey.last_line and row not in survey.not_lines:
            remainder.spills[row].append(tidy(text))
        else:
            remainder.post(remainder.order_named([text]), partial(Ledger.rows, texts=text.split("\n")))
