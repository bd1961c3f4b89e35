"""The chance that a sentence in another language is a note on this order, from its runs of letters and words."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orders.reading.embedded.features import hashed
from orders.reading.embedded.language import unaccented
from orders.reading.embedded.linear import text_vector

WEIGHT, RARITY = range(2)
_FIRST_IDEOGRAPH = "\u2e80"
_WORD = re.compile(r"\w+|[?!:]")
# A language that it was not taught has a smaller share of features that it knows.
_FAMILIAR = 0.6


def foreign_features(sentence: str) -> list[int]:
    words = _WORD.findall(re.sub(r"\d+", "0", unicodedata.normalize("NFC", unaccented(sentence))))
    spaced = f" {' '.join(words)} "
    sizes = (1, 2, 3) if max(spaced) >= _FIRST_IDEOGRAPH else (3, 4, 5)
    runs = (f"c{spaced[at : at + size]}" for size in sizes for at in range(len(spaced) - size + 1))
    pairs = (f"w{first} {second}" for first, second in pairwise(["^", *words, "$"]))
    return hashed([*runs, *pairs, *(f"w{word}" for word in words)])


@dataclass(frozen=True, slots=True)
class ForeignModel:
    table: NDArray[np.float32]  # a row for each bucket

    @classmethod
    def load(cls, path: Path) -> "ForeignModel":
        with np.load(path, allow_pickle=False) as stored:
            return cls(stored["table"].astype(np.float32).T)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, table=np.ascontiguousarray(self.table.T, np.float16))

    def chance_of_a_note(self, sentence: str) -> tuple[float, bool]:
        """And whether the sentence is like those that it learnt from."""
        buckets, values = text_vector([foreign_features(sentence)], self.table[:, RARITY])
        score = float(self.table[buckets, WEIGHT] @ values)
        return 1 / (1 + np.exp(-score)), bool((self.table[buckets, RARITY] > 0).mean() >= _FAMILIAR)
