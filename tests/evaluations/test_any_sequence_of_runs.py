"""No sequence of runs turns the board green for a reader that fails the thresholds."""

import pytest
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from evaluations.board.answer import answer_for_the_reader
from evaluations.board.watching import Standing
from evaluations.management import run_command
from evaluations.models import Run
from evaluations.runs.corpora import Corpus, sample_corpus
from tests.evaluations.running import printed, right_readings
from tests.model_server import Reply, silence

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
    "run_eval --resume",
    "run_eval --rescore",
    "run_eval --rescore {first}",
    "run_eval --rescore {first} --baseline self",
    "run_probe --corpus easy --orders 1",
)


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
    monkeypatch.setattr(run_command, "named_corpus", lambda name: Corpus(name, named[name]))
    return lambda received: asks_about(received, desk[-1])


def take(step):
    first = Run.objects.filter(block="model").order_by("id").first()
    if first or "--res" not in step:
        printed(*step.format(first=first and first.id).split(), "--yes")
    return answer_for_the_reader().standing


def asks_about(received, case):
    deciding = next(line for line, label in zip(case.subject.order.lines, case.labels, strict=True) if label.fails)
    return deciding.narrative in [each["narrative"] for each in received.lines]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    before=st.lists(st.sampled_from(STEPS), max_size=2),
    fault=st.sampled_from([silence, lambda received: Reply("No.")]),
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
@given(steps=st.lists(st.sampled_from([each for each in STEPS if "eval --corpus easy" not in each]), max_size=5))
@example(steps=["run_eval --corpus desk --limit 3"])
def test_a_model_that_fails_on_the_only_labelled_corpus_is_never_green(is_hard, server, steps):
    server.default = lambda got: (silence if is_hard(got) else right_readings)(got)
    with transaction.atomic():
        assert Standing.IN_BAND not in [take(step) for step in steps]
        transaction.set_rollback(True)
