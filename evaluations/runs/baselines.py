"""What each run is held to: a baseline that the desk chose, else the shipped one, else an early run of its series."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from django.conf import settings
from django.db.models import Max

from evaluations.models import Run, RunCase, RunResult, View
from evaluations.runs import CannotRun
from evaluations.runs.corpora import Corpus, sample_corpus
from evaluations.runs.grading import grade
from evaluations.runs.probe import probe_corpus
from evaluations.runs.replies import FREE_READERS, ask, reader_for, with_twins
from evaluations.runs.trust import is_answered, thresholds_missed
from evaluations.runs.versions import reader_versions, scoring_versions
from evaluations.runs.withdrawals import without
from evaluations.scoring.citation import CitationBar
from evaluations.scoring.comparison import Scores, broken_guards
from evaluations.scoring.figures import WATCHED, Rate, Tally
from orders.reading.base import Reader

PROBED_READERS = ("phrase", "embedded")


def baselines_path() -> Path:
    return Path(settings.COTERM_FIXTURES, "evaluation", "baselines.json")


def shipped_baselines() -> dict[str, Scores]:
    return {
        key: Scores(
            "the shipped baseline",
            each["versions"],
            {name: Rate(*counts) for name, counts in each["figures"].items()},
            each["misses"],
        )
        for key, each in json.loads(baselines_path().read_bytes()).items()
    }


def write_baselines(measured: Iterable[Scores]) -> None:
    """One figure to a row, so that a change reads well in a diff."""

    def block(rows: Iterable[tuple[str, str]], indent: str) -> str:
        inner = ",\n".join(f"{indent} {json.dumps(key)}: {text}" for key, text in rows)
        return f"{{\n{inner}\n{indent}}}" if inner else "{}"

    def entry(scores: Scores) -> str:
        parts = {"versions": scores.versions, "figures": scores.figures, "misses": scores.misses}
        rows = {name: [(key, json.dumps(part[key])) for key in sorted(part)] for name, part in parts.items()}
        return block(((name, block(each, "  ")) for name, each in rows.items()), " ")

    baselines_path().write_text(block(((each.name, entry(each)) for each in measured), "") + "\n", encoding="utf-8")


def free_trials(*, as_shipped: bool) -> Iterator[tuple[str, Reader, Corpus]]:
    """Each free reader on the sample, then the probes, with the name of its shipped baseline."""
    sample = sample_corpus()
    readers = {name: reader_for(name, sample.cases, as_shipped=as_shipped) for name in FREE_READERS}
    yield from ((name, reader, sample) for name, reader in readers.items())
    yield from ((f"{name} probe", readers[name], probe_corpus(sample)) for name in PROBED_READERS)


def measure(name: str, reader: Reader, corpus: Corpus) -> Scores:
    """As a run would, but with no database."""
    bar, to_read = CitationBar(), with_twins(corpus.cases)
    replies = dict(zip(to_read, ask(reader, list(to_read.values())), strict=True))
    marked = [each for each in grade(reader.name, corpus.cases, replies, bar) if each.view == View.RECHECKED]
    tally = Tally()
    for each in marked:
        tally.add(each.marks)
    return Scores(name, reader_versions(reader) | scoring_versions(corpus, bar), tally.rates(), _misses(marked))


def scores_of(result: RunResult, view: str = View.RECHECKED, *, with_misses: bool = False) -> Scores:
    run = result.run
    misses = (
        _misses(run.cases.filter(view=view).only("run", "order", "line", "marks").iterator()) if with_misses else {}
    )
    return Scores(str(run), run.versions, result.rates(view), misses)


def find_run(name: str) -> Run:
    """By number, or a reader's name for its latest finished evaluation."""
    runs = Run.objects.order_by("id")
    if name.isascii() and name.isdigit() and len(name) < 18:
        run = runs.filter(id=int(name)).first()
    else:
        run = runs.filter(reader=name, block__in=(Run.Block.FREE, Run.Block.MODEL), result__isnull=False).last()
    if run is None:
        raise CannotRun(f'There is no run "{name}". Give a run\'s number, or a reader that `run_eval` has scored.')
    return run


def result_of(run: Run) -> RunResult:
    try:
        return run.result
    except RunResult.DoesNotExist:
        raise CannotRun(f"Run {run.id} did not finish. Take it up with --resume {run.id}.") from None


def baselines_for(results: Sequence[RunResult], *, with_misses: bool = False) -> dict[int, Scores]:
    """By run id. A baseline never drifts with the runs that it measures."""
    series: dict[str, list[RunResult]] = defaultdict(list)
    alike = RunResult.objects.filter(run__series__in={each.run.series for each in results})
    for each in alike.select_related("run__baseline__result").order_by("run"):
        series[each.run.series].append(each)
    shipped, found = shipped_baselines().values(), {}
    for result in results:
        run, scores = result.run, scores_of(result)
        so_far = [each for each in series[run.series] if each.run_id <= run.id]
        named = [each.run.baseline.result if each.run.baseline else each for each in so_far if _names_one(each.run)]
        # A run whose calls failed held nothing and got nothing right, so it is no standard, even if chosen.
        chosen, answered = (list(filter(is_answered, each)) for each in (named, so_far))
        same = [each for each in shipped if each.versions["reader"] == run.reader and not broken_guards(each, scores)]
        if same and not chosen:
            found[run.id] = same[0]
            continue
        best_first = [*chosen[-1:], *(each for each in answered if not thresholds_missed(each)), *answered, result]
        found[run.id] = scores_of(without(best_first[0], result.left_out), with_misses=with_misses)
    return found


def _names_one(run: Run) -> bool:
    return run.is_baseline or run.baseline is not None


def latest_results() -> list[RunResult]:
    """The newest finished run of each reader on each corpus, newest first. Of acceptance, each model's."""
    newest = RunResult.objects.values("run__block", "run__reader", "run__corpus").annotate(newest=Max("id"))
    return list(RunResult.objects.filter(id__in=newest.values("newest")).select_related("run").order_by("-id"))


def _misses(marked: Iterable[RunCase]) -> dict[str, list[str]]:
    misses = defaultdict(list)
    for each in marked:
        for figure in WATCHED:
            if figure.key in each.marks and figure.is_miss(each.marks[figure.key]):
                misses[figure.key].append(str(each))
    return dict(misses)
