"""A file of the vendor's records to typed rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import BinaryIO

from orders.intake.drafts import Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.files import file_format, from_path
from orders.intake.limits import MAX_RECORD_ROWS
from orders.intake.options import IntakeOptions
from orders.intake.records import cpq, holdings, zuora
from orders.intake.records.rows import RecordItem, RecordRow
from orders.intake.records.values import DATES, observe, possible_fractions, values_of
from orders.intake.table.cells import (
    body_rows,
    cells_of,
    header_notices,
    overflow,
    refuse_uncalculated,
    skipped_notice,
    truth,
    wrong_width,
)
from orders.intake.table.headers import Header, match_header, usable
from orders.intake.table.layouts import CANONICAL, CPQ, LINES, ZUORA
from orders.intake.table.opening import open_tables
from orders.intake.table.record_layouts import (
    CONTRACTED_PRICES,
    ENTITLEMENTS,
    EXCEPTIONS,
    PRICE_BOOKS,
    PROVISIONING,
    RECORD_LAYOUTS,
    SCHEDULES,
    SUBSCRIPTIONS,
    TIERS,
)
from orders.intake.table.rows import Table, TableRow
from orders.intake.values.dates import parse_date
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, squash

_TRANSLATIONS: dict[tuple[str, str], Callable[[Sequence[RecordRow]], Iterable[RecordRow]]] = {
    (CANONICAL, ENTITLEMENTS.name): holdings.joined,
    (CPQ, ENTITLEMENTS.name): cpq.subscriptions,
    (CPQ, PRICE_BOOKS.name): cpq.price_book,
    (CPQ, TIERS.name): cpq.tiers,
    (CPQ, CONTRACTED_PRICES.name): cpq.contracted_prices,
    (ZUORA, SUBSCRIPTIONS.name): zuora.contracts,
    (ZUORA, ENTITLEMENTS.name): zuora.charges,
}
_TOTAL = re.compile(r"\W*(?:(?:grand|sub)[- ]?)?(?:totals?|sum|summe|gesamt\w*|count)\W*$|.*\(\d+ records?\)$", re.I)
_NOT_APPROVED = re.compile(
    r"(?:rejected|denied|declined|refused|pending|awaiting|revoked|recalled|not (?:yet )?approved)\b.*"
    r"|draft|requested|submitted|unapproved|cancell?ed|in review",
    re.I,
)
_MISSPELT = 0.85  # how alike a header must be to one of ours to be taken for a slip


def read_record_table(path: Path, options: IntakeOptions, kind: str = "") -> Iterator[RecordItem]:
    return from_path(path, options, partial(read_record_file, kind=kind))


def read_record_file(name: str, file: BinaryIO, options: IntakeOptions, kind: str = "") -> Iterator[RecordItem]:
    """Raises Unreadable if the file as a whole cannot be opened."""
    if (suffix := file_format(name, file)) in (".pdf", ".docx"):
        raise Unreadable("records are read from .csv, .tsv and .xlsx files")
    layouts = [layout for layout in RECORD_LAYOUTS if kind in ("", layout.name)]
    with open_tables(file, layouts, options, is_workbook=suffix == ".xlsx") as tables:
        if not tables:
            raise Unreadable("the file is empty")
        for place, (table, header) in enumerate(tables):
            source = f"{name}, sheet {quoted(table.sheet)}" if len(tables) > 1 else name
            if place and header.problem and len(header.places) < 3:
                yield Notice(source, "skipped, as it is not a table of records")
                continue
            try:
                if not kind and are_order_lines(header, options):
                    cause = "these are order lines, and an order's own copy is not the vendor's record"
                    raise Unreadable(f"{cause}; to take it as one all the same, give --kind", header.row.number)
                yield from _read_table(source, table, _without_slips(usable(header)), options)
            except Unreadable as error:
                yield Rejection(source, error.cause, error.row)


def are_order_lines(header: Header, options: IntakeOptions) -> bool:
    """Even with a column missing: they would otherwise pass for holdings."""
    lines = match_header(header.row, LINES, options)
    return not lines.problem or lines.places.keys() >= {"order", "sku", "extended"}


def _without_slips(header: Header) -> Header:
    """A misspelt optional column would be a clause or limit that is silently not applied."""
    unplaced = {squash(field): field for field in header.layout.optional if field not in header.places}
    for text in header.unread() if header.profile == CANONICAL else ():
        for near in get_close_matches(squash(text), unplaced, 1, _MISSPELT):
            cause = f"the column {quoted(text)} is not known; if it is {unplaced[near]}, name it so, or else remove it"
            raise Unreadable(cause, header.row.number)
    return header


def _read_table(source: str, table: Table, header: Header, options: IntakeOptions) -> Iterator[RecordItem]:
    notation, rows = Notation(options), []
    for row in body_rows(table, header):
        if row.number > MAX_RECORD_ROWS:
            raise Unreadable(f"the table has more than {MAX_RECORD_ROWS:,} rows, which is the limit", row.number)
        rows.append((row, cells := cells_of(row, header, options)))
        observe(cells, row.number, notation)
    notation.settle()
    furniture = _furniture(rows, header)
    # Many rows repeat a subscription, and leave its cells blank to say nothing.
    columns = () if header.layout is SUBSCRIPTIONS and header.profile == CANONICAL else tuple(header.places)
    records, idle, is_export = [], [], header.profile != CANONICAL
    fractions: dict[str, list[RecordRow]] = {}
    for row, cells in rows:
        if row.number in furniture:
            continue
        try:
            _refuse_broken(row, cells, header, table)
            _refuse_unapproved(row, cells, header)
            if _says_nothing(cells, header):
                idle.append(row.number)
                continue
            values = values_of(cells, _required(cells, header), header, notation)
            records.append(RecordRow(header.layout.name, values, source, row.number, columns, is_export))
            for field in possible_fractions(cells, values):
                fractions.setdefault(field, []).append(records[-1])
        except Unreadable as error:
            yield Rejection(source, error.cause, row.number)
    yield Notice(source, f"{len(records):,} row{'s' * (len(records) != 1)} of {header.layout.name}")
    said = (*header_notices(header), *_vendor_notices(header), *_default_notices(header))
    yield from (Notice(source, message) for message in said)
    yield from (Notice(source, _fraction_notice(field, found)) for field, found in fractions.items())
    skipped = [*(row.number for row in header.rows_above), *furniture]
    for what, numbers in (("title, total or footer row", skipped), ("inactive or uncoded row", idle)):
        if numbers:
            yield Notice(source, skipped_notice(what, numbers))
    translate = _TRANSLATIONS.get((header.profile, header.layout.name))
    yield from translate(records) if translate else records


def _fraction_notice(field: str, rows: list[RecordRow]) -> str:
    figure = rows[0].values[field].normalize()
    where = f"row {rows[0].row}" + f" and {len(rows) - 1:,} more like it" * (len(rows) > 1)
    meant = f"{(figure * 100).normalize():f}"
    return f"{field} {figure:f} is read as {figure:f}% ({where}); if you mean {meant}%, write {meant}"


def _furniture(rows: list[tuple[TableRow, dict[str, str]]], header: Header) -> set[int]:
    """The numbers of the rows that are totals, repeated headers or a report's footer."""
    subject = header.layout.required[0]
    is_dated = any(field in DATES for field in header.layout.required)
    telling = header.places.keys() - {"price_period_months"}  # which CPQ's blank fills, even on a footer
    found, data = set(), {}
    for row, cells in rows:
        has_date = any(parse_date(cells.get(field, "")) for field in DATES)
        label = next(filter(None, map(str.strip, row.cells)), "")
        if row.cells == header.row.cells or (not has_date and _TOTAL.match(label[:200])):
            found.add(row.number)
        elif has_date if is_dated else sum(bool(cells[field]) for field in telling) > 1:
            data[row.number] = _shape(cells[subject])
    last, shapes = max(data, default=0), set(data.values())
    return found | {
        row.number
        for row, cells in rows
        if 0 < last < row.number and sum(map(bool, row.cells)) <= 3 and _shape(cells[subject]) not in shapes
    }


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", text)


