"""The whole of training, from the narratives to the reader's folder."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import torch

from evaluations.narratives import read_rows
from evaluations.narratives.rows import Row
from evaluations.narratives.training.base_model import base_vocabulary
from evaluations.narratives.training.calibration import CALIBRATION, calibrate
from evaluations.narratives.training.encoder import Network, teach
from evaluations.narratives.training.examples import example_of
from evaluations.narratives.training.export import export
from evaluations.narratives.training.linear import featurise, fit_foreign, fit_linear
from evaluations.narratives.training.padding import (
    buried_rows,
    crossed_rows,
    is_silent,
    mistyped,
    padded_rows,
    reworded_rows,
    shaped,
)
from orders.reading.embedded.weights import ENCODER, ENGLISH, FOREIGN, LINEAR, VOCABULARY, files_in

# Files of text that misleads, which is taught twice over: it is worded like a note on an order and is none, or the
# other way round.
SECOND_ROUND = ("catalogue", "timing", "traps", "terse")
PASSES = 4
RATE = 2.6e-4
Report = Callable[[str], None]


def build(narratives: Path, folder: Path, seed: int, report: Report) -> None:
    """`narratives` holds train/, foreign.tsv and calibration.jsonl. `folder` is written only on success."""
    folder.mkdir(parents=True, exist_ok=True)
    (first, second), unlearnt = rounds(narratives / "train"), read_rows(narratives / CALIBRATION)
    torch.manual_seed(seed)
    with tempfile.TemporaryDirectory() as scratch:
        finish(Network(), first, second, Path(scratch), seed, report)
        _publish(Path(scratch), narratives, unlearnt, folder, report)


def refit(narratives: Path, folder: Path, report: Report) -> None:
    """As `build`, but the encoder in `folder` is kept."""
    (first, second), unlearnt = rounds(narratives / "train"), read_rows(narratives / CALIBRATION)
    with tempfile.TemporaryDirectory() as scratch:
        for name in (ENCODER, VOCABULARY):
            shutil.copy(files_in(folder)[name], scratch)
        _write_all_but_the_encoder(first, second, Path(scratch))
        _publish(Path(scratch), narratives, unlearnt, folder, report)


def rounds(training: Path) -> tuple[list[Row], list[Row]]:
    """The ordinary rows, and the misleading ones."""
    first: list[Row] = []
    second: list[Row] = []
    for file in sorted(training.glob("*.jsonl")):
        (second if file.stem.startswith(SECOND_ROUND) else first).extend(map(shaped, read_rows(file)))
    return first, second


def finish(network: Network, first: list[Row], second: list[Row], folder: Path, seed: int, report: Report) -> None:
    """Trains both models, and writes them to `folder`."""
    passes = [
        mistyped([example_of(row) for row in _lesson(first, second, turn)], turn) for turn in range(seed, seed + PASSES)
    ]
    teach(network, passes, rate=RATE, seed=seed, report=report)
    export(network, folder / ENCODER)
    shutil.copyfile(base_vocabulary(), folder / VOCABULARY)
    _write_all_but_the_encoder(first, second, folder)


def _lesson(first: list[Row], second: list[Row], seed: int) -> list[Row]:
    """Every row, and about half as many again made from them."""
    silent = [row for row in second if is_silent(row)]
    telling = [row for row in second if not is_silent(row)]
    return [
        *first,
        *second,
        *telling,
        *crossed_rows(first + 3 * second, 2500, seed),
        *padded_rows(first + 2 * second, 2500, seed, silent),
        *buried_rows(first + second, silent, 900, seed),
        *reworded_rows(silent, _base_words(), 1500, seed),
    ]


def _write_all_but_the_encoder(first: list[Row], second: list[Row], folder: Path) -> None:
    fit_linear([featurise(row) for row in _lesson(first, second, seed=0)]).save(folder / LINEAR)
    (folder / ENGLISH).write_text("\n".join(_english(first + second)) + "\n", "utf-8")


def _publish(draft: Path, narratives: Path, unlearnt: list[Row], folder: Path, report: Report) -> None:
    fit_foreign(narratives / "foreign.tsv").save(draft / FOREIGN)
    calibrate(unlearnt, draft, report)
    for path in files_in(draft).values():
        shutil.copy(path, folder)
    report(f"Wrote {folder}.")


def _english(rows: list[Row]) -> list[str]:
    uses = Counter(word for row in rows for word in set(re.findall("[a-z]+", row.narrative.text.lower())))
    return sorted({*_base_words(), *(word for word, count in uses.items() if count > 1)})


def _base_words() -> list[str]:
    """Short words of the encoder's vocabulary are too often another language's."""
    return [word for word in base_vocabulary().read_text("utf-8").split() if re.fullmatch("[a-z]{4,}", word)]
