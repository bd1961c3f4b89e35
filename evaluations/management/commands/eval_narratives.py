import hashlib
import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress

from evaluations.narratives import NarrativesFileError, read_rows, score_reader
from evaluations.narratives.report import as_json, as_tables
from orders.reading import READERS, get_reader
from orders.reading.base import ReaderUnavailable
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Scores a reader on labelled narratives, each set on a sound line and on the faulty lines that it reveals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="JSON lines; docs/reading.md has the fields")
        parser.add_argument("--reader", metavar="NAME", help=f"{', '.join(READERS)}; by default COTERM_READER")
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            rows = read_rows(options["file"])
            reader = get_reader(options["reader"] or settings.COTERM_READER)
            errors = Console(stderr=True)
            with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
                task = progress.add_task("Reading", total=len(rows))
                score = score_reader(reader, rows, lambda done: progress.advance(task, done))
        except (NarrativesFileError, ReaderUnavailable) as error:
            raise CommandError(one_line(error)) from None

        if options["format"] == "json":
            digest = hashlib.sha256(options["file"].read_bytes()).hexdigest()
            about = {"reader": reader.name, "reader_version": reader.version, "sha256": digest, "narratives": len(rows)}
            self.stdout.write(json.dumps(about | as_json(score), indent=2))
            return
        self.stdout.write(
            f"Reader {reader.name} {reader.version}: {len(rows)} narratives on {len(score.results)} lines."
        )
        console = Console(width=100)
        with console.capture() as captured:
            console.print(as_tables(score))
        self.stdout.write(captured.get())
