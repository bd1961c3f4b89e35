"""Corrections that reviewers have promoted to exemplars."""

from functools import cached_property

from django.db import models
from django.db.models import Exists, OuterRef, Q

from evaluations.teaching.exemplars import Exemplar, Point
from orders.models import Correction
from rulebook.models import StampedEvidence


class PromotedExemplar(StampedEvidence):
    correction = models.ForeignKey(Correction, models.PROTECT, related_name="+")
    point = models.TextField()
    shape = models.TextField()
    row_json = models.TextField()

    class Meta(StampedEvidence.Meta):
        verbose_name = "exemplar"

    def __str__(self) -> str:
        return f"exemplar {self.id} of {self.shape}"

    @cached_property
    def exemplar(self) -> Exemplar:
        return Exemplar.model_validate_json(self.row_json)

    @classmethod
    def current(cls) -> models.QuerySet["PromotedExemplar"]:
        """For each point of a line, the latest, unless that point has been corrected again since."""
        later = cls.objects.filter(
            correction__line=OuterRef("correction__line"), point=OuterRef("point"), id__gt=OuterRef("id")
        )
        newer = Correction.objects.filter(line=OuterRef("correction__line"), id__gt=OuterRef("correction"))
        overtaken = Q(Exists(newer.exclude(kind=None)), point=Point.KIND) | Q(
            Exists(newer.exclude(effective_start=None)), point=Point.START
        )
        return cls.objects.filter(~Exists(later), ~overtaken).select_related("correction").order_by("id")
