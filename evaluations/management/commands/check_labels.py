import json
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.gate.checking import Status, check_labels, unlabelled_lines
from evaluations.gate.sources import Corpus, UnreadableCorpus, from_database, from_fixture
from orders.support.plain_text import one_line
from orders.support.wording import counted


class Command(BaseCommand):
    help = "Re-derives gold labels without the engine, and declares those that only a narrative can settle."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument("fixture", nargs="?", help="by default the stored labels or, if there are none, the sample")
        source.add_argument("--corpus", metavar="NAME", help="only the stored labels of this corpus")
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            source, corpus = _corpus(options["fixture"], options["corpus"])
        except UnreadableCorpus as error:
            raise CommandError(one_line(error)) from None
        if not corpus.labels:
            raise CommandError(one_line(f"There are no gold labels in {source}."))
        results = list(check_labels(corpus))
        tally = Counter(result.status for result in results)
        counts = {status.value: tally[status] for status in Status} | {"unlabelled": unlabelled_lines(corpus)}
        listed = [result for status in list(Status)[1:] for result in results if result.status is status]
        if options["format"] == "json":
            self.stdout.write(json.dumps(counts | {"labels": [result._asdict() for result in listed]}))
        else:
            for order, line, status, reason in listed:
                self.stdout.write(f"{status:<11}{one_line(f'{order} line {line}: {reason}')}")
            figures = ", ".join(f"{count:,} {name}" for name, count in counts.items())
            self.stdout.write(one_line(f"{counted(len(results), 'label')} in {source}: {figures}."))
        if tally[Status.WRONG]:
            raise CommandError(f"Wrong labels: {tally[Status.WRONG]:,}.")
        if tally[Status.UNCHECKED] == len(results):
            raise CommandError("No label could be checked.")


def _corpus(fixture: str | None, name: str | None) -> tuple[str, Corpus]:
    if fixture is None:
        stored = from_database(name)
        if stored.labels or name:
            return f'the corpus "{name}"' if name else "the database", stored
    label = fixture or "sample"
    places = (Path(folder, label + end) for folder in ("", settings.COTERM_FIXTURES) for end in ("", ".json", ".jsonl"))
    path = next((place for place in places if place.is_file()), Path(label))
    return path.name, from_fixture(path)
