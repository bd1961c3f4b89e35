import hashlib
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from evaluations.teaching import splits
from evaluations.teaching.deriving import derive
from evaluations.teaching.exemplars import Point, digest_of
from evaluations.teaching.holds import training_holds
from evaluations.teaching.lint import lint_files, shipped_files
from evaluations.teaching.promoting import promote
from orders.models import Proposal, Ratification
from orders.reading.recognizers.words import keys_of
from rulebook.engine.facts import Kind

NAME = "kind-questioned-v1.jsonl"


@pytest.fixture
def rows():
    [path] = [path for path in shipped_files() if path.name == NAME]
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def write(tmp_path):
    def write(rows, name=NAME):
        (path := tmp_path / name).write_text(
            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
        )
        return path

    return write


def problems(path):
    return "\n".join(lint_files([path])[0].problems)


def test_the_shipped_files_pass_and_are_for_the_commonest_shapes():
    files = lint_files(shipped_files())
    assert {file.exemplars[0].shape for file in files} == {each.shape for each in training_holds()[:3]}
    for file in files:
        assert file.problems == []
        assert digest_of(file.exemplars) == hashlib.sha256(file.path.read_bytes()).hexdigest()
        recognizer = derive(file.exemplars)
        assert all(each.is_met_by(recognizer.read(each.narrative)) for each in file.exemplars)


@pytest.mark.parametrize(
    ("row", "change", "problem"),
    [
        (4, {"expected": "upsell"}, 'row 5: "expected" must be expansion'),
        (4, {"price": 1}, "row 5: price: Extra inputs"),
        (4, {"words": "elsewhere"}, "row 5: the words must be copied exactly"),
        (4, {"shape": "other"}, "row 5: the shape must be the file's"),
        (4, {"id": "kind-questioned-v1-0001"}, "row 5: the id must be unique"),
        (4, {"point": "start", "expected": "2026-01-01"}, "row 5: the expected day is neither"),
        (0, {"statement": "I'm not certain if it's new."}, "row 1: the statement is not training row plain-0118"),
        (0, {"expected": "expansion"}, "row 1: training row plain-0118 is labelled unclear"),
        (0, {"provenance": {"source": "written", "author": "x"}}, "row 1: the statement is a training row"),
        (4, {"statement": "NEW or existing: asked AM; no reply", "words": "NEW"}, f"also in {NAME}, row 5"),
        (4, {"statement": "[ENABLED IN LATE DEC] PER OPS", "words": "DEC"}, "also in approximate-date-v1.jsonl"),
    ],
)
def test_a_bad_row_is_named(rows, write, row, change, problem):
    rows[row] |= change
    assert problem in problems(write(rows))


@pytest.mark.parametrize(
    ("source", "keep", "problem"),
    [
        ("training", 2, "citations of real lines"),
        ("written", 11, "newly written statements"),
        ("edge-case", 1, "edge cases"),
    ],
)
def test_each_source_has_a_minimum(rows, write, source, keep, problem):
    dropped = [row for row in rows if row["provenance"]["source"] == source][keep:]
    assert problems(write([row for row in rows if row not in dropped])) == (
        f"{problem}: it has {keep}, and needs at least {keep + 1}"
    )


def test_a_near_copy_of_a_test_narrative_is_refused(rows, write, monkeypatch):
    held_out = frozenset(keys_of(rows[4]["statement"] + " Thanks."))
    monkeypatch.setattr(splits, "_held_out_words", lambda: (held_out,))
    assert problems(write(rows)) == "row 5: the statement is a copy or near copy of one in the test split"


def test_fix_restores_the_one_spelling_but_never_drops_a_row(rows, write):
    canonical = write(rows).read_bytes()
    path = write(rows[::-1])
    with pytest.raises(CommandError, match="not sorted"):
        call_command("lint_exemplars", path)
    call_command("lint_exemplars", path, "--fix", stdout=StringIO())
    assert path.read_bytes() == canonical

    path.write_bytes(b"{oops\n" + canonical)
    with pytest.raises(CommandError, match="row 1: Invalid JSON"):
        call_command("lint_exemplars", path, "--fix")
    assert path.read_bytes().startswith(b"{oops")


def test_exported_corrections_count_as_citations(desk, write):
    for team in ("finance", "legal", "stores"):
        correction = desk.correct(desk.receive(f"Green ticket for {team}."), kind=Kind.NEW_PRODUCT)
        promote(correction, point=Point.KIND, shape="green", words="Green ticket", actor="rae")
    call_command("export_exemplars", "green", stdout=(out := StringIO()))
    rows = [json.loads(line) for line in out.getvalue().splitlines()]
    assert [line.split(":")[0] for line in problems(write(rows, "green-v1.jsonl")).splitlines()] == [
        "newly written statements",
        "edge cases",
    ]
    rows[0]["provenance"]["cites"] = "2"
    assert "not the narrative of correction 2" in problems(write(rows, "green-v1.jsonl"))


def test_a_file_is_proposed_only_if_it_passes_and_is_not_thereby_in_force(desk, rows, write):
    with pytest.raises(CommandError, match="fail the lint"):
        call_command("propose_recognizer", write(rows[:5]), author="rae")
    with pytest.raises(CommandError, match='no reviewer or lead named "aud"'):
        call_command("propose_recognizer", write(rows), author="aud")
    call_command("propose_recognizer", write(rows), author="rae", stdout=StringIO())
    assert (Proposal.objects.get().author, Ratification.objects.count()) == ("rae", 0)
