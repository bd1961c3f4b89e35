"""Prices, additions and refusals in everyday words and marks. Each faulty source has a sound twin."""

import io
from dataclasses import replace
from decimal import Decimal

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.styles import Border, Side

from orders import public
from rulebook.engine.facts import Price, Schedule
from rulebook.engine.identifiers import may_be_one_customer
from tests.forms.building import HEAD, TABLE, a_pdf, drawn_form, drawn_text, read
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FIRST, FLOW, HEADER, RECORD, SECOND, book_of, docx_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, in_column, on_paper

PLACES = {
    "a note": lambda text: in_column("Notes", text),
    "a form's foot": lambda text: ("a.txt", a_form(after=text)),
    "a vendor's prose": lambda text: on_paper(prose=text),
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("The unit price for Core seat is $200.", "The unit price for Core seat is $180."),
        ("Overage is billed at $2 per GB.", "Core seats are priced at $180 each."),
        ("A late charge of 3% is added to overdue invoices.", "A 3% administration charge is added to every invoice."),
        ("50% off for nonprofits", "50% off for this one"),
        ("Also in room 450", "Also 2 Vault at 450"),
        ("Also add Core at list.", "Also add Onboarding at list."),
        ("They may also buy Vault at list price.", "Customer is also purchasing Vault (2 units) at list price."),
        ("Also add 10 CORE.", "Also add 3 VAULT."),
        ("We agreed 200", "We agreed 180"),
        (
            "Orders under $500 may carry a fee.",
            "This order is subject to a minimum charge of $1,000.",
        ),
        ("Plus support as usual", "Plus two days of training at the usual rate"),
        ("We maintain insurance of at least $2,000,000 per occurrence.", "This should be 180"),
    ],
)
def test_words_that_change_the_charge(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))


def test_dollars_that_are_another_countrys():
    assert outcomes(*on_paper("Dollar amounts are US.")) == {"A-101": "PASS"}
    assert outcomes(*on_paper("Dollar amounts are Australian.")) == {"A-101": "held"}


def test_an_order_that_is_replaced():
    assert not holds(*in_column("Notes", "Replaces A-100"))
    assert holds(*in_column("Notes", "Replaced by A-102"))


@pytest.mark.parametrize("title", ["Project", "Reference", "PO Number", "Opportunity Name"])
def test_a_start_in_a_reference_is_read(title):
    assert outcomes(*in_column(title, "Go-live August"), reader="phrase") == {"A-101": "PASS"}
    assert outcomes(*in_column(title, "Switched on 1 August"), reader="phrase") == {"A-101": "REPRICE"}


def test_a_discount_beside_zuoras_tier_price_must_lead_down_to_the_amount():
    def export(gross):
        return "a.csv", (
            "Order: Order Number,Subscription: Name,Order: Order Date,Order Action: Type,Product: SKU,"
            "Order Delta Quantity: Quantity,Rate Plan Charge Tier: Price,Order Delta Quantity: Start Date,"
            "Order Delta Quantity: End Date,Net Amount,Discount Amount,List Amount\n"
            f"A-101,MSA-HF,2026-09-05,UpdateProduct,CORE,10,200.00,2026-09-19,2027-01-01,569.80,85.47,{gross}\n"
        )

    assert not holds(*export("655.27"))
    assert "Discount Amount: 85.47" in holds(*export(""))


def with_sheet(name, *rows):
    return "a.xlsx", saved(book_of(Lines=[HEADER, CORE, FLOW], **{name: rows}))


@pytest.mark.parametrize("header", ["SKU,Qty,Extended", "Row Labels,Sum of Qty,Sum of Extended"])
def test_a_summary_may_add_up_quantities(header):
    assert not holds(*with_sheet("Summary", header, "CORE,10,569.80", "FLOW,10,284.90", "Total,20,854.70"))
    assert holds(*with_sheet("Summary", header, "CORE,10,569.80", "FLOW,10,284.90", "Total,20,954.70"))


def test_a_counted_sku_on_another_sheet_is_ordered():
    assert not holds(*with_sheet("Ordered", "SKU,Qty,List price", "CORE,10,300"))
    assert "SETUP" in holds(*with_sheet("Ordered", "SKU,Qty,List price", "SETUP,1,1000"))


