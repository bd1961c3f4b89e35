"""A file to its tables, each with the header that fits it best."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from orders.intake.decoding import settle_encoding
from orders.intake.errors import Unreadable
from orders.intake.options import IntakeOptions
from orders.intake.table.delimited import delimited_tables
from orders.intake.table.headers import Header, best_header
from orders.intake.table.layouts import Layout
from orders.intake.table.rows import Table


@contextmanager
def open_tables(
    file: BinaryIO, layouts: Sequence[Layout], options: IntakeOptions, *, is_workbook: bool, every_sheet: bool = False
) -> Iterator[list[tuple[Table, Header]]]:
    """Best first, and without empty sheets. A header may still have a problem."""
    with ExitStack() as cleanup:
        if is_workbook:
            from orders.intake.table.workbook import workbook_tables  # openpyxl is slow to import

            tables = workbook_tables(file, options.sheet, cleanup, every_sheet=every_sheet)
        else:
            tables = delimited_tables(file, settle_encoding(file, options.encoding), options.separator)
        found, faults = [], []
        for table in tables:
            try:
                header = best_header(table.rows(), layouts, options)
            except Unreadable as error:
                if is_workbook:
                    raise
                faults.append(error)  # under the wrong separator, a narrative's semicolons pass the limit on columns
                continue
            if header:
                found.append((table, header))
                if not is_workbook and not header.problem:
                    break
        if faults and all(header.problem for _, header in found):
            raise faults[0]
        found.sort(key=lambda pair: (pair[0].is_offered, pair[1].rank), reverse=True)
        yield found if is_workbook else found[:1]
