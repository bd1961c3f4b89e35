"""Tables as CSV and XLSX, in which text stays text."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from typing import Any

from django.utils import timezone

from orders.support.plain_text import csv_cell, without_controls

_ROWS_IN_A_PIECE = 500
_CELL_LIMIT = 32_767
_CUT = " [cut here: the CSV has the rest]"


def _shown(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return timezone.localtime(value).isoformat(" ", "seconds") if isinstance(value, datetime) else value


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    return b"".join(csv_pieces(rows))


def csv_pieces(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without the mark, Excel reads it as cp1252
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_IN_A_PIECE)):
        text = io.StringIO()
        csv.writer(text).writerows([csv_cell(_shown(value)) for value in row] for row in some)
        yield text.getvalue().encode()


def as_xlsx(tables: Mapping[str, Iterable[Sequence[Any]]]) -> bytes:
    from openpyxl import Workbook  # slow to import, and the admin loads this module at every start
    from openpyxl.cell import WriteOnlyCell

    def cell(sheet: Any, value: Any) -> Any:
        if value is None or isinstance(value, int | date):
            return value
        if isinstance(value, Decimal):
            made = WriteOnlyCell(sheet, value)
            made.number_format = f"#,##0.{'0' * -int(value.as_tuple().exponent)}".rstrip(".")
            return made
        text = without_controls(str(value))
        made = WriteOnlyCell(sheet, text if len(text) <= _CELL_LIMIT else text[: _CELL_LIMIT - len(_CUT)] + _CUT)
        made.data_type = "s"  # or a leading = would make it a formula
        return made

    book = Workbook(write_only=True)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        sheet.sheet_format.defaultColWidth = 18
        for row in rows:
            sheet.append([cell(sheet, _shown(value)) for value in row])
    book.save(out := io.BytesIO())
    return out.getvalue()
