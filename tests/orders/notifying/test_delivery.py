import sys

import pytest
from django.core.management import CommandError, call_command

from orders import tasks
from orders.models import WaitingNotice
from orders.notifying import following
from orders.notifying.delivering import start_delivering
from tests.desk import store
from tests.installations import free_port, running, wait_until
from tests.orders.notifying.conftest import send
from tests.orders.notifying.test_topics import hand


def test_a_dead_channel_loses_nothing(people, stopped_mailbox, chat, caplog):
    hand(people, "ana", store())
    hand(people, "ben", store(number="AO-2"))
    chat.status = 500
    with pytest.raises(CommandError, match=r"(?s)chat 1: 2\. The webhook refused.*email: 2\. The mail server cannot"):
        send()
    assert "hook-secret" not in f"{list(WaitingNotice.objects.values())}{caplog.text}"
    chat.status = 200
    with stopped_mailbox.serving():
        assert start_delivering() == []  # each backs off first
        assert send("--now") == "Notices sent: 4.\n"
    assert len(stopped_mailbox.received) == len(chat.received) == 2 and not WaitingNotice.objects.exists()


def test_a_channel_that_hangs_delays_no_other_and_gets_each_notice_once(people, mailbox, chat):
    chat.answering.clear()
    for count, name in enumerate(("ana", "ben"), start=1):
        hand(people, name, store(number=f"AO-{count}"))
        tasks.send_notices.run()
        wait_until(lambda count=count: len(mailbox.received) == count, "the mail arrives")
    assert chat.received == []
    chat.answering.set()
    wait_until(lambda: not WaitingNotice.objects.exists(), "the chat catches up")
    assert len(chat.received) == 2


def test_a_refused_address_holds_up_nobody_else(people, mailbox):
    mailbox.unknown = {"ana@desk.example"}
    hand(people, "ana", store())
    hand(people, "ben", store(number="AO-2"))
    with pytest.raises(CommandError, match="email: 1. The mail was refused"):
        send()
    assert [to for to, _ in mailbox.subjects] == ["ben@desk.example"]
    assert send("--discard", "email") == "Notices discarded: 1.\n"


def test_two_followers_queue_a_notice_once(people, stopped_mailbox):
    hand(people, "ana", store())
    stale = following._cursor("assigned")
    following.queue_notices()
    following._follow(stale, following.TOPICS["assigned"], 10**6, is_wanted=True, at_once=True)
    assert WaitingNotice.objects.count() == 1


def test_users_text_stays_text(people, mailbox, chat, settings):
    settings.COTERM_SECRET_CHAT_URLS = [f"{chat.url}?format=markdown"]
    number = "Ü-1\r\nBcc: x@y.example =?utf-8?q?hi?="
    hand(people, "ana", store(number=number, customer="<!channel> @here <at>Lee</at> [pay](https://a.example) *now*"))
    send()
    ((recipients, mail),) = mailbox.received
    assert recipients == ["ana@desk.example"] and mail["Bcc"] is None and mail.get_content_type() == "text/plain"
    assert mail["Subject"].strip() == "[Coterm] Order Ü-1 Bcc: x@y.example = ?utf-8?q?hi?= assigned to ana"
    posted = chat.received[0]["message"]
    assert not [live for live in ("<!channel", "@here", "<at>", "](", "https://a", " *now*") if live in posted]
    assert "channel" in posted and chat.received[0]["title"] == "Coterm"


def test_doctor_tests_each_channel_and_shows_no_secret(people, stopped_mailbox, settings, capsys):
    settings.COTERM_SECRET_CHAT_URLS = ["slcak://hook-secret-1234"]
    with pytest.raises(CommandError, match="Problems found: 2"):
        call_command("doctor")
    report = capsys.readouterr().out
    assert "Check COTERM_EMAIL_URL" in report and "URL 1 of COTERM_CHAT_URLS" in report and "hook-secret" not in report


def test_serve_sends_them_without_a_broker(people, mailbox, process_env, tmp_path):
    env = process_env | {"COTERM_EMAIL_URL": mailbox.url, "COTERM_SWEEP_SECONDS": "1", "COTERM_NOTICES": "assigned"}
    hand(people, "ana", store())
    port = free_port()
    with running([sys.executable, "manage.py", "serve", "--port", port], env, tmp_path / "log"):
        wait_until(lambda: mailbox.received, "the mail arrives")
    assert mailbox.subjects == [("ana@desk.example", "Order AO-1 assigned to ana")]
    assert f"http://127.0.0.1:{port}/admin/" in mailbox.received[0][1].get_content()
