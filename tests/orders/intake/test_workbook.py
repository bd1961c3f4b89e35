import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest
from openpyxl import Workbook

from tests.orders.intake.helpers import ROWS, Result, table


def typed(text):
    for convert in (int, float, date.fromisoformat):
        try:
            return convert(text)
        except ValueError:
            pass
    return text or None


def workbook(*titles, **cells):
    """Each keyword is a column, with the value and number format of its first cell."""
    book = Workbook()
    book.active.append(["Read me first"])
    for title in titles or ["Lines"]:
        sheet = book.create_sheet(title)
        for row in (["Add-on lines"], [], list(ROWS[0]), *([typed(text) for text in row.values()] for row in ROWS)):
            sheet.append(row)
        for column, (value, number_format) in cells.items():
            sheet.cell(4, list(ROWS[0]).index(column) + 1, value).number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def read(data, **options):
    return Result("lines.xlsx", data, **options)


def test_a_workbook_gives_what_its_csv_gives():
    result = read(workbook())
    assert result.orders == table().orders == table(workbook()).orders
    assert result.drafts[0].order.lines[0].source_row == 4
    assert result.drafts[0].order.lines[0].citation.startswith("HF-31,MSA-HF,Brûlé Freight,2026-09-05,1,CORE,")
    assert 'skipped the sheet "Sheet"' in result.notices


@pytest.mark.parametrize(
    ("column", "value", "number_format", "expected"),
    [
        ("unit_price", 0.1 + 0.2, "General", "0.3"),
        ("unit_price", 1.234, "General", "1.234"),
        ("unit_price", 72.045, "0.00", "72.045"),
        ("extended", 12000 * 133 / 372, "#,##0.00", "4290.32"),
        ("factor", 0.5, "0.0000", "0.5000"),
        ("factor", 0.2849, "0.00%", "0.2849"),
    ],
)
def test_floats_become_the_decimals_typed_or_seen(column, value, number_format, expected):
    line = read(workbook(**{column: (value, number_format)})).orders[0].lines[0]
    assert str(getattr(line, column)) == expected


def test_formats_carry_percentages_currencies_and_leading_zeros():
    cells = {"discount_pct": (0.1, "0%"), "unit_price": (1200, "#,##0.00\\ [$€-407]"), "sku": (42, "00000")}
    order = read(workbook(**cells, extended=(3418.8, "[$-409]0.00"))).orders[0]
    assert (order.printed.schedule.discount_pct, order.disagreements) == (10, ())
    assert (order.lines[0].currency, order.lines[0].sku) == ("EUR", "00042")


def test_text_with_a_decimal_comma_does_not_change_stored_numbers():
    line = read(workbook(extended=("3.418,80", "@"), unit_price=(1.234, "General"))).orders[0].lines[0]
    assert (line.extended, line.unit_price) == (Decimal("3418.80"), Decimal("1.234"))


def test_a_formula_with_no_result_is_not_a_blank():
    result = read(workbook(factor=("=104/365", "0.0000")))
    assert (result.numbers, result.rejection.row) == (["OC-7"], 4)
    assert "factor is a formula with no saved result" in result.rejection.cause


def test_two_sheets_of_lines_need_a_choice():
    data = workbook("May", "June")
    assert "--sheet" in read(data).rejection.cause
    assert read(data, sheet="june").numbers == ["HF-31", "OC-7"]
    assert '"May", "June"' in read(data, sheet="July").rejection.cause


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
def test_archives_that_are_damaged_encrypted_or_swollen(name):
    with zipfile.ZipFile(swollen := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 2**23)
    assert "too large unpacked" in Result(name, swollen.getvalue()).rejection.cause
    assert "damaged" in Result(name, workbook()[:-200]).rejection.cause
    assert "encrypted" in Result(name, b"\xd0\xcf\x11\xe0" + bytes(600)).rejection.cause
