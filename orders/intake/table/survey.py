"""The first pass over a table of lines: its notation, where each order ends, and what every other row is."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_LINES_PER_ORDER, MAX_ODD_ROWS, MAX_TABLE_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.table.cells import body_rows, cells_of, is_total, overflow, wrong_width
from orders.intake.table.headers import Header, match_header
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.skipping import NEW_BUSINESS, reason_to_skip
from orders.intake.values.cells import TOO_MANY_LINES, observe
from orders.intake.values.dates import parse_date
from orders.intake.values.figures import parse_figure
from orders.intake.values.notation import Notation
from orders.intake.values.text import squash, tidy

_PAGE_FURNITURE = re.compile(r"[\W_]*(?:page \d.*|csv|tsv)?[\W_]*$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_LINE_FIELDS = ("sku", "quantity", "unit_price", "prorated_unit_price", "service_start", "coterm_end", "extended")


@dataclass(slots=True)
class Survey:
    table: Table
    header: Header
    options: IntakeOptions
    notation: Notation
    last_rows: dict[str, int] = field(default_factory=dict)  # by order
    spoiled: dict[str, Unreadable] = field(default_factory=dict)  # likewise
    strays: list[Unreadable] = field(default_factory=list)  # bad rows that name no order
    not_lines: set[int] = field(default_factory=set)
    skipped: list[int] = field(default_factory=list)
    unsold: dict[str, list[int]] = field(default_factory=dict)  # lines that are skipped, by reason
    widths: Counter[int] = field(default_factory=Counter)
    _agreements: dict[str, str] = field(default_factory=dict)  # by order

    def run(self) -> None:
        self.skipped += [row.number for row in self.header.rows_above]
        sizes: Counter[str] = Counter()
        new_business: dict[str, int] = {}
        odd: list[tuple[TableRow, str]] = []  # each with the order before it
        order, place = "", self.header.places.get("order", 0)
        for count, row in enumerate(body_rows(self.table, self.header)):
            if count == MAX_TABLE_ROWS:
                raise Unreadable(f"the table has more than {MAX_TABLE_ROWS:,} rows, which is the limit", row.number)
            if order in self.spoiled and row.cells[place : place + 1] == [order]:
                self.not_lines.add(row.number)  # an order past the limit is refused without reading the rest
                continue
            cells = cells_of(row, self.header, self.options)
            if not cells["order"] or not _is_line(cells, row) or row.problem or overflow(row, self.header, self.table):
                odd.append((row, order))
                if len(odd) > MAX_ODD_ROWS:
                    raise Unreadable(f"more than {MAX_ODD_ROWS:,} rows are not lines, which is the limit", row.number)
                continue
            observe(cells, row.number, self.notation)
            if reason := reason_to_skip(cells, self.header):
                self.unsold.setdefault(reason, []).append(row.number)
                if reason == NEW_BUSINESS:
                    new_business[cells["order"]] = row.number
                continue
            order = cells["order"]
            self.last_rows[order], self._agreements[order] = row.number, cells["agreement"]
            self.widths[len(row.cells)] += 1
            sizes[order] += 1
            if sizes[order] == MAX_LINES_PER_ORDER + 1:
                self.spoiled[order] = Unreadable(TOO_MANY_LINES, row.number)
        for order in new_business.keys() & self.last_rows.keys():
            self.spoiled.setdefault(order, Unreadable("agreement is blank", new_business[order]))
        self.not_lines.update(*self.unsold.values(), (row.number for row, _ in odd))
        if odd:
            self._place(odd)
        self.notation.settle()

    def _place(self, odd: list[tuple[TableRow, str]]) -> None:
        """A row that cannot be read spoils every order that it may belong to: none may pass without it."""
        shapes = {_DIGIT.sub("9", order) for order in self.last_rows}
        by_agreement = defaultdict(list)
        for order, agreement in self._agreements.items():
            by_agreement[agreement].append(order)
        last_line = max(self.last_rows.values(), default=0)
        for row, before in odd:
            cells, texts = cells_of(row, self.header, self.options), [tidy(cell) for cell in row.cells if cell.strip()]
            named = [text for text in texts if text in self.last_rows]
            is_numbered = _DIGIT.sub("9", cells["order"]) in shapes or _begins_a_line(row, cells, last_line)
            is_outside = not before or row.number > last_line
            if self._is_furniture(row, cells, texts, is_outside and not named and not is_numbered):
                self.skipped.append(row.number)
                continue
            error = Unreadable(self._fault(row, cells), row.number)
            is_in_place = _DIGIT.sub("9", cells["order"]) in shapes or parse_date(cells["order_date"])
            if cells["order"] in named or (cells["order"] and is_in_place and not named):
                owners = [cells["order"]]
            else:
                siblings = [order for text in texts for order in by_agreement.get(text, ())]
                is_anothers = not cells["order"] and cells["agreement"]
                neighbour = [] if is_anothers or not self.last_rows else [before or next(iter(self.last_rows))]
                owners = named or self._nearest(siblings, before, row) or neighbour
            for owner in owners:
                self.spoiled.setdefault(owner, error)
            if not owners:
                self.strays.append(error)

    def _nearest(self, orders: list[str], before: str, row: TableRow) -> list[str]:
        """Of an agreement's orders, those on either side of the row, if it stands among them."""
        if before not in orders:
            return orders
        return [before, *[each for each in orders if each != before and self.last_rows[each] > row.number][:1]]

    def _is_furniture(self, row: TableRow, cells: dict[str, str], texts: list[str], may_be_footer: bool) -> bool:
        if not _DIGIT.search(cells["service_start"] + cells.get("quantity", "")):
            if list(map(squash, texts)) == [squash(cell) for cell in self.header.row.cells if cell.strip()]:
                return True
            if (
                len(texts) >= len(self.header.layout.required)
                and not match_header(row, self.header.layout, self.options).problem
            ):
                raise Unreadable(
                    "a second header, with other columns, begins here; put each table in its own file", row.number
                )
        if _is_line(cells, row) or sum(bool(_is_written_date(text)) for text in texts) > 2:
            return False
        is_sum = not cells["order"] and not cells["sku"] and all(map(parse_figure, texts))
        is_title = any(row.cells == above.cells for above in self.header.rows_above)
        is_remark = may_be_footer and (
            len(texts) <= 4 or not any(_DIGIT.search(cells.get(each, "")) for each in _LINE_FIELDS)
        )
        return is_sum or is_title or is_remark or is_total(row) or bool(_PAGE_FURNITURE.match(row.text[:200]))

    def _fault(self, row: TableRow, cells: dict[str, str]) -> str:
        if problem := row.problem or overflow(row, self.header, self.table):
            return problem
        if not self.table.sheet and len(row.cells) < len(self.header.row.cells):
            return f"{wrong_width(row, self.header)}: {quoted(row.text)}"
        blank = [field for field in self.header.layout.required if cells.get(field) == ""]
        return f"the row has no {', '.join(blank)}" if blank else f"{quoted(row.text)} cannot be read as a line"


def _begins_a_line(row: TableRow, cells: dict[str, str], last_line: int) -> bool:
    """A footer is prose. A code where the order should be is what is left of a line."""
    if not cells["order"] or " " in cells["order"] or _PAGE_FURNITURE.match(cells["order"][:200]):
        return False
    return (row.is_unfinished and row.number == last_line + 1) or bool(
        _DIGIT.search(cells["order"]) and cells["agreement"]
    )


def _is_written_date(text: str) -> bool:
    return not text.isdigit() and parse_date(text) is not None


def _is_line(cells: dict[str, str], row: TableRow) -> bool:
    if cells["sku"] and parse_date(cells["service_start"]):
        return True
    filled = [field for field in _LINE_FIELDS if _DIGIT.search(cells.get(field, ""))]
    if cells["sku"] and cells["order"] and parse_date(cells["order_date"]) and len(filled) >= 3:
        return True
    return len(filled) >= 3 and (
        _is_written_date(cells["coterm_end"]) or not is_total(row) and bool(cells["sku"] or cells["order"])
    )
