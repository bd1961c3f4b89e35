"""Words that contradict the lines, or point to charges elsewhere, hold the order wherever they stand."""

import docx
import pytest

from orders import public
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import (
    CORE,
    FIRST,
    FLOW,
    FORM_HEADER,
    HEADER,
    HEADINGS,
    RECORD,
    SECOND,
    book_of,
    csv_of,
    pdf_of,
    saved,
)

HEADERS, CORES, FLOWS = (row.split(",") for row in (HEADER, CORE, FLOW))


def a_form(lines=FIRST, notes="", after=""):
    return f"{FORM_HEADER}\nADD-ON LINES\n{HEADINGS}{lines}\nSALES NOTES\n  {notes}\n\nEND OF ORDER\n{after}\n"


def on_paper(prose="", footer="", title="Region", cells=("West",), groups=()):
    document = docx.Document()
    for text in ("Order number: A-101", "Order date: 2026-09-05", "Agreement: MSA-HF"):
        document.add_paragraph(text)
    rows = [("SKU", "Type", "Qty", "Annual unit price", "Start date", "End date", title, "Amount")]
    for at, cell in enumerate(cells):
        sku, price, amount = (("CORE", "$200.00", "$569.80"), ("FLOW", "$100.00", "$284.90"))[at]
        rows += [(group,) for group in groups[at : at + 1]]
        rows.append((sku, "Expansion", "10", price, "2026-09-19", "2026-12-31", cell, amount))
    table = document.add_table(0, 8)
    for row in (*rows, ("Total", *[""] * 6, "$854.70" if cells[1:] else "$569.80")):
        for place, text in zip(table.add_row().cells, row, strict=False):
            place.text = text
    document.add_paragraph(prose)
    document.sections[0].footer.paragraphs[0].text = footer
    return "a.docx", saved(document)


def in_column(title, *cells):
    return "a.csv", csv_of(
        [[*HEADERS, title], *([*row, cell] for row, cell in zip((CORES, FLOWS), cells, strict=False))]
    )


def named(title):
    return f'harmless = ["{title}"]'


def holds(name, content, **options):
    """What holds the order, which otherwise passes."""
    (order,) = Result(name, content, **options).orders
    assert (public.judge(order, RECORD, reader="columns").recommendation == "PASS") == (not order.unaccounted)
    return " ".join(order.unaccounted)


PLACES = {
    "a column of notes": lambda text: in_column("Notes", text),
    "a column of references": lambda text: in_column("PO number", text),
    "a column of money that is not charged": lambda text: in_column("ARR", text),
    "a column of statuses": lambda text: in_column("Status", text),
    "a spill row": lambda text: ("a.csv", csv_of([[*HEADERS, "Notes"], CORES, [*[""] * len(CORES), text]])),
    "a workbook's footer": lambda text: ("a.xlsx", saved(book_of(Lines=[HEADER, CORE, [], [text]]))),
    "a form's notes": lambda text: ("a.txt", a_form(notes=text)),
    "a PDF's footer": lambda text: ("a.pdf", pdf_of(a_form(after=text))),
    "a vendor's prose": lambda text: on_paper(prose=text),
    "a vendor's footer": lambda text: on_paper(footer=text),
}
DOUBTFUL = [
    "See Annex B for additional charges",
    "Other fees are listed in Appendix 2.",
    "Additional charges: see attached",
    "Implementation fees as per the attached SOW",
    "Further costs overleaf",
    "Plus the charges in Schedule C",
    "Refer to Exhibit A for one-time fees.",
    "See page 3 for any other charges",
    "Adds 15 seats",
    "Added 15 seats, not a new product",
    "Adding fifteen more users.",
    "Customer is buying 15 CORE licences",
    "This order is for 15 seats.",
    "Term: 24 months",
    "Sold on a 2-year term",
    "These seats run for six months.",
    "SKU should be FLOW",
    "Product changed to Flow Pro",
    "Wrong SKU",
    "FLOW, not CORE",
    "Replace CORE with FLOW",
    "Agreement should be MSA-XY",
    "15% discount on this order",
    "This order gets a discount of 15%.",
    "Customer gets a 15 percent discount",
    "Take 15% off these seats",
    "We agreed a 15% discount",
    "A 15% discount was agreed with the customer.",
    "Promised them 15% off",
    "24-month subscription",
    "Sold as a 2-year subscription",
    "Setup is $500, payable if the customer goes live",
    "Setup is $500, payable if required",
    "Onboarding costs $750 if any data is migrated.",
]
HARMLESS = [
    "Support: 0800 123 456",
    "Support +44 20 7946 0958",
    "Support: (555) 010-4417",
    "Support line 1 800 555 0199",
    "ext. 4417",
    "Call Dana on ext. 4417",
    "Billing support ext 4417",
    "Form rev. 14",
    "Ref. 4417",
    "See Annex B for the service levels",
    "See Annex B. There are no additional charges.",
    "Fees are payable as set out in Schedule 2 of the Agreement.",
    "Overage charges are described in Annex B.",
    "Additional charges may apply as set out in Annex B.",
    "Service fees are non-refundable except as stated in Exhibit B.",
    "Fees exclude taxes and other charges described in Annex 2.",
    "Customer should be Net 30",
    "Order No. 4417",
    "Adds 10 seats",
    "Each pack adds 5 seats.",
    "Customer may add 15 seats next year.",
    "They added 15 seats last year.",
    "Term: 12 months",
    "Term: 3 months",
    "Renewal term: 24 months",
    "The agreement has a 36-month term.",
    "Payment term: 2 months",
    "SKU corrected to CORE",
    "CORE, not FLOW",
    "The product should be enabled for everyone.",
    "Prices on this order include a 15% discount.",
    "The contracted 10% discount applies to this order.",
    "Customer asked for a 15% discount on this order.",
    "Please apply a 15% discount to this order.",
    "The VP approved the 15% discount that we promised.",
    "We agreed a 15% discount last year.",
    "No 15% discount was agreed.",
    "Priced at the agreed 10% discount.",
    "12-month subscription",
    "More seats on their 36-month subscription",
    "We quoted $200 a seat",
    "We originally quoted $180 a seat",
    "If ordered, setup is $500.",
    "Training is $500 if requested.",
]


