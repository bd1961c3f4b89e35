"""Merged cells and section headings are read as a person sees them."""

import pytest
from openpyxl.worksheet.cell_range import CellRange

from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, outcomes, saved

OTHER = [row.replace("A-101", "A-202") for row in (CORE, FLOW)]


def merged(rows, *ranges):
    book = book_of(Lines=[HEADER, *rows])
    for cells in ranges:
        book["Lines"].merge_cells(cells)
    return outcomes("a.xlsx", saved(book))


def test_merged_cells_count_on_each_line():
    ranges = [f"{column}{top}:{column}{top + 1}" for column in "ACHI" for top in (2, 4)]
    assert merged([CORE, FLOW, *OTHER], "B2:B5", *ranges) == {"A-101": "PASS", "A-202": "PASS"}
    faulty = OTHER[1].replace("284.90", "300.00")
    assert merged([CORE, FLOW, OTHER[0], faulty], "B2:B5", *ranges) == {"A-101": "PASS", "A-202": "REPRICE"}


def test_a_total_beside_merged_cells():
    assert merged([CORE, FLOW, ",,,Total,,,,,,,854.70"], "A2:A4", "H2:H4") == {"A-101": "PASS"}
    assert merged([CORE, FLOW, ",,,Total,,,,,,,900.00"], "A2:A4", "H2:H4") == {"A-101": "held"}


@pytest.mark.parametrize("cells", ["F2:F3", "K2:K3"])
def test_a_merged_figure_is_not_repeated(cells):
    assert merged([CORE, FLOW], cells) == {"A-101": "rejected"}


def test_a_line_below_the_merged_cells_names_no_order():
    assert merged([CORE, FLOW, CORE.removeprefix("A-101")], "A2:A3") == {"A-101": "rejected"}


def test_another_value_under_a_merged_cell():
    book = book_of(Lines=[HEADER, CORE, OTHER[1]])
    book["Lines"].merged_cells.add(CellRange("A2:A3"))
    assert outcomes("a.xlsx", saved(book)) == {"A-101": "rejected"}


def headed(row):
    rows = [HEADER, CORE, row, FLOW]
    found = outcomes("a.csv", "\n".join(rows) + "\n")
    assert found == outcomes("a.xlsx", saved(book_of(Lines=rows)))
    return found["A-101"]


@pytest.mark.parametrize("row", ["Professional services", "ADD-ONS", "Hamburg depot:", ",,,Workflow products,,,,,,,"])
def test_a_section_heading_holds_nothing(row):
    assert headed(row) == "PASS"


@pytest.mark.parametrize(
    "row",
    [
        *("Optional extras", "CANCELLED", "Not ordered", "Credits", "Option B", "Monthly", "Prices in EUR"),
        *("Setup 500", "Setup fee applies", "In thousands", "Switched on in August", "Live since August"),
        *("MSA-HF", "Acme Ltd", "OC", ",,,FLOW,,,,,,,", "second depot", ",,,,,,,,,,Pending approval"),
    ],
)
def test_a_cell_that_may_be_more_than_a_heading(row):
    assert headed(row) != "PASS"