@pytest.mark.parametrize("turn", ["1 0 0 1", "0.8 0.6 -0.6 0.8"], ids=["level", "slanted"])
def test_a_rubber_stamp_refuses_a_form(turn):
    def stamped(word):
        return Result("a.pdf", a_pdf(f"{drawn_form()}q {turn} 150 200 cm {drawn_text(word, 0, 0, 40)} Q"))

    assert not stamped("APPROVED").rejections
    assert 'stamped "REJECTED"' in stamped("REJECTED").rejections[0].cause


def cross(cell):
    cell._tc.get_or_add_tcPr().append(parse_xml(f'<w:tcBorders {nsdecls("w")}><w:tl2br w:val="single"/></w:tcBorders>'))


def black_out(cell):
    cell.paragraphs[0].runs[0].font.highlight_color = WD_COLOR_INDEX.BLACK


@pytest.mark.parametrize("mark", [cross, black_out])
def test_a_line_that_is_crossed_or_blacked_out_does_not_pass(mark):
    name, content = on_paper(cells=("West", "East"))
    assert outcomes(name, content) == {"A-101": "PASS"}
    document = docx.Document(io.BytesIO(content))
    for cell in document.tables[0].rows[2].cells:
        mark(cell)
    assert "PASS" not in outcomes(name, saved(document)).values()


def test_a_signing_date_that_changes_nothing_needs_no_date_order():
    (draft,) = Result(*on_paper("Signed: 9/5/2026 11:16:02 AM")).drafts
    assert draft.unmatched.other_dates is None


@pytest.mark.parametrize(
    ("name", "is_one"),
    [
        ("Harrow Freight", True),
        ("HARROW FREIGHT LIMITED", True),
        ("Harrow Frieght Ltd.", True),
        ("Harrow Freight Co. Ltd (Finance)", True),
        ("Harrow Freight Canada Ltd", False),
        ("New Harrow Freight Ltd", False),
        ("Harrow Freight GmbH", False),
    ],
)
def test_a_full_legal_name_is_one_firms(name, is_one):
    assert may_be_one_customer(name, "Harrow Freight Ltd") is is_one


@pytest.mark.parametrize(("item", "codes"), [("Core seats", []), ("flow module", ["held-item-name"])])
def test_a_line_named_as_another_product_is_held(item, codes):
    prices = (Price("CORE", Decimal(200), Decimal(300), "Core seat"), Price("FLOW", None, Decimal(150), "Flow module"))
    (order,) = Result(*in_column("item", item)).orders
    finding = public.judge(order, replace(RECORD, schedule=Schedule(prices, Decimal(10))), reader="columns")
    assert [note.code for note in finding.notes] == codes


@pytest.mark.parametrize("lead", ["The", "Notwithstanding the table above, the"])
@pytest.mark.parametrize(
    ("sentence", "sound", "faulty"),
    [
        ("Start Date is {}.", "September 19, 2026", "August 1, 2026"),
        ("subscription starts on {}.", "January 1, 2026", "August 1, 2026"),
        ("End Date is {}.", "December 31, 2026", "March 31, 2027"),
        ("price is {} per seat.", "$200.00", "$180.00"),
    ],
)
def test_a_sentence_on_a_vendors_form_must_agree_with_its_lines(lead, sentence, sound, faulty):
    assert not holds(*on_paper(f"{lead} {sentence.format(sound)}"))
    assert faulty in holds(*on_paper(f"{lead} {sentence.format(faulty)}"))


@pytest.mark.parametrize(
    ("title", "sound", "faulty"),
    [
        ("Discount Percentage", "0", "15"),
        ("Action", "Add", "Remove"),
        ("Notes", "No charge for support", "Free of charge"),
        ("Change type", "Increase", "Reduction"),
        ("Add/Remove", "Add", "Remove"),
        ("Delivery date", "2026-09-19", "2026-08-01"),
        ("Notes", "These are in USD", "These are in GBP"),
        ("Notes", "Per Sam: do not book until Friday", "Wrong account, do not book"),
        ("Notes", "Duplicate of the PO is attached", "Duplicate of SO-0990"),
    ],
)
def test_a_cell_that_contradicts_its_line(title, sound, faulty):
    assert outcomes(*in_column(title, sound)) == {"A-101": "PASS"}
    assert outcomes(*in_column(title, faulty)) == {"A-101": "held"}


def test_a_second_column_of_customers_must_agree():
    def table(client):
        return "a.csv", f"{HEADER},Customer,Client\n{CORE},Total Marine Supply,{client}\n"

    assert not holds(*table("Total Marine Supply Ltd"))
    assert "Bluefin" in holds(*table("Bluefin Foods Inc"))


