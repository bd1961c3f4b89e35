import json
import logging
import threading
import time
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.http import http_date

from orders.models import CallClaim, DailyCalls, ModelCall
from orders.reading import get_reader
from orders.reading.base import OrderToRead
from orders.reading.model import calls, ledger
from orders.reading.model.buying import Buy, buying
from rulebook.engine.readings import SILENCE, Doubt
from tests.builders import a_line, an_order
from tests.installations import wait_until
from tests.model_server import KEY, ModelServer, Reply, error, reading, readings, silence


def subjects(count):
    return [OrderToRead(an_order(a_line(narrative=f"Quote {n}"), number=f"AO-{n}")) for n in range(count)]


def read(count=1):
    return [each[0] for each in get_reader("model").read_orders(subjects(count))]


def test_the_openai_request(server, settings):
    read()
    settings.COTERM_TEMPERATURE, settings.COTERM_MAX_TOKENS_FIELD = "0", "max_tokens"
    read()
    usual, local = server.received
    assert (usual.path, usual.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(usual.body) == {"model", "messages", "response_format", "max_completion_tokens", "store"}
    assert (usual.body["store"], usual.body["response_format"]["json_schema"]["strict"]) == (False, True)
    lines = usual.body["response_format"]["json_schema"]["schema"]["properties"]["lines"]
    assert (lines["minItems"], lines["maxItems"]) == (1, 1)
    assert (local.body["temperature"], local.body["max_tokens"]) == (0, 2048)
    assert "max_completion_tokens" not in local.body


def test_the_anthropic_request(server, settings):
    settings.COTERM_PROVIDER, settings.COTERM_TEMPERATURE = "anthropic", "0"
    read()
    [sent] = server.received
    assert (sent.path, sent.headers["anthropic-version"]) == ("/v1/messages", "2026-10-21")
    assert set(sent.body) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert sent.body["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert sent.body["output_config"]["format"]["schema"]["required"] == ["lines"]
    assert "maxItems" not in sent.text


def test_a_call_is_recorded_with_its_tokens_and_cost(either_server, settings):
    settings.COTERM_RATE_CARD = "input=3, cached=0.3, output=15"
    read()
    call = ModelCall.objects.get()
    assert (call.input_tokens, call.cached_tokens, call.output_tokens) == (500, 200, 80)
    assert call.cost == Decimal("0.00216")  # 300 x 3 + 200 x 0.3 + 80 x 15 millionths
    assert (call.request, call.reply) == (either_server.received[0].text, readings(reading(1)).text)
    assert (call.order, call.served_model, call.request_id) == ("AO-0", "scripted", "req-1")


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": "many"}, {"prompt_tokens": 10**30}, []])
def test_unreported_usage_is_unknown_and_not_zero(server, settings, usage):
    settings.COTERM_RATE_CARD = "input=3,output=15"
    choice = {"message": {"content": readings(reading(1)).text}, "finish_reason": "stop"}
    server.script(Reply(raw=json.dumps({"choices": [choice], "usage": usage}).encode()))
    assert read() == [SILENCE]
    assert list(ModelCall.objects.values_list("input_tokens", "cost")) == [(None, None)]


@pytest.mark.parametrize("failure", [*map(error, (408, 409, 429, 500, 502, 503, 529)), Reply(hang_up=True)])
def test_a_transient_failure_is_retried_and_each_attempt_is_counted(either_server, failure):
    either_server.script(failure)
    assert read() == [SILENCE]
    assert [call.outcome for call in ModelCall.objects.order_by("id")] == ["transient-error", "answered"]
    assert ledger.calls_today() == 2


@pytest.mark.parametrize(
    "failure",
    [
        *map(error, (400, 401, 402, 403, 404, 413, 422)),
        error(429, "insufficient_quota"),
        error(429, "organization_spend_limit_exceeded"),
        error(500, "exceed_context_size_error"),
        Reply("x" * 300_000),
        *(Reply(raw=body) for body in (b"", b"[]", b'{"choices": []}', b'{"content": 3}', b"\xff\x00", b"[" * 9999)),
    ],
)
def test_a_final_failure_is_not_retried(either_server, failure):
    either_server.script(failure)
    assert read()[0].start.doubt is Doubt.MODEL_FAILED
    assert len(either_server.received) == 1


def test_retries_end_and_a_later_run_tries_again(server, settings):
    settings.COTERM_MAX_RETRIES = 2
    server.script(*[error(503)] * 3)
    assert read()[0].kind.detail == "the provider answered HTTP 503"
    assert len(server.received) == 3
    assert read() == [SILENCE]


@pytest.mark.parametrize("slow", [readings(reading(1), delay=2), readings(reading(1), drip=0.1)])
def test_a_slow_reply_times_out(server, settings, slow):
    settings.COTERM_TIMEOUT_SECONDS, settings.COTERM_MAX_RETRIES = 0.3, 0
    server.script(slow)
    assert read()[0].kind.detail == "the call timed out"


def test_a_reply_shorter_than_it_claims_is_a_failure(server, settings):
    settings.COTERM_MAX_RETRIES = 0
    server.script(readings(reading(1), headers={"Content-Length": 9999, "Connection": "close"}))
    assert read()[0].kind.detail == "the connection to the provider failed"


@pytest.mark.parametrize("headers", [{"Retry-After": "0.3"}, {"retry-after-ms": "300", "Retry-After": "9999"}])
def test_retry_after_pauses_every_request(server, settings, headers):
    settings.COTERM_MODEL_CONCURRENCY = 1
    server.script(error(429, headers=headers))
    assert read(2) == [SILENCE] * 2
    assert server.received[1].at - server.received[0].at >= 0.29


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_pause_is_left_for_later_and_not_slept_through(server, settings, as_date):
    settings.COTERM_MODEL_CONCURRENCY = 1
    server.script(error(429, headers={"Retry-After": http_date(time.time() + 3600) if as_date else "3600"}))
    assert [(each.kind.doubt, each.kind.detail) for each in read(2)] == [(Doubt.MODEL_PENDING, calls.ASKED_TO_WAIT)] * 2
    assert read()[0].kind.detail == calls.ASKED_TO_WAIT
    assert len(server.received) == 1
    assert timedelta(minutes=55) < ledger.next_opening() - timezone.now() <= timedelta(hours=1)


def test_the_key_is_not_kept_logged_or_sent_after_a_redirect(either_server, caplog):
    caplog.set_level(logging.DEBUG)
    with ModelServer() as elsewhere:
        either_server.script(
            error(307, headers={"Location": f"{elsewhere.url}/chat/completions"}),
            error(401, message=f"Incorrect key {KEY[:12]}***"),
            error(400, message=f"Bad header Bearer {KEY}", headers={"request-id": KEY}),
            Reply(f"Your key is {KEY}\0"),
        )
        results = read(4)
    assert elsewhere.received == []
    assert all(each.kind.doubt is Doubt.MODEL_FAILED for each in results)
    assert KEY[:12] not in f"{results} {list(ModelCall.objects.values())} {caplog.text} {get_reader('model').config}"


def test_an_identical_request_is_bought_once(server):
    twins = [OrderToRead(an_order(a_line(narrative="Quote 1"), number=number)) for number in ("AO-1", "AO-2")]
    for _ in range(2):
        assert get_reader("model").read_orders(twins) == [[SILENCE]] * 2
    assert len(server.received) == ledger.calls_today() == 1


def test_a_reply_altered_in_the_database_is_not_believed(server):
    server.script(readings(reading(1, "new-product", "Quote")), readings(reading(1, "new-product", "Quote")))
    read()
    ModelCall.objects.update(reply=readings(reading(1)).text)
    assert read()[0].kind.value == "new-product"


def test_the_claim_of_a_dead_worker_runs_out(server):
    with buying(Buy.NEVER):
        digest = get_reader("model").consult(subjects(1))[0].exchanges[0].request.digest
    began = time.monotonic()
    CallClaim.objects.create(digest=digest, holder="dead", expires_at=timezone.now() + timedelta(seconds=0.3))
    assert read() == [SILENCE]
    assert server.received[0].at - began >= 0.29
    assert not CallClaim.objects.exists()


def test_the_cap_stops_a_batch_and_starts_afresh_each_day(server, settings):
    settings.COTERM_MAX_CALLS_PER_DAY = 3
    DailyCalls.objects.create(day=timezone.localdate() - timedelta(days=1), calls=3)
    assert [each.kind.detail for each in read(5)] == [""] * 3 + [calls.CAP_REACHED] * 2
    assert len(server.received) == 3


def test_calls_go_out_together_up_to_the_setting(server, settings):
    settings.COTERM_MODEL_CONCURRENCY = 3
    together = threading.Barrier(3, timeout=20)
    server.default = lambda received: (together.wait(), silence(received))[1]
    assert read(9) == [SILENCE] * 9
    assert server.most_at_once == 3


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("cap", "bought"), [(100, 12), (7, 7)])
def test_workers_share_the_cap_and_buy_nothing_twice(server, settings, cap, bought):
    settings.COTERM_MAX_CALLS_PER_DAY = cap
    server.default = lambda received: silence(received, delay=0.05)
    results = []

    def work():
        results.append(read(12))
        connection.close()

    workers = [threading.Thread(target=work) for _ in range(4)]
    for each in workers:
        each.start()
    for each in workers:
        each.join()
    assert [each.count(SILENCE) for each in results] == [bought] * 4
    assert len(server.received) == len({each.text for each in server.received}) == bought


def test_the_next_round_goes_out_while_the_database_is_busy(server, settings, monkeypatch):
    settings.COTERM_MODEL_CONCURRENCY, record = 2, ledger.record

    def after_the_next_round(*arguments):
        wait_until(lambda: len(server.received) == 4, "the next round is out")
        record(*arguments)

    monkeypatch.setattr(ledger, "record", after_the_next_round)
    assert read(4) == [SILENCE] * 4 and server.most_at_once <= 2


def test_a_call_that_was_claimed_ahead_heeds_a_pause_and_is_not_counted(server, settings):
    settings.COTERM_MODEL_CONCURRENCY = 1
    server.script(error(429, headers={"Retry-After": "600"}))
    assert {each.kind.doubt for each in read(3)} == {Doubt.MODEL_PENDING}
    assert (len(server.received), DailyCalls.objects.get().calls, CallClaim.objects.count()) == (1, 1, 0)
