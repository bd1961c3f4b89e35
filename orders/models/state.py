"""Where each order stands now. It is mutable and outside the chain: all of it follows from the evidence."""

from django.db import models

from orders.models.checks import Check
from orders.models.review import Closure, DisputeStep
from orders.models.revisions import Revision
from rulebook.engine.rules import FAILURES, Verdict
from rulebook.fields import PrintedDecimalField


class Status(models.TextChoices):
    UNCHECKED = "unchecked"
    OPEN = "open"
    HELD = "held"
    RETURNED = "returned"
    CONTESTED = "contested"
    RESOLVED = "resolved"
    SIGNED = "signed"
    CLOSED = "closed", "Cannot be checked"
    BY_HAND = "by-hand", "Checked by hand"


# Nobody has to act on these. An order with the seller may be signed off too: `outcome` says whether it is.
FINISHED = (Status.SIGNED, Status.CLOSED, Status.BY_HAND)
TO_REVIEW = (Status.OPEN, Status.HELD, Status.RESOLVED)
WITH_SELLER = (Status.RETURNED, Status.CONTESTED)

VERDICT_BITS = {verdict: failure.bit for verdict, failure in FAILURES.items()}


class Outcome(models.TextChoices):
    AGREED = "agreed"
    DISAGREED = "disagreed"
    CLOSED = "closed"


class Disposition(models.TextChoices):
    """What the review has made of an order. Each order has exactly one."""

    AWAITING = "awaiting", "Awaiting review"
    CONFIRMED = "confirmed", "Confirmed"
    DISMISSED = "dismissed", "Dismissed"
    PUT_RIGHT = "put-right", "Put right by a revision"
    PASS = "pass", "PASS"
    PASS_DOUBTED = "pass-doubted", "PASS, and the reviewer disagreed"
    HELD = "held", "Held, with no finding"
    RIGHT_BY_HAND = "right-by-hand", "Checked by hand, found right"
    WRONG_BY_HAND = "wrong-by-hand", "Checked by hand, found wrong"
    NOT_CHECKABLE = "not-checkable", "Cannot be checked"
    UNCHECKED = "unchecked", "Unchecked"


FINDINGS = (Disposition.AWAITING, Disposition.CONFIRMED, Disposition.DISMISSED, Disposition.PUT_RIGHT)
# Findings that nobody has dismissed, put right or closed.
STANDING_FINDINGS = (Disposition.AWAITING, Disposition.CONFIRMED)


class OrderState(models.Model):
    """Written only by `orders.state.saving`, inside `trail.chain.writing`."""

    number = models.TextField("order", unique=True)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    current_check = models.ForeignKey(Check, models.PROTECT, null=True, related_name="+")
    status = models.TextField(choices=Status)
    assignee = models.TextField(blank=True)  # a username
    outcome = models.TextField(choices=Outcome, blank=True)  # of the current check's review
    dispute = models.TextField(choices=DisputeStep.Stage, blank=True)  # over the current check
    corrected = models.BooleanField(default=False)  # the current revision has a correction
    conclusion = models.TextField(choices=Closure.Conclusion, blank=True, default="")  # of a check by hand
    marked = models.BooleanField(default=False)  # the current check has a mark
    disposition = models.TextField(choices=Disposition, default="")  # blank on an earlier release's row
    # The last check of the first earlier revision whose finding stood when it was revised.
    earlier_finding = models.ForeignKey(Check, models.PROTECT, null=True, related_name="+", db_index=False)

    # Copies from the revision and the check, for lists.
    agreement = models.TextField()
    customer = models.TextField(blank=True)
    raised_by = models.TextField(blank=True)
    seller = models.TextField(blank=True, default="")  # the person in `raised_by`
    order_date = models.DateField()
    received_at = models.DateTimeField()
    recommendation = models.TextField(blank=True)
    held = models.BooleanField(default=False)
    currency = models.TextField(blank=True)
    at_issue = models.BigIntegerField(default=0)
    overcharged = models.BigIntegerField(default=0)
    undercharged = models.BigIntegerField(default=0)
    in_full = models.BigIntegerField(default=0)
    gross = models.BigIntegerField(default=0)  # the last three without their signs, so that errors do not cancel
    verdict_bits = models.IntegerField(default=0)
    note_codes = models.TextField(blank=True, default="")  # of the check and its lines, each between spaces
    words = models.TextField(blank=True)  # what a search can find, each after a space

    class Meta:
        verbose_name = "order"
        default_permissions = ("view",)
        permissions = [
            ("import_orders", "Can upload order files"),
            ("review_orders", "Can correct readings, comment and sign off"),
            ("lead_desk", "Can assign others' work and ratify recognizers"),
            ("export_pack", "Can export the auditor's pack"),
        ]
        indexes = [
            models.Index(fields=["agreement"], name="order_by_agreement"),
            models.Index(fields=["gross", "id"], name="order_by_money"),
            models.Index(fields=["received_at", "id"], name="order_by_age"),
            models.Index(fields=["order_date", "id"], name="order_by_date"),
            models.Index(fields=["status", "gross", "id"], name="order_by_status_and_money"),
            models.Index(fields=["status", "received_at", "id"], name="order_by_status_and_age"),
            models.Index(fields=["verdict_bits", "gross", "id"], name="order_by_verdicts"),
            models.Index(fields=["assignee", "status", "gross", "id"], name="order_by_assignee"),
            models.Index(fields=["gross", "id"], condition=models.Q(outcome="disagreed"), name="order_disagreed"),
            models.Index(fields=["gross", "id"], condition=models.Q(dispute="resolved"), name="order_resolved"),
            models.Index(fields=["gross", "id"], condition=models.Q(corrected=True), name="order_corrected"),
            models.Index(fields=["gross", "id"], condition=models.Q(marked=True), name="order_marked"),
            models.Index(fields=["gross", "id"], condition=models.Q(held=True), name="order_held"),
            models.Index(fields=["disposition", "gross", "id"], name="order_by_disposition"),
            models.Index(fields=["seller", "gross", "id"], name="order_by_seller"),
            models.Index(fields=["customer", "gross", "id"], name="order_by_customer"),
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def holds(self) -> list[str]:
        return [code for code in self.note_codes.split() if code.startswith("held-")]

    @property
    def passes_on_printed_record(self) -> bool:
        return self.recommendation == "PASS" and " printed-record-used " in self.note_codes

    @property
    def failing_verdicts(self) -> list[Verdict]:
        return [verdict for verdict, bit in VERDICT_BITS.items() if self.verdict_bits & bit]


class Tally(models.Model):
    """Running totals over the states, so that the home page need not read them all."""

    chart = models.TextField()
    key = models.TextField(blank=True)
    part = models.TextField(blank=True)
    orders = models.BigIntegerField()
    # Minor units as text, since a sum may outgrow 64 bits.
    overcharged = PrintedDecimalField()
    undercharged = PrintedDecimalField()
    in_full = PrintedDecimalField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["chart", "key", "part"], name="tally_kept_once")]
        indexes = [models.Index(fields=["chart", "orders"], name="tally_by_size")]


class SearchWord(models.Model):
    """An index of the words of an order's number, agreement and seller, that works alike on both databases."""

    id = models.BigIntegerField(primary_key=True)
    word = models.TextField()
    number = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["word", "number"], name="search_by_word", opclasses=["text_pattern_ops"] * 2)]
