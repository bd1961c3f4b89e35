from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from orders.admin import order_filters, order_list
from orders.admin.orders import OrderAdmin
from orders.models import Check, OrderState
from orders.reporting.holds import CAUSES
from orders.review.signing import sign_off
from rulebook.engine.notes import TEMPLATES
from tests.builders import a_draft, a_line
from tests.desk import (
    EARLIER,
    MISREAD,
    OVERPRICED,
    VAGUE,
    correct,
    listed,
    person,
    seen,
    state_of,
    store,
    store_agreement,
    store_all,
)

pytestmark = pytest.mark.django_db

LIST = "/admin/orders/orderstate/"


@pytest.fixture(autouse=True)
def _four_orders(client, ana):
    client.force_login(ana)
    store_agreement()
    store(number="pass")
    store(VAGUE, number="held")
    store(OVERPRICED, replace(a_line(number=2), extended=Decimal("541.31")), number="cancels")
    store(MISREAD, number="under")


def act(client, action, states, query="", **fields):
    shown = {f"check-{state.id}": state.current_check_id for state in states}
    ticked = {"action": action, "index": 0, "_selected_action": [state.id for state in states]}
    return client.post(LIST + query, ticked | shown | fields, follow=True)


def test_the_most_money_comes_first_even_if_it_is_under_or_cancels(client):
    assert listed(client) == ["cancels", "under", "held", "pass"]
    assert listed(client, o="gross") == ["pass", "held", "under", "cancels"]
    assert listed(client, o="-number") == ["under", "pass", "held", "cancels"]
    assert listed(client, o="words") == listed(client, o="-") == listed(client)


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ({"status": "held"}, ["held"]),
        ({"result": "PASS", "status": "", "q": ""}, ["pass"]),
        ({"result": "EXTENDED-AMOUNT-WRONG"}, ["cancels"]),
        ({"result": "UNIT-PRICE-NOT-CONTRACTED"}, ["cancels"]),
        ({"result": "REPRICE", "age": "0-1", "assignee": ":nobody", "q": "und"}, ["under"]),
        ({"age": "2-7"}, []),
        ({"assignee": ":me"}, []),
        ({"status": "\0"}, []),
    ],
)
def test_filters(client, query, numbers):
    assert listed(client, **query) == numbers


def test_only_the_lists_own_filters_are_taken(client):
    assert client.get(LIST, {"number__regex": "("}).status_code == 400
    forged = {"_changelist_filters": "number__regex=("}
    assert client.get(f"{LIST}next/", forged).status_code == 302


def test_the_count_stops_a_few_pages_ahead_and_every_page_can_be_reached(client, monkeypatch):
    monkeypatch.setattr(OrderAdmin, "list_per_page", 1)
    store_all([a_draft(number=f"AO-{n}") for n in range(6)])
    assert "1–1 of more than 5" in client.get(LIST).text
    assert "10–10 of 10" in client.get(LIST, {"p": 10}).text
    assert client.get(LIST, {"p": "9" * 30}, follow=True).status_code == 200


def test_pages_make_the_same_queries_however_many_orders_there_are(client):
    page = reverse("admin:orders_orderstate_change", args=[state_of("under").id])

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {client.get(each).status_code for each in (LIST, f"{LIST}?q=harrow", page, "/admin/")} == {200}
        return len(captured)

    few = queries()
    store_all([a_draft(OVERPRICED, number=f"AO-{n}", raised_by=f"Seller {n}") for n in range(60)])
    assert queries() == few


def test_bulk_sign_off_says_what_it_left(client):
    page = act(client, "sign_off_clean_orders", OrderState.objects.all()).text
    assert "Signed off 1 order." in page
    assert "Left 3 orders: held is not a PASS." in page
    assert listed(client, status="signed") == ["pass"]


def test_selecting_across_pages_signs_nothing_that_was_not_shown(client):
    act(client, "sign_off_clean_orders", [state_of("held")], select_across=1)
    assert listed(client, status="signed") == []


