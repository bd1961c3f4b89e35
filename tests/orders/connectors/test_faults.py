"""An org that fails, and a sync that is stopped: nothing is lost or doubled, and the desk is told."""

import sys
import threading
import zipfile
from io import StringIO
from itertools import count

import pytest
from django.core.management import CommandError, call_command

from cotermsite.benchmark.salesforce_server import CLIENT_SECRET, refusal
from orders import tasks
from orders.auditing.verifying import verify_audit
from orders.connectors.locking import sole_sync
from orders.connectors.salesforce import quotes
from orders.models import Check, Revision, SyncState
from rulebook.models import Event
from tests.desk import person
from tests.faults.desk import Desk
from tests.installations import free_port, kill, needs_services, running, wait_until
from tests.notice_servers import Mailbox
from tests.orders.connectors.conftest import LINE, stored_results, truth


def assert_whole():
    assert stored_results() == truth() and Revision.objects.count() == Check.objects.count() == len(truth())
    verify_audit()


def is_a_later_page_of_quotes(salesforce, asked):
    return asked.endswith("-100") and any("NetTotal" in each for _, each in salesforce.requests)


def test_tokens_that_expire_and_replies_that_fail_now_and_then(salesforce):
    turns = count()

    def interfere(asked):
        if (turn := next(turns) % 7) == 6:
            salesforce.tokens.clear()
        return {0: refusal(503, "SERVER_UNAVAILABLE"), 3: (200, b'{"records": [{"Id"')}.get(turn)

    salesforce.interfere = interfere
    salesforce.sync()
    assert salesforce.failure == ""
    assert_whole()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refusal(403, "REQUEST_LIMIT_EXCEEDED"), "daily allowance"),
        ((502, b"<html>Bad gateway</html>"), "keeps answering 502"),
        (refusal(400, "INVALID_QUERY_LOCATOR"), "INVALID_QUERY_LOCATOR"),
        (refusal(401, "INVALID_SESSION_ID"), "INVALID_SESSION_ID"),
        ((302, b""), "answered 302"),
        ((200, {"done": False, "records": [], "nextRecordsUrl": "/not-to-be-followed"}), "no next page"),
    ],
)
def test_a_failure_part_way_is_told_once_and_made_up_for(salesforce, monkeypatch, client, ana, reply, message):
    monkeypatch.setattr(quotes, "ORDERS_PER_BATCH", 10)
    salesforce.interfere = lambda asked: reply if is_a_later_page_of_quotes(salesforce, asked) else None
    first = salesforce.sync()
    assert message in salesforce.failure and 0 < len(first) < len(truth())
    assert not [asked for _, asked in salesforce.requests if "not-to-be-followed" in asked]
    client.force_login(ana)
    assert salesforce.sync() == {} and message in client.get("/admin/").text
    salesforce.interfere = lambda asked: None
    assert salesforce.sync().keys() == truth().keys() - first.keys() and "Last synced" in client.get("/admin/").text
    told = Event.objects.filter(action__startswith="sync.").order_by("seq").values_list("action", flat=True)
    assert list(told) == ["sync.failed", "sync.recovered"]
    assert_whole()


def test_a_killed_sync_frees_its_lock_and_the_next_one_finishes(salesforce, process_env, tmp_path):
    stalled, resumed = threading.Event(), threading.Event()

    def stall(asked):
        if is_a_later_page_of_quotes(salesforce, asked) and not stalled.is_set():
            stalled.set()
            resumed.wait()

    salesforce.interfere = stall
    env = process_env | salesforce.settings | {"COTERM_READER": "columns"}
    with running([sys.executable, "manage.py", "sync", "salesforce"], env, tmp_path / "log") as process:
        assert stalled.wait(120)
        with sole_sync("salesforce", wait=False) as is_free:
            assert not is_free
        kill(process)
    resumed.set()
    assert SyncState.objects.get().finished_at is None
    salesforce.sync()
    assert_whole()


def test_a_required_field_that_is_hidden_is_named(salesforce, capsys):
    salesforce.hide("SBQQ__NetTotal__c")
    assert salesforce.sync() == {} and "cannot read SBQQ__NetTotal__c" in salesforce.failure
    with pytest.raises(CommandError):
        call_command("doctor")
    report = capsys.readouterr().out
    assert "Signed in to" in report and "need SBQQ__NetTotal__c" in report


