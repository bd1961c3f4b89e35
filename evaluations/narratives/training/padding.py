"""More rows from the same text: a remark that settles nothing changes no label."""

import random
from collections.abc import Sequence
from dataclasses import replace

from evaluations.narratives.rows import UNSTATED, Row

MAX_REMARK = 130


def padded_rows(rows: Sequence[Row], count: int, seed: int) -> list[Row]:
    """Without these the models learn that talk of invoices means silence, and miss a statement beside it."""
    chance = random.Random(seed)
    remarks = [
        row.narrative.text
        for row in rows
        if row.kind == UNSTATED and row.shape in ("none", "distractor") and len(row.narrative.text) <= MAX_REMARK
    ]
    padded = []
    for row in chance.sample([row for row in rows if row.start_quotes is not None], count):
        parts = [row.narrative.text, *chance.sample(remarks, chance.choice((1, 1, 2)))]
        chance.shuffle(parts)
        text = " ".join(part if part[-1] in ".!?" else f"{part}." for part in parts)
        padded.append(replace(row, narrative=replace(row.narrative, text=text)))
    return padded
