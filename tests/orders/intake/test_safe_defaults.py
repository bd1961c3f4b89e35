"""A bare number, a period, a name or a count is shown to be harmless, or holds the order."""

from dataclasses import replace
from decimal import Decimal

import pytest

from orders import public
from orders.intake import read_bytes
from rulebook.engine.facts import Product
from tests.orders.intake.sources import CORE, FLOW, HEADER, RECORD, book_of, docx_of, outcomes, pdf_of, saved
from tests.orders.intake.test_whole_forms import TOTAL, a_form

PASS, HELD = {"A-101": "PASS"}, {"A-101": "held"}
NOTES = {
    "a narrative": lambda text: ("a.csv", f'{HEADER},narrative\n{CORE},"{text}"'),
    "an unknown column": lambda text: ("a.csv", f'{HEADER},Wrinkle\n{CORE},"{text}"'),
    "a sheet's title": lambda text: ("a.xlsx", saved(book_of(Lines=[[text], HEADER, CORE]))),
    "a form's notes": lambda text: ("a.pdf", pdf_of(a_form(under=f"{TOTAL}\nSALES NOTES\n  {text}\n"))),
}


@pytest.mark.parametrize("place", NOTES)
@pytest.mark.parametrize(
    "text",
    [
        *("Shipping & handling 45", "Shipping 10", "Shipping 8", "Courier 45", "COURIER 45", "S&H 45", "Setup 2000"),
        *("Workshop 400 agreed with Bob", "Add 45 for postage", "plus 45 courier", "Take 50 off", "Training 500 each"),
        *("qty should be 15", "Qty: 15", "Should be 15 seats, not 10.", "Changed the quantity from 10 to 15."),
        *("Price should be 220", "Price is $220 per seat.", "Seats are $220 each.", "Total should be $669.80"),
        *("Setup fee $500 was agreed.", "Plus 3% card surcharge", "They paid $200, deduct it from this order."),
        *("Line 1 cancelled", "Do not bill line 1.", "Please remove the CORE line.", "Duplicate of A-100, ignore"),
        *("End date should be 2027-03-31.", "All prices are per month", "10 seats at $200 per month."),
    ],
)
def test_a_note_that_may_change_the_order_holds(place, text):
    assert outcomes(*NOTES[place](text)) == HELD


@pytest.mark.parametrize("place", NOTES)
@pytest.mark.parametrize(
    "text",
    [
        *("Net 30", "PO 4471", "Support ticket 4471", "Call Bob on +44 20 7946 0958", "45 High Street, OH 44719"),
        *("qty 10", "Quantity should be 10, not 15.", "10 extra for the depot", "Going from 40 to 50.", "Add 10."),
        *("They have 250 employees.", "ISO 27001 certified", "Training on 14 October", "Training for 25 people"),
        *("Renewal due in 2027", "104 of 365 days", "Unit price 200", "Needs Anchor 0.30+ or later"),
        *("Billed monthly", "Prices are per year", "Customer may cancel this order."),
    ],
)
def test_an_ordinary_note_holds_nothing(place, text):
    assert outcomes(*NOTES[place](text)) == PASS


@pytest.mark.parametrize(
    ("header", "sound", "faulty"),
    [
        *(
            (each, "Total Marine Supply", "Borealis Freight")
            for each in ("Company", "Quote for", "Organisation", "Account: Account Name")
        ),
        ("Price basis", "Annual", "Monthly"),
        ("UOM", "Each", "Seat/Month"),
        ("Shipping method", "Express", "Express ($45)"),
        ("Reference", "PO 4471", "Setup fee $500"),
        ("Ordered qty", "10", "15"),
        ("Billable", "Yes", "No"),
    ],
)
def test_an_odd_column_agrees_or_holds(header, sound, faulty):
    table = f"{HEADER},{header}\n{CORE},"
    assert (outcomes("a.csv", table + sound), outcomes("a.csv", table + faulty)) == (PASS, HELD)


def test_a_company_beside_the_customer_is_the_seller():
    assert outcomes("a.csv", f"{HEADER},customer,Company\n{CORE},Total Marine Supply,Vendor Inc") == PASS


