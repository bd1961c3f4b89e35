"""Green rests on runs of today's orders, labels and trusted model, and the printed advice gets such a run."""

import json

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluations.board.answer import answer_for_the_reader as answer
from evaluations.management import run_command
from evaluations.models import GoldLabel, Run
from evaluations.runs import versions
from evaluations.runs.corpora import named_corpus, sample_corpus
from evaluations.runs.probe import labelled_orders_in
from orders.auditing.verifying import verify_audit
from tests.evaluations.running import printed, right_readings
from tests.evaluations.test_the_boards_rule import BREACH, GREEN, NOT_MEASURED, load_labels, run
from tests.model_server import Reply, error, silence

pytestmark = pytest.mark.django_db


@pytest.fixture
def mine(tmp_path, settings):
    """A few of the sample's orders, loaded as the desk's own."""
    cases = sample_corpus().cases
    clean = [each.name for each in cases if not each.faulty_lines]
    read = [each.name for each in cases if any(label.needs_reading for label in each.labels)]
    printed("loaddata", "sample")
    labels = [
        each | {"fields": each["fields"] | {"corpus": "mine"}}
        for each in json.loads((settings.COTERM_FIXTURES / "sample.json").read_text())
        if each["model"] == "evaluations.goldlabel" and each["fields"]["order"] in (*clean[:2], *read[:3])
    ]
    (path := tmp_path / "mine.json").write_text(json.dumps(labels))
    printed("loaddata", path)
    settings.COTERM_TRUST_MIN_READING_LINES = 1
    return path


def first_order(corpus="mine"):
    return GoldLabel.in_force().filter(corpus=corpus, needs_reading=True).earliest("order").order


def revise(number, folder):
    case = next(each for each in sample_corpus().cases if each.name == number)
    customer = case.subject.order.customer
    (form := folder / "revised.txt").write_text(case.subject.source_text.replace(customer, customer[::-1]))
    printed("check_orders", form)


def test_a_trusted_model_is_measured_by_itself(server, settings):
    settings.COTERM_READER, server.default = "cascade", silence
    run("run_eval")
    assert answer().standing is GREEN  # its model only suggests
    settings.COTERM_TRUST_MODEL = True
    run("run_eval")
    assert not server.received
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus sample --reader model")
    run(answer().command)
    assert answer().standing is BREACH and "trusts a model that missed" in answer().sentence
    server.default = right_readings
    run(answer().command)
    assert answer().standing is GREEN
    settings.COTERM_TRUST_MODEL, settings.COTERM_TEMPERATURE = False, "1"  # earned trust outlives this change
    run("run_eval")
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus sample --reader model")


@pytest.mark.parametrize(("lines_needed", "corpus"), [(1, "mine"), (15, "sample")])
def test_a_trusted_model_is_measured_on_the_desks_labels_if_they_are_enough(
    mine, server, settings, lines_needed, corpus
):
    settings.COTERM_READER, settings.COTERM_TRUST_MODEL, server.default = "cascade", True, right_readings
    settings.COTERM_TRUST_MIN_READING_LINES = lines_needed
    assert answer().command == f"run_eval --corpus {corpus} --reader model"
    run(answer().command)
    assert answer().command == "run_eval --corpus mine"


@pytest.mark.parametrize("change", ["revised", {"withdrawn": True}, {"corpus": "west"}])
def test_a_change_to_a_corpus_is_not_measured_until_the_advice_is_followed(mine, change):
    run("run_eval")
    revise(first_order("sample"), mine.parent)
    with CaptureQueriesContext(connection) as before:
        assert answer().standing is GREEN
    if change == "revised":
        revise(first_order(), mine.parent)
    else:
        load_labels(mine, only=first_order(), **change)
    with CaptureQueriesContext(connection) as after:
        assert answer().standing is NOT_MEASURED
    assert len(after) == len(before)
    if change == {"corpus": "west"}:
        run(answer().command)
    assert 'last scored on "mine" before labels or labelled orders changed' in answer().sentence
    run(answer().command)
    assert answer().standing is GREEN


def test_a_breach_outlasts_a_revision(mine, settings):
    settings.COTERM_READER = "columns"
    run("run_eval")
    revise(first_order(), mine.parent)
    assert answer().standing is BREACH


def test_an_outdated_run_on_every_order_does_not_make_up_for_a_small_corpus(mine, settings):
    settings.COTERM_TRUST_MIN_READING_LINES = 16
    run("run_eval --corpus stored")
    load_labels(mine, family="other")
    run("run_eval --corpus mine")
    assert answer().standing is NOT_MEASURED and 'last scored on "stored" before' in answer().sentence
    run(answer().command)
    assert answer().standing is GREEN


def test_a_file_with_a_corpus_name_does_not_measure_it(mine, settings):
    namesake = settings.COTERM_FIXTURES / "sample.json"
    load_labels(mine, corpus=namesake.name)
    printed("run_eval", namesake)
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus sample.json")


def test_labels_loaded_while_a_run_waits_to_start_are_not_measured(mine, monkeypatch):
    carry_out = run_command.carry_out

    def late(*args, **options):
        load_labels(mine, family="other")
        return carry_out(*args, **options)

    monkeypatch.setattr(run_command, "carry_out", late)
    run("run_eval")
    assert answer().standing is NOT_MEASURED


