import pytest

from orders.reporting.cited_rows import SourceTable

HEADER = "Order,SKU,SBQQ__Quote__r.SBQQ__NetAmount__c,Go_Live__c,Notes,Segment"


def test_api_names_are_put_in_words_and_empty_cells_left_out():
    row = 'AO-1,CORE,"1,200.00",,"Live now,\nsaid Jo",#N/A'
    table = SourceTable(f"{HEADER}\n{row}\n")
    cells = {"Order": "AO-1", "SKU": "CORE", "Quote: Net Amount": "1,200.00", "Notes": "Live now,\nsaid Jo"}
    assert dict(table.cells_of(row)) == cells
    assert [each[3] for each in table.grid] == ["Notes", cells["Notes"]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("ORDER FORM, page 1", "1  CORE  1,000  1,200.00  1,200,000.00, net"),
        (HEADER, "AO-1,CORE,1,200.00,x,y,z"),
        ("Notes\tOrder\tSKU\tQuantity\tPrice\tTotal", "AO-1\tCORE\t1\t2.00\t2.00"),  # its leading tab was trimmed
    ],
)
def test_a_row_that_cannot_be_lined_up_is_never_put_under_headings(header, row):
    table = SourceTable(f"{header}\n{row}\n", "AO-1")
    assert table.cells_of(row) == table.grid == []
