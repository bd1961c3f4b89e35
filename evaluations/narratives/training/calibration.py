"""Fits how far each model is believed, on narratives that neither has learnt from."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from evaluations.narratives.rows import Row
from evaluations.narratives.training.examples import example_of, right_starts
from orders.reading.dates import find_mentions
from orders.reading.embedded.beliefs import Blend, Vector
from orders.reading.embedded.labels import KindClass
from orders.reading.embedded.weights import Weights

Case = tuple[Vector, Vector, list[bool]]  # each model's probabilities, and which choices are right


def fit_blends(weights: Weights, rows: Sequence[Row]) -> dict[str, Blend]:
    kinds: list[Case] = []
    starts: list[Case] = []
    for row in rows:
        narrative, example = row.narrative, example_of(row)
        given = (
            narrative.text,
            narrative.item,
            find_mentions(narrative.text, narrative.order_date, narrative.service_start),
        )
        linear, encoded = weights.linear.believe(*given), weights.encoder.believe(*given)
        if encoded:
            kinds.append((linear.kind, encoded.kind, [example.kind is each for each in KindClass]))
            starts.append((linear.start, encoded.start, right_starts(example, given[2])))
    return {"kind": _likeliest(kinds), "start": _likeliest(starts)}


def _likeliest(cases: list[Case]) -> Blend:
    def loss(powers: Vector) -> float:
        blend = Blend(*powers)
        return -sum(np.log(blend.of(linear, encoded)[right].sum()) for linear, encoded, right in cases)

    best = optimize.minimize(loss, np.array([0.5, 0.5]), bounds=[(0, 2), (0, 2)])
    return Blend(*(round(float(power), 2) for power in best.x))
