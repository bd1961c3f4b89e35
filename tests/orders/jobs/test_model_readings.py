"""The real task path, from an import to the stored check."""

import threading
import time
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from orders.importing.conductor import import_orders
from orders.jobs import dispatch, model_readings, queue, work
from orders.models import CallClaim, Check, Job, Line, ModelCall, OrderState, Revision
from orders.reading import get_reader
from orders.reading.base import ReaderUnavailable
from orders.reading.model.ledger import calls_today
from orders.review.correcting import correct_reading
from orders.review.signing import sign_off
from rulebook.engine.facts import Kind
from rulebook.models import Event
from tests.builders import a_draft, a_line
from tests.installations import wait_until
from tests.model_server import Reply, error, reading, readings, silence

NET_NEW = readings(reading(1, "new-product", "Net new"))


def draft(narrative="Net new for them.", **changes):
    return a_draft(a_line(narrative=narrative), **changes)


def imported(*drafts, reader="model", **options):
    return [each.finding for each in import_orders(drafts, reader=get_reader(reader), actor="ida", **options)]


def current():
    return OrderState.objects.get().current_check


def reasons(finding):
    return " ".join(note.message for line in finding.lines for note in line.notes)


@pytest.fixture
def queued(server, monkeypatch):
    """Imports a draft as the upload page does, with the message lost on its way."""
    monkeypatch.setattr(dispatch, "start", lambda ids: None)
    return lambda *drafts: imported(*drafts or [draft()], wait=False)


def while_the_call_is_out(server, event):
    """Runs the due job. `event` happens on another connection, after the request and before the reply."""
    happened = []

    def step(received):
        event()
        connection.close()
        happened.append(True)
        return NET_NEW

    server.script(step)
    dispatch.sweep()
    assert happened
    assert not Job.objects.exists()
    call_command("verify_audit")


def test_an_import_is_held_first_and_then_gets_the_models_reading(either_server):
    either_server.script(NET_NEW)
    [finding] = imported(draft())
    assert (finding.recommendation, finding.at_issue) == ("REPRICE", -19943)
    assert list(Check.objects.order_by("id").values_list("cause", "held")) == [("import", True), ("model-reply", False)]
    assert (current().as_finding(), current().recorded_by) == (finding, "ida")
    assert not Job.objects.exists()


def test_importing_again_makes_no_check_and_no_call(server):
    server.script(NET_NEW)
    assert imported(draft()) == imported(draft())
    assert (Check.objects.count(), len(server.received)) == (2, 1)


@pytest.mark.parametrize(
    "reply", [Reply(""), Reply("Happy to help!"), readings(), readings(reading(1), ending="length")]
)
def test_an_unusable_reply_is_asked_for_again_and_only_a_better_one_makes_a_check(server, reply):
    server.script(reply, reply, NET_NEW)
    assert imported(draft()) == imported(draft())
    assert (current().held, Check.objects.count(), len(server.received)) == (True, 2, 2)
    call_command("check_orders", "--open", "--reader", "model")
    assert (current().recommendation, Check.objects.count(), len(server.received)) == ("REPRICE", 3, 3)


def test_importing_again_after_an_outage_tries_again(server):
    server.script(error(401), error(401), NET_NEW)
    [first], [second] = imported(draft()), imported(draft())
    assert first == second
    assert "refused COTERM_API_KEY" in reasons(first)
    assert (first.recommendation, Check.objects.count()) == (None, 2)
    assert imported(draft())[0].recommendation == "REPRICE"


def test_a_dry_run_counts_its_calls_and_stores_no_order(server):
    server.script(NET_NEW)
    events = Event.objects.count()
    tried = imported(draft(), dry_run=True)
    assert (Revision.objects.count(), Job.objects.count(), Event.objects.count()) == (0, 0, events)
    assert imported(draft()) == tried
    assert (calls_today(), Check.objects.count()) == (1, 1)


def test_the_cap_reached_mid_batch_holds_the_rest_until_tomorrow(server, settings):
    settings.COTERM_MAX_CALLS_PER_DAY = 2
    drafts = [draft(f"Quote {n}", number=f"AO-{n}") for n in range(5)]
    findings = imported(*drafts)
    assert [each.recommendation for each in findings] == ["PASS"] * 2 + [None] * 3
    assert "COTERM_MAX_CALLS_PER_DAY" in reasons(findings[-1])
    assert {timezone.localdate(job.due_at) for job in Job.objects.all()} == {timezone.localdate() + timedelta(days=1)}
    checks = Check.objects.count()
    assert (imported(*drafts), dispatch.sweep(), Check.objects.count()) == (findings, 0, checks)

    settings.COTERM_MAX_CALLS_PER_DAY = 5  # raised, so they go on without waiting for midnight
    assert dispatch.sweep() == 3
    assert (OrderState.objects.filter(recommendation="PASS").count(), len(server.received)) == (5, 5)


def test_a_lost_message_is_swept_up_and_a_second_delivery_does_nothing(server, queued, capsys):
    [finding] = queued()
    assert "the model has not answered yet" in reasons(finding)
    assert (current().held, server.received) == (True, [])
    ids = dispatch.due_ids()
    call_command("run_jobs")
    dispatch.run_here(ids)
    assert capsys.readouterr().out == "Jobs that were due: 1. Jobs left: none.\n"
    assert (current().recommendation, Check.objects.count(), len(server.received)) == ("PASS", 2, 1)


