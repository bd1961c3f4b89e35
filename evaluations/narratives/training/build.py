"""The whole of training, from the narratives to the reader's folder."""

import hashlib
import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from evaluations.narratives import FIGURES, read_rows, score_reader
from evaluations.narratives.rows import Row
from evaluations.narratives.training.calibration import fit_blends
from evaluations.narratives.training.encoder import Network, base_vocabulary, fine_tune
from evaluations.narratives.training.examples import example_of
from evaluations.narratives.training.export import export
from evaluations.narratives.training.linear import featurise, fit_linear
from evaluations.narratives.training.padding import padded_rows
from orders.reading.embedded import EmbeddedReader
from orders.reading.embedded.beliefs import Blend
from orders.reading.embedded.weights import ENCODER, ENGLISH, FILES, LINEAR, MANIFEST, VOCABULARY, Weights

# Learnt in a second, gentler round, since they are the closest to everyday orders.
SECOND_ROUND = ("everyday", "implied", "jargon", "pairs", "seed", "silence")
Report = Callable[[str], None]


def build(narratives: Path, folder: Path, seed: int, report: Report) -> None:
    """`narratives` holds train/ and validation.jsonl, which is never learnt. `folder` is written only on success."""
    folder.mkdir(parents=True, exist_ok=True)
    first, second = rounds(narratives / "train")
    validation = read_rows(narratives / "validation.jsonl")
    torch.manual_seed(seed)
    network = Network()
    fine_tune(network, [example_of(row) for row in first], epochs=4, rate=2e-4, seed=seed, report=report)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        finish(network, first, second, draft, seed, report)
        calibrate(validation, draft, report)
        for name in FILES:
            shutil.copyfile(draft / name, folder / name)
    report(f"Wrote {folder}.")


def rounds(training: Path) -> tuple[list[Row], list[Row]]:
    first: list[Row] = []
    second: list[Row] = []
    for file in sorted(training.glob("*.jsonl")):
        (second if file.stem in SECOND_ROUND else first).extend(read_rows(file))
    return first, second


def finish(network: Network, first: list[Row], second: list[Row], folder: Path, seed: int, report: Report) -> None:
    # Earlier rows are mixed in, so that the encoder does not forget them.
    earlier = random.Random(seed).sample(first, len(first) * 2 // 5)
    lesson = (*second, *second, *earlier, *padded_rows(first + second, len(second) // 3, seed))
    fine_tune(network, [example_of(row) for row in lesson], epochs=1, rate=1e-4, seed=seed, report=report)
    _write_models(network, first + second, folder)


def calibrate(validation: list[Row], folder: Path, report: Report) -> None:
    _write_manifest({}, folder)
    _write_manifest(fit_blends(Weights(folder), validation), folder)
    for name, rate in score_reader(EmbeddedReader(Weights(folder)), validation).rates().items():
        report(f"Validation. {FIGURES[name].label}: {rate.count} of {rate.of}")


def _write_models(network: Network, rows: Sequence[Row], folder: Path) -> None:
    export(network, folder / ENCODER)
    shutil.copyfile(base_vocabulary(), folder / VOCABULARY)
    fit_linear([featurise(row) for row in (*rows, *padded_rows(rows, len(rows) // 4, seed=0))]).save(folder / LINEAR)
    # Short words of the encoder's vocabulary are too often another language's.
    english = {word for word in base_vocabulary().read_text("utf-8").split() if re.fullmatch("[a-z]{4,}", word)}
    uses = Counter(word for row in rows for word in set(re.findall("[a-z]+", row.narrative.text.lower())))
    english.update(word for word, count in uses.items() if count > 1)
    (folder / ENGLISH).write_text("\n".join(sorted(english)) + "\n", "utf-8")


def _write_manifest(blends: Mapping[str, Blend], folder: Path) -> None:
    powers = {name: asdict(blend) for name, blend in blends.items()}
    digest = hashlib.sha256(json.dumps(powers).encode())
    for name in FILES:
        digest.update(b"" if name == MANIFEST else (folder / name).read_bytes())
    (folder / MANIFEST).write_text(json.dumps({"digest": digest.hexdigest(), "blends": powers}, indent=2) + "\n")