@pytest.mark.parametrize("title", ["Norrland Systems - Credit Note", "Norrland Credit Memo", "Cancellation Form"])
def test_a_title_of_a_credit_over_charges(title):
    assert title in holds(*on_paper(title))
    assert not holds(*on_paper("Overpayments are returned by credit note"))


@pytest.mark.parametrize(("is_crossed", "outcome"), [(False, "PASS"), (True, "rejected")])
def test_a_crossed_cell_in_a_workbook(is_crossed, outcome):
    book = book_of(Lines=[HEADER, CORE, FLOW])
    book["Lines"]["D3"].border = Border(left=Side("thin"), diagonal=Side("thin"), diagonalDown=is_crossed)
    assert outcomes("a.xlsx", saved(book)) == {"A-101": outcome}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("The PO's date is wrong", "Price is wrong"),
        ("One more signature to come", "One more line to come"),
        ("Please ignore the old PO", "Please ignore"),
        ("This is a credit-card customer", "This is a reduction, not an addition"),
        ("The seats are $200 each.", "Please add $2,000 to this order"),
        ("Bill through 31 December 2026", "Bill through 31 March 2027"),
        ("Invoice to Accounts by 31 March 2027", "Invoice to 31 March 2027"),
        ("Customer cancelled the demo on 28 Sep", "Customer cancelled on 28 Sep"),
        ("Please delete the old PO", "Customer dropped this one, please delete the row"),
        ("Travel: approx. 3 hours", "Travel and expenses: approx. 400"),
        ("Reduce to 10 seats", "Reduce to 8 seats"),
        ("Onboarding is $1,500 if ordered.", "Onboarding is $1,500, let me know if you need a PO."),
        ("A late fee of $50 is due if unpaid.", "The $500 setup fee is not refunded if Customer cancels."),
        ("Support answers 99% of calls", "Premium Support is added at 20% of the subscription fees."),
        ("We quoted 200 a seat", "Ana quoted 180 each"),
        ("Customer ordered 10 CORE", "Customer ordered 8 CORE"),
        ("The $250 setup fee is waived.", "Could not get the $250 setup fee waived."),
        ("Also add Dana as a contact.", "Also add Onboarding."),
        ("Also add 10 Core seats.", "Customer also wants 3 Archive vaults on this order."),
        ("Should be 200 per the email", "Should be 180 per the email"),
        ("Customer bumped it to 10 seats on the call.", "Customer increased the order to 12 seats."),
        ("Price is 200/seat", "Price is 180/seat"),
        ("Sold at 200/user", "Sold at 180/user"),
        ("Storage is 50 GB/user", "Plus 250/seat for migration"),
        ("We agreed 200 here", "We agreed 180 here"),
        ("Existing contract value: $20,000.00", "Customer commits to a minimum spend of $5,000 on this order."),
        ("Consulting is available at $150 per hour.", "Plus ten hours of consulting at $150 per hour."),
        ("Includes two days of training.", "Includes two days of training at $800 a day."),
        ("Price per seat reduced to 200.", "Price per seat reduced to 180."),
        ("Seats changed from 40 to 50.", "Unit price changed from 200 to 180."),
        ("Total seats changed from 40 to 50.", "Total changed from 569.80 to 650."),
        ("Onboarding was sold last year for $900.", "Onboarding was sold with this for $900."),
        ("Customer also wants 10 more Core seats.", "Customer also wants 5 more Core seats on this order."),
        ("Duplicate of the PO is attached", "Duplicate of line 1"),
        ("Remove FLOW", "Remove CORE"),
        ("Onboarding fee is waived.", "Onboarding fee applies."),
        ("The number of seats is 10.", "The number of seats is 15."),
        ("Per our call, the price is $200 per seat.", "Per our call, the price is $180 per seat."),
        ("The service period is 2026-09-19 to 2026-12-31.", "The service period is 2026-09-19 to 2027-09-18."),
    ],
)
def test_remarks_that_object_to_the_lines(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))


@pytest.mark.parametrize(
    ("title", "outcome"),
    [("Q3 add-ons, Sterling", "PASS"), ("Q3 add-ons, euros", "held"), ("Add-ons - Pounds sterling", "held")],
)
def test_a_currency_that_ends_a_title(title, outcome):
    assert outcomes("a.csv", f'"{title}"\n{HEADER}\n{CORE}\n') == {"A-101": outcome}


