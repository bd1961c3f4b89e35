import pytest

from orders.importing.conductor import import_orders
from orders.jobs import dispatch, queue, work
from orders.models import Job, OrderState
from orders.reading import get_reader
from orders.review.errors import Refused
from orders.review.signing import sign_off, sign_off_clean
from rulebook.models import Entitlement, Subscription
from rulebook.records import InvalidRecords, store_records
from tests.builders import a_draft

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def a_passing_order():
    list(import_orders([a_draft()], reader=get_reader("columns"), actor="ida"))


def load(sku, agreement="MSA-1", **changes):
    entitlement = Entitlement(agreement=agreement, sku=sku, start="2026-01-01", **changes)
    store_records([Subscription(agreement=agreement, convention="actual-days"), entitlement], actor="lee")


def result():
    check = OrderState.objects.get().current_check
    return check.recommendation, check.cause, check.recorded_by


def test_a_changed_record_rechecks_through_a_job():
    load("VAULT")
    assert result() == ("REPRICE", "record-change", "lee")
    assert not Job.objects.exists()


def test_a_crash_after_the_commit_is_made_good_by_the_sweep(monkeypatch):
    with monkeypatch.context() as crashed:
        crashed.setattr(dispatch, "deliver", lambda ids: None)
        load("VAULT", agreement="MSA-WITH-NO-ORDERS")
        with pytest.raises(InvalidRecords):
            load("VAULT", end="2025-01-01")
        assert not Job.objects.exists()
        load("VAULT")
    assert result()[0] == "PASS"
    assert dispatch.sweep() == 1
    assert result()[0] == "REPRICE"


def test_a_stale_pass_cannot_be_signed_while_its_recheck_waits(monkeypatch, admin_user):
    monkeypatch.setattr(dispatch, "deliver", lambda ids: None)
    load("VAULT")
    stale = OrderState.objects.get().current_check_id
    with pytest.raises(Refused, match="MSA-1 has changed"):
        sign_off(number="AO-1", check_id=stale, user=admin_user, agrees=True)
    assert sign_off_clean(check_ids=[stale], user=admin_user)[0] == 0
    work.run_jobs(dispatch.due_ids())
    assert sign_off(number="AO-1", check_id=OrderState.objects.get().current_check_id, user=admin_user, agrees=True)


def test_a_change_during_a_recheck_is_not_lost(monkeypatch):
    monkeypatch.setattr(dispatch, "deliver", lambda ids: None)
    load("VAULT")
    running = queue.claim(dispatch.due_ids(), "first")
    load("CORE")
    queue.held(running).delete()
    work.run_jobs(dispatch.due_ids())
    assert result() == ("PASS", "record-change", "lee")
