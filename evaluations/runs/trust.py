"""The desk's thresholds, which a model and prompt must meet before `cascade` lets them clear a hold."""

from typing import NamedTuple

from django.conf import settings

from evaluations.models import Run, RunResult
from evaluations.scoring.figures import FIGURES, Rate
from orders.reading.model.approvals import record_evaluation
from orders.reading.model.readers import ModelReader


class Threshold(NamedTuple):
    key: str
    percent: int

    def met_by(self, rate: Rate) -> bool:
        allowed = self.percent * rate.total
        return 100 * rate.hits <= allowed if FIGURES[self.key].is_fault else 100 * rate.hits >= allowed

    def __str__(self) -> str:
        return f"{FIGURES[self.key].title} at {'most' if FIGURES[self.key].is_fault else 'least'} {self.percent}%"


def thresholds() -> list[Threshold]:
    return [
        Threshold("false_pass", settings.COTERM_TRUST_MAX_FALSE_PASS_PCT),
        Threshold("false_reprice", settings.COTERM_TRUST_MAX_FALSE_REPRICE_PCT),
        Threshold("orders_failed", settings.COTERM_TRUST_MAX_FAILED_PCT),
        Threshold("reading_right", settings.COTERM_TRUST_MIN_READING_PCT),
    ]


def record_trust(result: RunResult, *, actor: str) -> str:
    """Returns what was recorded, in words: blank for a run that is not an evaluation of `model`."""
    run, rates = result.run, result.rates()
    if (run.block, run.reader) != (Run.Block.MODEL, ModelReader.name):
        return ""
    least = settings.COTERM_TRUST_MIN_READING_LINES
    if any(each.key not in rates for each in thresholds()) or rates["reading_right"].total < least:
        return (
            "This run is too small to change whether `cascade` trusts the model: that takes orders labelled PASS "
            f"and REPRICE, with {least} reading-required lines."
        )
    missed = [f"{each} ({rates[each.key]})" for each in thresholds() if not each.met_by(rates[each.key])]
    record_evaluation(
        model=run.versions["model"],
        prompt_version=run.versions["prompt"],
        met_thresholds=not missed,
        figures={"run": run.id, "corpus": run.corpus, **{str(each): str(rates[each.key]) for each in thresholds()}},
        actor=actor,
    )
    if missed:
        return (
            f"The model missed the desk's thresholds, so it has not earned the trust of `cascade`: {'; '.join(missed)}."
        )
    return "The model and prompt met the desk's thresholds, so `cascade` will let them clear holds."
