from datetime import UTC, datetime

import pytest
from django.utils import timezone

from orders.review.disputes import add_comment
from orders.review.signing import sign_off
from tests.desk import person, seen, store

pytestmark = pytest.mark.django_db
EVENTS = "/admin/rulebook/event/"


@pytest.fixture(autouse=True)
def _two_days_work(client, monkeypatch):
    def on(day):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2090, 3, day, 23, 30, tzinfo=UTC))

    ana, state = person("ana", first_name="Ana", last_name="de Vries"), store()
    on(1)
    add_comment(**seen(state), user=ana, text="Looking.")
    on(2)
    sign_off(**seen(state), user=ana, agrees=True)
    client.force_login(person("aud", "auditor"))


def actions(client, **query):
    return [event.action for event in client.get(EVENTS, query).context["cl"].result_list]


@pytest.mark.parametrize("name", ["ana", "ANA", "Ana de Vries"])
def test_a_search_for_a_reviewer_finds_what_they_did_and_their_account(client, name):
    assert actions(client, q=name) == ["order.signed", "order.commented", "role.granted", "user.created"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"from": "2090-03-02"}, ["order.signed"]),
        ({"to": "2090-03-01"}, ["order.commented"]),
        ({"from": "2090-03-01", "to": "9999-12-31"}, ["order.signed", "order.commented"]),
        ({"action": "order.signed", "q": "AO-1"}, ["order.signed"]),
        ({"from": "2090-03-03"}, []),
        ({"from": "March"}, []),
        ({"action": "\0"}, []),
    ],
)
def test_filters_by_actor_action_and_date(client, query, found):
    assert actions(client, actor="ana", **query) == found


def test_events_are_in_plain_words_on_the_page_and_in_its_export(client):
    assert "Signed off, agreeing with PASS" in client.get(EVENTS).text
    assert b"Signed off, agreeing with PASS" in client.get("/admin/export/rulebook/event.csv?actor=ana").getvalue()
