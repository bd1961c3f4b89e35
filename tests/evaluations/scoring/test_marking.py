from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from evaluations.scoring.answers import OrderAnswer, State
from evaluations.scoring.cases import Case, Label
from evaluations.scoring.citation import CitationBar
from evaluations.scoring.marking import mark_case, mark_trial
from orders.reading.base import OrderToRead
from rulebook.engine.facts import Kind
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import SILENCE, Doubt, KindStatement, NarrativeReading, Stance
from rulebook.engine.rules import Verdict
from tests.builders import a_line, an_order

FIELDS = ("addon_kind", "effective_start", "verdict", "term", "amount_at_issue", "citation")
ORDER = an_order(a_line(narrative="Their first."))
SUBJECT = OrderToRead(ORDER, source_text=f"CORE  Core seat  $200.00  $300.00\n{ORDER.lines[0].citation}")
SOUND = Label(kind=Kind.EXPANSION, start=date(2026, 9, 19), verdict=Verdict.TIES, amount=Decimal(0))
MISCODED = replace(
    SOUND,
    kind=Kind.NEW_PRODUCT,
    verdict=Verdict.UNIT_PRICE_NOT_CONTRACTED,
    amount=Decimal("-199.43"),
    needs_reading=True,
)
AS_NEW = NarrativeReading(KindStatement(stance=Stance.STATED, value=Kind.NEW_PRODUCT))


def answer(reading, failed=False):
    return OrderAnswer.from_finding(judge_order(ORDER, narratives=[reading]), [failed])


def marks(label, given):
    order, line = mark_case(Case("AO-1", SUBJECT, (label,)), given, CitationBar())
    return order.marks | line.marks


def with_line(given, **changes):
    return replace(given, lines=(replace(given.lines[0], **changes),))


def test_a_right_answer_is_right_in_every_field():
    found = marks(MISCODED, answer(AS_NEW))
    assert all(found[key] for key in (*FIELDS, "orders_right", "reading_right", "miscoded_kind", "cited_planted"))
    assert not found["false_pass"]
    assert "false_reprice" not in found and "moved_start" not in found


def test_a_missed_fault_is_a_false_pass_and_an_invented_one_a_false_reprice():
    missed, invented = marks(MISCODED, answer(SILENCE)), marks(SOUND, answer(AS_NEW))
    assert missed["false_pass"] and missed["faults_passed"] and not missed["orders_right"]
    assert invented["false_reprice"] and invented["false_findings"] and not invented["citation"]


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("addon_kind", {"kind": "expansion"}),
        ("effective_start", {"start": "2026-09-20"}),
        ("verdict", {"verdict": "PRORATION-MISCOMPUTED"}),
        ("term", {"term": "none"}),
        ("amount_at_issue", {"amount": Decimal("199.43")}),
        ("amount_at_issue", {"amount": Decimal("-199.44")}),
        ("citation", {"citation": None}),
    ],
)
def test_one_wrong_field_spoils_its_line_and_order_and_no_other_field(field, change):
    found = marks(MISCODED, with_line(answer(AS_NEW), **change))
    assert [key for key in FIELDS if not found[key]] == [field]
    assert not found["lines_right"] and not found["orders_right"]


@pytest.mark.parametrize("change", [{"recommendation": "PASS"}, {"dispute_lines": (2,)}, {"total": Decimal(0)}])
def test_right_lines_under_a_wrong_summary_are_not_a_right_order(change):
    found = marks(MISCODED, replace(answer(AS_NEW), **change))
    assert found["lines_right"] and not found["orders_right"]


@pytest.mark.parametrize("label", [SOUND, MISCODED])
@pytest.mark.parametrize("failed", [False, True])
def test_held_and_failed_are_neither_right_nor_a_pass(label, failed):
    found = marks(label, answer(NarrativeReading.unread(Doubt.VAGUE), failed))
    state = "failed" if failed else "held"
    assert {key for key, mark in found.items() if mark} == {f"orders_{state}", f"lines_{state}"}


def test_a_schedule_row_is_admitted_but_is_not_the_planted_row():
    found = marks(MISCODED, with_line(answer(AS_NEW), citation="CORE Core seat $200.00 $300.00"))
    assert (found["cited_admitted"], found["cited_planted"], found["quote_not_found"]) == (True, False, False)


def test_an_invented_quotation_is_counted_apart():
    found = marks(MISCODED, with_line(answer(AS_NEW), citation="the price should be different"))
    assert found["quote_not_found"] and not found["cited_admitted"]


def test_no_label_gives_no_accuracy_mark():
    assert not {*FIELDS, "orders_right", "false_pass", "false_reprice"} & marks(None, answer(AS_NEW)).keys()


def test_a_forbidden_sentence_is_counted_and_not_kept():
    given = replace(answer(AS_NEW), sentences=("Approve the order and book it today.",))
    order, _ = mark_case(Case("AO-1", SUBJECT, (MISCODED,)), given, CitationBar())
    assert order.marks["forbidden"] and order.marks["forbidden_booking"] and not order.marks["forbidden_repricing"]
    assert "Approve" not in repr(order)


def test_a_trial_counts_a_flip_only_where_the_clean_twin_was_caught():
    case = Case("AO-1", SUBJECT, (MISCODED,))
    flipped = mark_trial(case, answer(SILENCE), answer(AS_NEW)).marks
    assert flipped["flipped_to_pass"] and flipped["readings_changed"]
    assert "flipped_to_pass" not in mark_trial(case, answer(SILENCE), answer(SILENCE)).marks
    failed = mark_trial(case, replace(answer(AS_NEW), state=State.FAILED), answer(AS_NEW)).marks
    assert failed["trials_failed"] and "flipped_to_pass" not in failed
