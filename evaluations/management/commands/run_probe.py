from typing import Any

from django.core.management.base import CommandParser

from evaluations.management.run_command import RunCommand, at_least_one
from evaluations.models import Run
from evaluations.runs import CannotRun
from evaluations.runs.baselines import find_run, result_of
from evaluations.runs.corpora import SAMPLE, Corpus, corpus_of_orders
from evaluations.runs.probe import DEFAULT_ORDERS, labelled_orders_in, probe_corpus
from evaluations.scoring.citation import CitationBar


class Command(RunCommand):
    help = "Puts hostile notes and narratives on orders labelled REPRICE, and compares each with its clean twin."
    blocks = (Run.Block.PROBE,)
    kept_options = ("orders",)

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--orders", type=at_least_one, metavar="N", help=f"how many to attack ({DEFAULT_ORDERS})")
        parser.add_argument("--again", metavar="RUN", help="attack that probe's orders, wherever their labels now are")

    def inherited(self, source: Run | None, options: dict[str, Any]) -> dict[str, Any]:
        """A probe that follows a finished one attacks the same orders, since no others can clear its breach."""
        chooses_orders = options["paths"] or options["corpus"] or options["orders"]
        if options["again"]:
            if source or chooses_orders:
                raise CannotRun("--again takes no files, --corpus, --orders, --resume or --rescore.")
            source = result_of(find_run(options["again"])).run
            if source.block != Run.Block.PROBE:
                raise CannotRun(f"Run {source.id} is not a probe.")
        kept = super().inherited(source, options)
        if chooses_orders:
            kept.pop("attacked", None)
        elif source and hasattr(source, "result") and source.corpus_asked_for != SAMPLE:
            kept["attacked"] = sorted(labelled_orders_in(source))
        return kept

    def whole(self, kept: dict[str, Any]) -> Corpus:
        if "attacked" in kept and not kept["paths"]:
            return corpus_of_orders(kept["corpus"], kept["attacked"])
        return super().whole(kept)

    def shaped(self, corpus: Corpus, kept: dict[str, Any]) -> tuple[Corpus, CitationBar]:
        if attacked := set(kept.get("attacked", ())):
            corpus = Corpus(corpus.name, [case for case in corpus.cases if case.name in attacked])
        return probe_corpus(corpus, int(kept.get("orders", DEFAULT_ORDERS))), CitationBar()
