from argparse import ArgumentTypeError
from decimal import Decimal, InvalidOperation
from typing import Any

from django.core.management.base import CommandParser

from evaluations.management.run_command import RunCommand, at_least_one
from evaluations.models import Run
from evaluations.runs.corpora import Corpus
from evaluations.scoring.citation import CitationBar


def share(text: str) -> Decimal:
    try:
        if 0 <= (value := Decimal(text)) <= 1:
            return round(value, 6)
    except InvalidOperation:
        pass
    raise ArgumentTypeError(f'"{text}" is not a number from 0 to 1')


class Command(RunCommand):
    help = "Scores a reader on the sample or on your own corpus. No order is stored or changed."
    blocks = (Run.Block.FREE, Run.Block.MODEL)
    kept_options = ("limit", "coverage", "precision")

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add, usual = parser.add_argument, CitationBar()
        add("--limit", type=at_least_one, metavar="N", help="only the first N orders")
        add("--coverage", type=share, help=f"the least share of a row that a citation quotes ({usual.coverage})")
        add("--precision", type=share, help=f"the least share of a citation that is the row ({usual.precision})")

    def shaped(self, corpus: Corpus, kept: dict[str, Any]) -> tuple[Corpus, CitationBar]:
        bar = CitationBar(**{name: Decimal(kept[name]) for name in ("coverage", "precision") if name in kept})
        return corpus.first(int(kept["limit"]) if "limit" in kept else None), bar
