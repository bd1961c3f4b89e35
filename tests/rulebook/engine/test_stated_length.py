from dataclasses import replace
from datetime import date

import pytest

from rulebook.engine.facts import StoredRecord, Term
from rulebook.engine.judge import judge_order
from rulebook.engine.stated_length import stated_length_differs
from tests.builders import PRINTED, TERM, an_order


@pytest.mark.parametrize(
    ("start", "end", "agrees", "differs"),
    [
        ("2026-01-01", "2026-12-31", "1 year", "2 years"),
        ("2026-01-01", "2026-12-31", "Twelve months", "eleven months"),
        ("2026-01-01", "2026-12-31", "twelve (12) months", "twenty-four (24) months"),
        ("2026-01-01", "2026-12-31", "365 days, 12 months", "365 days, 13 months"),
        ("2026-01-01", "2026-12-31", "12-month term", "52 weeks"),
        ("2026-01-01", "2026-12-31", "12 months, then 30 days' notice", "9999 years, 1 day"),
        ("2028-01-01", "2028-12-31", "366 days, 12 months", "365 days, 12 months"),
        ("2028-02-29", "2029-02-28", "1 year", "365 days"),
        ("2028-02-29", "2029-02-27", "1 year", "366 days"),
        ("2026-01-01", "2027-06-30", "1 year and 6 months", "annual"),
        ("2026-01-01", "2027-12-31", "2 yrs", "12 months, 365 days"),
        ("2026-01-01", "2028-12-31", "1,096 days", "1,095 days"),
    ],
)
def test_stated_lengths(start, end, agrees, differs):
    dates = date.fromisoformat(start), date.fromisoformat(end)
    assert not stated_length_differs(Term(*dates, agrees))
    assert stated_length_differs(Term(*dates, differs))


@pytest.mark.parametrize(("stored", "printed"), [("2 years", ""), ("1 year", "2 years"), ("2 years", "2 years")])
def test_a_stored_or_printed_length_that_differs_is_one_note(stored, printed):
    order = an_order(printed=replace(PRINTED, term=replace(TERM, stated_length=printed)))
    finding = judge_order(order, StoredRecord(terms=(replace(TERM, stated_length=stored),)))
    assert [note.message for note in finding.notes if note.code == "stated-length-differs"] == [
        'The term record gives its length as "2 years", but its dates are 2026-01-01 to 2026-12-31.'
    ]
    assert finding.recommendation == "PASS"
