from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.jobs.dispatch import due_ids, run_here
from orders.jobs.queue import make_due
from orders.models import Job
from rulebook.errors import CotermError


class Command(BaseCommand):
    help = "Does the jobs that are due, in this process. With workers, the sweep sees to them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--retry", action="store_true", help="Also do those that are postponed or given up.")

    def handle(self, *args: Any, retry: bool = False, **options: Any) -> None:
        if retry:
            make_due(Job.objects.all())
        ids = due_ids()
        try:
            run_here(ids)
        except CotermError as error:
            raise CommandError(error) from None
        left = Counter(job.state for job in Job.objects.only("due_at", "holder").iterator())
        described = ", ".join(f"{count} {state}" for state, count in left.items()) or "none"
        self.stdout.write(f"Jobs that were due: {len(ids)}. Jobs left: {described}.")
