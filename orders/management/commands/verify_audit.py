from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.auditing.verifying import NotAHead, verify_audit
from orders.support.plain_text import one_line
from rulebook.trail.verify import TrailBroken


class Command(BaseCommand):
    help = "Checks the hash chain, the rows and files that it covers, the order list and triggers. Exits 1 on a break."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--head", metavar="HASH", help="a head printed earlier, which the trail must still hold")

    def handle(self, *args: Any, **options: Any) -> None:
        earlier_head = (options["head"] or "").strip().lower()
        if options["head"] is not None and not earlier_head:
            raise CommandError("--head is blank. Pass a head that this command printed earlier.")
        try:
            audit = verify_audit(earlier_head=earlier_head)
        except NotAHead as error:
            raise CommandError(f"{error} Nothing was verified.") from None
        except TrailBroken as broken:
            raise CommandError(f"The trail is broken. {one_line(broken)}") from None
        self.stdout.write(f"The trail is intact: {audit.orders} orders, {audit.events} events.\nHead: {audit.head}")
