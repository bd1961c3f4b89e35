"""A sign-off or a dispute ends only with a real revision, another result, or a new check that somebody asked for."""

from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import transaction
from django.test import Client, TestCase
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from orders.auditing.verifying import verify_audit
from orders.checking.touched import changed_results
from orders.importing.conductor import import_orders
from orders.models import OrderState
from orders.public import finding_of
from orders.reading import get_reader
from orders.reporting.findings import needs_an_eye
from orders.review.assigning import assign
from orders.review.disputes import move_dispute, next_stages
from orders.review.errors import Refused
from orders.review.queue import next_order
from orders.review.reopening import check_again
from orders.review.signing import close_by_hand, sign_off
from rulebook.engine.facts import PrintedRecord
from rulebook.house_limits import store_limits
from rulebook.models import Clauses
from rulebook.records import store_records
from tests.builders import a_draft, a_line
from tests.desk import (
    EARLIER,
    OVERPRICED,
    PRINTED_START,
    ScriptedReader,
    correct,
    listed,
    seen,
    state_of,
    store,
    store_agreement,
)

pytestmark = pytest.mark.django_db
NUMBERS = ("AO-1", "AO-2")
LINES = (a_line(), OVERPRICED, a_line(sku="OTHER"))


def upload(line=OVERPRICED, number="AO-1", **how):
    """It prints no record, so a changed one gives it another verdict and not a hold."""
    return store(replace(line, narrative=f"For {number}."), number=number, printed=PrintedRecord(), **how)


def committing():
    return TestCase.captureOnCommitCallbacks(execute=True)


def load(core):
    with committing():
        store_agreement(core=core)


def press_recheck(user, state):
    client = Client()
    client.force_login(user)
    ticked = {"action": "recheck", "_selected_action": state.id, f"check-{state.id}": state.current_check_id}
    return client.post("/admin/orders/orderstate/", ticked, follow=True)


def reference_of(state):
    return state.current_check.dispute_steps.exclude(reference="").values_list("reference", flat=True).last()


@pytest.fixture
def returned(ana):
    store_agreement()
    move_dispute(**seen(upload()), user=ana, stage="returned", reference="T-1")
    return state_of()


@pytest.mark.parametrize("pressed", [False, True])
def test_a_signed_and_returned_order_is_left_alone_and_marked_while_the_records_differ(returned, ana, client, pressed):
    sign_off(**seen(returned), user=ana, agrees=True)
    if pressed:
        store_agreement(core="210.00")  # its job waits for a commit that never comes
        assert "It is marked for another look." in press_recheck(ana, returned).text
    else:
        load("210.00")
    state = state_of()
    assert (seen(state), state.status, state.outcome, state.marked) == (seen(returned), "returned", "agreed", True)
    client.force_login(ana)
    assert listed(client, status="marked") == ["AO-1"]
    assert "another result: PASS" in client.get(f"/admin/orders/orderstate/{state.id}/change/").text
    load("200.00")
    assert not state_of().marked
    verify_audit()


def test_a_reviewer_reopens_a_marked_order_on_purpose(returned, ana, client):
    sign_off(**seen(returned), user=ana, agrees=True)
    client.force_login(ana)
    address, fields = f"/admin/orders/orderstate/{returned.id}/recheck/", {"check": returned.current_check_id}
    assert "rests on has changed" in client.post(address, fields).text
    load("210.00")
    assert "Checked again: PASS" in client.post(address, fields, follow=True).text
    assert (state_of().status, state_of().marked) == ("open", False)


def test_a_returned_order_stays_with_the_seller_while_its_result_is_the_same(returned, ana):
    with committing():
        store_records([Clauses(agreement="MSA-1", reductions="credited")], actor="lee")
    rechecked = state_of()
    corrected = correct(rechecked, ana, start=PRINTED_START)
    assert len({state.current_check_id for state in (returned, rechecked, corrected)}) == 3
    assert {(state.status, reference_of(state)) for state in (rechecked, corrected)} == {("returned", "T-1")}
    assert correct(corrected, ana, start=EARLIER).status == "open"
    verify_audit()


