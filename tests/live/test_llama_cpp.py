"""The three model readers against a real llama.cpp server. It proves the protocol, and prints what was measured."""

import os
from contextlib import suppress

import pytest
import requests
from django.core.management import call_command

from evaluations.models import GoldLabel
from orders.importing.conductor import import_orders, stored_drafts
from orders.models import Job, ModelCall, OrderState
from orders.reading import get_reader
from orders.reading.base import OrderToRead
from orders.reading.model.buying import Buy, buying
from rulebook.engine.judge import judge_order
from rulebook.lookup import stored_records
from tests.installations import free_port, running, wait_until

pytestmark = [pytest.mark.live, pytest.mark.django_db(transaction=True)]
READERS = ("model", "cascade", "whole-order")
ORDERS = int(os.environ.get("COTERM_TEST_LIVE_ORDERS") or 6)


def served_model(url):
    with suppress(requests.ConnectionError):
        listed = requests.get(f"{url}/models", timeout=30)
        return listed.ok and listed.json()["data"][0]["id"]


@pytest.fixture
def url(tmp_path):
    if given := os.environ.get("COTERM_TEST_MODEL_URL"):
        assert served_model(given), f"no model is served at {given}"
        yield given
        return
    weights, port = os.environ.get("COTERM_TEST_GGUF"), free_port()
    assert weights, "pass MODEL_URL=http://127.0.0.1:8080/v1, or GGUF=path/to/model.gguf"
    command = ["llama-server", "-m", weights, "-c", 8192, "-np", 1]
    command += ["--alias", os.path.basename(weights), "--host", "127.0.0.1", "--port", port]
    address, log = f"http://127.0.0.1:{port}/v1", tmp_path / "llama.log"
    with running(command, os.environ, log) as server:
        wait_until(lambda: server.poll() is not None or served_model(address), "the model is loaded")
        assert server.poll() is None, log.read_text()
        yield address


def measured(name, subjects):
    with buying(Buy.ALWAYS):  # or the cascade could ride on a reply that `model` bought
        consulted = get_reader(name).consult(subjects)
    exchanges = [exchange for each in consulted for exchange in each.exchanges]
    for exchange in exchanges:
        call = exchange.call
        assert call.outcome in ModelCall.BOUGHT, call.problem
        assert 0 < call.input_tokens <= exchange.request.prompt.estimated_tokens
        assert call.output_tokens > 0
    gold = {(label.order, label.line): label.verdict for label in GoldLabel.in_force()}
    lines = []
    for subject, each in zip(subjects, consulted, strict=True):
        for line, reading in zip(subject.order.lines, each.readings, strict=True):
            assert reading.kind.quote in line.narrative and reading.start.quote in line.narrative
        for exchange, answer in zip(each.exchanges, each.answers, strict=True):
            assert answer or exchange.call.outcome == "cut-off", "the server did not enforce the schema"
        found = judge_order(subject.order, subject.stored, each.readings)
        lines += [(line.verdict, gold[found.number, line.line.number]) for line in found.lines]
    calls = [exchange.call for exchange in exchanges]
    return {
        "calls": len(calls),
        "cut off": sum(call.outcome == "cut-off" for call in calls),
        "tokens in": sum(call.input_tokens for call in calls),
        "cached": sum(call.cached_tokens for call in calls),
        "tokens out": sum(call.output_tokens for call in calls),
        "lines right": sum(verdict == right for verdict, right in lines),
        "held": sum(verdict is None for verdict, _ in lines),
        "wrong": sum(verdict not in (None, right) for verdict, right in lines),
    }


@pytest.fixture
def sample(url, settings):
    settings.COTERM_BASE_URL, settings.COTERM_MODEL, settings.COTERM_TEMPERATURE = url, served_model(url), "0"
    settings.COTERM_MODEL_CONCURRENCY, settings.COTERM_TIMEOUT_SECONDS = 1, 1800
    settings.COTERM_MAX_OUTPUT_TOKENS = 1024
    call_command("loaddata", "sample")
    return list(stored_drafts(OrderState.objects.all()))


def to_read(drafts):
    records = stored_records([draft.order for draft in drafts])
    return [OrderToRead(each.order, record, each.source_text) for each, record in zip(drafts, records, strict=True)]


def test_the_prompts_for_every_sample_order_by_the_servers_tokenizer(url, sample, capsys):
    tokens = {}
    for name in READERS:
        with buying(Buy.NEVER):
            consulted = get_reader(name).consult(to_read(sample))
        sent = [exchange.request for each in consulted for exchange in each.exchanges]
        text = "\n".join(each.prompt.system + each.prompt.user for each in sent)
        counted = requests.post(f"{url.removesuffix('/v1')}/tokenize", json={"content": text}, timeout=600)
        tokens[name], longest = len(counted.json()["tokens"]), max((len(each.body) for each in sent), default=0)
        with capsys.disabled():
            print(f"\n{len(sample)} orders, {name}: {len(sent)} calls, {tokens[name]} tokens, longest {longest} chars")
    assert tokens["model"] * 5 <= tokens["whole-order"]
    assert tokens["cascade"] * 10 <= tokens["whole-order"]


def test_the_readers_on_some_sample_orders(sample, settings, capsys):
    drafts = sample[:: max(1, len(sample) // ORDERS)][:ORDERS]
    for name in READERS:
        figures = measured(name, to_read(drafts))
        with capsys.disabled():
            print(f"\n{settings.COTERM_MODEL}, {len(drafts)} orders, {name}: {figures}")

    usable = set(ModelCall.objects.filter(outcome="answered").values_list("digest", flat=True))
    newest = ModelCall.objects.latest("id").id
    list(import_orders(drafts, reader=get_reader("model"), actor="live"))
    assert OrderState.objects.filter(current_check__reader="model").count() == len(drafts)
    assert (ModelCall.objects.filter(id__gt=newest, digest__in=usable).count(), Job.objects.count()) == (0, 0)
