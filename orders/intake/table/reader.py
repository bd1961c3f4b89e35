"""A table of lines to drafts. The second pass holds only the orders whose rows are still to come."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER
from orders.intake.options import IntakeOptions
from orders.intake.table.cells import (
    body_rows,
    cells_of,
    day_in,
    header_notices,
    refuse_uncalculated,
    skipped_notice,
    wrong_width,
)
from orders.intake.table.headers import Header, usable
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.survey import Survey
from orders.intake.values import cells as read
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, tidy
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.facts import Line, Order, Price, PrintedRecord, Schedule

_SHARED_FIELDS = (
    *("agreement", "order_date", "customer", "raised_by", "term_start", "term_end"),
    *("convention", "rounding", "price_period_months", "discount_pct"),
)
_MAY_BE_LEFT_OFF = ("narrative", "item", "customer", "raised_by")


def read_lines(
    name: str, tables: list[tuple[Table, Header]], digest: str, options: IntakeOptions
) -> Iterator[IntakeItem]:
    header = usable(tables[0][1] if tables else None)
    if len(sheets := [quoted(table.sheet) for table, each in tables if not each.problem]) > 1:
        raise Unreadable(f"the sheets {' and '.join(sheets)} each hold lines; choose one with --sheet")
    table = tables[0][0]
    survey = Survey(table, header, options, Notation(options))
    survey.run()
    for other, its_header in tables[1:]:
        if len(its_header.places) >= len(header.layout.required) - 2:
            yield Rejection(name, f"the sheet {quoted(other.sheet)}: {its_header.problem}", its_header.row.number)
        else:
            yield Notice(name, f"skipped the sheet {quoted(other.sheet)}, which is not a table of lines")
    yield from (Notice(name, message) for message in header_notices(header))
    for kind, rows in (("title, total or footer row", survey.skipped), ("unchanged line", survey.unchanged)):
        if rows:
            yield Notice(name, skipped_notice(kind, rows))
    yield from (Rejection(name, error.cause, error.row) for error in survey.strays)
    for number, error in survey.spoiled.items():
        yield _rejection(name, number, error)
    if not (survey.last_rows or survey.spoiled or survey.strays or survey.unchanged):
        raise Unreadable("the table has a header but no lines", header.row.number)
    for number, rows_of_order in _grouped(survey):
        try:
            order = _OrderBuilder(survey).build(number, rows_of_order)
        except Unreadable as error:
            yield _rejection(name, number, error)
        else:
            yield Draft(order, name, "\n".join(row.text for row in (header.row, *rows_of_order)) + "\n", digest)


def _rejection(name: str, order: str, error: Unreadable) -> Rejection:
    return Rejection(name, error.cause, error.row, quoted(order, MAX_IDENTIFIER)[1:-1])


def _grouped(survey: Survey) -> Iterator[tuple[str, list[TableRow]]]:
    """Each sound order's rows, in the order in which the orders first appear."""
    if survey.last_rows.keys() <= survey.spoiled.keys():
        return
    header = survey.header
    order_only = replace(header, places={"order": header.places["order"]} if "order" in header.places else {})
    waiting: OrderedDict[str, list[TableRow]] = OrderedDict()
    for row in body_rows(survey.table, header):
        if row.number in survey.not_lines:
            continue
        if (number := cells_of(row, order_only, survey.options)["order"]) not in survey.spoiled:
            waiting.setdefault(number, []).append(row)
        while waiting and survey.last_rows[next(iter(waiting))] <= row.number:
            yield waiting.popitem(last=False)


