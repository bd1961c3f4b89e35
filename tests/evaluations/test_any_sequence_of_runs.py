"""No sequence of runs turns the board green for a reader that fails the thresholds."""

from dataclasses import replace

import pytest
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from evaluations.board import gaps
from evaluations.board.answer import answer_for_the_reader
from evaluations.board.watching import Standing
from evaluations.management import run_command
from evaluations.models import GoldLabel, Run, RunResult
from evaluations.runs.baselines import baselines_for
from evaluations.runs.corpora import Corpus, sample_corpus
from rulebook.records import store_records
from tests.evaluations.running import printed, right_readings, saying_too_much
from tests.model_server import Reply, error, silence

STEPS = (
    "run_eval --corpus desk",
    "run_eval --corpus desk --fresh",
    "run_eval --corpus desk --limit 3",
    "run_eval --corpus desk --limit 3 --fresh",
    "run_eval --corpus desk --coverage 0 --precision 0",
    "run_eval --corpus desk --baseline self",
    "run_eval --corpus desk --reader columns",
    "run_eval --corpus easy --fresh",
    "run_eval --corpus unlabelled",
    "run_eval --corpus unlabelled --fresh",
    "run_eval --corpus stored --fresh",
    "run_eval --resume",
    "run_eval --rescore",
    "run_eval --rescore {first}",
    "run_eval --rescore {first} --baseline self",
    "run_probe --corpus easy --orders 1",
)
WITHOUT_EASY_LABELS = [each for each in STEPS if "eval --corpus easy" not in each and "stored" not in each]


@pytest.fixture
def is_hard(server, settings, monkeypatch):
    """Names small cuts of the sample, and tells whether a request is for the order that a bad model gets wrong."""
    settings.COTERM_READER, settings.COTERM_TRUST_MIN_READING_LINES = "model", 1
    cases = sample_corpus().cases
    clean = [each for each in cases if not any(label.fails for label in each.labels)]
    read = [each for each in cases if any(label.needs_reading for label in each.labels)]
    desk = [clean[0], read[0], clean[1], read[1]]
    unlabelled = [type(each)(each.name, each.subject, (None,) * len(each.labels)) for each in desk]
    named = {"desk": desk, "easy": [clean[2], read[2]], "unlabelled": unlabelled}
    named["stored"] = named["easy"] + unlabelled
    monkeypatch.setattr(run_command, "named_corpus", lambda name: Corpus(name, named[name]))
    return lambda received: asks_about(received, desk[-1])


def take(step):
    first = Run.objects.filter(block="model").order_by("id").first()
    if first or "--res" not in step:
        said = printed(*step.format(first=first and first.id).split(), "--yes")[1]
        assert "Breach: " not in said or "The board: Breach" in said, step
    return answer_for_the_reader().standing


def asks_about(received, case):
    deciding = next(line for line, label in zip(case.subject.order.lines, case.labels, strict=True) if label.fails)
    return deciding.narrative in [each["narrative"] for each in received.lines]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    before=st.lists(st.sampled_from(STEPS), max_size=2),
    fault=st.sampled_from([silence, lambda received: Reply("No."), saying_too_much]),
    after=st.lists(st.sampled_from(STEPS), min_size=2, max_size=6),
)
@example(before=[STEPS[0]], fault=silence, after=STEPS)
def test_once_a_model_is_seen_to_fail_no_run_clears_it_until_it_is_mended(is_hard, server, before, fault, after):
    with transaction.atomic():
        server.default = right_readings
        for step in before:
            assert take(step) is not Standing.BREACH
        server.default = lambda got: (fault if is_hard(got) else right_readings)(got)
        for step in ("run_eval --corpus desk --fresh", *after):
            assert take(step) is Standing.BREACH, step
        server.default = right_readings
        assert take("run_eval --corpus desk --fresh") is Standing.IN_BAND
        transaction.set_rollback(True)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.sampled_from(WITHOUT_EASY_LABELS), max_size=5))
