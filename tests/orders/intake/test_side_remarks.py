"""What stands beside a sound total, or repeats it in words, is read too."""

import pytest

from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import csv_of
from tests.orders.intake.test_contradictions import CORES, FLOWS, HEADERS, a_form, holds, in_column, on_paper


def with_total(note, label="Total", title="Notes", second=FLOWS):
    return "a.csv", csv_of([[*HEADERS, title], CORES, second, [label, *[""] * 9, "854.70", note]])


PLACES = [
    lambda text: in_column("Notes", text),
    lambda text: ("a.txt", a_form(notes=text)),
    lambda text: on_paper(prose=text),
]


@pytest.mark.parametrize("title", ["Notes", "narrative", "PO number"])
def test_a_start_on_a_totals_row_joins_the_notes(title):
    (order,) = Result(*with_total("Switched on 1 August", title=title)).orders
    assert order.sales_notes == "Switched on 1 August"


@pytest.mark.parametrize("note", ["plus $200 setup", "Courier 45", "VOID", "See Annex B for additional charges"])
def test_a_charge_on_a_totals_row_holds(note):
    assert note in holds(*with_total(note))


def test_a_charge_in_a_totals_label_holds():
    assert "setup" in holds(*with_total("", label="Total (plus $200 setup)"))


def test_a_start_beside_the_total_of_several_orders_holds_them_all():
    result = Result(*with_total("Switched on 1 August", second=["A-102", *FLOWS[1:]]))
    assert [bool(order.unaccounted) for order in result.orders] == [True, True]


@pytest.mark.parametrize("note", ["Checked by Dana on 5 Sep", "excludes tax", "PO 4500123987, net 30"])
def test_an_ordinary_note_on_a_totals_row_holds_nothing(note):
    assert not holds(*with_total(note))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "Includes $750 data migration",
        "Also add 3 x VAULT @ 120",
        "10% uplift applied on top",
        "Amount in words: Eight hundred ninety-eight dollars only",
        "Five thousand, five hundred and sixty-nine dollars and eighty cents",
    ],
)
def test_a_remark_that_charges_more_holds(place, text):
    assert holds(*place(text))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "text",
    [
        "Includes 10 hours of remote training",
        "A 5% uplift applies on top at renewal",
        "Amount in words: Five hundred sixty-nine dollars and eighty cents only",
        "Amount in words: USD Five Hundred Sixty Nine and Eighty Cents Only",
        "Five hundred and sixty-nine and 80/100 dollars",
        "Liability is capped at one hundred thousand dollars.",
    ],
)
def test_its_harmless_twin_holds_nothing(place, text):
    assert not holds(*place(text))


@pytest.mark.parametrize(("day", "is_held"), [("2026-08-01", True), ("2026-09-19", False), ("2026-01-01", False)])
def test_a_forms_service_start_is_a_lines_or_the_subscriptions(day, is_held):
    name, content = on_paper(prose=f"Service start date\t{day}")
    assert bool(holds(name, content)) == is_held
