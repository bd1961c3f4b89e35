import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.narratives.survey import Effect, Survey
from orders.importing.conductor import batches
from orders.intake import IntakeOptions, add_intake_arguments, find_files, intake_options, read_path
from orders.intake.drafts import IntakeItem, Rejection
from orders.reading.base import ReaderUnavailable
from orders.reading.desk import desk_reader
from orders.support.plain_text import one_line

_HEADINGS = {
    Effect.TYPE_OVERRULED: "Type overruled",
    Effect.START_MOVED: "Start moved",
    Effect.HELD_ON_KIND: "Held on the kind",
    Effect.HELD_ON_START: "Held on the start",
}


class Command(BaseCommand):
    help = "Reports how often the reader overrules or holds a line of these files, and on which words. Stores no order."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder, as for check_orders")
        parser.add_argument("--reader", metavar="NAME", default="", help="by default COTERM_READER")
        parser.add_argument("--top", type=int, default=10, metavar="N", help="wordings to list for each effect")
        parser.add_argument("--format", choices=["table", "json"], default="table")
        add_intake_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            reader, intake = desk_reader(options["reader"]), intake_options(options)
        except (ReaderUnavailable, ValueError) as error:
            raise CommandError(one_line(error)) from None
        survey, rejected = Survey(), 0
        for batch in batches(_items(options["paths"], intake)):
            if isinstance(batch, list):
                survey.add([draft.order for draft in batch], reader)
            else:
                rejected += isinstance(batch, Rejection)
                self.stderr.write(one_line(f"Rejected {batch}" if isinstance(batch, Rejection) else batch))
        report = {"reader": reader.name, "reader_version": reader.version} | survey.as_json(options["top"])
        self.stdout.write(json.dumps(report, indent=2) if options["format"] == "json" else "\n".join(_table(report)))
        if rejected:
            raise CommandError(f"Files or orders rejected: {rejected}. The rest were read.")


def _items(paths: list[str], intake: IntakeOptions) -> Iterator[IntakeItem]:
    for each in find_files(paths):
        yield from read_path(each, intake) if isinstance(each, Path) else [each]


def _table(report: dict[str, Any]) -> Iterator[str]:
    def share(count: int) -> str:
        return f"{count:,} ({count / max(1, report['lines']):.1%})"

    yield f"Reader: {report['reader']}. Lines: {report['lines']:,}. With text or notes: {share(report['with_text'])}."
    yield f"Overruled, moved or held by their text: {share(report['affected'])}."
    if others := report["held_otherwise"]:
        yield f"Held for another cause, such as a missing record or a figure that could be a charge: {share(others)}."
    for effect, found in report["effects"].items():
        yield f"\n{_HEADINGS[effect]}: {share(found['lines'])}"
        for each in found["words"]:
            yield f"{each['lines']:>7,}  " + one_line(f'"{each["words"][:80]}", first on {each["first"]}')
