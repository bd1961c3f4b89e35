"""Tables of the vendor's records to typed rows. Whether a row makes a valid record is the rulebook's to say."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from orders.intake.drafts import Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.files import file_format, from_path
from orders.intake.limits import MAX_RECORD_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.table.cells import (
    body_rows,
    cells_of,
    day_in,
    header_notices,
    is_total,
    is_zero,
    overflow,
    refuse_uncalculated,
    skipped_notice,
    truth,
    wrong_width,
)
from orders.intake.table.headers import Header, match_header, usable
from orders.intake.table.layouts import CANONICAL, CPQ, ENTITLEMENTS, LINES, PROVISIONING, RECORD_LAYOUTS, ZUORA
from orders.intake.table.opening import open_tables
from orders.intake.table.rows import Table, TableRow
from orders.intake.values import cells as read
from orders.intake.values.dates import parse_date
from orders.intake.values.figures import common_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank
from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.durations import ONE_DAY

_DATES = ("term_start", "term_end", "effective_from", "start", "end", "terminated", "available_on")
_SALESFORCE_PRODUCT_ID = re.compile(r"01t[0-9A-Za-z]{12}(?:[0-9A-Za-z]{3})?")


@dataclass(frozen=True, slots=True)
class RecordRow:
    kind: str  # the name of one of RECORD_LAYOUTS
    values: dict[str, Any]  # by our column, without the blanks
    source_name: str
    row: int


RecordItem = RecordRow | Rejection | Notice


def read_record_table(path: Path, options: IntakeOptions, kind: str = "") -> Iterator[RecordItem]:
    return from_path(path, options, partial(_read_file, kind=kind))


def _read_file(name: str, file: BinaryIO, options: IntakeOptions, kind: str) -> Iterator[RecordItem]:
    if (suffix := file_format(name, file)) in (".pdf", ".docx"):
        raise Unreadable("records are read from .csv, .tsv and .xlsx files")
    layouts = [layout for layout in RECORD_LAYOUTS if kind in ("", layout.name)]
    with open_tables(file, layouts, options, is_workbook=suffix == ".xlsx") as tables:
        if not tables:
            raise Unreadable("the file is empty")
        for place, (table, header) in enumerate(tables):
            source = f"{name}, sheet {quoted(table.sheet)}" if len(tables) > 1 else name
            if place and len(header.places) < 3:
                yield Notice(source, "skipped, as it is not a table of records")
                continue
            try:
                if not kind and not match_header(header.row, LINES, options).problem:
                    cause = "these are order lines, and an order's own copy is not the vendor's record"
                    raise Unreadable(f"{cause}; to take it as one all the same, give --kind", header.row.number)
                yield from _read_table(source, table, usable(header), options)
            except Unreadable as error:
                yield Rejection(source, error.cause, error.row)


def _read_table(source: str, table: Table, header: Header, options: IntakeOptions) -> Iterator[RecordItem]:
    notation, skipped = Notation(options), [row.number for row in header.rows_above]
    rows = []
    for row in body_rows(table, header):
        if row.number > MAX_RECORD_ROWS:
            raise Unreadable(f"the table has more than {MAX_RECORD_ROWS:,} rows, which is the limit", row.number)
        rows.append((row, cells := cells_of(row, header, options)))
        read.observe(cells, row.number, notation, dates=_DATES)
    notation.settle()
    last = max((row.number for row, cells in rows if _has_date(cells)), default=0)
    shapes = {_shape(cells["agreement"]) for _, cells in rows if _has_date(cells)}
    records, idle = [], []
    for row, cells in rows:
        is_footer = (
            0 < last < row.number and sum(map(bool, row.cells)) <= 3 and _shape(cells["agreement"]) not in shapes
        )
        if not _has_date(cells) and (is_footer or is_total(row) or row.cells == header.row.cells):
            skipped.append(row.number)
        elif _says_nothing(cells, header):
            idle.append(row.number)
        else:
            try:
                records.append(
                    RecordRow(header.layout.name, _values(row, cells, header, table, notation), source, row.number)
                )
            except Unreadable as error:
                yield Rejection(source, error.cause, row.number)
    yield Notice(source, f"{len(records):,} row{'s' * (len(records) != 1)} of {header.layout.name}")
    yield from (Notice(source, message) for message in (*header_notices(header), *_vendor_notices(header)))
    for what, numbers in (("title, total or footer row", skipped), ("unheld or inactive row", idle)):
        if numbers:
            yield Notice(source, skipped_notice(what, numbers))
    yield from _holdings(records) if header.layout is ENTITLEMENTS and header.profile != CANONICAL else records


def _has_date(cells: dict[str, str]) -> bool:
    return any(parse_date(cells.get(field, "")) for field in _DATES)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", text)


def _says_nothing(cells: dict[str, str], header: Header) -> bool:
    is_inactive = header.profile == ZUORA and header.layout is PROVISIONING and not cells["available_on"]
    return is_inactive or is_zero(cells.get("held", ""))


def _vendor_notices(header: Header) -> Iterator[str]:
    if (
        header.profile == CPQ
        and "sku" in header.places
        and "code" not in header.row.cells[header.places["sku"]].lower()
    ):
        yield "there is no Product Code, so the product's name is taken as its SKU; orders must use the same"


def _values(row: TableRow, cells: dict[str, str], header: Header, table: Table, notation: Notation) -> dict[str, Any]:
    if problem := row.problem or overflow(row, header, table):
        raise Unreadable(problem)
    if not table.sheet and row.is_unfinished and len(row.cells) <= max(header.places.values()):
        raise Unreadable(wrong_width(row, header))
    refuse_uncalculated(cells)
    values: dict[str, Any] = {}
    for field, text in cells.items():
        if field in header.layout.required or not is_blank(text):
            values[field] = _value(field, cells, header, notation)
            if field.endswith("_price"):
                values[field], printed = values[field]
                if (currency := common_currency(values.get("currency", ""), printed)) is None:
                    raise Unreadable("the row's prices are in different currencies")
                values["currency"] = currency
    return values


def _value(field: str, cells: dict[str, str], header: Header, notation: Notation) -> Any:
    text = cells[field]
    if field in _DATES:
        return day_in(cells, field, header, notation)
    if field == "sku" and _SALESFORCE_PRODUCT_ID.fullmatch(text):
        raise Unreadable(f"sku {quoted(text)} is a Salesforce id; export the product's Product Code")
    match field:
        case "agreement" | "order" | "sku":
            return read.identifier(field, text)
        case "protected_price" | "list_price":
            return notation.amount(field, text)
        case "held":
            return notation.number("quantity", text)
        case "discount_pct":
            return read.discount(text, notation)
        case "price_period_months":
            return read.price_period(text)
        case "line":
            return read.line_number(text)
        case "currency":
            return read.currency(text)
        case "convention":
            return convention_of(text)
        case "rounding":
            return rounding_of(text)
        case "withdrawn" if truth(text) is None:
            raise Unreadable(f"withdrawn {quoted(text)} is neither yes nor no")
        case "withdrawn":
            return truth(text)
    return str(text)


def _holdings(records: list[RecordRow]) -> Iterator[RecordRow]:
    """Billing systems add a row for each amendment, negative for a reduction. What is held is their running sum."""
    groups: dict[tuple[str, str], list[RecordRow]] = defaultdict(list)
    for record in records:
        groups[record.values["agreement"], record.values["sku"].casefold()].append(record)
    for group in groups.values():
        changes: dict[date, Any] = defaultdict(int)
        for record in group:
            values = record.values
            end = min(values.get("end", date.max), values.get("terminated", date.max))
            if end < values["start"] - ONE_DAY:
                yield replace(record, values=values | {"end": end})  # for validation to refuse
                continue
            changes[values["start"]] += values.get("held", 1)
            if end < date.max:
                changes[end + ONE_DAY] -= values.get("held", 1)
        key = {field: group[0].values[field] for field in ("agreement", "sku")}
        held, since = 0, None
        for day in sorted(changes):
            held += changes[day]
            if held > 0 and since is None:
                since = day
            elif held <= 0 and since:
                yield replace(group[0], values=key | {"start": since, "end": day - ONE_DAY})
                since = None
        if since:
            yield replace(group[0], values=key | {"start": since})
