"""The answer key: what a right check says about one line."""

from collections.abc import Iterator
from typing import Any, ClassVar

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from rulebook.engine.facts import Kind
from rulebook.engine.rules import AGREEMENT_TERMS, Verdict
from rulebook.fields import MillionthsField, neighbours_by
from rulebook.models.records import REAL_DATES, Fault, Record, one_version


class GoldLabel(Record):
    class Provenance(models.TextChoices):
        PLANTED = "planted", "Planted by the generator"
        REVIEW = "review", "A signed-off review"
        SUPPLIED = "supplied", "Supplied with the corpus"

    KEY = ("order", "line")
    SUBJECT = "labels"
    ONE_OF: ClassVar[dict[str, Any]] = {"addon_kind": tuple(Kind), "verdict": tuple(Verdict)}

    order = models.CharField(max_length=100)
    line = models.PositiveIntegerField(validators=[MaxValueValidator(10**6)])
    corpus = models.CharField(max_length=100, default="default", db_index=True)
    addon_kind = models.CharField("kind", max_length=20)
    effective_start = models.DateField(null=True, blank=True, validators=REAL_DATES, help_text="Blank if undated.")
    verdict = models.CharField(max_length=40)
    amount_at_issue = MillionthsField(help_text="Signed, in the order's currency: an undercharge is negative.")
    citation = models.TextField(blank=True, help_text="The line's own row. Blank for a line that ties.")
    family = models.CharField(max_length=100, blank=True, help_text="The kind of case, for breaking scores down.")
    needs_reading = models.BooleanField(default=False, help_text="Only the narrative settles this line.")
    provenance = models.CharField(max_length=20, choices=Provenance, default=Provenance.SUPPLIED)

    get_next_by_effective_start, get_previous_by_effective_start = neighbours_by("effective_start")

    class Meta(Record.Meta):
        constraints = [
            one_version("label", ["order", "line"]),
            models.CheckConstraint(condition=Q(addon_kind__in=list(map(str, Kind))), name="label_known_kind"),
            models.CheckConstraint(condition=Q(verdict__in=list(map(str, Verdict))), name="label_known_verdict"),
            models.CheckConstraint(
                condition=~Q(verdict=str(Verdict.TIES)) | Q(amount_at_issue=0), name="label_ties_at_zero"
            ),
        ]

    @property
    def term(self) -> str:
        """The agreement term that the verdict rests on."""
        return AGREEMENT_TERMS[Verdict(self.verdict)]

    def faults(self) -> Iterator[Fault]:
        if self.verdict == Verdict.TIES and self.amount_at_issue:
            yield Fault(self, "amount_at_issue", "A line that ties has nothing at issue.")
        if self.verdict == Verdict.TIES and self.citation:
            yield Fault(self, "citation", "A line that ties cites no row.")
