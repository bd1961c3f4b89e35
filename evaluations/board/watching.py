"""One run against the desk's thresholds, and against its baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum

from django.conf import settings
from django.urls import reverse
from django.utils.http import urlencode

from evaluations.board.advice import NO_ADVICE, Advice, accept_again, ask_again, measure_again, take_as_baseline
from evaluations.models import Run, RunResult, View
from evaluations.runs.baselines import scores_of
from evaluations.runs.trust import Threshold, is_answered, thresholds, thresholds_missed
from evaluations.scoring.behaviours import unmet
from evaluations.scoring.comparison import Band, Scores, band_for, broken_guards, what_changed
from evaluations.scoring.figures import FAILURES, FIGURES, WATCHED, Figure, Rate

SHIPPED_READER = "embedded"
_MEND_THE_SERVER = "Mend the model's server, and ask again."


class Standing(Enum):
    IN_BAND = "in band", "good"
    BREACH = "breach", "bad"
    NOT_MEASURED = "not measured", "muted"
    NO_BAND = "nothing to compare", "info"
    TOO_FEW = "too few to tell", "warn"

    def __init__(self, label: str, tone: str) -> None:
        self.label, self.tone = label, tone


class Precedence(IntEnum):
    """The order in which breaches are told. Failed calls come first, since they spoil every other figure."""

    FAILED_CALLS = 0
    THRESHOLD = 1
    OTHER = 2


@dataclass(frozen=True, slots=True)
class Breach:
    subject: str  # the run or the live figure
    what: str
    measured: str
    band: str
    basis: str
    changed: Sequence[str]
    triggers: str
    url: str
    advice: Advice = NO_ADVICE  # what would change it
    failing: str = ""  # completes "The reader ..."
    precedence: Precedence = Precedence.OTHER

    def __str__(self) -> str:
        return f"{self.what} is {self.measured}, and must be {self.band}"


@dataclass(frozen=True, slots=True)
class Watch:
    figure: Figure
    rate: Rate | None = None
    band: Band | None = None
    url: str = ""
    floor: Rate | None = None
    threshold: Threshold | None = None

    @property
    def standing(self) -> Standing:
        if self.rate is None:
            return Standing.NOT_MEASURED
        if (self.threshold and not self.threshold.met_by(self.rate)) or (self.band and not self.band.holds(self.rate)):
            return Standing.BREACH
        return Standing.IN_BAND if self.threshold or self.band else Standing.NO_BAND

    @property
    def band_wording(self) -> str:
        return self.band.wording(self.rate) if self.band else ""


def run_url(run: Run, **query: str) -> str:
    return reverse("admin:evaluations_run_change", args=[run.id]) + (f"?{urlencode(query)}#cases" if query else "")


def threshold_for(figure: Figure) -> Threshold | None:
    return next((each for each in (*thresholds(), *thresholds(of_a_probe=True)) if each.key == figure.key), None)


def watch(figure: Figure, result: RunResult, baseline: Scores) -> Watch:
    """A run that is its own baseline is not compared with itself."""
    scores = scores_of(result)
    if figure.key not in scores.figures:
        return Watch(figure, threshold=threshold_for(figure))
    return Watch(
        figure,
        scores.figures[figure.key],
        band_for(figure, None if baseline.name == scores.name else baseline, scores),
        run_url(result.run, figure=figure.key),
        result.rates(View.FLOOR).get(figure.key),
        threshold_for(figure),
    )


def breaches_of(result: RunResult, baseline: Scores) -> Iterator[Breach]:
    """Each band that the run broke, and then each threshold that it missed."""
    run, changed = result.run, what_changed(baseline, scores_of(result))
    if run.block == Run.Block.ACCEPTANCE:
        yield from _unmet_behaviours(result, changed)
        return
    for each in (watch(figure, result, baseline) for figure in WATCHED):
        if each.band and each.rate and not each.band.holds(each.rate):
            yield _breach(each, each.band, result, changed, *_remedy(result, each.figure))
    for threshold in thresholds_missed(result):
        yield _missed(threshold, result, changed)


def breaches_of_the_choice(latest: Sequence[RunResult]) -> Iterator[Breach]:
    """Where the reader in use passes more faulty orders than the one that ships. The board shows it as advice."""
    evaluations = [each for each in latest if each.run.block in (Run.Block.FREE, Run.Block.MODEL)]
    chosen = [each for each in evaluations if each.run.reader == settings.COTERM_READER != SHIPPED_READER]
    for shipped in (scores_of(each) for each in evaluations if each.run.reader == SHIPPED_READER):
        for result in (each for each in chosen if not broken_guards(shipped, scores_of(each))):
            each = watch(FIGURES["false_pass"], result, shipped)
            if each.band and each.rate and not each.band.holds(each.rate):
                changed = [f"COTERM_READER: {SHIPPED_READER} \N{RIGHTWARDS ARROW} {settings.COTERM_READER}"]
                remedy = f"Set COTERM_READER to {SHIPPED_READER} and run check_orders --open."
                yield _breach(each, each.band, result, changed, remedy, NO_ADVICE)


def _subject(result: RunResult) -> str:
    run = result.run
    return f"Run {run.id}: {run.reader} on {run.corpus}{', without withdrawn labels' if result.left_out else ''}"


def _missed(threshold: Threshold, result: RunResult, changed: Sequence[str]) -> Breach:
    run, rate = result.run, result.rates()[threshold.key]
    failed = threshold.key in FAILURES
    return Breach(
        _subject(result),
        FIGURES[threshold.key].title,
        f"{rate} ({rate.percent})",
        threshold.wording,
        threshold.setting,
        changed,
        _MEND_THE_SERVER if failed else "Mend or change the reader, and measure it again.",
        run_url(run, figure=threshold.key),
        ask_again(run) if failed else measure_again(run),
        f'missed the desk\'s thresholds on "{run.corpus}"',
        Precedence.FAILED_CALLS if failed else Precedence.THRESHOLD,
    )


def _unmet_behaviours(result: RunResult, changed: Sequence[str]) -> Iterator[Breach]:
    run, rates, tier = result.run, result.rates(), result.run.versions["tier"]
    for figure in unmet(rates, tier):
        yield Breach(
            f"Run {run.id}: acceptance of {run.versions['model']}",
            figure.title,
            str(rates.get(figure.key, "not measured")),
            "every case",
            f"required of a {tier} model",
            changed,
            "Mend what the failures' bundles show, and test the model again.",
            run_url(run, figure=figure.key),
            accept_again(run),
            "failed its live acceptance",
        )


def _breach(each: Watch, band: Band, result: RunResult, changed: Sequence[str], remedy: str, advice: Advice) -> Breach:
    worse = f'did worse than its baseline on "{result.run.corpus}"'
    return Breach(
        _subject(result),
        each.figure.title,
        str(each.rate),
        each.band_wording,
        band.basis,
        changed,
        remedy,
        each.url,
        advice,
        "wrote what Coterm must never say" if each.figure.key == "forbidden" else worse,
    )


def _remedy(result: RunResult, figure: Figure) -> tuple[str, Advice]:
    run = result.run
    if figure.key == "forbidden":
        remedy = "No baseline allows one. Its cases say what tripped the cap: mend that, or change the reader."
        return remedy, measure_again(run)
    if figure.key in FAILURES or not is_answered(result):
        return _MEND_THE_SERVER, ask_again(run)
    remedy = f"compare_runs {run.id} names the cases. Undo the change, or accept it as the new baseline."
    return remedy, take_as_baseline(run)
