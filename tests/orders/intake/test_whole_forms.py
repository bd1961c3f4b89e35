"""PASS means that all of a form was read. Each faulty form has a sound twin."""

import pytest

from tests.orders.intake.helpers import form
from tests.orders.intake.sources import FIRST, FORM_HEADER, HEADINGS, SECOND, docx_of, outcomes, pdf_of

LINES = f"\nADD-ON LINES\n{HEADINGS}{FIRST}"
TOTAL = "   TOTAL THIS ORDER   569.80\n"
END = "\nEND OF ORDER\n"
LIVE = "The seats were switched on 1 August 2026."
MISPRICED = FIRST.replace("200.00", "250.00").replace("569.80", "712.25")
WRITERS = {"a.txt": str, "a.docx": docx_of, "a.pdf": pdf_of}


def a_form(above="", header="", panel="", lines=LINES, under="", after=""):
    return f"{above}{FORM_HEADER}{header}{panel}{lines}{under}{END}{after}"


def paged(heading="ORDER HEADER", between="Page 1 of 2\n"):
    second = FORM_HEADER.replace("ORDER HEADER", heading).replace("A-101", "a-0101")
    return f"{FORM_HEADER}\nADD-ON LINES\n{HEADINGS}{{}}{between}{second}\nADD-ON LINES\n{HEADINGS}{SECOND}{END}"


TWINS = {  # a form with a gap, what is sound in the gap, and what is not
    "a total under another label": (a_form(under="   Total due     ${}\n"), "569.80", "969.80"),
    "a total with one space": (a_form(under="   Amount payable {}\n"), "569.80", "969.80"),
    "a total beside a quantity": (a_form(under="   Total   10   {}\n"), "569.80", "969.80"),
    "a second total": (a_form(under=TOTAL + "   Grand total   {}\n"), "569.80", "969.80"),
    "a total after tax": (
        a_form(under="   Subtotal   569.80\n   Sales tax (8%)   45.58\n   TOTAL THIS ORDER   {}\n"),
        "615.38",
        "1,015.38",
    ),
    "a total in the header": (a_form(header="  Order value  ${}\n"), "569.80", "969.80"),
    "a fee after the total": (a_form(under=TOTAL + "   {}   $400.00\n"), "Sales tax", "Onboarding fee"),
    "a whole fee": (a_form(under="   Workshop   {}\n" + TOTAL), "00", "400"),
    "a fee under the narrative": (a_form(under=" " * 86 + "{}\n" + TOTAL), "For the depot.", "Workshop $400.00"),
    "a fee in the header": (a_form(header="  {}   4,400.00\n"), "Credit limit", "Setup"),
    "a fee under a name": (a_form(header="  Raised by    R. Seller\n  {}\n"), "PO 4471", "Workshop $400.00"),
    "a fee above the form": (a_form(above="Dear desk,\n{}\n\n"), "PO 4471 follows.", "Onboarding: $400.00"),
    "a fee after the end": (
        a_form(after="{}\n"),
        "Invoices unpaid after 30 days carry a fee of $45.00.",
        "Onboarding fee   $400.00",
    ),
    "a fee in the sign-off": (a_form(under=TOTAL + "\nSIGN-OFF\n  {}\n"), "Raised   2026-09-05", "Travel   $400.00"),
    "a table of fees": (
        a_form(under=TOTAL + "\nOne-time fees\n  Fee   Qty   Amount\n{}"),
        "",
        "  KICK   1   $400.00\n",
    ),
    "a discount": (a_form(under=TOTAL + "   Discount   {}\n"), "0%", "15%"),
    "a line in the notes": (a_form(under=TOTAL + "\nSALES NOTES\n  Added late:\n{}"), "  a PO.\n", SECOND),
    "a fee in the notes": (a_form(under=TOTAL + "\nSALES NOTES\n  {}\n"), "Their budget is $400.", "Workshop: $400"),
    "a total's currency": (a_form(under="   TOTAL THIS ORDER   {} 569.80\n"), "USD", "EUR"),
    "a currency under another label": (a_form(header="  Order currency   {}\n"), "USD", "EUR"),
    "a heading's currency": (a_form(lines=LINES.replace("LINES", "LINES (all amounts in {})")), "USD", "EUR"),
    "a title's currency": (a_form(above="MID-TERM ADD-ON ORDER FORM ({})\n\n"), "$", "£"),
    "a sentence's currency": (a_form(under=TOTAL + "\nAll fees are payable in {}.\n"), "dollars", "euros"),
    "a term under another label": (
        a_form(panel="\nSUBSCRIPTION TERM RECORD\n  Term   2026-01-01 to {}-12-31\n"),
        "2026",
        "2027",
    ),
    "a term in two rows": (a_form(header="  Term start   2026-01-01\n  Term end     {}-12-31\n"), "2026", "2027"),
    "a start in the notes": (a_form(under=TOTAL + "\nSALES NOTES\n  {}\n"), "Needed by Friday.", LIVE),
    "a start under another heading": (a_form(under=TOTAL + "\nCOMMENTS\n  {}\n"), "Signed 1 August 2026.", LIVE),
    "a start in the header": (a_form(header="  Go-live date   2026-{}\n"), "09-19", "08-01"),
    "a start after the end": (a_form(after="Service starts {}.\n"), "as the lines say", "on 1 August 2026"),
    "a last page that is missing": (FORM_HEADER + LINES + TOTAL + "\nPage 1 of {}\n", "1", "2"),
    "a page that is promised": (FORM_HEADER + LINES + TOTAL + "\n{}\n", "Thank you", "Continued on next page"),
    "a page that repeats the header": (paged(), FIRST, MISPRICED),
    "a page that says it continues": (paged("ORDER HEADER (continued)", END), FIRST, MISPRICED),
}


