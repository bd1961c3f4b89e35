"""The files that orders came in, and later sources of an order that made no revision."""

from django.db import models
from pydantic import TypeAdapter

from orders.models.revisions import Revision, is_form, is_named_as_a_form
from rulebook.engine.facts import Order
from rulebook.fields import JSONTextField
from rulebook.models import Evidence, StampedEvidence

ORDER = TypeAdapter(Order)


class Original(Evidence):
    """A file that is kept. The trail covers its digest, and so its bytes."""

    digest = models.TextField(unique=True)  # SHA-256, as in `source_digest`
    size = models.BigIntegerField()


class OriginalPart(models.Model):
    """A file's bytes, in order of id. They are in parts so that no file is ever in memory whole."""

    id = models.BigIntegerField(primary_key=True)
    digest = models.TextField()
    data = models.BinaryField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["digest", "id"], name="part_by_original")]


class LaterSource(StampedEvidence):
    """A source that named a stored order, and was set beside it instead of revising it."""

    class Role(models.TextChoices):
        FORM = "form"  # of an order that came in an export
        EXPORT = "export"  # of an order that came as a form
        CLASH = "clash"  # other content under the same number, which holds `revision`

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="later_sources")  # current on its arrival
    order = models.TextField(db_index=True)
    role = models.TextField(choices=Role)
    order_json = models.TextField()
    content_digest = models.TextField()
    telling_words = JSONTextField(null=True)  # its narratives and notes that may move a start or change a kind
    statements = JSONTextField(null=True)  # by line number, the kind, the start or the doubt that was read in them
    source_name = models.TextField()
    source_text = models.TextField()
    source_digest = models.TextField()
    page_marks = JSONTextField(null=True)

    class Meta(StampedEvidence.Meta):
        ordering = ["id"]

    @property
    def is_form(self) -> bool:
        """A copy that could not be read has no text to tell by."""
        return is_form(self.source_name, self.source_text) or (
            is_named_as_a_form(self.source_name) and not self.as_facts().lines
        )

    def as_facts(self) -> Order:
        return ORDER.validate_json(self.order_json)


class OrderKey(models.Model):
    """An index of orders by their number in any spelling, and by their lines. It follows from the revisions."""

    id = models.BigIntegerField(primary_key=True)  # of the revision since which the order has had these lines
    number = models.TextField()
    key = models.TextField()
    lines_digest = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["key"], name="order_by_key"),
            models.Index(fields=["lines_digest", "id"], name="order_by_lines"),
        ]
