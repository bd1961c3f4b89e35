"""Prices that belong to no one agreement: price books, their tiers, and each customer's contracted prices."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

from django.core.validators import MaxValueValidator
from django.db import models

from rulebook.engine.facts import Charge
from rulebook.engine.money import MINOR_PLACES
from rulebook.fields import MillionthsField
from rulebook.models.records import CHARGES, MONTHS, NOT_NEGATIVE, PERCENT, REAL_DATES, Fault, Record, one_version

VOLUME, GRADUATED = "volume", "graduated"
COUNTS_HOLDING, COUNTS_ORDER = "holding", "order"
EVERY_SKU = "*"
_UNSUPPORTED = "A way of pricing that the rulebook does not know. It holds the lines that need this row."


class PriceBookEntry(Record):
    KEY = ("price_book", "sku", "currency", "effective_from")
    SUBJECT = "price-book"
    ONE_OF: ClassVar[dict[str, Any]] = {"currency": MINOR_PLACES, "charge": CHARGES}

    price_book = models.CharField(max_length=200)
    sku = models.CharField("SKU", max_length=100)
    currency = models.CharField(max_length=20)
    effective_from = models.DateField(null=True, blank=True, validators=REAL_DATES)
    list_price = MillionthsField(validators=NOT_NEGATIVE)
    item = models.CharField(max_length=255, blank=True)
    description = models.TextField(blank=True)
    charge = models.CharField(max_length=100, blank=True, help_text="If blank, recurring.")
    price_period_months = models.PositiveSmallIntegerField(null=True, blank=True, validators=MONTHS)
    percent = MillionthsField(null=True, blank=True, validators=PERCENT)
    tier_schedule = models.CharField(max_length=200, blank=True)
    unsupported = models.CharField(max_length=200, blank=True, help_text=_UNSUPPORTED)

    class Meta(Record.Meta):
        verbose_name_plural = "price book entries"
        constraints = [one_version("price_book_entry", ["price_book", "sku", "currency"], "effective_from")]

    def faults(self) -> Iterator[Fault]:
        if self.percent and self.charge != Charge.PERCENT_OF_TOTAL and "charge" not in self.unstated:
            yield Fault(self, "percent", f"Only a charge of {Charge.PERCENT_OF_TOTAL} takes a percent.")


class Tier(Record):
    KEY = ("tier_schedule", "from_quantity")
    SUBJECT = "tiers"
    ONE_OF: ClassVar[dict[str, Any]] = {"mode": (VOLUME, GRADUATED), "counts": (COUNTS_HOLDING, COUNTS_ORDER)}

    tier_schedule = models.CharField(max_length=200)
    from_quantity = models.PositiveBigIntegerField(validators=[MaxValueValidator(10**15)])
    discount_pct = MillionthsField("discount, percent", validators=PERCENT)
    mode = models.CharField(max_length=100, blank=True, help_text="If blank on every tier, volume.")
    counts = models.CharField(max_length=100, blank=True, help_text="If blank on every tier, holding.")
    unsupported = models.CharField(max_length=200, blank=True, help_text=_UNSUPPORTED)

    class Meta(Record.Meta):
        constraints = [one_version("tier", ["tier_schedule", "from_quantity"])]

    @classmethod
    def faults_among(cls, records: Sequence[Self]) -> Iterator[Fault]:
        for name in cls.ONE_OF:
            stating = sorted((each for each in records if getattr(each, name)), key=lambda each: each.id is None)
            if len({getattr(each, name) for each in stating}) > 1:
                yield Fault(stating[-1], name, f"The tiers of one schedule must all have the same {name}.")


class ContractedPrice(Record):
    """From the CRM, where it belongs to the customer's account and so to all its agreements."""

    KEY = ("customer", "sku", "currency", "effective_from")
    SUBJECT = "customer"
    ONE_OF: ClassVar[dict[str, Any]] = {"currency": MINOR_PLACES}

    customer = models.CharField(max_length=200)
    sku = models.CharField("SKU", max_length=100)
    currency = models.CharField(max_length=20, blank=True, help_text="If blank, the agreement's.")
    effective_from = models.DateField(null=True, blank=True, validators=REAL_DATES)
    expires_on = models.DateField(null=True, blank=True, validators=REAL_DATES, help_text="Its last day.")
    unit_price = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE, help_text="For one price period.")
    discount_pct = MillionthsField("discount off list, percent", null=True, blank=True, validators=PERCENT)
    unsupported = models.CharField(max_length=200, blank=True, help_text=_UNSUPPORTED)

    class Meta(Record.Meta):
        constraints = [one_version("contracted_price", ["customer", "sku", "currency"], "effective_from")]

    def faults(self) -> Iterator[Fault]:
        if (self.unit_price is None) == (self.discount_pct is None) and not (self.unsupported or self.withdrawn):
            yield Fault(self, "unit_price", "Give either a price or a discount.")
        if self.sku == EVERY_SKU and not self.unsupported:
            yield Fault(self, "sku", "Name one SKU. A discount on all of them belongs in the clauses.")
        if self.effective_from and self.expires_on and self.expires_on < self.effective_from:
            yield Fault(self, "expires_on", f"The price expires on {self.expires_on}, before {self.effective_from}.")
