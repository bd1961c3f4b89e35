"""A table of lines to drafts. The second pass holds only the orders whose rows are still to come."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace

from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER
from orders.intake.options import IntakeOptions
from orders.intake.table.building import OrderBuilder
from orders.intake.table.cells import (
    body_rows,
    cells_of,
    header_notices,
    skipped_notice,
)
from orders.intake.table.headers import Header, usable
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.survey import Survey
from orders.intake.values.notation import Notation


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
    for kind, rows in (("title, total or footer row", survey.skipped), *survey.unsold.items()):
        if rows:
            yield Notice(name, skipped_notice(kind, rows))
    yield from (Rejection(name, error.cause, error.row) for error in survey.strays)
    for number, error in survey.spoiled.items():
        yield _rejection(name, number, error)
    if not (survey.last_rows or survey.spoiled or survey.strays or survey.unsold):
        raise Unreadable("the table has a header but no lines", header.row.number)
    for number, rows_of_order in _grouped(survey):
        try:
            order = OrderBuilder(survey).build(number, rows_of_order)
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
