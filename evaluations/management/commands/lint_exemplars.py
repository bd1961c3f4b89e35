from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.teaching.exemplars import as_jsonl, digest_of
from evaluations.teaching.lint import ExemplarFile, lint_files, shipped_files
from orders.support.plain_text import one_line
from orders.support.wording import counted


def passing(paths: Sequence[Path]) -> list[ExemplarFile]:
    files = lint_files(paths)
    if problems := [one_line(f"{file.path}: {problem}") for file in files for problem in file.problems]:
        raise CommandError("\n".join(["The exemplars fail the lint.", *problems]))
    return files


class Command(BaseCommand):
    help = "Checks exemplar files: schema, sourcing, duplicates, order, and overlap with the test split."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="by default, the shipped files")
        parser.add_argument(
            "--fix", action="store_true", help="first sort each file and put it in the standard spelling"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        paths = options["files"] or shipped_files()
        for file in lint_files(paths) if options["fix"] else ():
            if file.all_rows_read and file.problems:
                try:
                    file.path.write_bytes(as_jsonl(file.exemplars).encode())
                except OSError as error:
                    raise CommandError(one_line(f"{file.path} cannot be rewritten: {error.strerror}")) from None
        for file in passing(paths):
            self.stdout.write(
                f"{file.path.name}: {counted(len(file.rows), 'exemplar')}, digest {digest_of(file.exemplars)[:12]}"
            )
