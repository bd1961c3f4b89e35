"""Another agreement, a mistyped number, a lost page, a scaled cell and a start inside a name each hold the order."""

import io

import docx
import pytest

from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import PLACES, a_form, holds, in_column, named, on_paper


@pytest.mark.parametrize("place", [place for place in PLACES if "vendor" not in place])
@pytest.mark.parametrize(
    "note",
    [
        "Book this under {}",
        "This order belongs to agreement {}.",
        "Please move to contract {}",
        "Not on the old paper, goes against {}",
    ],
)
def test_a_note_under_another_agreement(place, note):
    assert not holds(*PLACES[place](note.format("MSA-HF")))
    assert "MSA-XY" in holds(*PLACES[place](note.format("MSA-XY")))


@pytest.mark.parametrize("note", ["Bill to contract C-7731", "Agreement: 00007731", "Should be under MSA 7731"])
def test_an_agreement_of_another_series(note):
    assert note in holds(*in_column("Notes", note))


@pytest.mark.parametrize(
    "note", ["Previously under MSA-XY", "Do not book under MSA-XY", "Raised against PO-7731", "Under contract 2026"]
)
def test_a_mention_holds_nothing(note):
    assert not holds(*in_column("Notes", note))


@pytest.mark.parametrize("title", ["Contract", "Contract No.", "Master agreement", "MSA"])
def test_a_second_column_of_agreements(title):
    for cell in ("MSA-HF", "msa-hf", "Signed", "8005g000000AbCdAAK", ""):
        assert not holds(*in_column(title, cell))
    for cell in ("MSA-XY", "C-7731", "00007731"):
        assert f"{title}: {cell}" in holds(*in_column(title, cell))
    assert not holds(*in_column(title, "MSA-XY"), mapping=named(title))


@pytest.mark.parametrize(
    "write",
    [
        lambda number: on_paper(title="Contract", cells=(number,)),
        lambda number: on_paper(prose=f"Book this under {number}"),
        lambda number: on_paper(footer=f"This order belongs to agreement {number}."),
    ],
)
def test_another_agreement_on_a_vendors_form(write):
    def held(number):
        document = docx.Document(io.BytesIO(write(number)[1]))
        document.paragraphs[2].text = "Agreement: MSA-4501"
        return holds("a.docx", saved(document))

    assert not held("MSA-4501")
    assert "MSA-7731" in held("MSA-7731")


@pytest.mark.parametrize("typed", ["S0-4501", "SO-45O1", "SO-450l", "SO-450I", "S04501"])
def test_a_look_alike_number(typed):
    table = f"{HEADER}\n{CORE.replace('A-101', 'SO-4501')}\n{FLOW.replace('A-101', typed)}"
    assert outcomes("a.csv", f"{table}\n") == {"SO-4501": "held", typed: "held"}
    assert outcomes("a.csv", table.replace("MSA-HF", "MSA-XY", 1) + "\n")[typed] == "PASS"


def test_a_page_number_above_the_table():
    first = f"Page 1 of 2\n{HEADER}\n{CORE}\n"
    assert "Page 1 of 2" in holds("a.csv", first)
    assert "no page 1" in holds("a.csv", first.replace("Page 1", "Page 2"))
    assert not holds("a.csv", first.replace("of 2", "of 1"))
    assert not holds("a.csv", f"{first}Page 2 of 2\n{HEADER}\n{FLOW}\n")


def test_a_page_number_above_a_form():
    form = a_form().replace("END OF ORDER", "")
    assert outcomes("a.txt", f"Page 1 of 1\n{form}") == {"A-101": "PASS"}
    assert outcomes("a.txt", f"Page 1 of 2\n{form}") == {"A-101": "rejected"}


def formatted(cell, code):
    book = book_of(Lines=[f"{HEADER},ARR", f"{CORE},2000", "Total,,,,,,,,,,569.80"])
    book["Lines"][cell].number_format = code
    return "a.xlsx", saved(book)


@pytest.mark.parametrize("cell", ["F2", "G2", "K2", "K3"])
@pytest.mark.parametrize("code", ['0.00"k"', r"0.00\K", "#,##0.00,", '0.0" million"', '0"000"', '0.0,,"k"'])
def test_a_format_that_scales(cell, code):
    assert f"{cell}: " in holds(*formatted(cell, code))
    assert not holds(*formatted("L2", code))


@pytest.mark.parametrize("code", ["#,##0.00", '0.00,"k"', '[>=1000]0.0,"k";0.00', '0.00" each"', "#,##0.00_)"])
def test_a_format_that_shows_the_true_size(code):
    assert not holds(*formatted("K2", code))


@pytest.mark.parametrize(
    "write",
    [
        lambda name: in_column("Raised by", name),
        lambda name: ("a.txt", a_form().replace("\nADD-ON", f"  Raised by    {name}\n\nADD-ON")),
        lambda name: on_paper(prose=f"Raised by: {name}"),
    ],
)
def test_a_start_inside_a_name(write):
    assert not holds(*write("Dana Ruiz, Access team"))
    for name in ("Switched on 1 August", "Dana Ruiz (switched on 1 August)"):
        assert name in holds(*write(name))


def numbered(*rows):
    """Each row is an order's number and a line's, and perhaps a day and an agreement."""
    table = [f"{HEADER},line,narrative"]
    for at, row in enumerate(rows):
        number, line, day, agreement = (*row.split(":"), *("05", "MSA-HF")[row.count(":") - 1 :])
        table.append(f"{number},{agreement},2026-09-{day},{CORE.split(',', 3)[3]},{line},Site {'ABCDEF'[at]}")
    return {number for number, outcome in outcomes("a.csv", "\n".join(table) + "\n").items() if outcome != "PASS"}


@pytest.mark.parametrize("typed", ["SO-1340A", "SO-1340-2", "SO-1430", "SO-134", "SO-1341", "SP-1340"])
def test_an_order_split_by_a_mistyped_number(typed):
    both = {"SO-1340", typed}
    assert numbered("SO-1340:1", "SO-1340:2", f"{typed}:3") == both
    assert numbered(f"{typed}:1", "SO-1340:2", "SO-1340:3") == both
    assert numbered("SO-1340:10", "SO-1340:30", "SO-77:10:06", f"{typed}:20") == both


@pytest.mark.parametrize(
    "rows",
    [
        ("SO-1340:1", "SO-1340:2", "SO-1340A:1"),
        ("SO-1340:1", "SO-1340A:1", "SO-1340:2"),
        ("SO-1340:1", "SO-1340A:2", "SO-1340A:1"),
        ("SO-1340:1", "SO-1340A:2:06"),
        ("SO-1340:1", "SO-1340A:2:05:MSA-XY"),
        ("SO-1340:1", "SO-1341:2", "SO-1342:3:06"),
        ("SO-1340:", "SO-1340:", "SO-1340A:"),
        ("SO-1340:", "SO-1341:", "SO-1340:"),
    ],
)
def test_sibling_orders_are_not_held(rows):
    assert not numbered(*rows)


def test_a_mistyped_number_among_unnumbered_rows():
    assert numbered("SO-1340:", "SO-1340A:", "SO-1340:") == {"SO-1340", "SO-1340A"}
