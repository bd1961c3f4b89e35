"""Charges and starts that stand beside the lines: a chosen option, a shorthand, a patch, a second sheet."""

import io

import docx
import pytest
from docx.enum.table import WD_ROW_HEIGHT_RULE
from docx.oxml import parse_xml
from docx.shared import Pt

from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, HEADER, add_table, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import holds, in_column, named, on_paper
from tests.orders.intake.test_office_files import after_a_vendors_lines, below_the_lines


def a_document(**parts):
    return docx.Document(io.BytesIO(on_paper(**parts)[1]))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("ARR is $1.5k", "$1.5k PS on top"),
        ("+10 seats", "+2k PS"),
        ("Annual value $2,000", "+$2,000 PS"),
        ("Unit price: $200", "Expedite: $200"),
        ("Core: $200", "Expedite - $200"),
        ("add 10 seats", "add 250 courier"),
    ],
)
def test_a_fee_in_shorthand_holds_even_if_the_order_has_that_figure(sound, faulty):
    assert not holds(*in_column("Notes", sound))
    assert faulty in holds(*in_column("Notes", faulty))


@pytest.mark.parametrize("title", ["Availability date", "Date available", "Date live", "Licences issued", "Handover"])
def test_a_column_of_starts_under_another_name(title):
    assert not holds(*in_column(title, "2026-09-19"))
    assert "another start" in holds(*in_column(title, "2026-08-01"))


def test_a_harmless_column_may_still_tell_of_a_start():
    order = Result(*in_column("Deal heat", "Switched on 1 August"), mapping=named("Deal heat")).order
    assert order.lines[0].narrative == "Switched on 1 August"


def test_a_service_with_a_quantity_on_another_sheet_is_ordered():
    def book(name):
        return saved(book_of(Lines=[HEADER, CORE], Services=["Order,Service,Qty,List price", f"A-101,{name},10,300"]))

    assert not holds("a.xlsx", book("Core seats"))
    for name in ("Onboarding", "Core onboarding"):
        assert name in holds("a.xlsx", book(name))


@pytest.mark.parametrize(
    ("count", "amount", "is_held"), [("1", "$800.00", False), ("0", "$0.00", True), ("", "", True)]
)
def test_options_of_which_only_some_have_a_quantity_were_chosen(count, amount, is_held):
    document = a_document()
    document.add_paragraph("Optional services")
    rows = ("Service", "Qty", "Price", "Amount"), ("Onboarding", "1", "$1,500.00", "$1,500.00")
    add_table(document, [*rows, ("Training", count, "$800.00", amount)])
    assert ("Onboarding" in holds("a.docx", saved(document))) == is_held


@pytest.mark.parametrize(("words", "is_held"), [("Data import 750", True), ("For Office 365", False)])
def test_a_bare_fee_under_a_products_name(words, is_held):
    assert bool(holds(*on_paper(title="Description", cells=(f"Core seat\n{words}",)))) == is_held


def test_a_floating_box_with_only_a_figure_may_cover_another():
    def with_box(text):
        document = a_document()
        names = 'xmlns:v="urn:schemas-microsoft-com:vml" ' + docx.oxml.ns.nsdecls("w")
        box = f"<v:textbox><w:txbxContent><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:txbxContent></v:textbox>"
        shape = f'<w:pict {names}><v:shape style="position:absolute">{box}</v:shape></w:pict>'
        document.paragraphs[-1].add_run()._r.append(parse_xml(shape))
        return "a.docx", saved(document)

    assert not holds(*with_box("Questions? Call Dana"))
    for patch in ("15", "1 Aug 2026"):
        assert f'floating box has only "{patch}"' in Result(*with_box(patch)).rejection.cause


def test_a_row_that_is_too_low_to_see_is_no_line():
    document = a_document(cells=("West", "East"))
    row = document.tables[0].rows[2]
    row.height, row.height_rule = Pt(1), WD_ROW_HEIGHT_RULE.EXACTLY
    assert "854.70" in holds("a.docx", saved(document))


