"""The board's one rule.

Green means that the reader now in use was measured, on labelled orders, against the desk's own thresholds, and met
them. Anything else is a breach, or not measured.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from django.conf import settings

from evaluations.board.advice import NO_ADVICE, Advice, measure_on
from evaluations.board.live import Gauge
from evaluations.board.watching import Breach, Standing, breaches_of
from evaluations.models import Run, RunResult
from evaluations.runs.baselines import baselines_for, latest_results
from evaluations.runs.corpora import ALL_STORED, SAMPLE, own_corpora, reading_lines_in
from evaluations.runs.standing import results_of, still_standing
from evaluations.runs.trust import full_measure_needs, is_full_measure, is_labelled
from evaluations.runs.versions import has_usual_scorer, reader_versions
from orders.reading.base import ReaderUnavailable
from orders.reading.desk import desk_reader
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

    @property
    def command(self) -> str:
        return self.advice.command

    def __str__(self) -> str:
        return f"{self.sentence} {self.advice}" if self.command else self.sentence

    def why_not_counted(self, run: Run) -> str:
        """Blank for a run that this answer rests on."""
        if run.block == Run.Block.ACCEPTANCE or any(each.run_id == run.id for each in self.results):
            return ""
        if run.id in self.passed_over:
            return "another run answers for its orders, or its labels were withdrawn"
        return "it did not measure the reader now in use"


def answer_for_the_reader() -> Answer:
    try:
        versions = reader_versions(desk_reader()) | {"rulebook": RULEBOOK_VERSION}
    except ReaderUnavailable as refusal:
        sentence = f"Not measured: the reader in use cannot start. {refusal}"
        return Answer(Standing.NOT_MEASURED, sentence, Advice("doctor"))
    model = versions.get("model")
    reader = f"the reader in use, {settings.COTERM_READER}{f' ({model})' if model else ''},"
    results = results_of(versions)
    counted = still_standing(results)
    passed_over = {each.run_id for each in results} - {each.run_id for each in counted}
    counted.sort(key=lambda each: (not is_full_measure(each), each.run.corpus == SAMPLE))
    judged = [*counted, *_acceptances_of(model)]
    baselines = baselines_for(judged)
    by_run = {each.run_id: list(breaches_of(each, baselines[each.run_id])) for each in judged}
    breaches = sorted((each for found in by_run.values() for each in found), key=lambda each: each.precedence)
    if breaches:
        first = breaches[0]
        sentence = f"Breach: {reader} {first.failing}: {first}."
        counted.sort(key=lambda each: first not in by_run[each.run_id])
        return Answer(Standing.BREACH, sentence, first.advice, breaches, counted, passed_over)
    if gap := _what_is_unmeasured(results, counted):
        return Answer(Standing.NOT_MEASURED, f"Not measured: {reader} {gap[0]}.", gap[1], (), counted, passed_over)
    sentence = f"Green: {reader} met the desk's thresholds on {_what_was_met(counted)}."
    if model and not any(each.usage and each.usage["calls"] for each in counted if is_labelled(each)):
        sentence += " Its model was asked about none of them: run_eval --reader model measures that."
    return Answer(Standing.IN_BAND, sentence, results=counted, passed_over=passed_over)


def _what_was_met(counted: Sequence[RunResult]) -> str:
    best, *others = filter(is_labelled, counted)
    orders = f"the {best.rates()['orders_right'].total:,} orders"
    if best.run.corpus != SAMPLE:
        return f'{orders} of "{best.run.corpus}"'
    own = dict.fromkeys(f'"{each.run.corpus}"' for each in others if each.run.settings.get("corpus") != SAMPLE)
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


def _what_is_unmeasured(results: Sequence[RunResult], counted: Sequence[RunResult]) -> tuple[str, Advice] | None:
    """Why green cannot be claimed, and the command that would settle it, if any would."""
    own = own_corpora()
    labelled = [each.run for each in results if is_labelled(each)]
    if not labelled and (own or _is_large_enough(SAMPLE)):
        return "has not been scored on labelled orders as it now is", measure_on(next(iter(own), SAMPLE))
    usual = [run for run in labelled if has_usual_scorer(run)]
    for name, loaded in own.items():
        if not any(run.corpus == name and run.event_seq > loaded for run in usual):
            return f'has not been scored on all of the desk\'s own labels, "{name}"', measure_on(name)
    if any(map(is_full_measure, counted)):
        return None
    too_little = f"has been scored on too little to tell, which takes {full_measure_needs()}"
    for name, loaded in ({SAMPLE: 0} | own | {ALL_STORED: max(own.values(), default=0)}).items():
        is_tried = any(run.corpus == name and run.event_seq > loaded for run in usual)
        if _is_large_enough(name) and (name == SAMPLE or not is_tried):
            return too_little, measure_on(name)
    way_out = "There is none here: load more labels, or lower COTERM_TRUST_MIN_READING_LINES"
    return f"can be measured only on {full_measure_needs()}. {way_out}", NO_ADVICE


def _is_large_enough(corpus: str) -> bool:
    return bool(reading_lines_in(corpus) >= settings.COTERM_TRUST_MIN_READING_LINES)
