"""The columns of a table that are not ours: each cell is harmless, agrees with its line, or holds the order."""

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from orders.intake.accounting.column_cells import (
    against_the_line,
    against_the_word,
    days_in,
    is_inside_price,
    spans_the_order,
)
from orders.intake.accounting.column_roles import (
    NO_MONEY,
    OF_THE_LINE,
    Column,
    Role,
    column_at,
    is_a_note_on_the_deal,
    is_a_reference,
    is_of_the_deal,
    is_watched,
)
from orders.intake.accounting.contradictions import version_in
from orders.intake.accounting.currency_names import currency_named
from orders.intake.accounting.labels import (
    Meaning,
    meaning_of,
    words_of,
)
from orders.intake.accounting.ledger import Ledger
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.reasons import (
    ANOTHER_END,
    ANOTHER_START,
    DOES_NOT_ADD_UP,
    NO_RESULT,
    NOT_A_LINE,
    NOT_IN_THE_PRICES,
    STILL_CHARGED,
)
from orders.intake.accounting.row_shapes import SHEET_ERROR, is_amount_as_a_date
from orders.intake.accounting.stated_days import speaks_of_a_start, tells_of_a_start
from orders.intake.accounting.statuses import STATUS, against_the_status, heads_a_choice, not_chosen
from orders.intake.accounting.totals import CENT
from orders.intake.errors import quoted
from orders.intake.values.dates import parse_date
from orders.intake.values.figures import parse_currency
from orders.intake.values.text import UNCALCULATED, is_blank, squash, tidy
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Line

LineCells = tuple[Line | None, Sequence[str]]  # a row's cells, and its line unless the row is skipped
_PLACE = re.compile(r"(?i)region|territory|market|geo|country|zone|name|book")  # where EUR is Europe
_AMOUNT = re.compile(r"[$€£]|\d[.,]\d\d(?![\d./-])")
# Columns whose amounts are part of a name, as in "Acme $5,000 upsell".
_NAME = re.compile(r"(?i)name|product|opp|deal|campaign|tier|band|segment|size|version|date|time")
_WORDS = re.compile(r"[A-Za-z]{3}\S* |% [A-Za-z]")
_TICK = re.compile(r"(?i)(?:checked|ok|okay|done|reviewed|approved|yes|no|x|tbc|tbd)\W*")
_SHARE = re.compile(r"(?i)%\W*$|percent|\bpct\b")
_IDENTIFIER = re.compile(r"0\d+|\d{7,}|\d")
_WORDED = (Role.NOTE, Role.START, Role.PROGRESS, Meaning.UNKNOWN)