@pytest.mark.parametrize("case", TWINS)
@pytest.mark.parametrize("name", WRITERS)
def test_a_faulty_form_does_not_pass_and_its_twin_does(name, case):
    text, sound, faulty = TWINS[case]
    assert outcomes(name, WRITERS[name](text.format(sound)), "phrase") == {"A-101": "PASS"}
    assert "PASS" not in outcomes(name, WRITERS[name](text.format(faulty)), "phrase").values()


def test_pages_are_one_order_and_a_copy_is_not_a_page():
    (draft,) = form(paged().format(FIRST)).drafts
    assert [line.sku for line in draft.order.lines] == ["CORE", "FLOW"]
    assert draft.source_text == paged().format(FIRST)
    assert [len(order.lines) for order in form((FORM_HEADER + LINES + TOTAL) * 2).orders] == [1, 1]


def test_text_between_two_forms_holds_those_that_it_may_belong_to():
    second = a_form().replace("A-101", "A-102")
    first = a_form(after="Onboarding fee   $400.00\n")
    assert outcomes("a.txt", first + second) == {"A-101": "held", "A-102": "held"}


def test_a_currency_for_all_the_forms_of_a_file():
    text = a_form(above="All amounts are in EUR.\n") + a_form().replace("A-101", "A-102")
    assert [order.lines[0].currency for order in form(text).orders] == ["EUR", "EUR"]


@pytest.mark.parametrize(
    ("row", "customer"),
    [("Client   Zenith Zoo", "Zenith Zoo"), ("Account name: Zenith", "Zenith"), ("Client PO 7", "")],
)
def test_the_customer_under_another_label(row, customer):
    assert form(a_form(header=f"  {row}\n")).order.customer == customer


def test_a_line_may_be_undated():
    fee = "   2  KICK  New product  1   400.00   -   -   -   400.00   Kick-off.\n"
    line = form(a_form(under=fee)).order.lines[1]
    assert (line.sku, line.service_start, line.coterm_end, line.extended) == ("KICK", None, None, 400)
