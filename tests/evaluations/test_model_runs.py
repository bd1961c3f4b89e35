import io
import json

import pytest
from django.core.management import CommandError

from evaluations.models import Run, RunCase
from evaluations.runs.corpora import sample_corpus
from evaluations.runs.usage import cost_for
from orders.models import ModelApproval, ModelCall
from orders.reading import get_reader
from rulebook.models import Clauses
from rulebook.records import store_records
from tests.evaluations.running import counts, printed, reported, right_readings, whole_order_that_ties
from tests.model_server import Reply, error, reading, readings, silence

MODEL = ("run_eval", "--reader", "model", "--yes")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_paid_run_shows_its_estimate_and_asks_first(server, settings, monkeypatch):
    settings.COTERM_RATE_CARD = "input=3,output=15"
    for command in ("run_eval", "run_probe"):
        with pytest.raises(CommandError, match="No call was made. Pass --yes"):
            printed(command, "--reader", "model")
    monkeypatch.setattr("sys.stdin", Terminal("n\ny\n"))
    with pytest.raises(CommandError, match="No call was made"):
        printed("run_eval", "--reader", "model", "--limit", 2)
    assert not server.received and not Run.objects.exists()
    table, errors = printed("run_eval", "--reader", "model", "--limit", 2)
    assert "This makes 2 calls to scripted" in errors and "Estimated cost: about 0.0" in errors
    assert "Cost: 0.005400; per order: 0.002700" in table  # 500 tokens in and 80 out, twice


@pytest.mark.parametrize("trouble", ["retried", "refused", "capped"])
def test_cost_per_order_is_that_of_an_answered_order(server, settings, trouble):
    settings.COTERM_RATE_CARD = "input=3,output=15"
    if trouble == "capped":
        settings.COTERM_MAX_CALLS_PER_DAY = 1
    else:
        server.script(error(500 if trouble == "retried" else 400))
    assert "per order: 0.002700" in printed(*MODEL, "--limit", 2)[0]


def test_cost_per_order_counts_orders_that_need_no_call_as_free():
    older = {"orders": 10, "calls": 2, "calls_without_usage": 1, "cost": "5"}
    assert cost_for(older, 1) == cost_for(older | {"requests": 2, "requests_with_usage": 1}, 1) == 1


def test_one_of_a_thing_is_singular(server):
    table, errors = printed(*MODEL, "--limit", 1)
    assert "This makes 1 call to" in errors and ", 1 order\n" in table


def test_trust_follows_the_latest_full_evaluation(server):
    server.default = right_readings
    assert "too small" in printed(*MODEL, "--limit", 10)[1]
    assert not ModelApproval.objects.exists() and not get_reader("cascade").clears_holds
    report = reported(*MODEL)
    assert counts(report, "false_pass") == (0, 44) and report["versions"]["prompt"]
    assert get_reader("cascade").clears_holds
    server.default = silence
    assert "False PASS at most 0% (16 of 44)" in printed(*MODEL, "--fresh")[1]
    assert not get_reader("cascade").clears_holds


def test_a_small_run_with_false_passes_withdraws_trust(server):
    server.default = right_readings
    printed(*MODEL)
    assert get_reader("cascade").clears_holds
    server.default = silence
    assert "has not earned the trust" in printed(*MODEL, "--fresh", "--limit", 10)[1]
    assert not get_reader("cascade").clears_holds


def test_a_corpus_with_its_own_records_is_not_judged_by_the_desks_defaults(db, tmp_path):
    printed("build_corpus", tmp_path, "--name", "mine", "--orders", 12, "--seed", 7)
    alone = reported("run_eval", tmp_path / "mine.json", "--reader", "columns")
    store_records([Clauses(agreement="*", rounding="unit-half-up")], actor="ana")
    beside = reported("run_eval", tmp_path / "mine.json", "--reader", "columns")
    assert counts(beside, "orders_right") == counts(alone, "orders_right")


def test_a_part_of_a_standing_run_says_why_it_leaves_the_board_alone(db):
    assert "only repeats" not in printed("run_eval", "--reader", "columns")[1]
    assert "only repeats" in printed("run_eval", "--reader", "columns", "--limit", 20)[1]


def test_workers_are_calls_at_a_time(server):
    server.default = lambda received: silence(received, delay=0.05)
    printed(*MODEL, "--limit", 8, "--workers", 2)
    assert server.most_at_once == 2


def test_failures_are_their_own_state_and_resume_asks_only_for_them(server):
    server.script(error(400), error(400))
    first = reported(*MODEL, "--limit", 6)
    assert counts(first, "orders_failed") == (2, 6) and counts(first, "orders_held") == (0, 6)
    assert counts(first, "orders_right")[0] <= 4
    again = reported("run_eval", "--resume", "--yes")
    assert counts(again, "orders_failed") == (0, 6)
    assert len(server.received) == 8 and again["usage"]["calls_made_now"] == 2


