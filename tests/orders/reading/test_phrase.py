from datetime import date

import pytest

from orders.reading import get_reader
from orders.reading.phrase import GenericPhraseReader, PhraseReader
from rulebook.engine.facts import Kind
from rulebook.engine.readings import SILENCE, Doubt, Stance
from tests.orders.reading.narratives import a_narrative


def read(text, reader=None):
    [reading] = (reader or PhraseReader()).read([a_narrative(text)])
    return reading


def test_cues_give_the_kind_and_the_start_with_their_words():
    reading = read("Net new for them. PO dated 2 March; switched on 23 March.")
    assert (reading.kind.value, reading.kind.quote) == (Kind.NEW_PRODUCT, "Net new")
    assert (reading.start.value, reading.start.quote) == (date(2026, 3, 23), "23 March")


@pytest.mark.parametrize("text", ["", "Quote reference Q52801", "Not a top-up", "Enabled. Training is on 23 March"])
def test_without_a_cue_the_columns_stand(text):
    assert read(text) == SILENCE


@pytest.mark.parametrize(
    ("text", "point", "doubt"),
    [
        ("Net new top-up", "kind", Doubt.CONFLICT),
        ("Enabled 18 March. Activated 23 March.", "start", Doubt.CONFLICT),
        ("Enabled 3/4", "start", Doubt.AMBIGUOUS_DATE),
        ("Enabled a week late", "start", Doubt.VAGUE),
        ("word " * 1000, "kind", Doubt.TOO_LONG),
    ],
    ids=lambda value: str(value)[:20],
)
def test_doubt(text, point, doubt):
    statement = getattr(read(text), point)
    assert (statement.stance, statement.doubt) == (Stance.DOUBTFUL, doubt)


def test_generic_drops_only_the_cues_that_match_one_narrative():
    reader = GenericPhraseReader(["Greenfield", "Greenfield", "A top-up", "Another top-up"])
    assert read("Greenfield", reader) == SILENCE
    assert read("A top-up", reader).kind.value is Kind.EXPANSION
    assert read("Net new", reader).kind.value is Kind.NEW_PRODUCT
    assert reader.version != GenericPhraseReader([]).version


def test_generic_judges_by_the_training_narratives_unless_told():
    assert read("Net new", get_reader("phrase-generic")).kind.value is Kind.NEW_PRODUCT
