from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulebook.engine.causes import CauseTally
from rulebook.engine.facts import Price, Schedule, Term
from rulebook.engine.judge import judge_order
from tests.builders import PRINTED, a_line, an_order


def judged(printed=None, **changes):
    return judge_order(an_order(a_line(**changes), printed=replace(PRINTED, **printed or {}))).lines[0]


def codes(found):
    return [note.code for note in found.notes]


@pytest.mark.parametrize(
    ("changes", "verdict", "term", "gap"),
    [
        ({}, "TIES", "none", 0),
        ({"coded_type": "New product", "unit_price": "270.00", "extended": "769.23"}, "TIES", "none", 0),
        ({"sku": "VAULT", "coded_type": "new-product", "unit_price": "72.04", "extended": "205.24"}, "TIES", "none", 0),
        ({"coterm_end": "2027-12-31"}, "TERM-NOT-COTERMINOUS", "coterm-clause", 56980),
        ({"service_start": "2025-12-31"}, "ADDON-OUTSIDE-TERM", "term-record", 56980),
        ({"service_start": "2027-01-01"}, "ADDON-OUTSIDE-TERM", "term-record", 56980),
        ({"service_start": "2026-01-01", "factor": "1", "extended": "2000"}, "TIES", "none", 0),
        ({"coded_type": "New product"}, "UNIT-PRICE-NOT-CONTRACTED", "price-basis", -19943),
        ({"factor": "0.3000", "extended": "600.00"}, "PRORATION-MISCOMPUTED", "proration-method", 3020),
        ({"extended": "569.79"}, "EXTENDED-AMOUNT-WRONG", "line-arithmetic", -1),
        ({"factor": None}, "TIES", "none", 0),
        ({"factor": None, "extended": "569.81"}, "PRORATION-MISCOMPUTED", "proration-method", 1),
    ],
)
def test_verdict_term_and_gap(changes, verdict, term, gap):
    found = judged(**changes)
    assert (found.verdict, found.term, found.at_issue) == (verdict, term, gap)
    assert found.citation == (None if verdict == "TIES" else found.line.citation)


def test_whole_months_counts_months_touched():
    assert judged({"convention": "whole-months"}, factor="0.3333", extended="666.60").verdict == "TIES"


def test_the_first_rule_gives_the_verdict_and_the_others_are_noted():
    found = judged(coterm_end="2026-06-30", unit_price="201.00")
    assert found.verdict == "TERM-NOT-COTERMINOUS"
    assert "C-4" in found.notes[-1].message and "C-6" in found.notes[-1].message


def test_a_start_on_the_last_day_is_outside_the_term():
    found = judged(service_start="2026-12-31", factor="0.0027", extended="5.40")
    assert (found.verdict, found.at_issue, codes(found)) == ("ADDON-OUTSIDE-TERM", 540, ["start-on-last-day"])


def test_errors_that_cancel_leave_the_finding_standing():
    found = judged(unit_price="199.00")
    assert (found.verdict, found.at_issue) == ("UNIT-PRICE-NOT-CONTRACTED", 0)
    assert "errors-cancel" in codes(found)
    order = judge_order(an_order(a_line(extended="570.80"), a_line(number=2, extended="568.80")))
    assert (order.recommendation, order.at_issue, order.dispute_lines) == ("REPRICE", 0, [1, 2])
    assert "errors-cancel" in codes(order)


def test_totals_are_kept_apart():
    lines = a_line(extended="570.80"), a_line(number=2, extended="566.80"), a_line(number=3, coterm_end="2027-01-31")
    order = judge_order(an_order(*lines))
    assert (order.overcharged, order.undercharged, order.in_full, order.at_issue) == (100, -300, 56980, 56780)


@pytest.mark.parametrize(
    ("rounding", "extended"),
    [("line-half-up", "410.61"), ("line-truncate", "410.60"), ("unit-half-up", "410.76"), ("unit-truncate", "410.40")],
)
def test_each_rounding_accepts_only_its_own_amount(rounding, extended):
    printed = {"rounding": rounding, "schedule": Schedule((Price("CORE", Decimal("40.03"), None),), None)}
    line = {"quantity": "36", "unit_price": "40.03"}  # 40.03 x 104/365 = 11.4058; x 36 = 410.6091
    for factor in ("0.28", "0.285", "0.284", "0.284932", None):
        assert judged(printed, **line, factor=factor, extended=extended).verdict == "TIES"
    assert judged(printed, **line, factor="0.29", extended=extended).verdict == "PRORATION-MISCOMPUTED"
    assert judged(printed, **line, extended="410.62").verdict == "EXTENDED-AMOUNT-WRONG"


