from datetime import date

import pytest

from rulebook.engine.facts import Kind, PrintedRecord, StoredRecord, Subscription
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import Correction
from tests.builders import an_order


def breaches(limit, order=None, correction=None, **record):
    finding = judge_order(
        order or an_order(), StoredRecord(limits=(limit,), **record), None, correction and [correction]
    )
    return [note.message for note in finding.lines[0].notes if note.code == "house-limit"]


@pytest.mark.parametrize(
    ("within", "outside", "measured"),
    [
        ("term length at most 1 year", "term length at most 52 weeks", "term length is 365 days"),
        ("term length at least 12 months", "term length at least 366 days", "term length is 365 days"),
        ("remaining term at least 104 days", "remaining term at least 15 weeks", "remaining term is 104 days"),
        ("forward dating at most a fortnight", "forward dating at most 13 days", "forward dating is 14 days"),
        ("backdating at most 0 days", "backdating at least 1 day", "backdating is 0 days"),
    ],
)
def test_each_subject_at_its_boundary(within, outside, measured):
    assert breaches(within) == []
    assert breaches(outside) == [f'The line is outside a house limit: "{outside}" ({measured}).']


def test_a_breach_changes_no_result():
    finding = judge_order(an_order(), StoredRecord(limits=("term length at most a day",)))
    assert (finding.recommendation, finding.held, len(finding.lines[0].notes)) == ("PASS", False, 1)


def test_limits_follow_the_reading_not_the_columns():
    limit = "when kind is new-product: backdating at most 1 month"
    assert breaches(limit, correction=Correction(Kind.NEW_PRODUCT, date(2026, 8, 4)))
    assert not breaches(limit, correction=Correction(Kind.NEW_PRODUCT, date(2026, 8, 5)))
    assert not breaches(limit, correction=Correction(Kind.EXPANSION, date(2026, 8, 4)))


def test_the_stored_region_outranks_the_printed_one():
    limit, order = "unless region is emea: term length at most 6 months", an_order(region="EMEA")
    assert not breaches(limit, order)
    assert breaches(limit, order, subscription=Subscription(convention="actual-days", region="APAC"))


def test_without_a_term_only_the_datings_are_measured():
    order = an_order(printed=PrintedRecord())
    assert not breaches("term length at least 1 day", order)
    assert breaches("when sku is core: forward dating at most 1 day", order)
