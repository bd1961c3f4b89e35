"""From a labelled row to what the models are taught."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evaluations.narratives.rows import KIND_LABELS, Row
from orders.reading.dates import Form, Mention, find_mentions
from orders.reading.embedded.beliefs import Span, overlaps
from orders.reading.embedded.labels import KindClass, StartClass
from rulebook.engine.readings import Doubt

_NAMES_A_DAY = re.compile(
    r"\d|\b(?:mon|tue|wed|thu|fri|sat|sun|first|second|third|\w+th\b|days\b|week|fortnight|order date|day of|same day)",
    re.IGNORECASE,
)
_ONLY_FIGURES = re.compile(r"[\d/.-]+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    text: str
    item: str
    kind: KindClass
    start: StartClass | None  # None: `start_spans` name the day
    kind_spans: tuple[Span, ...] | None  # None: not marked
    start_spans: tuple[Span, ...] | None


def example_of(row: Row) -> Example:
    text = row.narrative.text
    start, start_spans = (
        _start_from_dates(row) if row.start_quotes is None else _start_from_quotes(row, row.start_quotes)
    )
    return Example(
        text=text,
        item=row.narrative.item,
        kind=KindClass(KIND_LABELS.index(row.kind)),
        start=start,
        kind_spans=None if row.kind_quotes is None else _spans(text, row.kind_quotes),
        start_spans=start_spans,
    )


def _spans(text: str, quotes: tuple[str, ...]) -> tuple[Span, ...]:
    return tuple((at, at + len(quote)) for quote in quotes if (at := text.rfind(quote)) >= 0)


def _start_from_quotes(row: Row, quotes: tuple[str, ...]) -> tuple[StartClass | None, tuple[Span, ...]]:
    spans = _spans(row.narrative.text, quotes)
    if row.start is None:
        # Whether 3/4 is ambiguous depends on the line's dates, which the grammar sees and the models do not.
        return None if len(quotes) == 1 and _ONLY_FIGURES.fullmatch(quotes[0]) else StartClass.VAGUE, spans
    if row.start == row.narrative.service_start and not any(map(_NAMES_A_DAY.search, quotes)):
        return StartClass.STANDS, ()
    return None, spans


def _start_from_dates(row: Row) -> tuple[StartClass | None, tuple[Span, ...] | None]:
    """For a row that marks no words: those that name the labelled day are taken to be the ones."""
    if row.shape in ("none", "distractor"):
        return StartClass.STANDS, ()
    narrative = row.narrative
    mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
    if row.start is None:
        spans = tuple((each.start, each.end) for each in mentions if each.doubt is Doubt.AMBIGUOUS_DATE)
        return (None, spans) if spans else (StartClass.VAGUE, None)
    stands = row.start == narrative.service_start
    spans = tuple(
        (each.start, each.end)
        for each in mentions
        if each.day == row.start and not (stands and each.form is Form.ANCHOR)
    )
    if spans:
        return None, spans
    return (StartClass.STANDS, ()) if stands else (StartClass.VAGUE, None)


def right_starts(example: Example, mentions: Sequence[Mention]) -> list[bool]:
    """For each choice in a Belief's `start`, whether it is a right one. A day that the grammar missed is vague."""
    marked = [overlaps((each.start, each.end), example.start_spans or ()) for each in mentions]
    if example.start is None:
        return [False, not any(marked), *marked]
    return [example.start is each for each in StartClass] + [False] * len(mentions)
