"""The vendor's records. A change is a new version, and a withdrawal is a version marked as withdrawn."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from pydantic import TypeAdapter, ValidationError

from rulebook.engine import facts
from rulebook.engine.conventions import CONVENTIONS, DEFAULT_PRICE_PERIOD_MONTHS
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Charge
from rulebook.engine.identifiers import number_key
from rulebook.engine.money import COTERM_ROUNDING, DEFAULT_CURRENCY, MINOR_PLACES, ROUNDINGS
from rulebook.fields import JSONTextField, MillionthsField
from rulebook.models.trail import StampedEvidence

REAL_DATES = [MinValueValidator(EARLIEST_DATE), MaxValueValidator(LATEST_DATE)]
PERCENT = [MinValueValidator(0), MaxValueValidator(100)]
NOT_NEGATIVE = [MinValueValidator(0)]
MONTHS = [MinValueValidator(1), MaxValueValidator(facts.MAX_PRICE_PERIOD)]
CHARGES = [charge.value for charge in Charge]
HOLDINGS = TypeAdapter(list[facts.Entitlement])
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
    KEPT_IF_OMITTED: ClassVar[tuple[str, ...]] = ()  # by a fixture, whose object is otherwise the whole record

    unstated: Collection[str] = ()  # of a record to store: the fields that keep their stored values

    version = models.PositiveIntegerField(editable=False)
    withdrawn = models.BooleanField(default=False)

    class Meta(StampedEvidence.Meta):
        abstract = True

    def __str__(self) -> str:
        key = " / ".join(str(each) for each in self.natural_key() if each not in (None, ""))
        return f"{self._meta.verbose_name} {key}"

    @classmethod
    def from_fixture(cls, fields: Mapping[str, Any]) -> Self:
        record = cls(**fields)
        record.unstated = [name for name in cls.KEPT_IF_OMITTED if name not in fields]
        return record

    def fill_unstated(self, stored: "Record | None") -> None:
        for name in self.unstated if stored and not stored.withdrawn else ():
            setattr(self, name, getattr(stored, name))

    def natural_key(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.KEY)

    def identity(self) -> tuple[Any, ...]:
        """The natural key as it is compared: SKUs match in any case, and an agreement's orders in any spelling."""
        first, *others = self.KEY
        return getattr(self, first), *(compared(name, getattr(self, name)) for name in others)

    @classmethod
    def content_fields(cls) -> list[str]:
        return [field.name for field in cls._meta.concrete_fields if field.name not in _BOOKKEEPING]

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.content_fields()}

    @classmethod
    def in_force(cls) -> models.QuerySet[Self]:
        later = cls._default_manager.filter(version__gt=OuterRef("version"))
        for name in cls.KEY:
            if cls._meta.get_field(name).null:
                later = later.filter(Exact(_or_earliest(name), _or_earliest(OuterRef(name))))
            else:
                later = later.filter(**{name: OuterRef(name)})
        return cls._default_manager.filter(~Exists(later), withdrawn=False)

    def faults(self) -> Iterator[Fault]:
        """What is wrong between this record's own fields, each of which is valid alone."""
        yield from ()

    @classmethod
    def faults_among(cls, records: Sequence[Self]) -> Iterator[Fault]:
        """What is wrong between the records in force for one subject."""
        yield from ()


def compared(field: str, value: Any) -> Any:
    return value.casefold() if field == "sku" else number_key(value) if field == "order" else value


def _or_earliest(day: str | OuterRef) -> Coalesce:
    """SQL's NULL equals nothing, not even itself, so a key's blank date is compared as this."""
    return Coalesce(day, Value(date.min), output_field=models.DateField())


