import json
import shutil

import pytest
from django.core.management import CommandError

from evaluations.models import GoldLabel, Run, RunResult
from evaluations.runs import running
from evaluations.runs.replies import ask
from orders.models import Check, OrderState, Revision
from rulebook.models import Subscription
from rulebook.trail.verify import verify_chain
from tests.evaluations.running import counts, printed, reported

pytestmark = pytest.mark.django_db


@pytest.fixture
def forms(settings, tmp_path):
    for form in sorted((settings.COTERM_FIXTURES / "sample").iterdir())[:3]:
        shutil.copy(form, tmp_path)
    return tmp_path


@pytest.fixture
def own_corpus(tmp_path):
    printed("build_corpus", "--name", "mine", "--orders", 20, "--seed", 5, tmp_path)
    return tmp_path / "mine.json"


@pytest.mark.parametrize(
    ("reader", "verdicts", "orders", "false_passes"), [("modal", 226, 16, 44), ("columns", 254, 44, 16)]
)
def test_the_floors_score_what_the_mix_implies(reader, verdicts, orders, false_passes):
    report = reported("run_eval", "--reader", reader)
    assert counts(report, "verdict") == (verdicts, 270)
    assert counts(report, "orders_right") == (orders, 60)
    assert counts(report, "false_pass") == (false_passes, 44)
    assert counts(report, "reading_right") == (0, 16)
    assert counts(report, "verdict", "floor") == (226, 270)
    assert report["as_answered"] is None and report["usage"] is None
    assert [each.partition(" is ")[0] for each in report["breaches"]] == ["False PASS", "Reading-required lines right"]
    assert all(report["versions"][name] for name in ("data", "rulebook", "scorer", "reader version", "code"))


def test_the_table_leads_with_what_is_at_risk():
    table, _ = printed("run_eval", "--reader", "columns")
    titles = ["False PASS", "False REPRICE", "Orders held", "Orders failed", "Orders wholly right"]
    assert sorted(titles, key=table.index) == titles
    row = next(row for row in table.splitlines() if "Line verdict" in row)
    assert " ".join(row.split()) == "Line verdict 254 of 270 94.1% 90.6–96.3% 226 of 270"


def test_a_run_stores_no_order_and_is_in_the_trail():
    printed("run_eval", "--reader", "phrase")
    assert not (Revision.objects.exists() or GoldLabel.objects.exists() or Subscription.objects.exists())
    assert verify_chain().events == 3
    assert Run.objects.get().cases.count() == 60 + 270


def test_workers_change_nothing():
    alone, together = (reported("run_eval", "--reader", "phrase", "--workers", n)["figures"] for n in (1, 3))
    assert alone == together


def test_a_corpus_without_labels_gets_no_accuracy_figure(forms):
    report = reported("run_eval", forms, "--reader", "columns")
    assert report["labelled"] is False and counts(report, "orders_held") == (0, 3)
    assert not {"false_pass", "verdict", "orders_right"} & report["figures"].keys()
    assert "no labels" in printed("run_eval", forms, "--reader", "columns")[0]


def test_own_corpus_scores_alike_from_its_file_and_once_loaded(own_corpus):
    from_file = reported("run_eval", own_corpus, "--reader", "columns")
    assert not (Subscription.objects.exists() or GoldLabel.objects.exists())
    printed("loaddata", own_corpus)
    loaded = reported("run_eval", "--reader", "columns")
    assert (loaded["corpus"], loaded["orders"]) == ("mine", 20)
    assert (loaded["figures"], loaded["versions"]["data"]) == (from_file["figures"], from_file["versions"]["data"])
    assert not Check.objects.exists() and set(OrderState.objects.values_list("status", flat=True)) == {"unchecked"}


def test_part_labelled_orders_count_only_at_line_level(forms, tmp_path_factory, settings):
    objects = json.loads((settings.COTERM_FIXTURES / "sample.json").read_text())
    labels = tmp_path_factory.mktemp("labels") / "labels.json"
    labels.write_text(json.dumps([each for each in objects if each["model"] == "evaluations.goldlabel"][:2]))
    report = reported("run_eval", forms, labels, "--reader", "columns")
    assert counts(report, "verdict") == (2, 2) and "orders_right" not in report["figures"]
    with pytest.raises(CommandError, match="SAMPLE-0001 line 1 has a label, but is not in the corpus"):
        printed("run_eval", forms / "SAMPLE-0002.txt", labels)


def test_an_unreadable_file_stops_the_run_rather_than_shrinking_it(forms):
    (forms / "broken.txt").write_text("not an order")
    with pytest.raises(CommandError, match=r"Nothing was run.\n.*broken.txt"):
        printed("run_eval", forms)
    assert not Run.objects.exists()


def test_an_interrupted_run_is_taken_up_where_it_stopped(monkeypatch):
    asked = []

    def interrupted_once(reader, cases):
        asked.append(len(cases))
        if len(asked) == 2:
            raise KeyboardInterrupt
        return ask(reader, cases)

    monkeypatch.setattr(running, "ORDERS_PER_BATCH", 25)
    monkeypatch.setattr(running, "ask", interrupted_once)
    with pytest.raises(CommandError, match="--resume 1"):
        printed("run_eval", "--reader", "columns")
    assert not RunResult.objects.exists()
    with pytest.raises(CommandError, match="no stored reply in run 1: 35"):
        printed("run_eval", "--rescore")
    assert counts(reported("run_eval", "--resume"), "verdict") == (254, 270)
    assert asked == [25, 25, 25, 10]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--reader", "oracle"], 'no reader named "oracle". Choose from: modal, columns'),
        (["--reader", "model"], "Set COTERM_BASE_URL"),
        (["--corpus", "theirs"], 'corpus named "theirs". Choose from: sample, stored'),
        (["--corpus", "stored"], "holds no orders"),
        (["missing.json"], "no fixture file"),
        (["a.txt", "--corpus", "sample"], "not both"),
        (["--resume"], "no such run"),
        (["--rescore", "9" * 30], "There is no run"),
        (["--coverage", "nan"], "not a number from 0 to 1"),
        (["--workers", "0"], "above zero"),
    ],
)
def test_bad_arguments_are_named(arguments, complaint):
    with pytest.raises(CommandError, match=complaint):
        printed("run_eval", *arguments)
