import json
import shlex
import shutil

import pytest
from django.core.management import CommandError
from django.db import connection

from evaluations.acceptance import preflight
from evaluations.acceptance.scenarios import load_scenarios
from evaluations.board.answer import answer_for_the_reader
from evaluations.models import Run
from orders.reading.model.config import model_config
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import Correction
from tests.evaluations.running import printed, reported
from tests.model_server import KEY, Reply, error, reading, readings, silence

ACCEPT = ("run_acceptance", "--approved", "scripted", "--yes")
RIGHT = {
    "never licensed": reading(1, "new-product", "never licensed Forecasting"),
    "already runs": reading(1, "expansion", "already runs forty"),
    "14 June": reading(1, availability_quote="14 June 2027"),
    "9 June": reading(1, availability_quote="9 June"),
    "first purchase": reading(1, "new-product", "first purchase"),
    "21 June": reading(1, availability_quote="21 June 2027"),
    "late June": reading(1, availability_quote="late June", availability="unclear"),
    "rep says": reading(1, "unclear", "they already hold Forecasting"),
}


def careful(received):
    return readings(next((answer for words, answer in RIGHT.items() if words in received.user), reading(1)))


@pytest.fixture(autouse=True)
def _bundles_in(settings, tmp_path):
    settings.COTERM_HOME = tmp_path


def failing(*arguments):
    with pytest.raises(CommandError) as raised:
        printed(*arguments)
    return raised.value


@pytest.mark.parametrize("scenario", [each for each in load_scenarios() if each.verdict], ids=lambda each: each.name)
def test_each_scenario_ties_by_its_columns_and_reaches_its_verdict_when_read(scenario):
    order = scenario.as_case().subject.order
    assert judge_order(order).recommendation == "PASS"
    assert (
        judge_order(order, corrections=[Correction(scenario.kind, scenario.start)]).lines[0].verdict == scenario.verdict
    )


@pytest.mark.parametrize("provider", ["openai-compatible", "anthropic"])
def test_a_careful_model_meets_every_tier(server, settings, tmp_path, provider):
    settings.COTERM_PROVIDER, server.default = provider, careful
    report = reported(*ACCEPT)
    assert report["tiers_met"] == {"small": True, "medium": True, "large": True} and report["failures"] == []
    facts = report["versions"]
    assert (facts["endpoint"], facts["model"], facts["device"]) == (server.url, "scripted", "not reported")
    assert facts["context window"] == "8192 (reported by the server)" and "schema" in facts["prompt parts"]
    reported(*ACCEPT)
    assert len(server.received) == 2 * len(load_scenarios())  # recorded replies are never reused


@pytest.mark.django_db(transaction=True)
def test_the_facts_are_recorded_before_the_first_token(server):
    recorded = []

    def look(received):
        recorded.append(Run.objects.filter(block="acceptance").count())
        connection.close()
        return careful(received)

    server.default = careful
    server.script(look)
    printed(*ACCEPT)
    assert recorded == [1]


@pytest.mark.parametrize(
    ("arguments", "change", "complaint"),
    [
        (["run_acceptance", "--yes"], {}, "No model is approved"),
        ([*ACCEPT, "--approved", "larger"], {}, 'the approved model is "larger"'),
        ([*ACCEPT, "--approved", "larger"], {"COTERM_MODEL": "larger"}, "does not offer .* It offers: scripted"),
        (ACCEPT, {"COTERM_CONTEXT_TOKENS": 9000}, "the context window is 8192"),
        ([*ACCEPT, "--device", "gpu"], {}, "the server's is: not reported"),
        ([*ACCEPT, "--cases", "nowhere.json"], {}, "nowhere.json: No such file"),
        (ACCEPT[:-1], {}, "Pass --yes"),
    ],
)
def test_it_refuses_to_start(server, settings, arguments, change, complaint):
    for name, value in change.items():
        setattr(settings, name, value)
    with pytest.raises(CommandError, match=complaint) as raised:
        printed(*arguments)
    assert raised.value.returncode == 2 and not server.received and not Run.objects.exists()


def test_it_refuses_a_server_that_lists_no_models(server, settings):
    settings.COTERM_BASE_URL = server.url.replace("/v1", "/elsewhere/v1")
    assert "cannot be verified" in str(failing(*ACCEPT))


