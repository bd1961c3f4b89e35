"""A cell that is merged down a sheet's rows is seen on each of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from orders.intake.errors import quoted
from orders.intake.table.cells import is_total
from orders.intake.table.headers import Header
from orders.intake.table.rows import Table, TableRow

# These are never repeated, since a line would then be counted twice.
_OF_ONE_LINE = (
    "line",
    "sku",
    "quantity",
    "prior_quantity",
    "new_total",
    "unit_price",
    "prorated_unit_price",
    "extended",
)


def unmerged(table: Table, header: Header) -> Table:
    """With each merged cell repeated on the rows that have a product."""
    kept_apart = set(map(header.places.get, _OF_ONE_LINE))
    spans: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by place, each first and last row
    for place, first, last in sorted(table.merged):
        if place not in kept_apart and first > header.row.number:
            spans[place].append((first, last))
    if not spans or (sku := header.places.get("sku")) is None:
        return table

    def rows() -> Iterator[TableRow]:
        tops: dict[int, tuple[int, str]] = {}  # by place, the latest merged cell's last row and text
        for row in table.rows():
            for place, its in spans.items():
                if (at := bisect_left(its, (row.number, 0))) < len(its) and its[at][0] == row.number:
                    tops[place] = its[at][1], row.cells[place] if place < len(row.cells) else ""
            product = row.cells[sku : sku + 1]
            is_a_line = any(product) and not is_total(row._replace(cells=product))
            yield _filled(row, {at: text for at, (last, text) in tops.items() if is_a_line and row.number <= last})

    return table._replace(rows=rows)


def _filled(row: TableRow, seen: dict[int, str]) -> TableRow:
    cells, problem = row.cells + [""] * (max(seen, default=0) + 1 - len(row.cells)), row.problem
    for place, text in seen.items():
        if cells[place].strip() and cells[place] != text:
            problem = f"{quoted(cells[place])} is hidden under a merged cell; unmerge it"
        cells[place] = text
    return row._replace(cells=cells, problem=problem)
