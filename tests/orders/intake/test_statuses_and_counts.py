"""A status, count or figure that is not understood holds its order. Each faulty source has a sound twin."""

import io

import docx
import pytest

from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, in_column, named, on_paper

STATUS_PLACES = {
    "a column": lambda status: in_column("Order status", status),
    "another sheet": lambda status: (
        "a.xlsx",
        saved(book_of(Lines=[HEADER, CORE], Tracker=["Order,Status", f"A-101,{status}"])),
    ),
    "a form's row": lambda status: ("a.txt", a_form(after=f"Status: {status}")),
    "a vendor's column": lambda status: on_paper(title="Status", cells=(status,)),
}


@pytest.mark.parametrize("place", STATUS_PLACES.values(), ids=STATUS_PLACES)
def test_only_a_status_that_is_known_to_be_live_passes(place):
    for status in ("Draft", "In Review", "3 - Pending approval", "Closed Won", "Activated", "Not required"):
        assert not holds(*place(status))
    for status in ("Recalled", "Shelved", "9 - Dead", "Not accepted", "Approval expired", "Recalled by the customer"):
        assert status in holds(*place(status))


def test_a_desk_can_name_its_own_statuses_as_harmless():
    assert named("Status") in holds(*in_column("Status", "Amber"))
    assert not holds(*in_column("Status", "Amber"), mapping=named("Status"))
    assert not holds(*in_column("State", "Ohio"))
    assert not holds(*in_column("Tax status", "Exempt"))


@pytest.mark.parametrize(
    ("title", "sound", "faulty"),
    [
        ("Cancelled qty", "0", "10"),
        ("Units returned", "", "1"),
        ("Final qty", "10", "15"),
        ("Sign", "+", "-"),
        ("+/-", "+", "-"),
        ("Years", "1", "2"),
        ("Access from", "2026-09-19", "2026-08-01"),
        ("Bill through", "2026-12-31", "2027-09-18"),
        ("Item", "Core seat x 10", "Core seat x 20"),
        ("Item", "Seat pack x 20", "20 x Core seat"),
        ("Item", "Retention - 3 years", "Core seat - 3 years"),
    ],
)
def test_a_column_agrees_with_its_line(title, sound, faulty):
    assert not holds(*in_column(title, sound))
    assert faulty in holds(*in_column(title, faulty))


def test_a_vendors_column_of_cancelled_units():
    assert not holds(*on_paper(title="Cancelled qty", cells=("0",)))
    assert "Cancelled qty: 4" in holds(*on_paper(title="Cancelled qty", cells=("4",)))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Training (2 days) on site", "Training (2 days) 1.5k"),
        ("A fifty dollar charge applies if payment is late.", "Two hundred dollar admin charge applies."),
        ("Less 2% if paid within ten days.", "Less 15% partner margin."),
        ("Late payments bear a surcharge of 5%.", "Late-order surcharge of 5% added."),
        ("Unit price is really 200.", "Unit price is really 180."),
        ("Customer withdrew the complaint.", "Customer withdrew this order."),
        ("Includes 2,400 credits.", "Includes true-up of $2,400 for Q2."),
        ("A liability cap of $5,000 applies to this order.", "Minimum commitment of $5,000 applies to this order."),
    ],
)
def test_words_that_change_the_order(sound, faulty):
    for place in (lambda text: in_column("Notes", text), on_paper):
        assert not holds(*place(sound))
        assert faulty in holds(*place(faulty))


@pytest.mark.parametrize("word", ["pending", "New", "Total", "0"])
def test_a_word_for_an_orders_number_does_not_split_the_order(word):
    unnumbered = FLOW.replace("A-101", word)
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n{unnumbered}\n") == {"A-101": "held", word: "held"}
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n{unnumbered.replace('MSA-HF', 'MSA-2')}\n")["A-101"] == "PASS"


@pytest.mark.parametrize(
    ("code", "is_held"),
    [('"669.80"', True), ('"1"0.00', True), ('0.00" + 50 fee"', True), ('0.00" ex 20% VAT"', False), ("0.00", False)],
)
def test_a_format_that_prints_digits_of_its_own(code, is_held):
    book = book_of(Lines=[HEADER, CORE])
    book.active["K2"].number_format = code
    assert bool(holds("a.xlsx", saved(book))) == is_held


def test_a_total_for_each_month():
    assert not holds("a.csv", f"{HEADER}\n{CORE}\nTotal,,,,,,,,,,569.80\n")
    assert "per month" in holds("a.csv", f"{HEADER}\n{CORE}\nTotal per month,,,,,,,,,,569.80\n")


@pytest.mark.parametrize(("amount", "is_held"), [("$284.90", False), ("$569.80", True)])
def test_instalments_that_are_each_the_whole_total(amount, is_held):
    document = docx.Document(io.BytesIO(on_paper(prose="Payments")[1]))
    table = document.add_table(0, 2)
    for row in (("Date", "Payment"), ("2026-09-19", amount), ("2026-11-01", amount)):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    assert bool(holds("a.docx", saved(document))) == is_held


@pytest.mark.parametrize(("kind", "outcome"), [("Amendment", "PASS"), ("Renewal", "held")])
def test_a_forms_order_type(kind, outcome):
    form = a_form().replace("  Agreement", f"  Order type   {kind}\n  Agreement")
    assert outcomes("a.txt", form) == {"A-101": outcome}


@pytest.mark.parametrize(
    ("words", "outcome"), [("Support at 15% of net fees", "PASS"), ("Plus $500 setup fee", "held")]
)
def test_a_fee_on_an_unchanged_line(words, outcome):
    export = (
        "Quote Number,Master Contract,Created Date,Product Code,Effective Quantity,Effective Start Date,"
        "Effective End Date,Net Unit Price,Net Total,Existing,Description\n"
        "Q-1,MSA-HF,2026-09-05,CORE,10,2026-09-19,2026-12-31,56.98,569.80,true,\n"
        f"Q-1,MSA-HF,2026-09-05,FLOW,0,2026-09-19,2026-12-31,28.49,0,true,{words}\n"
    )
    assert outcomes("a.csv", export) == {"Q-1": outcome}