class OtherColumns:
    """Made once for a table, from the headers of the columns that it does not read, by their places in a row."""

    def __init__(
        self,
        titles: Mapping[int, str],
        harmless: Collection[str] = (),
        *,
        prices_are_net: bool,
        has_tier_prices: bool = False,
    ) -> None:
        named = set(map(squash, harmless))
        self._columns = [column_at(place, tidy(title), named, prices_are_net) for place, title in titles.items()]
        self._is_discounted = prices_are_net and not has_tier_prices  # Zuora's come before any discount
        self._roles = {each.place: each.role for each in self._columns}
        self._watched = [each for each in self._columns if is_watched(each)]
        self._remarked = [each for each in self._columns if each.has_remarks]
        self._worded = [each for each in self._columns if each.role in _WORDED]
        self._referring = [each for each in self._columns if is_a_reference(each)]
        self._taxes = [each for each in self._columns if each.role is Meaning.TAX]
        self._of_the_deal = [each for each in self._columns if is_of_the_deal(each)]
        self._deal_notes = [each for each in self._columns if is_a_note_on_the_deal(each)]
        self._choices = [each for each in self._columns if each.role is not Role.NAMED and heads_a_choice(each.title)]
        self._listings = _listings(self._columns)

    def notes(self, cells: Sequence[str]) -> list[str]:
        """The row's remarks, which belong with its narrative."""
        notes = [
            text
            for column in self._worded
            if (text := _cell(cells, column)) and not lone_figure("", text) and not currency_named(text)
            if (column.role is Role.NOTE and not _TICK.fullmatch(text)) or speaks_of_a_start(text)
        ]
        for column in self._referring:
            if column.place < len(cells) and " " in (cell := cells[column.place]) and tells_of_a_start(cell):
                notes.append(tidy(cell))
        return notes

    def could_charge(self, place: int) -> bool:
        """Whether a figure in this column may be money that is asked for."""
        return self._roles.get(place) not in (Role.NAMED, Meaning.INFORMATION, Meaning.TAX, *NO_MONEY, *OF_THE_LINE)

    def is_charge(self, place: int) -> bool:
        return self._roles.get(place) is Meaning.CHARGE

    def takes_words(self, place: int) -> bool:
        """Whether it is a column of notes, or has no header."""
        return self._roles.get(place) is Role.NOTE

    def account(self, ledger: Ledger, rows: Sequence[LineCells]) -> None:
        """Enters the cells of one order's rows."""
        for column in self._taxes:
            taxes = [entry.value for _, cells in rows if (entry := _amount(cells, column))]
            for tax in {sum(taxes, Decimal(0)), *taxes[: len(set(taxes)) == 1]}:  # a line's, or the order's on each
                ledger.tax(tax)
        held = set()
        for column in self._of_the_deal if rows else ():  # each row repeats it
            text = _cell(rows[0][1], column)
            if not STATUS.search(" ".join(words_of(column.title))):
                ledger.currency(currency_named(text), f"{column.title}: {text}")
            elif why := against_the_status(column.title, text):
                ledger.hold(f"{column.title}: {text}", why + _advice(column))
                held.add(column)
        for column in self._choices:
            answers = [_cell(cells, column) for line, cells in rows if line and line.extended > 0]
            for at in not_chosen(answers):
                ledger.hold(f"{column.title}: {answers[at]}", STILL_CHARGED + _advice(column))
                held.add(column)
        for column in self._deal_notes if rows else ():
            ledger.stated_currency(_cell(rows[0][1], column), is_heading=False)
        for line, cells in rows:
            for column in self._remarked if line else ():
                if column.place < len(cells) and " " in (cell := cells[column.place]) and _WORDS.search(cell):
                    ledger.misplaced(_cell(cells, column), line, may_discount=column.may_discount)
            for column in self._watched:
                if not (text := _cell(cells, column)):
                    continue
                why = against_the_word(ledger, column.title, text, line) if line and column.may_object else ""
                if not why and column.role is not Meaning.INFORMATION:
                    why = self._objection(ledger, column, text, line, cells)
                if why:
                    ledger.hold(f"{column.title or f'Column {column.place + 1}'}: {text}", why + _advice(column))
                    held.add(column)
        for listing in _listings([each for each in self._columns if each not in held]) if held else self._listings:
            ledger.set_aside(*listing)

    def _objection(self, ledger: Ledger, column: Column, text: str, line: Line | None, cells: Sequence[str]) -> str:
        role = column.role
        if not column.title and column.place and meaning_of(cells[column.place - 1]) is Meaning.CHARGE:
            role = Meaning.CHARGE if lone_figure("", text) else role  # its label is beside it
        if not line and role not in (Meaning.CHARGE, Meaning.TOTAL):
            return ""
        if role in NO_MONEY:
            if role is Role.PERIOD:
                ledger.period(f"Price: {text}", line)
            elif role is Role.VERSION:
                ledger.version(version_in(text), f"{column.title}: {text}", [line] if line else (), _advice(column))
            elif role is Role.LENGTH:
                ledger.claims(f"{column.title}: {text}", line)
            elif role is Role.AGREEMENT:
                ledger.agreement(column.title, text, _advice(column))
            is_worded = " " in text and (
                role is Role.PROGRESS or (_AMOUNT.search(text) and not _NAME.search(column.title))
            )
            if is_worded and not lone_figure("", text):
                ledger.remark(text, line=line)
            if len(text) <= 3 and (currency := currency_named(text)) and not _PLACE.search(column.title):
                ledger.currency(currency, f"{column.title}: {text}")
            if text[0].isalnum() and text[-1].isalnum() and " " not in text:
                return ""
            if text[-5:-4] == "(" and not _PLACE.search(column.title):  # as in "4500123 (EUR)"
                ledger.currency(currency_named(text[-4:-1]), f"{column.title}: {text}")
            entry = lone_figure("", text)
            return NOT_A_LINE if entry and entry.figure.currency and entry.value else ""
        if role is Role.BUYER:
            ledger.buyer(f"{column.title}: {text}")
            return ""
        if role is Role.PARTY:
            ledger.party(f"{column.title}: {text}")
            return NOT_A_LINE if text[0] in "$€£" else ""
        if role is Role.EXPIRY:
            day = parse_date(text)
            return ANOTHER_END if day and ledger.outlasts_the_lines(day.days.values()) else ""
        if line and role in (Role.START, Role.END) and spans_the_order(column, text, ledger.order):
            return ""
        if line and role in OF_THE_LINE:
            return against_the_line(role, text, line)
        if role is Role.START and line and (days := days_in(text, line.service_start)):
            is_its_eve = line.quantity < 0 and any(day and day + ONE_DAY == line.service_start for day in days)
            return "" if line.service_start in days or is_its_eve else ANOTHER_START
        if role is Role.CURRENCY:
            currency = parse_currency(text) or currency_named(text)
            ledger.currency(currency, f"{column.title}: {text}")
            return "" if currency or not text.isalpha() else "is not a currency that is known"
        if text == UNCALCULATED:
            return NO_RESULT
        if role in (Meaning.CHARGE, Meaning.DISCOUNT, Meaning.TOTAL) and SHEET_ERROR.fullmatch(text):
            return NOT_A_LINE if self._counts(role) else ""
        if not (entry := lone_figure(column.title, text)):
            ledger.currency("" if _PLACE.search(column.title) else currency_named(text), f"{column.title}: {text}")
            if line and role is Role.NOTE:
                ledger.remark_on(line, text)
                return ""
            if role in (Role.START, Meaning.UNKNOWN, Meaning.TAX):
                ledger.remark(text, is_a_note=role is Meaning.UNKNOWN, line=line)
                ledger.period(text, line)
                return ""
            is_a_date = parse_date(text) and not is_amount_as_a_date(text)
            return NOT_A_LINE if re.search(r"[1-9]", text) and not is_a_date and self._counts(role) else ""
        if not entry.value or role is Meaning.TAX or not self._counts(role):
            return ""
        if role is Meaning.DISCOUNT:
            return "" if line and is_inside_price(entry, line, cells) else NOT_IN_THE_PRICES
        if role is Meaning.CHARGE:
            return "" if text == "1" else NOT_A_LINE  # a ticked box
        if entry.is_percent or (_SHARE.search(column.title) and not entry.figure.currency and entry.value <= 100):
            return ""
        if self._agrees(ledger, entry, role, line, cells):
            ledger.currency(entry.figure.currency or column.currency, f"{column.title}: {text}")
            return ""
        if role in (Meaning.TOTAL, Meaning.SUBTOTAL):
            return DOES_NOT_ADD_UP
        return "" if _IDENTIFIER.fullmatch(text.removesuffix(".0")) else NOT_A_LINE

    def _counts(self, role: Meaning | Role) -> bool:
        return role is not Meaning.BEFORE_DISCOUNT and not (role is Meaning.DISCOUNT and self._is_discounted)

    def _agrees(
        self, ledger: Ledger, entry: Entry, role: Meaning | Role, line: Line | None, cells: Sequence[str]
    ) -> bool:
        """Whether the figure only repeats one of the line's, or a sum of the lines, with or without tax."""
        known: set[Decimal | None] = {ledger.total}
        if line:
            known.add(line.extended)
            if line.prior_quantity and not entry.is_money and words_of(entry.label)[:1] == ("new",):
                known.add(line.prior_quantity + line.quantity)
            if role not in (Meaning.TOTAL, Meaning.SUBTOTAL):
                known |= {line.unit_price, line.prorated_unit_price, line.quantity, line.prior_quantity, line.factor}
        if entry.values & known:
            return True
        if role is Meaning.SUBTOTAL and any(map(ledger.is_subtotal, entry.values)):
            return True
        if self._taxes and entry.values & ledger.totals_with_tax:
            return True
        if not line:
            return False
        taxes = [tax for column in self._taxes if (tax := lone_figure("", _cell(cells, column)))]
        if line.extended + sum(tax.value for tax in taxes) in entry.values:
            return True
        rates = (rate for tax in taxes for rate in (tax.value / 100, tax.value) if 0 < rate < 1)
        taxed = [line.extended + tax.value for tax in taxes if not tax.is_percent]
        by_rate = (abs(base * (1 + rate) - entry.value) for rate in rates for base in (line.extended, ledger.total))
        return entry.value in taxed or any(slip <= CENT for slip in by_rate)


