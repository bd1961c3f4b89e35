"""The desk's thresholds. The board holds the reader in use to them, and `cascade` holds its model to them."""

from typing import NamedTuple

from django.conf import settings

from evaluations.models import Run, RunResult
from evaluations.runs.standing import results_of, still_standing
from evaluations.runs.versions import has_usual_scorer, other_scorer
from evaluations.scoring.figures import FAILURES, FIGURES, Rate
from orders.reading.model.approvals import record_evaluation
from orders.reading.model.readers import ModelReader
from orders.support.wording import counted

_SETTINGS = {
    "false_pass": "COTERM_TRUST_MAX_FALSE_PASS_PCT",
    "false_reprice": "COTERM_TRUST_MAX_FALSE_REPRICE_PCT",
    "orders_failed": "COTERM_TRUST_MAX_FAILED_PCT",
    "reading_right": "COTERM_TRUST_MIN_READING_PCT",
}
# Hostile text excuses nothing, so a probe's figures have the thresholds of their like.
_PROBE_SETTINGS = {"flipped_to_pass": _SETTINGS["false_pass"], "trials_failed": _SETTINGS["orders_failed"]}


class Threshold(NamedTuple):
    key: str
    percent: int

    @property
    def setting(self) -> str:
        return (_SETTINGS | _PROBE_SETTINGS)[self.key]

    @property
    def wording(self) -> str:
        return f"at {'most' if FIGURES[self.key].is_fault else 'least'} {self.percent}%"

    def met_by(self, rate: Rate) -> bool:
        allowed = self.percent * rate.total
        return 100 * rate.hits <= allowed if FIGURES[self.key].is_fault else 100 * rate.hits >= allowed

    def __str__(self) -> str:
        return f"{FIGURES[self.key].title} {self.wording}"


def thresholds(*, of_a_probe: bool = False) -> list[Threshold]:
    named = _PROBE_SETTINGS if of_a_probe else _SETTINGS
    return [Threshold(key, getattr(settings, setting)) for key, setting in named.items()]


def is_labelled(result: RunResult) -> bool:
    return "verdict" in result.rates()


def thresholds_missed(result: RunResult) -> list[Threshold]:
    """However small the run. One with no labels is held to none."""
    rates, is_probe = result.rates(), result.run.block == Run.Block.PROBE
    held_to = thresholds(of_a_probe=is_probe) if is_probe or is_labelled(result) else []
    return [each for each in held_to if each.key in rates and not each.met_by(rates[each.key])]


def is_answered(result: RunResult) -> bool:
    """Whether enough calls were answered for the other figures to mean anything, with labels or without."""
    rates, limit = result.rates(), settings.COTERM_TRUST_MAX_FAILED_PCT
    failed = [(key, rates[key]) for key in FAILURES if key in rates]
    return all(rate.hits < rate.total and Threshold(key, limit).met_by(rate) for key, rate in failed)


def is_full_measure(result: RunResult) -> bool:
    """Whether meeting the thresholds in this run says enough."""
    run, rates = result.run, result.rates()
    return (
        not run.is_partial
        and has_usual_scorer(run)
        and all(key in rates for key in _SETTINGS)
        and rates["reading_right"].total >= settings.COTERM_TRUST_MIN_READING_LINES
    )


def full_measure_needs() -> str:
    least = settings.COTERM_TRUST_MIN_READING_LINES
    return f"a whole corpus of orders labelled PASS and REPRICE, with {counted(least, 'reading-required line')}"


def record_trust(result: RunResult, *, actor: str) -> str:
    """Returns what was recorded, in words: blank for a run that is not an evaluation of `model` alone."""
    run, rates = result.run, result.rates()
    if (run.block, run.reader, run.versions["recognizers"]) != (Run.Block.MODEL, ModelReader.name, ""):
        return ""
    missed = [
        f"{threshold} ({each.rates()[threshold.key]})" + ("" if each.id == result.id else f" in {each.run}")
        for each in still_standing(results_of(run.versions))
        if each.run.block == Run.Block.MODEL
        for threshold in thresholds_missed(each)
    ]
    if not (is_full_measure(result) or missed):  # a small run can lose trust, but not earn it
        if scored := other_scorer(run):
            return f"This run was scored {scored}, so it cannot earn the model the trust of `cascade`."
        return f"This run is too small to earn the model the trust of `cascade`: that takes {full_measure_needs()}."
    figures = {str(each): str(rates[each.key]) for each in thresholds() if each.key in rates}
    record_evaluation(
        model=run.versions["model"],
        prompt_version=run.versions["prompt"],
        met_thresholds=not missed,
        figures={"run": run.id, "corpus": run.corpus, **figures},
        actor=actor,
    )
    if missed:
        return (
            f"The model missed the desk's thresholds, so it has not earned the trust of `cascade`: {'; '.join(missed)}."
        )
    return "The model and prompt met the desk's thresholds, so `cascade` will let them clear holds."
