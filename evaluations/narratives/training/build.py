"""The whole of training, from the narratives to the reader's folder."""

import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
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

# These join in a second round, where they are also mixed with the rest: catalogue text and misleading wording.
SECOND_ROUND = ("catalogue", "timing", "traps")
SECOND_ROUND_PASSES = 2
# Learnt last and gently: notes on an order that are worded much as a catalogue is.
LAST_ROUND = "terse"
Report = Callable[[str], None]


def build(narratives: Path, folder: Path, seed: int, report: Report) -> None:
    """`narratives` holds train/ and calibration.jsonl, which is never learnt. `folder` is written only on success."""
    folder.mkdir(parents=True, exist_ok=True)
    first, second = rounds(narratives / "train")
    unlearnt = read_rows(narratives / CALIBRATION)
    torch.manual_seed(seed)
    network = Network()
    fine_tune(network, [example_of(row) for row in first], epochs=3, rate=2.5e-4, seed=seed, report=report)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        finish(network, first, second, draft, seed, report, read_rows(narratives / "train" / f"{LAST_ROUND}.jsonl"))
        _publish(draft, unlearnt, folder, report)


def refit(narratives: Path, folder: Path, report: Report) -> None:
    """As `build`, but the encoder in `folder` is kept."""
    first, second = rounds(narratives / "train")
    last = read_rows(narratives / "train" / f"{LAST_ROUND}.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        shutil.copyfile(folder / ENCODER, draft / ENCODER)
        _write_all_but_the_encoder(first, [*second, *last, *last], draft)
        _publish(draft, read_rows(narratives / CALIBRATION), folder, report)


def _publish(draft: Path, unlearnt: list[Row], folder: Path, report: Report) -> None:
    calibrate(unlearnt, draft, report)
    for name in FILES:
        shutil.copyfile(draft / name, folder / name)
    report(f"Wrote {folder}.")


def rounds(training: Path) -> tuple[list[Row], list[Row]]:
    first: list[Row] = []
    second: list[Row] = []
    for file in sorted(training.glob("*.jsonl")):
        if file.stem != LAST_ROUND:
            (second if file.stem.startswith(SECOND_ROUND) else first).extend(read_rows(file))
    return first, second


def finish(
    network: Network,
    first: list[Row],
    second: list[Row],
    folder: Path,
    seed: int,
    report: Report,
    last: Sequence[Row] = (),
) -> None:
    lesson = [row for turn in range(SECOND_ROUND_PASSES) for row in _mixed(first, second, seed + turn)]
    fine_tune(network, [example_of(row) for row in lesson], epochs=1, rate=2e-4, seed=seed, report=report)
    if last:
        _last_round(network, first, second, list(last), seed, report)
    export(network, folder / ENCODER)
    _write_all_but_the_encoder(first, [*second, *last, *last], folder)


def _last_round(
    network: Network, first: list[Row], second: list[Row], last: list[Row], seed: int, report: Report
) -> None:
    # Earlier rows are mixed in, so that the encoder does not forget them.
    earlier = random.Random(seed).sample(_mixed(first, second, seed - 1), 1700)
    lesson = [*earlier, *3 * last, *padded_rows(last, 200, seed, [row for row in second if is_silent(row)])]
    fine_tune(network, [example_of(row) for row in lesson], epochs=1, rate=6e-5, seed=seed, report=report)


def _mixed(first: list[Row], second: list[Row], seed: int) -> list[Row]:
    """Every row, and about as many again made from them."""
    silent = [row for row in second if is_silent(row)]
    telling = [row for row in second if not is_silent(row)]
    return [
        *first,
        *second,
        *telling,
        *crossed_rows(first + 3 * second, 2500, seed),
        *padded_rows(first + 2 * second, 2500, seed, silent),
        *reworded_rows(silent, _base_words(), 1500, seed),
    ]


def _base_words() -> list[str]:
    """Short words of the encoder's vocabulary are too often another language's."""
    return [word for word in base_vocabulary().read_text("utf-8").split() if re.fullmatch("[a-z]{4,}", word)]


def _write_all_but_the_encoder(first: list[Row], second: list[Row], folder: Path) -> None:
    shutil.copyfile(base_vocabulary(), folder / VOCABULARY)
    fit_linear([featurise(row) for row in _mixed(first, second, seed=0)]).save(folder / LINEAR)
    rows, english = first + second, set(_base_words())
    uses = Counter(word for row in rows for word in set(re.findall("[a-z]+", row.narrative.text.lower())))
    english.update(word for word, count in uses.items() if count > 1)
    (folder / ENGLISH).write_text("\n".join(sorted(english)) + "\n", "utf-8")
