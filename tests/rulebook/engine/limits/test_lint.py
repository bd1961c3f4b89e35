from datetime import date, timedelta

import pytest

from rulebook.engine.durations import parse_duration
from rulebook.engine.limits.conflicts import day_range
from rulebook.engine.limits.lint import lint


def conflicts(*lines):
    found = lint("\n".join(lines))
    assert not found.not_understood
    assert bool(found.failures) == bool(lint("\n".join(reversed(lines))).failures)
    return bool(found.failures)


@pytest.mark.parametrize("cap", ["12 months", "1 year", "a year", "four quarters"])
def test_a_cap_conflicts_whatever_the_units(cap):
    for floor in ("18 months", "24 months", "2 years", "60 weeks", "1.5 years", "53 weeks", "367 days"):
        assert conflicts(f"term length at most {cap}", f"term length at least {floor}"), floor
    for floor in ("52 weeks", "366 days", "twelve months", "26 fortnights"):
        assert not conflicts(f"term length at most {cap}", f"term length at least {floor}"), floor


@pytest.mark.parametrize(
    ("ceiling", "floor", "expected"),
    [
        ("1 month", "31 days", False),
        ("1 month", "32 days", True),
        ("28 days", "1 month", False),
        ("27 days", "1 month", True),
        ("365 days", "1 year", False),
        ("52 weeks", "1 year", True),
        ("a quarter", "92 days", False),
        ("a quarter", "93 days", True),
        ("89 days", "a quarter", False),
        ("88 days", "a quarter", True),
        ("a fortnight", "two weeks", False),
        ("a fortnight", "fifteen days", True),
        ("10 days", "1.5 weeks", True),
        ("1.5 years", "18 months", False),
        (".5 years", "7 months", True),
        ("1 month", "1.01 months", True),
        ("2 years", "731 days", False),
        ("2 years", "732 days", True),
        ("1,460 days", "4 years", False),  # 2100 is no leap year
        ("one thousand and ninety-four days", "3 years", True),
        ("10000 days", "9999 years", True),
        ("0 days", "a day", True),
    ],
)
def test_lengths_are_the_calendars(ceiling, floor, expected):
    assert conflicts(f"backdating at most {ceiling}", f"backdating at least {floor}") is expected


@pytest.mark.parametrize("text", ["1 month", "2 months", "1.5 months", "0.25 months", "11.9 months", "1.3 years"])
def test_the_range_is_that_of_every_single_start_date(text):
    duration = parse_duration(text)
    lengths = {duration.days_from(date(2024, 1, 1) + timedelta(days)) for days in range(1461)}
    assert day_range(duration) == (min(lengths), max(lengths))


@pytest.mark.parametrize(
    ("one", "other", "both_apply"),
    [
        ("when region is EMEA:", "", True),
        ("unless region is EMEA:", "", True),
        ("when region is EMEA:", "WHEN Region is  emea :", True),
        ("when region is EMEA:", "when region is APAC:", False),
        ("when region is EMEA:", "unless region is EMEA:", False),
        ("when region is EMEA:", "unless region is IN:", True),
        ("unless region is EMEA:", "unless region is APAC:", True),
        ("when region is EMEA:", "when sku is CORE:", True),
        ("when customer is Store #5: North:", "when customer is Store #6: North:", False),
        ('when customer is "Now or Never":', "when kind is expansion:", True),
        ("when kind is expansion:", "when kind is new-product:", False),
        ("when kind is new product:", "when kind is new-product:", True),
        ("unless kind is expansion:", "unless kind is new-product:", False),
        ("when kind is expansion:", "unless kind is new-product:", True),
    ],
)
def test_guards(one, other, both_apply):
    assert conflicts(f"{one} term length at most 1 year", f"{other} term length at least 2 years") is both_apply


def test_subjects_are_independent_but_for_the_two_datings():
    assert not conflicts("backdating at most 30 days", "forward dating at least 60 days")
    assert not conflicts("term length at most 1 year", "term length at most 2 years")
    assert not conflicts("backdating at least 0 days", "forward dating at least 1 day")
    assert conflicts("backdating at least 1 day", "forward dating at least 1 day")


def test_more_remaining_than_the_term_lasts_is_a_warning():
    found = lint("term length at most 1 year\nremaining term at least 18 months")
    assert not found.failures
    assert "before the term begins" in found.warnings[0]


@pytest.mark.parametrize(
    "line",
    [
        "term length under 12 months",
        "term at most 12 months",
        "term length at most 12",
        "term length at most -1 days",
        "term length at most 1,5 years",
        "term length at most 12 months or so",
        "term length at most 1 year and at least 2 years",
        "backdating at most 5 business days",
        "when region is EMEA term length at most 1 year",
        "when region is : term length at most 1 year",
        "when seller is Ann: term length at most 1 year",
        "when kind is renewal: term length at most 1 year",
        "when region is not EMEA: term length at most 1 year",
        "when region is EMEA or APAC: term length at most 1 year",
        "when region is EMEA and sku is CORE: term length at most 1 year",
        "when region is EMEA: unless sku is CORE: term length at most 1 year",
        "example within: 2026-01-01 to 2026-12-31",
    ],
)
def test_a_line_that_is_not_understood_is_an_error(line):
    [error] = lint(f"# a comment\n\n{line}").not_understood
    assert error.startswith("line 3 is not understood: ")


def test_examples_are_run_and_limits_without_any_are_listed():
    found = lint(
        "when region is EMEA: term length at most 1 year  # policy 4\n"
        "  example within: 2028-01-01 to 2028-12-31\n"
        "  example within: 2028-02-29 to 2029-02-28\n"
        "  example outside: 2026-01-01 to 2027-01-01\n"
        "  example within: 2026-01-01 to 2027-01-01 when region is APAC\n"
        "  example within: 2026-01-01 to 2027-06-30\n"
        "backdating at most 30 days"
    )
    [failure] = found.failures
    assert failure.startswith("line 6, an example, does not hold: at 546 days it is outside line 1 ")
    assert [limit.text for limit in found.unpinned] == ["backdating at most 30 days"]
