"""Every record that bears on one agreement, in whatever spelling it was stored."""

from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from rulebook import models
from rulebook.engine import facts
from rulebook.engine.identifiers import name_key, number_key
from rulebook.engine.money import COTERM_ROUNDING
from rulebook.lookup import price_books_for, subscriptions_of
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.models.records import AgreementRecord, holdings_in
from rulebook.shared_records import shared_records

R = TypeVar("R", bound=AgreementRecord)


class AgreementRecords:
    """Prices are those that an order dated `day` would be checked against."""

    def __init__(self, number: str, day: date) -> None:
        self._shared, self.day = shared_records(), day
        self.subscription = subscriptions_of([number], self._shared).get(number)
        self.number: str = self.subscription.agreement if self.subscription else number

    @cached_property
    def _spellings(self) -> set[str]:
        """Clauses and exceptions may have been loaded before their agreement."""
        names = models.Clauses.objects.values_list("agreement").union(
            models.ApprovedException.objects.values_list("agreement")
        )
        return {self.number, *(name for (name,) in names if number_key(name) == number_key(self.number))}

    def _own(self, model: type[R]) -> list[R]:
        return list(model.in_force().filter(agreement=self.number).order_by(*model.KEY))

    @cached_property
    def terms(self) -> list[models.Term]:
        return self._own(models.Term)

    @cached_property
    def holdings(self) -> list[facts.Entitlement]:
        return [each for row in self._own(models.Entitlement) for each in holdings_in(row)]

    @cached_property
    def provisioning(self) -> list[models.Provisioning]:
        return self._own(models.Provisioning)

    @cached_property
    def exceptions(self) -> list[models.ApprovedException]:
        return list(models.ApprovedException.in_force().filter(agreement__in=self._spellings).order_by("order", "sku"))

    @property
    def clauses(self) -> list[tuple[str, Any, str]]:
        """Each one that is on record: its name, its value and where it comes from, ranked as a check ranks them."""
        sources = {
            "its clauses": self._shared.clauses_of(self.number)[0],
            "its subscription": self.subscription,
            "its schedule": self.schedule,
            "the desk's default": self._shared.clauses_of()[0],
            "the rulebook": facts.Clauses(rounding=COTERM_ROUNDING),
        }
        found = []
        for field in models.Clauses._meta.concrete_fields:
            if hasattr(facts.Clauses(), field.name):
                stated = ((getattr(record, field.name, None), source) for source, record in sources.items())
                found += [(str(field.verbose_name), *each) for each in stated if each[0] not in (None, "")][:1]
        return found

    @cached_property
    def schedules(self) -> list[models.PriceSchedule]:
        return self._own(models.PriceSchedule)

    @property
    def schedule(self) -> models.PriceSchedule | None:
        begun = [each for each in self.schedules if each.effective_from <= self.day]
        return begun[-1] if begun else next(iter(self.schedules), None)

    @cached_property
    def prices(self) -> list[models.Price]:
        since = self.schedule and self.schedule.effective_from
        return [each for each in self._own(models.Price) if each.effective_from == since]

    @cached_property
    def price_books(self) -> tuple[str, ...]:
        if not (row := self.subscription):
            return ()
        by_schedule = self.schedule.price_book if self.schedule else ""
        return price_books_for(self.number, row.currency, self._shared, row.price_book, by_schedule)

    @cached_property
    def products(self) -> list[facts.Product]:
        """None if several price books could apply."""
        if not self.subscription or len(self.price_books) != 1:
            return []
        return self._shared.products(self.price_books[0], self.subscription.currency, self.day)

    @property
    def _contracted(self) -> list[Any]:
        return self._shared.contracted.get(name_key(self.subscription.customer), []) if self.subscription else []

    @property
    def contracted_prices(self) -> list[Any]:
        currencies = ("", self.subscription and self.subscription.currency)
        in_force = {
            row.sku.casefold(): row  # the latest to begin
            for row in sorted(self._contracted, key=lambda row: row.effective_from or date.min)
            if row.currency in currencies
            and (row.effective_from or self.day) <= self.day <= (row.expires_on or self.day)
        }
        return list(in_force.values())

    @property
    def subjects(self) -> set[str]:
        """How the trail names these records."""
        names = {
            models.Subscription.SUBJECT: {*self._spellings, EVERY_AGREEMENT},
            models.PriceBookEntry.SUBJECT: set(self.price_books),
            models.Tier.SUBJECT: {product.tiers.name for product in self.products if product.tiers},
            models.ContractedPrice.SUBJECT: {row.customer for row in self._contracted},
            "limits": {"house"},
        }
        return {f"{kind}:{name}" for kind, some in names.items() for name in some}
