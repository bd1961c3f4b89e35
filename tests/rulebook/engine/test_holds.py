from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from rulebook.engine.facts import Entitlement, Kind, PrintedRecord, Provisioning, StoredRecord, Subscription, Term
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import SILENCE, Correction, Doubt, KindStatement, NarrativeReading, Stance, StartStatement
from tests.builders import PRINTED, SCHEDULE, TERM, a_line, an_order

STORED = StoredRecord(subscription=Subscription(convention="actual-days"), terms=(TERM,), schedule=SCHEDULE)
NEW = {"coded_type": "New product", "unit_price": "270.00", "extended": "769.23"}
BY_MONTHS = {"factor": "0.3333", "extended": "666.60"}
WRONG_END = {"coterm_end": "2027-06-30"}
KIND_UNCLEAR = NarrativeReading(kind=KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT))


def says(kind=None, start=None):
    return NarrativeReading(
        KindStatement(stance=Stance.STATED, value=Kind(kind)) if kind else KindStatement(),
        StartStatement(stance=Stance.STATED, value=date.fromisoformat(start)) if start else StartStatement(),
    )


def between(*days):
    candidates = tuple(map(date.fromisoformat, days))
    return NarrativeReading(start=StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, candidates=candidates))


def judged(line=None, reading=SILENCE, stored=None, correction=None, **printed):
    order = an_order(a_line(**line or {}), printed=replace(PRINTED, **printed))
    return judge_order(order, stored or StoredRecord(), [reading], [correction or Correction()])


def codes(found):
    return [note.code for note in found.notes]


@pytest.mark.parametrize(
    ("line", "printed", "code"),
    [
        ({"quantity": "0"}, {}, "held-quantity"),
        ({"quantity": "-3"}, {}, "held-reductions"),
        ({"quantity": "2.5"}, {}, "held-quantity"),
        ({"unit_price": "200.005"}, {}, "held-precision"),
        ({"currency": "EUR"}, {"currency": "$"}, "held-currency"),
        ({"currency": "$"}, {"currency": "EUR"}, "held-currency"),
        ({}, {"convention": "lunar months"}, "held-convention"),
        ({}, {"convention": ""}, "held-convention"),
        ({}, {"rounding": "bankers"}, "held-rounding"),
        ({}, {"term": None}, "held-no-term"),
        ({}, {"schedule": None}, "held-no-schedule"),
    ],
)
def test_holds_that_come_before_c2(line, printed, code):
    order = judged(line | WRONG_END, **printed)
    (found,) = order.lines
    assert (found.verdict, found.at_issue, codes(found)) == (None, None, [code])
    assert (order.held, order.recommendation, order.dispute_lines, order.at_issue) == (True, None, [], 0)


def test_a_dollar_sign_means_the_records_dollar():
    order = judged({"currency": "$"}, currency="CAD")
    assert (order.recommendation, order.currency) == ("PASS", "CAD")


@pytest.mark.parametrize(
    ("line", "printed", "code"),
    [
        ({"sku": "MYSTERY"}, {}, "held-sku"),
        ({"coded_type": "Upsell"}, {}, "held-kind"),
        (NEW, {"schedule": replace(SCHEDULE, discount_pct=None)}, "held-no-basis"),
        (
            {"coterm_end": "2027-09-14"},
            {"convention": "whole-months", "term": Term(date(2026, 9, 15), date(2027, 9, 14))},
            "held-thirteen-months",
        ),
    ],
)
def test_holds_that_give_way_to_c2_and_c3(line, printed, code):
    assert codes(judged(line, **printed).lines[0]) == [code]
    assert judged(line | WRONG_END, **printed).lines[0].verdict == "TERM-NOT-COTERMINOUS"
    assert judged(line | {"service_start": "2025-05-05"}, **printed).lines[0].verdict == "ADDON-OUTSIDE-TERM"


@pytest.mark.parametrize(
    ("order", "code"),
    [
        (an_order(printed_total=Decimal("569.81")), "held-total"),
        (an_order(a_line(), a_line()), "held-duplicate-lines"),
        (an_order(disagreements=("term_end",)), "held-rows-disagree"),
    ],
)
def test_an_order_whose_lines_tie_can_still_be_held(order, code):
    found = judge_order(order)
    assert (found.held, found.recommendation) == (True, None)
    assert code in codes(found) and all(line.verdict == "TIES" for line in found.lines)


def test_a_held_order_is_reprice_if_another_line_fails():
    found = judge_order(an_order(a_line(quantity="0"), a_line(number=2, extended="570.80")))
    assert (found.held, found.recommendation, found.dispute_lines, found.at_issue) == (True, "REPRICE", [2], 100)


def test_doubt_holds_only_where_it_matters():
    assert codes(judged(reading=KIND_UNCLEAR).lines[0]) == ["held-kind"]
    september = between("2026-09-15", "2026-09-30")
    assert codes(judged(reading=september).lines[0]) == ["held-start"]
    immaterial = judged(BY_MONTHS, september, convention="whole-months")
    assert (immaterial.recommendation, codes(immaterial.lines[0])) == ("PASS", ["doubt-immaterial"])
    assert judged(BY_MONTHS, between("2026-09-15", "2026-10-01"), convention="whole-months").held


