"""The board's one rule.

Green means that the reader now in use was measured, on labelled orders, against the desk's own thresholds, and met
them. Anything else is a breach, or not measured.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.conf import settings

from evaluations.board.advice import NO_ADVICE, Advice
from evaluations.board.gaps import Measures
from evaluations.board.live import Gauge
from evaluations.board.watching import Breach, Standing, breaches_of
from evaluations.models import Run, RunResult
from evaluations.runs.baselines import baselines_for, latest_results
from evaluations.runs.corpora import SAMPLE
from evaluations.runs.standing import results_of, still_standing
from evaluations.runs.trust import is_full_measure
from evaluations.runs.versions import reader_versions
from orders.reading.base import Reader, ReaderUnavailable
from orders.reading.desk import desk_reader
from orders.reading.model.readers import CascadeReader, ModelReader
from orders.support.wording import counted
from rulebook.engine import RULEBOOK_VERSION


@dataclass(frozen=True, slots=True)
class Answer:
    """Whether the desk's reader can be relied on."""

    standing: Standing  # in band, a breach, or not measured
    sentence: str
    advice: Advice = NO_ADVICE  # what would change it
    breaches: Sequence[Breach] = ()
    results: Sequence[RunResult] = ()  # the reader's runs that count, the most telling first
    passed_over: Collection[int] = ()  # the ids of its runs that do not
    of_its_model: Sequence[RunResult] = ()  # those that count of the model that it trusts, read alone

    @property
    def command(self) -> str:
        return self.advice.command

    def __str__(self) -> str:
        return f"{self.sentence} {self.advice}" if self.command else self.sentence

    def why_not_counted(self, run: Run) -> str:
        """Blank for a run that this answer rests on."""
        if run.block == Run.Block.ACCEPTANCE or run in [each.run for each in (*self.results, *self.of_its_model)]:
            return ""
        if run.id in self.passed_over:
            return "another run answers for its orders, or its labels were withdrawn"
        return "it did not measure the reader now in use"


def answer_for_the_reader() -> Answer:
    try:
        in_use = desk_reader()
    except ReaderUnavailable as refusal:
        sentence = f"Not measured: the reader in use cannot start. {refusal}"
        return Answer(Standing.NOT_MEASURED, sentence, Advice("doctor"))
    model = reader_versions(in_use).get("model")
    reader = f"the reader in use, {settings.COTERM_READER}{f' ({model})' if model else ''},"
    trusts_a_model = isinstance(in_use, CascadeReader) and in_use.clears_holds
    results, of_its_model = _results_of(in_use), _results_of(ModelReader()) if trusts_a_model else []
    counted = still_standing([*results, *of_its_model])
    passed_over = {each.run_id for each in (*results, *of_its_model)} - {each.run_id for each in counted}
    counted.sort(key=_most_telling)
    own, models = ([each for each in counted if each in whose] for whose in (results, of_its_model))
    answer = partial(Answer, passed_over=passed_over, of_its_model=models)
    judged = [*counted, *_acceptances_of(model)]
    baselines = baselines_for(judged)
    found = [(breach, each) for each in judged for breach in breaches_of(each, baselines[each.run_id])]
    if found:
        found.sort(key=lambda each: each[0].precedence)
        first, culprit = found[0]
        sentence = f"Breach: {reader}{' trusts a model that' * (culprit in models)} {first.failing}: {first}."
        shown = sorted(own, key=lambda each: each != culprit)
        return answer(Standing.BREACH, sentence, first.advice, [each for each, _ in found], results=shown)
    measures = Measures(results, own)
    shown = sorted(own, key=lambda each: each not in measures.met)
    # The model comes first, since a miss there may end its trust and so change the reader.
    if gap := (trusts_a_model and Measures(of_its_model, models).gap_of_a_trusted_model()) or measures.gap():
        return answer(Standing.NOT_MEASURED, f"Not measured: {reader} {gap.reason}.", gap.advice, results=shown)
    sentence = f"Green: {reader} met the desk's thresholds on {_what_was_met(measures.met)}."
    return answer(Standing.IN_BAND, sentence, results=shown)


def _results_of(reader: Reader) -> list[RunResult]:
    return results_of(reader_versions(reader) | {"rulebook": RULEBOOK_VERSION})


def _most_telling(result: RunResult) -> tuple[bool, bool]:
    return not is_full_measure(result), result.run.corpus_asked_for == SAMPLE


def _what_was_met(met: Sequence[RunResult]) -> str:
    best, *others = sorted(met, key=_most_telling)
    orders = f"the {counted(best.rates()['orders_right'].total, 'order')}"
    if best.run.corpus_asked_for != SAMPLE:
        return f'{orders} of "{best.run.corpus}"'
    own = dict.fromkeys(f'"{each.run.corpus}"' for each in others if each.run.corpus_asked_for != SAMPLE)
    if own:
        return f"{orders} of the generated sample, and on too few of your own to tell by themselves ({', '.join(own)})"
    return f"{orders} of the generated sample, not yet on labelled orders of your own"


def with_live_work(answer: Answer, gauges: Sequence[Gauge]) -> Answer:
    """A breach in live work is the board's answer too, unless the reader has one of its own."""
    breached = (each.as_breach() for each in gauges if each.standing is Standing.BREACH)
    live = sorted(breached, key=lambda each: each.precedence)
    breaches = [*answer.breaches, *live]
    if not live:
        return answer
    if answer.breaches:
        return replace(answer, breaches=breaches)
    sentence = f"Breach in live work: {live[0]}."
    return replace(answer, standing=Standing.BREACH, sentence=sentence, advice=live[0].advice, breaches=breaches)


def _acceptances_of(model: str | None) -> list[RunResult]:
    """The latest only, since a model that fails one tier may be accepted for a lower one."""
    tests = [each for each in latest_results() if each.run.block == Run.Block.ACCEPTANCE] if model else []
    return [each for each in tests if each.run.versions["model"] == model][:1]