@pytest.mark.parametrize("number", ["SO #25", "SO - 26", "SO – 27", "SO No. 20", "SO-31 A"])
@pytest.mark.parametrize("label", ["Order number: ", "Order number\t", "Order number "])
def test_a_vendors_order_number_is_taken_whole(label, number):
    document = a_document()
    document.paragraphs[0].text = label + number
    assert Result("a.docx", saved(document)).order.number == number


@pytest.mark.parametrize("number", ["EMEA SO 104", "so 106", "Amendment 418", "SO-105 / 1", "SO-105 (2)", "US SO-425"])
@pytest.mark.parametrize("label", ["Order number: ", "Order number\t"])
def test_so_is_one_of_several_words_under_its_label(label, number):
    test_a_vendors_order_number_is_taken_whole(label, number)


@pytest.mark.parametrize("place", [in_column, lambda title, cell: on_paper(title=title, cells=(cell,))])
@pytest.mark.parametrize("cell", ["{} (confirmed)", "{} per CSM", "Yes, {}"])
def test_a_day_among_words_in_a_column_of_starts(place, cell):
    assert outcomes(*place("Go-live", cell.format("19 Sep"))) == {"A-101": "PASS"}
    assert outcomes(*place("Go-live", cell.format("1 Aug"))) == {"A-101": "held"}


@pytest.mark.parametrize(("group", "is_held"), [("Credits", True), ("Products removed", True), ("API credits", False)])
def test_a_heading_that_takes_away_what_is_charged(group, is_held):
    assert bool(holds(*on_paper(cells=("West", "East"), groups=("Subscriptions", group)))) == is_held


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        (
            "Customer has not selected the optional onboarding for $900.",
            "Customer selected the optional onboarding for $900.",
        ),
        ("Optional onboarding is available at $900", "Optional onboarding accepted: $900"),
        ("Consulting can be booked at $150/hr", "Includes 10 hrs consulting at $150/hr"),
        ("Customer will be invoiced $569.80.", "Customer will be invoiced $2,000.00 for the Core seats."),
    ],
)
def test_what_is_taken_counted_or_invoiced_is_charged(sound, faulty):
    assert not holds(*in_column("Notes", sound))
    assert holds(*in_column("Notes", faulty))


def test_a_cover_sheet_may_name_a_firm_above_its_total():
    cover = [["Vendor", "Harrow Freight Ltd"], ["Total", "569.80"]]
    assert not holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Cover=cover)))


def test_a_tables_style_may_strike_out_a_part_of_it():
    document = a_document()
    document.tables[0].style = style = document.styles["Table Grid"]
    part = f'<w:tblStylePr {docx.oxml.ns.nsdecls("w")} w:type="lastRow"><w:rPr><w:strike/></w:rPr></w:tblStylePr>'
    style.element.append(parse_xml(part))
    assert outcomes("a.docx", saved(document)) == {"A-101": "rejected"}


def test_a_relative_start_in_an_items_name_is_read():
    order = Result(*in_column("Item", "Switched on a week early")).order
    assert order.lines[0].narrative == "Switched on a week early"


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Storage is provided at $2 per GB.", "Premium Support will be provided for $1,200 per year."),
        ("Customer may subscribe to Vault at $900 per year.", "Customer also subscribes to Vault at $900 per year."),
        ("Fees are exclusive of taxes.", "Fees are exclusive of taxes and of a $95 administration charge."),
        ("Deal is in USD", "Deal is in CAD"),
    ],
)
def test_a_vendors_sentence_that_sells_more_or_names_a_currency(sound, faulty):
    assert outcomes(*on_paper(prose=sound)) == {"A-101": "PASS"}
    assert outcomes(*on_paper(prose=faulty)) == {"A-101": "held"}


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Bill at 200/seat", "Bill at 180/seat"),
        ("Charge $200 a seat", "Charge $100 a seat"),
        ("Plus tax", "Plus shipping"),
        ("No shipping", "+ shipping"),
    ],
)
def test_an_instruction_on_a_line_is_compared_with_that_line(sound, faulty):
    assert not holds(*in_column("Notes", sound, ""))
    assert faulty in holds(*in_column("Notes", faulty, ""))


