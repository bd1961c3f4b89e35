"""Two runs side by side: whether they may be differenced, what changed, and which bands broke."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evaluations.scoring.figures import FIGURES, WATCHED, Figure, Rate
from evaluations.statistics import exact_two_sided
from rulebook.errors import CotermError

GUARDS = ("data", "scorer")
MODEL_ALLOWANCE = 1  # cases: a model may answer the same input differently, and code may not
ALWAYS_ZERO = ("forbidden",)


class NotComparable(CotermError):
    pass


@dataclass(frozen=True, slots=True)
class Scores:
    """What a comparison needs of a run, stored or committed. `misses` names the cases behind each watched figure."""

    name: str
    versions: Mapping[str, str]
    figures: Mapping[str, Rate]
    misses: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Band:
    figure: Figure
    most_misses: int
    basis: str

    def holds(self, rate: Rate) -> bool:
        return misses_in(self.figure, rate) <= self.most_misses

    def wording(self, rate: Rate | None = None) -> str:
        if self.figure.is_fault or rate is None:
            return f"at most {self.most_misses:,}"
        return f"at least {max(0, rate.total - self.most_misses):,}"


@dataclass(frozen=True, slots=True)
class Paired:
    figure: Figure
    before: Rate
    after: Rate
    broken: list[str]
    fixed: list[str]
    band: Band

    @property
    def chance(self) -> float:
        return exact_two_sided(len(self.broken), len(self.fixed))

    @property
    def breached(self) -> bool:
        return not self.band.holds(self.after)


def misses_in(figure: Figure, rate: Rate) -> int:
    return rate.hits if figure.is_fault else rate.total - rate.hits


def broken_guards(before: Scores, after: Scores) -> list[str]:
    return [guard for guard in GUARDS if before.versions[guard] != after.versions[guard]]


def what_changed(before: Scores, after: Scores) -> list[str]:
    names = dict.fromkeys([*before.versions, *after.versions])
    pairs = {name: (before.versions.get(name) or "none", after.versions.get(name) or "none") for name in names}
    return [f"{name}: {old} \N{RIGHTWARDS ARROW} {new}" for name, (old, new) in pairs.items() if old != new]


def band_for(figure: Figure, baseline: Scores | None, scores: Scores, allowance: int | None = None) -> Band | None:
    """None where there is nothing to hold the figure to."""
    if figure.key in ALWAYS_ZERO:
        return Band(figure, 0, "Coterm never speaks of booking or repricing")
    if baseline is None or figure.key not in baseline.figures:
        return None
    if allowance is None:
        allowance = MODEL_ALLOWANCE if "model" in scores.versions else 0
    allowance = 0 if figure.strict else allowance
    basis = f"no worse than {baseline.name}{f', give or take {allowance}' if allowance else ''}"
    return Band(figure, misses_in(figure, baseline.figures[figure.key]) + allowance, basis)


def compare(before: Scores, after: Scores, allowance: int | None = None) -> list[Paired]:
    """A figure that either run did not measure is never differenced."""
    _require_same_ruler(before, after)
    return list(_pairs(before, after, allowance))


def flip_rate(repeats: Sequence[Scores], answers: Sequence[Mapping[str, str]]) -> tuple[Rate, list[str]]:
    """The lines that one system, asked more than once, did not always answer alike."""
    for repeat in repeats[1:]:
        _require_same_ruler(repeats[0], repeat)
        if changes := what_changed(repeats[0], repeat):
            raise NotComparable(f"{repeats[0].name} and {repeat.name} are not repeats: {'; '.join(changes)}.")
    flipped = [line for line, first in answers[0].items() if any(each[line] != first for each in answers)]
    return Rate(len(flipped), len(answers[0])), flipped


def _require_same_ruler(before: Scores, after: Scores) -> None:
    if guards := broken_guards(before, after):
        differences = "; ".join(f"{name} {before.versions[name]} and {after.versions[name]}" for name in guards)
        raise NotComparable(f"{before.name} and {after.name} cannot be differenced. They differ in {differences}.")


def _pairs(before: Scores, after: Scores, allowance: int | None) -> Iterator[Paired]:
    for key in (figure.key for figure in WATCHED):
        band = band_for(FIGURES[key], before, after, allowance)
        if band and key in before.figures and key in after.figures:
            old, new = set(before.misses.get(key, ())), set(after.misses.get(key, ()))
            yield Paired(
                FIGURES[key], before.figures[key], after.figures[key], sorted(new - old), sorted(old - new), band
            )
