"""A run's result for a terminal, a page or a program. Every rate keeps its denominator."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from django.core.management.base import OutputWrapper
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evaluations.models import RunResult, View
from evaluations.runs.usage import cost_for, cost_text, left_out_text
from evaluations.scoring.comparison import Paired, Scores, what_changed
from evaluations.scoring.figures import SECTIONS, WATCHED, Figure, Rate
from evaluations.statistics import wilson_interval
from orders.support.plain_text import one_line
from orders.support.wording import counted

CASES_SHOWN = 10
NO_LABELS = "This corpus has no labels, so no accuracy was measured."


class FigureRow(NamedTuple):
    figure: Figure
    rate: Rate | None
    as_answered: Rate | None
    floor: Rate | None


def sections_of(result: RunResult) -> dict[str, list[FigureRow]]:
    """Only what the run measured."""
    views = [result.rates(view) for view in (View.RECHECKED, View.AS_ANSWERED, View.FLOOR)]
    sections = {
        title: [
            FigureRow(figure, *(rates.get(figure.key) for rates in views))
            for figure in figures
            if figure.key in views[0] or figure.key in views[1]
        ]
        for title, figures in SECTIONS.items()
    }
    return {title: rows for title, rows in sections.items() if rows}


def labels_notice(result: RunResult) -> str:
    rates = result.rates()
    if "lines_held" not in rates:
        return ""
    if "verdict" not in rates:
        return NO_LABELS
    labelled = Rate(rates["verdict"].total, rates["lines_held"].total)
    return "" if labelled.hits == labelled.total else f"Only {labelled} lines have labels; accuracy is over those."


def usage_sentence(usage: dict[str, Any]) -> str:
    def count(name: str) -> str:
        return "not measured" if usage[name] is None else f"{usage[name]:,}"

    spent = None if usage["cost"] is None else Decimal(usage["cost"])
    return (
        f"Calls: {usage['calls']:,}, of which this run made {usage['calls_made_now']:,}. "
        f"Tokens in: {count('input_tokens')} (cached: {count('cached_tokens')}); out: {count('output_tokens')}. "
        f"Latency in ms, median: {count('latency_median_ms')}; 95th percentile: {count('latency_p95_ms')}. "
        f"Cost: {cost_text(spent)}; per order: {cost_text(cost_for(usage, 1))}."
    ) + left_out_text(usage.get("calls_without_usage", 0))


def rate_object(rate: Rate) -> dict[str, Any]:
    return {"count": rate.hits, "of": rate.total, "interval": [round(end, 4) for end in wilson_interval(*rate)]}


def run_object(result: RunResult) -> dict[str, Any]:
    run, rows = result.run, [row for rows in sections_of(result).values() for row in rows]
    return {
        "run": run.id,
        "reader": run.reader,
        "corpus": run.corpus,
        "orders": run.orders,
        "labelled": labels_notice(result) != NO_LABELS,
        "figures": {row.figure.key: rate_object(row.rate) for row in rows if row.rate},
        "as_answered": {row.figure.key: rate_object(row.as_answered) for row in rows if row.as_answered} or None,
        "floor": {row.figure.key: rate_object(row.floor) for row in rows if row.floor} or None,
        "usage": result.usage,
        "versions": run.versions,
    }


def print_run(result: RunResult, out: OutputWrapper) -> None:
    run = result.run
    size = counted(run.orders, "trial" if run.block == run.Block.PROBE else "order")
    out.write(one_line(f"Run {run.id}: {run.reader} on {run.corpus}, {size}") + "\n\n")
    answered, floored = (view in result.figures for view in (View.AS_ANSWERED, View.FLOOR))

    def cells(rate: Rate | None) -> list[str]:
        return [str(rate), rate.percent, rate.interval] if rate else ["not measured", "", ""]

    def rows() -> Iterator[list[str]]:
        for title, section in sections_of(result).items():
            yield [title]
            for row in section:
                yield [
                    f"  {row.figure.title}",
                    *cells(row.rate),
                    *(cells(row.as_answered) if answered else []),
                    *([str(row.floor or "")] if floored else []),
                ]

    heading = ["", "Rechecked" if answered else "Result", "Rate", "95% interval"]
    print_table(out, [*heading, *["As answered", *heading[2:]] * answered, *["If all passed"] * floored], rows())
    versions = "; ".join(f"{name} {value}" for name, value in run.versions.items() if value and name != "reader")
    for sentence in (labels_notice(result), result.usage and usage_sentence(result.usage), f"Versions: {versions}."):
        if sentence:
            out.write(f"\n{one_line(sentence)}\n")


def print_table(out: OutputWrapper, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A row of one cell is a subheading."""
    table = Table(box=None, pad_edge=False)
    for position, title in enumerate(heading):
        table.add_column(Text(one_line(title)), justify="right" if position else "left", overflow="fold")
    for row in rows:
        indent = "  " if row[0].startswith(" ") else ""
        table.add_row(
            Text(indent + one_line(row[0]), "bold" if len(row) == 1 else ""), *(Text(one_line(c)) for c in row[1:])
        )
    console = Console(force_terminal=out.isatty(), width=None if out.isatty() else 160)
    with console.capture() as printed:
        console.print(table)
    out.write("\n".join(row.rstrip() for row in printed.get().splitlines()))


