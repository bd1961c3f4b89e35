"""The text of one or more order forms to drafts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeVar

from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.form.labelled import read_labelled
from orders.intake.form.lines import LineRow, LinesPanel, unreadable_line
from orders.intake.form.pages import CUT_SHORT, lacks_a_page, page_left_out, pages_in, whole_forms
from orders.intake.form.panels import HEADER, LINES, NOTES, SCHEDULE, SIGN_OFF, TERM, Form, split_forms
from orders.intake.form.remainder import account_for_form, is_line
from orders.intake.form.schedule import SchedulePanel
from orders.intake.limits import MAX_IDENTIFIER, MAX_ROW_LENGTH, MAX_TEXT_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.values import cells
from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.figures import common_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, tidy, unwrap
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.durations import days_inclusive
from rulebook.engine.facts import Line, Order, PrintedRecord, Schedule, Term

T = TypeVar("T")

_RANGE = re.compile(
    rf"(?i:from )?({DATE})(?: (?i:to|through|thru|until) | ?(?:[-–—→]|\.\.) ?)({DATE})"
    r"[.,]?(?: \(?inclusive\)?| \([^)]*\))?"
)
_NO_FORM = "no order form was found: there is no ORDER HEADER heading"


def has_form(text: str) -> bool:
    return "ORDER HEADER" in text or any(form.panels for form in split_forms(text[:MAX_ROW_LENGTH].split("\n")))


def read_forms(name: str, text: str, digest: str, options: IntakeOptions) -> Iterator[IntakeItem]:
    if text.count("\n") > MAX_TEXT_ROWS:
        raise Unreadable(f"the file has more than {MAX_TEXT_ROWS:,} rows, which is the limit")
    rows = text.split("\n")
    if len(text) > MAX_ROW_LENGTH:
        for number, row in enumerate(rows, 1):
            if len(row) > MAX_ROW_LENGTH:
                raise Unreadable(f"the row is longer than {MAX_ROW_LENGTH:,} characters, which is the limit", number)
    found, pages = False, pages_in(text)
    for form in whole_forms(split_forms(rows)):
        if not form.panels and not found:
            break
        found = True
        reader, excerpt = _FormReader(form, rows, options), _excerpt(rows, form)
        try:
            reader.refuse_loose_lines()
            if not form.panels:
                yield Notice(name, f"the text from row {form.loose[0].number} on is not an order, and was skipped")
                continue
            order, set_aside = account_for_form(
                reader.order(), form, excerpt, reader.values, reader.lines, reader.schedule
            )
            if pages and not reader.lines.total and (page := page_left_out(form, rows, pages, order.lines[0].number)):
                raise Unreadable(f"the form has no page {page}, and no total; give all its pages in one file")
        except Unreadable as error:
            yield Rejection(name, error.cause, error.row, reader.value("order")[:MAX_IDENTIFIER])
            continue
        yield Draft(order, name, excerpt, digest, set_aside)
    if not found:
        raise Unreadable(_NO_FORM if text.strip() else "the file is empty")


def _excerpt(rows: list[str], form: Form) -> str:
    return "\n".join(rows[form.first_row - 1 : form.last_row]).strip("\n") + "\n"


class _FormReader:
    def __init__(self, form: Form, rows: list[str], options: IntakeOptions) -> None:
        self.form, self.rows, self.options = form, rows, options
        self.disagreements: list[str] = []
        self.notation = Notation(options)
        self.lines, self.schedule = LinesPanel(), SchedulePanel()
        self.header = read_labelled(form.panels.get(HEADER, ()), self.disagreements)
        self.values = dict(self.header)
        for field, row in read_labelled(form.panels.get(TERM, ()), self.disagreements).items():
            if self.values.setdefault(field, row).text != row.text:
                self.disagreements.append(field)

    def value(self, field: str) -> str:
        return self.values[field].text if field in self.values else ""

    def refuse_loose_lines(self) -> None:
        for row in (*self.form.loose, *self.form.panels.get(SIGN_OFF, ())):
            if is_line(row):
                raise Unreadable("this line stands outside the ADD-ON LINES panel", row.number)

    def order(self) -> Order:
        own_rows = self.rows[self.form.first_row - 1 : self.form.last_row]
        if (place := (text := "\n".join(own_rows)).find("\0")) >= 0:
            cause = "the row holds a NUL byte, which is not text"
            raise Unreadable(cause, self.form.first_row + text.count("\n", 0, place))
        self._split_panels()
        self._settle_notation()
        lines = [self._line(position, line) for position, line in enumerate(self.lines.lines, 1)]
        total = self._total(lines)
        self._refuse_lost_lines(lines, total)
        names: dict[str, Any] = {
            field: self._read(field, cells.name) for field in ("customer", "vendor", "region", "raised_by")
        }
        return Order(
            number=self._read("order", cells.identifier),
            agreement=self._read("agreement", cells.identifier),
            order_date=self._read("order_date", self.notation.day),
            lines=tuple(sorted(lines, key=lambda line: line.number)),
            sales_notes=self._sales_notes(),
            printed_total=total,
            printed=cells.with_given_settings(self._printed_record(), self.options),
            disagreements=tuple(dict.fromkeys(self.disagreements)),
            **names,
        )

    def _split_panels(self) -> None:
        panels, headings = self.form.panels, self.form.headings
        if HEADER not in panels:
            raise Unreadable("the form has no ORDER HEADER heading", next(iter(headings.values())).number)
        for field, label in (("order", "Order"), ("agreement", "Agreement"), ("order_date", "Order date")):
            if field not in self.values:
                raise Unreadable(f"the order header gives no {label}", headings[HEADER].number)
        if LINES not in panels:
            raise Unreadable("the order has no lines: there is no ADD-ON LINES heading", headings[HEADER].number)
        self.lines.read(headings[LINES], panels[LINES])
        if not self.lines.lines:
            raise Unreadable("the order has no lines", headings[LINES].number)
        # A bare header and lines may end with its last line; a fuller form that does so has lost its end.
        is_bare = len(panels) == 2 and not self.form.loose and not self.rows[self.form.last_row - 1].strip()
        if list(panels)[-1] == LINES and not self.lines.total and not is_bare:
            cause = "the form seems cut short: no total, later panel or END OF ORDER follows its lines"
            raise Unreadable(cause, self.lines.lines[-1].last_row)
        if lacks_a_page(self.form, self.rows):
            raise Unreadable(CUT_SHORT, self.lines.lines[-1].last_row)
        if SCHEDULE in panels:
            self.schedule.read(headings[SCHEDULE], panels[SCHEDULE])

    def _settle_notation(self) -> None:
        notation = self.notation
        for row, texts in (*((line.row.number, line.cells) for line in self.lines.lines), *self.schedule.prices):
            cells.observe(texts, row, notation)
        for field, figure in (("extended", self.lines.total), ("discount_pct", self.schedule.discount)):
            if figure:
                cells.observe({field: figure.text}, figure.number, notation)
        notation.observe_date(self.value("order_date"), self.values["order_date"].number)
        for field in ("term", "initial_term"):
            if dates := _RANGE.fullmatch(self.value(field)):
                notation.observe_date(dates[1], self.values[field].number)
                notation.observe_date(dates[2], self.values[field].number)
        notation.settle(self._order_by_term_length())

    def _order_by_term_length(self) -> str:
        """The date order, if only one gives the term the number of days that the form states."""
        dates, stated = _RANGE.fullmatch(self.value("term")), re.match(r"(\d{1,5}) days", self.value("term_length"))
        if not (dates and stated and (start := parse_date(dates[1])) and (end := parse_date(dates[2]))):
            return ""
        orders = start.days.keys() & end.days.keys()
        fitting = [order for order in orders if days_inclusive(start.days[order], end.days[order]) == int(stated[1])]
        return fitting[0] if len(fitting) == 1 else ""

    def _read(self, field: str, convert: Callable[[str, str], T]) -> T:
        return _at(self.values[field].number if field in self.values else None, convert, field, self.value(field))

    def _line(self, position: int, found: LineRow) -> Line:
        number = found.row.number
        citation = "\n".join(self.rows[number - 1 : found.last_row]).strip()
        try:
            line = cells.line(
                found.cells,
                self.notation,
                position=position,
                citation=citation,
                row=number,
                disagreements=self.disagreements,
            )
        except Unreadable as error:
            raise Unreadable(error.cause, number) from None
        if found.is_damaged:
            raise unreadable_line(found.row, self.lines.columns)
        if "currency" in self.header:
            currency = cells.one_currency((line.currency, self._currency()), "currency", self.disagreements)
            return replace(line, currency=currency)
        return line

    def _currency(self) -> str:
        return self._read("currency", lambda _, text: cells.currency(text))

    def _total(self, lines: list[Line]) -> Decimal | None:
        if not (row := self.lines.total):
            return None
        try:
            total, currency = self.notation.amount("extended", row.text)
        except Unreadable as error:
            raise Unreadable(error.cause.replace("extended", "the total", 1), row.number) from None
        if all(common_currency(currency, line.currency) is None for line in lines):
            self.disagreements.append("the currency of the total")
        return total

    def _refuse_lost_lines(self, lines: list[Line], total: Decimal | None) -> None:
        """Unindented text where a line is missing is more likely that line than a narrative."""
        if total == sum(line.extended for line in lines):
            return
        skips = [after.number > before.number + 1 for before, after in pairwise(lines)]
        for found, skipped in zip(self.lines.lines, [*skips, False], strict=True):
            if (row := found.unindented) and (skipped or (total is not None and row.indent)):
                raise unreadable_line(row, self.lines.columns)

    def _sales_notes(self) -> str:
        notes = tidy(unwrap(row.text for row in self.form.panels.get(NOTES, ())))
        return "" if is_blank(notes.rstrip(".")) else notes

    def _term(self, field: str, text: str) -> Term | None:
        if is_blank(text):
            return None
        if not (dates := _RANGE.fullmatch(text)):
            raise Unreadable(f"the term {quoted(text)} is not two dates, as in 2026-01-01 to 2026-12-31")
        start, end = self.notation.day("term_start", dates[1]), self.notation.day("term_end", dates[2])
        return cells.term(start, end, cells.name("term length", self.value("term_length")) if field == "term" else "")

    def _printed_record(self) -> PrintedRecord:
        priced = [_at(row, cells.price, texts, self.notation) for row, texts in self.schedule.prices]
        stated = self.schedule.discount
        discount = _at(stated.number, cells.discount, stated.text, self.notation) if stated else None
        schedule = None
        if priced or discount is not None:
            prices = cells.distinct_prices((price for price, _ in priced), self.disagreements)
            schedule = Schedule(prices, discount, self.schedule.price_book[:MAX_IDENTIFIER])
        currencies = [currency for _, printed in priced for currency in printed]
        currency = cells.one_currency(currencies, "the schedule's currency", self.disagreements)
        if "currency" in self.values:
            currency = cells.one_currency((currency, self._currency()), "currency", self.disagreements)
        return PrintedRecord(
            term=self._read("term", self._term),
            initial_term=self._read("initial_term", self._term),
            schedule=schedule,
            convention=convention_of(self.value("convention")),
            rounding=rounding_of(self.value("rounding")),
            price_period_months=self._read("price_period_months", lambda _, text: cells.price_period(text)),
            currency=currency,
        )


def _at(row: int | None, convert: Callable[..., T], *arguments: object) -> T:
    try:
        return convert(*arguments)
    except Unreadable as error:
        raise Unreadable(error.cause, row) from None