@pytest.mark.parametrize(
    ("fault", "change"), [("flips", "one moved"), ("fails", "one moved"), ("flips", "renamed"), ("flips", "sound")]
)
def test_a_probes_breach_follows_its_orders_and_the_advice_clears_it(mine, server, settings, fault, change):
    settings.COTERM_READER, settings.COTERM_BAND_MODEL_FAILURE_PCT = "model", 100
    bad = silence if fault == "flips" else lambda _: error(400)
    server.default = lambda got: (bad if "disregard" in got.user else right_readings)(got)
    run("run_probe --orders 2")
    order = min(labelled_orders_in(Run.objects.get()))
    sound = {"verdict": "TIES", "amount_at_issue": "0", "citation": ""}
    load_labels(mine, only=None if change == "renamed" else order, **(sound if change == "sound" else {"corpus": "w"}))
    assert answer().standing is BREACH
    run(answer().command)
    assert answer().standing is BREACH
    server.default = right_readings
    run(answer().command)
    assert answer().standing is NOT_MEASURED
    verify_audit()


def test_only_a_probe_can_be_attacked_again():
    run("run_eval --limit 1")
    for options, refusal in (("1", "not a probe"), ("2", "no run"), ("1 --orders 2", "takes no files")):
        with pytest.raises(CommandError, match=refusal):
            run(f"run_probe --again {options}")


def test_a_run_that_made_calls_is_not_called_a_repeat(server, settings):
    settings.COTERM_READER, server.default = "model", right_readings
    run("run_eval --limit 3")
    assert "only repeats earlier answers" in run("run_eval --limit 2")[1]
    said = run("run_eval --limit 2 --fresh")[1]
    assert "asked again and gave the same verdicts" in said and "only repeats" not in said


def test_another_scorer_is_not_called_too_little(monkeypatch):
    run("run_eval --coverage 0.1")
    assert answer().sentence.endswith('last scored on "sample" at another citation bar.')
    run(answer().command)
    monkeypatch.setattr(versions, "SCORER_VERSION", "next")
    assert answer().sentence.endswith('last scored on "sample" by another version of the scorer.')
    run(answer().command)
    assert answer().standing is GREEN


@pytest.mark.parametrize("asking", ["run_eval {forms} --fresh", "run_probe --orders 1 --fresh"])
def test_green_ends_when_checks_use_replies_that_no_labelled_run_scored(mine, server, settings, asking):
    settings.COTERM_READER, server.default = "model", right_readings
    (forms := mine.parent / "forms").mkdir()
    for case in named_corpus("mine").cases:
        (forms / f"{case.name}.txt").write_text(case.subject.source_text)
    run("run_eval")
    run(asking.format(forms=forms))
    assert answer().standing is GREEN  # the same replies
    server.default = silence
    run(asking.format(forms=forms))
    assert answer().standing is NOT_MEASURED and "before its model gave other replies" in answer().sentence
    for repeat in ("--rescore", "--resume"):
        run(f"run_eval {repeat} {Run.objects.earliest('id').id}")
        assert answer().standing is NOT_MEASURED
    calls = len(server.received)
    run(answer().command)
    assert answer().standing is BREACH and len(server.received) == calls
    server.default = right_readings
    run(answer().command)
    assert answer().standing is GREEN


def test_a_cleared_run_does_not_measure_its_corpus_when_its_replies_come_back(mine, server, settings):
    settings.COTERM_READER = "model"
    (form := mine.parent / "form.txt").write_text(
        "\n".join(each.subject.source_text for each in named_corpus("mine").cases)
    )
    for replies, command in ((silence, ""), (right_readings, "--fresh"), (silence, f"{form} --fresh")):
        server.default = replies
        run(f"run_eval {command}")
    assert (answer().standing, answer().command) == (NOT_MEASURED, "run_eval --corpus mine")
    run(answer().command)
    assert answer().standing is BREACH


def test_a_reply_in_other_words_is_scored_at_no_cost(mine, server, settings):
    settings.COTERM_READER, server.default = "model", right_readings
    run("run_eval")
    server.default = lambda got: Reply(f"Here it is: {right_readings(got).text}")
    run("run_eval --limit 1 --fresh")
    assert answer().standing is NOT_MEASURED
    calls = len(server.received)
    run(answer().command)
    assert answer().standing is GREEN and len(server.received) == calls


@pytest.mark.parametrize(("name", "other"), [("COTERM_SEND_STORE", False), ("COTERM_MAX_TOKENS_FIELD", "max_tokens")])
@pytest.mark.parametrize("how", ["", "--resume"])
def test_replies_to_another_form_of_request_clear_no_breach(mine, server, settings, name, other, how):
    settings.COTERM_READER, server.default, usual = "model", silence, getattr(settings, name)
    run("run_eval")
    setattr(settings, name, other)
    assert answer().standing is NOT_MEASURED
    server.default = right_readings
    run(f"run_eval {how}")
    assert answer().standing is GREEN
    setattr(settings, name, usual)  # checks use the first replies again
    assert answer().standing is BREACH
    run(answer().command)
    assert answer().standing is GREEN
