"""The quick model, which reads every narrative first."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orders.reading.dates import Mention
from orders.reading.embedded.beliefs import Belief, Span, Vector, softmax
from orders.reading.embedded.features import BUCKETS, Word, hashed, mention_features, text_features, words_of
from orders.reading.embedded.labels import KindClass

MENTION_SCALE = 0.15
UNFAMILIAR = 4
BIAS = hashed(["bias"])[0]
# The columns of the table of weights, after one for each KindClass.
VAGUE, MENTION, RARITY = range(len(KindClass), len(KindClass) + 3)


def text_vector(features: list[list[int]], rarity: NDArray[np.float32]) -> tuple[NDArray[np.intp], Vector]:
    """Buckets and their values. Rare features count for more; length and repetition count for nothing."""
    buckets = np.array([*(bucket for word in features for bucket in word), BIAS])
    distinct, which, repeats = np.unique(buckets, return_inverse=True, return_counts=True)
    weights = rarity[distinct].astype(np.float64)
    # Unfamiliar words have no weights, but they still lengthen the text, and so lower the confidence.
    length = np.sqrt(np.square(weights).sum() + UNFAMILIAR**2 * np.count_nonzero(weights == 0))
    values = (weights / repeats / (length or 1))[which]
    values[-1] = 0.3
    return buckets, values


@dataclass(frozen=True, slots=True)
class LinearModel:
    table: NDArray[np.float32]  # a row for each bucket

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        with np.load(path, allow_pickle=False) as stored:
            table = np.zeros((BUCKETS, RARITY + 1), np.float32)
            table[stored["buckets"]] = stored["rows"]
        return cls(table)

    def save(self, path: Path) -> None:
        buckets = np.flatnonzero(self.table.any(axis=1)).astype(np.int32)
        np.savez_compressed(path, buckets=buckets, rows=self.table[buckets].astype(np.float16))

    def believe(self, text: str, item: str, mentions: Sequence[Mention]) -> Belief:
        words = words_of(text, item, mentions)
        features = text_features(words)
        buckets, values = text_vector(features, self.table[:, RARITY])
        terms = self.table[buckets, :MENTION] * values[:, None]
        totals = terms.sum(axis=0)
        named = [MENTION_SCALE * self.table[each, MENTION].sum() for each in mention_features(words, mentions)]
        clauses = np.repeat([word.clause for word in words], [len(each) for each in features]).astype(np.intp)
        leading = max((KindClass.EXPANSION, KindClass.NEW_PRODUCT, KindClass.UNCLEAR), key=lambda each: totals[each])
        return Belief(
            softmax(totals[:VAGUE]),
            softmax(np.array([0, totals[VAGUE], *named])),
            _strongest_clause(words, np.bincount(clauses, terms[:-1, leading])),
            _strongest_clause(words, np.bincount(clauses, terms[:-1, VAGUE])),
        )


def _strongest_clause(words: Sequence[Word], scores: NDArray[np.number]) -> Span | None:
    best = int(scores.argmax()) if words else None
    spans = [word.span for word in words if word.clause == best and word.text[-1] not in ".,;:!\n|()"]
    return (spans[0][0], spans[-1][1]) if spans else None
