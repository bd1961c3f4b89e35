"""Whatever changes an order's terms outside its lines holds it, and ordinary wording does not."""

import io

import docx
import pytest
from docx.oxml import parse_xml

from orders.intake import read_bytes
from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, docx_of, outcomes, pdf_of, saved
from tests.orders.intake.test_whole_forms import TOTAL, a_form

PASS, HELD = {"A-101": "PASS"}, {"A-101": "held"}
PLACES = {
    "a table's footer": lambda text: ("a.csv", f'{HEADER}\n{CORE}\n\n"{text}"'),
    "a narrative": lambda text: ("a.csv", f'{HEADER},narrative\n{CORE},"{text}"'),
    "a form's notes": lambda text: ("a.txt", a_form(under=f"{TOTAL}\nSALES NOTES\n  {text}\n")),
    "a form's footer": lambda text: ("a.txt", a_form(after=f"{text}\n")),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "These seats run until 31 March 2027.",
        "The subscription ends on 30 November 2026.",
        "Licences are extended to 2027-05-31.",
        "Seats run until May 31, 2027.",
        "Licences are valid until 31 March 2027.",
        "Contract end   2027-03-31",
        "Seats run through March 2027.",
        "All values x1000",
        "This order is cancelled.",
        "The price of the workshop is $500.",
        "Amounts in thousands",
        "All figures are in $000s.",
        "The customer owes $500 for the workshop.",
        "We have agreed $1,500 for the data load, plus VAT.",
        "This order includes a $500 workshop.",
        "Includes a one-time setup fee of $500",
        "Includes $500 onboarding",
        "Total includes a $500 workshop.",
        "$1.5k onboarding added",
        "1500 onboarding added",
        "Void - do not bill",
        "DRAFT - SUPERSEDED",
        "We knocked $50 off.",
        "Less goodwill credit of $200.",
        "A credit of $200.00 applies.",
        "Credit applied (200.00)",
        "Plus a setup fee of $200.",
        "+500 setup fee",
        "Also 3 FLOW seats at $200.00 each.",
        "We will invoice an additional $569.80 for training.",
        "As was agreed, a setup fee of $900 is due with this order.",
        "Premium support is added at $450 per month.",
        "Training: 2 days at $900 per day.",
        "Migration services, $2,000, due net 30 if not paid by card.",
        "Onboarding costs $750, payable when the work is done.",
        "Customer shall pay an implementation fee of five thousand dollars.",
        "Customer receives a 15% discount on the amounts above.",
        "Extra 10% discount to be applied on invoice",
        "A support fee equal to 20% of the subscription fees will be invoiced with this order.",
        "Also includes 3 FLOW seats at $155 each.",
        "Please add 3 more FLOW seats at $155 each.",
        "Additional 4 seats at $250 per seat per year.",
        "Customer also orders 4 seats at $250 per seat.",
        "Correction: the unit price is $220.00.",
        "The price was changed to $220.00 per seat.",
        "Implementation was quoted at $2,000 and is part of this order.",
        "Customer was charged $500 for setup on this order.",
        "Setup is $500 and may be paid by card.",
        "Customer receives a further 10% off the above.",
    ],
)
def test_prose_that_changes_the_terms_holds(place, text):
    assert outcomes(*PLACES[place](text)) == HELD


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "These seats run until 31 December 2026.",
        "This quote is valid until 30 September 2026.",
        "Prices are held until 31 March 2027.",
        "The master agreement runs until 31 December 2028.",
        "Seats run through December 2026.",
        "Feel free to call us this month.",
        "The plan includes three months of free backups.",
        "It is used in thousands of depots.",
        "We will invoice $569.80 on signature.",
        "The seats cost $200.00, as agreed.",
        "Extra storage is $5 per GB.",
        "Orders over $10,000 are signed by a director.",
        "Our liability is limited to $5,000.",
        "A returned cheque costs $25.",
        "Optional training costs $750, payable when booked.",
        "A $25 fee is payable when a payment fails.",
        "We paid for 2 days at $900 per day.",
        "Customer may book 2 days at $900 per day.",
        "An additional $569.80 is due with this order.",
        "A late fee of one hundred dollars applies.",
        "The plan includes $100 of usage.",
        "Includes $100 of usage with no setup fee.",
        "The order can be cancelled within 14 days.",
        "Adds 10 seats at $200 each.",
        "10 more seats at $56.98 each.",
        "10 additional seats at $16.67 per month.",
        "Customer may add 5 more seats at $250 each.",
        "Customer has 100 seats at $180 each.",
        "Correction: the unit price is $200.00.",
        "Correction: the unit price is $200.00, not $220.00.",
        "Last year the price was changed to $180.00 per seat.",
        "Training at $900 is not part of this order.",
        "Customer may take 2% off the total if it pays early.",
    ],
)
def test_ordinary_prose_holds_nothing(place, text):
    assert outcomes(*PLACES[place](text)) == PASS


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "The first two months are free.",
        "No charge for October.",
        "Half price for the first month.",
        "Two of the seats are complimentary.",
    ],
)
def test_free_time_holds_as_a_term_and_counts_for_nothing_as_a_note(place, text):
    assert outcomes(*PLACES[place](text)) == (HELD if "footer" in place else PASS)