class _OrderBuilder:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.header, self.notation = survey, survey.header, survey.notation
        self.disagreements: list[str] = []
        self.shared: dict[str, Any] = {}
        self.texts: dict[str, str] = {}  # what each shared value was last read from
        self.prices: list[tuple[int, Price]] = []  # each with its line's number
        self.price_currencies: list[str] = []

    def build(self, number: str, rows: list[TableRow]) -> Order:
        rows_cells = [cells_of(row, self.header, self.survey.options) for row in rows]
        is_numbered = any(cells.get("line") for cells in rows_cells)
        lines = []
        for position, (row, cells) in enumerate(zip(rows, rows_cells, strict=True), 1):
            if not is_numbered:
                cells.pop("line", None)
            try:
                lines.append(self._line(position, row, cells))
            except Unreadable as error:
                raise Unreadable(error.cause, row.number) from None
        return Order(
            number=str(number),
            agreement=self.shared["agreement"],
            order_date=self.shared["order_date"],
            lines=tuple(sorted(lines, key=lambda line: line.number)),
            customer=self.shared.get("customer", ""),
            raised_by=self.shared.get("raised_by", ""),
            printed=read.with_given_settings(self._printed_record(), self.survey.options),
            disagreements=tuple(dict.fromkeys(self.disagreements)),
        )

    def _line(self, position: int, row: TableRow, cells: dict[str, str]) -> Line:
        self._check_width(row)
        refuse_uncalculated(cells)
        read.identifier("order", cells["order"])
        for field in _SHARED_FIELDS:
            if (text := cells.get(field, "")) != self.texts.get(field):
                self.texts[field] = text
                value = self._shared_value(field, cells)
                if value is not None and self.shared.setdefault(field, value) != value:
                    self.disagreements.append(field)
        if "term_start" in self.shared or "term_end" in self.shared:
            self._check_term(cells)
        line = read.line(
            cells, self.notation, position=position, citation=row.text, row=row.number, disagreements=self.disagreements
        )
        if not (is_blank(cells.get("protected_price", "")) and is_blank(cells.get("list_price", ""))):
            price, currencies = read.price(cells, self.notation)
            self.prices.append((line.number, price))
            self.price_currencies += currencies
        if "coterm_end" in self.header.exclusive_ends:
            return replace(line, coterm_end=day_in(cells, "coterm_end", self.header, self.notation))
        return line

    def _check_width(self, row: TableRow) -> None:
        width = len(row.cells)
        if self.survey.table.sheet or width == len(self.header.row.cells):
            return
        if width > len(self.header.row.cells):
            is_sound = self.survey.widths[width] * 2 > self.survey.widths.total()  # the file's rows end in separators
        else:
            lost = [field for field, place in self.header.places.items() if place >= width]
            is_sound = not lost or (not row.is_unfinished and all(field in _MAY_BE_LEFT_OFF for field in lost))
        if not is_sound:
            raise Unreadable(wrong_width(row, self.header))

    def _shared_value(self, field: str, cells: dict[str, str]) -> Any:
        text = cells.get(field, "")
        if field == "agreement":
            return read.identifier(field, text)
        if field == "order_date":
            return self.notation.day(field, text)
        if is_blank(text):
            return None
        if field in ("term_start", "term_end"):
            return day_in(cells, field, self.header, self.notation)
        if field == "discount_pct":
            return read.discount(text, self.notation)
        if field == "price_period_months":
            return read.price_period(text)
        if field in ("convention", "rounding"):
            return (convention_of if field == "convention" else rounding_of)(tidy(text))
        return read.name(field, text)

    def _check_term(self, cells: dict[str, str]) -> None:
        if not (is_blank(cells["term_start"]) and is_blank(cells["term_end"])):
            start, end = (day_in(cells, field, self.header, self.notation) for field in ("term_start", "term_end"))
            read.term(start, end)

    def _printed_record(self) -> PrintedRecord:
        shared, schedule = self.shared, None
        if self.prices or "discount_pct" in shared:
            prices = (price for _, price in sorted(self.prices, key=lambda pair: pair[0]))
            schedule = Schedule(read.distinct_prices(prices, self.disagreements), shared.get("discount_pct"))
        return PrintedRecord(
            term=read.term(shared["term_start"], shared["term_end"]) if "term_start" in shared else None,
            schedule=schedule,
            convention=shared.get("convention", ""),
            rounding=shared.get("rounding", ""),
            price_period_months=shared.get("price_period_months"),
            currency=read.one_currency(self.price_currencies, "the schedule's currency", self.disagreements),
        )