def test_a_fee_for_this_order_under_a_price_list():
    prices = ["SKU,List price", "CORE,300"]
    assert not holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Prices=[*prices, "Setup fee,750"])))
    assert holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Prices=[*prices, "Setup fee for this order,750"])))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Total: $569.80 USD", "Total: $569.80 CAD"),
        ("Amount due $569.80 USD", "Amount due $569.80 AUD"),
        ("Total users: 610", "Total agreed with customer: 610"),
    ],
)
def test_a_notes_total_is_the_orders_in_amount_and_currency(sound, faulty):
    def result(note):
        return outcomes(*in_column("Notes", note))["A-101"]

    assert result(faulty) == "held"
    assert result(sound) == "PASS"


@pytest.mark.parametrize("note", ["{} each", "Finance says {} each", "Customer signed for {} a seat", "{}/user"])
def test_a_bare_price_by_the_unit_is_the_lines_own(note):
    assert not holds(*in_column("Notes", note.format(200)))
    assert "could be a charge" in holds(*in_column("Notes", note.format(350)))


@pytest.mark.parametrize("title", ["GoLiveDate__c", "Golive", "Early access from", "Deployment Date"])
def test_another_label_for_a_start(title):
    assert not holds(*in_column(title, "2026-09-19"))
    assert "another start" in holds(*in_column(title, "2026-08-01"))


@pytest.mark.parametrize(
    ("labels", "total"),
    [
        (["Tax", "Total tax"], "904.70"),
        (["VAT", "VAT"], "904.70"),
        (["CGST", "SGST"], "954.70"),
        (["Tax 1", "Tax 2"], "954.70"),
    ],
)
def test_a_total_counts_each_tax_once(labels, total):
    def with_total(amount):
        rows = [(label, "50.00") for label in labels] + [("Total", amount)]
        return holds(*below_the_lines(*([label, *[""] * 9, figure] for label, figure in rows)))

    assert not with_total(total)
    assert bool(with_total("954.70")) == (total != "954.70")


@pytest.mark.parametrize(
    "terms",
    ["A minimum order value of {} applies.", "The total fees under this Order Form shall not be less than {}."],
)
def test_the_lines_reach_a_minimum(terms):
    assert not holds(*on_paper(prose=terms.format("$500")))
    assert "minimum" in holds(*on_paper(prose=terms.format("$1,500")))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("The term of this order is 12 months.", "The term of this order is 24 months."),
        ("Add 10 more CORE", "Add 2 more CORE"),
        ("Data migration, 3 days all in", "Data migration, 750 all in"),
        ("Archive vault is $45 per month", "Also taking Archive vault at $45 per month"),
        ("Raises the limit by 500 per unit", "They signed at 500 per unit"),
    ],
)
def test_a_note_that_gives_more_than_the_line(sound, faulty):
    assert holds(*in_column("Notes", faulty)) and not holds(*in_column("Notes", sound))


@pytest.mark.parametrize(
    "sentence", ["Customer agrees to purchase the above for a total of {}.", "Northwind asks {} for these."]
)
def test_a_sum_in_a_paragraph_of_terms_is_the_orders(sentence):
    terms = "These terms are the whole of what the parties have settled, and replace all that they said before. "
    assert not holds(*on_paper(prose=terms + sentence.format("$569.80") + " " + terms))
    assert holds(*on_paper(prose=terms + sentence.format("$923.64") + " " + terms))


