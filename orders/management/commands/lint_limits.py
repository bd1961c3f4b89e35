from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.intake.decoding import decode
from orders.intake.errors import Unreadable
from orders.support.plain_text import one_line
from rulebook.engine.limits.lint import lint

CONFLICT, NOT_UNDERSTOOD = 1, 2
LARGEST_FILE = 200_000  # bytes; every pair of limits is compared


class Command(BaseCommand):
    help = (
        "Proves that house limits can all hold. Exits 1 on a conflict or a failed example, 2 on a line not understood."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a text file, one limit a line")

    def handle(self, *args: Any, **options: Any) -> None:
        self.linted(options["file"])

    def linted(self, path: Path) -> str:
        """The file's text, if it passes."""
        text = _read(path)
        found = lint(text)
        for problems, code in ((found.not_understood, NOT_UNDERSTOOD), (found.failures, CONFLICT)):
            if problems:
                self.stdout.write("\n".join(map(one_line, problems)))
                first = one_line(problems[0]) if len(problems) == 1 else f"{len(problems)} problems, listed above."
                raise CommandError(f"{one_line(path)} fails the lint: {first}", returncode=code)
        for warning in found.warnings:
            self.stdout.write(f"Warning: {one_line(warning)}")
        for limit in found.unpinned:
            self.stdout.write(f"No pinned example: {one_line(limit.text)}")
        examples = sum(len(each.examples) for each in found.limits)
        self.stdout.write(f"Limits: {len(found.limits)}, and all can hold. Pinned examples that hold: {examples}.")
        return text


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise Unreadable(f"it is larger than {LARGEST_FILE:,} bytes")
        return decode(data, "")
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise CommandError(one_line(f"{path} cannot be read: {cause}"), returncode=NOT_UNDERSTOOD) from None