def test_assigning_in_bulk(client):
    states = [state_of("held"), state_of("under")]
    act(client, "assign_orders", states, assignee="ana")
    assert listed(client, assignee=":me") == ["under", "held"]
    assert "Only a lead" in act(client, "assign_orders", states, assignee=person("cy").username).text


def test_recheck_makes_a_check_only_where_inputs_changed_and_leaves_signed_orders(client, ana):
    sign_off(**seen(state_of("pass")), user=ana, agrees=True)
    assert "3 orders against today&#x27;s records: 0 got" in act(client, "recheck", OrderState.objects.all()).text
    store_agreement(core="199.00")  # its job waits for a commit that never comes
    assert "3 got a new check" in act(client, "recheck", OrderState.objects.all()).text
    assert Check.objects.filter(cause="recheck", recorded_by="ana").count() == 3
    assert state_of("pass").status == "signed"


def test_an_auditor_has_no_actions(client):
    client.force_login(person("aud", "auditor"))
    assert "_selected_action" not in client.get(LIST).text
    assert act(client, "sign_off_clean_orders", [state_of("pass")]).status_code == 403


def tabs(client, **query):
    return {tab.label: tab.orders for tab in client.get(LIST, query).context["tabs"] if tab.orders != "0"}


def test_the_tabs_count_what_the_search_and_the_other_filters_find(client, ana, monkeypatch):
    sign_off(**seen(state_of("under")), user=ana, agrees=True)
    assert tabs(client, status="held") == {"All": "4", "To review": "3", "Held": "1", "Signed off": "1"}
    assert tabs(client, status="held", q="und") == {"All": "1", "Signed off": "1"}
    assert tabs(client, status="signed", result="REPRICE") == {"All": "2", "To review": "1", "Signed off": "1"}
    monkeypatch.setattr(order_list, "MOST_COUNTED_FOR_TABS", 2)
    assert tabs(client, q="harrow")["All"] == "3+"


@pytest.mark.parametrize(
    ("action", "done"), [("sign_off_clean_orders", "Signed off 0"), ("assign_orders", "Assigned 0")]
)
def test_a_ticked_order_that_has_left_the_tab_is_named_with_who_signed_it(client, ben, action, done):
    ticked = state_of("pass")
    sign_off(**seen(ticked), user=ben, agrees=True)
    (message,) = act(client, action, [ticked], "?status=to-review", assignee="ana").context["messages"]
    assert message.tags == "warning" and message.message.startswith(done)
    assert "ben has already signed off this check of pass." in message.message


def test_nothing_is_done_with_no_tick_or_no_action(client):
    assert "Tick at least one" in act(client, "sign_off_clean_orders", []).text
    assert "Tick at least one" in act(client, "", [state_of("pass")]).text


@pytest.mark.parametrize("few", [0, 2000])
def test_the_corrected_and_waiting_filters(client, ana, monkeypatch, few):
    monkeypatch.setattr(order_filters, "TOO_MANY_TO_SORT", few)
    correct(state_of("held"), ana, start=EARLIER)
    sign_off(**seen(correct(state_of("under"), ana, start=EARLIER)), user=ana, agrees=True)
    assert listed(client, status="corrected") == ["held"]
    assert listed(client, age="0-1") == ["cancels", "held", "pass"]


def test_the_holds_page_gives_every_cause_its_orders_and_next_step(client):
    store(a_line(sku="OTHER"), number="unlisted")
    page = client.get("/admin/holds/").text
    assert "The SKU is not on record" in page and "Load its row of the schedule" in page
    assert (listed(client, hold="held-sku"), listed(client, hold="held-start")) == (["unlisted"], ["held"])
    assert listed(client, hold="held-total") == []


def test_every_hold_has_a_cause_and_a_next_step():
    assert {code for code in TEMPLATES if code.startswith("held-")} <= CAUSES.keys()
