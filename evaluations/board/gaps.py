"""Why a reader that is in no breach cannot yet be called green, and the command that would settle it."""

from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings

from evaluations.board.advice import NO_ADVICE, Advice, measure_on
from evaluations.models import RunResult
from evaluations.runs.corpora import ALL_STORED, SAMPLE, own_corpora, reading_lines_in
from evaluations.runs.freshness import answered_differently_since, up_to_date
from evaluations.runs.trust import full_measure_needs, is_full_measure, is_labelled, thresholds_missed
from evaluations.runs.versions import has_usual_scorer, other_scorer
from orders.reading.model.readers import ModelReader


class Gap(NamedTuple):
    reason: str  # completes "The reader ..."
    advice: Advice


class Measures:
    """A reader's labelled runs, newest first, beside the desk's labels as they now are."""

    def __init__(self, results: Sequence[RunResult], counted: Sequence[RunResult]) -> None:
        self.own = own_corpora()
        self.labelled = list(filter(is_labelled, results))
        recent = [each for each in up_to_date(self.labelled, self.own) if has_usual_scorer(each.run)]
        self.asked_again = answered_differently_since(recent)
        self.current = [each for each in recent if each.run_id not in self.asked_again]
        # A run that repeats an outdated one shows that its answers still hold.
        self.met = [
            each for each in self.current if each in counted or (each.only_repeats and not thresholds_missed(each))
        ]

    def gap(self) -> Gap | None:
        if not self.labelled and (self.own or _is_large_enough(SAMPLE)):
            first = next(iter(self.own), SAMPLE)
            return Gap("has not been scored on labelled orders as it now is", measure_on(first))
        for name in self.own:
            if not _whole_runs_on(name, self.current):
                never = f'has not been scored on all of the desk\'s own labels, "{name}"'
                return Gap(self._why_outdated(_whole_runs_on(name, self.labelled)) or never, measure_on(name))
        scored = {each.run.corpus for each in self.current}
        outdated = [each for each in self.labelled if each.run.corpus not in scored and not each.run.is_partial]
        too_little = f"has been scored on too little to tell, which takes {full_measure_needs()}"
        return self._lack_of_a_full_measure(self._why_outdated(outdated) or too_little)

    def gap_of_a_trusted_model(self) -> Gap | None:
        """A corpus may send `cascade`'s model few lines or none, so only a run of the model alone measures it."""
        reason = "lets its model clear holds, and that model has not been measured by itself as it now is"
        return self._lack_of_a_full_measure(reason, "--reader", ModelReader.name)

    def _lack_of_a_full_measure(self, reason: str, *options: str) -> Gap | None:
        if any(map(is_full_measure, self.met)):
            return None
        for name in (*self.own, SAMPLE, ALL_STORED):
            if _is_large_enough(name) and (name == SAMPLE or not _whole_runs_on(name, self.met)):
                return Gap(reason, measure_on(name, *options))
        way_out = "There is none here: load more labels, or lower COTERM_TRUST_MIN_READING_LINES"
        return Gap(f"can be measured only on {full_measure_needs()}. {way_out}", NO_ADVICE)

    def _why_outdated(self, results: Sequence[RunResult]) -> str:
        """Of the newest. Blank if there is none."""
        if not results:
            return ""
        run = results[0].run
        change = "its model gave other replies" if run.id in self.asked_again else "labels or labelled orders changed"
        return f'was last scored on "{run.corpus}" {other_scorer(run) or f"before {change}"}'


def _whole_runs_on(corpus: str, results: Sequence[RunResult]) -> list[RunResult]:
    return [each for each in results if each.run.corpus_asked_for == corpus and not each.run.is_partial]


def _is_large_enough(corpus: str) -> bool:
    return bool(reading_lines_in(corpus) >= settings.COTERM_TRUST_MIN_READING_LINES)
