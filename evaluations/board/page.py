"""Everything that the board shows, in a fixed number of queries."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.utils.safestring import SafeString

from evaluations.board.answer import answer_for_the_reader, with_live_work
from evaluations.board.live import gauges
from evaluations.board.watching import (
    Standing,
    Watch,
    breaches_of,
    breaches_of_the_choice,
    run_url,
    threshold_for,
    watch,
)
from evaluations.models import Run, RunResult
from evaluations.runs.baselines import baselines_for, latest_results, scores_of
from evaluations.runs.trust import is_full_measure, is_labelled
from evaluations.runs.usage import cost_for, cost_text, left_out_text, projected
from evaluations.scoring.behaviours import MATRIX, TIERS
from evaluations.scoring.comparison import GUARDS, Scores, broken_guards
from evaluations.scoring.figures import FIGURES, WATCHED
from orders.reporting.charts import Bar, bar_chart, column_chart

RUNS_IN_A_BLOCK = 15
_EVALUATED = ("false_pass", "false_reprice", "orders_held", "orders_failed", "orders_right", "verdict", "reading_right")
_PROBED = ("flipped_to_pass", "readings_changed", "newly_held", "trials_failed", "forbidden")
_COLUMNS = {Run.Block.FREE: _EVALUATED, Run.Block.MODEL: (*_EVALUATED, "forbidden"), Run.Block.PROBE: _PROBED}
_TITLES = {
    Run.Block.FREE: "Runs of the free readers",
    Run.Block.MODEL: "Runs that called a model",
    Run.Block.PROBE: "Runs with hostile text",
}
_COMMANDS = {Run.Block.FREE: "fill_board", Run.Block.MODEL: "run_eval --reader model", Run.Block.PROBE: "run_probe"}


class HistoryRow(NamedTuple):
    run: Run
    watches: list[Watch]  # empty while the run is unfinished
    standing: Standing | None  # None while the run is unfinished


class Chart(NamedTuple):
    title: str
    drawing: SafeString


def board(volume: int) -> dict[str, Any]:
    latest, live = latest_results(), gauges()
    history = {
        block: list(Run.objects.filter(block=block).select_related("result").order_by("-id")[:RUNS_IN_A_BLOCK])
        for block in _COLUMNS
    }
    finished = [run.result for runs in history.values() for run in runs if hasattr(run, "result")]
    of_the_reader = answer_for_the_reader()
    answer = with_live_work(of_the_reader, live)
    baselines = baselines_for([*latest, *finished, *answer.results])
    own = next((each for each in answer.results if is_labelled(each)), None)
    probe = next((each for each in answer.results if each.run.block == Run.Block.PROBE), None)
    evaluations = [each for each in latest if each.run.block in (Run.Block.FREE, Run.Block.MODEL)]
    others = [each for each in evaluations if each.run.reader != settings.COTERM_READER]
    peers = [own, *(each for each in others if not broken_guards(scores_of(own), scores_of(each)))] if own else []
    return {
        "answer": answer,
        "reader_answer": of_the_reader,
        "breaches": answer.breaches,
        "better_choice": next(breaches_of_the_choice(peers), None),
        "gauges": live,
        "reader": settings.COTERM_READER,
        "own": own,
        "probe": probe,
        "watches": _watches(own, probe, baselines),
        "guards": _guards(own, baselines[own.run_id]) if own else [],
        "charted": own,
        "charts": _charts(peers, [each for each in finished if own and each.run.series == own.run.series], baselines),
        "blocks": [
            {
                "title": _TITLES[block],
                "command": _COMMANDS[block],
                "figures": [FIGURES[key] for key in _COLUMNS[block]],
                "rows": [_history_row(run, _COLUMNS[block], baselines) for run in runs],
            }
            for block, runs in history.items()
        ],
        "acceptance": _acceptance([each for each in latest if each.run.block == Run.Block.ACCEPTANCE]),
        "volume": volume,
        "costs": [_cost_row(each, volume) for each in evaluations if each.usage or each == own],
    }


def _watches(own: RunResult | None, probe: RunResult | None, baselines: Mapping[int, Scores]) -> list[Watch]:
    """Each figure from the evaluation, or else from the probe."""
    watches = []
    for figure in WATCHED:
        source = next((each for each in (own, probe) if each and figure.key in each.rates()), None)
        unmeasured = Watch(figure, threshold=threshold_for(figure))
        watches.append(watch(figure, source, baselines[source.run_id]) if source else unmeasured)
    return watches


def _guards(result: RunResult, baseline: Scores) -> list[dict[str, Any]]:
    versions = result.run.versions
    return [
        {"name": name, "is_guard": name in GUARDS, "now": versions[name], "was": baseline.versions.get(name, "")}
        for name in sorted(versions, key=lambda name: name not in GUARDS)
        if versions[name] or baseline.versions.get(name)
    ]


def _history_row(run: Run, keys: Sequence[str], baselines: Mapping[int, Scores]) -> HistoryRow:
    if not hasattr(run, "result"):
        return HistoryRow(run, [], None)
    baseline = baselines[run.id]
    watches = [
        watch(FIGURES[key], run.result, baseline) if FIGURES[key] in WATCHED else _unbanded(key, run) for key in keys
    ]
    if any(breaches_of(run.result, baseline)):
        return HistoryRow(run, watches, Standing.BREACH)
    if run.block == Run.Block.PROBE or is_full_measure(run.result):
        return HistoryRow(run, watches, Standing.IN_BAND)
    return HistoryRow(run, watches, Standing.TOO_FEW if is_labelled(run.result) else Standing.NOT_MEASURED)


def _unbanded(key: str, run: Run) -> Watch:
    return Watch(FIGURES[key], run.result.rates().get(key), None, run_url(run, figure=key))


def _charts(peers: Sequence[RunResult], series: Sequence[RunResult], baselines: Mapping[int, Scores]) -> list[Chart]:
    def bar(label: str, key: str, result: RunResult) -> Bar | None:
        each = watch(FIGURES[key], result, baselines[result.run_id])
        tone = "info" if result.run.reader == settings.COTERM_READER else "muted"
        tone = "bad" if each.standing is Standing.BREACH else tone
        return each.rate and Bar(label, each.rate.hits / each.rate.total, str(each.rate), tone, each.url)

    charts = []
    in_order = sorted(peers, key=lambda each: (each.rates().get("orders_right", (0, 0)), each.run.reader))
    for key in ("false_pass", "orders_held", "orders_right", "reading_right"):
        if bars := [found for each in in_order if (found := bar(each.run.reader, key, each))]:
            charts.append(Chart(FIGURES[key].title, bar_chart(FIGURES[key].title, bars, maximum=1)))
    columns = [found for each in reversed(series) if (found := bar(str(each.run), "orders_right", each))]
    if len(columns) > 1:  # one run is a reading, not a trend
        title = "Wholly right, run over run"
        short = [each._replace(text=each.text.split()[0]) for each in columns]
        charts.append(Chart(title, column_chart(title, short, maximum=1)))
    return charts


def _acceptance(results: Sequence[RunResult]) -> dict[str, Any]:
    def cell(key: str, result: RunResult) -> tuple[Watch, str]:
        each, required = _unbanded(key, result.run), result.run.versions["tier"] in MATRIX[key]
        met = each.rate and each.rate.hits == each.rate.total
        return each, "good" if met else "bad" if required else "warn" if each.rate else "muted"

    rows = [
        {
            "title": FIGURES[key].title,
            "required": [tier in tiers for tier in TIERS],
            "cells": [cell(key, r) for r in results],
        }
        for key, tiers in MATRIX.items()
    ]
    return {"tiers": TIERS, "runs": [each.run for each in results], "rows": rows}


def _cost_row(result: RunResult, volume: int) -> dict[str, Any]:
    usage = result.usage
    if usage is None:
        return {"run": result.run, "tokens": "none", "latency": "no calls", "each": "0.00", "projected": "0.00"}
    sent, got = (projected(usage, name, 1) for name in ("input_tokens", "output_tokens"))
    return {
        "run": result.run,
        "tokens": "not measured" if sent is None or got is None else f"{sent:,.0f} in, {got:,.0f} out",
        "latency": "not measured" if usage["latency_median_ms"] is None else f"{usage['latency_median_ms']:,} ms",
        "each": cost_text(cost_for(usage, 1)),
        "left_out": left_out_text(usage.get("calls_without_usage", 0)),
        "projected": cost_text(cost_for(usage, volume)),
    }
