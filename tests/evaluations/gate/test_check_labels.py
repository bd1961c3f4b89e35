import json
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from evaluations.corpus import Plan, generate, write_corpus
from evaluations.gate.checking import Status, check_labels
from evaluations.gate.sources import from_fixture

SAMPLE = settings.COTERM_FIXTURES / "sample.json"
EXAMPLE = settings.COTERM_FIXTURES.parent / "docs" / "examples" / "corpus.json"


@pytest.fixture(scope="module")
def sample():
    return from_fixture(SAMPLE)


def gate(*arguments):
    """The report, and whether the command passed."""
    out, passed = StringIO(), False
    with suppress(CommandError):
        call_command("check_labels", *map(str, arguments), "--format=json", stdout=out)
        passed = True
    return json.loads(out.getvalue()), passed


def counts(report):
    return [report[name] for name in ("verified", "declared", "wrong", "unchecked", "unlabelled")]


def write(path, objects):
    path.write_text(json.dumps(objects))
    return path


def as_object(label):
    return {"model": "evaluations.goldlabel", "fields": label}


def test_the_sample_has_254_verified_and_16_declared(db):
    report, passed = gate()
    assert (counts(report), passed) == ([254, 16, 0, 0, 0], True)


def test_a_corrupted_label_is_caught_once_loaded(db, sample, tmp_path):
    call_command("loaddata", "sample", stdout=StringIO())
    assert counts(gate("--corpus=sample")[0]) == [254, 16, 0, 0, 0]
    label = sample.labels[0] | {"verdict": "EXTENDED-AMOUNT-WRONG", "amount_at_issue": "0.01"}
    call_command("loaddata", str(write(tmp_path / "bad.json", [as_object(label)])), stdout=StringIO())
    report, passed = gate()
    assert not passed
    assert [(each["order"], each["line"]) for each in report["labels"] if each["status"] == "wrong"] == [
        ("SAMPLE-0001", "1")
    ]


CORRUPTIONS = {
    "verdict": lambda old: "TIES" if old != "TIES" else "PRORATION-MISCOMPUTED",
    "amount_at_issue": lambda old: str(Decimal(old) + Decimal("0.01")),
    "addon_kind": lambda old: "expansion" if old != "expansion" else "new-product",
    "effective_start": lambda old: str(date.fromisoformat(old) + timedelta(31)),
    "citation": lambda old: old[:-1] or "1 GUARD",
    "needs_reading": lambda old: not old,
    "line": lambda old: old + 6,
    "order": lambda old: "SAMPLE-9999",
}


@pytest.mark.parametrize("field", CORRUPTIONS)
def test_a_change_to_any_field_of_any_label_is_caught(sample, field):
    corrupted = [label | {field: CORRUPTIONS[field](label[field])} for label in sample.labels]
    assert {result.status for result in check_labels(replace(sample, labels=corrupted))} == {Status.WRONG}


def test_a_large_corpus_passes(tmp_path):
    report, passed = gate(write_corpus(generate(Plan(name="trial", orders=240, agreements=40)), tmp_path, "trial"))
    assert (counts(report), passed) == ([1016, 64, 0, 0, 0], True)


def test_forms_are_checked_on_their_printed_record_when_none_is_given(sample):
    results = list(check_labels(replace(sample, records=type(sample)().records)))
    assert [sum(result.status is status for result in results) for status in Status] == [254, 16, 0, 0]


# Line 2 of the example is coded Expansion at 50.00; the entitlements make it a new product at 72.00.
BY_RECORD = {
    "order": "HF-204",
    "line": 2,
    "addon_kind": "new-product",
    "effective_start": "2026-09-19",
    "verdict": "UNIT-PRICE-NOT-CONTRACTED",
    "amount_at_issue": "-25.07",
}
AS_EXPANSION = {"addon_kind": "expansion", "verdict": "TIES", "amount_at_issue": "0"}


def example(tmp_path, *labels, entitlements=True, narrative="", convention="actual-days"):
    objects = [each for each in json.loads(EXAMPLE.read_text()) if entitlements or "entitlement" not in each["model"]]
    objects[0]["fields"]["convention"] = convention
    objects[-1]["fields"]["lines"][1]["narrative"] = narrative
    return write(tmp_path / "own.json", [*objects, *map(as_object, labels)])


@pytest.mark.parametrize(
    ("change", "corpus", "status", "reason"),
    [
        ({"needs_reading": True}, {"entitlements": False, "narrative": "Their first."}, "declared", "Their first."),
        ({"needs_reading": True}, {"entitlements": False}, "wrong", "no narrative"),
        ({"needs_reading": True, "provenance": "review"}, {"entitlements": False}, "declared", "new-product"),
        ({"needs_reading": True}, {"narrative": "Their first."}, "wrong", "columns give the same result"),
        (AS_EXPANSION | {"needs_reading": True}, {"narrative": "More."}, "wrong", "vendor's record"),
        ({"effective_start": "soon"}, {}, "wrong", "malformed value"),
        ({}, {"convention": "by-the-moon"}, "unchecked", "does not know this convention"),
    ],
)
def test_a_declaration_is_trusted_only_where_it_could_be_true(tmp_path, change, corpus, status, reason):
    report, passed = gate(example(tmp_path, BY_RECORD | change, **corpus))
    (result,) = report["labels"]
    assert (result["status"], passed) == (status, status == "declared")
    assert reason in result["reason"]


def test_records_verify_a_label_and_a_second_label_is_wrong(tmp_path):
    assert counts(gate(example(tmp_path, BY_RECORD, BY_RECORD))[0]) == [1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not valid JSON"),
        ("{}", "list of objects"),
        ("[]", "no gold labels"),
        ("[3]", "object 1"),
        ('[{"model": "orders.order", "fields": {"file": "gone.txt"}}]', "gone.txt: No such file"),
    ],
)
def test_an_unreadable_fixture_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(CommandError, match=cause):
        call_command("check_labels", str(tmp_path / "bad.json"))
