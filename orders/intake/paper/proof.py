"""The proof of a reading: the lines come to a printed total, and every other figure is accounted for."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from orders.intake.accounting import Ledger
from orders.intake.accounting.agreements import heads_agreements
from orders.intake.accounting.contradictions import heads_a_length, heads_versions, version_in
from orders.intake.accounting.findings import SetAside
from orders.intake.accounting.instalments import instalments_in
from orders.intake.accounting.labels import (
    Meaning,
    may_name_a_start,
    may_name_an_end,
    meaning_of,
    names_a_dropped_quantity,
    names_a_start,
    names_an_expiry,
    names_something_free,
)
from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.mentions import Entry, entries_in
from orders.intake.accounting.offers import is_ticked
from orders.intake.accounting.reasons import ADDS_UP, ANOTHER_END, ANOTHER_START, INSTALMENTS, NOT_A_LINE, STILL_CHARGED
from orders.intake.accounting.row_shapes import SHEET_ERROR
from orders.intake.accounting.sifting import broken_sentences
from orders.intake.accounting.statuses import against_the_status, heads_a_choice, not_chosen
from orders.intake.accounting.terms import SOMETHING_FREE
from orders.intake.documents.pages import Phrase
from orders.intake.documents.symbols import TICKS
from orders.intake.errors import quoted
from orders.intake.paper.facts import Block
from orders.intake.paper.header_conflicts import (
    against_a_status,
    charged_again,
    other_steps,
    other_terms,
    second_values,
)
from orders.intake.paper.lines import Found
from orders.intake.paper.other_figures import unexplained
from orders.intake.paper.prices import Figures
from orders.intake.paper.roles import Roles, months_in
from orders.intake.paper.sheets import Row
from orders.intake.paper.tables import Column, Grid
from orders.intake.paper.tokens import any_word, figures_in, spans_in, value_of
from orders.intake.values.dates import parse_date
from orders.intake.values.text import squash, unwrap
from rulebook.engine.durations import add_months
from rulebook.engine.facts import Line, Order

_FOR_THE_WHOLE = re.compile(r"(?i)\b(?:total|amount|sum|due|payable|pay|fees?|charges?|price|cost|value|comes to)\b")
_PERIODIC = any_word(r"(?:per|a|each|every) (?:month|year|annum)|/ ?(?:mo|month|yr|year)|p\.a|annual\w*|monthly|yearly")
_VALUATION = any_word(r"value|total|subscription|contract|spend|recurring|renew\w*|run rate")
_IS_ASKED_FOR = any_word(r"due|payable|pay|grand|order total|pro-?rat\w+")
_ALREADY_PAID = re.compile(r"(?i)(?:your )?(?:existing|current|previous|prior)\b")
_NAME_AND_NUMBER = re.compile(r"[A-Z][a-z-]+(?: [a-z-]+){0,2} \d[\d,]+")  # as in "Data import 750"
_MOST_REMARKS = 6  # in one cell
_LONGEST_NOTE = 200  # characters; longer notes are terms, and are judged as such
_UNNAMED = (Meaning.UNKNOWN, Meaning.REFERENCE)
_TAX_INSIDE = re.compile(r"(?i)\b(?:of which|includes|included|including|incl|inclusive)\b")


class Proof:
    def __init__(self, order: Order) -> None:
        self.ledger = Ledger(order)
        self._texts: list[str] = []
        self._conflicts: list[str] = []  # these hold the order, but cast no doubt on how its lines were read
        self._titles: set[str] = set()  # of columns, which may each have a period of their own
        self._tax = Decimal(0)
        self._table_sums: list[Decimal] = []

    def table(
        self, grid: Grid, roles: Roles, lines: Sequence[tuple[Found, Figures]], harmless: Collection[str]
    ) -> None:
        named = set(map(squash, harmless)) - {""}
        self._table_sums.append(sum((figures.amount for _, figures in lines), Decimal(0)))
        for column in grid.columns:
            self.ledger.row(column.title)
            self._titles.add(column.title)
        if taxes := [
            max(value.readings, key=abs) for found, _ in lines if (value := found.entry.value(roles.get("tax")))
        ]:
            self._tax += sum(taxes)
            self.ledger.tax(self._tax)
        for column in roles.for_later:
            self.ledger.set_aside(f"Column {column.title}", "it is not charged by this order")
        for column in roles.others:
            if squash(column.title) in named:
                self.ledger.set_aside(f"Column {column.title}", "the desk named it as harmless")
            elif odd := unexplained(column, lines):
                title = column.title or "A column with no heading"
                self.ledger.hold(f"{title}: {odd.text}", NOT_A_LINE + _advice(column) * bool(column.title))
            else:
                self.ledger.set_aside(f"Column {column.title}", "it follows from the line's other figures")
        for column in (each for each in grid.columns if squash(each.title) not in named):
            is_of_versions, is_of_agreements = heads_versions(column.title), heads_agreements(column.title)
            if heads_a_choice(column.title):
                answers = [found.entry.text(column) for found, line in lines if line.amount > 0]
                for at in not_chosen(answers):
                    self.ledger.hold(f"{column.title}: {answers[at]}", STILL_CHARGED + _advice(column))
            for found, line in lines:
                cell = found.entry.text(column)
                if is_of_versions and cell:
                    self.ledger.version(version_in(cell), f"{column.title}: {cell}", self._lines_of([found]))
                if cell and names_a_start(column.title) and not spans_in(cell):  # a whole date is the line's to judge
                    self.ledger.announced_start(f"{column.title}: {cell}", cell)
                if is_of_agreements:
                    self.ledger.agreement(column.title, cell)
                if why := against_the_status(column.title, cell, is_a_reduction=line.quantity < 0):
                    self.ledger.hold(f"{column.title}: {cell}", why + _advice(column) * (why != STILL_CHARGED))
                elif names_a_dropped_quantity(column.title) and line.quantity > 0 and any(figures_in(cell)):
                    self.ledger.hold(f"{column.title}: {cell}", STILL_CHARGED)
                elif self.ledger.lacks_the_fee(column.title, cell):
                    self.ledger.hold(f"{column.title}: {cell}", NOT_A_LINE)
                elif names_something_free(column.title) and any(figures_in(cell)):
                    self.ledger.hold(f"{column.title}: {cell}", SOMETHING_FREE)
        self.ledger.heading(grid.caption, self._lines_of(found for found, _ in lines))
        for at, (found, _) in enumerate(lines):
            for row in found.entry.group:
                self.ledger.heading(row.text, self._lines_of(below for below, _ in lines[at:]))
            self._words_on(found, grid)

    def _words_on(self, found: Found, grid: Grid) -> None:
        """Each row of a cell alone, and with those that it may wrap onto: a PDF does not mark where a remark begins."""
        entry, figures = found.entry, set(map(found.entry.figure, grid.columns))
        for phrase in (phrase for row in entry.rows for phrase in row.phrases if phrase not in figures):
            if not ((value := value_of(phrase.text)) and not value.is_money):
                self.ledger.remark(phrase.text)
                self.ledger.heading(phrase.text, self._lines_of([found]))
        for row in entry.rows[entry.rows.index(entry.anchor) + 1 :]:
            if figures.isdisjoint(row.phrases) and _NAME_AND_NUMBER.fullmatch(said := " ".join(row.text.split())):
                self.ledger.remark(said, is_a_note=True)
        wrapped = [
            text
            for cell in (*entry.cells.values(), entry.across)
            if figures.isdisjoint(cell)
            for text in _wrapped(cell)
        ]
        for text in wrapped:
            self.ledger.remark(text)
        later = entry.across or (each for row in entry.rows[1:] for each in row.phrases)
        for text in (*(phrase.text for phrase in later), *wrapped):
            if "rice" in text:
                self.ledger.period(text, self._line_of(entry.cited[0]))

    def _lines_of(self, entries: Iterable[Found]) -> Iterator[Line]:
        rows = {found.entry.cited[0].number for found in entries}
        yield from (line for line in self.ledger.order.lines if line.source_row in rows)

    def _line_of(self, row: Row) -> Line | None:
        return next((line for line in self.ledger.order.lines if line.source_row == row.number), None)

    def sum_row(self, row: Row, amounts: Column | None) -> None:
        """Where a row totals several columns, only the total of the amounts is a charge."""
        figures = [phrase for phrase in row.phrases if (value := value_of(phrase.text)) and not value.is_percent]
        if len(figures) > 1 and amounts:
            kept = max(figures, key=lambda phrase: phrase.overlap(amounts.left, amounts.right))
            self._texts.append("\t".join(each.text for each in row.phrases if each is kept or each not in figures))
        else:
            self._texts.append(row.text)
        self.ledger.sum_row(self._texts[-1], row.number)

    def blocks(self, blocks: Sequence[Block]) -> None:
        labelled = {block: _label_of(block) for block in blocks}
        used = set(labelled.values())
        for block, label in labelled.items():
            if label:
                self._texts.append(f"{label.text}\t{block.text}")
            elif block not in used:
                is_chosen = (block.before and block.before.text in TICKS) or (
                    block.after and is_ticked(block.after.text)
                )
                self._texts.append(f"{TICKS[0]} {block.text}" if is_chosen else block.text)
            self._conflicts += (*self._other_day(block), *against_a_status(block))
        for block in blocks:
            if block.before and heads_a_length(block.before.text):
                self.ledger.claims(f"{block.before.text.rstrip(':')}: {block.text}")
            if block.below and not block.below.before:
                for text in broken_sentences((block.text, block.below.text)):
                    self.ledger.row(text, is_listed=False)
        self._conflicts += (*second_values(blocks), *other_steps(blocks, self.ledger.order.lines))
        starts = {line.service_start for line in self.ledger.order.lines if line.service_start}
        self._conflicts += other_terms(blocks, starts, self.ledger.ends())
        self._conflicts += charged_again(blocks, self.ledger.total)

    def _other_day(self, block: Block) -> Iterator[str]:
        """A go-live or an end that stands apart from its label or is only a month, and is no line's own."""
        beside = block.before if block.before and not parse_date(block.before.text) else block.above
        label, colon, value = block.text.rpartition(": ")
        if not colon or parse_date(value):
            label, value = beside.text if beside else "", block.text
        if not label or len(label.split()) > 4 or not (days := days_meant(value)):
            return
        lines = self.ledger.order.lines
        starts = {line.service_start for line in lines if line.service_start}
        ends = self.ledger.ends()
        said = quoted(f"{label} {value}")
        # A "Service start" that is a year or more before the end may be the whole subscription's.
        is_mid_term = ends and min(days) > add_months(max(ends), -12)
        is_a_start = names_a_start(label) and (is_mid_term or "service" not in label.lower())
        is_another_start = may_name_a_start(label) and self.ledger.starts_mid_term(days)
        is_another_start &= not self.ledger.dates_the_order(label, days)
        if is_another_start or (is_a_start and starts and days.isdisjoint(starts)):
            yield f"{said} {ANOTHER_START}"
        is_another_end = may_name_an_end(label) and ends and days.isdisjoint(ends)
        if is_another_end or (names_an_expiry(label) and self.ledger.outlasts_the_lines(days)):
            yield f"{said} {ANOTHER_END}"

    def close(self) -> tuple[Order, SetAside]:
        """If anything is left over, or no total is printed, no line is sure: the reading itself may be at fault."""
        ledger, total = self.ledger, self.ledger.total
        entries = {text: [each for each in entries_in(text) if each.is_money] for text in self._texts}
        taxes = [each.value for found in entries.values() for each in found if each.meaning is Meaning.TAX]
        wholes = {total, total + self._tax, total + sum(taxes), *(total + tax for tax in taxes)}
        lone = {text: found[0] for text, found in entries.items() if len(found) == 1 and not _is_a_schedule(text)}
        reasons = {text: why for text, entry in lone.items() if (why := self._harmless(text, entry, wholes))}
        rest = [text for text in self._texts if text in lone and text not in reasons and not lone[text].values & wholes]
        rest = [text for text in rest if lone[text].meaning in (*_UNNAMED, Meaning.TOTAL)]
        if len(rest) > 1 and sum(lone[text].value for text in rest) in wholes:
            reasons |= dict.fromkeys(rest, INSTALMENTS)
        printed: set[Decimal] = set()
        for text, found in entries.items():
            if text in reasons:
                ledger.currency(lone[text].figure.currency, text)
                ledger.set_aside(text, reasons[text])
                ledger.claims(text)  # its figure is harmless, but its words may not be
            else:
                ledger.row(text)
                ledger.count(text)
            meaning = found[-1].meaning if found else None
            is_total = meaning in (Meaning.TOTAL, Meaning.SUBTOTAL) or reasons.get(text) == ADDS_UP
            is_a_rate = text in lone and months_in(text) and not _IS_ASKED_FOR.search(text)
            if not is_a_rate and (is_total or (_FOR_THE_WHOLE.search(text) and meaning is not Meaning.TAX)):
                printed |= figures_in(text)
        if len(ledger.order.sales_notes) <= _LONGEST_NOTE:
            ledger.notes(ledger.order.sales_notes)
        ledger.date_the_prices(already_read=self._titles)
        order, aside = ledger.close()
        is_tax_added = not printed.isdisjoint(wholes - {total})
        doubt = ""
        if order.unaccounted:
            doubt = "the form has a figure that its lines do not account for."
        elif printed.isdisjoint(wholes | ledger.totals_with_tax) and not _are_all_subtotalled(order, printed):
            doubt = "no total on the form is the sum of the lines, so nothing shows that all were read."
        elif any(taxes) and not is_tax_added and any(_TAX_INSIDE.search(text) for text in lone):
            doubt = "its amount may include tax."
        lines = tuple(replace(line, unsure=line.unsure or doubt or None) for line in order.lines)
        order = replace(order, unaccounted=(*order.unaccounted, *self._conflicts[:10]))
        return replace(order, lines=lines, printed_total=total if total in printed else None), aside

    def _harmless(self, text: str, entry: Entry, wholes: set[Decimal]) -> str:
        """Why a figure is harmless, where its value shows that though its label does not."""
        meaning, says_total = entry.meaning, "total" in text.lower()
        if entry.values & wholes and (meaning in _UNNAMED or (meaning is Meaning.CHARGE and _names_all_lines(text))):
            return ADDS_UP
        if meaning is Meaning.TOTAL and len(self._table_sums) > 1 and entry.values & {*self._table_sums}:
            return ADDS_UP if not _IS_ASKED_FOR.search(text) else ""
        if says_total and meaning in (*_UNNAMED, Meaning.CHARGE) and any(map(self.ledger.is_subtotal, entry.values)):
            return ADDS_UP
        if _PERIODIC.search(text) and not _IS_ASKED_FOR.search(text):
            is_of_lines = any(abs(value - rate) < 1 for value in entry.values for rate in self._rates)
            if is_of_lines or _ALREADY_PAID.match(text) or (meaning is not Meaning.CHARGE and _VALUATION.search(text)):
                return "it is not charged by this order"
        return ""

    @property
    def _rates(self) -> tuple[Decimal, Decimal]:
        """What the lines come to for a year and for a month."""
        lines = self.ledger.order.lines
        yearly = sum(
            (
                line.quantity * (line.unit_price or 0) * 12 / (line.price_period_months or 12)
                for line in lines
                if line.service_start
            ),
            Decimal(0),
        )
        return yearly, yearly / 12


