"""The labelled narratives that ship with Coterm. Teaching learns from the training rows alone."""

from functools import cache

from django.conf import settings

from evaluations.narratives.rows import Row, read_rows
from orders.reading.recognizers.words import keys_of

NEAR_COPY = 0.8  # the share of their words that two texts have in common


@cache
def training_rows() -> tuple[Row, ...]:
    files = sorted((settings.COTERM_FIXTURES / "narratives" / "train").glob("*.jsonl"))
    return tuple(row for file in files for row in read_rows(file))


def held_out_rows() -> list[Row]:
    """Only for aggregate scores and the check below."""
    return read_rows(settings.COTERM_FIXTURES / "narratives" / "test.jsonl")


def is_held_out(statement: str) -> bool:
    """Whether it is a copy or near copy of a test narrative."""
    words = frozenset(keys_of(statement))
    return any(len(words & other) >= NEAR_COPY * len(words | other) for other in _held_out_words() if other)


@cache
def _held_out_words() -> tuple[frozenset[str], ...]:
    return tuple(frozenset(keys_of(row.narrative.text)) for row in held_out_rows())