@pytest.mark.parametrize(
    ("currency", "extended", "gap"), [("JPY", "570", 1), ("KWD", "569.801", 1), ("EUR", "569.81", 1)]
)
def test_a_currency_has_its_own_minor_unit(currency, extended, gap):
    schedule = Schedule((Price("CORE", Decimal(200), Decimal(300)),), Decimal(10))
    assert judged({"currency": currency, "schedule": schedule}, extended=extended).at_issue == gap


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"coterm_end": "2025-12-31"}, "cause-initial-term-end"),
        ({"coterm_end": "2027-09-18"}, "cause-anniversary"),
        ({"coterm_end": "2027-01-01"}, "cause-exclusive-end"),
        ({"factor": "0.2821", "extended": "564.20"}, "cause-exclusive-end"),
        ({"factor": "0.3232", "extended": "646.40"}, "cause-order-date"),
        ({"unit_price": "270.00", "extended": "769.23"}, "cause-other-basis"),
        ({"unit_price": "300.00", "extended": "854.70"}, "cause-list-price"),
        ({"factor": "0.3333", "extended": "666.60"}, "cause-convention"),
        ({"extended": "569.86"}, "cause-rounding"),
        ({"service_start": "2026-09-08", "factor": "0.3151", "extended": "630.20"}, "cause-rounding"),
        ({"quantity": "3", "sku": "VAULT", "unit_price": "50.00", "extended": "42.74"}, "cause-rounding"),
        ({"factor": "0.4000", "extended": "800.00"}, None),
    ],
)
def test_the_cause_of_a_finding_is_named(changes, cause):
    found = judged({"initial_term": Term(date(2025, 1, 1), date(2025, 12, 31))}, **changes)
    assert found.fails
    assert [code for code in codes(found) if code.startswith("cause-")] == ([cause] if cause else [])


def test_one_cause_behind_most_findings_is_called_out():
    rounded, other = judged(extended="569.86").notes, judged(extended="1.00").notes
    tally = CauseTally()
    tally.add([rounded] * 3 + [other] * 3)
    assert tally.common_cause() is None
    tally.add([rounded])
    assert "4 of 7 findings: rounding, most often line-half-up or line-truncate" in str(tally.common_cause())


@given(
    quantity=st.integers(1, 5000),
    protected=st.integers(1, 10**7),
    listed=st.integers(100, 10**7),
    discount=st.integers(0, 60),
    elapsed=st.integers(0, 363),
    new=st.booleans(),
    by_months=st.booleans(),
    cent=st.sampled_from([-1, 1]),
)
def test_a_line_priced_by_the_rules_ties_and_one_cent_off_does_not(
    quantity, protected, listed, discount, elapsed, new, by_months, cent
):
    def money(cents):
        return Decimal(cents) / 100

    start = date(2026, 1, 1) + timedelta(elapsed)
    points = (13 - start.month) * 10000 // 12 if by_months else (365 - elapsed) * 10000 // 365
    price = listed * (100 - discount) // 100 if new else protected
    amount = quantity * price * points // 10000
    printed = {
        "schedule": Schedule((Price("CORE", money(protected), money(listed)),), Decimal(discount)),
        "convention": "whole-months" if by_months else "actual-days",
    }
    line = {
        "coded_type": "New product" if new else "Expansion",
        "quantity": quantity,
        "unit_price": money(price),
        "service_start": start,
        "factor": Decimal(points) / 10000,
        "extended": money(amount),
    }
    assert judged(printed, **line).verdict == "TIES"
    off = judged(printed, **line | {"extended": money(amount + cent)})
    assert (off.verdict, off.at_issue) == ("EXTENDED-AMOUNT-WRONG", cent)
    assert judged(printed, **line | {"unit_price": money(price + cent)}).verdict == "UNIT-PRICE-NOT-CONTRACTED"


def test_no_note_gives_away_the_right_price_factor_or_amount():
    found = judged(coded_type="New product", factor="0.3333", extended="1.00")
    said = " ".join(note.message for note in found.notes)
    assert said and not any(figure in said for figure in ("270", "2849", "769"))
