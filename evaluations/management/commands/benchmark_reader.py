from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.narratives import NarrativesFileError
from evaluations.narratives.benchmark import benchmark
from orders.reading.base import ReaderUnavailable
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Times a reader on labelled narratives: seconds to start, lines a second and peak memory."

    def add_arguments(self, parser: CommandParser) -> None:
        default = settings.COTERM_FIXTURES / "narratives" / "test.jsonl"
        parser.add_argument(
            "file", nargs="?", type=Path, default=default, metavar="FILE", help="by default the test split"
        )
        parser.add_argument("--reader", metavar="NAME", default="embedded")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            result = benchmark(options["reader"], options["file"])
        except (NarrativesFileError, ReaderUnavailable) as error:
            raise CommandError(one_line(error)) from None
        self.stdout.write(
            f"{options['reader']}: {result.start_seconds:.2f} s to start, {result.lines_per_second:.0f} lines a second "
            f"over {result.lines} lines, {result.processor_milliseconds:.1f} ms of processor time a line, "
            f"{result.peak_megabytes} MB at the peak."
        )
        if rate := result.repeating_lines_per_second:
            self.stdout.write(f"On an export whose descriptions repeat: {rate:.0f} lines a second.")
