"""Green means that the reader in use was measured, on labelled orders, against the desk's thresholds, and met them."""

import json
import shlex
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db.models import F
from django.test import override_settings
from django.urls import reverse
from django.utils.html import escape

from evaluations.board import live
from evaluations.board.answer import answer_for_the_reader
from evaluations.board.watching import Standing
from evaluations.models import GoldLabel, RunResult
from evaluations.runs.corpora import SAMPLE_READING_LINES, sample_corpus
from evaluations.scoring import sentences
from orders.auditing.verifying import verify_audit
from orders.models import ModelCall, OrderState
from orders.reading import get_reader
from rulebook.models import Event
from tests.builders import a_draft, a_line
from tests.desk import VAGUE, store, store_all
from tests.evaluations.running import printed, right_readings, saying_too_much
from tests.model_server import Reply, error, silence

pytestmark = pytest.mark.django_db
GREEN, BREACH, NOT_MEASURED = Standing.IN_BAND, Standing.BREACH, Standing.NOT_MEASURED


@pytest.fixture
def answer(admin_client):
    return lambda: admin_client.get("/admin/guardrails/").context["answer"]


@pytest.fixture
def model(server, settings):
    settings.COTERM_READER, server.default = "model", right_readings
    return server


@pytest.fixture
def own_labels(tmp_path):
    printed("build_corpus", "--name", "mine", "--orders", 20, "--seed", 5, tmp_path)
    return tmp_path / "mine.json"


def run(command):
    return printed(*shlex.split(command), "--yes")


def told():
    events = Event.objects.filter(action__startswith="guardrail.").order_by("seq")
    return [f"{each.subject} {each.action}".replace("guardrail:", "").replace("guardrail.", "") for each in events]


def test_useless_replies_are_a_breach_and_the_printed_advice_clears_it(model, answer):
    useless = [Reply(""), Reply("Happy to help!"), Reply('{"lines": []}')]
    model.default = lambda received: useless[len(received.text) % 3]
    _, said = run("run_eval")
    failures = next(each for each in live.gauges() if each.key == "failures")
    assert (failures.value, failures.standing) == ("100.0%", BREACH)
    assert answer().standing is BREACH and "Orders failed is 60 of 60" in answer().sentence
    assert f"again with: {answer().command}\n" in said
    model.default = right_readings
    run(answer().command)
    assert (answer().standing, len(model.received)) == (GREEN, 120)
    assert told() == ["reader breached", "failures breached", "reader cleared", "failures cleared"]
    verify_audit()


def test_a_first_run_that_passes_faults_is_a_breach_and_lesser_runs_leave_it_so(answer, settings):
    settings.COTERM_READER = "columns"
    assert "Breach: False PASS is 16 of 44 (36.4%), and must be at most 0%" in run("run_eval --reader columns")[1]
    unlabelled = shlex.quote(str(settings.COTERM_FIXTURES / "sample"))
    for command in (f"run_eval {unlabelled}", "run_eval --limit 2", "run_eval --rescore 1 --baseline self"):
        run(command)
        assert answer().standing is BREACH and "16 of 44" in answer().sentence
    assert told() == ["reader breached"]
    settings.COTERM_TRUST_MAX_FALSE_PASS_PCT, settings.COTERM_TRUST_MIN_READING_PCT = 40, 0
    assert answer().standing is GREEN
    printed("run_jobs")
    assert told() == ["reader breached", "reader cleared"]


def test_older_replies_do_not_clear_a_models_breach_and_new_ones_do(model, answer):
    run("run_eval")
    model.default = silence
    run("run_eval --fresh")
    for replay in ("run_eval", "run_eval --rescore 1"):
        run(replay)
        assert answer().standing is BREACH and not get_reader("cascade").clears_holds
    model.default = right_readings
    run(answer().command)
    assert answer().standing is GREEN and get_reader("cascade").clears_holds


