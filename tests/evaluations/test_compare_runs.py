import shutil

import pytest
from django.core.management import CommandError

from evaluations.models import Run
from evaluations.runs import baselines
from orders.reading.phrase import PhraseReader
from tests.evaluations.running import printed, reported

pytestmark = pytest.mark.django_db


def refusal(*arguments):
    with pytest.raises(CommandError) as raised:
        printed(*arguments)
    return raised.value.returncode, str(raised.value)


@pytest.fixture
def checkout(settings, tmp_path, monkeypatch):
    """A copy of the fixtures, with only the quick readers."""
    for name in ("sample", "evaluation"):
        shutil.copytree(settings.COTERM_FIXTURES / name, tmp_path / "fixtures" / name)
    shutil.copy(settings.COTERM_FIXTURES / "sample.json", tmp_path / "fixtures")
    settings.COTERM_FIXTURES = tmp_path / "fixtures"
    monkeypatch.setattr(baselines, "FREE_READERS", ("columns", "phrase"))
    monkeypatch.setattr(baselines, "PROBED_READERS", ("phrase",))
    return tmp_path


def test_a_better_run_passes_and_the_reverse_fails():
    printed("run_eval", "--reader", "modal")
    printed("run_eval", "--reader", "columns")
    verdict = reported("compare_runs", "modal", "columns")["figures"]["verdict"]
    assert (len(verdict["fixed"]), verdict["broken"], verdict["p"]) == (28, [], 2 / 2**28)
    assert "Line verdict, fixed: SAMPLE-" in printed("compare_runs", 1, 2)[0]
    status, message = refusal("compare_runs", 2, 1)
    assert status == 1 and "False PASS" in message
    assert refusal("compare_runs", 2, 1, "--allow", 100)[1] == "Bands breached: False PASS, Faulty lines passed."


@pytest.mark.parametrize(("change", "guard"), [(("--limit", 59), "data"), (("--precision", "0.5"), "scorer")])
def test_runs_on_another_ruler_are_not_differenced(change, guard):
    printed("run_eval", "--reader", "columns")
    printed("run_eval", "--reader", "columns", *change)
    status, message = refusal("compare_runs", 1, 2)
    assert status == 2 and f"They differ in {guard} " in message
    assert "cannot be the baseline" in refusal("run_eval", "--reader", "columns", *change, "--baseline", 1)[1]


def test_different_readers_are_not_repeats():
    printed("run_eval", "--reader", "modal")
    printed("run_eval", "--reader", "columns")
    assert "are not repeats" in refusal("compare_runs", "--repeats", 1, 2)[1]


def test_a_worse_reader_stays_in_breach_until_it_is_accepted(monkeypatch, settings):
    settings.COTERM_TRUST_MAX_FALSE_PASS_PCT, settings.COTERM_TRUST_MIN_READING_PCT = 100, 0
    monkeypatch.setattr(PhraseReader, "cues", ())
    for _ in range(2):
        assert "False PASS" in reported("run_eval", "--reader", "phrase")["breaches"][0]
    assert refusal("compare_runs", "phrase")[0] == 1
    assert reported("run_eval", "--rescore", "--baseline", "self")["breaches"] == []
    assert reported("run_eval", "--reader", "phrase")["breaches"] == []
    assert reported("compare_runs", 4)["before"] == "run 3"
    assert refusal("compare_runs", 2)[0] == 1


def test_the_ci_gate_fails_on_a_worse_reader_and_on_changed_data(checkout, monkeypatch):
    page = checkout / "docs" / "evaluation.md"
    page.parent.mkdir()
    page.write_text("Before.\n<!-- figures -->\nstale\n<!-- end of figures -->\nAfter.\n")
    printed("check_baselines", "--update")
    assert "| Line verdict | 254 of 270 (90.6–96.3%) |" in page.read_text("utf-8") and "stale" not in page.read_text(
        "utf-8"
    )
    assert printed("check_baselines")[0].count("as its baseline") == 3
    assert not Run.objects.exists()

    monkeypatch.setattr(PhraseReader, "cues", ())
    status, message = refusal("check_baselines")
    assert status == 1 and "phrase, False PASS" in message and "columns" not in message

    form = checkout / "fixtures" / "sample" / "SAMPLE-0001.txt"
    form.write_bytes(form.read_bytes().replace(b"Tenant region  ", b"Tenant region  Outer ", 1))
    assert refusal("check_baselines")[0] == 2


def test_filling_the_board_again_runs_only_what_changed(checkout, monkeypatch):
    assert "3 new runs" in printed("fill_board")[0]
    assert "current" in printed("fill_board")[0]
    monkeypatch.setattr(PhraseReader, "version", "next")
    assert "2 new runs" in printed("fill_board")[0]
