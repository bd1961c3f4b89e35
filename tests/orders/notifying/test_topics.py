from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import NoticeCursor, OrderState, WaitingNotice
from orders.notifying import following
from orders.reporting.workings import Workings
from orders.review.assigning import assign
from orders.review.disputes import move_dispute
from rulebook.cap import classify_sentence
from rulebook.trail import actions
from rulebook.trail.chain import record
from tests.builders import a_draft
from tests.desk import MISREAD, OVERPRICED, PRINTED_START, correct, seen, store, store_all
from tests.orders.notifying.conftest import send


def hand(people, assignee, *states, by="lee"):
    assign(seen={state.number: state.current_check_id for state in states}, user=people[by], assignee=assignee)


def beyond_the_cap(text):
    sentences = [line for line in text.splitlines() if line and not line.startswith(("http", ">"))]
    return [each for each in sentences if classify_sentence(each) != "none"]


def test_nothing_is_queued_until_a_channel_is_configured(people):
    hand(people, "ana", store())
    assert "Nothing is sent" in send("--now")
    assert not NoticeCursor.objects.exists() and not WaitingNotice.objects.exists()


def test_a_new_channel_is_not_sent_the_desks_history(people, mailbox, monkeypatch):
    hand(people, "ana", store())
    monkeypatch.setattr(following, "FIRST_LOOK_BACK", timedelta(0))
    send()
    assert mailbox.subjects == []


def test_an_assignment_is_told_once_and_not_to_whoever_made_it(people, mailbox, chat):
    first, second, own, moved = (store(OVERPRICED, number=f"AO-{n}") for n in range(4))
    hand(people, "ana", first, second, moved)
    hand(people, "", moved)
    hand(people, "ben", own, by="ben")
    assert [send(), send()] == ["Notices sent: 2.\n", "Notices sent: 0.\n"]
    assert mailbox.subjects == [("ana@desk.example", "2 orders assigned to ana")]
    assert "REPRICE, 28.49 USD at issue" in mailbox.last_text and "http://127.0.0.1:8000/admin/" in mailbox.last_text
    assert [each["message"].splitlines()[0] for each in chat.received] == ["2 orders assigned to ana"]


def test_a_second_reviewer_is_sought_among_the_others(people, mailbox):
    state = store(MISREAD, raised_by="Lee")
    send()
    correct(state, people["ana"], start=PRINTED_START)
    send()
    assert mailbox.subjects == [("ben@desk.example", "Order AO-1 waiting for a second reviewer")]
    assert beyond_the_cap(mailbox.last_text) == []


def test_an_import_of_400_orders_is_one_notice(people, mailbox, chat, settings, monkeypatch):
    settings.COTERM_NOTICES = ["imported"]
    for batch in (range(200), range(200, 400)):
        store_all([a_draft(OVERPRICED, number=f"AO-{n}", agreement=f"MSA-{n}") for n in batch])
        send()
    assert mailbox.subjects == []
    monkeypatch.setattr(following, "QUIET", timedelta(0))
    send()
    assert mailbox.subjects == [("lee@desk.example", "400 orders received")] and len(chat.received) == 1
    assert "400 REPRICE." in mailbox.last_text and "and 390 more" in mailbox.last_text


def test_an_import_counts_a_held_reprice_as_both(people, mailbox, settings):
    settings.COTERM_NOTICES = ["imported"]
    store_all([a_draft(OVERPRICED, number=f"AO-{n}", agreement=f"MSA-{n}") for n in range(3)])
    OrderState.objects.filter(number="AO-0").update(held=True)
    send("--now")
    assert "2 REPRICE, 1 REPRICE and held." in mailbox.last_text


def test_the_digest_comes_once_a_day_from_its_hour(people, mailbox, settings, monkeypatch):
    settings.COTERM_NOTICES, settings.COTERM_DIGEST_HOUR = ["digest"], 8
    hand(people, "ana", store(OVERPRICED))
    midnight, sent = timezone.localtime().replace(hour=0, minute=0) + timedelta(days=1), []
    following.queue_notices()
    WaitingNotice.objects.all().delete()
    for hours in (7, 8, 9, 23, 31, 33):
        monkeypatch.setattr(timezone, "now", lambda hours=hours: midnight + timedelta(hours=hours))
        send()
        sent.append(len(mailbox.received))
    assert sent == [0, 3, 3, 3, 3, 6]
    assert mailbox.subjects[0] == ("ana@desk.example", "Daily digest: 1 order to review")
    assert "Assigned to you: 1" in mailbox.received[0][1].get_content() and "Assigned" not in mailbox.last_text


def test_leads_hear_of_a_failed_sync_and_a_breach(people, mailbox):
    record(actions.SYNC_FAILED, actor="system", data={"problem": "The allowance is spent."})
    breach = {"title": "Holds", "sentence": "Half of the lines are held.", "advice": "Run it.", "path": "/admin/holds/"}
    record(actions.GUARDRAIL_BREACHED, actor="system", subject="guardrail:holds", data=breach)
    send()
    assert mailbox.subjects == [
        ("lee@desk.example", "The Salesforce sync failed"),
        ("lee@desk.example", "Breached on the board: Holds"),
    ]
    assert "Half of the lines are held." in mailbox.last_text and "8000/admin/holds/" in mailbox.last_text


@pytest.mark.parametrize(
    ("domains", "seller", "expected"),
    [
        ([], "Sam <sam@desk.example>", []),
        (["desk.example"], "Sam <sam@desk.example>", [("sam@desk.example", "Note on order AO-1")]),
        (["desk.example"], "Ben", [("ben@desk.example", "Note on order AO-1")]),
        (["desk.example"], "sam@customer.example", [("ana@desk.example", "The note on order AO-1 was not sent")]),
    ],
)
def test_the_sellers_note_goes_only_to_the_desks_domains(people, mailbox, chat, settings, domains, seller, expected):
    settings.COTERM_SELLER_DOMAINS = domains
    state = store(OVERPRICED, raised_by=seller)
    move_dispute(**seen(state), user=people["ana"], stage="returned", comment="Reprice it to 569.80.")
    send()
    assert mailbox.subjects == expected and chat.received == []
    if expected and expected[0][1].startswith("Note"):
        assert "28.49 USD overcharged" in mailbox.last_text and "569.80" not in mailbox.last_text
        before, explanation, after = mailbox.last_text.partition(Workings(state.current_check).lines[0].why)
        assert explanation and beyond_the_cap(before + after) == []  # the explanation is the order page's own


def test_a_comment_within_the_cap_goes_with_the_note(people, mailbox, settings):
    settings.COTERM_SELLER_DOMAINS, comment = ["desk.example"], "The unit price is not the one in the schedule."
    move_dispute(**seen(store(OVERPRICED, raised_by="Ben")), user=people["ana"], stage="returned", comment=comment)
    send()
    assert f'ana wrote: "{comment}"' in mailbox.last_text