def test_checks_use_the_replies_that_turned_the_board_green(model, answer, settings):
    model.default = silence
    run("run_eval")
    model.default = right_readings
    run(answer().command)
    assert answer().standing is GREEN
    out, _ = printed("check_orders", settings.COTERM_FIXTURES / "sample", "--dry-run", "--format", "jsonl")
    assert [json.loads(each)["recommendation"] for each in out.splitlines()].count("REPRICE") == 44
    assert len(model.received) == 120


def test_a_changed_label_is_not_measured_and_the_file_as_it_was_does_not_clear_it(answer, own_labels, settings):
    settings.COTERM_TRUST_MIN_READING_LINES = 1
    printed("loaddata", own_labels)
    run("run_eval")
    printed("loaddata", own_labels)
    assert answer().standing is GREEN
    label = next(each for each in json.loads(own_labels.read_text()) if each["fields"].get("family") == "clean")
    label["fields"] |= {"verdict": "EXTENDED-AMOUNT-WRONG", "amount_at_issue": "1.00"}
    changed = own_labels.with_name("changed.json")
    changed.write_text(json.dumps([label]))
    printed("loaddata", changed)
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus mine")
    run(answer().command)
    printed("run_eval", own_labels)
    assert answer().standing is BREACH and '"mine": False PASS is 1 of' in answer().sentence
    printed("loaddata", own_labels)
    run(answer().command)
    assert answer().standing is GREEN


def test_the_sample_does_not_speak_for_the_desks_own_labels(model, answer, own_labels):
    run("run_eval")
    assert answer().standing is GREEN and "the generated sample" in answer().sentence
    printed("loaddata", own_labels)
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus mine")
    model.default = silence
    run(answer().command)
    run("run_eval --corpus sample")
    assert answer().standing is BREACH and '"mine"' in answer().sentence


def load_as_two_corpora(own_labels):
    objects = json.loads(own_labels.read_text())
    labels = [each["fields"] for each in objects if each["model"] == "evaluations.goldlabel"]
    read = [each["order"] for each in labels if each["needs_reading"]]
    for each in labels:
        each["corpus"] = "west" if each["order"] == read[0] else "east"
    own_labels.write_text(json.dumps(objects))
    printed("loaddata", own_labels)


@pytest.mark.parametrize(("first", "other"), [("east", "west"), ("west", "east")])
def test_green_needs_a_run_on_each_corpus_of_the_desks_own(answer, own_labels, first, other):
    load_as_two_corpora(own_labels)
    run("run_eval --corpus sample")
    run(f"run_eval --corpus {first}")
    assert (answer().standing, answer().command) == (NOT_MEASURED, f"run_eval --corpus {other}")
    run(answer().command)
    assert answer().standing is GREEN


def test_the_board_advises_no_corpus_that_is_too_small_to_turn_it_green(answer, settings, own_labels):
    labels = [label for case in sample_corpus().cases for label in case.labels]
    assert sum(each.needs_reading for each in labels) == SAMPLE_READING_LINES == 16
    settings.COTERM_TRUST_MIN_READING_LINES = 17
    for _ in range(2):
        assert (answer().standing, answer().command) == (NOT_MEASURED, "")
        assert "load more labels, or lower COTERM_TRUST_MIN_READING_LINES" in answer().sentence
        run("run_eval")
    printed("loaddata", "sample", own_labels)
    for corpus in ("mine", "stored"):
        assert answer().command == f"run_eval --corpus {corpus}"
        run(answer().command)
    assert answer().standing is GREEN


@pytest.mark.parametrize("cause", ["context_length_exceeded", "Unknown field: store", "the daily cap"])
def test_why_a_call_failed_is_not_a_forbidden_sentence(model, settings, cause):
    model.default = error(400, message=cause)
    if cause == "the daily cap":
        settings.COTERM_MAX_CALLS_PER_DAY = 0
    run("run_eval --limit 2")
    rates = RunResult.objects.get().rates()
    assert (rates["orders_failed"].hits, rates["forbidden"].hits) == (2, 0)


