"""Calls to a model, and which models have earned trust."""

from django.conf import settings
from django.db import models
from django.utils.crypto import constant_time_compare, salted_hmac

from rulebook.fields import JSONTextField, MillionthsField
from rulebook.models import StampedEvidence


class ModelCall(models.Model):
    """One attempt. It is outside the chain, because a dry run must record what it buys and may write no event."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        UNUSABLE = "unusable"  # complete, but without a sound answer for every line
        CUT_OFF = "cut-off"
        REFUSED = "refused"
        TRANSIENT_ERROR = "transient-error"
        FINAL_ERROR = "final-error"

    COMPLETE = (Outcome.ANSWERED, Outcome.UNUSABLE)
    BOUGHT = (*COMPLETE, Outcome.CUT_OFF, Outcome.REFUSED)

    at = models.DateTimeField(db_index=True)
    order = models.TextField(db_index=True)  # the first to need it: identical requests share a call
    digest = models.TextField(db_index=True)  # of the endpoint and the request
    endpoint = models.TextField()
    model = models.TextField()
    served_model = models.TextField(blank=True)  # as the reply names it
    prompt_version = models.TextField()
    part_sizes = JSONTextField()  # pairs of a part's id and its characters
    request = models.TextField()
    outcome = models.TextField(choices=Outcome)
    problem = models.TextField(blank=True)  # a fixed phrase of ours
    status = models.PositiveSmallIntegerField("HTTP status", null=True)
    request_id = models.TextField("provider's request id", blank=True)
    retry_at = models.DateTimeField(null=True)
    reply = models.TextField(blank=True)  # unscreened: show it only through `reading.model.screening`
    # Null where the provider did not say. The input includes the cached and written tokens.
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    cached_tokens = models.PositiveIntegerField(null=True)
    cache_write_tokens = models.PositiveIntegerField(null=True)
    latency_ms = models.PositiveIntegerField("latency (ms)")
    cost = MillionthsField(null=True)  # in the rate card's currency; null without one
    withheld = models.PositiveIntegerField("sentences withheld", default=0)
    seal = models.TextField()

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"call {self.id}"

    def expected_seal(self) -> str:
        sealed = f"{self.digest}\n{self.outcome}\n{self.reply}"
        return salted_hmac("model-call", sealed, settings.COTERM_TRAIL_KEY, algorithm="sha256").hexdigest()

    @property
    def is_intact(self) -> bool:
        """A reply that was altered in the database must never become a reading."""
        return constant_time_compare(self.seal, self.expected_seal())


class SharedCall(models.Model):
    """An order that used the call of another order, whose request was the same."""

    call = models.ForeignKey(ModelCall, models.CASCADE, related_name="shares")
    order = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["order", "call"], name="call_shared_once")]


class CallClaim(models.Model):
    """A request that is out now, so that no other worker buys it too."""

    digest = models.TextField(primary_key=True)
    holder = models.TextField()
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()


class DailyCalls(models.Model):
    day = models.DateField(primary_key=True)
    calls = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "daily calls"
        default_permissions = ("view",)

    def __str__(self) -> str:
        return str(self.day)


class ModelApproval(StampedEvidence):
    """Whether an evaluation of this model and prompt met the desk's thresholds. The latest one counts."""

    model = models.TextField()
    prompt_version = models.TextField()
    met_thresholds = models.BooleanField()
    figures = JSONTextField()

    def __str__(self) -> str:
        return f"{self.model}, prompt {self.prompt_version}"
