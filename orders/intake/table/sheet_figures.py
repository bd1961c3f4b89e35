"""The figures on another sheet's rows. Each repeats one of the lines' or holds the order."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.accounting.agreements import heads_agreements
from orders.intake.accounting.instalments import names_payments
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.reasons import (
    DOES_NOT_ADD_UP,
    NOT_A_LINE,
    UNKNOWN_STATUS,
)
from orders.intake.accounting.sifting import is_the_orders_total
from orders.intake.accounting.stamps import CALLED_OFF, names_the_called_off
from orders.intake.accounting.statuses import against_the_status
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_ODD_ROWS
from orders.intake.table.cells import cells_of
from orders.intake.table.headers import Header
from orders.intake.table.remainder import Remainder
from orders.intake.table.rows import Table
from orders.intake.table.sheet_holds import SHEET_ADVICE, hold_on_sheet
from orders.intake.table.survey import is_written_date
from orders.intake.values.text import squash, tidy

_OF_THIS_ORDER = re.compile(r"(?i)\bthis (?:order|quote)\b")
_SUM_OF = re.compile(r"(?i)^sum of ")  # a pivot table's


def account_for_rows(table: Table, header: Header | None, remainder: Remainder, *, named_only: bool) -> None:
    """With `named_only`, a row counts only if it names one of the orders, or says "this order"."""
    options = remainder.survey.options
    harmless, titles = set(map(squash, options.harmless)) - {""}, dict[int, str]()
    is_off = names_the_called_off(table.sheet)
    payments: dict[str, list[tuple[Entry, str]]] = defaultdict(list)  # by order
    summaries: dict[str, list[tuple[list[Entry], str]]] = defaultdict(list)  # likewise
    for count, row in enumerate(table.rows()):
        if count == MAX_ODD_ROWS:
            raise Unreadable(f"the sheet {quoted(table.sheet)} has more than {MAX_ODD_ROWS:,} rows, which is the limit")
        filled = {place: text for place, cell in enumerate(row.cells) if (text := tidy(cell))}
        order = remainder.order_named(list(filled.values()))
        figures = {at: entry for at, text in filled.items() if (entry := lone_figure("", text))}
        words = {at: text for at, text in filled.items() if at not in figures}
        if header and row.number > header.row.number:
            if not order and any(map(str.isdigit, cells_of(row, header, options).get("order", ""))):
                continue  # a line of another order
            figures = {at: entry for at, entry in figures.items() if at == header.places["extended"]}
        elif not figures and not order and len(words) > 1:
            titles = {at: _SUM_OF.sub("", title) for at, title in words.items()}
        if order or not named_only or any(map(_OF_THIS_ORDER.search, words.values())):
            entries = {
                at: entry._replace(label=_label(titles.get(at, ""), words, at))
                for at, entry in figures.items()
                if squash(titles.get(at, "")) not in harmless and not remainder.order_named([filled[at]])
            }
            text = "\t".join(filled.values())
            statuses = ((titles[at], cell) for at, cell in words.items() if at in titles and not named_only)
            if order and (why := CALLED_OFF if is_off else _against_the_statuses(statuses, harmless, titles.values())):
                remainder.post(order, partial(Ledger.hold, text=f"Sheet {table.sheet}: {text}", why=why))
            if words:
                remainder.post(order, partial(Ledger.row, text="\t".join(words.values()), is_listed=False))
            if len(cells := list(filled.values())) == 2 and heads_agreements(cells[0]):
                remainder.post(order, partial(Ledger.agreement, title=cells[0].rstrip(":"), cell=cells[1]))
            sums = [at for at, each in entries.items() if each.meaning is not Meaning.REFERENCE]
            if _is_the_total(sums, words) and len(remainder.survey.last_rows) == 1:
                said = "\t".join(cell for at, cell in filled.items() if at in words or at in sums)
                remainder.post(order, partial(Ledger.row, text=said, is_listed=False))
            charges = _charges(list(entries.values()))
            if charges and not header and (payment := _payment(charges, words, (table.sheet, *titles.values()))):
                payments[order].append((payment, text))
            elif charges:
                remainder.post(order, partial(_enter, sheet=table.sheet, text=text, charges=charges))
                summaries[order].append((charges, text))
    for order, (first, *more) in summaries.items():
        if not (more or header) and (order or len(remainder.survey.last_rows) == 1):
            remainder.post(order, partial(_enter_summary, table.sheet, *first))
    for order, parts in payments.items():
        remainder.post(order, partial(_enter_payments, sheet=table.sheet, parts=parts))


def _against_the_statuses(cells: Iterable[tuple[str, str]], harmless: set[str], titles: Iterable[str]) -> str:
    """Each cell is given with its header. The lines are not known yet, so a reason may be a reduction's."""
    for title, cell in cells:
        if squash(title) not in harmless and (why := against_the_status(title, cell, is_a_reduction=True)):
            if why == UNKNOWN_STATUS and "approver" in map(squash, titles):  # it is one step's, such as Skipped
                continue
            advice = SHEET_ADVICE.replace("sheet", "column").format(quoted(title, 200))
            return f"{why} {advice}" if why == UNKNOWN_STATUS else CALLED_OFF
    return ""


