"""The stored record that bears on each of a batch of orders, as the engine's facts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rulebook import models
from rulebook.engine import facts
from rulebook.engine.holding_rows import as_part, rank_of_part
from rulebook.engine.identifiers import bare_number, is_a_near_name, keys_inside, name_key, number_key
from rulebook.engine.money import resolve_currency
from rulebook.models.price_books import EVERY_SKU
from rulebook.models.records import AgreementRecord, holdings_in
from rulebook.records import KEYS_PER_QUERY, RECORDS_CHANGED
from rulebook.shared_records import SharedRecords, shared_records

_MOST_REMEMBERED = 15_000  # rows of one table


def records_stamp() -> int:
    """Changes whenever any record does."""
    changes = models.Event.objects.filter(action=RECORDS_CHANGED).order_by("-seq")
    return changes.values_list("seq", flat=True).first() or 0


def _in_force(model: type[AgreementRecord], agreements: Collection[str]) -> dict[str, list[Any]]:
    """Rows as named tuples, by agreement: an import reads many of them and changes none."""
    wanted = list(agreements)
    latest: dict[tuple[Any, ...], Any] = {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        rows = model._default_manager.filter(agreement__among=set(wanted[at : at + KEYS_PER_QUERY])).order_by("id")
        for row in rows.values_list(*model.content_fields(), named=True):
            latest[tuple(date.min if (value := getattr(row, name)) is None else value for name in model.KEY)] = row
    by_agreement = defaultdict(list)
    for key in sorted(latest):
        if not latest[key].withdrawn:
            by_agreement[key[0]].append(latest[key])
    return by_agreement


@lru_cache(maxsize=1)
def _memory(shared: SharedRecords) -> dict[type[AgreementRecord], dict[str, list[Any]]]:
    """It lasts as long as `shared` does, which is until any record changes."""
    return {}


def _remembered(
    model: type[AgreementRecord],
    agreements: set[str],
    shared: SharedRecords,
    convert: Callable[[list[Any]], list[Any]] = list,
) -> dict[str, list[Any]]:
    """`_in_force`, converted, without reading again what an import's earlier batches have read."""
    known = _memory(shared).get(model, {})
    missing = agreements - known.keys()
    read = _in_force(model, missing)
    known = known | {name: convert(read.get(name, [])) for name in missing}
    _memory(shared)[model] = known if sum(map(len, known.values())) + len(known) <= _MOST_REMEMBERED else {}
    return defaultdict(list, {name: known[name] for name in agreements if known[name]})


def subscriptions_of(agreements: Collection[str], shared: SharedRecords | None = None) -> dict[str, Any]:
    """The subscription in force for each name that has one, in whatever spelling, as a named row of its values."""
    model = models.Subscription
    rows = _remembered(model, set(agreements), shared) if shared else _in_force(model, agreements)
    found = {name: row for name, (row,) in rows.items()}
    if missing := set(agreements) - found.keys():
        spellings = (shared or shared_records()).spellings
        stored = {name: spellings[key] for name in missing if (key := number_key(name)) in spellings}
        rows = _in_force(model, set(stored.values()))
        found |= {name: rows[spelling][0] for name, spelling in stored.items() if spelling in rows}
    return found


def stored_records(orders: Sequence[facts.Order]) -> list[facts.StoredRecord]:
    shared = shared_records()
    subscriptions = subscriptions_of({order.agreement for order in orders}, shared)
    agreements = {row.agreement for row in subscriptions.values()}
    terms, schedules = (_remembered(model, agreements, shared) for model in (models.Term, models.PriceSchedule))
    spellings = {name: shared.provisioned.get(number_key(name), []) for name in agreements}
    provisioning = _remembered(models.Provisioning, set().union(*spellings.values()), shared)
    prices = _remembered(models.Price, agreements, shared, _dated_prices)
    holdings = _remembered(models.Entitlement, agreements, shared, _holdings)
    limits = models.HouseLimits.in_force()

    def record_for(order: facts.Order) -> facts.StoredRecord:
        skus = {line.sku.casefold() for line in order.lines}
        known: dict[str, Any] = {
            "limits": limits,
            "clauses": shared.clauses_of(order.agreement)[0],
            "default_clauses": shared.clauses_of()[0],
            "exceptions": shared.exceptions_for(order),
        }
        if not (row := subscriptions.get(order.agreement)):
            printed = resolve_currency(next((line.currency for line in order.lines if line.currency), ""))
            currency = resolve_currency(order.printed.currency, printed)
            known |= _prices_for(
                order, skus, shared, order.customer, currency, price_books_for(order.agreement, currency, shared)
            )
            return facts.StoredRecord(conflicts=tuple(_names_inside(order.agreement, shared)), **known)
        name, its_terms = row.agreement, _terms_for(order, terms[row.agreement])
        schedule = _schedule_for(order, schedules[name], prices[name], skus)
        books = price_books_for(name, row.currency, shared, row.price_book, schedule.price_book if schedule else "")
        known |= _prices_for(order, skus, shared, row.customer, row.currency, books)
        if not row.customer:
            known["contracted"] = _unmatched_prices(order, skus, shared, row.currency)
        if name in holdings:
            known |= _holdings_for(order, skus, holdings[name], its_terms)
        on_record = [each for spelling in spellings[name] for each in provisioning[spelling]]
        provisioned = tuple(
            facts.Provisioning(each.sku, each.available_on, each.line)
            for each in on_record
            if number_key(each.order) == number_key(order.number)
        )
        return facts.StoredRecord(
            subscription=facts.Subscription(
                convention=row.convention,
                rounding=row.rounding,
                price_period_months=row.price_period_months,
                currency=row.currency,
                customer=row.customer,
                region=row.region,
                evergreen=bool(row.evergreen),
            ),
            terms=its_terms,
            schedule=schedule,
            provisioning=provisioned,
            conflicts=(
                *_other_customer(order, row.customer, shared),
                *_misplaced(order, provisioned),
                *_misnumbered(order, () if provisioned else on_record),
            ),
            **known,
        )

    return [record_for(order) for order in orders]


