"""An option or a second table holds nothing only while it is plainly not ordered."""

import io

import docx
import pytest

from orders import public
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import RECORD, add_table, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, in_column, on_paper
from tests.orders.intake.test_office_files import after_a_vendors_lines

PLACES = {
    "a note": lambda text: in_column("Notes", text),
    "our form": lambda text: ("a.txt", a_form(notes=text)),
    "a vendor's form": lambda text: on_paper(prose=text),
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        ("Optional onboarding is available for $900.", "Added optional onboarding for $900"),
        ("They may add the optional Premium Support at $1,200.", "They elect the optional Premium Support at $1,200."),
        ("[ ] Add optional onboarding for $900", "[X] Add optional onboarding for $900"),
        ("Add optional onboarding for $900? ☐ Yes ☒ No", "Add optional onboarding for $900? ☒ Yes ☐ No"),
        ("Add optional onboarding for $900? Yes ☐ No ☐", "Add optional onboarding for $900? Yes ☒ No ☐"),
        ("☐ Archive is available on request for $900", "☒ Archive is available on request for $900"),
    ],
)
def test_an_option_that_is_taken_is_a_charge(place, offered, taken):
    assert not holds(*place(offered))
    assert "could be a charge" in holds(*place(taken))


def test_an_option_that_is_answered_yes_is_a_charge():
    assert "$900" in holds(*after_a_vendors_lines(["Optional onboarding ($900)", "Yes"]))


def under(caption, *rows):
    document = docx.Document(io.BytesIO(on_paper(prose=caption)[1]))
    add_table(document, rows)
    return outcomes("a.docx", saved(document))["A-101"]


@pytest.mark.parametrize("count", ["Qty", "Days", "Est. hours"])
def test_a_schedule_with_counts_is_more_lines_though_it_has_no_amounts(count):
    rows = [("Service", count, "Unit price"), ("Data migration", "3", "$1,200.00")]
    assert under("Schedule B: Professional services", *rows) == "held"
    assert under("Price schedule", *rows) == "PASS"


@pytest.mark.parametrize(("box", "result"), [("☐", "PASS"), ("☒", "held")])
def test_a_table_of_options_is_ordered_where_one_is_ticked(box, result):
    rows = [("Product", "Qty", "Unit price", "Amount"), (f"{box} Archive vault", "1", "$450.00", "$450.00")]
    assert under("Optional add-ons", *rows) == result


@pytest.mark.parametrize(
    ("note", "moved"),
    [
        ("CORE switched on 1 August", [True, False]),
        ("The core seats were switched on 1 August.", [True, False]),
        ("Switched on 1 August", [True, True]),
        ("CORE and the automation were switched on 1 August", [True, True]),
    ],
)
def test_a_note_on_every_row_moves_only_the_product_that_it_opens_with(note, moved):
    (order,) = Result(*in_column("Notes", note, note)).orders
    assert [line.fails for line in public.judge(order, RECORD, reader="embedded").lines] == moved


@pytest.mark.parametrize("place", [in_column, lambda title, *cells: on_paper(title=title, cells=cells)])
@pytest.mark.parametrize(("title", "yes", "no"), [("Selected", "☒", "☐"), ("Accepted", "Yes", "No")])
def test_a_line_that_is_left_unticked_is_not_charged(place, title, yes, no):
    assert "still charged" in holds(*place(title, yes, no))
    assert not holds(*place(title, yes, yes)) and not holds(*place(title, no, no))