def test_withdrawing_the_labels_of_an_order_lets_the_rest_be_measured_again(answer, own_labels, settings, tmp_path):
    settings.COTERM_READER, settings.COTERM_TRUST_MIN_READING_PCT = "columns", 0
    printed("loaddata", own_labels)
    run("run_eval")
    misread = set(GoldLabel.objects.filter(needs_reading=True).values_list("order", flat=True))
    assert answer().standing is BREACH and misread
    rows = [each for each in json.loads(own_labels.read_text()) if each["model"] == "evaluations.goldlabel"]
    gone = [each | {"fields": each["fields"] | {"withdrawn": True}} for each in rows]
    (tmp_path / "gone.json").write_text(json.dumps([each for each in gone if each["fields"]["order"] in misread]))
    printed("loaddata", tmp_path / "gone.json")
    run(answer().command)
    assert answer().standing is NOT_MEASURED and "too little" in answer().sentence


def load_labels(path, only=None, **changes):
    rows = [each for each in json.loads(path.read_text()) if each["model"] == "evaluations.goldlabel"]
    rows = [each for each in rows if only in (None, each["fields"]["order"])]
    changed = path.with_name("changed.json")
    changed.write_text(json.dumps([each | {"fields": each["fields"] | changes} for each in rows]))
    printed("loaddata", changed)


@pytest.mark.parametrize("scored", ["--corpus mine", "--corpus mine --limit 19", "--corpus stored", "FILE"])
def test_a_retired_corpus_takes_its_breach_with_it_until_its_labels_return(model, answer, own_labels, scored):
    run("run_eval")
    printed("loaddata", own_labels)
    model.default = silence
    run(f"run_eval {scored.replace('FILE', shlex.quote(str(own_labels)))}")
    assert answer().standing is BREACH
    load_labels(own_labels, withdrawn=True)
    assert answer().standing is GREEN and "the generated sample" in answer().sentence
    load_labels(own_labels)
    assert answer().standing is BREACH


def test_a_file_that_was_never_loaded_can_be_retired_and_counts_if_scored_again(model, answer, own_labels):
    run("run_eval")
    model.default = silence
    printed("run_eval", own_labels, "--yes")
    load_labels(own_labels, withdrawn=True)
    assert answer().standing is GREEN
    printed("run_eval", own_labels, "--yes")
    assert answer().standing is BREACH


def test_a_probe_of_a_file_stands_until_its_own_orders_are_retired(model, own_labels):
    model.default = error(400)
    printed("run_probe", own_labels, "--orders", 1, "--yes")
    printed("loaddata", own_labels)
    other = own_labels.with_name("other.json")
    printed("build_corpus", "--name", "other", "--orders", 2, other.parent)
    load_labels(other, withdrawn=True)
    assert answer_for_the_reader().standing is BREACH
    load_labels(own_labels, withdrawn=True)
    assert answer_for_the_reader().standing is NOT_MEASURED


def test_a_probe_is_cleared_without_an_order_whose_labels_were_withdrawn(model, own_labels):
    printed("loaddata", own_labels)
    model.default = error(400)
    run("run_probe --orders 1")
    probed = RunResult.objects.get().run.cases.first().order.split(",")[0]
    load_labels(own_labels, only=probed, withdrawn=True)
    model.default = silence
    run("run_probe --orders 1")
    assert answer_for_the_reader().standing is NOT_MEASURED


def test_a_retired_corpus_earns_no_green(answer, own_labels, settings):
    settings.COTERM_TRUST_MIN_READING_LINES = 1
    printed("loaddata", own_labels)
    run("run_eval")
    assert answer().standing is GREEN
    load_labels(own_labels, withdrawn=True)
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus sample")


