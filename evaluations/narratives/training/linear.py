"""Fits the linear model: one softmax over the kinds, and one over each narrative's own choices of start.

The model of other languages is fitted likewise.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from evaluations.narratives.rows import Row
from evaluations.narratives.training.examples import example_of, right_starts
from orders.reading.dates import find_mentions
from orders.reading.embedded.beliefs import Vector
from orders.reading.embedded.features import BUCKETS, mention_features, text_features, words_of
from orders.reading.embedded.foreign_model import ForeignModel, foreign_features
from orders.reading.embedded.labels import KindClass, StartClass
from orders.reading.embedded.linear import MENTION, MENTION_SCALE, RARITY, VAGUE, LinearModel, text_vector

KIND_PENALTY = 0.01
START_PENALTY = 0.02
FOREIGN_PENALTY = 0.02
MIN_ROWS = 2  # a feature of a single row can only be memorised
STEPS = 64  # in a weight of 1; finer ones would not pack into the limit on size


@dataclass(frozen=True, slots=True)
class Featurised:
    text: list[list[int]]
    mentions: list[list[int]]
    kind: KindClass
    right_starts: list[bool]


def featurise(row: Row) -> Featurised:
    narrative, example = row.narrative, example_of(row)
    mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
    words = words_of(narrative.text, narrative.item, mentions)
    return Featurised(
        text_features(words), mention_features(words, mentions), example.kind, right_starts(example, mentions)
    )


def fit_linear(rows: Sequence[Featurised]) -> LinearModel:
    table = np.zeros((BUCKETS, RARITY + 1), np.float32)
    table[:, RARITY] = _rarity([set().union(*row.text) for row in rows])
    texts = _matrix([text_vector(row.text, table[:, RARITY]) for row in rows])

    kinds = len(KindClass)
    right = [row.kind is kind for row in rows for kind in KindClass]
    weights = _fit_choices(sparse.kron(texts, sparse.identity(kinds)), right, [kinds] * len(rows), KIND_PENALTY)
    table[:, :kinds] = weights.reshape(BUCKETS, kinds)

    choices = []
    for row in rows:
        buckets, values = text_vector(row.text, table[:, RARITY])
        choices += [(buckets[:0], values[:0]), (buckets, values)]
        choices += [(np.array(each) + BUCKETS, np.full(len(each), MENTION_SCALE)) for each in row.mentions]
    right = [each for row in rows for each in row.right_starts]
    sizes = [len(StartClass) + len(row.mentions) for row in rows]
    weights = _fit_choices(_matrix(choices, 2 * BUCKETS), right, sizes, START_PENALTY)
    table[:, VAGUE], table[:, MENTION] = weights[:BUCKETS], weights[BUCKETS:]
    return LinearModel((np.round(table * STEPS) / STEPS).astype(np.float32))


def fit_foreign(path: Path) -> ForeignModel:
    """Each row of the file has a language, "note" or "silent", and a sentence, with tabs between."""
    rows = [row.split("\t") for row in path.read_text("utf-8").splitlines()]
    features = [foreign_features(sentence) for _, _, sentence in rows]
    rarity = _rarity(list(map(set, features)))
    texts = _matrix([text_vector([each], rarity) for each in features])
    right = [label == choice for _, label, _ in rows for choice in ("silent", "note")]
    weights = _fit_choices(sparse.kron(texts, [[0], [1]], "csr"), right, [2] * len(rows), FOREIGN_PENALTY)
    return ForeignModel((np.round(np.column_stack([weights, rarity]) * STEPS) / STEPS).astype(np.float32))


def _rarity(rows: Sequence[set[int]]) -> NDArray[np.float32]:
    counts = np.bincount([bucket for row in rows for bucket in row], minlength=BUCKETS)
    return np.where(counts >= MIN_ROWS, 1 + np.log(len(rows) / (1 + counts)), 0).astype(np.float32)


def _matrix(vectors: Sequence[tuple[NDArray[np.intp], Vector]], width: int = BUCKETS) -> sparse.csr_matrix:
    starts = np.cumsum([0, *(len(buckets) for buckets, _ in vectors)])
    buckets, values = (np.concatenate(part) for part in zip(*vectors, strict=True))
    matrix = sparse.csr_matrix((values, buckets, starts), shape=(len(vectors), width))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _fit_choices(choices: sparse.spmatrix, right: list[bool], sizes: list[int], penalty: float) -> Vector:
    """Weights under which, in each run of `sizes` choices, the right ones are most likely."""
    used = np.flatnonzero(choices.getnnz(axis=0) >= MIN_ROWS)
    matrix, is_right = choices.tocsr()[:, used], np.array(right)
    firsts = np.cumsum([0, *sizes[:-1]])

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        scores = matrix @ weights
        raised = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes)) + 1e-30
        every, wanted = np.add.reduceat(raised, firsts), np.add.reduceat(raised * is_right, firsts)
        errors = raised / np.repeat(every, sizes) - raised * is_right / np.repeat(wanted, sizes)
        loss = np.log(every / wanted).sum() + penalty * np.square(weights).sum() / 2
        return loss, matrix.T @ errors + penalty * weights

    weights = np.zeros(choices.shape[1])
    options = {"maxiter": 50, "maxcor": 5}
    weights[used] = optimize.minimize(
        loss_and_gradient, np.zeros(len(used)), jac=True, method="L-BFGS-B", options=options
    ).x
    return weights
