from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.management.commands.lint_exemplars import passing
from evaluations.narratives.scoring import FIGURES, score_reader
from evaluations.teaching.deriving import derive
from evaluations.teaching.lint import shipped_files
from evaluations.teaching.proposals import in_force
from evaluations.teaching.replay import FREE_READERS
from evaluations.teaching.splits import held_out_rows
from orders.reading import get_reader
from orders.reading.recognizers.applying import TaughtReader
from orders.reading.recognizers.stored import recognizer_of


class Command(BaseCommand):
    help = "Scores a reader on the test split without and with recognizers. It prints totals only, and stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="by default, the shipped files")
        parser.add_argument("--ratified", action="store_true", help="use the recognizers in force instead of files")
        parser.add_argument("--reader", choices=FREE_READERS, default="embedded")

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["ratified"]:
            recognizers = [derive(file.exemplars) for file in passing(options["files"] or shipped_files())]
        elif options["files"]:
            raise CommandError("Give files or --ratified, not both.")
        else:
            recognizers = [recognizer_of(each) for each in in_force()]
        reader, rows = get_reader(options["reader"]), held_out_rows()
        before, after = (score_reader(each, rows).rates() for each in (reader, TaughtReader(reader, recognizers, "")))
        matched = sum(any(each.occurs_in(row.narrative.text) for each in recognizers) for row in rows)
        self.stdout.write(f"Reader: {reader.name} {reader.version}")
        self.stdout.write(f"Recognizers: {', '.join(each.name for each in recognizers) or 'none'}")
        self.stdout.write(f"Narratives that hold one of their phrases: {matched} of {len(rows)}")
        self.stdout.write(f"{'':36}{'of':>6}{'without':>9}{'with':>6}")
        for name, figure in FIGURES.items():
            self.stdout.write(f"{figure.label:36}{before[name].of:>6}{before[name].count:>9}{after[name].count:>6}")