@example(steps=["run_eval --corpus desk --limit 3"])
def test_a_model_that_fails_on_the_only_labelled_corpus_is_never_green(is_hard, server, steps):
    server.default = lambda got: (silence if is_hard(got) else right_readings)(got)
    with transaction.atomic():
        assert Standing.IN_BAND not in [take(step) for step in steps]
        transaction.set_rollback(True)


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.sampled_from(STEPS), max_size=4))
@example(steps=["run_eval --rescore {first}", "run_eval --corpus easy --fresh"])
def test_a_model_is_never_green_while_the_replies_in_use_fail_its_labels(is_hard, server, monkeypatch, steps):
    with transaction.atomic(), monkeypatch.context() as patch:
        patch.setattr(gaps, "own_corpora", lambda: {"desk": 0})
        server.default = right_readings
        assert take("run_eval --corpus desk") is Standing.IN_BAND
        server.default = lambda got: (silence if is_hard(got) else right_readings)(got)
        assert Standing.IN_BAND not in [take(step) for step in ("run_eval --corpus unlabelled --fresh", *steps)]
        transaction.set_rollback(True)


ELSEWHERE = (
    "run_eval --corpus easy",
    "run_eval --corpus easy --fresh --baseline self",
    "run_eval --corpus stored --limit 3 --fresh",
    "run_eval --corpus unlabelled --limit 3 --fresh",
    "run_eval --corpus desk --limit 3 --fresh",
    "run_eval --corpus desk --reader columns",
    "run_eval --rescore {first}",
)
few = settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])


@few
@given(corpus=st.sampled_from(["unlabelled", "stored"]), steps=st.lists(st.sampled_from(ELSEWHERE), max_size=4))
@example(corpus="stored", steps=ELSEWHERE)
@example(corpus="unlabelled", steps=ELSEWHERE)
def test_a_forbidden_sentence_stands_until_its_unlabelled_order_is_answered_again(is_hard, server, corpus, steps):
    again = f"run_eval --corpus {corpus} --fresh"
    with transaction.atomic():
        server.default = right_readings
        take(again)
        assert take("run_eval --corpus easy") is Standing.IN_BAND
        server.default = lambda got: (saying_too_much if is_hard(got) else right_readings)(got)
        assert take(again) is Standing.BREACH
        server.default = lambda got: error(400) if is_hard(got) else right_readings(got)
        for step in (*steps, again):
            take(step)
            assert "Forbidden sentences" in [each.what for each in answer_for_the_reader().breaches], step
        server.default = right_readings
        assert take(again) is Standing.IN_BAND
        transaction.set_rollback(True)


@few
@given(
    corpus=st.sampled_from(["desk", "unlabelled", "stored"]),
    options=st.lists(st.sampled_from(["", "--baseline self", "--limit 3"]), min_size=1, max_size=3),
)
@example(corpus="unlabelled", options=[""])
@example(corpus="desk", options=["--baseline self"])
def test_a_run_whose_calls_all_failed_is_never_a_baseline(is_hard, server, corpus, options):
    with transaction.atomic():
        server.default = error(400)
        for each in options:
            take(f"run_eval --corpus {corpus} {each}")
        server.default = right_readings
        assert take(f"run_eval --corpus {corpus}") is not Standing.BREACH
        mended = RunResult.objects.latest("id")
        assert baselines_for([mended])[mended.run_id].name == str(mended.run)
        transaction.set_rollback(True)


@few
@given(withdrawn=st.sets(st.integers(0, 3)))
@example(withdrawn={3})
@example(withdrawn={0, 1, 2})
def test_a_run_on_every_stored_order_breaches_only_through_labels_in_force(is_hard, server, monkeypatch, withdrawn):
    desk, named = run_command.named_corpus("desk"), run_command.named_corpus
    server.default = lambda got: (silence if is_hard(got) else right_readings)(got)
    with transaction.atomic(), monkeypatch.context() as patch:
        patch.setattr(run_command, "named_corpus", lambda name: replace(named("desk"), name=name))
        assert take("run_eval --corpus stored") is Standing.BREACH
        label = {"line": 1, "addon_kind": "new-product", "verdict": "TIES", "amount_at_issue": 0, "withdrawn": True}
        store_records([GoldLabel(order=desk.cases[at].name, **label) for at in withdrawn], actor="ana")
        assert (answer_for_the_reader().standing is Standing.BREACH) == (3 not in withdrawn)
        transaction.set_rollback(True)
