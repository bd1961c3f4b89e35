from datetime import date
from fractions import Fraction

import pytest

from rulebook.engine.durations import Duration, Unit, parse_duration


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        ("12 months", 12, Unit.MONTH),
        ("Twelve Months", 12, Unit.MONTH),
        ("a fortnight", 1, Unit.FORTNIGHT),
        ("1.5 years", Fraction(3, 2), Unit.YEAR),
        ("one and a half years", Fraction(3, 2), Unit.YEAR),
        ("half a year", Fraction(1, 2), Unit.YEAR),
        ("twenty-four months", 24, Unit.MONTH),
        ("three hundred and sixty-five days", 365, Unit.DAY),
        ("sixteen working days", 16, Unit.BUSINESS_DAY),
        ("90-day", 90, Unit.DAY),
    ],
)
def test_spellings(text, amount, unit):
    assert parse_duration(text) == Duration(amount, unit)


@pytest.mark.parametrize(
    "text", ["", "months", "12", "-3 days", "12 parsecs", "a few days", "one two days", "3 days ago"]
)
def test_what_is_not_a_duration(text):
    assert parse_duration(text) is None


def test_business_days_skip_the_weekend():
    assert parse_duration("1 business day").after(date(2026, 9, 4)) == date(2026, 9, 7)
    assert parse_duration("2 business days").before(date(2026, 9, 7)) == date(2026, 9, 3)


def test_months_clamp_to_a_short_month():
    assert parse_duration("a month").after(date(2026, 1, 31)) == date(2026, 2, 28)
    assert parse_duration("1.5 years").before(date(2026, 8, 31)) == date(2025, 2, 28)