def _wrapped(cell: Sequence[Phrase]) -> Iterator[str]:
    """The rest of the cell, from each row that begins with a capital."""
    starts = [at for at, each in enumerate(cell[:-1]) if not each.is_whole and (not at or each.text[0].isupper())]
    return (unwrap(each.text for each in cell[at:]) for at in starts[:_MOST_REMARKS])


def _advice(column: Column) -> str:
    return f" (if the column is harmless, add harmless = [{quoted(column.title, 200)}] to the mapping)"


def _is_a_schedule(text: str) -> bool:
    return any(not each.is_monthly for each in instalments_in(text))


def _names_all_lines(text: str) -> bool:
    """ "Subscription fees" may name all the lines; "Set-up fee" is another charge, even at the same amount."""
    return bool(re.search(r"(?i)\b(?:total|fees|charges|prorated|this order)\b", text))


def _are_all_subtotalled(order: Order, printed: set[Decimal]) -> bool:
    run = Decimal(0)
    for line in order.lines:
        run = Decimal(0) if run + line.extended in printed else run + line.extended
    return not run and len(order.lines) > 1


def _label_of(block: Block) -> Block | None:
    """Of a figure or a currency that stands alone."""
    if not (
        value_of(block.text) or SHEET_ERROR.fullmatch(block.text) or re.fullmatch(r"[A-Z]{3}\b.{0,20}", block.text)
    ):
        return None
    near = [each for each in (block.before, block.above, block.below) if each and len(each.text.split()) < 12]
    labels = [each for each in near if not any(entry.is_money for entry in entries_in(each.text))]
    if block.before in labels and (meaning_of(block.before.text) is not Meaning.UNKNOWN or block.above not in labels):
        return block.before
    return next(
        (each for each in labels if meaning_of(each.text) is not Meaning.UNKNOWN), labels[0] if labels else None
    )
