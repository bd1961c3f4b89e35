"""The vendor's records. A change is a new version, and a withdrawal is a version marked as withdrawn."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q

from rulebook.engine.conventions import CONVENTIONS, DEFAULT_PRICE_PERIOD_MONTHS
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE
from rulebook.engine.money import COTERM_ROUNDING, DEFAULT_CURRENCY, MINOR_PLACES, ROUNDINGS
from rulebook.fields import MillionthsField
from rulebook.models.trail import StampedEvidence

REAL_DATES = [MinValueValidator(EARLIEST_DATE), MaxValueValidator(LATEST_DATE)]
_BOOKKEEPING = {"id", "event_seq", "recorded_at", "recorded_by", "version"}


class Fault(NamedTuple):
    record: "Record"
    field: str
    message: str


class Record(StampedEvidence):
    """Anything that `loaddata` keeps by natural key."""

    KEY: ClassVar[tuple[str, ...]]  # the first field groups records into one event, and names its subject
    SUBJECT: ClassVar[str] = "agreement"
    REFERS_TO: ClassVar[tuple[type["Record"], ...]] = ()  # each by the leading fields of KEY
    ONE_OF: ClassVar[dict[str, Any]] = {}  # fields whose values grow with the engine, so not `choices`

    version = models.PositiveIntegerField(editable=False)
    withdrawn = models.BooleanField(default=False)

    class Meta(StampedEvidence.Meta):
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {' / '.join(map(str, self.natural_key()))}"

    def natural_key(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.KEY)

    def identity(self) -> tuple[Any, ...]:
        """The natural key as it is compared: the engine matches SKUs in any case."""
        return tuple(self.sku.casefold() if name == "sku" else getattr(self, name) for name in self.KEY)  # type: ignore[attr-defined]

    @classmethod
    def content_fields(cls) -> list[str]:
        return [field.name for field in cls._meta.concrete_fields if field.name not in _BOOKKEEPING]

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.content_fields()}

    @classmethod
    def in_force(cls) -> models.QuerySet[Self]:
        later = cls._default_manager.filter(version__gt=OuterRef("version"), **{k: OuterRef(k) for k in cls.KEY})
        return cls._default_manager.filter(~Exists(later), withdrawn=False)

    def faults(self) -> Iterator[Fault]:
        """What is wrong between this record's own fields, each of which is valid alone."""
        yield from ()

    @classmethod
    def faults_among(cls, records: Sequence[Self]) -> Iterator[Fault]:
        """What is wrong between the records in force for one subject."""
        yield from ()


def one_version(model_name: str, key: Sequence[str]) -> models.UniqueConstraint:
    return models.UniqueConstraint(fields=[*key, "version"], name=f"{model_name}_one_version")


def _rule(name: str, condition: Q) -> models.CheckConstraint:
    return models.CheckConstraint(condition=condition, name=name)


class AgreementRecord(Record):
    agreement = models.CharField(max_length=100)

    class Meta(Record.Meta):
        abstract = True


class Subscription(AgreementRecord):
    KEY = ("agreement",)
    ONE_OF: ClassVar[dict[str, Mapping[str, Any]]] = {
        "convention": CONVENTIONS,
        "rounding": ROUNDINGS,
        "currency": MINOR_PLACES,
    }

    customer = models.CharField(max_length=200, blank=True)
    region = models.CharField(max_length=200, blank=True)
    currency = models.CharField(max_length=20, default=DEFAULT_CURRENCY)
    convention = models.CharField(max_length=100)
    rounding = models.CharField(max_length=100, default=COTERM_ROUNDING)
    price_period_months = models.PositiveSmallIntegerField(
        default=DEFAULT_PRICE_PERIOD_MONTHS, validators=[MinValueValidator(1), MaxValueValidator(120)]
    )

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("subscription", ["agreement"]),
            _rule("subscription_known_convention", Q(convention__in=sorted(CONVENTIONS))),
            _rule("subscription_known_rounding", Q(rounding__in=sorted(ROUNDINGS))),
            _rule("subscription_price_period", Q(price_period_months__gte=1)),
        ]


