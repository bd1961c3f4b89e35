"""A figure that is the order's own can still be wrong where it stands, or in the words around it."""

import io

import docx
import pytest

from orders.intake.accounting.stamps import is_rubber_stamp
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FIRST, FLOW, HEADER, SECOND, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, in_column, on_paper
from tests.orders.intake.test_plain_words import PLACES


def on_paper_with_subtotal(amount):
    document = docx.Document(io.BytesIO(on_paper(cells=("West", "West"))[1]))
    table = document.tables[0]
    for row, label, figure in ((table.rows[-1], "Subtotal", amount), (table.add_row(), "Total", "854.70")):
        row.cells[0].text, row.cells[-1].text = label, f"${figure}"
    return "a.docx", saved(document)


@pytest.mark.parametrize(
    "source",
    [
        lambda amount: ("a.csv", f"{HEADER}\n{CORE}\n{FLOW}\nSubtotal{',' * 10}{amount}\n"),
        lambda amount: ("a.txt", a_form(f"{FIRST}{SECOND}   Subtotal      {amount}\n")),
        on_paper_with_subtotal,
    ],
    ids=["a table", "our form", "a vendor's form"],
)
def test_a_subtotal_below_the_lines_takes_in_the_last(source):
    assert not holds(*source("854.70"))
    assert "add up" in holds(*source("569.80"))


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        (
            "Total does not include sales tax or the $0 setup fee.",
            "Total does not include sales tax or the $500 setup fee.",
        ),
        ("Fees exclude taxes and the $95 of VAT.", "Fees exclude taxes and a $95 processing charge."),
        ("Customer will be invoiced $569.80 once.", "Customer will be invoiced $569.80 monthly."),
        ("Customer will pay $569.80 this quarter.", "Customer will pay $569.80 each quarter."),
    ],
)
def test_a_fee_beside_tax_or_a_total_that_recurs(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))


def test_a_form_that_says_from_when_fees_are_payable():
    assert not holds(*on_paper("Fees are payable from 19 September 2026."))
    assert "another start" in holds(*on_paper("Fees are payable from 1 August 2026."))


def test_a_bare_price_on_a_line_is_not_another_lines():
    assert not holds(*in_column("Notes", "$200 per seat", ""))
    assert "another price" in holds(*in_column("Notes", "$100 per seat", ""))


def test_a_slanted_stamp_may_lose_its_spaces():
    assert is_rubber_stamp("DO NOTBOOK") and not is_rubber_stamp("DO NOTCOPY")


def with_a_second_table(caption):
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.add_heading(caption, 2)
    table = document.add_table(0, 4)
    for row in (("Product", "Qty", "Price", "Amount"), ("Vault", "2", "$2,500.00", "$5,000.00")):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return outcomes("a.docx", saved(document))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Your current subscription", "Add-ons to current subscription"),
        ("Existing products", "Additional services under the existing agreement"),
        ("Products already licensed", "One-time fees (current term)"),
        ("Current subscription (for reference)", "Current order - services"),
        ("Schedule B, for reference", "Schedule B"),
        ("Optional add-ons", "Optional add-ons selected"),
    ],
)
def test_a_second_table_is_set_aside_only_if_it_is_what_is_held_or_offered(sound, faulty):
    assert with_a_second_table(sound) == {"A-101": "PASS"}
    assert with_a_second_table(faulty) == {"A-101": "held"}


@pytest.mark.parametrize("title", ["Opportunity Notes", "Opportunity: Description"])
def test_the_opportunitys_notes_may_give_a_start_or_a_currency(title):
    assert "Switched on 1 August" in Result(*in_column(title, "Switched on 1 August")).order.lines[0].narrative
    assert outcomes(*in_column(title, "Invoice in EUR")) == {"A-101": "held"}
    assert outcomes(*in_column(title, "A $5,000 upsell. Invoice in USD.")) == {"A-101": "PASS"}


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("A $15 per user activation charge is waived.", "A $15 per user activation charge applies to the seats above."),
        ("Customer will pay $200 per year for Core.", "Customer will pay $1,200 per year for the sandbox."),
        (
            "Customer will be charged $100 per month for any overage.",
            "Customer will also be charged $100 per month for the sandbox.",
        ),
    ],
)
def test_a_firm_charge_that_is_worded_as_a_rate(sound, faulty):
    assert not holds(*on_paper(sound))
    assert holds(*on_paper(faulty))


@pytest.mark.parametrize("title", ["Account notes", "Account Manager Notes", "Owner comment", "Contact: Notes"])
def test_anyones_notes_may_give_a_start(title):
    assert "Switched on 1 August" in Result(*in_column(title, "Switched on 1 August")).order.lines[0].narrative
    assert not Result(*in_column(title, "A new customer of ours")).order.lines[0].narrative


@pytest.mark.parametrize("title", ["Setup fee revenue", "Non-Recurring Revenue", "Implementation fee (bookings)"])
def test_one_time_revenue_is_a_charge(title):
    assert holds(*in_column(title, "1500"))
    assert not holds(*in_column(title, "0")) and not holds(*in_column("Annual recurring revenue", "1500"))


@pytest.mark.parametrize(
    "text",
    [
        "An onboarding fee of $900 is payable, subject to the limitation of liability in the Agreement.",
        "Customer shall pay a non-refundable deposit of $500, which is forfeited if Customer terminates early.",
        "Include 5 extra Core seats.",
    ],
)
def test_a_legal_ending_or_another_verb_hides_no_charge(text):
    assert holds(*on_paper(text))


def a_zuora_export(name):
    header = "Order: Order Number,Order: Order Date,Subscription: Name,Product: SKU,Rate Plan Charge Tier: Price,"
    header += ",".join(f"Order Delta TCB: {each}" for each in ("Start Date", "End Date", "Net Amount"))
    header += ",Order Delta Quantity: Quantity,Order Action: Type,Subscription Owner Account: Name"
    return "a.csv", f"{header}\nA-101,2026-09-05,MSA-HF,CORE,200,2026-09-19,2027-01-01,569.80,10,UpdateProduct,{name}\n"


@pytest.mark.parametrize("source", [lambda name: on_paper(f"Legal entity: {name}"), a_zuora_export])
def test_another_customer_under_a_rarer_label(source):
    assert outcomes(*source("Total Marine Supply")) == {"A-101": "PASS"}
    assert outcomes(*source("Pelham Foods Inc")) == {"A-101": "held"}


@pytest.mark.parametrize(
    "label", ["A-101 Total", "Total for A-101", "MSA-HF Total", "Order subtotal", "Subtotal (excl. VAT)"]
)
def test_a_sum_that_names_only_the_order_takes_in_its_last_line(label):
    def closed_by(amount):
        return holds("a.csv", f"{HEADER}\n{CORE}\n{FLOW}\n{label}{',' * 10}{amount}\n")

    assert not closed_by("854.70") and "add up" in closed_by("569.80")


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Onboarding may be bought for $800.", "Onboarding is $800 and will take place in May."),
        (
            "Customer may pay $800 for onboarding.",
            "Customer will pay $800 for onboarding, which may be delivered remotely.",
        ),
        ("Late payments are subject to a 3% fee.", "This order is subject to a 3% processing fee."),
        ("Subject to a 5% uplift at renewal", "Order is subject to a 15% discount"),
        ("A $95 charge is added to every late invoice.", "A $95 admin charge is added to every order."),
    ],
)
def test_words_that_only_look_like_a_condition(sound, faulty):
    assert holds(*on_paper(faulty))
    assert not holds(*on_paper(sound))
