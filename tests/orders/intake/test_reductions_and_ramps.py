"""What stands beside a reduction or a ramp must agree with it."""

import pytest

from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FIRST, HEADER, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, on_paper
from tests.orders.intake.test_office_files import after_a_vendors_lines

ADDED = "A-101,MSA-HF,2026-09-05,CORE,Expansion,8,200.00,2026-09-19,2026-12-31,0.2849,455.84"
REMOVED = ADDED.replace(",8,", ",-8,").replace("455.84", "-455.84")


def is_held(line, title="Notes", cell="", above=""):
    return bool(Result("a.csv", f"{HEADER},{title}\n{above}{line},{cell}\n").order.unaccounted)


@pytest.mark.parametrize("note", ["Remove {} seats", "Removes {} cores", "Customer is reducing by {} CORE"])
def test_a_removal_in_words_has_the_lines_count_and_sign(note):
    assert not is_held(REMOVED, cell=note.format(8))
    assert is_held(REMOVED, cell=note.format(5)) and is_held(ADDED, cell=note.format(8))


@pytest.mark.parametrize(("title", "cell"), [("Notes", "Add 8 cores"), ("Action", "Add"), ("Debit/Credit", "Debit")])
def test_a_stray_minus(title, cell):
    assert is_held(REMOVED, title, cell) and not is_held(ADDED, title, cell)


def test_a_heading_over_the_first_line_says_what_it_is():
    assert is_held(ADDED, above="Reductions\n") and not is_held(REMOVED, above="Reductions\n")
    assert is_held(ADDED, above="Renewals\n") and not is_held(ADDED, above="Software\n")


def test_a_form_that_calls_itself_a_reduction():
    form = a_form().replace("  Agreement", "  Order type   Reduction\n  Agreement")
    assert outcomes("a.txt", form) == {"A-101": "held"}


@pytest.mark.parametrize("title", ["Reduction effective date", "Removal date", "Switched off"])
def test_a_reductions_own_day(title):
    assert is_held(REMOVED, title, "2026-11-01") and not is_held(REMOVED, title, "2026-09-19")


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [("", "", "PASS"), ("", "Switched on 1 October", "held"), (*["Switched on 19 September"] * 2, "PASS")],
)
def test_a_ramps_later_step_that_began_early_is_held(first, second, result):
    rows = (
        f"{HEADER},narrative\n"
        f"A-101,MSA-HF,2026-09-05,CORE,Expansion,10,200.00,2026-09-19,2026-10-31,0.1178,235.60,{first}\n"
        f"A-101,MSA-HF,2026-09-05,CORE,Expansion,20,200.00,2026-11-01,2026-12-31,0.1671,668.40,{second}\n"
    )
    assert outcomes("a.csv", rows, reader="embedded") == {"A-101": result}


def test_a_step_that_no_line_charges():
    said = "The quantity increases to 25 seats on {} 2026."
    assert holds(*on_paper(prose=said.format("1 November"))) and not holds(*on_paper(prose=said.format("19 September")))
    for count, is_odd in ((10, False), (25, True)):
        book = book_of(Lines=[HEADER, CORE], Ramp=["Order,SKU,Qty", f"A-101,CORE,{count}"])
        assert bool(holds("a.xlsx", saved(book))) == is_odd


def test_a_fee_beside_a_line_is_one_though_it_equals_the_price():
    assert is_held(ADDED, ",", "Setup fee,200") and not is_held(ADDED, ",", "Checked,200")


def test_a_new_total_may_be_a_quantity():
    assert not is_held(ADDED, "prior_quantity,New total", "40,48")


@pytest.mark.parametrize("after", ["", a_form(FIRST.replace("seats", "desks")).replace("A-101", "A-102")])
def test_notes_below_the_end_of_a_form_are_its_own(after):
    form = a_form().replace("SALES NOTES\n", "") + "\nSALES NOTES\n  Switched on 1 August.\n\n" + after
    assert outcomes("a.txt", form, reader="embedded") == {"A-101": "REPRICE"} | ({"A-102": "PASS"} if after else {})


