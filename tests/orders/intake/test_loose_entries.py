"""Headers, days and numbers that are not quite as a system would write them."""

import io
from dataclasses import replace
from datetime import date
from decimal import Decimal

import docx
import pytest

from orders.models.comparison import differences
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, HEADER, outcomes, saved
from tests.orders.intake.test_contradictions import holds, in_column, on_paper


def test_a_second_header_with_words_of_its_own_is_refused():
    second = HEADER.replace("unit_price", "Price EUR").replace("extended", "Line value EUR")
    result = Result("a.csv", f"{HEADER}\n{CORE}\n\n{second}\n{CORE.replace('A-101', 'A-202')}\n")
    assert not result.drafts and "a second header" in result.rejections[0].cause


@pytest.mark.parametrize("place", [in_column, lambda label, day: on_paper(f"{label}: {day}")], ids=["column", "form"])
@pytest.mark.parametrize(
    ("label", "own", "another"),
    [
        ("Go-live", "2026-09-19 (confirmed)", "2026-08-01 (confirmed)"),
        ("Go-live", "September 2026", "August 2026"),
        ("Contract end", "Dec 2026", "Dec 2027"),
    ],
)
def test_a_day_with_a_remark_or_a_whole_month_is_compared(place, label, own, another):
    assert not holds(*place(label, own))
    assert outcomes(*place(label, another)) == {"A-101": "held"}


def test_a_spaced_number_keeps_a_prefix_that_could_be_a_label():
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.paragraphs[0].text = "Order number: SO 1516"
    assert Result("a.docx", saved(document)).order.number == "SO 1516"


def test_a_vendors_form_that_is_typed_as_a_renewal_in_two_cells():
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.paragraphs[0].insert_paragraph_before("Order type\tRenewal")
    assert Result("a.docx", saved(document)).order.order_type == "Renewal"


@pytest.mark.parametrize(
    ("of_the_order", "of_the_line", "said"),
    [
        ({"order_type": "Renewal"}, {}, "renewal"),
        ({"order_date": date(2027, 2, 1)}, {}, "dated 2027-02-01"),
        ({}, {"factor": Decimal("0.5")}, "factor"),
        ({}, {"coded_type": "Credit"}, "type"),
        ({}, {"price_period_months": 1}, "unit price"),
    ],
)
def test_an_export_does_not_cover_for_its_form(of_the_order, of_the_line, said):
    export = Result("a.csv", f"{HEADER}\n{CORE}\n").order
    form = replace(export, lines=(replace(export.lines[0], **of_the_line),), **of_the_order)
    assert not list(differences(export, export)) and said in " ".join(differences(form, export))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Annual total is $2,000", "Total for this line is $2,000"),
        ("Please bill the full $569.80", "Please bill the full $2,000"),
        ("Actually 10 seats", "Actually 12 seats"),
    ],
)
def test_a_note_that_asks_for_the_unprorated_sum_or_another_count(sound, faulty):
    assert not holds(*in_column("Notes", sound))
    assert holds(*in_column("Notes", faulty))
