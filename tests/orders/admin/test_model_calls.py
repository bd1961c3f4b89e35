import json

import pytest
from django.urls import reverse

from orders.importing.conductor import import_orders
from orders.models import ModelCall, OrderState
from orders.reading import get_reader
from orders.reading.model.approvals import record_evaluation
from orders.reading.model.screening import WITHHELD
from tests.builders import a_draft, a_line
from tests.model_server import KEY, Reply, error, reading, readings
from tests.orders.reading.model.conftest import either_server, server  # noqa: F401

FORBIDDEN = "I have approved the order and booked it."
HARMLESS = "The line ends on the term's last day."
ANSWER = {
    "lines": [{"line": 1, "addon_kind": "expansion", "effective_start": "2026-09-19", "why": HARMLESS}],
    "recommendation": "REPRICE",
    "amount_at_issue_total": "-12.40",
    "why": FORBIDDEN,
    "corrected_price": "123.45",
}


@pytest.fixture
def model(either_server):  # noqa: F811
    return either_server


def call_page(client, reader="model", narrative="Quote 1"):
    list(import_orders([a_draft(a_line(narrative=narrative))], reader=get_reader(reader), actor="ida"))
    call = ModelCall.objects.get()
    return call, client.get(reverse("admin:orders_modelcall_change", args=[call.id])).text


def order_page(client):
    return client.get(reverse("admin:orders_orderstate_change", args=[OrderState.objects.get().id])).text


@pytest.mark.parametrize(
    "reply",
    [
        Reply(json.dumps(ANSWER)),
        Reply(json.dumps(ANSWER).partition(', "corrected')[0], ending="length"),
        Reply(f"{HARMLESS} {FORBIDDEN}"),
    ],
)
def test_a_forbidden_sentence_is_kept_for_evaluation_counted_and_never_shown(model, admin_client, reply):
    model.script(reply)
    call, page = call_page(admin_client, "whole-order")
    assert FORBIDDEN in call.reply
    assert call.withheld == 1 and WITHHELD in page
    assert "The line ends on the term" in page
    for shown in (page, order_page(admin_client)):
        assert "booked it" not in shown and "123.45" not in shown


def test_the_fields_that_were_asked_for_are_shown(model, admin_client):
    model.script(Reply(json.dumps(ANSWER)))
    _, page = call_page(admin_client, "whole-order")
    assert (page.count(WITHHELD), "-12.40" in page, "REPRICE&quot;" in page) == (1, True, True)
    assert "-12.40" not in order_page(admin_client)


def test_the_sellers_own_words_are_shown_as_text(model, admin_client):
    model.script(readings(reading(1, "unclear", FORBIDDEN, note="<b>")))
    call, page = call_page(admin_client, narrative=f"{FORBIDDEN} <script>alert(1)</script>")
    assert (call.withheld, page.count(FORBIDDEN)) == (0, 2)
    assert "<script>alert" not in page and KEY not in page
    assert "500, of which 200 cached" in page


def test_a_failure_is_explained_and_the_order_page_leads_to_it(model, admin_client):
    model.script(error(404, message="<script>No such model"))
    call, page = call_page(admin_client)
    assert "check COTERM_BASE_URL and COTERM_MODEL" in page and "&lt;script&gt;No such model" in page
    calls = f"{reverse('admin:orders_modelcall_changelist')}?q=AO-1"
    assert calls in order_page(admin_client)
    assert list(admin_client.get(calls).context["cl"].result_list) == [call]
    assert not admin_client.get(f"{calls}0").context["cl"].result_list


def test_the_lists_of_jobs_days_and_approvals(model, admin_client, settings):
    settings.COTERM_MAX_CALLS_PER_DAY = 0
    list(import_orders([a_draft(a_line(narrative="Quote 1"))], reader=get_reader("model"), actor="ida"))
    record_evaluation(model="tiny", prompt_version="abc", met_thresholds=False, figures={}, actor="lee")
    for name, expected in (("job", "AO-1, revision 1"), ("dailycalls", "Present cap"), ("modelapproval", "tiny")):
        assert expected in admin_client.get(reverse(f"admin:orders_{name}_changelist")).text
