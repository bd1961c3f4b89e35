"""The records that are not found by an agreement's exact name. Each table is read once, until any record changes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from rulebook import models
from rulebook.engine import facts
from rulebook.engine.identifiers import name_key, number_key
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.models.price_books import COUNTS_ORDER, GRADUATED
from rulebook.models.records import compared
from rulebook.trail.actions import RECORDS_CHANGED

F = TypeVar("F", facts.Clauses, facts.ApprovedException)
_NO_CLAUSES = facts.Clauses(), ""


class SharedRecords:
    @cached_property
    def spellings(self) -> dict[str, str]:
        """The first stored spelling of each agreement in force, by its number_key."""
        names = models.Subscription.in_force().order_by("-id").values_list("agreement", flat=True)
        return {number_key(name): name for name in names}

    @cached_property
    def customers(self) -> set[str]:
        return set(map(name_key, models.Subscription.in_force().values_list("customer", flat=True)))

    @cached_property
    def provisioned(self) -> dict[str, list[str]]:
        """By number_key, the spellings that have provisioning. Version 0.1.0 could store several of one agreement."""
        by_key = defaultdict(list)
        for name in models.Provisioning.objects.order_by("agreement").values_list("agreement", flat=True).distinct():
            by_key[number_key(name)].append(name)
        return dict(by_key)

    @cached_property
    def _clauses(self) -> dict[str, tuple[facts.Clauses, str]]:
        rows = _by_subject(models.Clauses, number_key)
        return {key: (_as_fact(facts.Clauses, row), row.price_book) for key, (row,) in rows.items()}

    def clauses_of(self, agreement: str = EVERY_AGREEMENT) -> tuple[facts.Clauses, str]:
        """With the price book that they name."""
        return self._clauses.get(number_key(agreement)) or _NO_CLAUSES

    @cached_property
    def _exceptions(self) -> dict[tuple[str, str], list[facts.ApprovedException]]:
        found = defaultdict(list)
        for agreement, rows in _by_subject(models.ApprovedException, number_key).items():
            for row in rows:
                found[agreement, number_key(row.order)].append(_as_fact(facts.ApprovedException, row))
        return dict(found)

    def exceptions_for(self, order: facts.Order) -> tuple[facts.ApprovedException, ...]:
        if not self._exceptions:
            return ()
        return tuple(self._exceptions.get((number_key(order.agreement), number_key(order.number)), ()))

    @cached_property
    def contracted(self) -> dict[str, list[Any]]:
        """Rows by the customer's name_key, earliest first."""
        return _by_subject(models.ContractedPrice, name_key)

    @cached_property
    def _entries(self) -> dict[str, list[Any]]:
        return _by_subject(models.PriceBookEntry, name_key)

    @cached_property
    def books(self) -> dict[str, str]:
        """Each price book's name, by its name_key."""
        return {key: rows[0].price_book for key, rows in self._entries.items()}

    @cached_property
    def books_by_currency(self) -> dict[str, tuple[str, ...]]:
        pairs = {(row.currency, self.books[key]) for key, rows in self._entries.items() for row in rows}
        return {currency: tuple(sorted(name for each, name in pairs if each == currency)) for currency, _ in pairs}

    @cached_property
    def _products(self) -> dict[tuple[str, str, str], list[tuple[date, facts.Product]]]:
        tiers = {key: _tiers(rows) for key, rows in _by_subject(models.Tier, name_key).items()}
        found = defaultdict(list)
        for book, rows in self._entries.items():
            for row in rows:
                product = facts.Product(
                    *(row.sku, row.list_price, row.item, row.description, row.charge),
                    *(row.price_period_months, row.percent, None, row.unsupported),
                )
                if name := row.tier_schedule:
                    product = replace(product, tiers=tiers.get(name_key(name)) or facts.Tiers(name, ()))
                found[book, row.currency, row.sku.casefold()].append((row.effective_from or date.min, product))
        return dict(found)

    def product(self, book: str, currency: str, sku: str, day: date) -> facts.Product | None:
        dated = self._products.get((name_key(book), currency, sku.casefold()), ())
        return next((product for since, product in reversed(dated) if since <= day), None)

    def products(self, book: str, currency: str, day: date) -> list[facts.Product]:
        """All that a price book has in force on that day."""
        skus = [sku for *where, sku in self._products if where == [name_key(book), currency]]
        return [product for sku in skus if (product := self.product(book, currency, sku, day))]


def shared_records() -> SharedRecords:
    changes = models.Event.objects.filter(action=RECORDS_CHANGED).order_by("-seq")
    # The seal and not the number, which a transaction that is rolled back leaves to be used again.
    return _as_of(changes.values_list("mac", flat=True).first())


@lru_cache(maxsize=1)
def _as_of(last_change: str | None) -> SharedRecords:
    return SharedRecords()


def _by_subject(model: type[models.Record], key_of: Callable[[str], str]) -> dict[str, list[Any]]:
    """The rows in force, as named tuples in key order. Of two spellings of one key, the one loaded last counts."""
    first, *others = model.KEY
    latest: dict[tuple[Any, ...], Any] = {}
    for row in model._default_manager.order_by("id").values_list(*model.content_fields(), named=True):
        values = (getattr(row, name) for name in others)
        key = (date.min if value is None else compared(name, value) for name, value in zip(others, values, strict=True))
        latest[key_of(getattr(row, first)), *key] = row
    found = defaultdict(list)
    for identity in sorted(latest):
        if not latest[identity].withdrawn:
            found[identity[0]].append(latest[identity])
    return dict(found)


def _as_fact(kind: type[F], row: Any) -> F:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})


def _tiers(rows: list[Any]) -> facts.Tiers:
    return facts.Tiers(
        rows[0].tier_schedule,
        tuple(facts.Tier(row.from_quantity, row.discount_pct, row.unsupported) for row in rows),
        graduated=any(row.mode == GRADUATED for row in rows),
        counts_holding=all(row.counts != COUNTS_ORDER for row in rows),
        is_mode_assumed=not any(row.mode for row in rows),
    )
