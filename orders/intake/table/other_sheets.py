"""A workbook's other sheets, hidden ones too. A figure there repeats one of the lines' or holds the order."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from itertools import islice

from orders.intake.accounting import Ledger
from orders.intake.accounting.agreements import heads_agreements
from orders.intake.accounting.instalments import names_payments
from orders.intake.accounting.labels import UNITS, Meaning, may_name_a_start, may_name_an_end, meaning_of
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.reasons import (
    ANOTHER_END,
    ANOTHER_START,
    DOES_NOT_ADD_UP,
    NOT_A_LINE,
    UNKNOWN_STATUS,
)
from orders.intake.accounting.sifting import is_the_orders_total
from orders.intake.accounting.statuses import against_the_status
from orders.intake.accounting.terms import CALLED_OFF, names_the_called_off
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_ODD_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.table.cells import cells_of
from orders.intake.table.headers import Header, best_header
from orders.intake.table.record_layouts import EXCEPTIONS, RECORD_LAYOUTS
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.table.rows import Table
from orders.intake.table.runs import account_for_runs
from orders.intake.table.survey import is_written_date
from orders.intake.values.dates import parse_date
from orders.intake.values.text import squash, tidy

_LOOK_UP = re.compile(
    r"(?i)price|pricing|rate|catalog|product|sku|look.?up|list|schedule|subscription|entitlement|tier|clause|exception"
)
_ORDERED = re.compile(r"(?i)ordered|add|extra|services")
_HEADS_GOODS = re.compile(r"(?i)(?:service|add-?on|module|deliverable|extra|option)s?(?: name)?")
_OF_THIS_ORDER = re.compile(r"(?i)\bthis (?:order|quote)\b")
_SUM_OF = re.compile(r"(?i)^sum of ")  # a pivot table's
_ADVICE = "(if the sheet is harmless, add harmless = [{}] to the mapping, or its name to COTERM_HARMLESS_COLUMNS)"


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
    is_look_up = records or (_LOOK_UP.search(table.sheet) and "extended" not in header.places)
    if squash(table.sheet) in map(squash, options.harmless):
        why = "the desk named it as harmless"
    elif is_look_up and meaning_of(table.sheet) != Meaning.CHARGE:
        why = "it is a list of prices or records"
        if records != EXCEPTIONS.name and "exception" not in table.sheet.lower():  # an approved price names its order
            _account_for_rows(table, None, remainder, named_only=True)
            _account_for_margins(table, remainder, named_only=True)
    else:
        why = "its figures were compared with the lines"
        _account_for_rows(table, header if has_lines else None, remainder, named_only=bool(options.sheet))
        _account_for_margins(table, remainder, named_only=bool(options.sheet))
        _compare_dates(table, header, remainder)
        if not (has_lines or options.sheet or "order" in header.places):
            account_for_runs(islice(table.rows(), MAX_ODD_ROWS), remainder)
        if "quantity" in header.places and not (has_lines or options.sheet):
            _compare_products(table, header, remainder)
    remainder.post(EVERY_ORDER, partial(Ledger.set_aside, text=name, why=why))


def _account_for_rows(table: Table, header: Header | None, remainder: Remainder, *, named_only: bool) -> None:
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


def _account_for_margins(table: Table, remainder: Remainder, *, named_only: bool) -> None:
    """A comment is on the order that it names, or else that its row does."""
    margins = list(table.margins())
    pinned = {row for row, _ in margins} - {0}
    rows = {row.number: row.cells for row in (table.rows() if pinned else ()) if row.number in pinned}
    for row, text in margins:
        order = remainder.order_named([text]) or remainder.order_named(list(map(tidy, rows.get(row, ()))))
        if order or not named_only:
            remainder.post(order, partial(Ledger.rows, texts=text.split("\n")))


def _against_the_statuses(cells: Iterable[tuple[str, str]], harmless: set[str], titles: Iterable[str]) -> str:
    """Each cell is given with its header. The lines are not known yet, so a reason may be a reduction's."""
    for title, cell in cells:
        if squash(title) not in harmless and (why := against_the_status(title, cell, is_a_reduction=True)):
            if why == UNKNOWN_STATUS and "approver" in map(squash, titles):  # it is one step's, such as Skipped
                continue
            advice = _ADVICE.replace("sheet", "column").format(quoted(title, 200))
            return f"{why} {advice}" if why == UNKNOWN_STATUS else CALLED_OFF
    return ""


def _compare_products(table: Table, header: Header, remainder: Remainder) -> None:
    """A product with a quantity is ordered, though it has only a list price or none."""
    named = [header.places[field] for field in ("sku", "item") if field in header.places]
    named += (at for at, title in enumerate(header.row.cells) if _HEADS_GOODS.fullmatch(tidy(title)))
    for row in table.rows():
        cells = cells_of(row, header, remainder.survey.options)
        count, filled = lone_figure("", cells.get("quantity", "")), list(filter(None, map(tidy, row.cells)))
        order = remainder.order_named(filled)
        sku = next((text for at in named if at < len(row.cells) and (text := tidy(row.cells[at]))), "")
        if count and count.value and sku and (order or not cells.get("order")):
            remainder.post(order, partial(_enter_product, table.sheet, filled, sku))


def _enter_product(sheet: str, cells: list[str], sku: str, ledger: Ledger) -> None:
    names = {_without_units(name) for line in ledger.order.lines for name in (line.sku, line.item) if name}
    is_known = _without_units(sku) in names
    is_missing = not is_known if names else bool(_ORDERED.search(sheet))  # a whole file's ledger has no lines
    if is_missing and meaning_of(sku) not in (Meaning.TOTAL, Meaning.SUBTOTAL):
        _hold(ledger, sheet, "\t".join(cells), NOT_A_LINE)


def _without_units(name: str) -> str:
    return "".join(word for word in map(squash, name.split()) if word not in UNITS)


def _compare_dates(table: Table, header: Header, remainder: Remainder) -> None:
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
        ledger.hold("\t".join(cells), f"on the sheet {quoted(sheet)} {why} {_ADVICE.format(quoted(sheet, 200))}")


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
            ledger.payments(parts, f" {_ADVICE.format(quoted(sheet, 200))}")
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
            _hold(ledger, sheet, text, NOT_A_LINE)
        elif ledger.order.lines and is_the_orders_total(entry) and not ledger.is_paid_by([entry.value]):
            _hold(ledger, sheet, text, DOES_NOT_ADD_UP)
        elif ledger.order.lines:
            ledger.currency(entry.figure.currency, text)


def _enter_summary(sheet: str, charges: list[Entry], text: str, ledger: Ledger) -> None:
    """An order's only row on a sheet gives its whole total, unless it names one of its products."""

    def compare() -> None:
        totals = [each.value for each in charges if each.meaning is Meaning.TOTAL]
        if totals and not any(ledger.is_paid_by([each]) for each in totals):
            _hold(ledger, sheet, text, DOES_NOT_ADD_UP)

    names = {squash(name) for line in ledger.order.lines for name in (line.sku, line.item, line.group) if name}
    if names and names.isdisjoint(map(squash, text.split("\t"))):
        ledger.once_taxed.append(compare)


def _hold(ledger: Ledger, sheet: str, text: str, why: str) -> None:
    ledger.hold(text, f"on the sheet {quoted(sheet)} {why} {_ADVICE.format(quoted(sheet, 200))}")