def result_of(state):
    return state.revision_id, list(state.current_check.lines.values_list("verdict", "at_issue")), state.held


def test_no_sequence_of_events_loses_a_decision(ana):
    numbers, steps_with_a_decision = st.sampled_from(NUMBERS), []

    class Desk(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            self.decided, self.disputed, self.uploaded = {}, {}, {number: [] for number in NUMBERS}

        def teardown(self):
            try:
                verify_audit()
            finally:
                transaction.savepoint_rollback(self.savepoint)

        @initialize(first=st.sampled_from(LINES), second=st.sampled_from(LINES))
        def open_the_desk(self, first, second):
            load("200.00")
            self.upload_a_file("AO-1", first, None)
            self.upload_a_file("AO-2", second, None)
            self.decide("AO-1", agrees=True)

        @rule(number=numbers, line=st.sampled_from(LINES), reader=st.sampled_from([None, "columns"]))
        def upload_a_file(self, number, line, reader):
            upload(line, number, reader=reader and get_reader(reader))
            if line not in self.uploaded[number]:  # a real revision
                self.uploaded[number].append(line)
                self.decided.pop(number, None)

        @rule(core=st.sampled_from(["200.00", "210.00"]))
        def load_a_price(self, core):
            load(core)

        @rule(reductions=st.sampled_from(["credited", "not-allowed"]), agreement=st.sampled_from(["MSA-1", "*"]))
        def load_clauses(self, reductions, agreement):
            with committing():
                store_records([Clauses(agreement=agreement, reductions=reductions)], actor="lee")

        @rule(days=st.sampled_from([1, 90]))
        def load_limits_and_recheck(self, days):
            with committing():
                store_limits(f"forward dating at most {days} days", source_name="limits.txt", actor="lee")
            call_command("recheck", stdout=StringIO())

        @rule(number=numbers)
        def press_recheck_in_the_list(self, number):
            press_recheck(ana, state_of(number))

        @rule()
        def read_the_open_orders_again(self):
            call_command("check_orders", "--open", "--reader=columns", stdout=StringIO(), stderr=StringIO())

        @rule(number=numbers)
        def ask_for_a_new_check(self, number):
            try:
                check_again(**seen(state_of(number)), user=ana)
            except Refused:
                return
            self.decided.pop(number, None)

        @rule(number=numbers, agrees=st.booleans())
        def decide(self, number, agrees):
            if number in self.decided:
                return
            state = state_of(number)
            if state.recommendation:
                sign_off(**seen(state), user=ana, agrees=agrees, comment="Seen.")
            else:
                close_by_hand(**seen(state), user=ana, conclusion="right" if agrees else "wrong", reason="Seen.")
            self.decided[number] = state.current_check_id, state_of(number).outcome

        @rule(number=numbers, choice=st.sampled_from([0, -1]))
        def move_a_dispute(self, number, choice):
            state = state_of(number)
            stage = next_stages(state)[choice]
            move_dispute(**seen(state), user=ana, stage=stage, reference=f"T-{stage}")
            self.disputed[number] = result_of(state), stage

        @invariant()
        def every_decision_stands(self):
            states = OrderState.objects.in_bulk(field_name="number")
            assert {n: (s.current_check_id, s.outcome) for n, s in states.items() if s.outcome} == self.decided
            for number, (result, stage) in list(self.disputed.items()):
                if result_of(states[number]) == result:
                    assert (states[number].dispute, reference_of(states[number])) == (stage, f"T-{stage}")
                else:
                    del self.disputed[number]
            steps_with_a_decision.append(bool(self.decided))

    run_state_machine_as_test(Desk, settings=settings(max_examples=12, stateful_step_count=20))
    assert sum(steps_with_a_decision) > 60


def note_of(client, user):
    client.force_login(user)
    return client.get(f"/admin/orders/orderstate/{state_of().id}/note/").text


def test_the_sellers_note_says_that_the_records_now_give_another_result(returned, ana, client):
    sign_off(**seen(returned), user=ana, agrees=True)
    load("210.00")
    assert "another result: PASS" in note_of(client, ana)
    load("200.00")
    assert "out of date" not in note_of(client, ana)


def test_the_sellers_note_has_the_comment_of_this_dispute_and_not_of_one_that_ended(ana, client):
    store_agreement()
    move_dispute(**seen(upload()), user=ana, stage="returned", comment="Ten too dear")
    correct(state_of(), ana, start=PRINTED_START)
    assert "Ten too dear" in note_of(client, ana)
    load("205.00")
    move_dispute(**seen(state_of()), user=ana, stage="returned")
    assert "Ten too dear" not in note_of(client, ana)


def test_a_load_says_that_it_ends_a_dispute(returned):
    store_agreement(core="205.00")
    [sentence] = changed_results(["agreement:MSA-1"])
    assert sentence.endswith("It is open for a fresh review, and its dispute with the seller ends.")
    [sentence] = changed_results(["agreement:MSA-1"], dry_run=True)
    assert sentence.endswith("It would be open for a fresh review, and its dispute with the seller would end.")


@pytest.mark.parametrize("later", ["", "Tom Other"])
def test_whoever_raised_an_earlier_revision_may_not_sign_and_does_not_keep_it_from_others(ana, ben, later):
    upload(raised_by="ana")
    assign(seen={"AO-1": state_of().current_check_id}, user=ana, assignee="ana")
    state = upload(a_line(), raised_by=later)
    with pytest.raises(Refused, match="You raised"):
        sign_off(**seen(state), user=ana, agrees=True)
    assert next_order(OrderState.objects.order_by("gross", "id"), ben) == state


def test_a_revision_that_repeats_a_finding_has_not_put_it_right(returned):
    upload(raised_by="Tom Other")
    load("210.00")
    assert (state_of().revision.number, state_of().disposition) == (2, "pass")
    verify_audit()
    load("200.00")
    assert upload(a_line()).disposition == "put-right"
    verify_audit()


@pytest.mark.parametrize("prices", [("210.00", "210.00"), ("205.00", "210.00")])
def test_a_finding_that_the_records_clear_is_not_put_right_by_a_revision_of_other_things(returned, ana, prices):
    sign_off(**seen(returned), user=ana, agrees=True)
    load(prices[0])
    upload(raised_by="Tom Other")
    load(prices[1])
    assert (state_of().revision.number, state_of().disposition) == (2, "pass")
    verify_audit()


def test_a_finding_is_put_right_by_new_figures_though_a_misreading_failed_them_at_first(ana):
    store(OVERPRICED)
    correct(store(a_line(narrative="They were live on 10 September.")), ana, start=PRINTED_START)
    assert state_of().disposition == "put-right"
    verify_audit()


def test_a_signed_pass_that_the_records_now_fail_is_not_given_as_a_clean_one(ana):
    store_agreement()
    sign_off(**seen(upload(a_line())), user=ana, agrees=True)
    load("190.00")
    draft = a_draft(a_line(narrative="For AO-1."), printed=PrintedRecord())
    [again] = import_orders([draft], reader=ScriptedReader(), actor="importer")
    for finding in (again.finding, finding_of("AO-1")):
        assert needs_an_eye(finding) and "another result: REPRICE, 28.49 USD" in finding.notes[-1].message
    load("200.00")
    assert not needs_an_eye(finding_of("AO-1"))


def test_a_clash_says_that_it_ends_a_dispute(returned):
    lines = replace(OVERPRICED, narrative="For AO-1."), a_line()
    drafts = [replace(a_draft(line, printed=PrintedRecord()), source_name=f"{id(line)}.csv") for line in lines]
    said = str(list(import_orders(drafts, reader=ScriptedReader(), actor="importer")))
    assert state_of().status == "held" and "its dispute with the seller ends" in said