def comparison_object(before: Scores, after: Scores, pairs: Sequence[Paired]) -> dict[str, Any]:
    return {
        "before": before.name,
        "after": after.name,
        "changed": what_changed(before, after),
        "breached": any(pair.breached for pair in pairs),
        "figures": {
            pair.figure.key: {
                "before": rate_object(pair.before),
                "after": rate_object(pair.after),
                "broken": pair.broken,
                "fixed": pair.fixed,
                "p": pair.chance,
                "band": pair.band.wording(pair.after),
                "breached": pair.breached,
            }
            for pair in pairs
        },
    }


def print_comparison(before: Scores, after: Scores, pairs: Sequence[Paired], out: OutputWrapper) -> None:
    changes = "; ".join(what_changed(before, after)) or "nothing"
    out.write(one_line(f"{after.name} against {before.name}. Changed: {changes}.") + "\n\n")
    rows = (
        [pair.figure.title, str(pair.before), str(pair.after), str(len(pair.broken)), str(len(pair.fixed))]
        + [f"{pair.chance:.2g}", pair.band.wording(pair.after), "BREACH" if pair.breached else "in band"]
        for pair in pairs
    )
    print_table(out, ["", "Before", "After", "Broken", "Fixed", "Exact p", "Band", ""], rows)
    out.write("\n")
    for pair in pairs:
        for word, cases in (("broken", pair.broken), ("fixed", pair.fixed)):
            more = f"; and {len(cases) - CASES_SHOWN} more" if len(cases) > CASES_SHOWN else ""
            if cases:
                out.write(one_line(f"{pair.figure.title}, {word}: {'; '.join(cases[:CASES_SHOWN])}{more}"))


def markdown_tables(measured: Sequence[Scores]) -> str:
    """The evaluations, then the probes, each with a column for each reader."""
    tables = []
    for is_probe in (False, True):
        runs = [each for each in measured if ("trials_failed" in each.figures) == is_probe]
        rows = [
            ["", *(f"`{each.versions['reader']}`{' under hostile text' * is_probe}" for each in runs)],
            ["---"] * (len(runs) + 1),
        ]
        for figure in WATCHED:
            rates = [each.figures.get(figure.key) for each in runs]
            if any(rates):
                rows.append([figure.title, *(f"{r} ({r.interval})" if r else "not measured" for r in rates)])
        tables.append("".join(f"| {' | '.join(row)} |\n" for row in rows))
    return "\n".join(tables)
