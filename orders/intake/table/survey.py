"""The first pass over a table of lines: its notation, where each order ends, and which rows are not lines."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_LINES_PER_ORDER, MAX_ODD_ROWS, MAX_TABLE_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.table.cells import body_rows, cells_of, is_total, overflow
from orders.intake.table.headers import Header
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.skipping import NEW_BUSINESS, NO_LINE, UNCHANGED, charge_beside, reason_to_skip
from orders.intake.values.cells import TOO_MANY_LINES, observe
from orders.intake.values.dates import parse_date
from orders.intake.values.notation import Notation
from rulebook.engine.identifiers import number_key

LINE_FIELDS = ("sku", "quantity", "unit_price", "prorated_unit_price", "service_start", "coterm_end", "extended")

_DIGIT = re.compile(r"\d")


class OddRow(NamedTuple):
    row: TableRow
    before: str = ""  # the order of the line above it
    line_row: int = 0  # that line's row
    follows_line: bool = False  # with no empty row between


@dataclass(slots=True)
class FirstPass:
    """Orders are known here by `number_key`, so that two spellings of a number are one order."""

    table: Table
    header: Header
    options: IntakeOptions
    notation: Notation
    last_rows: dict[str, int] = field(default_factory=dict)  # by order, of those that have a line
    spoiled: dict[str, Unreadable] = field(default_factory=dict)  # by order
    strays: list[Unreadable] = field(default_factory=list)  # bad rows of no order
    not_lines: set[int] = field(default_factory=set)
    skipped: list[int] = field(default_factory=list)  # titles, totals and footers
    unchanged: list[int] = field(default_factory=list)
    widths: Counter[int] = field(default_factory=Counter)
    numbers: dict[str, str] = field(default_factory=dict)  # by order, as first spelled
    agreements: dict[str, str] = field(default_factory=dict)  # by order
    openings: dict[str, tuple[str, str]] = field(default_factory=dict)  # by order: its date and first line's number
    interruptions: dict[str, str] = field(default_factory=dict)  # by order, another that stands among its rows
    odd: list[OddRow] = field(default_factory=list)
    unsold: dict[int, str] = field(default_factory=dict)  # why a line is skipped, by row
    last_line: int = 0

    def run(self) -> None:
        sizes: Counter[str] = Counter()
        new_business: dict[str, int] = {}
        lineless: dict[str, tuple[str, Unreadable]] = {}  # so far
        order, number, next_row, place = "", "", 0, self.header.places.get("order", 0)
        for count, row in enumerate(body_rows(self.table, self.header)):
            if count == MAX_TABLE_ROWS:
                raise Unreadable(f"the table has more than {MAX_TABLE_ROWS:,} rows, which is the limit", row.number)
            if order in self.spoiled and row.cells[place : place + 1] == [number]:
                self.not_lines.add(row.number)  # an order past the limit is refused without reading the rest
                continue
            cells = cells_of(row, self.header, self.options)
            if not cells["order"] or not is_line(cells, row) or row.problem or overflow(row, self.header, self.table):
                self._add_odd(OddRow(row, order, self.last_line, row.number == next_row))
                next_row = self._row_after(row) if row.number == next_row else 0
                continue
            observe(cells, row.number, self.notation)
            self.last_line, next_row = row.number, self._row_after(row)
            if cells["order"] != number:
                number, before = cells["order"], order
                if (order := number_key(number)) in self.last_rows:
                    self.interruptions[order] = before
                elif order not in self.openings:
                    self.openings[order] = _shared(cells["order_date"], cells.get("line", ""))
            if reason := reason_to_skip(cells, self.header):
                self.unsold[row.number] = reason
                if reason == UNCHANGED:
                    self.unchanged.append(row.number)
                    if order not in self.last_rows and order not in lineless and (charge := charge_beside(cells)):
                        lineless[order] = number, Unreadable(f"{NO_LINE}, but {charge}", row.number)
                if reason == NEW_BUSINESS:
                    new_business[order] = row.number
                if order in self.last_rows:
                    self.last_rows[order] = row.number
                continue
            self.last_rows[order], self.agreements[order] = row.number, cells["agreement"]
            self.numbers.setdefault(order, number)
            lineless.pop(order, None)
            self.widths[len(row.cells)] += 1
            sizes[order] += 1
            if sizes[order] == MAX_LINES_PER_ORDER + 1:
                self.spoiled[order] = Unreadable(TOO_MANY_LINES, row.number)
        for order in new_business.keys() & self.last_rows.keys():
            self.spoiled.setdefault(order, Unreadable("agreement is blank", new_business[order]))
        for order, (number, error) in lineless.items():
            self.numbers[order], self.spoiled[order] = number, error
        self.notation.settle()

    def _add_odd(self, odd: OddRow) -> None:
        self.odd.append(odd)
        self.not_lines.add(odd.row.number)
        if len(self.odd) > MAX_ODD_ROWS:
            raise Unreadable(f"more than {MAX_ODD_ROWS:,} rows are not lines, which is the limit", odd.row.number)

    def _row_after(self, row: TableRow) -> int:
        return row.number + 1 + (0 if self.table.sheet else row.text.count("\n"))


@lru_cache(maxsize=4096)
def _shared(day: str, line: str) -> tuple[str, str]:
    """One copy for the many orders that open alike."""
    return day, line


def is_written_date(text: str) -> bool:
    return not text.isdigit() and parse_date(text) is not None


def is_line(cells: dict[str, str], row: TableRow) -> bool:
    if cells["sku"] and parse_date(cells["service_start"]):
        return True
    figures = {"quantity": cells.get("new_total", "")} | cells  # a CPQ export may lack Effective Quantity
    filled = [field for field in LINE_FIELDS if _DIGIT.search(figures.get(field, ""))]
    if cells["sku"] and cells["order"] and parse_date(cells["order_date"]) and len(filled) >= 3:
        return True
    return len(filled) >= 3 and (
        is_written_date(cells["coterm_end"]) or not is_total(row) and bool(cells["sku"] or cells["order"])
    )
