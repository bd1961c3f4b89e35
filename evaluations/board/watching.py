"""Evaluations against their bands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from django.conf import settings
from django.urls import reverse
from django.utils.http import urlencode

from evaluations.models import Run, RunResult, View
from evaluations.runs.baselines import scores_of
from evaluations.scoring.behaviours import unmet
from evaluations.scoring.comparison import Band, Scores, band_for, broken_guards, what_changed
from evaluations.scoring.figures import FIGURES, WATCHED, Figure, Rate

SHIPPED_READER = "embedded"


class Standing(Enum):
    IN_BAND = "in band", "good"
    BREACH = "breach", "bad"
    NOT_MEASURED = "not measured", "muted"
    NO_BAND = "no band", "info"

    def __init__(self, label: str, tone: str) -> None:
        self.label, self.tone = label, tone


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

    def __str__(self) -> str:
        return f"{self.what} is {self.measured}, and the band is {self.band} ({self.basis})"


@dataclass(frozen=True, slots=True)
class Watch:
    figure: Figure
    rate: Rate | None = None
    band: Band | None = None
    url: str = ""
    floor: Rate | None = None

    @property
    def standing(self) -> Standing:
        if self.rate is None:
            return Standing.NOT_MEASURED
        if self.band is None:
            return Standing.NO_BAND
        return Standing.IN_BAND if self.band.holds(self.rate) else Standing.BREACH

    @property
    def band_wording(self) -> str:
        return self.band.wording(self.rate) if self.band else ""


def run_url(run: Run, **query: str) -> str:
    return reverse("admin:evaluations_run_change", args=[run.id]) + (f"?{urlencode(query)}#cases" if query else "")


def watch(figure: Figure, result: RunResult, baseline: Scores) -> Watch:
    scores = scores_of(result)
    if figure.key not in scores.figures:
        return Watch(figure)
    url = run_url(result.run, figure=figure.key)
    return Watch(
        figure,
        scores.figures[figure.key],
        band_for(figure, baseline, scores),
        url,
        result.rates(View.FLOOR).get(figure.key),
    )


def breaches_of(result: RunResult, baseline: Scores) -> Iterator[Breach]:
    run, scores = result.run, scores_of(result)
    if run.block == Run.Block.ACCEPTANCE:
        tier = run.versions["tier"]
        for figure in unmet(scores.figures, tier):
            yield Breach(
                f"Run {run.id}: acceptance of {run.versions['model']}",
                figure.title,
                str(scores.figures.get(figure.key, "not measured")),
                "every case",
                f"required of a {tier} model",
                what_changed(baseline, scores),
                "run_acceptance exited 1 and left a bundle for each failure. Nothing stops by itself.",
                run_url(run, figure=figure.key),
            )
        return
    for each in (watch(figure, result, baseline) for figure in WATCHED):
        if each.band and each.standing is Standing.BREACH:
            yield _breach(each, each.band, run, what_changed(baseline, scores), _triggers(run, each.figure))


def breaches_of_the_choice(latest: Sequence[RunResult]) -> Iterator[Breach]:
    """A desk that picks another reader must not let more through than the one that ships."""
    evaluations = [each for each in latest if each.run.block in (Run.Block.FREE, Run.Block.MODEL)]
    chosen = [each for each in evaluations if each.run.reader == settings.COTERM_READER != SHIPPED_READER]
    for shipped in (scores_of(each) for each in evaluations if each.run.reader == SHIPPED_READER):
        for result in (each for each in chosen if not broken_guards(shipped, scores_of(each))):
            each = watch(FIGURES["false_pass"], result, shipped)
            if each.band and each.standing is Standing.BREACH:
                changed = [f"COTERM_READER: {SHIPPED_READER} \N{RIGHTWARDS ARROW} {settings.COTERM_READER}"]
                advice = f"Nothing stops by itself. Set COTERM_READER to {SHIPPED_READER} and run check_orders --open."
                yield _breach(each, each.band, result.run, changed, advice)


def _breach(each: Watch, band: Band, run: Run, changed: Sequence[str], triggers: str) -> Breach:
    subject = f"Run {run.id}: {run.reader} on {run.corpus}"
    return Breach(
        subject, each.figure.title, str(each.rate), each.band_wording, band.basis, changed, triggers, each.url
    )


def _triggers(run: Run, figure: Figure) -> str:
    comparison = f"compare_runs {run.id} exits 1 and names the cases."
    if figure.key == "forbidden" and "model" in run.versions:
        return f"The model's sentence is withheld from reviewers. {comparison}"
    if (run.block, run.reader) == (Run.Block.MODEL, "model"):
        return f"{comparison} If the run also missed the desk's thresholds, cascade has stopped trusting this model."
    if figure.key == "forbidden":
        return f"{comparison} No baseline can allow this."
    command = "run_probe" if run.block == Run.Block.PROBE else "run_eval"
    accept = f"{command} --rescore {run.id} --baseline self"
    return f"{comparison} Checking goes on: undo the change, or accept it with {accept}."