@pytest.mark.parametrize(
    ("row", "sound", "faulty"),
    [
        *((each, "Total Marine Supply", "Borealis Freight") for each in ("Company: {}", "Account: {}", "Quote for {}")),
        ("Prices in USD per user per {}", "year", "month"),
        ("Number of lines: {}", "1", "2"),
    ],
)
def test_a_title_agrees_or_holds(row, sound, faulty):
    for said, result in ((row.format(sound), PASS), (row.format(faulty), HELD)):
        form = a_form(above=f"{said}\n\n")
        files = {"a.csv": f"{said}\n{HEADER}\n{CORE}", "a.txt": form, "a.pdf": pdf_of(form), "a.docx": docx_of(form)}
        assert [outcomes(*file) for file in files.items()] == [result] * len(files)


def test_a_monthly_title_passes_over_monthly_prices():
    *_, draft = read_bytes("a.csv", f"Prices are per month\n{HEADER}\n{CORE}".encode())
    assert (draft.order.lines[0].price_period_months, draft.order.unaccounted) == (1, ())


@pytest.mark.parametrize(
    ("code", "result"),
    [('0.00" per month"', HELD), ('$0.00"/mo"', HELD), ('0.00" monthly"', HELD), ('0.00"/yr"', PASS)],
)
def test_a_format_gives_the_prices_period(code, result):
    book = book_of(Lines=[HEADER, CORE])
    book["Lines"]["G2"].number_format = code
    assert outcomes("a.xlsx", saved(book)) == result


@pytest.mark.parametrize(
    "footer",
    ["Grand Totals ({} records),,,,,,,,,,854.70", "Record count,{}", "Showing 2 of {} records", "Page 2 of {}"],
)
def test_a_table_has_the_rows_that_it_counts(footer):
    table = f"{HEADER}\n{CORE}\n{FLOW}\n\n{footer}\n"
    assert (outcomes("a.csv", table.format(2)), outcomes("a.csv", table.format(3))) == (PASS, HELD)


@pytest.mark.parametrize(("name", "result"), [("CANCELLED", HELD), ("Old - do not use", HELD), ("Not cancelled", PASS)])
def test_a_sheets_name_may_call_its_orders_off(name, result):
    assert outcomes("a.xlsx", saved(book_of(**{name: [HEADER, CORE]}))) == result
    assert outcomes("a.xlsx", saved(book_of(Lines=[HEADER, CORE], **{name: ["order,by", "A-101,Bob"]}))) == result


@pytest.mark.parametrize(
    ("other", "result"),
    [
        *((each, "held") for each in ("4501.0", "Order 4501", '"4,501"', "SO-4501", "4501 (cont.)")),
        *((each, "PASS") for each in ("4501.1", "45010", "#4502")),
    ],
)
def test_an_order_under_two_spellings_is_held(other, result):
    table = f"{HEADER}\n{CORE.replace('A-101', '4501')}\n{FLOW.replace('A-101', other)}\n"
    assert list(outcomes("a.csv", table).values()) == [result, result]


@pytest.mark.parametrize("other", ["#4501", "No. 4501", "№ 4501"])
def test_a_number_sign_makes_no_other_order(other):
    table = f"{HEADER}\n{CORE.replace('A-101', '4501')}\n{FLOW.replace('A-101', other)}\n"
    assert outcomes("a.csv", table) == {"4501": "PASS"}
    assert outcomes("a.csv", table.replace("284.90", "300.00")) == {"4501": "REPRICE"}


def test_a_list_price_alone_is_no_copy_of_the_schedule():
    new = "A-101,MSA-HF,2026-09-05,FLOW,New product,10,150.00,2026-09-19,2026-12-31,0.2849,427.35"
    record = replace(RECORD, schedule=None, catalogue=(Product(sku="FLOW", list_price=Decimal(150)),))
    *_, draft = read_bytes("a.csv", f"{HEADER},List price\n{new},150.00".encode())
    assert public.judge(draft.order, record, reader="columns").recommendation == "PASS"
