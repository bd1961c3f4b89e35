"""A check keeps everything that it used, so that it can be replayed. Only `orders.checking.checks` makes one."""

from django.db import models
from django.db.models import Q

from orders.models.codec import CORRECTION, NARRATIVE_READING, NOTES, STORED_RECORD
from orders.models.revisions import Line, Revision
from rulebook.engine import readings
from rulebook.engine.facts import Kind, StoredRecord
from rulebook.engine.findings import LineFinding, OrderFinding, Recommendation
from rulebook.engine.notes import Note
from rulebook.engine.rules import Verdict
from rulebook.fields import neighbours_by
from rulebook.models import Evidence, StampedEvidence


class Check(StampedEvidence):
    class Cause(models.TextChoices):
        IMPORT = "import"
        CORRECTION = "correction"
        RECHECK = "recheck"
        RECORD_CHANGE = "record-change"
        MODEL_REPLY = "model-reply"

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="checks")
    cause = models.TextField(choices=Cause)
    reader = models.TextField()
    reader_version = models.TextField()
    recognizer_set = models.TextField(blank=True)
    rulebook_version = models.TextField()
    record_json = models.TextField(blank=True)
    inputs_digest = models.TextField()
    recommendation = models.TextField(null=True)
    held = models.BooleanField()
    currency = models.TextField()
    # In minor units, over the lines that are not held. The net is the sum of the other three.
    at_issue = models.BigIntegerField()
    overcharged = models.BigIntegerField()
    undercharged = models.BigIntegerField()
    in_full = models.BigIntegerField()
    notes_json = models.TextField(blank=True)

    class Meta(StampedEvidence.Meta):
        constraints = [
            models.CheckConstraint(
                condition=Q(recommendation__isnull=True, held=True)
                | Q(recommendation__isnull=False, recommendation__exact=Recommendation.REPRICE.value)
                | Q(
                    recommendation__isnull=False,
                    recommendation__exact=Recommendation.PASS.value,
                    held=False,
                    at_issue=0,
                ),
                name="check_held_is_never_pass",
            ),
            models.CheckConstraint(
                condition=Q(at_issue=models.F("overcharged") + models.F("undercharged") + models.F("in_full")),
                name="check_totals_add_up",
            ),
        ]

    def __str__(self) -> str:
        return f"check {self.id}"

    @property
    def stored_record(self) -> StoredRecord:
        return STORED_RECORD.load(self.record_json)

    @property
    def notes(self) -> tuple[Note, ...]:
        return NOTES.load(self.notes_json)

    def as_finding(self) -> OrderFinding:
        """For many checks, select "revision" and prefetch "lines__line" first."""
        lines = tuple(each.as_finding() for each in self.lines.all())
        return OrderFinding(self.revision.order, self.currency, lines, self.notes)


class LineCheck(Evidence):
    order_check = models.ForeignKey(Check, models.PROTECT, related_name="lines")
    line = models.ForeignKey(Line, models.PROTECT, related_name="checks")
    reading_json = models.TextField(blank=True)
    correction_json = models.TextField(blank=True)
    kind = models.TextField(null=True)
    kind_source = models.TextField()
    effective_start = models.DateField(null=True)
    start_source = models.TextField()
    verdict = models.TextField(null=True)  # null when held
    at_issue = models.BigIntegerField(null=True)
    notes_json = models.TextField(blank=True)

    get_next_by_effective_start, get_previous_by_effective_start = neighbours_by("effective_start")

    class Meta(Evidence.Meta):
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(verdict__isnull=True, at_issue__isnull=True)
                | Q(verdict__isnull=False, verdict__in=[each.value for each in Verdict], at_issue__isnull=False),
                name="line_has_verdict_and_amount_or_neither",
            ),
            models.CheckConstraint(
                condition=~Q(verdict=Verdict.TIES.value) | Q(at_issue=0), name="line_that_ties_has_no_gap"
            ),
        ]

    @property
    def narrative_reading(self) -> readings.NarrativeReading:
        return NARRATIVE_READING.load(self.reading_json)

    @property
    def correction(self) -> readings.Correction:
        return CORRECTION.load(self.correction_json)

    @property
    def notes(self) -> tuple[Note, ...]:
        return NOTES.load(self.notes_json)

    def as_finding(self) -> LineFinding:
        return LineFinding(
            self.line.as_facts(),
            Kind(self.kind) if self.kind else None,
            readings.Source(self.kind_source),
            self.effective_start,
            readings.Source(self.start_source),
            Verdict(self.verdict) if self.verdict else None,
            self.at_issue,
            self.notes,
        )
