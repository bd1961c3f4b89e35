"""Work still to be done. A row is written with its cause, and deleted with its result."""

from django.db import models
from django.utils import timezone

from orders.models.revisions import Revision


class Job(models.Model):
    """Written only by `orders.jobs`, inside `trail.chain.writing`."""

    class Kind(models.TextChoices):
        READ = "read", "Read an order with a model"
        RECHECK = "recheck", "Recheck after a change of record"

    class State(models.TextChoices):
        DUE = "due"
        RUNNING = "running"
        POSTPONED = "postponed"
        GIVEN_UP = "given up"

    key = models.TextField(unique=True)  # the same work is never queued twice
    kind = models.TextField(choices=Kind)
    revision = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+")
    reader = models.TextField(blank=True)
    reader_version = models.TextField(blank=True)
    agreement = models.TextField(blank=True)
    actor = models.TextField("asked by")
    created_at = models.DateTimeField(default=timezone.now)
    # When it may next be claimed: with a holder, that is the end of the lease. Null once it is given up.
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    holder = models.TextField(blank=True)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"job {self.id}"

    @property
    def state(self) -> State:
        if self.due_at is None:
            return Job.State.GIVEN_UP
        if self.due_at <= timezone.now():
            return Job.State.DUE
        return Job.State.RUNNING if self.holder else Job.State.POSTPONED
