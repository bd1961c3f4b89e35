import csv
import json
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from io import StringIO

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from evaluations.corpus.quarter import SAMPLE_QUARTER, QuarterPlan, Style, write_quarter
from evaluations.corpus.quarter.deals import DEALS
from evaluations.gate.checking import Status, check_labels
from evaluations.gate.sources import from_database, from_fixture
from evaluations.models import GoldLabel

LABELLED = QuarterPlan(style=Style.FIXTURE, orders=len(DEALS), convention="actual-360", rounding="line-truncate")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def fixture(tmp_path_factory):
    write_quarter(LABELLED, folder := tmp_path_factory.mktemp("quarter"))
    return folder / "quarter.jsonl"


def test_the_sample_quarter_is_what_the_generator_writes(tmp_path):
    call_command("build_quarter", str(tmp_path), stdout=StringIO())
    assert contents(tmp_path) == contents(settings.COTERM_FIXTURES / "quarter")
    assert "synthetic" in (tmp_path / "README.md").read_text()


def test_the_sample_quarter_has_each_deal_that_cpq_can_export_once():
    with (settings.COTERM_FIXTURES / "quarter" / "truth.csv").open() as truth:
        planted = Counter((row["kind"], row["fault"]) for row in csv.DictReader(truth))
    assert planted == Counter((deal.kind, deal.fault) for deal in DEALS if deal.kind != "graduated-tiers")


def test_another_seed_gives_another_quarter(tmp_path):
    write_quarter(replace(SAMPLE_QUARTER, seed=1), tmp_path)
    lines = "orders/quote-lines.csv"
    assert (tmp_path / lines).read_bytes() != (settings.COTERM_FIXTURES / "quarter" / lines).read_bytes()


def test_nothing_is_overwritten_and_no_quarter_is_empty(tmp_path):
    with pytest.raises(CommandError, match="at least one order"):
        call_command("build_quarter", str(tmp_path), "--orders=0")
    (tmp_path / "truth.csv").write_text("mine")
    with pytest.raises(CommandError, match="is not empty"):
        call_command("build_quarter", str(tmp_path))
    assert (tmp_path / "truth.csv").read_text() == "mine"


def test_the_gate_verifies_every_label_in_the_file_and_once_loaded(db, fixture):
    call_command("loaddata", str(fixture), stdout=StringIO())
    assert GoldLabel.objects.filter(effective_start=None).exists()
    for corpus in (from_fixture(fixture), from_database("quarter")):
        assert len(corpus.labels) > LABELLED.orders
        assert [each for each in check_labels(corpus) if each.status is not Status.VERIFIED] == []


@pytest.mark.parametrize(
    ("field", "corrupt"),
    [
        ("verdict", lambda old: "TIES" if old != "TIES" else "REDUCTION-NOT-PERMITTED"),
        ("amount_at_issue", lambda old: str(Decimal(old) + Decimal("0.01"))),
    ],
)
def test_the_gate_catches_a_wrong_label_on_any_kind_of_deal(fixture, field, corrupt):
    corpus = from_fixture(fixture)
    corpus.labels = [label | {field: corrupt(label[field])} for label in corpus.labels]
    assert {result.status for result in check_labels(corpus)} == {Status.WRONG}


def test_an_evaluation_scores_every_labelled_line(db, fixture):
    out = StringIO()
    call_command("run_eval", str(fixture), "--reader=columns", "--format=json", stdout=out, stderr=StringIO())
    figures = json.loads(out.getvalue())["figures"]
    assert figures["orders_right"]["count"] == figures["orders_right"]["of"] == len(DEALS) - 1  # a renewal has no label