@pytest.mark.parametrize("text", ["All prices in euros", "All prices in €", "Copy 1 is in it"])
def test_sideways_text_is_read_whole(text):
    drawn = drawn_text(text.replace("€", "\\200"), 0, 0)
    (draft,) = Result("a.pdf", a_pdf(f"{drawn_form()}q 0 1 -1 0 590 300 cm {drawn} Q")).drafts
    assert text in " ".join([*draft.order.unaccounted, *(said for said, _ in draft.set_aside)])


def test_an_offer_holds_only_if_it_is_taken():
    for offer in ("☐ Premium support ($1,200 per year)", "Optional onboarding package, $900"):
        assert not holds(*on_paper(offer))
    for taken in ("☒ Optional onboarding package, $900", "Optional onboarding selected, $900"):
        assert holds(*on_paper(taken))


def test_a_footer_that_says_since_when_they_have_had_it_is_read():
    footer = "They have had the seats since 1 August"
    assert footer in Result("a.csv", f"{HEADER}\n{CORE}\n\n{footer}\n").order.sales_notes


def test_not_approved_in_a_sign_off():
    def signed(word):
        return "a.txt", a_form(notes=f"None.\n\nSIGN-OFF\n  Finance      {word}")

    assert not holds(*signed("Approved"))
    assert holds(*signed("Not approved"))


def test_an_orders_total_is_not_one_lines_amount():
    for total, is_held in (("854.70", False), ("569.80", True)):
        assert bool(holds(*in_column("Notes", f"Total for this order is ${total}.", ""))) is is_held
        assert bool(holds(*with_sheet("Summary", "Order,Order total", f"A-101,{total}"))) is is_held


def test_a_price_on_a_line_is_not_another_lines():
    assert "another price" in holds(*in_column("Notes", "Price should be $100.00", ""))
    assert "another quantity" in holds(*in_column("Notes", "Quantity should be 20", ""))
    assert not holds(*in_column("Notes", "", "Price should be $100.00"))
    assert not holds(*in_column("Notes", *["Agreed price is $100.00 per seat"] * 2))


@pytest.mark.parametrize(("above", "is_unsure"), [("Current Plan: Enterprise", False), ("Current products", True)])
def test_a_field_above_a_table_is_not_its_caption(above, is_unsure):
    order = read(f"{HEAD}{above}\n{TABLE}").order
    assert bool(order.lines[0].unsure) is is_unsure


@pytest.mark.parametrize(
    "place",
    [
        lambda text: ("a.txt", a_form(FIRST + SECOND, notes=text)),
        lambda text: on_paper(prose=text, cells=("West", "West")),
        lambda text: in_column("Notes", text, text),
    ],
    ids=["a form's notes", "a vendor's prose", "every row's note"],
)
@pytest.mark.parametrize(
    "words", ["{} price should be $200", "Agreed price for {} is $200.", "We agreed $200 per seat for {}."]
)
def test_a_named_products_price_is_not_another_lines(place, words):
    assert not holds(*place(words.format("CORE")))
    assert "another price" in holds(*place(words.format("FLOW")))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Plus 10 more seats", "Plus 5 more seats"),
        ("Add Core at list price $300", "Add onboarding at list price $1,000"),
        ("PO is for $1,069.80 including tax", "PO is for $1,069.80 including onboarding"),
        ("Core seat - 10 users", "Core seat - 15 users"),
    ],
)
def test_a_note_that_orders_more_than_the_line(sound, faulty):
    assert not holds(*in_column("Notes", sound))
    assert faulty in holds(*in_column("Notes", faulty))


def test_negative_tax_on_a_charge_is_a_deduction():
    for label, is_held in (("Withholding tax", False), ("Tax", True)):
        assert bool(holds("a.txt", a_form(after=f"{label}   -100.00"))) is is_held


@pytest.mark.parametrize("text", ["Bill to: 14 King Street, London", "☐ Premium support (optional) $1,200"])
def test_an_address_or_an_unticked_option_holds_nothing(text):
    assert not holds(*on_paper(text))


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("words", "ours", "another"),
    [
        ("All prices {}", "USD", "EUR"),
        ("{} pricing", "USD", "EUR"),
        ("Customer pays {}.", "USD", "GBP"),
        ("This is a {} deal", "USD", "CAD"),
        ("All references to $ are to {} dollars.", "US", "Australian"),
        ('"$" means {} dollars.', "United States", "Canadian"),
        ("References to dollars are to {} dollars.", "US", "Canadian"),
        ("The symbol $ in this form refers to {}.", "USD", "SGD"),
    ],
)
def test_a_currency_in_few_words_or_in_a_definition(place, words, ours, another):
    assert outcomes(*place(words.format(ours))) == {"A-101": "PASS"}
    assert outcomes(*place(words.format(another))) == {"A-101": "held"}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_fee_that_is_added_as_a_share(place):
    assert not holds(*place("A 5% late fee is added to overdue invoices."))
    for fee in ("20% support fee added", "3% card processing fee added", "5% admin fee to be added"):
        assert fee in holds(*place(fee))


