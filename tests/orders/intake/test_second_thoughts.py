"""A later word on a price, a start or a line holds the order, and its sound twin passes."""

import io

import docx
import pytest

from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FIRST, HEADER, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, in_column, on_paper

PASS, HELD, REJECTED = {"A-101": "PASS"}, {"A-101": "held"}, {"A-101": "rejected"}
PLACES = {
    "a column of notes": lambda text: in_column("Notes", text),
    "a workbook's footer": lambda text: ("a.xlsx", saved(book_of(Lines=[HEADER, CORE, [], [text]]))),
    "a form's notes": lambda text: ("a.txt", a_form(notes=text)),
    "a vendor's prose": lambda text: on_paper(prose=text),
}
SENTENCES = {  # each faulty one, with its sound twin
    "We agreed $180 a seat for these.": "We agreed $200 a seat for these.",
    "Was $200, now $170 per seat.": "Was $250, now $200 per seat.",
    "The previous quote omitted the $500 setup fee, which is now due.": "Last year we agreed $180 a seat.",
    "Rush orders need $ 500.00 more.": "Orders above $ 50,000.00 need a purchase order.",
    "Deduct 100 from the first invoice.": "Deduct nothing from the first invoice.",
    "Uplift of 7% applied on top of the prices above.": "Uplift of 7% applied on top at renewal.",
    "Please also add 2 x FLOW.": "Please add 10 x CORE.",
    "Customer also takes 5 extra CORE seats at no charge.": "Customer also takes 10 extra CORE seats.",
    "Exchange rate 1.35 CAD per USD; billed in CAD.": "Exchange rate 1.35 CAD per USD; billed in USD.",
}


def on_a_cover(*row):
    return "a.xlsx", saved(book_of(Lines=[HEADER, CORE], Cover=[row]))


def with_amounts(amount, total, quantity="10"):
    document = docx.Document(io.BytesIO(on_paper()[1]))
    table = document.tables[0]
    table.cell(1, 2).text, table.cell(1, 7).text, table.cell(2, 7).text = quantity, amount, total
    return "a.docx", saved(document)


def in_the_header(row):
    return "a.txt", a_form().replace("\nADD-ON", f"  {row}\n\nADD-ON")


def under(title):
    return lambda cell: on_paper(title=title, cells=(cell,))


TWINS = {  # how to write it, what is sound, and what is not
    "a header's start": (lambda day: in_the_header(f"Start date   {day}"), "2026-09-19", "2026-08-01"),
    "the agreement's start": (lambda day: on_paper(prose=f"Start date: {day}"), "2026-01-01", "2026-08-01"),
    "a cover's start": (lambda day: on_a_cover("Start date", day), "2026-09-19", "2026-08-01"),
    "a cover's agreement": (lambda code: on_a_cover("Agreement", code), "MSA-HF", "MSA-7"),
    "a day of cancellation": (lambda cell: in_column("Cancelled on", cell), "", "2026-09-10"),
    "a reverted order": (lambda cell: in_column("Order: Status", cell), "Completed", "Reverted"),
    "a line's credit": (lambda sign: with_amounts(f"$569.80{sign}", "$569.80"), "", " CR"),
    "a total's credit": (lambda sign: with_amounts("$569.80", f"$569.80{sign}"), "", " CR"),
    "a scaled total": (lambda scale: ("a.csv", f"{HEADER}\n{CORE}\nTotal{',' * 10}569.80{scale}\n"), "", "k"),
    "fees beside tax": (under("Tax and fees"), "0.00", "120.00"),
    "a fee that equals the price": (under("Setup"), "$0.00", "$200.00"),
    "one cell that does not follow": (
        lambda cell: on_paper(title="Line value", cells=(cell, "$284.90")),
        "$569.80",
        "$669.80",
    ),
    "free units": (under("Bonus units"), "0", "5"),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("faulty", SENTENCES)
def test_a_sentence_that_changes_the_order_holds(place, faulty):
    assert outcomes(*PLACES[place](faulty)) == HELD
    assert outcomes(*PLACES[place](SENTENCES[faulty])) == PASS


@pytest.mark.parametrize("case", TWINS)
def test_only_the_sound_twin_passes(case):
    write, sound, faulty = TWINS[case]
    assert outcomes(*write(sound)) == PASS
    assert outcomes(*write(faulty)) == HELD


def test_a_credit_on_a_vendors_form_is_negative():
    assert str(Result(*with_amounts("$569.80 CR", "$569.80 CR", "-10")).order.lines[0].extended) == "-569.80"


@pytest.mark.parametrize("row", [",,,FLOW,,,,,,,", ",,,,,,,2026-08-01,,,", ",,,,,,,,2027-06-30,,"])
def test_part_of_a_line_is_no_footer(row):
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n{row}\n") == REJECTED
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n,,,Printed on,2026-09-06,,,,,,\n") == PASS


def test_a_column_with_no_heading_is_not_named_as_harmless():
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.tables[0].add_column(500_000).cells[1].text = "$500.00"
    assert outcomes("a.docx", saved(document)) == HELD


@pytest.mark.parametrize("indent", [6, 8])
def test_an_unfinished_line_is_no_narrative(indent):
    assert "PASS" not in outcomes("a.txt", a_form(f"{FIRST}{' ' * indent}FLOW  Expansion  10\n")).values()