def as_if_loaded(order: facts.Order, record: facts.StoredRecord) -> facts.StoredRecord:
    """A record that a caller built, with the ordering and derived fields that the engine relies on."""

    def with_tiers_ascending(product: facts.Product) -> facts.Product:
        if not product.tiers:
            return product
        tiers = tuple(sorted(product.tiers.tiers, key=lambda tier: tier.from_quantity))
        return replace(product, tiers=replace(product.tiers, tiers=tiers))

    def rank(holding: facts.Entitlement) -> tuple[Any, ...]:
        return rank_of_part(as_part({name: each for name, each in asdict(holding).items() if each not in (None, "")}))

    terms = _terms_for(order, sorted(record.terms, key=lambda term: term.start))
    record = replace(record, terms=terms, catalogue=tuple(map(with_tiers_ascending, record.catalogue)))
    if record.entitlements is None:
        return record
    holdings = sorted(record.entitlements, key=rank)
    derived = _holdings_for(order, {line.sku.casefold() for line in order.lines}, holdings, terms)
    return replace(
        record,
        entitlements=derived["entitlements"],
        holding_discounts=record.holding_discounts or derived["holding_discounts"],
        holding_partner_discounts=record.holding_partner_discounts or derived["holding_partner_discounts"],
    )


def price_books_for(
    agreement: str, currency: str, shared: SharedRecords, by_subscription: str | None = "", by_schedule: str = ""
) -> tuple[str, ...]:
    """The one that applies, or all those in the currency if nothing says which."""
    # A schedule's price book may be only a label, as it was before price books could be loaded.
    labelled = shared.books.get(name_key(by_schedule))
    if named := shared.clauses_of(agreement)[1] or by_subscription or labelled or shared.clauses_of()[1]:
        return (shared.books.get(name_key(named), named),)
    return shared.books_by_currency.get(currency, ())


def _names_inside(agreement: str, shared: SharedRecords) -> Iterator[facts.Conflict]:
    for stored in sorted({shared.spellings[key] for key in keys_inside(agreement) if key in shared.spellings}):
        yield facts.Conflict("held-agreement-name", stored)


def _other_customer(order: facts.Order, own: str, shared: SharedRecords) -> Iterator[facts.Conflict]:
    """A name that is on record is no misspelling, however like the agreement's it is."""
    is_near = order.customer != own and is_a_near_name(order.customer, own)
    if is_near and name_key(order.customer) in shared.customers:
        yield facts.Conflict("held-other-customer", order.customer)


def _misnumbered(order: facts.Order, on_record: Sequence[Any]) -> Iterator[facts.Conflict]:
    """Provisioning under nearly this order's number would be passed over, though it gives another start."""
    for each in on_record:
        if (bare := bare_number(each.order)) and bare == bare_number(order.number):
            lines = (line for line in order.lines if line.sku.casefold() == each.sku.casefold())
            if any(line.service_start != each.available_on for line in lines):
                yield facts.Conflict("held-provisioned-order", each.order)
                return


