from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from orders.auditing.verifying import verify_audit
from orders.models import OrderState, SignOff
from orders.review.errors import Refused
from orders.review.signing import agreed_checks, close_unchecked, sign_off, sign_off_clean
from rulebook.engine.notes import NOT_CLEAN
from rulebook.models import Event
from tests.builders import a_line
from tests.desk import (
    OVERPRICED,
    PRINTED_START,
    UNLISTED,
    VAGUE,
    correct,
    person,
    seen,
    state_of,
    store,
    store_agreement,
)

pytestmark = pytest.mark.django_db


def test_a_sign_off_names_one_check_and_is_in_the_trail(ana):
    state = store(OVERPRICED)
    sign_off(**seen(state), user=ana, agrees=True)
    row = SignOff.objects.get()
    assert (row.order_check_id, row.recorded_by, state_of().status) == (state.current_check_id, "ana", "signed")
    assert Event.objects.get(seq=row.event_seq).action == "order.signed"
    assert list(agreed_checks()) == [state.current_check]
    verify_audit()


def test_disagreeing_needs_a_reason_and_changes_no_result(ana):
    state = store(OVERPRICED)
    with pytest.raises(Refused, match="why you disagree"):
        sign_off(**seen(state), user=ana, agrees=False, comment=" ")
    sign_off(**seen(state), user=ana, agrees=False, comment="A side letter sets this price.")
    assert (state_of().outcome, state_of().recommendation) == ("disagreed", "REPRICE")
    assert not agreed_checks()


def test_a_superseded_check_cannot_be_signed(ana):
    first = store(OVERPRICED)
    store(a_line())
    with pytest.raises(Refused, match="revised or checked again"):
        sign_off(**seen(first), user=ana, agrees=True)
    assert not SignOff.objects.exists()


def test_a_revision_reopens_review(ana):
    sign_off(**seen(store(OVERPRICED)), user=ana, agrees=True)
    assert store(OVERPRICED).status == "signed"  # the same content is no revision
    assert store(a_line()).status == "open"
    assert not agreed_checks()


@pytest.mark.django_db(transaction=True)
def test_two_simultaneous_sign_offs_give_one(ana, ben):
    state, together = store(OVERPRICED), Barrier(2)

    def attempt(user):
        together.wait()
        try:
            return sign_off(**seen(state), user=user, agrees=True).recorded_by
        except Refused as refusal:
            return str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        results = set(pool.map(attempt, [ana, ben]))
    winner = SignOff.objects.get().recorded_by
    assert results == {winner, f"{winner} has already signed off this check of AO-1."}
    verify_audit()


def test_whoever_raised_an_order_can_neither_sign_nor_close_it():
    seller = person("u1042", first_name="Rita", last_name="Seller")
    clean, held = store(), store(UNLISTED, number="AO-2")
    with pytest.raises(Refused, match="You raised AO-1"):
        sign_off(**seen(clean), user=seller, agrees=True)
    with pytest.raises(Refused, match="You raised AO-2"):
        close_unchecked(**seen(held), user=seller, reason="No such SKU.")
    assert sign_off_clean(check_ids=[clean.current_check_id], user=seller)[0] == 0


def test_a_hold_has_no_result_to_sign_but_a_reprice_beside_it_has(ana):
    with pytest.raises(Refused, match="no result to sign"):
        sign_off(**seen(store(VAGUE)), user=ana, agrees=True)
    sign_off(**seen(store(OVERPRICED, UNLISTED, number="AO-2")), user=ana, agrees=True)
    assert (state_of("AO-2").status, state_of("AO-2").recommendation) == ("signed", "REPRICE")


def test_a_closed_hold_never_becomes_pass(ana, ben):
    state = store(VAGUE)
    with pytest.raises(Refused, match="Say why"):
        close_unchecked(**seen(state), user=ana, reason="")
    close_unchecked(**seen(state), user=ana, reason="Nobody knows the day.")
    with pytest.raises(Refused, match="ana has already closed"):
        sign_off(**seen(state), user=ben, agrees=True)
    with pytest.raises(Refused, match="was closed"):
        correct(state, ben, start=PRINTED_START)
    assert (state_of().status, state_of().recommendation) == ("closed", "")
    verify_audit()


def test_only_a_hold_can_be_closed(ana):
    with pytest.raises(Refused, match="not held"):
        close_unchecked(**seen(store(OVERPRICED)), user=ana, reason="Awkward.")


def test_bulk_signs_only_the_clean_passes_that_were_seen(ana, ben):
    store_agreement()
    states = [
        store(number="clean"),
        store(OVERPRICED, number="failing"),
        store(VAGUE, number="held"),
        correct(store(VAGUE, number="corrected"), ben, start=PRINTED_START),
        store(number="revised"),
    ]
    store(number="revised", raised_by="Someone else")
    signed, left = sign_off_clean(check_ids=[state.current_check_id for state in states], user=ana)
    assert signed == 1
    assert [reason.split()[0] for reason in left] == ["failing", "held", "corrected", "revised"]
    assert list(SignOff.objects.values_list("order_check__revision__order", "in_bulk")) == [("clean", True)]
    verify_audit()


def test_a_pass_on_the_orders_own_printed_record_is_not_clean(ana):
    state = store()
    assert sign_off_clean(check_ids=[state.current_check_id], user=ana) == (
        0,
        ["AO-1 rests on its own printed record."],
    )


@pytest.mark.parametrize("code", sorted(NOT_CLEAN))
def test_no_pass_with_a_note_to_read_is_signed_in_bulk(ana, code):
    store_agreement()
    state = store()
    OrderState.objects.update(note_codes=f" {code} ")
    signed, (reason,) = sign_off_clean(check_ids=[state.current_check_id], user=ana)
    assert signed == 0 and code not in reason.replace("a bundled line", "")
