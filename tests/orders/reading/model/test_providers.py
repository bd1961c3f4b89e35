"""Where providers differ, and replies that arrive whole and are of no use."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from orders.models import ModelCall, OrderState
from orders.reading import get_reader
from orders.reading.base import OrderToRead
from rulebook.engine.readings import SILENCE
from tests.builders import a_draft, a_line, an_order
from tests.desk import store_all
from tests.model_server import Reply, error, reading, readings, silence
from tests.orders.reading.model.test_calls import read, subjects


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(""), "the reply holds no answer"),
        (Reply("I am sorry, but I do not follow."), "the reply holds no answer"),
        (Reply("{}"), "the reply holds no answer"),
        (readings(), "the reply leaves this line out"),
        (readings({"line": 1}), "the answer for this line is incomplete or malformed"),
        (readings(reading(7)), "the reply names a line that was not asked about"),
    ],
)
def test_a_useless_reply_is_a_failure_and_is_never_reused(either_server, reply, problem):
    either_server.script(reply)
    assert read()[0].kind.detail == problem
    assert list(ModelCall.objects.values_list("outcome", "problem")) == [("unusable", problem)]
    assert get_reader("model").estimate(subjects(1)).calls == 1
    assert (read(), read(), len(either_server.received)) == ([SILENCE], [SILENCE], 2)


def test_a_useless_reply_that_0_1_0_called_answered_is_asked_for_again(server):
    server.script(Reply("Hello."))
    read()
    call = ModelCall.objects.get()
    call.outcome, call.problem = "answered", ""
    call.seal = call.expected_seal()
    call.save()
    assert get_reader("model").estimate(subjects(1)).calls == 1
    assert read() == [SILENCE]


def test_store_can_be_left_out_for_a_server_that_refuses_it(server, settings):
    refusal = error(400, message='Invalid JSON payload received. Unknown name "store": Cannot find field.')
    server.default = lambda received: refusal if "store" in received.body else silence(received)
    assert read()[0].kind.detail.endswith("set COTERM_SEND_STORE to false")
    settings.COTERM_SEND_STORE = False
    assert read() == [SILENCE]


def test_tokens_written_to_the_cache_are_priced(server, settings):
    settings.COTERM_RATE_CARD = "input=3,cached=0.3,cache_write=6,output=15"
    details = {"cached_tokens": 100, "cache_write_tokens": 300}
    usage = {"prompt_tokens": 500, "completion_tokens": 80, "prompt_tokens_details": details}
    choice = {"message": {"content": readings(reading(1)).text}, "finish_reason": "stop"}
    server.script(Reply(raw=json.dumps({"choices": [choice], "usage": usage}).encode()))
    read()
    call = ModelCall.objects.get()
    assert (call.cache_write_tokens, call.cost) == (300, Decimal("0.00333"))  # 300 + 30 + 1,800 + 1,200 millionths


@pytest.mark.parametrize(("status", "header", "calls"), [(400, "true", 2), (503, "false", 1), (429, "maybe", 2)])
def test_x_should_retry_outranks_the_status(either_server, status, header, calls):
    either_server.script(error(status, headers={"x-should-retry": header}))
    read()
    assert len(either_server.received) == calls


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
        error(400, "invalid_request_error", "input length and `max_tokens` exceed context limit: 9000 + 2048 > 8192"),
        error(400, "BadRequestError", "This model's maximum context length is 4096 tokens."),
        error(400, "INVALID_ARGUMENT", "The input token count (9000) exceeds the maximum number of tokens allowed."),
        error(500, "server_error", "the request exceeds the available context size, try increasing it"),
        error(400, "context_length_exceeded"),
        error(413),
    ],
)
def test_a_prompt_that_is_too_long_is_named_as_such(either_server, refusal):
    either_server.script(refusal)
    assert read()[0].kind.detail == "the prompt is too large for the model; lower COTERM_CONTEXT_TOKENS"
    assert len(either_server.received) == 1


def test_an_undated_line_is_sent_with_no_start(server):
    line = replace(a_line(narrative="Onboarding"), service_start=None, coterm_end=None)
    assert get_reader("model").read_orders([OrderToRead(an_order(line))]) == [[SILENCE]]
    assert server.received[0].lines[0]["start"] is None


def test_orders_and_calls_link_both_ways_even_when_a_call_is_shared(server, admin_client):
    store_all([a_draft(a_line(narrative="Quote 1"), number=number) for number in ("A-1", "<b>2")], get_reader("model"))
    calls = reverse("admin:orders_modelcall_changelist")
    call_url = reverse("admin:orders_modelcall_change", args=[ModelCall.objects.get().id])
    page = admin_client.get(call_url).text
    assert "<b>2" not in page
    for state in OrderState.objects.all():
        order_url = reverse("admin:orders_orderstate_change", args=[state.id])
        assert f'href="{order_url}"' in page
        assert f'href="{calls}?q=' in admin_client.get(order_url).text
        assert call_url in admin_client.get(calls, {"q": state.number}).text
    assert call_url not in admin_client.get(calls, {"q": "A-3"}).text
