"""Where each order stands now. It is mutable and outside the chain: all of it follows from the evidence."""

from django.db import models

from orders.models.checks import Check
from orders.models.revisions import Revision


class Status(models.TextChoices):
    UNCHECKED = "unchecked"
    OPEN = "open"
    HELD = "held"
    RETURNED = "returned"
    CONTESTED = "contested"
    RESOLVED = "resolved"
    SIGNED = "signed"
    CLOSED = "closed", "Cannot be checked"


# A change of record leaves these alone: their check is the one that a person reviewed.
FINISHED = (Status.SIGNED, Status.CLOSED)


class OrderState(models.Model):
    """Written only by `orders.state`, inside `trail.chain.writing`."""

    number = models.TextField("order", unique=True)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    current_check = models.ForeignKey(Check, models.PROTECT, null=True, related_name="+")
    status = models.TextField(choices=Status)
    assignee = models.TextField(blank=True)  # a username

    # Copies from the revision and the check, for lists.
    agreement = models.TextField()
    customer = models.TextField(blank=True)
    raised_by = models.TextField(blank=True)
    order_date = models.DateField()
    received_at = models.DateTimeField()
    recommendation = models.TextField(blank=True)
    held = models.BooleanField(default=False)
    currency = models.TextField(blank=True)
    at_issue = models.BigIntegerField(default=0)
    overcharged = models.BigIntegerField(default=0)
    undercharged = models.BigIntegerField(default=0)
    in_full = models.BigIntegerField(default=0)

    class Meta:
        verbose_name = "order"
        default_permissions = ("view",)
        permissions = [
            ("import_orders", "Can upload order files"),
            ("review_orders", "Can correct readings, comment and sign off"),
            ("lead_desk", "Can assign others' work and ratify recognizers"),
            ("export_pack", "Can export the auditor's pack"),
        ]
        indexes = [models.Index(fields=["agreement"], name="order_by_agreement")]

    def __str__(self) -> str:
        return self.number
