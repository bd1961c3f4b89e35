import json
import os
import subprocess
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from io import StringIO
from itertools import islice

import pytest
from django.core.management import CommandError, call_command

from evaluations.corpus import SAMPLE, Family, Plan, generate
from evaluations.models import GoldLabel
from orders.intake import read_bytes
from rulebook.engine.facts import Kind, StoredRecord
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import SILENCE, Correction
from tests.conftest import ROOT

FIELDS = ("addon_kind", "effective_start", "verdict", "amount_at_issue", "citation")


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def test_the_sample_has_the_stated_mix():
    orders = list(generate(SAMPLE))
    counts = Counter(each.family for each in orders)
    assert [counts[family] for family in Family] == [6, 5, 6, 9, 6, 7, 5, 9, 4, 3]
    verdicts = [[label["fields"]["verdict"] for label in each.labels] for each in orders]
    assert sum(map(len, verdicts)) == 270
    assert Counter(len(each) - each.count("TIES") for each in verdicts) == {1: 44, 0: 16}
    assert {each.order.printed.convention for each in orders} == {"actual-days", "whole-months"}
    assert len({line.narrative for each in orders for line in each.order.lines}) > 200


def test_columns_gets_254_lines_and_44_orders_of_the_loaded_sample(db):
    run("loaddata", "sample")
    labels = {(label.order, label.line): label for label in GoldLabel.in_force()}
    missed = []
    orders = list(
        map(json.loads, run("check_orders", "--unchecked", "--reader=columns", "--format=jsonl").splitlines())
    )
    for order in orders:
        assert not order["held"]
        for line in order["lines"]:
            label = labels[order["order"], line["line"]]
            if [line[name] or "" for name in FIELDS] != [str(getattr(label, name)) for name in FIELDS]:
                assert line["verdict"] == "TIES" != label.verdict
                missed.append(label)
    assert (len(labels), len(labels) - len(missed)) == (270, 254)
    assert (len(orders), len(orders) - len({label.order for label in missed})) == (60, 44)
    assert missed == [label for label in labels.values() if label.needs_reading]


@pytest.mark.parametrize("agreements", [None, 1, 7])
def test_the_engine_gives_every_label_from_the_true_readings(agreements):
    for each in generate(Plan(name="trial", orders=150, seed=agreements or 0, agreements=agreements)):
        (draft,) = read_bytes("form.txt", each.form.encode())
        labels = [label["fields"] for label in each.labels]
        truth = [
            Correction(Kind(label["addon_kind"]), date.fromisoformat(label["effective_start"])) for label in labels
        ]
        finding = judge_order(draft.order, StoredRecord(), [SILENCE] * len(labels), truth)
        assert not finding.held
        assert [(line.verdict, line.at_issue, line.citation or "") for line in finding.lines] == [
            (label["verdict"], Decimal(label["amount_at_issue"]) * 100, label["citation"]) for label in labels
        ]


def test_any_size_and_mix_is_apportioned_exactly():
    plan = Plan(name="trial", orders=10, mix={Family.CLEAN: 2, Family.MOVED_START: 1})
    assert Counter(each.family for each in generate(plan)) == {Family.CLEAN: 7, Family.MOVED_START: 3}


def test_shared_agreements_bring_their_records_once():
    orders = list(islice(generate(Plan(name="large", orders=100_000, agreements=3)), 20))
    assert [bool(each.records) for each in orders] == [True] * 3 + [False] * 17
    assert len({each.order.agreement for each in orders}) == 3


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_shipped_sample_is_what_the_generator_writes(hash_seed):
    command = [sys.executable, ROOT / "manage.py", "build_corpus", "--check"]
    result = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_check_names_each_file_at_fault(tmp_path):
    run("build_corpus", tmp_path, "--orders=3")
    forms = tmp_path / "generated"
    (forms / "GENERATED-0001.txt").write_bytes((forms / "GENERATED-0001.txt").read_bytes() + b" ")
    (forms / "GENERATED-0002.txt").rename(forms / "stray.txt")
    errors = StringIO()
    with pytest.raises(CommandError, match="at fault: 3"):
        call_command("build_corpus", tmp_path, "--orders=3", "--check", stderr=errors)
    assert errors.getvalue().splitlines() == [
        "generated/GENERATED-0001.txt differs",
        "generated/GENERATED-0002.txt is missing",
        "generated/stray.txt is not part of the corpus",
    ]


def test_a_corpus_is_replaced_only_when_asked_and_other_files_stay(tmp_path):
    run("build_corpus", tmp_path, "--orders=3")
    (tmp_path / "generated" / "mine.txt").write_text("keep")
    with pytest.raises(CommandError, match="--replace"):
        run("build_corpus", tmp_path, "--orders=1")
    run("build_corpus", tmp_path, "--orders=1", "--replace")
    assert sorted(path.name for path in (tmp_path / "generated").iterdir()) == ["GENERATED-0001.txt", "mine.txt"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--orders=0", "at least one order"),
        ("--agreements=0", "at least one agreement"),
        ("--mix=tidy=1", '"tidy" is not a family'),
        ("--mix=clean=-1", "whole number"),
        ("--mix=clean=0", "above zero"),
        ("--name=../up", "lower-case letters"),
        ("--seed=1", "Name a folder"),
    ],
)
def test_bad_options_are_refused(option, cause):
    with pytest.raises(CommandError, match=cause):
        run("build_corpus", option)
