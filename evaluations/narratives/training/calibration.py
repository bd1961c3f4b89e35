"""Fits how far each model is believed, on narratives that neither has learnt from."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy import optimize

from evaluations.narratives import FIGURES, score_reader
from evaluations.narratives.rows import Row
from evaluations.narratives.training.examples import example_of, right_starts
from orders.reading.dates import find_mentions
from orders.reading.embedded import EmbeddedReader
from orders.reading.embedded.beliefs import Blend, Vector
from orders.reading.embedded.labels import KindClass
from orders.reading.embedded.reader import text_for_the_models
from orders.reading.embedded.weights import MANIFEST, Weights, files_in

CALIBRATION = "calibration.jsonl"
Case = tuple[Vector, Vector, list[bool]]  # each model's probabilities, and which choices are right


def calibrate(validation: list[Row], folder: Path, report: Callable[[str], None]) -> None:
    """Writes the manifest of the models in `folder`."""
    _write_manifest({}, folder)
    _write_manifest(fit_blends(Weights(folder), validation), folder)
    for name, rate in score_reader(EmbeddedReader(Weights(folder)), validation).rates().items():
        report(f"Calibration. {FIGURES[name].label}: {rate.count} of {rate.of}")


def fit_blends(weights: Weights, rows: Sequence[Row]) -> dict[str, Blend]:
    kinds: list[Case] = []
    starts: list[Case] = []
    for row in rows:
        narrative, example = row.narrative, example_of(row)
        text = text_for_the_models(narrative)
        given = (text, narrative.item, find_mentions(text, narrative.order_date, narrative.service_start))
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


def _write_manifest(blends: Mapping[str, Blend], folder: Path) -> None:
    powers = {name: asdict(blend) for name, blend in blends.items()}
    digest = hashlib.sha256(json.dumps(powers).encode())
    for name, path in files_in(folder).items():
        digest.update(b"" if name == MANIFEST else path.read_bytes())
    (folder / MANIFEST).write_text(json.dumps({"digest": digest.hexdigest(), "blends": powers}, indent=2) + "\n")