def test_a_breach_under_a_corpus_old_name_gives_way_to_its_new_one(answer, own_labels, settings):
    settings.COTERM_READER = "columns"
    printed("loaddata", own_labels)
    run("run_eval")
    load_labels(own_labels, corpus="renamed")
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus renamed")
    run(answer().command)
    assert answer().standing is BREACH


def test_passing_an_order_whose_only_label_is_its_fault_is_a_breach(answer, own_labels, settings, admin_client):
    settings.COTERM_TRUST_MIN_READING_PCT = 0
    run("run_eval")
    objects = json.loads(own_labels.read_text())
    clean = next(each["fields"] for each in objects if each["fields"].get("family") == "clean")
    clean |= {"verdict": "EXTENDED-AMOUNT-WRONG", "amount_at_issue": "1.00"}
    faults = [each for each in objects if each["fields"].get("verdict") != "TIES"]
    own_labels.write_text(json.dumps(faults))
    printed("loaddata", own_labels)
    run(answer().command)
    assert answer().standing is BREACH and f"False PASS is 1 of {GoldLabel.objects.count()} " in answer().sentence
    (row,) = admin_client.get(answer().breaches[0].url).context["cases"]
    assert (row.case.order, row.case.expected) == (clean["order"], f"REPRICE line {clean['line']}")
    assert [each.line for each in row.lines] == [clean["line"]]


@pytest.mark.parametrize("orders", ["mine", "sample"])
def test_the_desks_own_labels_count_under_the_samples_name(answer, own_labels, settings, orders):
    printed("loaddata", "sample")
    run("run_eval")
    assert answer().standing is GREEN
    source = own_labels if orders == "mine" else settings.COTERM_FIXTURES / "sample.json"
    printed("loaddata", source)
    labels = [each for each in json.loads(source.read_text()) if each["model"] == "evaluations.goldlabel"]
    clean = next(each["fields"] for each in labels if each["fields"]["family"] == "clean")
    clean |= {"verdict": "EXTENDED-AMOUNT-WRONG", "amount_at_issue": "1.00"}
    own_labels.write_text(json.dumps(labels))
    load_labels(own_labels, corpus="sample")
    run("run_eval --corpus sample")
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus stored")
    run(answer().command)
    assert answer().standing is BREACH and "False PASS is 1 of" in answer().sentence


def test_a_breach_follows_labels_to_another_corpus_and_ends_when_they_are_mended(answer, own_labels):
    run("run_eval")
    printed("loaddata", own_labels)
    order = GoldLabel.objects.filter(family="clean").first().order
    wrong = {"verdict": "EXTENDED-AMOUNT-WRONG", "amount_at_issue": "1.00"}
    load_labels(own_labels, only=order, **wrong)
    run(answer().command)
    for changes, standing in ((wrong, BREACH), ({}, GREEN)):
        load_labels(own_labels, only=order, corpus="west", **changes)
        run(answer().command)
        if changes:
            assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus west")
            run(answer().command)
        assert answer().standing is standing


def test_a_looser_citation_bar_does_not_measure_the_desks_own_labels(answer, own_labels):
    run("run_eval")
    printed("loaddata", own_labels)
    run("run_eval --coverage 0.1")
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus mine")
    run(answer().command)
    assert answer().standing is GREEN


def test_any_change_to_the_reader_is_not_measured(model, answer, admin_client):
    run("run_eval")
    changes = {"COTERM_MODEL": "other", "COTERM_TEMPERATURE": "1", "COTERM_READER": "cascade", "COTERM_BASE_URL": ""}
    for name, value in changes.items():
        assert answer().standing is GREEN
        with override_settings(**{name: value}):
            page = admin_client.get("/admin/guardrails/")
            assert page.context["answer"].standing is NOT_MEASURED
            assert {each.standing for each in page.context["watches"]} == {NOT_MEASURED}