@pytest.mark.parametrize("text", DOUBTFUL + HARMLESS)
def test_words_that_contradict_the_lines_hold_and_are_quoted(text):
    found = {place: holds(*source(text)) for place, source in PLACES.items()}
    assert not {place: why for place, why in found.items() if (text not in why if text in DOUBTFUL else why)}


def test_a_measure_or_a_numbered_thing_is_no_amount():
    assert not holds(*in_column("Notes", "43 ℃, 20 µm, 20 ㎡, № 13"))


def test_naming_a_column_excuses_its_figures_but_not_its_sentences():
    assert not holds(*in_column("Heat", "$500.00"), mapping=named("Heat"))
    assert holds(*in_column("Heat", "See Annex B for additional charges"), mapping=named("Heat"))


@pytest.mark.parametrize("title", ["Opportunity Name", "Product Description", "Item"])
def test_a_name_may_count_other_seats(title):
    assert not holds(*in_column(title, "5 additional users"))


def test_a_correction_is_compared_with_its_own_line():
    assert holds(*in_column("Notes", "SKU should be FLOW", ""))
    assert not holds(*in_column("Notes", "", "SKU should be FLOW"))


@pytest.mark.parametrize(
    ("first", "second"), [("Version 1", "Version 2"), ("Rev A", "Rev B"), ("Option A", "Option B")]
)
def test_two_versions_of_an_order_are_not_added_together(first, second):
    def sources(one, other):
        return [
            *(in_column(title, one, other) for title in ("Version", "Notes", "Group", "Label", "Reference")),
            in_column("Notes", f"More seats ({one})", f"More flows ({other})"),
            ("a.txt", a_form(FIRST.replace("More seats.", one) + SECOND.replace("More flows.", other))),
            ("a.txt", a_form(FIRST.replace("More seats.", one) + f"\n{other.upper()}\n{SECOND}")),
            on_paper(title="Version", cells=(one, other)),
            on_paper(cells=("West", "West"), groups=(one, other)),
        ]

    assert [second.lower() in holds(*source).lower() for source in sources(first, second)] == [True] * 10
    assert [holds(*source) for source in sources(second, second)] == [""] * 10
    assert [second.lower() in holds(*source).lower() for source in sources("Extra", second)] == [
        not (second == "Version 2" and at == 5)
        for at in range(10)  # among other words, it may be the product's
    ]


@pytest.mark.parametrize(
    ("title", "cells", "is_held"),
    [
        ("Version", ("1", "2"), True),
        ("Quote Rev", ("A", "B"), True),
        ("Revision no.", ("2", "02"), False),
        ("Product version", ("1", "2"), False),
    ],
)
def test_a_column_of_versions(title, cells, is_held):
    found = [holds(*in_column(title, *cells)), holds(*on_paper(title=title, cells=cells))]
    assert [title in why for why in found] == [is_held] * 2
    assert not holds(*in_column(title, *cells), mapping=named(title))


def test_an_effective_date_is_the_lines_start():
    assert "Effective date: 2026-08-01" in holds(*in_column("Effective date", "2026-08-01"))
    assert not holds(*in_column("Effective date", "2026-08-01"), mapping=named("Effective date"))
    assert not holds(*in_column("Effective date", "2026-09-19"))
    assert not holds(*in_column("Agreement effective date", "2026-01-01"))


@pytest.mark.parametrize(("title", "cell"), [("Term", "{} months"), ("Term (months)", "{}")])
def test_a_column_of_terms_fits_its_line(title, cell):
    assert [bool(holds(*in_column(title, cell.format(months)))) for months in (3, 12, 24)] == [False, False, True]


@pytest.mark.parametrize("text", ["15% discount", "15% off"])
def test_a_bare_discount_in_a_harmless_column(text):
    assert text in holds(*in_column("Heat", text), mapping=named("Heat"))
    assert text in holds(*in_column("PO number", text))
    assert not holds(*in_column("Discount band", text), mapping=named("Discount band"))


@pytest.mark.parametrize("place", [place for place in PLACES if "not charged" not in place])
@pytest.mark.parametrize("text", ["We quoted $180 a seat", "Customer was quoted $180 per seat."])
def test_another_price_that_was_quoted(place, text):
    assert text in holds(*PLACES[place](text))