def one_version(model_name: str, key: Sequence[str], optional_date: str = "") -> models.UniqueConstraint:
    if optional_date:
        return models.UniqueConstraint(*key, _or_earliest(optional_date), "version", name=f"{model_name}_one_version")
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
    KEPT_IF_OMITTED = (
        *("customer", "region", "currency", "convention", "rounding"),
        *("price_period_months", "evergreen", "price_book"),
    )

    customer = models.CharField(max_length=200, blank=True)
    region = models.CharField(max_length=200, blank=True)
    currency = models.CharField(max_length=20, default=DEFAULT_CURRENCY)
    convention = models.CharField(max_length=100, blank=True, help_text="If blank, the clauses give it.")
    rounding = models.CharField(max_length=100, blank=True, default=COTERM_ROUNDING)
    price_period_months = models.PositiveSmallIntegerField(default=DEFAULT_PRICE_PERIOD_MONTHS, validators=MONTHS)
    # A column added after 0.1.0 is NULL when unset, so that the digests of stored rows stay as they are.
    evergreen = models.BooleanField(null=True, blank=True)
    price_book = models.CharField(max_length=200, null=True, blank=True)

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("subscription", ["agreement"]),
            _rule("subscription_known_convention", Q(convention__in=["", *sorted(CONVENTIONS)])),
            _rule("subscription_known_rounding", Q(rounding__in=["", *sorted(ROUNDINGS)])),
            _rule("subscription_price_period", Q(price_period_months__gte=1)),
        ]

    def fill_unstated(self, stored: Record | None) -> None:
        if "rounding" in self.unstated:
            self.rounding = ""  # so that the desk's default clauses apply, before the rulebook's own rounding
        super().fill_unstated(stored)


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
    discount_pct = MillionthsField("discount off list, percent", null=True, blank=True, validators=PERCENT)

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("schedule", ["agreement", "effective_from"]),
            _rule("schedule_discount_is_percent", Q(discount_pct__gte=0, discount_pct__lte=100)),
        ]


class Price(AgreementRecord):
    KEY = ("agreement", "effective_from", "sku", "price_from")
    REFERS_TO = (PriceSchedule,)
    ONE_OF: ClassVar[dict[str, Any]] = {"charge": CHARGES}

    effective_from = models.DateField(validators=REAL_DATES)
    sku = models.CharField("SKU", max_length=100)
    item = models.CharField(max_length=200, blank=True)
    protected_price = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE)
    list_price = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE)
    price_from = models.DateField(null=True, blank=True, validators=REAL_DATES, help_text="Set on a ramp's step.")
    charge = models.CharField(max_length=100, null=True, blank=True)
    price_period_months = models.PositiveSmallIntegerField(null=True, blank=True, validators=MONTHS)

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("price", ["agreement", "effective_from", "sku"], "price_from"),
            _rule("price_protected_not_negative", Q(protected_price__gte=0)),
            _rule("price_list_not_negative", Q(list_price__gte=0)),
        ]

    def faults(self) -> Iterator[Fault]:
        if self.protected_price is None and self.list_price is None and not (self.charge or self.price_period_months):
            yield Fault(self, "list_price", "Give a protected price, a list price or both.")


class Entitlement(AgreementRecord):
    KEY = ("agreement", "sku", "start")
    REFERS_TO = (Subscription,)

    sku = models.CharField("SKU", max_length=100)
    start = models.DateField(validators=REAL_DATES)
    end = models.DateField(null=True, blank=True, validators=REAL_DATES)
    quantity = MillionthsField(null=True, blank=True, help_text="Negative for a removal.")
    unit_price = MillionthsField(null=True, blank=True, validators=NOT_NEGATIVE, help_text="For one price period.")
    discount_pct = MillionthsField("discount, percent", null=True, blank=True, validators=PERCENT)
    partner_discount_pct = MillionthsField("partner's discount, percent", null=True, blank=True, validators=PERCENT)
    parts = JSONTextField(null=True, blank=True, help_text="An export's own rows, which stand for the fields above.")

    class Meta(AgreementRecord.Meta):
        constraints = [
            one_version("entitlement", ["agreement", "sku", "start"]),
            _rule("entitlement_ends_after_start", Q(end__gte=F("start"))),
        ]

    def faults(self) -> Iterator[Fault]:
        if self.end and self.end < self.start:
            yield Fault(self, "end", f"The entitlement ends on {self.end}, before it starts on {self.start}.")
        try:
            if self.parts is not None and not HOLDINGS.validate_python(self.parts):
                yield Fault(self, "parts", "Give at least one holding.")
        except ValidationError as invalid:
            error = invalid.errors()[0]
            where = "".join(f"{name}: " for name in error["loc"] if isinstance(name, str))
            yield Fault(self, "parts", f"These are not holdings: {where}{error['msg']}.")


def holdings_in(row: Any) -> list[facts.Entitlement]:
    """Of an Entitlement, or of a named row of its values."""
    if row.parts:
        return HOLDINGS.validate_python(row.parts)
    figures = row.quantity, row.unit_price, row.discount_pct, row.partner_discount_pct
    return [facts.Entitlement(row.sku, row.start, row.end, *figures)]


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
