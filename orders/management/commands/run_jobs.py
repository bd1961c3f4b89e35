from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from orders.jobs.dispatch import due_ids, run_here
from orders.models import Job
from orders.reading.base import ReaderUnavailable


class Command(BaseCommand):
    help = "Does the model calls and rechecks that are due, in this process. With workers, the sweep sees to them."

    def handle(self, *args: Any, **options: Any) -> None:
        ids = due_ids()
        try:
            run_here(ids)
        except ReaderUnavailable as error:
            raise CommandError(error) from None
        left = Counter(job.state for job in Job.objects.only("due_at", "holder").iterator())
        described = ", ".join(f"{count} {state}" for state, count in left.items()) or "none"
        self.stdout.write(f"Jobs that were due: {len(ids)}. Jobs left: {described}.")