def test_optional_fields_that_are_hidden_are_named_once(salesforce):
    def told(*options):
        salesforce.sync(*options)
        return "\n".join(line for line in salesforce.told.getvalue().splitlines() if "pulled without" in line)

    salesforce.hide("SBQQ__SubscriptionTerm__c", "SBQQ__Type__c")
    first = told()
    assert first.count("Product2.SBQQ__SubscriptionTerm__c") == first.count("SBQQ__Schedule__r.SBQQ__Type__c") == 1
    assert first.count("SBQQ__Quote__r.SBQQ__Type__c") == 1 and "CurrencyIsoCode" not in first
    salesforce.edit(salesforce.objects["Product2"][0])
    assert told() == ""
    assert told("--since", "2000-01-01") == first
    salesforce.hide("SBQQ__Notes__c")
    salesforce.edit(salesforce.objects[LINE][0])
    (changed,) = told().splitlines()
    assert "the quotes were pulled without" in changed and "SBQQ__Notes__c" in changed


def test_a_scheduled_sync_logs_hidden_fields_once_and_the_command_still_names_them(salesforce, settings, caplog):
    settings.COTERM_SYNC_MINUTES = 0
    salesforce.hide("SBQQ__Notes__c")
    for _ in range(2):
        tasks.sync_if_due.run()
        salesforce.edit(salesforce.objects[LINE][0])
    salesforce.sync()
    assert caplog.text.count("SBQQ__Notes__c") == salesforce.told.getvalue().count("SBQQ__Notes__c") == 1


def test_an_object_that_was_readable_and_is_hidden_withdraws_nothing(synced):
    del synced.objects["SBQQ__DiscountTier__c"]
    assert synced.sync() == {} and "cannot read an object" in synced.failure and stored_results() == truth()


def test_a_refused_secret_reaches_no_log_page_or_backup(salesforce, admin_client, caplog, capsys, tmp_path):
    salesforce.interfere = lambda asked: (400, {"error": "invalid_client", "error_description": CLIENT_SECRET})
    tasks.sync_if_due.run()
    with pytest.raises(CommandError):
        call_command("doctor")
    call_command("backup", str(tmp_path / "backup.zip"), stdout=StringIO())
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        saved = "".join(backup.read(name).decode(errors="replace") for name in backup.namelist())
    for text in (caplog.text, capsys.readouterr().out, admin_client.get("/admin/").text, saved):
        assert "invalid_client" in text and CLIENT_SECRET not in text


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("URL", "", "Set COTERM_SALESFORCE_URL"),
        ("CLIENT_SECRET", "", "Set COTERM_SALESFORCE_CLIENT_SECRET"),
        ("URL", "ftp://127.0.0.1", "must be like https://"),
        ("URL", "https://127.0.0.1:port", "must be like https://"),
    ],
)
def test_bad_settings_are_named_and_nothing_is_sent(salesforce, settings, name, value, message):
    setattr(settings, f"COTERM_SALESFORCE_{name}", value)
    salesforce.sync()
    assert message in salesforce.failure and salesforce.requests == []


def test_the_schedule_keeps_its_interval_and_spares_the_orgs_allowance(salesforce, settings):
    salesforce.allowance = 10
    tasks.sync_if_due.run()
    assert "under 10%" in SyncState.objects.get().problem and len(salesforce.requests) == 10
    salesforce.allowance = 1000
    tasks.sync_if_due.run()
    assert len(salesforce.requests) == 10
    settings.COTERM_SYNC_MINUTES = 0
    tasks.sync_if_due.run()
    assert_whole()


def test_serve_syncs_without_a_broker(salesforce, process_env, tmp_path):
    env = process_env | salesforce.settings | {"COTERM_READER": "columns"}
    with running([sys.executable, "manage.py", "serve", "--port", free_port()], env, tmp_path / "log"):
        wait_until(SyncState.objects.exclude(succeeded_at=None).exists, "the sync ends")
    assert_whole()


@needs_services
def test_beat_and_workers_sync_and_send_notices(salesforce, process_env, tmp_path):
    person("lee", "lead", email="lee@desk.example")
    SyncState.objects.create(source="salesforce", problem="It was down.")
    with Mailbox().serving() as mailbox, Desk(tmp_path, process_env) as desk:
        desk.env |= salesforce.settings | {"COTERM_READER": "columns"}
        desk.env |= {"COTERM_EMAIL_URL": mailbox.url, "COTERM_NOTICES": "sync"}
        desk.start_redis()
        desk.start_workers(2)
        desk.start_scheduler()
        wait_until(lambda: mailbox.received, "the mail arrives")
    assert mailbox.subjects == [("lee@desk.example", "The Salesforce sync works again")]
    assert_whole()