def test_a_dead_workers_job_is_taken_over_and_its_late_result_is_dropped(server, queued):
    queued()
    stalled = queue.claim(dispatch.due_ids(), "stalled")
    assert dispatch.sweep() == 0
    Job.objects.update(due_at=timezone.now())
    [taken] = queue.claim(dispatch.due_ids(), "living")
    model_readings.read(stalled)
    assert (current().held, Job.objects.get().holder) == (True, "living")
    model_readings.read([taken])
    assert (current().recommendation, len(server.received)) == ("PASS", 1)


def test_a_job_that_always_fails_is_given_up_in_plain_sight(server, queued, settings):
    queued()
    settings.COTERM_MODEL = ""
    for _ in range(work.MOST_ATTEMPTS):
        Job.objects.update(due_at=timezone.now())
        with pytest.raises(ReaderUnavailable):
            dispatch.sweep()
    job = Job.objects.get()
    assert (job.state, "COTERM_MODEL" in job.problem) == ("given up", True)
    assert "its job was given up" in reasons(current().as_finding())
    settings.COTERM_MODEL = "scripted"
    assert imported(draft())[0].recommendation == "PASS"


@pytest.mark.django_db(transaction=True)
class TestALateReply:
    def correct(self, user):
        line = Line.objects.get()
        return correct_reading(
            number="AO-1",
            check_id=current().id,
            user=user,
            line_id=line.id,
            kind=Kind.EXPANSION,
            start=line.service_start,
            reason="Checked with the account team.",
        )

    def test_loses_to_a_revision(self, server, queued):
        queued()
        while_the_call_is_out(server, lambda: imported(draft("")))
        assert (current().revision.number, current().recommendation) == (2, "PASS")
        assert not Check.objects.filter(cause="model-reply").exists()
        assert ModelCall.objects.count() == 1

    def test_loses_to_a_correction(self, server, queued, admin_user):
        queued()
        while_the_call_is_out(server, lambda: self.correct(admin_user))
        [line] = current().lines.all()
        assert (line.kind, line.kind_source, line.verdict) == ("expansion", "correction", "TIES")

    def test_loses_to_another_reader(self, server, queued):
        queued()
        while_the_call_is_out(server, lambda: imported(draft(), reader="columns"))
        assert (current().reader, current().recommendation) == ("columns", "PASS")

    def test_does_not_reopen_a_signed_order(self, server, queued, admin_user):
        queued(a_draft(a_line(narrative="Net new for them."), a_line(number=2, extended="1.00")))
        signed = current()
        while_the_call_is_out(
            server, lambda: sign_off(number="AO-1", check_id=signed.id, user=admin_user, agrees=False, comment="No.")
        )
        assert (current(), OrderState.objects.get().status) == (signed, "signed")


@pytest.mark.django_db(transaction=True)
def test_without_workers_an_upload_is_finished_in_the_background(server):
    answer = threading.Event()
    server.script(lambda received: answer.wait(30) and silence(received))
    [item] = import_orders([draft()], reader=get_reader("model"), actor="ida", wait=False)
    assert item.finding.held and item.awaits_model
    answer.set()
    for thread in threading.enumerate():
        if thread.name == dispatch.BACKGROUND:
            thread.join(30)
    assert current().recommendation == "PASS"


@pytest.mark.django_db(transaction=True)
def test_a_living_worker_keeps_its_job_and_its_call_past_the_lease(server, queued, settings):
    queued()
    settings.COTERM_LEASE_SECONDS = 0.3
    leases = []

    def until_renewed(received):
        for _ in range(600):
            leases.append((Job.objects.get().due_at, CallClaim.objects.get().expires_at))
            if all(now > first for now, first in zip(leases[-1], leases[0], strict=True)):
                break
            time.sleep(0.05)
        connection.close()
        return silence(received)

    server.script(until_renewed)
    dispatch.sweep()
    assert 1 < len(leases) < 600
    assert current().recommendation == "PASS"


@pytest.mark.django_db(transaction=True)
class TestOverlappingBatches:
    def test_keep_their_order_and_the_limit_on_calls(self, server, settings):
        settings.COTERM_MODEL_CONCURRENCY = 1
        stored_meanwhile, two_batches = [], 2 * dispatch.orders_per_batch()

        def once_the_next_batch_is_stored(received):
            stored_meanwhile.append(wait_until(lambda: Revision.objects.count() == two_batches, "the next is stored"))
            connection.close()
            return silence(received, delay=0.2)

        server.script(once_the_next_batch_is_stored)
        drafts = (draft(f"Quote {n}" if n < 16 else "", number=f"AO-{n}", agreement=f"MSA-{n}") for n in range(20))
        findings = imported(*drafts)
        assert [(each.number, each.recommendation) for each in findings] == [(f"AO-{n}", "PASS") for n in range(20)]
        assert (stored_meanwhile, len(server.received), server.most_at_once) == ([True], 16, 1)

    def test_read_an_order_before_a_later_batch_holds_it(self, server, settings):
        settings.COTERM_MODEL_CONCURRENCY = 1
        server.script(NET_NEW)
        others = [draft("", number=f"B-{n}", agreement=f"MSA-B{n}") for n in range(dispatch.orders_per_batch() - 1)]
        first, *_, rejection, last = import_orders(
            [draft(), *others, draft("Quote 2")], reader=get_reader("model"), actor="ida"
        )
        assert "came earlier in this run" in rejection.cause
        assert (first.finding.recommendation, first.finding.held) == ("REPRICE", False)
        assert (last.finding.recommendation, last.finding.held, last.earlier.held) == ("REPRICE", True, False)

    def test_pass_a_failure_on_and_leave_the_job_queued(self, server, monkeypatch):
        monkeypatch.setattr(model_readings, "desk_reader", lambda name: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            imported(draft())
        assert (current().held, Job.objects.get().state) == (True, "due")
