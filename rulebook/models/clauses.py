"""What the desk types itself, because no export has it. Either may be loaded before its agreement or order."""

from collections.abc import Iterator
from typing import Any, ClassVar

from django.db import models

from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import Reductions
from rulebook.engine.money import ROUNDINGS
from rulebook.fields import MillionthsField
from rulebook.models.records import NOT_NEGATIVE, PERCENT, REAL_DATES, AgreementRecord, Fault, one_version

EVERY_AGREEMENT = "*"


class Clauses(AgreementRecord):
    """Of one agreement, or the desk's default for EVERY_AGREEMENT. A blank says nothing."""

    KEY = ("agreement",)
    ONE_OF: ClassVar[dict[str, Any]] = {
        "convention": CONVENTIONS,
        "rounding": ROUNDINGS,
        "reductions": [each.value for each in Reductions],
    }

    convention = models.CharField(max_length=100, blank=True)
    rounding = models.CharField(max_length=100, blank=True)
    reductions = models.CharField(max_length=100, blank=True)
    reduction_limit_pct = MillionthsField("reduction limit, percent", null=True, blank=True, validators=PERCENT)
    discount_pct = MillionthsField("discount off list, percent", null=True, blank=True, validators=PERCENT)
    partner_discount_pct = MillionthsField("partner's discount, percent", null=True, blank=True, validators=PERCENT)
    price_book = models.CharField(max_length=200, blank=True)
    tolerance = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE, help_text="An amount, for each line.")

    class Meta(AgreementRecord.Meta):
        verbose_name = verbose_name_plural = "clauses"
        constraints = [one_version("clauses", ["agreement"])]


class ApprovedException(AgreementRecord):
    KEY = ("agreement", "order", "sku")

    order = models.CharField(max_length=100)
    sku = models.CharField("SKU", max_length=100)
    approved_by = models.CharField(max_length=200)
    reference = models.CharField(max_length=200)
    approved_on = models.DateField(null=True, blank=True, validators=REAL_DATES)
    unit_price = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE, help_text="For one price period.")
    discount_pct = MillionthsField("discount off list, percent", null=True, blank=True, validators=PERCENT)
    charged_from = models.DateField(null=True, blank=True, validators=REAL_DATES, help_text="Earlier days are free.")
    ends_on = models.DateField(null=True, blank=True, validators=REAL_DATES, help_text="Stands for the term's end.")
    max_quantity = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE)

    class Meta(AgreementRecord.Meta):
        verbose_name = "exception"
        constraints = [one_version("exception", ["agreement", "order", "sku"])]

    def faults(self) -> Iterator[Fault]:
        if self.agreement == EVERY_AGREEMENT:
            yield Fault(self, "agreement", "An exception is for one agreement.")
        if self.unit_price is not None and self.discount_pct is not None:
            yield Fault(self, "discount_pct", "Give a price or a discount, not both.")
        if not self.withdrawn and {self.unit_price, self.discount_pct, self.charged_from, self.ends_on} == {None}:
            yield Fault(
                self, "unit_price", "Give what was approved: unit_price, discount_pct, charged_from or ends_on."
            )
