"""An order's lines seen together: ramps, credits with their rebills, swaps, and what a percentage is taken of."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from rulebook.engine.agreement import Agreement
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Charge, Line, Order, StoredRecord, Term
from rulebook.engine.notes import Note
from rulebook.engine.precedence import Reading
from rulebook.engine.v2.shapes import Shape
from rulebook.engine.v2.sku_record import SkuRecord


@dataclass(slots=True)
class Row:
    """A line in its place among the others. Quantities are magnitudes."""

    line: Line
    record: SkuRecord
    shape: Shape
    reading: Reading
    holds: list[Note]
    follows: bool = False  # another row of its run ends the day before it starts
    is_followed: bool = False
    run_falls: bool = False
    offset: Decimal = Decimal(0)  # what rows of the other sign, on the same dates, give back or rebill
    alongside: Decimal = Decimal(0)  # what other rows of its sign come to on its start
    owed: int | None = None  # signed; set once it is judged, if its price and span are known
    is_priced: bool = False  # its verdict rests on `owed`


@dataclass(slots=True)
class Amendment:
    order: Order
    stored: StoredRecord
    agreement: Agreement
    term: Term
    rows: list[Row] = field(default_factory=list)

    def recurring(self) -> list[Row]:
        """With those that may be: a line whose SKU is unknown, or that is held for its shape."""
        return [row for row in self.rows if row.record.charge is Charge.RECURRING and row.shape is not Shape.BUNDLED]


def relate(rows: list[Row]) -> None:
    """Sets what each row needs to know of the others with its SKU."""
    by_sku: dict[int, list[Row]] = {}
    for row in rows:
        if len(row.record.lines) > 1:
            by_sku.setdefault(id(row.record), []).append(row)
    for siblings in by_sku.values():
        _relate(siblings)


def _relate(rows: list[Row]) -> None:
    by_dates: dict[tuple[bool, date, date], Decimal] = {}
    for row in rows:
        key = (row.line.quantity > 0, *_dates(row.line))
        by_dates[key] = by_dates.get(key, Decimal(0)) + abs(row.line.quantity)
    sums: dict[tuple[bool, date, date], tuple[Decimal, ...]] = {}
    for adds, start, end in by_dates:
        same_sign = [(first, last, units) for (sign, first, last), units in by_dates.items() if sign == adds]
        sums[adds, start, end] = (
            sum((units for _, last, units in same_sign if last + ONE_DAY == start), Decimal(0)),
            sum((units for _, last, units in same_sign if last == end), Decimal(0)),
            sum((units for first, _, units in same_sign if first == end + ONE_DAY), Decimal(0)),
            sum((units for first, last, units in same_sign if first <= start <= last), Decimal(0)),
        )
    for row in rows:
        adds, (start, end) = row.line.quantity > 0, _dates(row.line)
        before, ending, after, in_force = sums[adds, start, end]
        if start <= end:
            row.follows, row.is_followed, row.run_falls = bool(before), bool(after), 0 < after < ending
            row.offset = by_dates.get((not adds, start, end), Decimal(0))
            row.alongside = in_force - abs(row.line.quantity)


def _dates(line: Line) -> tuple[date, date]:
    return line.service_start or date.min, line.coterm_end or date.min