def _cell(cells: Sequence[str], column: Column) -> str:
    text = cells[column.place] if column.place < len(cells) else ""
    if text == "#N/A":
        return text if column.may_hide_a_fee else ""
    return "" if not text or (is_blank(text := tidy(text)) and not column.is_of_signs) else text


def _amount(cells: Sequence[str], column: Column) -> Entry | None:
    entry = lone_figure("", _cell(cells, column))
    return None if not entry or entry.is_percent or {"rate", "%"} & set(words_of(column.title)) else entry


def _advice(column: Column) -> str:
    if not column.title:
        return ""
    return (
        f" (if the column is harmless, add harmless = [{quoted(column.title, 200)}] to the mapping, "
        "or its header to COTERM_HARMLESS_COLUMNS, and import the file again)"
    )


def _listings(columns: list[Column]) -> list[tuple[str, str]]:
    reasons: dict[Meaning | Role, str] = {
        Role.NAMED: "the desk named it as harmless",
        Role.NOTE: "it is read with the narrative",
        Meaning.INFORMATION: "it is not charged by this order",
        Meaning.BEFORE_DISCOUNT: "it is not charged by this order",
        **dict.fromkeys(NO_MONEY, "it is no amount of money"),
        Meaning.TAX: "it is tax",
        Meaning.DISCOUNT: "the discount is already in the prices",
    }
    titles: dict[str, list[str]] = {}
    for column in columns:
        if column.title:
            titles.setdefault(reasons.get(column.role, "each cell was compared with the lines"), []).append(
                column.title
            )
    return [(f"Column{'s' * (len(names) > 1)} {', '.join(names)}", why) for why, names in titles.items()]
