"""A named fee, or a status that calls the order off, holds it in every format. Each has a sound twin."""

import docx
import pytest

from tests.orders.intake.sources import (
    CORE,
    FIRST,
    FLOW,
    FORM_HEADER,
    HEADER,
    HEADINGS,
    SECOND,
    book_of,
    csv_of,
    outcomes,
    saved,
)

CHARGED = [
    "Setup fee $500 (waived fee does not apply)",
    "Setup fee $500 (not waived)",
    "Setup fee $500, 50% waived",
    "Setup fee $500, waived if signed by Friday",
    "Setup fee is $500 unless waived",
    "Setup fee $500, training waived",
    "Setup fee $500 (free shipping)",
    "Training waived, setup fee $500",
    "Premium support is $100 per month",
    "Premium support is $100",
    "Hosting costs $40/mo plus tax",
    "$100 per month for premium support",
    "Platform fee: USD 75 a year",
    "Maintenance 120 per year",
    "Support: 18% of licence fees",
    "Setup fee TBD",
    "Onboarding fee to be confirmed",
    "Implementation: see SOW",
    "Setup fee? Yes",
    "Courier 45",
    "Carriage: 45",
    "Customer also purchases 5 Analytics seats at $100 each.",
]
HARMLESS = [
    "Setup fee waived",
    "The setup fee of $500 is waived.",
    "The setup fee of $500 is billed separately.",
    "No setup fee applies.",
    "Setup fee: No",
    "Setup fee $0",
    "Premium support is available at $90 per month on request.",
    "If ordered, premium support is $90 per month.",
    "Support 24/7",
    "Delivery by courier",
]


def with_column(title, cell):
    rows = [[*HEADER.split(","), title], [*CORE.split(","), cell], [*FLOW.split(","), cell]]
    return outcomes("a.csv", csv_of(rows))["A-101"]


def in_form(header="", notes="", after=""):
    lines = f"\nADD-ON LINES\n{HEADINGS}{FIRST}{SECOND}\nSALES NOTES\n  {notes}\n"
    return outcomes("a.txt", f"{FORM_HEADER}  {header}\n{lines}\nEND OF ORDER\n{after}\n")["A-101"]


def on_paper(footer="", title="Region", cell="West"):
    document = docx.Document()
    for text in ("Order number: A-101", "Order date: 2026-09-05", "Agreement: MSA-HF"):
        document.add_paragraph(text)
    table = document.add_table(0, 8)
    for row in (
        ("SKU", "Type", "Qty", "Annual unit price", "Start date", "End date", title, "Amount"),
        ("CORE", "Expansion", "10", "$200.00", "2026-09-19", "2026-12-31", cell, "$569.80"),
        ("Total", *[""] * 6, "$569.80"),
    ):
        for place, text in zip(table.add_row().cells, row, strict=True):
            place.text = text
    document.sections[0].footer.paragraphs[0].text = footer
    return outcomes("a.docx", saved(document))["A-101"]


@pytest.mark.parametrize("text", CHARGED + HARMLESS)
def test_a_named_fee_holds_wherever_it_stands_unless_it_is_shown_to_be_harmless(text):
    found = [with_column("Notes", text), in_form(header=text), in_form(notes=text), in_form(after=text), on_paper(text)]
    assert found == ["held" if text in CHARGED else "PASS"] * 5


@pytest.mark.parametrize(
    ("title", "sound", "faulty"),
    [
        ("Setup fee?", "No", "Yes"),
        ("Setup fee (Y/N)", "N", "Y"),
        ("Onboarding required", "FALSE", "TRUE"),
        ("Premium support", "None", "TBD"),
        ("Setup fee waived?", "Yes", "No"),
        ("Status", "Approved", "Cancelled"),
        ("Order status", "Not cancelled", "Cancelled - duplicate"),
        ("Stage", "Closed Won", "Closed Lost"),
    ],
)
def test_a_column_that_adds_a_fee_or_calls_off_every_row_holds(title, sound, faulty):
    assert [with_column(title, sound), on_paper("", title, sound)] == ["PASS", "PASS"]
    assert [with_column(title, faulty), on_paper("", title, faulty)] == ["held", "held"]


def test_an_inactive_line_holds():
    assert [with_column("Active", cell) for cell in ("Yes", "No")] == ["PASS", "held"]


@pytest.mark.parametrize(("total", "expected"), [("854.70", "PASS"), ("569.80", "held")])
def test_a_total_on_another_sheet_is_that_of_all_the_lines(total, expected):
    book = book_of(Lines=[HEADER, CORE, FLOW], Summary=[f"Total,{total}"])
    assert outcomes("a.xlsx", saved(book)) == {"A-101": expected}
