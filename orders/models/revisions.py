"""An order as it was submitted. A changed order is a new revision."""

import re
from collections.abc import Iterable

from django.db import models
from django.db.models import Q

from orders.models.codec import PRINTED_RECORD
from rulebook.engine import facts
from rulebook.fields import JSONTextField, PrintedDecimalField, neighbours_by
from rulebook.models import Evidence, StampedEvidence

_FORM_HEADING = re.compile(r"order\s+header", re.IGNORECASE)


def is_form(source_name: str, source_text: str) -> bool:
    """Whether a source is an order form. Anything else is an export: a table, a fixture, the API or a sync."""
    name = source_name.lower()
    return name.endswith((".pdf", ".docx")) or (name.endswith(".txt") and bool(_FORM_HEADING.search(source_text)))


def is_named_as_a_form(source_name: str) -> bool:
    return source_name.lower().endswith((".pdf", ".docx", ".txt"))


def order_subject(number: str) -> str:
    """How the trail names an order."""
    return f"order:{number}"


class Revision(StampedEvidence):
    order = models.TextField()
    number = models.PositiveIntegerField("revision")
    agreement = models.TextField()
    order_date = models.DateField()
    customer = models.TextField(blank=True)
    vendor = models.TextField(blank=True)
    region = models.TextField(blank=True)
    raised_by = models.TextField(blank=True)
    sales_notes = models.TextField(blank=True)
    printed_total = PrintedDecimalField(null=True)
    printed_record = models.TextField(blank=True)
    disagreements = JSONTextField(null=True)
    content_digest = models.TextField()
    source_name = models.TextField()
    source_text = models.TextField()
    source_digest = models.TextField()
    order_type = models.TextField(null=True)
    unaccounted = JSONTextField(null=True)
    scanned = models.BooleanField(null=True)
    set_aside = JSONTextField(null=True)  # pairs of a part of the source that is no line, and why it is harmless
    page_marks = JSONTextField(null=True)  # where each line is on the form's pages, as `intake.drafts.Mark` says

    known_lines_key: str | None = None  # no column: `state.identities.lines_key` keeps its result here

    class Meta(StampedEvidence.Meta):
        constraints = [
            models.UniqueConstraint(fields=["order", "number"], name="revision_numbered_once"),
            models.CheckConstraint(condition=Q(number__gte=1) & ~Q(order=""), name="revision_is_named"),
        ]

    def __str__(self) -> str:
        return f"{self.order}, revision {self.number}"

    @property
    def is_form(self) -> bool:
        return is_form(self.source_name, self.source_text)

    def as_facts(self, lines: Iterable["Line"] | None = None) -> facts.Order:
        return facts.Order(
            number=self.order,
            agreement=self.agreement,
            order_date=self.order_date,
            lines=tuple(line.as_facts() for line in (self.lines.all() if lines is None else lines)),
            customer=self.customer,
            vendor=self.vendor,
            region=self.region,
            raised_by=self.raised_by,
            sales_notes=self.sales_notes,
            printed_total=self.printed_total,
            printed=PRINTED_RECORD.load(self.printed_record),
            disagreements=tuple(self.disagreements or ()),
            order_type=self.order_type or "",
            unaccounted=tuple(self.unaccounted or ()),
            scanned=bool(self.scanned),
        )


class Line(Evidence):
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="lines")
    number = models.PositiveIntegerField()  # as printed, so it may repeat
    sku = models.TextField("SKU")
    item = models.TextField(blank=True)
    coded_type = models.TextField(blank=True)
    quantity = PrintedDecimalField()
    unit_price = PrintedDecimalField(null=True)
    service_start = models.DateField(null=True)
    coterm_end = models.DateField(null=True)
    factor = PrintedDecimalField(null=True)
    extended = PrintedDecimalField()
    currency = models.TextField(blank=True)
    narrative = models.TextField(blank=True)
    citation = models.TextField()
    source_row = models.PositiveIntegerField()
    prorated_unit_price = PrintedDecimalField(null=True)
    price_period_months = models.PositiveSmallIntegerField(null=True)
    prior_quantity = PrintedDecimalField(null=True)
    bundled = models.BooleanField(null=True)
    charge = models.TextField(null=True)
    group = models.TextField(null=True)
    unsure = models.TextField(null=True)

    get_next_by_service_start, get_previous_by_service_start = neighbours_by("service_start")
    get_next_by_coterm_end, get_previous_by_coterm_end = neighbours_by("coterm_end")

    class Meta(Evidence.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"line {self.number}"

    def as_facts(self) -> facts.Line:
        return facts.Line(**{name: getattr(self, name) for name in facts.LINE_FIELDS})


class Correction(StampedEvidence):
    """A reviewer's reading of one line. For each point, the latest correction that sets it counts."""

    line = models.ForeignKey(Line, models.PROTECT, related_name="corrections")
    kind = models.TextField(null=True, choices=[(kind.value, kind.value) for kind in facts.Kind])
    effective_start = models.DateField(null=True)
    reason = models.TextField()

    class Meta(StampedEvidence.Meta):
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=(Q(kind__isnull=False) | Q(effective_start__isnull=False)) & ~Q(reason=""),
                name="correction_says_what_and_why",
            )
        ]