def _misplaced(order: facts.Order, provisioned: Sequence[facts.Provisioning]) -> Iterator[facts.Conflict]:
    """A line's number changes when its order is sorted or revised, and its day would then be passed over."""
    for each in (each for each in provisioned if each.line):
        numbers = {line.number for line in order.lines if line.sku.casefold() == each.sku.casefold()}
        dated = {other.line for other in provisioned if other.sku.casefold() == each.sku.casefold()}
        if each.line not in numbers and not (numbers <= dated or 0 in dated):
            yield facts.Conflict("held-provisioned-line", f"{each.sku} on line {each.line}")


def _prices_for(
    order: facts.Order, skus: set[str], shared: SharedRecords, customer: str, currency: str, books: tuple[str, ...]
) -> dict[str, Any]:
    day = order.order_date
    products = [shared.product(books[0], currency, sku, day) for sku in sorted(skus)] if len(books) == 1 else []
    contracted = {
        row.sku.casefold(): row  # the latest to begin
        for row in sorted(shared.contracted.get(name_key(customer), ()), key=lambda row: row.effective_from or date.min)
        if row.currency in ("", currency) and (row.effective_from or day) <= day <= (row.expires_on or day)
    }
    return {
        "price_books": books,
        "catalogue": tuple(filter(None, products)),
        "contracted": tuple(
            facts.ContractedPrice(
                sku if row.sku == EVERY_SKU else row.sku, row.unit_price, row.discount_pct, row.unsupported
            )
            for sku in sorted(skus)
            if (row := contracted.get(sku) or contracted.get(EVERY_SKU))
        ),
    }


def _unmatched_prices(
    order: facts.Order, skus: set[str], shared: SharedRecords, currency: str
) -> tuple[facts.ContractedPrice, ...]:
    """Those that may apply to an agreement with no customer. The order's own word must not win it a price."""
    doubt = "it has a contracted price, but the agreement's record names no customer to match it to"
    customers = [order.customer] if order.customer else shared.contracted
    prices = (each for name in customers for each in _prices_for(order, skus, shared, name, currency, ())["contracted"])
    return tuple(facts.ContractedPrice(sku, None, None, doubt) for sku in sorted({each.sku for each in prices}))


def _holdings_for(
    order: facts.Order, skus: set[str], holdings: list[facts.Entitlement], terms: tuple[facts.Term, ...]
) -> dict[str, Any]:
    term = next((each for each in terms if each.covers(order.order_date)), None)
    first_day, last_day = (term.start, term.end) if term else (date.min, date.max)
    own = {(line.sku.casefold(), line.service_start, line.quantity) for line in order.lines}
    current = [
        each
        for each in holdings
        if first_day <= (each.end or last_day) and each.start <= last_day
        # An order must not justify its own discount once it is contracted.
        if each.start <= first_day or (each.sku.casefold(), each.start, each.quantity) not in own
    ]
    return {
        "entitlements": tuple(each for each in holdings if each.sku.casefold() in skus),
        "holding_discounts": _distinct([each.discount_pct for each in current]),
        "holding_partner_discounts": _distinct([each.partner_discount_pct for each in current]),
    }


def _distinct(percents: list[Decimal | None]) -> tuple[Decimal, ...]:
    """Beside a holding that gives a discount, a blank means none. If all are blank, nothing is known."""
    if percents.count(None) == len(percents):
        return ()
    return tuple(sorted({percent or Decimal(0) for percent in percents}))


def _terms_for(order: facts.Order, rows: list[Any]) -> tuple[facts.Term, ...]:
    terms = tuple(facts.Term(row.start, row.end, row.stated_length) for row in rows)
    if any(term.covers(order.order_date) for term in terms):
        # A later renewal has no bearing on this order, so loading one makes no new check.
        return tuple(term for term in terms if term.start <= order.order_date)
    return terms


def _schedule_for(order: facts.Order, schedules: list[Any], prices: list[Any], skus: set[str]) -> facts.Schedule | None:
    if not schedules:
        return None
    # An order dated before every schedule is compared with the first, not left to its own copy.
    row = next((each for each in reversed(schedules) if each.effective_from <= order.order_date), schedules[0])
    if order.printed.schedule:
        skus = skus | {price.sku.casefold() for price in order.printed.schedule.prices}
    listed = [price for day, price in prices if day == row.effective_from and price.sku.casefold() in skus]
    return facts.Schedule(tuple(listed), row.discount_pct, row.price_book)


def _holdings(rows: list[Any]) -> list[facts.Entitlement]:
    return [each for row in rows for each in holdings_in(row)]


def _dated_prices(rows: list[Any]) -> list[tuple[date, facts.Price]]:
    """Each after the day of its schedule."""
    return [(row.effective_from, _price_in(row)) for row in rows]


def _price_in(row: Any) -> facts.Price:
    figures = row.protected_price, row.list_price
    return facts.Price(row.sku, *figures, row.item, row.price_from, row.charge or "", row.price_period_months)
