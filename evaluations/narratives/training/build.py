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
from evaluations.narratives.training.examples import Example, example_of
from evaluations.narratives.training.export import export
from evaluations.narratives.training.linear import featurise, fit_linear
from evaluations.narratives.training.padding import padded_rows
from orders.reading.embedded import EmbeddedReader
from orders.reading.embedded.beliefs import Blend
from orders.reading.embedded.weights import ENCODER, ENGLISH, FILES, LINEAR, MANIFEST, VOCABULARY, Weights

# Kept out of the first round to calibrate and validate on, then learnt in the second.
VALIDATION_FILE = "seed.jsonl"
# Written to mend errors seen in validation, so it too waits for the second round.
LATE_FILE = "jargon.jsonl"
Report = Callable[[str], None]


def build(narratives: Path, folder: Path, seed: int, report: Report) -> None:
    """`folder` is written only once all has succeeded."""
    folder.mkdir(parents=True, exist_ok=True)
    validation = read_rows(narratives / VALIDATION_FILE)
    late = read_rows(narratives / LATE_FILE)
    files = [file for file in sorted(narratives.glob("*.jsonl")) if file.name not in (VALIDATION_FILE, LATE_FILE)]
    rows = [row for file in files for row in read_rows(file)]
    torch.manual_seed(seed)
    network = Network()
    fine_tune(network, [example_of(row) for row in rows], epochs=4, rate=2e-4, seed=seed, report=report)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        blends = calibrate(network, rows, validation, draft, report)
        finish(network, rows, validation + late, blends, draft, seed, report)
        for name in FILES:
            shutil.copyfile(draft / name, folder / name)
    report(f"Wrote {folder}.")


def calibrate(
    network: Network, rows: list[Row], validation: list[Row], folder: Path, report: Report
) -> dict[str, Blend]:
    _write_models(network, rows, folder)
    _write_manifest({}, folder)
    blends = fit_blends(Weights(folder), validation)
    _write_manifest(blends, folder)
    for name, rate in score_reader(EmbeddedReader(Weights(folder)), validation).rates().items():
        report(f"Validation. {FIGURES[name].label}: {rate.count} of {rate.of}")
    return blends


def finish(
    network: Network,
    rows: list[Row],
    unlearnt: list[Row],
    blends: Mapping[str, Blend],
    folder: Path,
    seed: int,
    report: Report,
) -> None:
    fine_tune(network, _second_lesson(rows, unlearnt, seed), epochs=1, rate=5e-5, seed=seed, report=report)
    _write_models(network, rows + unlearnt, folder)
    _write_manifest(blends, folder)


def _second_lesson(rows: list[Row], unlearnt: list[Row], seed: int) -> list[Example]:
    """Earlier rows are mixed in, so that the encoder does not forget them."""
    earlier = [*random.Random(seed).sample(rows, 240), *padded_rows(rows, 120, seed)]
    return [example_of(row) for row in (*unlearnt, *unlearnt, *earlier)]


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
