from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.importing.corpus.fixtures import InvalidCorpus, load_fixtures
from orders.importing.receiving import Arrival
from orders.support.plain_text import refusal
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    """Replaces Django's, which would skip validation, overwrite rows and leave nothing in the trail."""

    help = "Loads the vendor's records, orders and gold labels by natural key: all, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("fixtures", nargs="+", metavar="FILE", help='a .json or .jsonl fixture, or "sample"')
        parser.add_argument("--dry-run", action="store_true", help="validate and count, but store nothing")
        parser.add_argument("--make-current", action="store_true", help="make each order given the current revision")
        parser.add_argument("--database", choices=["default"], help="accepted as in Django; there is one database")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            records, orders = load_fixtures(
                options["fixtures"],
                actor=command_actor(),
                dry_run=options["dry_run"],
                make_current=options["make_current"],
            )
        except InvalidCorpus as invalid:
            raise CommandError(refusal("Nothing was loaded.", invalid.problems)) from None
        if not options["verbosity"]:
            return
        for sentence in (*records.account, *records.unmatched):
            self.stdout.write(sentence)
        new, revised = orders[Arrival.NEW], orders[Arrival.REVISED] + orders[Arrival.RESTORED]
        others = {"ignored": orders[Arrival.SUPERSEDED]}
        others["second sources"] = orders[Arrival.SECOND_SOURCE] + orders[Arrival.SOURCES_DIFFER]
        unchanged = orders.total() - new - revised - sum(others.values())
        more = "".join(f", {count} {what}" for what, count in others.items() if count)
        self.stdout.write(f"Records: {records}. Orders: {new} new, {revised} revised, {unchanged} unchanged{more}.")
        if options["dry_run"]:
            self.stdout.write("Dry run: nothing was stored.")
        elif new or revised:
            self.stdout.write("Check the orders with `check_orders --unchecked`.")
