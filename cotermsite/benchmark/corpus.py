"""The benchmark's files: generated orders as text forms, and as CSV tables."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from evaluations.corpus import Plan, generate
from rulebook.engine.facts import Order

ORDERS_PER_AGREEMENT = 10
ORDERS_PER_TABLE = 1000
_ORDER_COLUMNS = ("agreement", "order_date", "customer", "raised_by")
_LINE_COLUMNS = ("sku", "quantity", "unit_price", "service_start", "coterm_end", "factor", "extended", "narrative")


def write_forms(folder: Path, count: int) -> list[Order]:
    """A file for each order, and beside the folder the records of their agreements."""
    folder.mkdir()
    orders, records = [], []
    for planted in generate(Plan(name="bench", orders=count, agreements=max(1, count // ORDERS_PER_AGREEMENT))):
        (folder / f"{planted.order.number}.txt").write_bytes(planted.form.encode())
        orders.append(planted.order)
        records += planted.records
    folder.with_name("records.json").write_text(json.dumps(records))
    return orders


def write_tables(folder: Path, orders: Sequence[Order], count: int) -> None:
    """The orders, thinned or repeated under new numbers, so that every size has the same mix and dates."""
    folder.mkdir()
    resized = (_renumbered(orders[at * len(orders) // count], at) for at in range(count))
    while some := list(islice(resized, ORDERS_PER_TABLE)):
        with (folder / f"{some[0].number}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(_rows(some))


def _renumbered(order: Order, at: int) -> Order:
    """Its last narrative gains the number, since an order that only repeats another would be held."""
    number, (*lines, last) = f"BENCH-{at + 1:07}", order.lines
    last = replace(last, narrative=f"{last.narrative} Ref {number}.".strip())
    return replace(order, number=number, lines=(*lines, last))


def _rows(orders: Sequence[Order]) -> Iterator[list[object]]:
    yield ["order", *_ORDER_COLUMNS, "line", "type", *_LINE_COLUMNS]
    for order in orders:
        header = [order.number, *(getattr(order, name) for name in _ORDER_COLUMNS)]
        for line in order.lines:
            yield [*header, line.number, line.coded_type, *(getattr(line, name) for name in _LINE_COLUMNS)]
