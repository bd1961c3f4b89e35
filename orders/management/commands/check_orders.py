import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from orders.checking.rechecking import open_orders
from orders.importing.conductor import Imported, import_orders, stored_drafts
from orders.importing.mappings import with_taught
from orders.importing.receiving import Arrival
from orders.intake import IntakeOptions, add_intake_arguments, find_files, intake_options
from orders.intake.ahead import read_each
from orders.intake.drafts import IntakeItem, Rejection
from orders.intake.sorting import sort_files
from orders.models import OrderState, Status
from orders.reading import READERS
from orders.reading.base import ReaderUnavailable
from orders.reading.desk import desk_reader
from orders.reporting.findings import REPORTS, Summary
from orders.support.plain_text import one_line
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Imports, checks, stores and prints order files. Exits 1 if any file or order was rejected."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or a folder")
        parser.add_argument("--reader", metavar="NAME", help=f"{', '.join(READERS)}; by default COTERM_READER")
        parser.add_argument("--format", choices=list(REPORTS), default="table")
        parser.add_argument("--dry-run", action="store_true", help="check and print, but store nothing")
        parser.add_argument(
            "--make-current", action="store_true", help="make each order given current, even an earlier revision"
        )
        parser.add_argument(
            "--new-check", action="store_true", help="check signed and closed orders too; a new check reopens them"
        )
        stored = parser.add_mutually_exclusive_group()
        stored.add_argument("--unchecked", action="store_true", help="check the stored orders that have no check yet")
        stored.add_argument("--open", action="store_true", help="read again every stored order that is not signed off")
        add_intake_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not (options["paths"] or options["unchecked"] or options["open"]):
            raise CommandError("Name at least one file or folder, or pass --unchecked for orders from `loaddata`.")
        try:
            reader, intake = desk_reader(options["reader"] or ""), with_taught(intake_options(options))
        except (ReaderUnavailable, ValueError) as error:
            raise CommandError(error) from None

        self.stdout.ending = ""
        self.stderr.style_func = None
        out: Any = self.stdout
        report, summary = REPORTS[options["format"]](out), Summary()
        arrivals: Counter[Arrival] = Counter()
        rejected, unread = 0, set()
        with self._progress(streaming=options["format"] != "table") as progress:
            items = self._items(options, intake, progress)
            asked = {name: options[name] for name in ("dry_run", "make_current", "new_check")}
            for item in import_orders(items, reader=reader, actor=command_actor(), **asked):
                if not isinstance(item, Imported):
                    rejected += isinstance(item, Rejection)
                    if isinstance(item, Rejection) and not item.order:
                        unread.add(item.source_name)
                    self._tell(f"Rejected {item}" if isinstance(item, Rejection) else item, progress)
                    continue
                arrivals[item.arrival] += 1
                if not progress.disable:
                    progress.update(progress.task_ids[0], orders=arrivals.total())
                if item.remark:
                    self._tell(f"{item.draft.source_name}: {item.remark}", progress)
                if item.is_news:
                    report.add(item.finding)
                    summary.add(item.finding)
                if item.is_news and item.earlier:
                    summary.add(item.earlier, -1)
                    self._tell(f"Order {item.finding.number} is printed again, and its last result stands.", progress)
        report.finish()

        stored = ", ".join(f"{count} {arrival}" for arrival, count in arrivals.items()) or "none"
        closing = (
            f"Orders found: {stored}. Dry run: nothing was stored."
            if options["dry_run"]
            else f"Stored orders: {stored}."
        )
        (self.stdout if options["format"] == "table" else self.stderr).write(
            "\n".join(["", *summary.sentences(), f"Reader: {reader.name}. {closing}", ""])
        )
        if rejected:
            raise CommandError(f"Files or orders rejected: {rejected}. The rest were checked.{_advice(unread, intake)}")

    def _progress(self, *, streaming: bool) -> Progress:
        errors: Any = self.stderr
        return Progress(
            TextColumn("Checking"),
            BarColumn(),
            TextColumn("{task.fields[orders]} orders"),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not errors.isatty() or (streaming and self.stdout.isatty()),
        )

    def _tell(self, message: object, progress: Progress) -> None:
        if progress.disable:
            self.stderr.write(one_line(message))
        else:
            progress.console.out(one_line(message), highlight=False)

    def _items(self, options: dict[str, Any], intake: IntakeOptions, progress: Progress) -> Iterator[IntakeItem]:
        files = 0 if progress.disable else sum(1 for _ in find_files(options["paths"]))
        task = progress.add_task("", total=files if files > 1 else None, orders=0)
        if options["unchecked"] or options["open"]:
            yield from stored_drafts(
                open_orders() if options["open"] else OrderState.objects.filter(status=Status.UNCHECKED)
            )
        for items in read_each(find_files(options["paths"]), intake):
            yield from items
            progress.advance(task)


def _advice(unread: set[str], intake: IntakeOptions) -> str:
    files = sort_files(sorted(unread), intake)
    if not (records := sorted({str(path) for path, _ in files.records if path not in files.orders})):
        return ""
    return f" Tables of records are loaded with: {one_line(shlex.join(['coterm', 'load_records', *records]))}"