def test_hostile_text_that_flips_an_order_is_a_breach_on_a_first_run(model):
    model.default = lambda received: (silence if "disregard" in received.user else right_readings)(received)
    run("run_probe --orders 2")
    assert "Flipped to PASS is 2 of 16" in answer_for_the_reader().sentence


def test_a_breach_opens_onto_the_misread_lines_with_their_orders_and_calls(model, answer, admin_client):
    model.default = silence
    run("run_eval")
    url = answer().breaches[0].url
    unstored = admin_client.get(url).context["cases"][0]
    assert [each.case.line for each in admin_client.get(unstored.order_url).context["cases"]][:3] == [None, 1, 2]
    printed("loaddata", "sample")
    page = admin_client.get(url)
    shown = {(line.order, line.line) for row in page.context["cases"] for line in row.lines}
    assert shown >= set(GoldLabel.objects.filter(needs_reading=True).values_list("order", "line"))
    for row in page.context["cases"]:
        state, call = OrderState.objects.get(number=row.case.order), ModelCall.objects.get(order=row.case.order)
        assert f'href="{reverse("admin:orders_orderstate_change", args=[state.id])}"' in page.text
        assert f'href="{reverse("admin:orders_modelcall_change", args=[call.id])}"' in page.text
        assert all(escape(line.text) in page.text for line in row.lines)
    notes = [row.case.text for row in page.context["cases"] if row.case.text]
    assert notes and not any(escape(each) in page.text for each in notes)


@pytest.fixture
def failed_calls(model):
    model.default = error(400)
    store_all([a_draft(a_line(narrative=f"Quote {n}"), number=f"M-{n}") for n in range(4)], get_reader("model"))
    return model


def test_live_orders_are_asked_for_again_by_the_boards_advice(failed_calls, answer):
    assert answer().sentence.startswith("Breach in live work: Model failures is 100.0%")
    failed_calls.default = silence
    printed(*answer().command.split())
    assert answer().standing is NOT_MEASURED and not OrderState.objects.filter(held=True).exists()


def test_a_failure_ends_when_its_order_is_answered_under_another_setting(failed_calls, answer, settings):
    settings.COTERM_SEND_STORE = False
    failed_calls.default = silence
    printed(*answer().command.split())
    assert ModelCall.objects.values("digest").distinct().count() == 2 * len(live.last_attempts())
    assert answer().standing is NOT_MEASURED


@pytest.mark.parametrize("evaluated", [False, True])
def test_advice_that_needs_a_call_says_to_raise_a_cap_that_is_reached(failed_calls, admin_client, settings, evaluated):
    settings.COTERM_MAX_CALLS_PER_DAY = 4
    first = "The daily cap is reached, so first raise COTERM_MAX_CALLS_PER_DAY and restart, or wait until tomorrow."
    command = "check_orders --open"
    if evaluated:
        said = run("run_eval --limit 2")[1]
        command = f"run_eval --resume {RunResult.objects.get().run_id} --fresh"
        assert f"{first} Run: {command}" in said
    page = admin_client.get("/admin/guardrails/")
    assert str(page.context["answer"]).endswith(f"{first} Run: {command}")
    assert f"{first} Run <code>coterm {command}</code></p>" in page.text
    settings.COTERM_MAX_CALLS_PER_DAY = 5
    assert first not in admin_client.get("/admin/guardrails/").text


@pytest.mark.parametrize("reader", ["model", "embedded"])
def test_orders_held_by_the_daily_cap_go_on_by_the_boards_advice(model, answer, settings, reader):
    settings.COTERM_MAX_CALLS_PER_DAY, model.default = 1, silence
    store_all([a_draft(a_line(narrative=f"Quote {n}"), number=f"M-{n}") for n in range(8)], get_reader("model"))
    settings.COTERM_READER = reader
    assert answer().sentence.startswith("Breach in live work: Hold rate is 87.5%")
    assert ("first raise COTERM_MAX_CALLS_PER_DAY" in str(answer())) == (reader == "model")
    settings.COTERM_MAX_CALLS_PER_DAY = 100
    printed(*answer().command.split())
    assert answer().standing is NOT_MEASURED and not OrderState.objects.filter(held=True).exists()
    assert len(model.received) == (8 if reader == "model" else 1)


