"""A start, a currency, a sign or a status counts wherever it stands. Each faulty source has a sound twin."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.forms.building import FORM, a_pdf, drawn_form, drawn_text
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FIRST, FLOW, HEADER, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, in_column, on_paper

PASSED = {"A-101": "PASS"}
STARTS = {
    "a group": lambda day: in_column("Group", f"Switched on {day}", "Other"),
    "an item": lambda day: in_column("Item", f"Core seat (switched on {day})", "Flow"),
    "a vendor's column": lambda day: on_paper(title="Status", cells=(f"Live since {day}", "Open")),
    "a vendor's group": lambda day: on_paper(cells=("West", "West"), groups=(f"Switched on {day}", "Other")),
    "a header's notes": lambda day: ("a.txt", a_form().replace("\nADD-ON", f"  Notes    Switched on {day}\n\nADD-ON")),
}


def with_paragraph(inside):
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'm')}>{inside}</w:p>"))
    return "a.docx", saved(document)


def words(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def control(inside):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{inside}</w:ffData></w:fldChar></w:r>'


def drop_down(chosen):
    entries = '<w:listEntry w:val="USD"/><w:listEntry w:val="EUR"/>'
    return with_paragraph(words("Currency: ") + control(f"<w:ddList>{chosen}{entries}</w:ddList>"))


def boxes(ticked):
    def box(currency):
        return control(f'<w:checkBox><w:default w:val="0"/>{"<w:checked/>" * (currency == ticked)}</w:checkBox>')

    return with_paragraph(words("Currency: ") + box("USD") + words(" USD ") + box("EUR") + words(" EUR"))


def status_sheet(status):
    return "a.xlsx", saved(book_of(Lines=[HEADER, CORE], Tracker=["Order,Status", f"A-101,{status}"]))


TWINS = {  # how to write it, what is sound, and what is not
    "a ticked currency": (on_paper, "Currency: ☒ USD ☐ EUR", "Currency: ☐ USD ☒ EUR"),
    "a tick after its currency": (on_paper, "Currency: USD [x] EUR [ ]", "Currency: USD [ ] EUR [x]"),
    "two currencies under the label": (on_paper, "Currency: USD (US dollars)", "Currency: EUR (was USD)"),
    "a drop-down list": (drop_down, "", '<w:result w:val="1"/>'),
    "check boxes": (boxes, "USD", "EUR"),
    "an equation": (
        lambda text: with_paragraph(f"<m:oMath><m:r><m:t>{text}</m:t></m:r></m:oMath>"),
        "a = q × p × f",
        "Setup fee = $500",
    ),
    "a currency by name": (lambda cell: in_column("Invoice in", cell), "Advance", "Euro"),
    "a status on another sheet": (status_sheet, "Approved", "Cancelled"),
    "a discount under a narrative": (
        lambda row: ("a.txt", a_form(f"{FIRST.replace('seats.', 'seats')}{' ' * 86}{row}\n")),
        "Less than they wanted",
        "Less 10% partner discount",
    ),
    "a period under a narrative": (
        lambda row: ("a.txt", a_form(f"{FIRST.replace('seats.', 'seats')}{' ' * 86}{row}\n")),
        "Prices are per year",
        "Prices are per month",
    ),
    "a period under a vendor's line": (
        lambda row: on_paper(title="Description", cells=(f"More seats\n{row}",)),
        "Prices are per year",
        "Prices are per month",
    ),
}


@pytest.mark.parametrize("place", STARTS)
def test_words_on_a_start_are_read(place):
    assert outcomes(*STARTS[place]("19 September"), reader="embedded") == PASSED
    assert outcomes(*STARTS[place]("1 August"), reader="embedded") == {"A-101": "REPRICE"}


def test_a_groups_start_is_only_its_own_lines():
    order = Result(*STARTS["a group"]("1 August")).order
    assert ([line.narrative for line in order.lines], order.sales_notes) == (["Switched on 1 August", ""], "")


@pytest.mark.parametrize("case", TWINS)
def test_only_the_sound_twin_passes(case):
    write, sound, faulty = TWINS[case]
    assert outcomes(*write(sound)) == PASSED
    assert outcomes(*write(faulty)) == {"A-101": "held"}


@pytest.mark.parametrize("number", ["N/A", "TBD", "?", "Order A-101"])
def test_a_line_under_no_number_of_its_own_is_no_other_order(number):
    assert "PASS" not in outcomes("a.csv", f"{HEADER}\n{CORE}\n{FLOW.replace('A-101', number)}\n").values()


def test_a_minus_sign_drawn_apart_from_its_amount():
    def amount(left):
        return Result("a.pdf", a_pdf(drawn_form(FORM) + drawn_text("-", left, 600))).order.lines[0].extended

    assert amount(496) == amount(490) == amount(480) < 0


def test_a_dash_under_its_own_heading_is_no_sign():
    form = (
        FORM.replace("Annual price|", "Annual price|Discount|").replace("0|£2,", "0|-|£2,").replace("|Total", "||Total")
    )
    order = Result("a.pdf", a_pdf(drawn_form(form, (30, 90, 200, 270, 340, 375, 470, 510)))).order
    assert all(line.extended > 0 for line in order.lines) and not order.unaccounted
