import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from orders import tasks
from orders.models import WaitingNotice
from orders.notifying import delivering, following
from orders.notifying.channels import ChannelDown, chat_name
from orders.notifying.delivering import start_delivering
from orders.reporting.history import history_of
from orders.review.disputes import move_dispute
from tests.desk import OVERPRICED, seen, store
from tests.installations import free_port, running, wait_until
from tests.notice_servers import chat_webhook
from tests.orders.notifying.conftest import send
from tests.orders.notifying.test_topics import hand


def test_a_dead_channel_loses_nothing(people, stopped_mailbox, chat, caplog):
    hand(people, "ana", store())
    hand(people, "ben", store(number="AO-2"))
    chat.status = 500
    stuck = rf"(?s){chat_name(chat.url)}: 2\. The webhook refused.*URL 1 of.*email: 2\. The mail server cannot"
    with pytest.raises(CommandError, match=stuck):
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


@pytest.mark.parametrize("options", [(), ("--now",)])
def test_what_waited_arrives_before_a_newer_notice(people, mailbox, chat, options):
    chat.status, mailbox.unknown = 500, {"ana@desk.example"}
    for number in ("AO-1", "AO-2"):
        hand(people, "ana", store(number=number))
        with pytest.raises(CommandError):
            send()
    chat.status, mailbox.unknown = 200, set()
    hand(people, "ana", store(number="AO-3"))
    send(*options)
    expected = [f"Order AO-{count} assigned to ana" for count in (1, 2, 3)]
    assert [subject for _, subject in mailbox.subjects] == expected
    assert [posted["message"].splitlines()[0] for posted in chat.received] == expected


def test_a_notice_that_a_channel_never_takes_holds_up_no_later_one(transactional_db):
    def take(notice):
        if notice.subject == "too long":
            raise ChannelDown("It was refused.")
        sent.append(notice.subject)

    sent = []
    for subject in ("too long", "too long", "first", "second"):
        WaitingNotice.objects.create(channel="chat 1", subject=subject)
        delivering._deliver("chat 1", take)
    assert sent == ["first", "second"] and WaitingNotice.objects.count() == 2


def test_a_retry_under_way_is_not_sent_again(people, chat):
    chat.status = 500
    hand(people, "ana", store())
    with pytest.raises(CommandError):
        send()
    chat.status = 200
    chat.answering.clear()
    WaitingNotice.objects.update(due_at=(due := timezone.now()))
    (thread,) = start_delivering()
    wait_until(WaitingNotice.objects.filter(due_at__gt=due).exists, "it is claimed")
    assert send("--now") == "Notices sent: 0.\n"
    chat.answering.set()
    thread.join()
    assert len(chat.received) == 1


def test_chat_urls_may_have_commas_between_them(process_env):
    urls = "json://127.0.0.1/a?to=x,y,json://127.0.0.1/b, json://127.0.0.1/c json://127.0.0.1/d"
    shown = "from cotermsite import settings; print(*settings.COTERM_SECRET_CHAT_URLS)"
    printed = subprocess.check_output([sys.executable, "-c", shown], env=process_env | {"COTERM_CHAT_URLS": urls})
    assert printed.decode().split() == [f"json://127.0.0.1/{path}" for path in ("a?to=x,y", "b", "c", "d")]


def test_a_refused_address_holds_up_nobody_else(people, mailbox):
    mailbox.unknown = {"ana@desk.example"}
    hand(people, "ana", store())
    hand(people, "ben", store(number="AO-2"))
    with pytest.raises(CommandError, match="email: 1. The mail was refused"):
        send()
    assert [to for to, _ in mailbox.subjects] == ["ben@desk.example"]
    assert send("--discard", "email") == "Notices discarded: 1.\n"


def test_a_backlog_stays_with_its_url(people, chat, settings, capsys):
    with chat_webhook() as other:
        chat.status, settings.COTERM_SECRET_CHAT_URLS = 500, [chat.url, other.url]
        hand(people, "ana", store())
        with pytest.raises(CommandError):
            send()
        chat.status, settings.COTERM_SECRET_CHAT_URLS = 200, [other.url]
        with pytest.raises(CommandError, match="no longer configured"):
            send("--now")
        call_command("doctor")
        assert f'--discard "{chat_name(chat.url)}"' in capsys.readouterr().out
        settings.COTERM_SECRET_CHAT_URLS = [other.url, chat.url]
        assert send("--now") == "Notices sent: 1.\n"
        assert len(chat.received) == len(other.received) == 1


def test_discarding_needs_a_channels_name(chat):
    WaitingNotice.objects.create(channel=(gone := chat_name(f"{chat.url}/gone")))
    for mistyped in ("chat 1", ""):
        with pytest.raises(CommandError, match=f"No channel has that name. Notices wait for: {gone}"):
            send("--discard", mistyped)
    assert send("--discard", chat_name(chat.url)) == "Notices discarded: 0.\n"
    assert send("--discard", gone) == "Notices discarded: 1.\n"


@pytest.mark.parametrize("reviewer_has_email", [True, False])
def test_a_note_refused_for_good_is_given_up_and_the_reviewer_told(people, mailbox, settings, reviewer_has_email):
    settings.COTERM_SELLER_DOMAINS, mailbox.unknown = ["desk.example"], {"sam@desk.example"}
    if not reviewer_has_email:
        people["ana"].email = ""
        people["ana"].save()
    move_dispute(**seen(store(OVERPRICED, raised_by="sam@desk.example")), user=people["ana"], stage="returned")
    mailbox.refusal = "450 try later"
    with pytest.raises(CommandError, match="email: 1. The mail was refused: 450"):
        send()
    mailbox.refusal = "550 no such user"
    assert send("--now") == f"Notices sent: {reviewer_has_email:d}.\n" and not WaitingNotice.objects.exists()
    assert mailbox.subjects == [("ana@desk.example", "The note on order AO-1 was not sent")] * reviewer_has_email
    assert ("550 no such user" in mailbox.last_text) == reviewer_has_email
    assert history_of("AO-1")[0].what.endswith("not delivered: the mail server refused it for sam@desk.example")
    call_command("verify_audit")


def test_doctor_wants_one_address_as_the_sender(mailbox, settings):
    for settings.DEFAULT_FROM_EMAIL in ("coterm@localhost", '"Desk, Deal" <desk@desk.example>'):
        call_command("doctor")
    for settings.DEFAULT_FROM_EMAIL in ("Deal Desk", "desk", "Desk <>", "desk@", "a@desk.example, b@desk.example"):
        with pytest.raises(CommandError, match="Problems found: 1"):
            call_command("doctor")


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
