"""New rows made from labelled ones, so that a model learns which words decide and which do not."""

import random
from collections.abc import Sequence
from dataclasses import replace

from evaluations.narratives.rows import UNSTATED, Row
from orders.reading.embedded.item_words import item_spans

MAX_REMARK = 130
_JOINS = (". ", ". ", ". ", "; ", ", ", " - ", "\n", " | ")


def is_silent(row: Row) -> bool:
    return row.kind == UNSTATED and row.shape in ("none", "distractor")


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


def _joined(parts: list[str], chance: random.Random) -> str:
    chance.shuffle(parts)
    text, *rest = parts
    for part in rest:
        text += (" " if text.endswith(("!", "?", ".")) else chance.choice(_JOINS)) + part
    return text
