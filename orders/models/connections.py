"""What Coterm keeps about other systems: API tokens, how far a sync has come, and notices still to be sent.

These rows change, so they are outside the chain. What an auditor needs of them is in the trail as events.
"""

from django.db import models
from django.utils import timezone

from rulebook.fields import JSONTextField


class ApiToken(models.Model):
    name = models.TextField(unique=True)  # never reused, since the trail names a token by it
    role = models.TextField()  # a group's name
    digest = models.TextField(unique=True)  # SHA-256 of the token, which is not kept
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        """How the trail names the token. No username can hold a colon."""
        return f"token:{self.name}"


class SyncState(models.Model):
    source = models.TextField(primary_key=True)
    org = models.TextField(blank=True)  # the address that the marks belong to
    marks = JSONTextField(default=dict)  # how far each feed is stored, in which currency, and without which fields
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)  # null while a sync runs, and after one was killed
    succeeded_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)
    new_checks = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()


class SyncedGroup(models.Model):
    """Rows of the source that are always pulled together, such as one quote's lines."""

    SOURCE, QUOTES = "Salesforce", "quotes"  # as an order names its source, and the feed of orders

    feed = models.TextField()
    key = models.TextField()  # the source's id
    name = models.TextField(blank=True)  # ours: an order's or an agreement's number
    rows = models.PositiveIntegerField(null=True)  # 0 once the source no longer has it; null until it is stored
    problem = models.TextField(blank=True)
    seller_email = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["feed", "key"], name="group_synced_once")]
        indexes = [
            models.Index(fields=["name", "feed"], name="group_by_name"),
            models.Index(fields=["feed"], condition=~models.Q(problem=""), name="group_with_problem"),
        ]


class NoticeCursor(models.Model):
    """How far one topic has followed the trail."""

    topic = models.TextField(primary_key=True)
    seq = models.BigIntegerField()
    moved_at = models.DateTimeField()

    class Meta:
        default_permissions = ()


class WaitingNotice(models.Model):
    """One notice for one channel and recipient. It is deleted once the channel has taken it."""

    channel = models.TextField()  # "email", or a chat's keyed digest: never its URL, which holds a secret
    recipient = models.TextField(blank=True)
    subject = models.TextField()
    body = models.TextField()
    link = models.TextField(blank=True)
    return_seq = models.BigIntegerField(null=True)  # for a seller's note, the event that returned the order
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
