"""What the commands that run a reader share: their options, the question before spending, and progress."""

import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Max
from rich.console import Console
from rich.progress import Progress

from evaluations.board.advice import ask_again
from evaluations.board.events import record_changes
from evaluations.board.watching import breaches_of
from evaluations.models import Run, RunResult
from evaluations.runs import CannotRun
from evaluations.runs.baselines import baselines_for, find_run, result_of
from evaluations.runs.corpora import ALL_STORED, SAMPLE, Corpus, corpus_in_files, default_corpus_name, named_corpus
from evaluations.runs.replies import MODAL, model_behind, reader_for, with_twins
from evaluations.runs.reporting import print_run, run_object
from evaluations.runs.running import Plan, carry_out
from evaluations.runs.trust import is_answered, record_trust
from evaluations.runs.usage import cost_text
from evaluations.scoring.citation import CitationBar
from orders.intake import IntakeOptions, add_intake_arguments, intake_options
from orders.reading import READERS
from orders.reading.base import OrderToRead, Reader, ReaderUnavailable
from orders.reading.desk import desk_reader
from orders.reading.model.buying import Buy, buying
from orders.reading.model.ledger import calls_today
from orders.reading.model.readers import AskingReader, ModelReader
from orders.support.plain_text import one_line, without_controls
from orders.support.wording import counted
from rulebook.models import Event
from rulebook.trail.chain import command_actor

LATEST = "latest"
MOST_WORKERS = 256


def at_least_one(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text)):
        raise ArgumentTypeError(f'"{text}" is not a whole number above zero')
    return int(text)


_ONLY_REPEATS = "This run only repeats earlier answers, so the board does not go by it."
_SAME_AGAIN = "The model was asked again and gave the same verdicts, so the board still goes by the earlier run."
_NO_BASELINE = "Too many calls failed in run {}, so it cannot be the baseline."