@pytest.mark.parametrize(
    ("header", "sound", "faulty"),
    [
        *((each, "2026-09-19", "2026-08-01") for each in ("In use since", "Turned on", "Deployed on", "First login")),
        *((each, "2026-09-19", "2026-08-01") for each in ("Usage start", "Start of service")),
        *((each, "2026-12-31", "2027-09-18") for each in ("Through", "Until", "Last day", "End of service")),
        ("Bonus seats", "0", "5"),
        ("Free units", "0", "5"),
        ("IsDeleted", "FALSE", "TRUE"),
        ("Cancelled", "No", "Yes"),
        ("Comments", "Can be cancelled", "Line cancelled"),
    ],
)
def test_another_column_must_agree_with_its_line(header, sound, faulty):
    table = f"{HEADER},narrative,{header}\n{CORE},More seats.,"
    assert (outcomes("a.csv", table + sound), outcomes("a.csv", table + faulty)) == (PASS, HELD)


@pytest.mark.parametrize("status", ["Closed Lost", "Closed - Lost", "Declined"])
def test_a_line_that_was_lost_is_not_charged(status):
    assert outcomes("a.csv", f"{HEADER},Status\n{CORE},Closed Won\n{FLOW},Closed Won\n") == PASS
    assert outcomes("a.csv", f"{HEADER},Status\n{CORE},Closed Won\n{FLOW},{status}\n") == HELD


@pytest.mark.parametrize("amount", [500, 499.5])
@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([f"{HEADER},Setup fee", CORE], "L2"),
        ([HEADER, CORE, "Setup fee"], "K3"),
        ([HEADER, CORE, "Total"], "K3"),
    ],
)
def test_an_amount_in_a_dates_format_holds(rows, cell, amount):
    book = book_of(Lines=rows)
    book["Lines"][cell] = amount
    book["Lines"][cell].number_format = "yyyy-mm-dd"
    assert outcomes("a.xlsx", saved(book)) == HELD


def test_a_reduction_may_say_that_it_is_cancelled():
    reduction = CORE.replace(",10,", ",-10,").replace("569.80", "-569.80")
    *_, draft = read_bytes("a.csv", f"{HEADER},narrative,Cancelled\n{reduction},Cancelled,Yes".encode())
    assert not draft.order.unaccounted


def test_a_service_among_the_lines_needs_its_amount():
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n\nTraining,TBD") == HELD
    assert outcomes("a.txt", a_form(under=f"      Training      TBD\n{TOTAL}")) == HELD
    assert outcomes("a.txt", a_form(header="  Training      TBD\n")) == HELD
    assert outcomes("a.txt", a_form(header="  Training date   TBD\n")) == PASS


def test_a_footers_end_is_compared_with_each_order():
    both = f"{HEADER}\n{CORE}\n{FLOW.replace('A-101', 'A-102')}\n\nAll seats run until {{}}."
    assert set(outcomes("a.csv", both.format("31 December 2026")).values()) == {"PASS"}
    assert set(outcomes("a.csv", both.format("31 March 2027")).values()) == {"held"}


