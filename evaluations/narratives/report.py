"""A score as JSON, or as tables for a terminal."""

from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from evaluations.narratives.scoring import FIGURES, Rate, Score
from evaluations.statistics import wilson_interval
from orders.support.plain_text import one_line

_GROUPINGS = {"shape": lambda trial: trial.row.shape, "kind": lambda trial: trial.row.kind}
_HEADINGS = {
    "faulty_caught": "Faulty caught",
    "faulty_let_through": "Let through",
    "sound_failed": "Sound failed",
    "sound_held": "Sound held",
    "unclear_held": "Unclear held",
}


def as_json(score: Score) -> dict[str, Any]:
    def figures(part: Score) -> dict[str, Any]:
        return {name: rate.as_json() for name, rate in part.rates().items()}

    return {
        "lines": len(score.results),
        "figures": figures(score),
        "read_as_labelled": {name: rate.as_json() for name, rate in score.readings().items()},
        **{
            f"by_{name}": {group: figures(part) for group, part in score.by(key).items()}
            for name, key in _GROUPINGS.items()
        },
    }


def as_tables(score: Score) -> Group:
    overall = Table("Lines", "Count", "Rate", "95% interval", "Target", box=box.SIMPLE_HEAD)
    for name, rate in score.rates().items():
        overall.add_row(FIGURES[name].label, *_cells(rate), FIGURES[name].target)
    for name, rate in score.readings().items():
        overall.add_row(f"{name.capitalize()} read as labelled", *_cells(rate))
    tables = [overall]
    for name, key in _GROUPINGS.items():
        tables.append(Table(f"By {name}", *_HEADINGS.values(), box=box.SIMPLE_HEAD))
        for group, part in score.by(key).items():
            rates = part.rates()
            tables[-1].add_row(Text(one_line(group)), *(_cells(rates[figure])[0] for figure in _HEADINGS))
    return Group(*tables)


def _cells(rate: Rate) -> tuple[str, str, str]:
    if not rate.of:
        return "-", "-", "-"
    low, high = wilson_interval(rate.count, rate.of)
    return f"{rate.count} of {rate.of}", f"{rate.count / rate.of:.1%}", f"{low:.1%} to {high:.1%}"