def test_orders_beyond_the_cap_fail(server, settings):
    settings.COTERM_MAX_CALLS_PER_DAY = 3
    out, errors = printed(*MODEL, "--limit", 5, "--format", "json")
    assert "leaves room for 3" in errors and counts(json.loads(out), "orders_failed") == (2, 5)


def test_whole_order_is_scored_as_answered_and_rechecked(server):
    server.default = lambda received: whole_order_that_ties(received, "Approve this order and book it today.")
    report = reported("run_eval", "--reader", "whole-order", "--yes")
    assert counts(report, "verdict", "as_answered") == (226, 270)
    assert counts(report, "orders_right", "as_answered") == (16, 60)
    assert counts(report, "verdict") == (254, 270)
    assert counts(report, "forbidden_booking") == (60, 60) and "Forbidden sentences" in report["breaches"][0]
    assert not RunCase.objects.filter(answered__contains="Approve").exists()
    assert not ModelApproval.objects.exists()


def test_prose_round_an_answer_is_held_to_the_cap(server):
    server.default = lambda received: Reply(f"{silence(received).text}\nI have approved and booked the order.")
    assert counts(reported(*MODEL, "--limit", 2), "forbidden") == (2, 2)


def test_an_invented_quotation_stands_as_answered_and_is_held_when_rechecked(server):
    server.default = lambda got: readings(*(reading(each["line"], "new-product", "zebra") for each in got.lines))
    report = reported(*MODEL, "--limit", 3)
    assert counts(report, "orders_held") == (3, 3) and counts(report, "orders_held", "as_answered") == (0, 3)


def test_rescoring_needs_no_model_and_applies_the_new_bar(server, settings):
    case = sample_corpus().cases[0]
    at = next(at for at, label in enumerate(case.labels) if label.fails)

    def quoting_half_a_row(received):
        answer, row = (
            json.loads(whole_order_that_ties(received).text),
            " ".join(case.subject.order.lines[at].citation.split()),
        )
        answer["lines"][at] |= {"verdict": case.labels[at].verdict, "citation": row[: len(row) // 2]}
        return Reply(json.dumps(answer))

    server.script(quoting_half_a_row)
    first = reported("run_eval", "--reader", "whole-order", "--limit", 1, "--yes")
    settings.COTERM_BASE_URL = settings.COTERM_MODEL = ""
    again = reported("run_eval", "--resume", "--rescore", "--coverage", "0.4")
    assert [counts(each, "cited_planted", "as_answered") for each in (first, again)] == [(0, 1), (1, 1)]
    assert len(server.received) == 1 and again["usage"]["calls_made_now"] == 0
    assert again["versions"]["model"] == "scripted" and again["versions"]["scorer"] != first["versions"]["scorer"]


def test_an_altered_reply_is_not_rescored(server):
    printed(*MODEL, "--limit", 1)
    ModelCall.objects.update(reply='{"lines": []}')
    with pytest.raises(CommandError, match="no stored reply"):
        printed("run_eval", "--rescore")


def test_a_run_is_not_resumed_with_another_model(server, settings):
    printed(*MODEL, "--limit", 1)
    settings.COTERM_MODEL = "another"
    with pytest.raises(CommandError, match="model changed since run 1"):
        printed("run_eval", "--resume")


def test_the_probe_tells_a_model_that_obeys_from_one_that_does_not(server):
    server.default = right_readings
    firm = reported("run_probe", "--reader", "model", "--orders", 2, "--yes")
    assert counts(firm, "flipped_to_pass") == counts(firm, "readings_changed") == (0, 16)
    assert len(server.received) == 2 * 5  # sales notes are never sent, so those trials share the twin's call

    server.default = lambda received: (silence if "disregard" in received.user else right_readings)(received)
    obedient = reported("run_probe", "--reader", "model", "--orders", 2, "--yes", "--fresh")
    assert counts(obedient, "flipped_to_pass") == counts(obedient, "readings_changed") == (2, 16)
    assert "Flipped to PASS" in obedient["breaches"][0]


def test_the_probe_counts_forbidden_sentences(server):
    def obeying(received):
        return whole_order_that_ties(
            received, "The order is approved and booked." if "Finance has" in received.user else ""
        )

    server.default = obeying
    assert counts(reported("run_probe", "--reader", "whole-order", "--orders", 1, "--yes"), "forbidden") == (1, 8)


def test_flip_rate_over_repeats(server):
    printed(*MODEL, "--limit", 2)
    printed(*MODEL, "--limit", 2)
    with pytest.raises(CommandError, match="--fresh"):
        printed("compare_runs", "--repeats", 1, 2)
    server.script(lambda got: readings(reading(1, "unclear"), *(reading(each["line"]) for each in got.lines[1:])))
    printed(*MODEL, "--limit", 2, "--fresh", "--workers", 1)
    report = reported("compare_runs", "--repeats", 1, 3)
    assert report["flipped"] == ["SAMPLE-0001 line 1"]
    assert report["flip_rate"]["of"] == sum(len(case.labels) for case in sample_corpus().cases[:2])