class EvaluationCommand(BaseCommand):
    """Turns a refusal into a plain error."""

    refusal_status = 1

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (CannotRun, ReaderUnavailable) as refusal:
            raise CommandError(without_controls(str(refusal)), returncode=self.refusal_status) from None

    def tell(self, message: str) -> None:
        self.stderr.write(one_line(message), style_func=str)

    def confirm_spending(self, model: AskingReader, subjects: Sequence[OrderToRead], *, fresh: bool, yes: bool) -> None:
        estimate = model.estimate(subjects, fresh=fresh)
        if not estimate.calls:
            return
        cost = "unknown without COTERM_RATE_CARD" if estimate.cost is None else f"about {cost_text(estimate.cost)}"
        self.tell(
            f"This makes {counted(estimate.calls, 'call')} to {model.config.model} at {model.config.base_url}: about "
            f"{estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out. Estimated cost: {cost}."
        )
        if estimate.calls > (room := max(0, settings.COTERM_MAX_CALLS_PER_DAY - calls_today())):
            self.tell(f"Today's cap leaves room for {room:,}. Orders beyond it will count as failed.")
        if yes:
            return
        if not sys.stdin.isatty():
            raise CannotRun("No call was made. Pass --yes to go ahead.")
        self.stderr.write("Go ahead? [y/N] ", style_func=str, ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CannotRun("No call was made.")


class RunCommand(EvaluationCommand):
    blocks: tuple[Run.Block, ...]
    kept_options: tuple[str, ...] = ()  # those that a resumed or rescored run inherits

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", metavar="PATH", help="order files, folders and fixtures, of which nothing is stored")
        add("--reader", metavar="NAME", help=f"{', '.join((MODAL, *READERS))}; by default COTERM_READER")
        add("--corpus", metavar="NAME", help=f"{SAMPLE}, the name on stored labels, or {ALL_STORED} for every order")
        add("--format", choices=["table", "json"], default="table")
        add("--workers", type=at_least_one, metavar="N", help="calls to a model, or threads, at a time")
        add("--resume", nargs="?", const=LATEST, metavar="RUN", help="read only what that run lacks or failed on")
        add("--rescore", nargs="?", const=LATEST, metavar="RUN", help="score that run's stored replies, at no cost")
        add("--fresh", action="store_true", help="ask the model again, even where its reply is recorded")
        add("--baseline", metavar="RUN", help='hold this run and later ones like it to that run, or to "self"')
        add("--yes", action="store_true", help="do not ask before calling a model")
        add_intake_arguments(parser)

    def shaped(self, corpus: Corpus, kept: dict[str, Any]) -> tuple[Corpus, CitationBar]:
        raise NotImplementedError

    def inherited(self, source: Run | None, options: dict[str, Any]) -> dict[str, Any]:
        """The settings of the run that this one follows, if any."""
        return dict(source.settings) if source else {}

    def whole(self, kept: dict[str, Any]) -> Corpus:
        if kept["paths"]:
            return corpus_in_files(kept["paths"], IntakeOptions(**kept["intake"]))
        return named_corpus(kept["corpus"])

    def handle(self, *args: Any, **options: Any) -> None:
        plan = self._plan(options)
        described = plan.describe()
        if plan.baseline and any(plan.baseline.versions[key] != described.versions[key] for key in ("data", "scorer")):
            raise CannotRun(f"Run {plan.baseline.id} had other data or another scorer, so it cannot be the baseline.")
        if plan.baseline and not is_answered(plan.baseline.result):
            raise CannotRun(_NO_BASELINE.format(plan.baseline.id))
        if model := model_behind(plan.reader):
            answered = plan.reusable()
            unread = [case.subject for key, case in with_twins(plan.corpus.cases).items() if key not in answered]
            self.confirm_spending(model, unread, fresh=options["fresh"], yes=options["yes"])
        with buying(Buy.ALWAYS if options["fresh"] else Buy.IF_NEW), _calls_at_a_time(plan.workers):
            result = self._with_progress(plan)
        self._report(result, options["format"])

    def _plan(self, options: dict[str, Any]) -> Plan:
        source = self._source(options)
        kept = self.inherited(source, options)
        if options["paths"] and options["corpus"]:
            raise CannotRun("Give files or --corpus, not both.")
        if options["paths"] or options["corpus"] or not kept:
            try:
                intake = intake_options(options)
            except ValueError as error:
                raise CannotRun(error) from None
            kept["paths"] = [str(Path(path).absolute()) for path in options["paths"]]
            kept["intake"] = {name: value for name in intake.__slots__ if (value := getattr(intake, name))}
            kept["corpus"] = "" if kept["paths"] else options["corpus"] or default_corpus_name()
        kept |= {name: str(options[name]) for name in self.kept_options if options[name] is not None}
        kept["as_of"] = Event.objects.aggregate(last=Max("seq", default=0))["last"]
        whole = self.whole(kept)
        corpus, bar = self.shaped(whole, kept)
        reader = None if options["rescore"] else _reader(options["reader"], source, whole)
        usual_workers = settings.COTERM_MODEL_CONCURRENCY if model_behind(reader) else 1
        baseline = options["baseline"]
        return Plan(
            corpus=corpus,
            reader=reader,
            source=source,
            bar=bar,
            settings=kept,
            baseline=result_of(find_run(baseline)).run if baseline and baseline != "self" else None,
            is_baseline=baseline == "self",
            workers=min(options["workers"] or usual_workers, MOST_WORKERS),
        )

    def _source(self, options: dict[str, Any]) -> Run | None:
        names = {options["resume"], options["rescore"]} - {None}
        if not names:
            return None
        if len(names - {LATEST}) > 1:
            raise CannotRun("--resume and --rescore name different runs.")
        runs = Run.objects.filter(block__in=self.blocks).order_by("id")
        runs = runs.filter(reader=options["reader"]) if options["reader"] else runs
        if named := names - {LATEST}:
            runs = runs.filter(id=find_run(named.pop()).id)
        if source := runs.last():
            return source
        raise CannotRun(
            f"This command has no such run{' of ' + options['reader'] if options['reader'] else ''} to take up."
        )

    def _with_progress(self, plan: Plan) -> RunResult:
        started: list[Run] = []
        with Progress(console=Console(stderr=True), transient=True, disable=not self.stderr.isatty()) as progress:
            task = progress.add_task("Reading", total=len(plan.corpus.cases))

            def advance(run: Run, orders: int) -> None:
                started[:] = [run]
                progress.advance(task, orders)

            try:
                return carry_out(plan, actor=command_actor(), on_progress=advance)
            except KeyboardInterrupt:
                advice = f" Take it up with --resume {started[0].id}." if started else ""
                raise CommandError(f"Interrupted.{advice}", returncode=130) from None

    def _report(self, result: RunResult, form: str) -> None:
        trust = record_trust(result, actor=command_actor())
        found = breaches_of(result, baselines_for([result])[result.run_id])
        breaches, board = [f"{each} ({each.basis})" for each in found], record_changes()
        if form == "json":
            self.stdout.write(json.dumps(run_object(result) | {"breaches": breaches, "board": str(board)}))
        else:
            print_run(result, self.stdout)
        rates = result.rates()
        if (failed := rates.get("orders_failed") or rates["trials_failed"]).hits:
            self.tell(f"The model failed on {failed}. Ask for those again with: {ask_again(result.run).command}")
        if result.run.is_baseline and not is_answered(result):
            self.tell(_NO_BASELINE.format(result.run_id))
        asked = result.usage and result.usage["calls_made_now"]
        repeats = (_SAME_AGAIN if asked else _ONLY_REPEATS) if result.only_repeats else ""
        why = board.why_not_counted(result.run)
        aside = f"The board does not count this run: {why}." if why and breaches else ""
        missed = [f"{'Missed' if why else 'Breach'}: {each}." for each in breaches]
        for message in filter(None, (trust, *missed, repeats or aside, f"The board: {board}")):
            self.tell(message)


def _reader(name: str | None, source: Run | None, corpus: Corpus) -> Reader:
    """With no name, exactly the reader that the desk's checks use, which is the one that the board asks about."""
    if source and source.versions["recognizers"] and source.reader == ModelReader.name:
        return desk_reader(source.reader)
    name = source.reader if source else name
    return reader_for(name, corpus.cases) if name else desk_reader()


@contextmanager
def _calls_at_a_time(count: int) -> Iterator[None]:
    usual, settings.COTERM_MODEL_CONCURRENCY = settings.COTERM_MODEL_CONCURRENCY, count
    try:
        yield
    finally:
        settings.COTERM_MODEL_CONCURRENCY = usual
