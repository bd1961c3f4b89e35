"""A run from start to finish, stored a batch at a time so that an interrupted one can be taken up."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from evaluations.models import Run, RunCase, RunResult, View
from evaluations.runs import CannotRun
from evaluations.runs.corpora import Corpus
from evaluations.runs.grading import grade
from evaluations.runs.replies import Reply, ask, stored_replies, with_twins
from evaluations.runs.standing import replaced_by
from evaluations.runs.usage import usage_of
from evaluations.runs.versions import REQUEST, reader_versions, scoring_versions
from evaluations.scoring.cases import Case, digest_of
from evaluations.scoring.citation import CitationBar
from evaluations.scoring.figures import Tally
from orders.reading.base import Reader
from rulebook.models import Evidence
from rulebook.trail.actions import RUN_FINISHED, RUN_SCORED, RUN_STARTED
from rulebook.trail.chain import record

ORDERS_PER_BATCH = 100


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Without a `reader`, it only scores again what `source` stored."""

    corpus: Corpus
    reader: Reader | None
    source: Run | None = None
    bar: CitationBar = CitationBar()
    settings: Mapping[str, Any] = field(default_factory=dict)
    baseline: Run | None = None
    is_baseline: bool = False
    workers: int = 1

    def describe(self) -> Run:
        """The run that this would be, not yet saved."""
        versions = dict(self.source.versions) if self.source else {}
        if self.reader:
            now = reader_versions(self.reader)
            changed = [name for name in now if name != REQUEST and now[name] != versions.get(name)]
            if self.source and changed:
                raise CannotRun(f"The {' and '.join(changed)} changed since {self.source}, so start a new run.")
            versions = now
        versions |= scoring_versions(self.corpus, self.bar)
        block = Run.Block.MODEL if "model" in versions else Run.Block.FREE
        return Run(
            block=Run.Block.PROBE if self.corpus.cases[0].twin else block,
            reader=versions["reader"],
            corpus=self.corpus.name,
            orders=len(self.corpus.cases),
            versions=versions,
            series=digest_of(versions["reader"], versions["data"], versions["scorer"]),
            settings=self.settings,
            source=self.source,
            baseline=self.baseline,
            is_baseline=self.is_baseline,
        )

    def reusable(self) -> dict[str, Reply]:
        wanted = with_twins(self.corpus.cases)
        stored = stored_replies(self.source) if self.source else {}
        if self.reader:
            if self.source and self.source.versions.get(REQUEST) != reader_versions(self.reader).get(REQUEST):
                return {}  # they answer requests that are no longer made
            return {digest: reply for digest, reply in stored.items() if digest in wanted and not any(reply.failed)}
        if missing := [case.name for digest, case in wanted.items() if digest not in stored]:
            raise CannotRun(
                f"Orders with no stored reply in {self.source}: {len(missing)}, the first being {missing[0]}. "
                "They were not reached, or have changed since. Pass --resume to read them."
            )
        return {digest: stored[digest] for digest in wanted}


def start(run: Run, *, actor: str) -> None:
    data = {"block": run.block, "corpus": run.corpus, "orders": run.orders}
    record(RUN_STARTED, actor=actor, subject=f"reader:{run.reader}", data=data, rows=[run])


def keep(run: Run, rows: Sequence[Evidence], *, actor: str) -> None:
    record(RUN_SCORED, actor=actor, subject=f"run:{run.id}", rows=rows)


def finish(run: Run, figures: Mapping[str, Tally], replies: Sequence[Reply], began: float, *, actor: str) -> RunResult:
    result = RunResult(
        run=run,
        figures={view: tally.rates() for view, tally in figures.items()},
        usage=usage_of(replies) if "model" in run.versions else None,
        elapsed_ms=round((time.monotonic() - began) * 1000),
        replaces=replaced_by(run) or None,
    )
    record(RUN_FINISHED, actor=actor, subject=f"run:{run.id}", rows=[result])
    return result


def carry_out(plan: Plan, *, actor: str, on_progress: Callable[[Run, int], None] = lambda *_: None) -> RunResult:
    began, run, replies = time.monotonic(), plan.describe(), plan.reusable()
    start(run, actor=actor)
    on_progress(run, 0)
    figures: dict[str, Tally] = defaultdict(Tally)
    kept: set[str] = set()
    for cases in _read_in_batches(plan, replies):
        read = with_twins(cases)
        rows: list[Evidence] = [replies[key].as_row(run, case) for key, case in read.items() if key not in kept]
        kept.update(read)
        marked: RunCase
        for marked in grade(run.reader, cases, replies, plan.bar):
            figures[marked.view].add(marked.marks)
            if marked.view != View.FLOOR:
                marked.run = run
                rows.append(marked)
        keep(run, rows, actor=actor)
        on_progress(run, len(cases))
    return finish(run, figures, list(replies.values()), began, actor=actor)


def _read_in_batches(plan: Plan, replies: dict[str, Reply]) -> Iterator[Sequence[Case]]:
    """Yields each batch once `replies` answers it."""
    reader, cases = plan.reader, plan.corpus.cases
    # A model reader has workers of its own, and does its database work on this thread.
    threads = 1 if reader is None or reader.calls_a_model else plan.workers
    size = 4 * plan.workers if reader and reader.calls_a_model else ORDERS_PER_BATCH
    with ThreadPoolExecutor(threads) as pool:
        for at in range(0, len(cases), size):
            batch = cases[at : at + size]
            unread = [case for key, case in with_twins(batch).items() if key not in replies]
            shares = [unread[n::threads] for n in range(min(threads, len(unread)))]
            if reader:
                answered = (pool.map if threads > 1 else map)(partial(ask, reader), shares)
                for share, answers in zip(shares, answered, strict=True):
                    replies.update(zip((case.input_digest for case in share), answers, strict=True))
            yield batch
