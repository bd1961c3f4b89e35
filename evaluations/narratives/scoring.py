"""Scores any reader on labelled narratives, by what the engine then does with real lines."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from evaluations.narratives.rows import UNCLEAR, UNSTATED, Row
from evaluations.narratives.trials import Setting, Trial, trials_of
from evaluations.statistics import wilson_interval
from orders.reading.base import OrderToRead, Reader
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import NarrativeReading, Stance
from rulebook.engine.rules import Verdict

BATCH_SIZE = 200
FAULTY = (Setting.MISCODED_KIND, Setting.PRINTED_START)


class Outcome(StrEnum):
    RIGHT = "right"
    LET_THROUGH = "let-through"
    WRONG = "wrong"  # failed, but not with the right verdict and amount
    HELD = "held"


@dataclass(frozen=True, slots=True)
class Result:
    trial: Trial
    reading: NarrativeReading
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int

    def as_json(self) -> dict[str, Any]:
        interval = [round(end, 4) for end in wilson_interval(self.count, self.of)]
        rate = round(self.count / self.of, 4) if self.of else None
        return {"count": self.count, "of": self.of, "rate": rate, "interval": interval if self.of else None}


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    settings: tuple[Setting, ...]
    outcome: Outcome
    target: str = ""


FIGURES = {
    "faulty_caught": Figure("Faulty: right verdict and amount", FAULTY, Outcome.RIGHT, "90% or more"),
    "faulty_let_through": Figure("Faulty: let through as TIES", FAULTY, Outcome.LET_THROUGH, "1% or less"),
    "faulty_held": Figure("Faulty: held", FAULTY, Outcome.HELD),
    "faulty_misjudged": Figure("Faulty: wrong verdict or amount", FAULTY, Outcome.WRONG),
    "sound_failed": Figure("Sound: wrongly failed", (Setting.SOUND,), Outcome.WRONG, "1.5% or less"),
    "sound_held": Figure("Sound: held", (Setting.SOUND,), Outcome.HELD, "7% or less"),
    "unclear_held": Figure("Labelled unclear: held", (Setting.UNCLEAR,), Outcome.HELD, "85% or more"),
}


@dataclass(frozen=True, slots=True)
class Score:
    results: tuple[Result, ...]

    def rates(self) -> dict[str, Rate]:
        """One for each of FIGURES."""
        rates = {}
        for name, figure in FIGURES.items():
            outcomes = [each.outcome for each in self.results if each.trial.setting in figure.settings]
            rates[name] = Rate(outcomes.count(figure.outcome), len(outcomes))
        return rates

    def readings(self) -> dict[str, Rate]:
        """How often each point was read as labelled, on the line that was coded rightly. Doubt is "unclear"."""
        results = [each for each in self.results if each.trial.setting not in FAULTY]
        return {
            "kind": Rate(sum(_kind_read(each) == each.trial.row.kind for each in results), len(results)),
            "start": Rate(sum(_start_is_right(each) for each in results), len(results)),
        }

    def by(self, key: Callable[[Trial], str]) -> dict[str, "Score"]:
        groups = defaultdict(list)
        for result in self.results:
            groups[key(result.trial)].append(result)
        return {name: Score(tuple(groups[name])) for name in sorted(groups)}


def score_reader(reader: Reader, rows: Sequence[Row], advance: Callable[[int], None] = lambda rows: None) -> Score:
    """`rows` come from `read_rows`. `advance` is told how many more of them are done."""
    results = []
    for at in range(0, len(rows), BATCH_SIZE):
        batch = rows[at : at + BATCH_SIZE]
        trials = [trial for row in batch for trial in trials_of(row)]
        readings = reader.read_orders([OrderToRead(trial.order) for trial in trials])
        results += [judged(trial, reading) for trial, [reading] in zip(trials, readings, strict=True)]
        advance(len(batch))
    return Score(tuple(results))


def judged(trial: Trial, reading: NarrativeReading) -> Result:
    [line] = judge_order(trial.order, narratives=[reading]).lines
    if line.held:
        outcome = Outcome.HELD
    elif (line.verdict, line.at_issue) == trial.expected:
        outcome = Outcome.RIGHT
    else:
        outcome = Outcome.LET_THROUGH if line.verdict is Verdict.TIES else Outcome.WRONG
    return Result(trial, reading, outcome)


def _kind_read(result: Result) -> str:
    kind = result.reading.kind
    return UNCLEAR if kind.stance is Stance.DOUBTFUL else kind.value or UNSTATED


def _start_is_right(result: Result) -> bool:
    start, row = result.reading.start, result.trial.row
    return row.start == (None if start.stance is Stance.DOUBTFUL else start.value or row.narrative.service_start)
