"""All that a form holds beside its lines and the values that are read, entered in the order's ledger."""

import re
from collections.abc import Mapping
from dataclasses import replace

from orders.intake.accounting import Ledger
from orders.intake.accounting.findings import SetAside
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.accounting.pieces import cells_in
from orders.intake.accounting.reasons import NOT_A_LINE
from orders.intake.accounting.row_shapes import is_entry
from orders.intake.accounting.stamps import CALLED_OFF, stamps_in
from orders.intake.accounting.statuses import is_refusal
from orders.intake.form.columns import USUAL_COLUMNS, split_row
from orders.intake.form.lines import LinesPanel
from orders.intake.form.panels import HEADER, NOTES, SIGN_OFF, TERM, Form, Row
from orders.intake.form.schedule import SchedulePanel
from orders.intake.values.figures import parse_figure
from orders.intake.values.text import is_blank
from rulebook.engine.facts import Order

_KEYS = ("order", "agreement", "order_date", "term", "initial_term")
_OUR_HEADINGS = frozenset(
    {"ORDER HEADER", "SUBSCRIPTION TERM RECORD", "PRICE SCHEDULE", "ADD-ON LINES", "SALES NOTES", "END OF ORDER"}
)
_OF_THE_PRICES = re.compile(r"\s*(?:Less|(?:All p|Unit p|P)ric(?:es?|ing))\b")  # starts afresh under a narrative
_ORDER_TYPE = re.compile(
    r"(?i)\W*(?:(?:\w+ )?type\W+(?:\w+ )?(?=renewal)|(?:order |document |amendment )?type\W+(?:\w+ )?)"
    r"(renewal|reduction|credit|cancellation)\b.*"
)
_SHORT_LINE = re.compile(
    r"\s*\d{1,3}\s+[A-Z][A-Z\d-]+(?:\s{2,}|\t)(?:.{0,80}(?:\s{2}|\t))?\d+(?:\s{2,}|\t)\d[\d,.]*\s*"
)
_APPROVED = re.compile(r"(?i)(?<!not )approved")
_BARE = re.compile(r"[\w/.-]+|[\d/-]+ to [\d/-]+")  # a number or dates alone, which leave nothing to account for


def account_for_form(
    order: Order, form: Form, text: str, values: Mapping[str, Row], lines: LinesPanel, schedule: SchedulePanel
) -> tuple[Order, SetAside]:
    """`text` is the whole form's. `values` are those read from the header and the term record."""
    for found in filter(None, (_ORDER_TYPE.fullmatch(row.text) for row in form.panels.get(HEADER, ()))):
        order = replace(order, order_type=found[1].capitalize())
    ledger, read = Ledger(order), {row.number for row in values.values()}
    bare = {row.number: row.text for field in _KEYS if (row := values.get(field)) and _BARE.fullmatch(row.text)}
    for row in form.titles:
        if row.text not in _OUR_HEADINGS:
            ledger.row(row.text, is_listed=False)
    labelled = (*form.panels.get(HEADER, ()), *form.panels.get(TERM, ()))
    for row in labelled:
        if row.number in bare and row.text.endswith(bare[row.number]):
            continue
        if row.number in read and "currency" not in row.text.lower().split()[:1]:
            ledger.remark(" ".join(row.text.split()))
    unread = [row for row in labelled if row.number not in read]
    for rows in (form.loose, unread, schedule.others, lines.others, form.panels.get(SIGN_OFF, ()), form.after):
        ledger.rows(row.text for row in rows)
    ledger.rows((row.text for row in lines.entries), among_lines=True)
    for _, cells in schedule.prices:
        if charge := _as_a_charge(cells):
            ledger.row(charge, among_lines=True)
    for line in order.lines:
        ledger.remark_on(line, line.narrative)
    for row in (row for found in lines.lines for row in found.wrapped):
        if _OF_THE_PRICES.match(row.text):
            ledger.notes(row.text.strip())
    for row in (*lines.others, *lines.entries):
        ledger.sum_row(row.text, row.number)
        ledger.heading(row.text, (line for line in order.lines if line.source_row > row.number))
    _account_for_notes(ledger, form.panels.get(NOTES, []))
    if lines.total and (total := parse_figure(lines.total.text)) and not order.disagreements:
        ledger.currency(total.currency, f"Total {lines.total.text}")
    for stamp in stamps_in(text):
        if not stamp.islower() and not is_line(Row(0, stamp)):  # a sentence may wrap at "cancelled"
            ledger.hold(stamp, CALLED_OFF)
    for row in form.panels.get(SIGN_OFF, ()):
        if any(map(is_refusal, cells_in(row.text)[1:])) and not _APPROVED.search(row.text):
            ledger.hold(row.text, CALLED_OFF)
    for row in (*unread, *lines.others, *lines.entries, *form.loose, *form.after):
        ledger.count(row.text)
    ledger.name_the_customer()
    ledger.date_the_prices()
    return ledger.close()


def is_line(row: Row) -> bool:
    return row.text.lstrip(" \t|#")[:1].isdigit() and split_row(row.text, USUAL_COLUMNS) is not None


def _as_a_charge(cells: Mapping[str, str]) -> str:
    """The row of a schedule, if its one figure stands beside words for a total or a fee, and no SKU."""
    prices = [text for name in ("protected_price", "list_price") if not is_blank(text := cells.get(name, ""))]
    if len(prices) != 1:
        return ""
    meaning = meaning_of(label := f"{cells['sku']} {cells['item']}")
    is_a_fee = meaning in (Meaning.CHARGE, Meaning.DISCOUNT) and cells["sku"].istitle()
    return f"{label}\t{prices[0]}" if is_a_fee or meaning in (Meaning.TOTAL, Meaning.SUBTOTAL) else ""


def _account_for_notes(ledger: Ledger, rows: list[Row]) -> None:
    """Notes are prose. A row among them that is laid out as a line or an entry is not."""
    above, prose = "", []
    for row in rows:
        if is_line(row) or _SHORT_LINE.fullmatch(row.text):
            ledger.hold(row.text, NOT_A_LINE)
        elif is_entry(row.text, above):
            ledger.row(row.text, is_listed=False)
        else:
            prose.append(row.text.strip())
        above = row.text
    ledger.notes(" ".join(" ".join(prose).split()))
