"""The desk's house limits. Each load replaces the whole list, and the latest is in force."""

from django.db import models

from rulebook.fields import JSONTextField
from rulebook.models.trail import StampedEvidence


class HouseLimits(StampedEvidence):
    limits = JSONTextField()  # each as written
    source_name = models.TextField("file")
    source_text = models.TextField("file as loaded")

    class Meta(StampedEvidence.Meta):
        verbose_name = verbose_name_plural = "house limits"

    def __str__(self) -> str:
        return f"House limits, load {self.id}"

    @classmethod
    def in_force(cls) -> tuple[str, ...]:
        return tuple(cls.objects.order_by("-id").values_list("limits", flat=True).first() or ())