def test_a_window_round_the_whole_term_is_held_though_both_its_ends_are_outside():
    assert judged(reading=between("2025-12-01", "2027-01-31")).held


def test_an_unread_line_is_held_unless_it_fails_c2():
    failed = NarrativeReading.unread(Doubt.MODEL_FAILED)
    assert judged(reading=failed).held
    assert judged({"service_start": "2025-05-05"}, failed).held
    assert judged(WRONG_END, failed).recommendation == "REPRICE"


def test_the_narrative_outranks_the_columns():
    found = judged(reading=says("new-product", "2026-09-20")).lines[0]
    assert (found.kind, found.kind_source, found.start_source) == ("new-product", "narrative", "narrative")
    assert (found.verdict, found.at_issue) == ("UNIT-PRICE-NOT-CONTRACTED", 56980 - 76167)
    assert codes(found)[:3] == ["kind-differs", "start-differs", "cause-other-basis"]


def test_a_wrong_type_or_a_slip_that_costs_nothing_ties_with_a_note():
    assert codes(judged({"coded_type": "New product"}, says("expansion")).lines[0]) == ["type-miscoded"]
    slipped = judged(BY_MONTHS, says(start="2026-09-28"), convention="whole-months")
    assert (slipped.recommendation, codes(slipped.lines[0])) == ("PASS", ["start-moved"])


def test_records_outrank_the_narrative_and_a_correction_outranks_records():
    stored = replace(
        STORED, entitlements=(Entitlement("core", TERM.start),), provisioning=(Provisioning("CORE", date(2026, 9, 19)),)
    )
    found = judged(None, says("new-product", "2026-10-01"), stored).lines[0]
    assert (found.verdict, found.kind_source, found.start_source) == ("TIES", "record", "record")
    assert codes(found) == ["record-overrules-narrative"] * 2
    corrected = judged(stored=stored, correction=Correction(Kind.NEW_PRODUCT, date(2026, 9, 20))).lines[0]
    assert (corrected.kind_source, corrected.start_source, corrected.at_issue) == ("correction", "correction", -19187)


@pytest.mark.parametrize(
    "entitlements",
    [(), (Entitlement("CORE", TERM.start, date(2026, 6, 30)),), (Entitlement("CORE", date(2026, 9, 19)),)],
    ids=["never held", "lapsed", "begun by this order"],
)
def test_what_was_not_held_before_the_order_is_a_new_product(entitlements):
    assert judged(stored=replace(STORED, entitlements=entitlements)).lines[0].kind == "new-product"


def test_the_same_new_sku_on_two_lines_is_new_on_both():
    assert (
        judge_order(an_order(a_line(**NEW), a_line(number=2, narrative="Second site", **NEW))).recommendation == "PASS"
    )
    mixed = an_order(a_line(**NEW), a_line(number=2))
    second = judge_order(mixed, narratives=[says("new-product"), SILENCE]).lines[1]
    assert (second.kind, second.verdict) == ("new-product", "UNIT-PRICE-NOT-CONTRACTED")
    assert [line.held for line in judge_order(mixed).lines] == [False, True]


def test_a_printed_record_is_used_only_when_none_is_stored():
    assert codes(judged()) == ["printed-record-used"]
    assert codes(judged(stored=STORED)) == []
    assert judge_order(an_order(printed=PrintedRecord()), STORED).recommendation == "PASS"


@pytest.mark.parametrize(
    ("printed", "both"),
    [
        ({"term": Term(date(2026, 1, 1), date(2027, 6, 30))}, ("2027-06-30", "2026-12-31")),
        ({"convention": "whole-months"}, ("whole-months", "actual-days")),
        ({"schedule": replace(SCHEDULE, discount_pct=Decimal(35))}, ("35", "10")),
    ],
)
def test_a_printed_record_that_differs_holds_the_order_and_shows_both(printed, both):
    found = judged(stored=STORED, **printed)
    assert (found.lines[0].verdict, found.held, found.recommendation) == ("TIES", True, None)
    assert all(value in found.notes[0].message for value in both)


def test_a_printed_term_that_the_vendor_has_not_stored_is_held():
    stale = replace(STORED, terms=(Term(date(2025, 1, 1), date(2025, 12, 31)),))
    assert codes(judged(stored=stale)) == ["held-term-not-stored"]


def test_a_backdated_order_handled_after_renewal_uses_its_own_term():
    stored = replace(STORED, terms=(Term(date(2025, 1, 1), date(2025, 12, 31)), TERM))
    line = a_line(service_start="2025-11-10", coterm_end="2025-12-31", factor="0.1424", extended="284.80")  # 52/365
    order = an_order(line, order_date=date(2025, 11, 10), printed=PrintedRecord())
    assert judge_order(order, stored).recommendation == "PASS"


@pytest.mark.parametrize(("convention", "period"), [("actual-days", "per term"), ("whole-months", "per year")])
def test_a_term_of_another_length_is_noted(convention, period):
    found = judged(convention=convention, term=Term(date(2025, 1, 1), TERM.end))
    assert period in found.notes[-1].message
