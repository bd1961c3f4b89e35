from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.importing.record_changes import every_row, load_record_rows
from orders.importing.record_tables import InvalidRows
from orders.intake import add_intake_arguments, find_files, intake_options
from orders.intake.records.reader import read_record_table
from orders.intake.records.rows import RecordRow
from orders.intake.table.record_layouts import RECORD_LAYOUTS
from orders.support.plain_text import one_line, refusal
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Loads the vendor's records from CSV or XLSX, ours or as CPQ or Zuora exports them: all, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = [layout.name for layout in RECORD_LAYOUTS]
        parser.add_argument("paths", nargs="*", metavar="PATH", help="a table, or a folder of them")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, but store nothing")
        parser.add_argument("--kind", choices=kinds, help="what the tables hold; by default their headers tell")
        parser.add_argument("--template", choices=[*kinds, "lines"], help="print a blank table to fill in")
        add_intake_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["template"]:
            self.stdout.write((settings.COTERM_FIXTURES / "templates" / f"{options['template']}.csv").read_text())
            return
        if not options["paths"]:
            raise CommandError("Name at least one file or folder, or pass --template for a blank table.")
        try:
            report = load_record_rows(self._rows(options), actor=command_actor(), dry_run=options["dry_run"])
        except InvalidRows as invalid:
            raise CommandError(refusal("Nothing was loaded.", invalid.rejections)) from None
        for sentence in (*report.account, *report.unmatched):
            self.stdout.write(sentence)
        self.stdout.write(f"Records: {report}." + " Dry run: nothing was stored." * options["dry_run"])

    def _rows(self, options: dict[str, Any]) -> list[RecordRow]:
        try:
            intake = intake_options(options)
        except ValueError as error:
            raise CommandError(error) from None
        items = (
            item
            for found in find_files(options["paths"])
            for item in (
                read_record_table(found, intake, options["kind"] or "") if isinstance(found, Path) else [found]
            )
        )
        return every_row(items, lambda notice: self.stderr.write(one_line(notice), style_func=str))
