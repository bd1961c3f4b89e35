"""The trail's own tables, and the base of every table that it covers."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NoReturn, Self, TypeVar

from django.db import models
from django.db.models.base import ModelState

from rulebook.fields import JSONTextField
from rulebook.trail.actions import worded
from rulebook.trail.errors import TrailError

M = TypeVar("M", bound=models.Model)


def new_row(model: type[M], values: Mapping[str, Any] | Iterable[tuple[str, Any]] = ()) -> M:
    """As `model(**values)`, by column. Django's constructor is several times as slow."""
    row = model.__new__(model)
    row.__dict__ = _defaults(model).copy()
    row.__dict__.update(values, _state=ModelState())
    return row


@cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    return {field.attname: field.get_default() for field in model._meta.concrete_fields}


class Evidence(models.Model):
    """A row that is written once, by `trail.chain.append`, and covered by the event that wrote it.

    A digest covers each column by name and skips NULLs. So a column added to a released table must
    be nullable with no default, and no column may be renamed or hold a float.
    """

    id = models.BigIntegerField(primary_key=True, editable=False)
    event_seq = models.BigIntegerField(db_index=True, editable=False)

    class Meta:
        abstract = True
        default_permissions = ("view",)

    @classmethod
    def part_of(cls, link: str, whole: "Evidence", **values: Any) -> Self:
        """A `new_row` whose `link` points at `whole`."""
        return new_row(cls, values).linked(link, whole)

    def linked(self, link: str, whole: "Evidence") -> Self:
        self.__dict__[f"{link}_id"], self._state.fields_cache = whole.id, {link: whole}
        return self

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TrailError(f"A {self._meta.verbose_name} is evidence: only the trail can write one.")


class StampedEvidence(Evidence):
    """Evidence that repeats its event's time and actor, for lists and pages."""

    recorded_at = models.DateTimeField(editable=False)
    recorded_by = models.TextField(editable=False)

    class Meta(Evidence.Meta):
        abstract = True


class Event(models.Model):
    seq = models.BigIntegerField(primary_key=True)
    format = models.PositiveSmallIntegerField()
    at = models.DateTimeField()
    actor = models.TextField()
    action = models.TextField()  # dotted, such as "order.checked"; worded only for display
    subject = models.TextField(blank=True)  # such as "order:AO-0001" or "agreement:MSA-1"
    data = JSONTextField()
    covers = JSONTextField()  # for each table, the digest of the rows that this event wrote
    mac = models.TextField()

    class Meta:
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["subject", "seq"], name="event_by_subject"),
            models.Index(fields=["action", "seq"], name="event_by_action"),
            models.Index(fields=["actor", "seq"], name="event_by_actor"),
            models.Index(fields=["at", "seq"], name="event_by_time"),
        ]

    def __str__(self) -> str:
        return f"event {self.seq}"

    @property
    def what(self) -> str:
        return worded(self.action, self.data)


class Head(models.Model):
    """The one row that names the last event. Every writing transaction locks it first."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    seq = models.BigIntegerField(default=0)
    mac = models.TextField(default="", blank=True)
    seal = models.TextField(default="", blank=True)  # keyed, so the head cannot be wound back to an earlier event

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_head")]


class Verification(models.Model):
    """When the trail was last verified. It is outside the chain, so that verifying leaves the head alone."""

    at = models.DateTimeField(auto_now_add=True)
    intact = models.BooleanField()
    events = models.BigIntegerField()
    head = models.TextField(blank=True)
    problem = models.TextField(blank=True)

    class Meta:
        default_permissions = ("view",)
        get_latest_by = "id"
