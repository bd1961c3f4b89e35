import pytest

from orders.auditing.verifying import verify_audit
from orders.reporting.history import history_of
from orders.review.disputes import add_comment, move_dispute
from orders.review.errors import Refused
from orders.review.signing import sign_off
from tests.builders import a_line
from tests.desk import MISREAD, OVERPRICED, PRINTED_START, VAGUE, correct, seen, state_of, store, store_agreement

pytestmark = pytest.mark.django_db


def move(user, stage, reference="T-1"):
    move_dispute(**seen(state_of()), user=user, stage=stage, reference=reference)
    verify_audit()
    return state_of().status


def test_a_dispute_runs_its_course_and_the_check_still_needs_signing(ana):
    store(OVERPRICED)
    assert [move(ana, stage) for stage in ("returned", "contested", "resolved")] == [
        "returned",
        "contested",
        "resolved",
    ]
    sign_off(**seen(state_of()), user=ana, agrees=True)
    assert (state_of().status, state_of().recommendation) == ("signed", "REPRICE")


def test_a_live_dispute_outranks_a_sign_off(ana):
    sign_off(**seen(store(OVERPRICED)), user=ana, agrees=True)
    assert [move(ana, "returned"), move(ana, "resolved")] == ["returned", "signed"]


def test_resolving_a_dispute_lifts_no_hold(ana):
    store(VAGUE)
    assert [move(ana, "returned"), move(ana, "resolved")] == ["returned", "held"]


def test_steps_come_in_order_and_can_be_followed(ana):
    store(OVERPRICED)
    with pytest.raises(Refused, match="not with the seller"):
        move(ana, "contested")
    move(ana, "returned", reference="")
    with pytest.raises(Refused, match="reference or a comment"):
        move(ana, "resolved", reference="")


def test_the_history_tells_it_in_plain_words(ana, ben):
    store_agreement()
    store(MISREAD)
    move(ana, "returned")
    add_comment(**seen(state_of()), user=ben, text="Support has the log.")
    sign_off(**seen(correct(state_of(), ana, start=PRINTED_START)), user=ben, agrees=True)
    store(a_line())
    assert [(each.actor, each.what, each.remark) for each in reversed(history_of("AO-1"))] == [
        ("importer", "Revision 1 received in AO-1.txt", ""),
        ("importer", "Revision 1 checked on import: REPRICE, -49.20 USD", ""),
        ("ana", "Returned to the seller (reference T-1)", ""),
        ("ben", "Comment", "Support has the log."),
        ("ana", "Line 1 corrected: effective start 2026-09-19", "I asked support."),
        ("ana", "Revision 1 checked after a correction: PASS", ""),
        ("ben", "Signed off, agreeing with PASS", ""),
        ("importer", "Revision 2 received in AO-1.txt", ""),
        ("importer", "Revision 2 checked on import: PASS", ""),
    ]