class Term(AgreementRecord):
    KEY = ("agreement", "start")
    REFERS_TO = (Subscription,)

    start = models.DateField(validators=REAL_DATES)
    end = models.DateField(validators=REAL_DATES, help_text="The last day of the term.")
    stated_length = models.CharField(max_length=200, blank=True)

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("term", ["agreement", "start"]),
            _rule("term_ends_after_start", Q(end__gte=F("start"))),
        ]

    def faults(self) -> Iterator[Fault]:
        if self.end < self.start:
            yield Fault(self, "end", f"The term ends on {self.end}, before it starts on {self.start}.")

    @classmethod
    def faults_among(cls, records: Sequence[Self]) -> Iterator[Fault]:
        for earlier, later in pairwise(sorted(records, key=lambda term: term.start)):
            if later.start <= earlier.end:
                new, field, other = (later, "start", earlier) if later.id is None else (earlier, "end", later)
                yield Fault(new, field, f"The term overlaps the term {other.start} to {other.end}.")


class PriceSchedule(AgreementRecord):
    KEY = ("agreement", "effective_from")
    REFERS_TO = (Subscription,)

    effective_from = models.DateField(validators=REAL_DATES, help_text="In force until the next schedule.")
    price_book = models.CharField(max_length=200, blank=True)
    discount_pct = MillionthsField(
        "discount off list, percent", validators=[MinValueValidator(0), MaxValueValidator(100)]
    )

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("schedule", ["agreement", "effective_from"]),
            _rule("schedule_discount_is_percent", Q(discount_pct__gte=0, discount_pct__lte=100)),
        ]


class Price(AgreementRecord):
    KEY = ("agreement", "effective_from", "sku")
    REFERS_TO = (PriceSchedule,)

    effective_from = models.DateField(validators=REAL_DATES)
    sku = models.CharField("SKU", max_length=100)
    item = models.CharField(max_length=200, blank=True)
    protected_price = MillionthsField(null=True, blank=True, validators=[MinValueValidator(0)])
    list_price = MillionthsField(null=True, blank=True, validators=[MinValueValidator(0)])

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("price", ["agreement", "effective_from", "sku"]),
            _rule("price_protected_not_negative", Q(protected_price__gte=0)),
            _rule("price_list_not_negative", Q(list_price__gte=0)),
        ]

    def faults(self) -> Iterator[Fault]:
        if self.protected_price is None and self.list_price is None:
            yield Fault(self, "list_price", "Give a protected price, a list price or both.")


class Entitlement(AgreementRecord):
    KEY = ("agreement", "sku", "start")
    REFERS_TO = (Subscription,)

    sku = models.CharField("SKU", max_length=100)
    start = models.DateField(validators=REAL_DATES)
    end = models.DateField(null=True, blank=True, validators=REAL_DATES)

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("entitlement", ["agreement", "sku", "start"]),
            _rule("entitlement_ends_after_start", Q(end__gte=F("start"))),
        ]

    def faults(self) -> Iterator[Fault]:
        if self.end and self.end < self.start:
            yield Fault(self, "end", f"The entitlement ends on {self.end}, before it starts on {self.start}.")


class Provisioning(AgreementRecord):
    KEY = ("agreement", "order", "sku", "line")
    REFERS_TO = (Subscription,)

    order = models.CharField(max_length=100)
    sku = models.CharField("SKU", max_length=100)
    line = models.PositiveIntegerField(
        default=0, validators=[MaxValueValidator(10**6)], help_text="0 is every line of the order with this SKU."
    )
    available_on = models.DateField(validators=REAL_DATES)

    class Meta(AgreementRecord.Meta):
        verbose_name = "provisioning date"
        constraints = [one_version("provisioning", ["agreement", "order", "sku", "line"])]
