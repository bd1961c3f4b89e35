import pytest

from orders.intake.values.wording import convention_of, rounding_of
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.money import ROUNDINGS

WORDINGS = {
    "actual-days": [
        "Clause 6: actual days left over the days in the current term",
        "Actual days",
        "actual/actual",
        "Section 4.2 - prorated daily: days remaining / days in the term, both inclusive",
        "ACTUAL DAYS. The days from the effective start to the term end, divided by the total days of the term",
        "actual-days (days left over the days of the term), truncated to four decimal places",
        "pro rata by day over the current term",
        "actual days remaining over the 365 or 366 days of the term",
    ],
    "whole-months": [
        "Clause 6: whole months, rounded up, over twelve",
        "whole months, rounded up",
        "Whole calendar months left, a part month counting as a full month, divided by 12",
        "calendar months touched / 12",
        "whole months remaining, counting the month of the start, over 12 months",
        "The calendar months from the month of the start to the month of the term end, inclusive, over twelve",
        "months remaining, rounded up to a whole month, over twelve",
    ],
    "months-rounded-up": ["months rounded up", "months-rounded-up (as in Salesforce CPQ)"],
    "actual-365": ["Actual/365", "Clause 6: actual-365 applies", "Proration follows actual-365"],
}


@pytest.mark.parametrize(("name", "wording"), [(name, each) for name, many in WORDINGS.items() for each in many])
def test_fair_wordings_are_recognised(name, wording):
    assert convention_of(wording) == name


@pytest.mark.parametrize("name", CONVENTIONS)
def test_every_convention_by_name(name):
    description = CONVENTIONS[name].description
    for wording in (name, f"Clause 6: {name}", name.upper().replace("-", " "), description, f"{name}: {description}"):
        assert convention_of(wording) == name


@pytest.mark.parametrize(
    "wording",
    [
        "business days remaining over the business days of the term",
        "actual days over 360",
        "actual-days (over 360)",
        "actual days remaining over 365",
        "actual days over the days of the initial term",
        "actual days over the days of the year",
        "actual days, excluding the first",
        "actual days used over the days remaining",
        "whole months, rounded down",
        "whole months remaining over the months of the term",
        "whole months from the start date, any part counting as one",
        "whole months, with part months prorated",
        "whole months plus days",
        "whole weeks over 52",
        "30/360",
        "not actual-365",
        "actual-365-fixed",
        "as agreed",
    ],
)
def test_an_unknown_convention_is_never_taken_for_a_known_one(wording):
    assert convention_of(wording) == wording


def test_roundings():
    assert [rounding_of(f"Clause 7: {name.replace('-', ' ')}") for name in ROUNDINGS] == list(ROUNDINGS)
    assert [rounding_of(each) for each in ("half up", "line-half-even")] == ["half up", "line-half-even"]