@pytest.mark.parametrize("title", ["Total", "Total due"])
def test_an_orders_only_row_on_a_summary_gives_its_whole_total(title):
    assert not holds(*with_sheet("Summary", f"Order,{title}", "A-101,854.70"))
    assert not holds(*with_sheet("Summary", f"Order,{title}", "A-101,569.80", "A-101,284.90"))
    for stale in ("569.80", "200"):
        assert "add up" in holds(*with_sheet("Summary", f"Order,{title}", f"A-101,{stale}"))


@pytest.mark.parametrize(
    "words",
    [
        "Please pay {} within 30 days to avoid late fees.",
        "Please remit {} by 5 October, and contact us if you have questions.",
        "Customer will pay {} within 30 days, failing which interest accrues at 1.5% per month and $25 is charged.",
        "Customer agrees to pay {} unless it disputes the invoice in writing.",
        "In consideration of the Services described in this Order Form and subject to the terms of the Master "
        "Subscription Agreement between the parties, Customer agrees to pay Quarrenden Systems the total sum of {} "
        "within thirty days of the invoice date.",
    ],
)
def test_what_follows_a_demand_does_not_excuse_it(words):
    assert not holds(*on_paper(words.format("$569.80")))
    assert holds(*on_paper(words.format("$1,069.80")))


@pytest.mark.parametrize(
    "text",
    [
        "If a payment is returned, Customer shall pay $25.",
        "Customer shall pay $25 for each returned payment.",
        "Optional services: ☐ Onboarding $900",
    ],
)
def test_a_sum_that_may_never_be_due_holds_nothing(text):
    assert not holds(*on_paper(text))


SHAPES = {
    "DrawingML": '<w:drawing {}><wp:anchor behindDoc="{}"><wsp xmlns="http://schemas.microsoft.com/office/word/2010/'
    'wordprocessingShape"/></wp:anchor></w:drawing>',
    "VML": '<w:pict {}><line xmlns="urn:schemas-microsoft-com:vml" style="position:absolute;z-index:{}"/></w:pict>',
}


@pytest.mark.parametrize(("shape", "front", "back"), [(SHAPES["DrawingML"], 0, 1), (SHAPES["VML"], 5, -5)], ids=SHAPES)
def test_a_shape_in_front_of_a_line_is_refused(shape, front, back):
    def drawn(row, depth):
        document = docx.Document(io.BytesIO(on_paper()[1]))
        run = document.tables[0].cell(row, 0).paragraphs[0].add_run()
        run._r.append(parse_xml(shape.format(nsdecls("w", "wp"), depth)))
        return Result("a.docx", saved(document))

    assert drawn(0, front).orders and drawn(1, back).orders
    assert 'a shape is drawn over "CORE' in drawn(1, front).rejections[0].cause


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Training day 2", "Training day 1,200"),
        ("Support year 2027", "Support year 1,500"),
        ("Tier 500", "Support tier 500"),
    ],
)
def test_work_that_is_sold_by_the_day_or_the_tier(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))
    assert faulty in holds(*place("      ".join(faulty.rsplit(" ", 1))))


@pytest.mark.parametrize("row", ["Billing      {}", "Payment      {}", "Invoicing    {}"])
def test_a_currencys_name_in_a_forms_header(row):
    for name, outcome in (("US dollars", "PASS"), ("Euros", "held"), ("Pounds sterling", "held")):
        form = a_form().replace("  Order date", f"  {row.format(name)}\n  Order date")
        assert outcomes("a.txt", form) == {"A-101": outcome}


@pytest.mark.parametrize("source", [on_paper()[1], docx_of(a_form())], ids=["a vendor's", "ours"])
def test_a_comment_that_corrects_a_date_or_a_figure(source):
    def commented(text):
        document = docx.Document(io.BytesIO(source))
        document.add_comment(document.paragraphs[1].runs, text)
        return holds("a.docx", saved(document))

    assert not commented("Reviewed on 6 September")
    for text in (
        "This should be 1 August",
        "actually 1 Aug",
        "Should be 2027-06-30",
        "Change to 12",
        "12 not 10",
        "180, not 200",
    ):
        assert text in commented(text)
