from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from orders.models import WaitingNotice
from orders.notifying.channels import channels
from orders.notifying.delivering import delivery_problems, start_delivering
from orders.notifying.following import queue_notices


class Command(BaseCommand):
    help = "Sends the notices that are due. `serve` and the scheduler do so by themselves. Exits 1 if any is stuck."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--now", action="store_true", help="wait neither for an import to end nor for a retry")
        parser.add_argument("--discard", metavar="CHANNEL", help="give up what waits for a channel that doctor names")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["discard"] is not None:
            self._discard(options["discard"])
            return
        if not channels():
            self.stdout.write("Nothing is sent until COTERM_EMAIL_URL or COTERM_CHAT_URLS is set.")
            return
        queue_notices(at_once=options["now"])
        if options["now"]:
            WaitingNotice.objects.exclude(problem="").update(due_at=timezone.now())
        sent: list[WaitingNotice] = []
        for thread in start_delivering(sent.append):
            thread.join()
        self.stdout.write(f"Notices sent: {len(sent):,}.")
        if problems := delivery_problems():
            raise CommandError("\n".join(problems))

    def _discard(self, channel: str) -> None:
        waiting = sorted(WaitingNotice.objects.values_list("channel", flat=True).distinct())
        if channel not in (*waiting, *channels()):  # not repeated, since it may be a URL
            hint = f"Notices wait for: {', '.join(waiting)}." if waiting else "No notice is waiting."
            raise CommandError(f"No channel has that name. {hint}")
        discarded, _ = WaitingNotice.objects.filter(channel=channel).delete()
        self.stdout.write(f"Notices discarded: {discarded:,}.")
