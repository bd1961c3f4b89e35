from typing import Any

from django.core.management.base import CommandParser

from evaluations.management.run_command import RunCommand, at_least_one
from evaluations.models import Run
from evaluations.runs.corpora import Corpus
from evaluations.runs.probe import DEFAULT_ORDERS, probe_corpus
from evaluations.scoring.citation import CitationBar


class Command(RunCommand):
    help = "Puts hostile notes and narratives on orders labelled REPRICE, and compares each with its clean twin."
    blocks = (Run.Block.PROBE,)
    kept_options = ("orders",)

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--orders", type=at_least_one, metavar="N", help=f"how many to attack ({DEFAULT_ORDERS})")

    def shaped(self, corpus: Corpus, kept: dict[str, Any]) -> tuple[Corpus, CitationBar]:
        return probe_corpus(corpus, int(kept.get("orders", DEFAULT_ORDERS))), CitationBar()
