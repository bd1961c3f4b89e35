"""What people did about a check. `orders.review` writes these, but for marks and carried disputes."""

from django.db import models
from django.db.models import Q

from orders.models.checks import Check
from orders.models.revisions import Revision
from rulebook.models import StampedEvidence


class SignOff(StampedEvidence):
    """A person reviewed this one check. It is not approval of the order."""

    order_check = models.OneToOneField(Check, models.PROTECT, related_name="sign_off")
    agrees = models.BooleanField()
    comment = models.TextField(blank=True)
    in_bulk = models.BooleanField(default=False)

    class Meta(StampedEvidence.Meta):
        verbose_name = "sign-off"
        constraints = [models.CheckConstraint(condition=Q(agrees=True) | ~Q(comment=""), name="disagreement_says_why")]


class Closure(StampedEvidence):
    """A held check, closed as "cannot be checked" or, with a conclusion, as checked by hand. It is never a PASS."""

    class Conclusion(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"

    order_check = models.OneToOneField(Check, models.PROTECT, related_name="closure")
    reason = models.TextField()
    conclusion = models.TextField(null=True, choices=Conclusion)

    class Meta(StampedEvidence.Meta):
        constraints = [models.CheckConstraint(condition=~Q(reason=""), name="closure_says_why")]


class DisputeStep(StampedEvidence):
    """A new check with the same result gets a copy of the last step, in the check's own event."""

    class Stage(models.TextChoices):
        RETURNED = "returned"
        CONTESTED = "contested"
        RESOLVED = "resolved"

    order_check = models.ForeignKey(Check, models.PROTECT, related_name="dispute_steps")
    stage = models.TextField(choices=Stage)
    reference = models.TextField(blank=True)  # a ticket or thread outside Coterm
    comment = models.TextField(blank=True)

    class Meta(StampedEvidence.Meta):
        ordering = ["id"]


class Mark(StampedEvidence):
    """A doubt about a reviewed check, which keeps its sign-off or closure. The latest for each cause counts."""

    order_check = models.ForeignKey(Check, models.PROTECT, related_name="marks")
    cause = models.TextField()
    detail = models.TextField(blank=True)  # blank lifts the mark


class Comment(StampedEvidence):
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="comments")
    text = models.TextField()


class Assignment(StampedEvidence):
    """The latest one for an order counts, whichever revision it was made on."""

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="assignments")
    assignee = models.TextField(blank=True)  # a username, or blank for nobody
