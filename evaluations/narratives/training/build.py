"""The whole of training, from the narratives to the reader's folder."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from evaluations.narratives import read_rows
from evaluations.narratives.rows import Row
from evaluations.narratives.training.calibration import CALIBRATION, calibrate
from evaluations.narratives.training.encoder import Network, base_vocabulary, fine_tune
from evaluations.narratives.training.examples import example_of
from evaluations.narratives.training.export import export
from evaluations.narratives.training.linear import featurise, fit_linear
from evaluations.narratives.training.padding import crossed_rows, is_silent, padded_rows, reworded_rows
from orders.reading.embedded.weights import ENCODER, ENGLISH, FILES, LINEAR, VOCABULARY

# Files of text that misleads: it is worded like a note on an order and is none, or the other way round.
MISLEADING = ("catalogue", "timing", "traps", "terse")
PASSES = 4
RATE = 2.5e-4
Report = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Syllabus:
    ordinary: list[Row]
    misleading: list[Row]

    @classmethod
    def read(cls, training: Path) -> "Syllabus":
        syllabus = cls([], [])
        for file in sorted(training.glob("*.jsonl")):
            (syllabus.misleading if file.stem.startswith(MISLEADING) else syllabus.ordinary).extend(read_rows(file))
        return syllabus

    def lesson(self, seed: int) -> list[Row]:
        """Every row, and about half as many again made from them."""
        silent = [row for row in self.misleading if is_silent(row)]
        telling = [row for row in self.misleading if not is_silent(row)]
        return [
            *self.ordinary,
            *self.misleading,
            *telling,
            *crossed_rows(self.ordinary + 3 * self.misleading, 2500, seed),
            *padded_rows(self.ordinary + 2 * self.misleading, 2500, seed, silent),
            *reworded_rows(silent, _base_words(), 1500, seed),
        ]


def build(narratives: Path, folder: Path, seed: int, report: Report) -> None:
    """`narratives` holds train/ and calibration.jsonl, which is never learnt. `folder` is written only on success."""
    folder.mkdir(parents=True, exist_ok=True)
    syllabus, unlearnt = Syllabus.read(narratives / "train"), read_rows(narratives / CALIBRATION)
    torch.manual_seed(seed)
    network = Network()
    passes = [[example_of(row) for row in syllabus.lesson(seed + turn)] for turn in range(PASSES)]
    fine_tune(network, passes, rate=RATE, seed=seed, report=report)
    with tempfile.TemporaryDirectory() as scratch:
        export(network, Path(scratch) / ENCODER)
        _finish(syllabus, unlearnt, Path(scratch), folder, report)


def refit(narratives: Path, folder: Path, report: Report) -> None:
    """As `build`, but the encoder in `folder` is kept."""
    syllabus, unlearnt = Syllabus.read(narratives / "train"), read_rows(narratives / CALIBRATION)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copyfile(folder / ENCODER, Path(scratch) / ENCODER)
        _finish(syllabus, unlearnt, Path(scratch), folder, report)


def _finish(syllabus: Syllabus, unlearnt: list[Row], draft: Path, folder: Path, report: Report) -> None:
    """Adds all the rest to the encoder in `draft`, and copies it to `folder`."""
    shutil.copyfile(base_vocabulary(), draft / VOCABULARY)
    fit_linear([featurise(row) for row in syllabus.lesson(seed=0)]).save(draft / LINEAR)
    (draft / ENGLISH).write_text("\n".join(_english(syllabus.ordinary + syllabus.misleading)) + "\n", "utf-8")
    calibrate(unlearnt, draft, report)
    for name in FILES:
        shutil.copyfile(draft / name, folder / name)
    report(f"Wrote {folder}.")


def _english(rows: list[Row]) -> list[str]:
    uses = Counter(word for row in rows for word in set(re.findall("[a-z]+", row.narrative.text.lower())))
    return sorted({*_base_words(), *(word for word, count in uses.items() if count > 1)})


def _base_words() -> list[str]:
    """Short words of the encoder's vocabulary are too often another language's."""
    return [word for word in base_vocabulary().read_text("utf-8").split() if re.fullmatch("[a-z]{4,}", word)]
