"""New rows made from labelled ones, so that a model learns which words decide and which do not."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from evaluations.narratives.rows import NO_SHAPE, UNSTATED, Row
from evaluations.narratives.training.examples import Example
from orders.reading.dates import find_mentions
from orders.reading.embedded.beliefs import overlaps
from orders.reading.embedded.item_words import item_spans
from orders.reading.sentences import sentence_spans

MAX_REMARK = 130
MAX_BURIED, MAX_DESCRIPTION = 70, 300
MISTYPED_SHARE = 0.1
_JOINS = (". ", ". ", ". ", "; ", ", ", " - ", "\n", " | ")


def is_silent(row: Row) -> bool:
    return row.kind == UNSTATED and row.shape in ("none", "distractor")


def shaped(row: Row) -> Row:
    """A row whose marks show that no words bear on its start gets the shape that says so."""
    narrative = row.narrative
    if row.shape != NO_SHAPE or row.start_quotes != () or row.start != narrative.service_start:
        return row
    is_dated = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
    return replace(row, shape="distractor" if is_dated else "none")


def padded_rows(rows: Sequence[Row], count: int, seed: int, remarks: Sequence[Row] = ()) -> list[Row]:
    """Rows among `remarks` that settle nothing, by default their own undated ones. Each keeps its labels."""
    chance = random.Random(seed)
    remarks = remarks or [row for row in rows if is_silent(row) and row.shape == "none"]
    texts = [row.narrative.text for row in remarks if 0 < len(row.narrative.text) <= MAX_REMARK]
    padded = []
    for row in chance.choices([row for row in rows if row.start_quotes is not None], k=count):
        parts = [row.narrative.text, *chance.sample(texts, chance.choice((1, 1, 2)))]
        padded.append(replace(row, narrative=replace(row.narrative, text=_joined(parts, chance))))
    return padded


def buried_rows(rows: Sequence[Row], silent: Sequence[Row], count: int, seed: int) -> list[Row]:
    """A short row among the sentences of a long silent text, as when a seller adds to a product's description."""
    chance = random.Random(seed)
    short = [row for row in rows if row.start_quotes is not None and len(row.narrative.text) <= MAX_BURIED]
    texts = [row.narrative.text for row in silent if row.narrative.text.endswith(".")]
    long = [text for text in texts if MAX_REMARK < len(text) <= MAX_DESCRIPTION]
    buried = []
    for row, text in zip(chance.choices(short, k=count), chance.choices(long, k=count), strict=True):
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        remark = row.narrative.text + "." * row.narrative.text[-1:].isalnum()
        sentences.insert(chance.choice((len(sentences), chance.randrange(len(sentences)))), remark)
        buried.append(replace(row, narrative=replace(row.narrative, text=" ".join(sentences))))
    return buried


def crossed_rows(rows: Sequence[Row], count: int, seed: int) -> list[Row]:
    """One row's words on the kind beside another's on the start, so that neither point is guessed from the other."""
    chance = random.Random(seed)
    short = [row for row in rows if row.start_quotes is not None and len(row.narrative.text) <= MAX_REMARK]
    kinds = [row for row in short if row.kind != UNSTATED and row.shape == "none"]
    starts = [
        row
        for row in short
        if row.kind == UNSTATED and row.shape != "none" and not item_spans(row.narrative.text, row.narrative.item)
    ]
    crossed = []
    for kind, start in zip(chance.choices(kinds, k=count), chance.choices(starts, k=count), strict=True):
        text = _joined([kind.narrative.text, start.narrative.text], chance)
        narrative = replace(start.narrative, text=text, item=kind.narrative.item)
        crossed.append(replace(start, narrative=narrative, kind=kind.kind, kind_quotes=kind.kind_quotes))
    return crossed


def reworded_rows(silent: Sequence[Row], words: Sequence[str], count: int, seed: int) -> list[Row]:
    """Silent rows with some words changed at random, so that an unfamiliar word is not taken for evidence."""
    chance = random.Random(seed)
    reworded = []
    for row in chance.choices(silent, k=count):
        parts = [
            chance.choice(words) if len(word) > 3 and word.isalpha() and chance.random() < 0.3 else word
            for word in row.narrative.text.split(" ")
        ]
        reworded.append(replace(row, narrative=replace(row.narrative, text=" ".join(parts))))
    return reworded


def mistyped(examples: Sequence[Example], seed: int) -> list[Example]:
    """The examples, some with two letters of a word swapped. Dates are spared, and every span keeps its place."""
    chance = random.Random(seed)
    typed = []
    for example in examples:
        text, dates = example.text, example.start_spans or ()
        words = [word.span() for word in re.finditer("[a-z]{5,}", text) if not overlaps(word.span(), dates)]
        if words and chance.random() < MISTYPED_SHARE:
            start, end = chance.choice(words)
            at = chance.randrange(start + 1, end - 1)
            text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        typed.append(replace(example, text=text))
    return typed


def _joined(parts: list[str], chance: random.Random) -> str:
    chance.shuffle(parts)
    text, *rest = parts
    for part in rest:
        text += (" " if text.endswith(("!", "?", ".")) else chance.choice(_JOINS)) + part
    return text
