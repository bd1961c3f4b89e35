import sys
from datetime import date

import pytest
from django.core.management import CommandError, call_command

from evaluations.narratives.rows import NO_SHAPE, Row
from evaluations.narratives.training.examples import example_of, right_starts
from evaluations.narratives.training.padding import buried_rows, mistyped, padded_rows, shaped
from orders.reading.dates import find_mentions
from tests.orders.reading.narratives import a_narrative


def a_row(text, day, shape, quotes=None, kind="expansion"):
    start = day and date(2026, 3, day)
    return Row(id="1", narrative=a_narrative(text), kind=kind, start=start, shape=shape, start_quotes=quotes)


@pytest.mark.parametrize(
    ("row", "stands_vague_and_mentions"),
    [
        (a_row("PO 2 March, live 23 March", 23, "absolute"), [False, False, False, True]),
        (a_row("PO 2 March, live 23 March", 23, "absolute", ("23 March",)), [False, False, False, True]),
        (a_row("PO 2 March", 16, "distractor"), [True, False, False]),
        (a_row("Live on time", 16, "confirms", ("on time",)), [True, False]),
        (a_row("Live on the ides", 15, "absolute", ("the ides",)), [False, True]),
        (a_row("Live in late March", None, "vague", ("late March",)), [False, True, False]),
        (a_row("Live 3/4", None, "vague", ("3/4",)), [False, False, True]),
    ],
)
def test_the_choice_of_start_that_a_row_teaches(row, stands_vague_and_mentions):
    mentions = find_mentions(row.narrative.text, row.narrative.order_date, row.narrative.service_start)
    assert right_starts(example_of(row), mentions) == stands_vague_and_mentions


def test_padding_adds_only_remarks_that_settle_nothing():
    stated = a_row("More seats, live 23 March", 23, "absolute", ("23 March",))
    remarks = [a_row(f"Remark {name}", 16, "none", kind="unstated") for name in "AB"]
    [padded] = padded_rows([stated, a_row("Live 9 March", 9, "absolute", kind="unstated"), *remarks], 1, seed=1)
    assert (padded.kind, padded.start) == (stated.kind, stated.start)
    assert stated.narrative.text in padded.narrative.text and "Remark" in padded.narrative.text
    assert "9 March" not in padded.narrative.text


def test_a_note_is_buried_whole_in_a_long_description():
    stated, description = a_row("More seats", 16, "none", ()), "Keeps every file safe. " * 6 + "Sold by the year."
    [buried] = buried_rows([stated], [a_row(description, 16, "none", kind="unstated")], 1, seed=1)
    assert buried.kind == stated.kind
    assert (
        buried.narrative.text.replace("More seats.", "").split() == description.split() != buried.narrative.text.split()
    )


@pytest.mark.parametrize(
    ("row", "shape"),
    [
        (a_row("Legal had no redlines", 16, NO_SHAPE, ()), "none"),
        (a_row("PO 2 March", 16, NO_SHAPE, ()), "distractor"),
        (a_row("Live 23 March", 23, NO_SHAPE, ("23 March",)), NO_SHAPE),
        (a_row("Live on time", 16, NO_SHAPE), NO_SHAPE),
        (a_row("Live on time", 16, "confirms", ()), "confirms"),
    ],
)
def test_only_a_row_marked_as_silent_on_its_start_is_given_a_shape(row, shape):
    assert shaped(row).shape == shape


def test_a_slip_of_typing_spares_the_date_and_moves_no_span():
    example = example_of(a_row("More seats, opened 23 september", 23, "absolute", ("23 september",)))
    texts = {each.text for each in mistyped([example] * 300, seed=1)}
    assert len(texts) > 3
    assert all(text.index("23 september") == example.text.index("23 september") for text in texts)
    assert all(sorted(text) == sorted(example.text) for text in texts)


def test_training_without_its_extra_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(CommandError, match="needs torch: install the `train` extra"):
        call_command("train_reader", tmp_path)
