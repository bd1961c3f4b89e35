from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.connectors.salesforce.client import SyncFailed, configured_org
from orders.connectors.salesforce.status import SALESFORCE
from orders.connectors.salesforce.syncing import sync
from orders.intake.drafts import Notice, Rejection
from orders.reporting.findings import REPORTS, Summary
from orders.support.plain_text import one_line
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = (
        "Pulls records and quotes, and prints the orders that got a new check. "
        "Exits 1 if the sync failed or anything was rejected."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", choices=[SALESFORCE])
        parser.add_argument(
            "--since",
            metavar="DATE",
            help="pull again what changed from this day on; a first sync leaves out older quotes",
        )
        parser.add_argument("--format", choices=list(REPORTS), default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            since = date.fromisoformat(str(options["since"])) if options["since"] else None
        except ValueError:
            raise CommandError(f'--since must be a date like 2026-01-31, not "{options["since"]}".') from None
        self.stdout.ending, self.stderr.style_func = "", None
        out: Any = self.stdout
        report, summary, rejected = REPORTS[options["format"]](out), Summary(), 0
        try:
            configured_org()  # a desk that has no org has no failed sync to record
            for outcome in sync(actor=command_actor(), since=since):
                if isinstance(outcome, Rejection | Notice):
                    rejected += isinstance(outcome, Rejection)
                    self.stderr.write(one_line(f"Rejected {outcome}" if isinstance(outcome, Rejection) else outcome))
                else:
                    report.add(outcome)
                    summary.add(outcome)
        except SyncFailed as error:
            raise CommandError(f"The sync failed. {error}") from None
        finally:
            report.finish()
        closing = list(summary.sentences()) if summary.results else ["No order got a new check."]
        (self.stdout if options["format"] == "table" else self.stderr).write("\n".join([*closing, ""]))
        if rejected:
            raise CommandError(f"Quotes or records rejected: {rejected}. The rest were synced.")
