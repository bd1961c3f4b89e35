"""Recognizers as proposed, and what leads decided about them."""

from functools import cached_property
from typing import Any

from django.db import models
from django.utils.module_loading import import_string

from rulebook.fields import JSONTextField
from rulebook.models import StampedEvidence


class Proposal(StampedEvidence):
    shape = models.TextField()
    version = models.PositiveIntegerField()  # counts the shape's proposals
    digest = models.TextField()  # of the exemplars
    exemplars = models.TextField()  # as JSONL
    cues_json = models.TextField()
    author = models.TextField()  # a username, even when a command recorded it
    replay = JSONTextField()

    class Meta(StampedEvidence.Meta):
        verbose_name = "recognizer"
        constraints = [models.UniqueConstraint(fields=["shape", "version"], name="proposal_numbered_once")]

    def __str__(self) -> str:
        return f"{self.shape} v{self.version}"

    @cached_property
    def recognizer(self) -> Any:
        """For templates, and programs written against 0.1.0. Code calls `recognizer_of`."""
        return import_string("orders.reading.recognizers.stored.recognizer_of")(self)

    @property
    def standing(self) -> str:
        decisions = list(self.decisions.all())
        return decisions[-1].action if decisions else "proposed"


class Ratification(StampedEvidence):
    """One decision on a proposal. The latest of all says which recognizers are in force."""

    class Action(models.TextChoices):
        RATIFIED = "ratified"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        REPLACED = "replaced"

    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="decisions")
    action = models.TextField(choices=Action)
    reason = models.TextField()
    replay = JSONTextField(null=True)  # run again at the moment of ratifying
    members = JSONTextField()  # the proposals in force afterwards, by id, in the order that they apply
    recognizer_set = models.TextField(blank=True)  # their name, which each check records

    class Meta(StampedEvidence.Meta):
        verbose_name = "recognizer decision"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.proposal} {self.action}"

    def proposals(self) -> list[Proposal]:
        by_id = Proposal.objects.in_bulk(self.members)
        return [by_id[member] for member in self.members]