def _refuse_broken(row: TableRow, cells: dict[str, str], header: Header, table: Table) -> None:
    if problem := row.problem or overflow(row, header, table):
        raise Unreadable(problem)
    if not table.sheet and row.is_unfinished and len(row.cells) <= max(header.places.values()):
        raise Unreadable(wrong_width(row, header))
    refuse_uncalculated(cells)


def _refuse_unapproved(row: TableRow, cells: dict[str, str], header: Header) -> None:
    """A desk's log of approvals often lists the requests that were turned down as well."""
    if header.layout is EXCEPTIONS and not truth(cells.get("withdrawn", "")):
        for cell in filter(_NOT_APPROVED.fullmatch, map(str.strip, row.cells)):
            raise Unreadable(f"the row says {quoted(cell, 40)}, but every exception is taken as approved; remove it")


def _says_nothing(cells: dict[str, str], header: Header) -> bool:
    if header.profile == ZUORA and header.layout is PROVISIONING:
        return not cells["available_on"]
    return header.profile == CPQ and header.layout is PRICE_BOOKS and not cells["sku"]


def _required(cells: dict[str, str], header: Header) -> set[str]:
    """The cells that this row must fill."""
    layout, required = header.layout, set(header.layout.required)
    if layout is SCHEDULES:
        return required - {"discount_pct"}
    if layout is SUBSCRIPTIONS and (header.profile != CANONICAL or truth(cells.get("evergreen", ""))):
        return required - {"term_end"}
    if header.profile != CPQ:
        return required
    if layout is ENTITLEMENTS and not is_blank(cells.get("term_start", "")):
        is_bare_contract = is_blank(cells["sku"]) and is_blank(cells.get("quantity", "1"))
        return {"agreement"} if is_bare_contract else required - {"start"}
    return required - {TIERS: {"discount_pct"}, CONTRACTED_PRICES: {"sku"}}.get(layout, set())


def _vendor_notices(header: Header) -> Iterator[str]:
    if header.profile == CPQ and "sku" in header.places and "code" not in header.title("sku").lower():
        yield "there is no Product Code, so the product's name is taken as its SKU; orders must use the same"


def _default_notices(header: Header) -> Iterator[str]:
    """A missing column leaves what is stored as it is, and the rest takes the rulebook's default."""
    is_cpq, columns = header.profile == CPQ, header.places.keys()

    def notice(column: str, default: str) -> str:
        return f"there is no {column}, so unless one is on record, {default} by default; if not so, add the column"

    if header.layout is TIERS and "mode" not in columns:
        yield notice("schedule Type" if is_cpq else "mode", "tiers are " + ("Range (volume)" if is_cpq else "volume"))
    if header.layout is PRICE_BOOKS and not {"charge", "subscription_pricing", "charge_type"} & columns:
        yield notice("Subscription Pricing" if is_cpq else "charge", "a product is recurring")
    if header.layout is PRICE_BOOKS and "price_period_months" not in columns:
        column = "Subscription Term" if is_cpq else "price_period_months"
        yield notice(column, "a price buys the agreement's period, which is a year")