def _label(title: str, words: dict[int, str], place: int) -> str:
    """The column's header, or the row's own label where that says more. A sheet may be laid out either way."""
    own = next((text for at, text in reversed(words.items()) if at < place), "")
    if _OF_THIS_ORDER.search(own):
        return own
    if meaning_of(title) is Meaning.INFORMATION:
        return title
    is_telling = len(words) == 1 and meaning_of(own) in (Meaning.CHARGE, Meaning.DISCOUNT)
    is_telling |= meaning_of(own) is Meaning.TOTAL and meaning_of(title) is Meaning.CHARGE  # which may be a firm's name
    return own if is_telling or meaning_of(title) is Meaning.UNKNOWN else title


def _is_the_total(sums: list[int], words: dict[int, str]) -> bool:
    """A row such as Total and a figure must be the whole sum, and not just one of the lines'."""
    return len(sums) == 1 and [meaning_of(text) for text in words.values()] == [Meaning.TOTAL]


def _charges(entries: list[Entry]) -> list[Entry]:
    """Beside an amount of tax, a percentage is its rate."""
    is_taxed = any(entry.meaning is Meaning.TAX and not entry.is_percent for entry in entries)
    return [each for each in entries if _could_charge(each) and not (is_taxed and _is_a_share(each))]


def _is_a_share(entry: Entry) -> bool:
    return (entry.is_percent or "%" in entry.label) and entry.meaning not in (Meaning.CHARGE, Meaning.DISCOUNT)


def _payment(charges: list[Entry], words: dict[int, str], titles: Iterable[str]) -> Entry | None:
    """The row's one amount, on a sheet of payments, unless the row names a total or a charge."""
    amounts = [entry for entry in charges if not _is_a_share(entry)]
    if len(amounts) != 1 or amounts[0].meaning in (Meaning.CHARGE, Meaning.DISCOUNT):
        return None
    is_plain = all(meaning_of(text) in (Meaning.UNKNOWN, Meaning.REFERENCE) for text in words.values())
    return amounts[0] if is_plain and any(map(names_payments, titles)) else None


def _enter_payments(ledger: Ledger, sheet: str, parts: list[tuple[Entry, str]]) -> None:
    """Rows that are not each dated, or that name a product, may only repeat the lines' figures."""

    def compare() -> None:
        skus, rows = {line.sku for line in ledger.order.lines}, [text.split("\t") for _, text in parts]
        is_dated = all(any(map(is_written_date, cells)) and skus.isdisjoint(cells) for cells in rows)
        if len(parts) > 1 and (is_dated or ledger.is_paid_by([entry.value for entry, _ in parts])):
            ledger.payments(parts, f" {SHEET_ADVICE.format(quoted(sheet, 200))}")
        else:
            for entry, text in parts:
                _enter(ledger, sheet, text, [entry])

    ledger.once_taxed.append(compare)


def _could_charge(entry: Entry) -> bool:
    if entry.meaning in (Meaning.INFORMATION, Meaning.TAX) or not entry.value:
        return False
    if entry.meaning is Meaning.DISCOUNT:  # a workbook keeps 10% as 0.1
        return True
    if entry.meaning is Meaning.REFERENCE and not entry.figure.currency and abs(entry.value) < 10:  # such as a factor
        return False
    return entry.is_money or (entry.meaning is not Meaning.REFERENCE and (entry.is_percent or abs(entry.value) >= 10))


def _enter(ledger: Ledger, sheet: str, text: str, charges: list[Entry]) -> None:
    for entry in charges:
        if entry.meaning is Meaning.CHARGE or not ledger.repeats(entry):
            hold_on_sheet(ledger, sheet, text, NOT_A_LINE)
        elif ledger.order.lines and is_the_orders_total(entry) and not ledger.is_paid_by([entry.value]):
            hold_on_sheet(ledger, sheet, text, DOES_NOT_ADD_UP)
        elif ledger.order.lines:
            ledger.currency(entry.figure.currency, text)


def _enter_summary(sheet: str, charges: list[Entry], text: str, ledger: Ledger) -> None:
    """An order's only row on a sheet gives its whole total, unless it names one of its products."""

    def compare() -> None:
        totals = [each.value for each in charges if each.meaning is Meaning.TOTAL]
        if totals and not any(ledger.is_paid_by([each]) for each in totals):
            hold_on_sheet(ledger, sheet, text, DOES_NOT_ADD_UP)

    names = {squash(name) for line in ledger.order.lines for name in (line.sku, line.item, line.group) if name}
    if names and names.isdisjoint(map(squash, text.split("\t"))):
        ledger.once_taxed.append(compare)