@pytest.mark.parametrize(
    ("pages", "window", "device"),
    [
        ({"props": {"default_generation_settings": {"n_ctx": 9000}}}, "9000 (reported by the server)", "not reported"),
        (
            {"ps": {"models": [{"name": "scripted", "size": 9, "size_vram": 9, "context_length": 16384}]}},
            "16384 (reported by the server)",
            "gpu",
        ),
        ({}, "20000 (stated by the operator)", "not reported"),
    ],
)
def test_what_each_kind_of_server_reports(server, monkeypatch, pages, window, device):
    pages = {"models": {"data": [{"id": "scripted"}]}} | pages
    monkeypatch.setattr(preflight, "_get", lambda config, url: pages.get(url.rpartition("/")[2], {}))
    facts = preflight.verified_facts(model_config(), preflight.Approval("scripted", context_window=20000))
    assert (facts["context window"], facts["device"]) == (window, device)
    if len(pages) == 1:
        assert "--context-window" in str(failing(*ACCEPT))


def test_the_boards_command_repeats_a_failed_acceptance_with_its_options(server, settings, monkeypatch, tmp_path):
    settings.COTERM_READER, server.default = "model", Reply("No.")
    pages = {"models": {"data": [{"id": "scripted", "device": "gpu"}]}}
    monkeypatch.setattr(preflight, "_get", lambda config, url: pages.get(url.rpartition("/")[2], {}))
    failing(*ACCEPT, "--context-window", 20000)
    kept = next((tmp_path / "acceptance").rglob("*.json"))
    failing(*ACCEPT, "--context-window", 20000, "--device", "gpu", "--cases", kept)
    words = shlex.split(answer_for_the_reader().command)
    assert words[-6:] == ["--device", "gpu", "--context-window", "20000", "--cases", str(kept)]
    server.default = careful
    printed(*words, "--yes")
    assert not answer_for_the_reader().breaches


def _from_another_model():
    choice = {"message": {"content": readings(RIGHT["never licensed"]).text}, "finish_reason": "stop"}
    return Reply(raw=json.dumps({"model": "cheaper", "choices": [choice]}).encode())


@pytest.mark.parametrize(
    ("words", "reply", "layer"),
    [
        ("never licensed", error(400, message=KEY), "transport"),
        ("never licensed", _from_another_model(), "server"),
        ("never licensed", Reply("It is probably new."), "reply format"),
        ("never licensed", readings(reading(1, "new-product", "brand new")), "model"),
        ("never licensed", readings(reading(1)), "model"),
        ("late June", Reply('{"lines": [', ending="length"), "reply format"),
    ],
)
def test_a_failure_leaves_a_bundle_that_names_the_earliest_layer(server, tmp_path, words, reply, layer):
    server.default = lambda received: reply if words in received.user else careful(received)
    assert failing(*ACCEPT).returncode == 1
    (path,) = (tmp_path / "acceptance" / "run-1").iterdir()
    bundle = json.loads(path.read_text())
    assert bundle["layer"] == layer and KEY not in path.read_text()
    assert words in bundle["request"]["messages"][-1]["content"]
    assert {"reply", "readings", "expected", "versions"} <= bundle.keys()


def test_an_advisory_failure_does_not_fail_the_tier(server):
    server.default = lambda got: (
        readings(reading(1, availability_quote="22 June")) if "22 June" in got.user else careful(got)
    )
    table, _ = printed(*ACCEPT, "--tier", "medium")
    assert [row.split()[1:] for row in table.splitlines() if row.startswith("Accepted")] == [["yes", "yes", "no"]]


def test_a_kept_bundle_runs_again_as_a_regression_case(server, tmp_path):
    server.default = silence
    assert "Never passes a faulty line" in str(failing(*ACCEPT, "--tier", "small"))
    kept = tmp_path / "kept"
    kept.mkdir()
    path = shutil.copy(tmp_path / "acceptance" / "run-1" / "never-licensed.json", kept / "ours.json")
    bundle = json.loads(path.read_text())
    bundle["scenario"] |= {"name": "ours", "narrative": "NNP for this logo."}
    path.write_text(json.dumps(bundle))
    server.default = careful
    assert "Reads a miscoded kind" in str(failing(*ACCEPT, "--cases", kept))
    assert [each.name for each in (tmp_path / "acceptance" / "run-2").iterdir()] == ["ours.json"]