@pytest.mark.parametrize(
    ("name", "rows", "is_held"),
    [
        ("Pricing", ["SKU,List price", "ONB,500"], False),
        ("Pricing", ["SKU,List price,Qty,Total", "ONB,500,1,500"], True),
        ("Sheet2", ["Agreement,SKU,Quantity,Unit price,Start", "MSA-HF,VAULT,20,60,2026-01-01"], False),
        ("Late additions", ["Agreement,SKU,Quantity,Unit price,Start", "MSA-HF,VAULT,20,60,2026-09-19"], True),
    ],
)
def test_a_sheet_is_a_list_only_if_it_orders_nothing(name, rows, is_held):
    assert bool(holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], **{name: rows})))) == is_held


def sums(*rows):
    return holds(*below_the_lines(*([label, *[""] * 9, figure] for label, figure in rows)))


def test_a_summary_by_sort_comes_to_the_whole():
    def summed(*amounts, first="Other fees"):
        document = docx.Document(io.BytesIO(on_paper(cells=("West", "East"))[1]))
        add_table(document, list(zip((first, "Recurring fees"), amounts, strict=False)))
        return holds("a.docx", saved(document))

    assert not summed("$284.90", "$569.80")
    assert summed("$569.80", "$569.80") and summed("$284.90")
    assert all(summed("$284.90", "$569.80", first=label) for label in ("Shipping charges", "Credit"))


def test_a_length_in_a_vendors_sentence():
    assert not holds(*on_paper(prose="Each subscription continues for 12 months."))
    assert holds(*on_paper(prose="Each subscription continues for 24 months."))
    assert holds(*after_a_vendors_lines(["Subscription term", "Twenty-four (24) months"]))


@pytest.mark.parametrize("label", ["Subtotal", ""])
def test_an_only_subtotal_takes_in_every_line(label):
    assert sums((label, "284.90")) and not sums((label, "854.70"))


@pytest.mark.parametrize("note", ["Total due is ${}", "Total ${}"])
def test_a_total_in_the_orders_notes_is_not_one_lines(note):
    assert holds(*in_column("Sales notes", *[note.format("569.80")] * 2))
    assert not holds(*in_column("Sales notes", *[note.format("854.70")] * 2))


@pytest.mark.parametrize(
    ("label", "sound", "faulty"),
    [("Order Start Date", "2026-09-19", "2026-08-01"), ("Order End Date", "2026-12-31", "2027-09-18")],
)
def test_the_orders_own_dates_are_its_lines(label, sound, faulty):
    for place in (in_column, lambda *row: after_a_vendors_lines(row)):
        assert holds(*place(label, faulty)) and not holds(*place(label, sound))


@pytest.mark.parametrize(
    ("words", "sound", "faulty"),
    [
        ("Order term: 19 September 2026 to {}", "31 December 2026", "18 September 2027"),
        ("Annual fees are $2,000.00, prorated to {}.", "$569.80", "$669.80"),
        ("Approved by Patel at {} per seat.", "$200", "$190"),
    ],
)
def test_a_vendors_sentence_restates_the_line(words, sound, faulty):
    assert holds(*on_paper(prose=words.format(faulty))) and not holds(*on_paper(prose=words.format(sound)))


def test_the_heads_of_two_signatures_are_no_second_customer():
    document = docx.Document(io.BytesIO(on_paper(prose="Customer: Total Marine Supply Ltd")[1]))
    add_table(document, [("Customer", "Nimbus Software Inc."), ("Signature: ______", "Signature: ______")])
    assert not holds("a.docx", saved(document))


def test_a_note_may_give_one_lines_total():
    assert not holds(*in_column("Sales notes", *["Line 1 total is $569.80."] * 2))


def test_a_last_sections_subtotal_may_stand_above_the_whole_total():
    assert not sums(("Subtotal", "284.90"), ("Total", "854.70"))


def test_a_customer_over_a_name_is_no_signature():
    rows = [("Customer:", "Zenith Mining Ltd"), ("Name: Bob Ray", "Signature: ____")]
    (order,) = Result(*after_a_vendors_lines(*rows)).drafts
    assert any("Zenith" in each for each in order.unmatched.customers)