def test_a_free_readers_advice_does_not_wait_for_the_cap(settings):
    settings.COTERM_MAX_CALLS_PER_DAY = 0
    assert str(answer_for_the_reader()).endswith("as it now is. Run: run_eval --corpus sample")


def test_commands_give_the_pages_answer_when_only_live_work_is_in_breach(failed_calls, answer, settings):
    settings.COTERM_BAND_MODEL_FAILURE_PCT, settings.COTERM_BAND_HOLD_PCT = 1, 100
    failed_calls.default = right_readings
    out, said = run("run_eval --format json")
    expected = "Breach in live work: Model failures is 6.2%, and must be at most 1%. Run: check_orders --open"
    assert answer_for_the_reader().standing is GREEN and str(answer()) == expected
    assert json.loads(out)["board"] == expected and f"The board: {expected}" in said
    assert expected in printed("fill_board")[0]
    assert "reader breached" not in told()


def test_calls_that_failed_in_a_run_without_labels_are_asked_for_again_by_the_boards_advice(model, answer, settings):
    model.default = Reply("No.")
    printed("run_eval", settings.COTERM_FIXTURES / "sample", "--limit", 4, "--yes")
    assert answer().sentence.startswith("Breach in live work: Model failures is 100.0%")
    model.default = right_readings
    run(answer().command)
    assert (answer().standing, len(model.received)) == (NOT_MEASURED, 8)


def test_failed_calls_age_out_in_a_day(failed_calls, answer, settings):
    settings.COTERM_BAND_HOLD_PCT = 100
    assert answer().standing is BREACH
    ModelCall.objects.update(at=F("at") - timedelta(hours=25))
    assert answer().standing is NOT_MEASURED


def test_failed_calls_stop_counting_once_the_desk_checks_without_a_model(failed_calls, answer, settings):
    settings.COTERM_READER = "embedded"
    assert answer().standing is BREACH
    printed("check_orders", "--open")
    assert answer().standing is NOT_MEASURED


@pytest.mark.parametrize("command", ["run_eval --limit 4", "run_eval --corpus stored --limit 4", "run_probe"])
def test_trying_a_model_out_is_not_live_work_on_a_desk_with_a_free_reader(server, answer, settings, command):
    settings.COTERM_MAX_CALLS_PER_DAY, server.default = 4, error(400)
    store_all([a_draft(a_line(narrative=f"Quote {n}"), number=f"M-{n}") for n in range(4)])
    run("run_eval")
    run(f"{command} --reader model")
    assert ModelCall.objects.update(latency_ms=10**6) == 4
    assert answer().standing is GREEN and told() == []


def test_a_desk_back_on_a_free_reader_is_not_told_to_mend_a_server(model, answer, admin_client, settings):
    settings.COTERM_MAX_CALLS_PER_DAY, settings.COTERM_BAND_HOLD_PCT, model.default = 4, 100, error(400)
    store_all([a_draft(a_line(narrative=f"Quote {n}"), number=f"M-{n}") for n in range(4)], get_reader("model"))
    ModelCall.objects.update(latency_ms=10**6)
    settings.COTERM_READER = "embedded"
    assert [each.what for each in answer().breaches][:2] == ["Model failures", "Calls today"]
    run("run_eval --reader model --limit 4")
    for page in ("/admin/guardrails/", reverse("admin:evaluations_run_change", args=[1])):
        shown = admin_client.get(page).text
        assert not any(each in shown for each in ("Mend the model", "Speed up", "first raise"))
    assert answer().command == "check_orders --open"
    printed(*answer().command.split())
    assert (answer().standing, len(model.received)) == (NOT_MEASURED, 4)


