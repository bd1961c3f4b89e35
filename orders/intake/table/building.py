"""The rows of one order to the order."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from orders.intake.accounting import Ledger
from orders.intake.accounting.findings import SetAside
from orders.intake.accounting.offers import is_said_to_be_taken
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.aliases import AMOUNT, LINE_COLUMNS, PROSE, columns_holding
from orders.intake.errors import Unreadable, quoted
from orders.intake.table import cpq, zuora
from orders.intake.table.cells import cells_of, day_in, refuse_uncalculated, truth, wrong_width
from orders.intake.table.layouts import CANONICAL, CPQ, ZUORA
from orders.intake.table.remainder import Remainder
from orders.intake.table.rows import TableRow
from orders.intake.table.skipping import NOT_TAKEN, UNCHANGED
from orders.intake.values import cells as read
from orders.intake.values.text import is_blank, is_ditto, joined_remarks, tidy
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.facts import Line, Order, Price, PrintedRecord, Schedule
from rulebook.engine.identifiers import number_key

_SHARED_FIELDS = tuple(name for name, column in LINE_COLUMNS.items() if column.is_shared)
_MAY_BE_LEFT_OFF = (*columns_holding(PROSE), "customer", "raised_by")
_MONEY_FIELDS = columns_holding(AMOUNT)
_TRANSLATORS = {CPQ: cpq.translate, ZUORA: zuora.translate}


class OrderBuilder:
    def __init__(self, remainder: Remainder) -> None:
        self.remainder, survey = remainder, remainder.survey
        self.survey, self.header, self.notation = survey, survey.header, survey.notation
        self.disagreements: list[str] = []
        self.shared: dict[str, Any] = {}
        self.texts: dict[str, str] = {}  # what each shared value was last read from
        self.prices: list[tuple[int, Price]] = []  # each with its line's number
        self.price_currencies: list[str] = []
        self.total_currencies: dict[str, str] = {}  # each with the cell that shows it

    def build(self, key: str, rows: list[TableRow]) -> tuple[Order, SetAside]:
        """`rows` include the order's skipped lines."""
        sold = [row for row in rows if row.number not in self.survey.unsold]
        skipped = [row for row in rows if row.number in self.survey.unsold]
        order = self._order(key, sold, skipped)
        ledger = Ledger(order)
        self.remainder.enter(key, ledger)
        for field in _MONEY_FIELDS:
            for currency in currencies_in(title := self.header.title(field), is_heading=True):
                ledger.currency(currency, title)
        for currency, text in self.total_currencies.items():
            ledger.currency(currency, text)
        ledger.own_remarks()
        for text in filter(is_ditto, (order.sales_notes, *(line.narrative for line in order.lines))):
            ledger.hold(text, "repeats the note of another order's row; write it out")
        for row in skipped:
            ledger.set_aside(
                f"Row {row.number}, {self._cell(row, 'sku')}", f"skipped: {self.survey.unsold[row.number]}"
            )
            if self.survey.unsold[row.number] == UNCHANGED:
                ledger.on_an_unchanged_line(self._cell(row, "narrative"))
            elif said := _taking_up(self._cell(row, "narrative"), order.sales_notes):
                ledger.hold(said, "takes a line that is still marked as optional")
        lines = {line.source_row: line for line in order.lines}
        charging = (row for row in rows if self.survey.unsold.get(row.number) != NOT_TAKEN)
        self.remainder.columns.account(ledger, [(lines.get(row.number), row.cells) for row in charging])
        for line in order.lines if self.remainder.price_formats else ():
            ledger.period(self.remainder.price_formats.get(line.source_row, ""), line)
        for row in sold if self.remainder.unseen or self.remainder.comments else ():
            if unseen := self.remainder.unseen.get(row.number):
                ledger.hold(*unseen)
            for comment in self.remainder.comments.pop(row.number, ()):
                ledger.comment(comment)
        ledger.name_the_customer()
        ledger.date_the_prices()
        return ledger.close()

    def _cell(self, row: TableRow, field: str) -> str:
        place = self.header.places.get(field, len(row.cells))
        return tidy(row.cells[place]) if place < len(row.cells) else ""

    def _cells(self, row: TableRow) -> dict[str, str]:
        """With the row's other remarks joined to its narrative."""
        cells = cells_of(row, self.header, self.survey.options)
        if more := [*self.remainder.columns.notes(row.cells), *self.remainder.spills.pop(row.number, ())]:
            cells["narrative"] = joined_remarks([cells.get("narrative", ""), *more])
        return cells

    def _sales_notes(self, key: str, rows_cells: list[dict[str, str]], skipped: list[TableRow]) -> str:
        notes = [cells.get("sales_notes", "") for cells in rows_cells]
        notes += (cpq.without_html(text) for row in skipped if (text := self._cell(row, "sales_notes")) != "#N/A")
        return " ".join(dict.fromkeys(text for text in notes + self.remainder.notes.pop(key, []) if not is_blank(text)))

    def _order(self, key: str, rows: list[TableRow], skipped: list[TableRow]) -> Order:
        rows_cells = list(map(self._cells, rows))
        for above, cells in pairwise(rows_cells):
            if is_ditto(cells.get("narrative", "")):
                cells["narrative"] = above.get("narrative", "")
        is_numbered = any(cells.get("line") for cells in rows_cells)
        lines = []
        for position, (row, cells) in enumerate(zip(rows, rows_cells, strict=True), 1):
            if not is_numbered:
                cells.pop("line", None)
            try:
                lines.append(self._line(position, row, cells))
            except Unreadable as error:
                raise Unreadable(error.cause, row.number) from None
        if self.header.profile == ZUORA:
            lines = zuora.with_unpaired_held(lines, self.header)
        return Order(
            number=str(self.survey.numbers[key]),
            agreement=self.shared["agreement"],
            order_date=self.shared["order_date"],
            lines=tuple(sorted(lines, key=lambda line: line.number)),
            customer=self.shared.get("customer", ""),
            raised_by=self.shared.get("raised_by", ""),
            sales_notes=self._sales_notes(key, rows_cells, skipped),
            printed_total=self.shared.get("order_total"),
            order_type=self.shared.get("order_type", ""),
            printed=read.with_given_settings(self._printed_record(), self.survey.options),
            disagreements=tuple(dict.fromkeys(self.disagreements)),
        )

    def _line(self, position: int, row: TableRow, cells: dict[str, str]) -> Line:
        self._check_width(row)
        refuse_uncalculated(cells)
        read.identifier("order", cells["order"])
        translate = _TRANSLATORS.get(self.header.profile)
        claims = translate(cells, self.header, self.notation) if translate else {}
        for field in _SHARED_FIELDS:
            if (text := cells.get(field, "")) != self.texts.get(field):
                self.texts[field] = text
                value = self._shared_value(field, cells)
                if value is not None and (first := self.shared.setdefault(field, value)) != value:
                    is_respelled = field == "agreement" and number_key(first) == number_key(value)
                    self.disagreements += [] if is_respelled else [field]
        if "term_start" in self.shared or "term_end" in self.shared:
            self._check_term(cells)
        line = read.line(
            cells, self.notation, position=position, citation=row.text, row=row.number, disagreements=self.disagreements
        )
        if not (is_blank(cells.get("protected_price", "")) and is_blank(cells.get("list_price", ""))):
            price, currencies = read.price(cells, self.notation)
            self.prices.append((line.number, price))
            self.price_currencies += currencies
        if line.coterm_end and "coterm_end" in self.header.exclusive_ends:
            claims["coterm_end"] = day_in(cells, "coterm_end", self.header, self.notation)
        if (is_bundled := truth(cells.get("bundled", ""))) is None:
            raise Unreadable(f"bundled {quoted(cells['bundled'])} is neither yes nor no")
        if is_bundled:
            claims["bundled"] = True
        if cells.get("order_total"):
            self._note_total_currency(cells["order_total"])
        if self.header.profile != CANONICAL and line.extended < 0:
            claims |= _as_reduction(line)
        return replace(line, **claims) if claims else line

    def _note_total_currency(self, text: str) -> None:
        if not is_blank(text) and (currency := self.notation.amount("order_total", text)[1]):
            self.total_currencies[currency] = f"{self.header.title('order_total')}: {text}"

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
        if field == "order_total":
            return self.notation.amount(field, text)[0]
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
        # A list price alone is no copy of the agreement's schedule.
        is_a_copy = "term_start" in shared or any(price.protected_price is not None for _, price in self.prices)
        if (self.prices and is_a_copy) or "discount_pct" in shared:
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


def _taking_up(description: str, notes: str) -> str:
    """The words, if any, by which a skipped line is ordered after all."""
    texts = (description, notes if "option" in notes.lower() else "")
    return next(filter(is_said_to_be_taken, texts), "")


def _as_reduction(line: Line) -> dict[str, Any]:
    """Billing systems put a credit's sign on the quantity, the price or both. We keep it on the quantity."""
    prices = {field: price for field in ("unit_price", "prorated_unit_price") if (price := getattr(line, field))}
    if not any(price < 0 for price in prices.values()):
        return {}
    return {"quantity": -abs(line.quantity)} | {field: abs(price) for field, price in prices.items()}
