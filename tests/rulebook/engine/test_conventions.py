"""The published figures are their vendors' own; each row names its source."""

import json
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulebook.engine.conventions import CONVENTIONS, Span, describe_span, exact_factor
from rulebook.engine.durations import ONE_DAY, add_months
from rulebook.engine.money import extend, less_discount, shows_factor, to_minor

PUBLISHED = [json.loads(row) for row in (Path(__file__).parents[2] / "data/published-proration.jsonl").open()]
day = date.fromisoformat


def factor(convention, start, end, term_start, months=12):
    return exact_factor(convention, Span(day(start), day(end), day(term_start), months))


@pytest.mark.parametrize("row", PUBLISHED, ids=lambda row: f"{row['system']}-{row['convention']}-{row['start']}")
def test_published_figure(row):
    exact = factor(
        row["convention"], row["start"], row["end"], row["term_start"] or row["start"], row["price_period_months"]
    )
    published = row["published_factor"]
    assert published or row["published_amount"]
    if published and "." in published:
        assert shows_factor(Decimal(published), exact, "line-half-up")
    elif published:
        assert exact == sum(map(Fraction, published.split("+")))
    if row["published_amount"]:
        amount = extend(row["quantity"], to_minor(Decimal(row["unit_price"]), "USD"), exact, row["rounding"])
        assert amount == to_minor(Decimal(row["published_amount"]), "USD")


def test_the_denominator_is_the_period_not_the_remainder():
    assert factor("actual-days-by-period", "2024-05-20", "2024-06-30", "2024-04-01", 3) == Fraction(42, 91)


def test_the_denominator_is_this_months():
    assert factor("months-then-actual-days", "2025-02-26", "2025-02-28", "2025-01-01", 1) == Fraction(3, 28)


@pytest.mark.parametrize(
    "convention", ["calendar-months-plus-days", "actual-days-by-period", "months-then-actual-days"]
)
def test_each_month_has_its_own_denominator(convention):
    assert factor(convention, "2015-01-25", "2015-02-02", "2015-01-01", 1) == Fraction(7, 31) + Fraction(2, 28)


@pytest.mark.parametrize("convention", sorted(CONVENTIONS.keys() - {"whole-months", "actual-365"}))
def test_the_first_day_is_not_lost(convention):
    assert factor(convention, "2024-02-01", "2024-02-29", "2024-02-01", 1) == 1


def test_a_month_end_anchor_does_not_drift():
    assert [str(add_months(day("2017-01-31"), n)) for n in (1, 2, 3)] == ["2017-02-28", "2017-03-31", "2017-04-30"]
    assert factor("actual-days-by-period", "2017-03-31", "2017-04-29", "2017-01-31", 1) == 1


def test_a_discounted_price_is_whole_cents():
    assert less_discount(599, Decimal(20)) == 479
    assert less_discount(1000, Decimal("12.55")) == 874


def test_actual_365_counts_a_leap_year_as_more_than_one():
    assert factor("actual-365", "2024-01-01", "2024-12-31", "2024-01-01") == Fraction(366, 365)


def test_actual_360_never_charges_more_than_a_whole_period():
    assert factor("actual-360", "2026-01-02", "2026-12-31", "2026-01-01") == 1


def test_annual_prices_on_a_three_year_term():
    assert factor("actual-days-by-period", "2026-07-01", "2028-12-31", "2026-01-01") == 2 + Fraction(184, 365)


def test_a_span_is_described_by_its_count():
    span = Span(day("2026-09-19"), day("2026-12-31"), day("2026-01-01"))
    assert describe_span("actual-days", span) == "104 of 365 days"
    assert describe_span("whole-months", span) == "4 of 12 months"


@pytest.mark.parametrize("convention", CONVENTIONS)
@given(
    term_start=st.dates(date(2023, 1, 1), date(2028, 12, 31)),
    months=st.sampled_from([1, 6, 12, 18, 36]),
    period=st.sampled_from([1, 3, 12]),
    data=st.data(),
)
def test_the_factor_never_rises_as_the_start_gets_later(convention, term_start, months, period, data):
    end = add_months(term_start, months) - ONE_DAY
    start = term_start + timedelta(data.draw(st.integers(0, (end - term_start).days - 1)))
    earlier, later = (
        exact_factor(convention, Span(each, end, term_start, period)) for each in (start, start + ONE_DAY)
    )
    assert earlier >= later > 0