@pytest.mark.parametrize(
    ("titles", "sound", "faulty"),
    [
        ("Contract end", "2026-12-31", "2027-03-31"),
        ("Licence expiry", "2026-12-31", "2027-03-31"),
        ("Expiry date", "2026-10-05", "2027-09-18"),
        ("Valid to", "2026-12-31", "2027-09-18"),
        ("Activated", "2026-09-19", "2026-08-01"),
        ("Access granted", "2026-09-19", "2026-08-01"),
        ("Subscription start", "2026-09-19", "2026-08-01"),
        ("Sold to", "Total Marine Supply Ltd", "Borealis Freight"),
        ("customer,End customer", "Total Marine Supply,Total Marine", "Total Marine Supply,Borealis Freight"),
        ("Bill to,Sold to,End customer", "Resell Co,Resell Co,Total Marine Supply", "Resell Co,Resell Co,Borealis"),
    ],
)
def test_a_column_agrees_or_holds(titles, sound, faulty):
    assert outcomes("a.csv", f"{HEADER},{titles}\n{CORE},{sound}") == PASS
    assert outcomes("a.csv", f"{HEADER},{titles}\n{CORE},{faulty}") == HELD


@pytest.mark.parametrize(("day", "result"), [("2026-10-05", PASS), ("2026-12-31", PASS), ("2027-09-18", HELD)])
def test_a_forms_expiry_is_the_offers_or_the_lines(day, result):
    assert outcomes("a.txt", a_form(header=f"  Expires      {day}\n")) == result


@pytest.mark.parametrize("label", ["Sold to", "End customer"])
@pytest.mark.parametrize("customer", ["", "  Customer     Total Marine Supply\n"])
def test_a_form_is_sold_to_the_agreements_customer(label, customer):
    header = f"{customer}  Bill to      Resell Partners Ltd\n  {label}   {{}}\n"
    assert outcomes("a.txt", a_form(header=header.format("Total Marine Supply"))) == PASS
    assert outcomes("a.txt", a_form(header=header.format("Borealis Freight"))) == HELD


@pytest.mark.parametrize("stamp", ["CANCELLED", "*** VOID ***", "V O I D", "Superseded by A-102", "Status: Cancelled"])
@pytest.mark.parametrize("place", ["above", "header", "under", "after"])
def test_a_stamp_holds_a_form(stamp, place):
    text = a_form(**{place: f"  {stamp}\n"})
    for name, content in {"a.txt": text, "a.pdf": pdf_of(text), "a.docx": docx_of(text)}.items():
        assert "PASS" not in outcomes(name, content).values()


def test_a_stamp_in_a_documents_head_counts():
    document = docx.Document(io.BytesIO(docx_of(a_form())))
    (head,) = document.sections[0].header.paragraphs
    head.text = "VOID"
    assert outcomes("a.docx", saved(document)) == HELD
    head.text = ""
    head._p.append(parse_xml('<textpath xmlns="urn:schemas-microsoft-com:vml" string="VOID"/>'))
    assert outcomes("a.docx", saved(document)) == {"": "rejected"}


@pytest.mark.parametrize(("old", "new"), [("", ""), ("2026-09-19", "2026-08-01"), ("2026-12-31", "2027-03-31")])
@pytest.mark.parametrize("first_column", [0, 3])
def test_a_hidden_sheet_must_repeat_the_dates(old, new, first_column):
    book = book_of(
        Lines=[HEADER, CORE], Old=[row.split(",")[first_column:] for row in (HEADER, CORE.replace(old, new))]
    )
    book["Old"].sheet_state = "hidden"
    assert outcomes("a.xlsx", saved(book)) == (HELD if old else PASS)


@pytest.mark.parametrize(
    ("row", "result"),
    [
        (",,,Tax,,,,,,,45.58,Setup fee", HELD),
        (",,,Tax (setup fee),,,,,,,45.58,", HELD),
        ("Onboarding,,,Tax,,,,,,,45.58,", HELD),
        (",,,Tax,,,,,,,45.58,Ohio", PASS),
        (",,,VAT (on fees),,,,,,,45.58,", PASS),
    ],
)
def test_a_row_of_tax_names_no_fee(row, result):
    assert outcomes("a.csv", f"{HEADER},narrative\n{CORE},\n{row}") == result


@pytest.mark.parametrize(
    ("code", "passes"),
    [("(#,##0.00)", False), ('0.00" CR"', False), ('0.00;0.00" CR"', True),
     ('"("$0.00")"', False), ("\\-0.00", False), ("#,##0.00_);(#,##0.00)", True),
     ('_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', True), ('0.00" (net)"', True), ("[$$-409]0.00", True)],
)  # fmt: skip
def test_an_amount_has_the_sign_that_it_shows(code, passes):
    book = book_of(Lines=[HEADER, CORE])
    book["Lines"]["K2"].number_format = code
    assert (outcomes("a.xlsx", saved(book)) == PASS) == passes