@pytest.mark.parametrize(("count", "is_odd"), [(10, False), (20, True)])
def test_a_ramps_count_is_its_lines(count, is_odd):
    assert bool(holds(*after_a_vendors_lines(["Period", "Seats"], ["Year 1", "10"], ["Year 2", str(count)]))) == is_odd
    assert bool(holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Phase=["SKU,Qty", f"CORE,{count}"])))) == is_odd
    note, later = f"Ramps to {count} seats on 1 January 2027", CORE.replace("2026-09-19,2026", "2027-01-01,2027")
    assert bool(Result("a.csv", f"{HEADER},Notes\n{CORE},\n{later},{note}\n").order.unaccounted) == is_odd


@pytest.mark.parametrize(
    ("line", "note"),
    [
        (REMOVED, "Reduce 50 seats to 42"),
        (REMOVED, "Customer is dropping 2 sites"),
        (ADDED, "Cancel 1 old quote and use this one"),
        (ADDED, "Two teams of 14 each"),
        (ADDED, "Mailbox limit is 500 per user"),
        (ADDED, '"Minimum order value of $1,500 is waived for this order."'),
    ],
)
def test_a_note_that_counts_something_else(line, note):
    assert not is_held(line, cell=note)


@pytest.mark.parametrize(("name", "counts"), [("Current holdings", [40]), ("Sites", [6, 4])])
def test_a_sheet_of_what_is_held_or_of_parts_of_a_line(name, counts):
    book = book_of(Lines=[HEADER, CORE], **{name: ["SKU,Qty", *(f"CORE,{each}" for each in counts)]})
    assert not holds("a.xlsx", saved(book))


def test_a_forms_way_of_paying_and_the_pages_that_it_cites_hold_nothing():
    form = a_form(notes="See page 3 of 12 of the MSA.").replace(
        "  Agreement", "  Payment type   Credit transfer\n  Agreement"
    )
    assert outcomes("a.txt", form) == {"A-101": "PASS"}


def test_a_wrong_total_that_equals_the_new_quantity():
    assert is_held(ADDED, "prior_quantity,Line total", "492,$500.00")


@pytest.mark.parametrize(
    ("line", "title", "cell"),
    [
        (ADDED, "Order End Date", "2027-01-01"),
        (ADDED, "Order Start Date", "2026-09-05"),
        (REMOVED, "Removal Date", "2026-09-18"),
        (ADDED, "Notes", "Cancel 5 seats at renewal"),
        (ADDED, "Notes", "Normally 300 per seat"),
    ],
)
def test_a_cell_that_agrees_with_its_line_in_its_own_way(line, title, cell):
    assert not is_held(line, title, cell)


def test_a_lines_own_activation_is_not_the_orders_start():
    later = ADDED.replace("CORE", "FLOW").replace("2026-09-19", "2026-11-01")
    assert is_held(later, "Order Line Activation Date", "2026-09-19", above=f"{ADDED},2026-09-19\n")


def test_a_ramp_that_rises_may_count_what_is_held():
    first, later = ADDED.replace("2026-12-31", "2026-10-31"), CORE.replace("2026-09-19", "2026-11-01")
    assert not is_held(later, cell="Seats increase to 50 on 1 November 2026", above=f"{first},\n")


@pytest.mark.parametrize(
    "sentence",
    [
        "Customer purchases 10 Core seats at a total ARR of $2,000.00.",
        "Under the original order, Customer subscribed to 40 Core seats at a total price of $8,000.00.",
        "Auto-renew: Yes. Additional seats are available at $300 each.",
        "Future add-ons are subject to a minimum order of $1,000.",
        "Ask your account manager about optional onboarding at $900.",
        "Customer shall pay $150 for the replacement of any lost token.",
    ],
)
def test_a_standard_sentence_holds_nothing(sentence):
    assert not holds(*on_paper(prose=sentence))