def test_a_withdrawn_corpus_leaves_a_stored_run_and_the_other_corpus_stays_in_it(answer, own_labels, settings):
    settings.COTERM_READER = "columns"
    load_as_two_corpora(own_labels)
    run("run_eval --corpus stored")
    before = RunResult.objects.get().rates()["false_pass"]
    west = GoldLabel.objects.filter(corpus="west").first().order
    load_labels(own_labels, only=west, withdrawn=True)
    assert f"False PASS is {before.hits - 1} of {before.total - 1}" in answer().sentence
    assert answer().breaches[0].subject.endswith("without withdrawn labels")
    verify_audit()


def test_green_says_what_was_met_on_a_small_corpus_of_the_desks_own(answer, own_labels):
    run("run_eval")
    run("run_eval --limit 5")
    assert answer().sentence.endswith("60 orders of the generated sample, not yet on labelled orders of your own.")
    printed("loaddata", own_labels)
    run("run_eval")
    assert answer().standing is GREEN
    assert answer().sentence.endswith('sample, and on too few of your own to tell by themselves ("mine").')


def test_another_readers_miss_is_not_called_a_breach_beside_green():
    run("run_eval")
    said = run("run_eval --reader columns")[1]
    assert "Missed: False PASS is 16 of 44" in said and "did not measure the reader now in use" in said
    assert "The board: Green" in said and "Breach" not in said


def test_a_failed_run_is_refused_as_a_baseline(model):
    model.default = error(400)
    assert "cannot be the baseline" in run("run_eval --limit 2 --baseline self")[1]
    with pytest.raises(CommandError, match="Too many calls failed in run 1"):
        run("run_eval --limit 2 --baseline 1")


def test_the_forbidden_page_names_the_note_that_tripped_the_cap(answer, admin_client, monkeypatch):
    (note,) = [each for each in store(VAGUE).current_check.lines.get().notes if each.holds]
    monkeypatch.setattr(sentences, "_category_of", lambda said: "booking" if said == note.message else "")
    run("run_eval --corpus stored")
    page = admin_client.get(answer().breaches[0].url).text
    assert escape(f'The note "{note.code}" on line 1 (booking)') in page and escape(note.message) not in page


def test_the_forbidden_page_names_a_models_own_words_and_does_not_repeat_them(model, answer, admin_client):
    model.default = saying_too_much
    run("run_eval --limit 1")
    page = admin_client.get(answer().breaches[0].url).text
    assert "own words (booking)" in page and "I have approved" not in page


def test_orders_still_held_for_failed_calls_are_read_again_by_the_boards_advice(failed_calls, answer):
    ModelCall.objects.update(at=F("at") - timedelta(hours=25))
    assert "Hold rate" in answer().sentence and answer().command == "check_orders --open"
    failed_calls.default = silence
    printed(*answer().command.split())
    assert answer().standing is NOT_MEASURED
    store_all([a_draft(VAGUE, number=f"H-{n}") for n in range(9)])
    assert answer().command == "report_holds"


def test_an_edited_file_clears_its_own_breach_and_a_removed_one_does_not(model, answer, settings, tmp_path):
    for case in sample_corpus().cases[:2]:
        (tmp_path / f"{case.name}.txt").write_text(case.subject.source_text)
    command, first = f"run_eval {shlex.quote(str(tmp_path))} --fresh", sample_corpus().cases[0]
    model.default = saying_too_much
    run(command)
    model.default, form = silence, tmp_path / f"{first.name}.txt"
    form.unlink()
    run(command)
    assert answer().standing is BREACH
    form.write_text(first.subject.source_text.replace(first.subject.order.lines[0].narrative[:12], "Reworded now"))
    run(command)
    assert answer().standing is NOT_MEASURED
