"""A table of lines to drafts. The second pass holds only the orders whose rows are still to come."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER
from orders.intake.options import IntakeOptions
from orders.intake.table.building import OrderBuilder
from orders.intake.table.cells import body_rows, cells_of, header_notices, skipped_notice
from orders.intake.table.headers import Header, usable
from orders.intake.table.margins import account_for_margins
from orders.intake.table.merged import unmerged
from orders.intake.table.other_rows import OtherRows
from orders.intake.table.other_sheets import account_for_sheet, kind_of_records
from orders.intake.table.remainder import Remainder
from orders.intake.table.respelled import hold_respelled
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.survey import FirstPass
from orders.intake.values.notation import Notation
from rulebook.engine.identifiers import number_key

_ROWS_OF_A_REFUSED_TABLE = 10_000


class Survey(FirstPass):
    """The first pass, with every row that is no line then sorted."""

    def run(self) -> None:
        super().run()
        self.remainder = Remainder(self)
        OtherRows(self.remainder).sort()


def read_lines(
    name: str, tables: list[tuple[Table, Header]], digest: str, options: IntakeOptions
) -> Iterator[IntakeItem]:
    offered = [pair for pair in tables if pair[0].is_offered]
    if offered and offered[0][1].problem and not options.mapping and (kind := kind_of_records(*offered[0], options)):
        cause = f"its headers are those of records ({kind}), not of orders; load it with the command load_records"
        raise Unreadable(cause)
    try:
        survey = _surveyed(offered, options)
    except Unreadable as refusal:
        refusal.orders = tuple(dict.fromkeys(number for pair in offered for number in _orders_in(*pair, options)))
        raise
    header = survey.header
    remainder = survey.remainder
    account_for_margins(remainder)
    hold_respelled(remainder)
    for table, its_header in tables:
        if table is not offered[0][0]:
            records = kind_of_records(table, its_header, options)
            account_for_sheet(table, its_header, records, remainder)
            yield _word_on_sheet(name, table, its_header, records)
    yield from (Notice(name, message) for message in (*header_notices(header), *_skipped(survey)))
    yield from (Rejection(name, error.cause, error.row) for error in survey.strays)
    for order, error in survey.spoiled.items():
        yield _rejection(name, survey.numbers[order], error)
    if not (survey.last_rows or survey.spoiled or survey.strays or survey.unsold):
        raise Unreadable("the table has a header but no lines", header.row.number)
    for order, rows in _grouped(survey):
        try:
            built, set_aside = OrderBuilder(remainder).build(order, rows)
        except Unreadable as error:
            yield _rejection(name, survey.numbers[order], error)
        else:
            shown = [header.row, *(row for row in rows if row.number not in survey.unsold)]
            shown = sorted(shown + remainder.rows.pop(order, []), key=lambda row: row.number)
            yield Draft(built, name, "\n".join(row.text for row in shown) + "\n", digest, set_aside)


def _surveyed(offered: list[tuple[Table, Header]], options: IntakeOptions) -> Survey:
    header = usable(offered[0][1] if offered else None)
    if len(sheets := [quoted(table.sheet) for table, each in offered if not each.problem]) > 1:
        raise Unreadable(f"the sheets {' and '.join(sheets)} each hold lines; choose one with --sheet")
    survey = Survey(unmerged(offered[0][0], header), header, options, Notation(options))
    survey.run()
    return survey


def _orders_in(table: Table, header: Header, options: IntakeOptions) -> Iterator[str]:
    """As far as it can be read. A table with no SKUs or no quantities is a report on orders, and no part of one."""
    if {"order", "sku", "quantity"} <= header.places.keys():
        with suppress(Unreadable):
            for row in islice(body_rows(table, header), _ROWS_OF_A_REFUSED_TABLE):
                cells = cells_of(row, header, options)
                if cells["sku"] and 0 < len(cells["order"]) <= MAX_IDENTIFIER:
                    yield cells["order"]


def _word_on_sheet(name: str, table: Table, header: Header, records: str) -> Rejection | Notice:
    if not table.is_offered:
        return Notice(name, f"took no lines from the sheet {quoted(table.sheet)}, which is hidden or was not chosen")
    if not records and len(header.places) >= len(header.layout.required) - 2:
        return Rejection(name, f"the sheet {quoted(table.sheet)}: {header.problem}", header.row.number)
    return Notice(name, f"skipped the sheet {quoted(table.sheet)}, which is not a table of lines")


def _skipped(survey: Survey) -> Iterator[str]:
    by_kind = defaultdict(list, {"title, total or footer row": survey.skipped})
    for row, reason in survey.unsold.items():
        by_kind[reason].append(row)
    return (skipped_notice(kind, rows) for kind, rows in by_kind.items() if rows)


def _rejection(name: str, order: str, error: Unreadable) -> Rejection:
    return Rejection(name, error.cause, error.row, quoted(order, MAX_IDENTIFIER)[1:-1])


def _grouped(survey: Survey) -> Iterator[tuple[str, list[TableRow]]]:
    """Each sound order's rows, skipped lines among them, in the order in which the orders first appear."""
    if survey.last_rows.keys() <= survey.spoiled.keys():
        return
    header = survey.header
    order_only = replace(header, places={"order": header.places["order"]} if "order" in header.places else {})
    waiting: OrderedDict[str, list[TableRow]] = OrderedDict()
    reached = 0
    for row in body_rows(survey.table, header):
        if (reached := row.number) in survey.not_lines:
            continue
        order = number_key(cells_of(row, order_only, survey.options)["order"])
        if order in survey.last_rows and order not in survey.spoiled:
            waiting.setdefault(order, []).append(row)
        while waiting and survey.last_rows[next(iter(waiting))] <= row.number:
            yield waiting.popitem(last=False)
    if reached < max(survey.last_rows.values()):
        raise Unreadable("the file was cut short while it was being read, so its later orders are not checked", reached)
