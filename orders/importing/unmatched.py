"""Records whose key matches nothing on record: mistyped, or only early. Either way they load, and the load says so."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from orders.models import Line, OrderState
from orders.support.plain_text import one_line
from rulebook import models
from rulebook.engine.identifiers import name_key, number_key
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.records import KEYS_PER_QUERY, StoreReport
from rulebook.shared_records import shared_records

MOST_LISTED = 20
_FOR_AN_ORDER = (models.ApprovedException, models.Provisioning)


class _Order(NamedTuple):
    agreement: str
    skus: set[str]


class _Miss(NamedTuple):
    cause: str
    is_usual: bool = False  # of a sound record too, so it is listed after the likelier slips


def unmatched_in(report: StoreReport) -> list[str]:
    """A sentence for each such record of a load, changed or not. Call it once the load is stored."""
    records = [each for each in (*report.added, *report.changed, *report.unchanged) if not each.withdrawn]
    known = _Known(records)
    missed = [(record, misses) for record in records if (misses := list(known.misses(record)))]
    missed.sort(key=lambda each: all(miss.is_usual for miss in each[1]))
    said = [f"No match for {_name(each)}: {'; '.join(miss.cause for miss in misses)}." for each, misses in missed]
    said = list(dict.fromkeys(map(one_line, said)))
    if (more := len(said) - MOST_LISTED) > 0:
        said[MOST_LISTED:] = [f"No match for {more:,} more, not listed here."]
    return said and [*said, "A record with no match is not refused, and applies once it has one. Check its spelling."]


def _name(record: models.Record) -> str:
    return f"tiers {record.tier_schedule}" if isinstance(record, models.Tier) else str(record)


class _Known:
    """Each table is read only if a record asks for it."""

    def __init__(self, records: Sequence[models.Record]) -> None:
        self._wanted = {number_key(each.order) for each in records if isinstance(each, _FOR_AN_ORDER)}

    def misses(self, record: models.Record) -> Iterator[_Miss]:
        if isinstance(record, _FOR_AN_ORDER):
            yield from self._for_order(record.agreement, record.order, record.sku)
        elif isinstance(record, models.Clauses):
            yield from self._for_agreement(record.agreement)
            if record.price_book and name_key(record.price_book) not in shared_records().books:
                yield _Miss(f"no price book {record.price_book} is on record")
        elif isinstance(record, models.ContractedPrice) and name_key(record.customer) not in shared_records().customers:
            yield _Miss(f"no agreement on record is with {record.customer}", is_usual=True)
        elif isinstance(record, models.Tier) and name_key(record.tier_schedule) not in self._tier_schedules:
            yield _Miss("no price book gives them to a SKU, in tier_schedule or Discount Schedule")

    def _for_agreement(self, agreement: str) -> Iterator[_Miss]:
        key = number_key(agreement)
        if agreement != EVERY_AGREEMENT and key not in shared_records().spellings and key not in self._ordered_on:
            yield _Miss(f"no agreement {agreement} is on record")

    def _for_order(self, agreement: str, number: str, sku: str) -> Iterator[_Miss]:
        if order := self._orders.get(number_key(number)):
            if number_key(order.agreement) != number_key(agreement):
                yield _Miss(f"order {number} is on agreement {order.agreement}")
            if sku.casefold() not in order.skus:
                yield _Miss(f"order {number} has no line of {sku}")
            return
        yield from self._for_agreement(agreement)
        if sku.casefold() not in self._skus:
            yield _Miss(f"no price book, schedule or holding has {sku}")
        yield _Miss(f"no order {number} has come in", is_usual=True)

    @cached_property
    def _orders(self) -> dict[str, _Order]:
        found, by_revision = {}, {}
        states = OrderState.objects.order_by("id").values_list("number", "agreement", "revision_id")
        for number, agreement, revision in states.iterator():
            if (key := number_key(number)) in self._wanted:
                found[key] = by_revision[revision] = _Order(agreement, set())
        revisions = list(by_revision)
        for at in range(0, len(revisions), KEYS_PER_QUERY):
            lines = Line.objects.filter(revision__in=revisions[at : at + KEYS_PER_QUERY])
            for revision, sku in lines.values_list("revision_id", "sku"):
                by_revision[revision].skus.add(sku.casefold())
        return found

    @cached_property
    def _ordered_on(self) -> set[str]:
        """An order may print its own record, and its agreement's clauses still apply."""
        return set(map(number_key, OrderState.objects.order_by().values_list("agreement", flat=True).distinct()))

    @cached_property
    def _tier_schedules(self) -> set[str]:
        return set(map(name_key, models.PriceBookEntry.in_force().values_list("tier_schedule", flat=True)))

    @cached_property
    def _skus(self) -> set[str]:
        tables = (models.PriceBookEntry.in_force(), models.Price.in_force(), models.Entitlement.in_force())
        return {sku.casefold() for each in tables for sku in each.order_by().values_list("sku", flat=True).distinct()}
