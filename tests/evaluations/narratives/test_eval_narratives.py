import io
import json
from datetime import date

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from evaluations.narratives import read_rows, score_reader
from evaluations.narratives.scoring import Rate
from orders.reading.base import LineReader
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement

NARRATIVES = settings.COTERM_FIXTURES / "narratives"
ROW = {
    "item": "Vault",
    "order_date": "2026-03-04",
    "service_start": "2026-03-16",
    "narrative": "Net new, enabled 23 March",
    "kind": "new-product",
    "start": "2026-03-23",
    "start_shape": "absolute",
}
SILENT = ROW | {"narrative": "PO attached", "kind": "unstated", "start": "2026-03-16", "start_shape": "none"}
VAGUE = ROW | {"narrative": "Net new, enabled in late March", "start": "unclear", "start_shape": "vague"}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "narratives.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in (ROW, SILENT, VAGUE)))
    return path


def run(*arguments, command="eval_narratives"):
    out = io.StringIO()
    call_command(command, *map(str, arguments), stdout=out)
    return out.getvalue()


class Always(LineReader):
    def __init__(self, reading):
        self.reading = reading

    def read(self, narratives):
        return [self.reading] * len(narratives)


def counts(report):
    return {name: (figure["count"], figure["of"]) for name, figure in report.items() if figure["count"]}


def test_the_columns_catch_no_fault_and_fail_a_moved_start(file):
    report = json.loads(run(file, "--reader", "columns", "--format", "json"))
    assert (report["narratives"], report["lines"]) == (3, 5)
    assert counts(report["figures"]) == {
        "faulty_let_through": (1, 2),
        "faulty_misjudged": (1, 2),
        "sound_failed": (1, 2),
    }


def test_right_readings_catch_both_faults(file):
    report = json.loads(run(file, "--reader", "phrase", "--format", "json"))
    assert counts(report["figures"]) == {"faulty_caught": (2, 2), "unclear_held": (1, 1)}
    assert counts(report["by_shape"]["vague"]) == {"unclear_held": (1, 1)}
    assert report["figures"]["faulty_caught"]["interval"] == [0.3424, 1.0]
    assert report["by_shape"]["none"]["faulty_caught"] == {"count": 0, "of": 0, "rate": None, "interval": None}


def test_a_day_out_is_not_caught(file):
    reading = NarrativeReading(
        KindStatement(stance=Stance.STATED, value=Kind.NEW_PRODUCT),
        StartStatement(stance=Stance.STATED, value=date(2026, 3, 24)),
    )
    rates = score_reader(Always(reading), read_rows(file)[:1]).rates()
    assert (rates["faulty_caught"], rates["faulty_misjudged"], rates["sound_failed"]) == (
        Rate(0, 2),
        Rate(2, 2),
        Rate(1, 1),
    )


def test_holding_everything_catches_nothing(file):
    rates = score_reader(Always(NarrativeReading.unread(Doubt.VAGUE)), read_rows(file)).rates()
    assert (rates["faulty_caught"], rates["faulty_held"], rates["sound_held"]) == (Rate(0, 2), Rate(2, 2), Rate(2, 2))


def test_the_table_shows_a_shape_as_typed(file):
    file.write_text(json.dumps(ROW | {"start_shape": "[/bold]\x1b"}))
    table = run(file)
    assert "Reader embedded" in table and "2 of 2" in table
    assert "[/bold]" in table and "\x1b" not in table


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read(file, encoding):
    row = ROW | {"narrative": "one\u2028line"}
    file.write_bytes((json.dumps(row, ensure_ascii=False) + "\r\n\r\n").encode(encoding))
    assert [each.narrative.text for each in read_rows(file)] == ["one\u2028line"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no narratives"),
        ("\n{", "row 2: expected one JSON object"),
        ("[]", "row 1: expected one JSON object"),
        (json.dumps(ROW | {"kind": "upsell"}), 'row 1: "kind" must be one of'),
        (json.dumps(ROW | {"start": "soon"}), '"start" must be a date'),
        (json.dumps(ROW | {"order_date": "0001-01-01"}), '"order_date" must be a date .* between 1910 and 2189'),
        (json.dumps(ROW | {"narrative": None}), '"narrative" is missing'),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(file, content, cause):
    file.write_text(content)
    with pytest.raises(CommandError, match=cause):
        run(file)


def test_an_absent_file_and_an_unknown_reader_are_named(file):
    with pytest.raises(CommandError, match="absent: No such file"):
        run(file.with_name("absent"))
    with pytest.raises(CommandError, match='no reader named "guess"'):
        run(file, "--reader", "guess")


def test_the_benchmark_reads_every_narrative(file):
    assert "over 3 lines" in run(file, "--reader", "phrase", command="benchmark_reader")


def test_no_test_narrative_is_training_text():
    training = {row.narrative.text.casefold() for file in (NARRATIVES / "train").iterdir() for row in read_rows(file)}
    test = [row.narrative.text.casefold() for row in read_rows(NARRATIVES / "test.jsonl")]
    assert len(training) >= 3000 and len(test) >= 400
    assert len(training.intersection(test)) == 0
