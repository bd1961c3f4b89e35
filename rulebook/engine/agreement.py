"""Which term, schedule and settings an order is checked against: the stored record, else its own copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from rulebook.engine.conventions import ACTUAL_DAYS, CONVENTIONS, DEFAULT_PRICE_PERIOD_MONTHS, WHOLE_MONTHS
from rulebook.engine.facts import Order, Price, Product, Schedule, StoredRecord, Term
from rulebook.engine.money import COTERM_ROUNDING, resolve_currency
from rulebook.engine.notes import Note, note
from rulebook.engine.stated_length import stated_length_differs


@dataclass(frozen=True, slots=True, kw_only=True)
class Agreement:
    term: Term | None
    schedule: Schedule | None
    convention: str
    rounding: str
    price_period_months: int
    currency: str
    term_is_stored: bool
    schedule_is_stored: bool
    earlier_ends: tuple[date, ...]  # of earlier terms, the initial one first


def agreement_for(order: Order, stored: StoredRecord) -> Agreement:
    printed, subscription = order.printed, stored.subscription
    stored_term = _stored_term(order, stored)
    term = stored_term or printed.term
    earlier = {each.end for each in (*stored.terms, printed.initial_term) if each and term and each.end < term.start}
    line_currency = next((line.currency for line in order.lines if line.currency), "")
    settings, own, default = subscription or printed, stored.clauses, stored.default_clauses
    return Agreement(
        term=term,
        schedule=stored.schedule or printed.schedule,
        convention=own.convention or settings.convention or default.convention,
        rounding=own.rounding or settings.rounding or default.rounding or COTERM_ROUNDING,
        price_period_months=settings.price_period_months or DEFAULT_PRICE_PERIOD_MONTHS,
        currency=resolve_currency(settings.currency, resolve_currency(line_currency)),
        term_is_stored=stored_term is not None,
        schedule_is_stored=stored.schedule is not None,
        earlier_ends=tuple(sorted(earlier)),
    )


def _stored_term(order: Order, stored: StoredRecord) -> Term | None:
    for term in stored.terms:
        if term.covers(order.order_date):
            return term
    # An order dated just outside its term still names that term.
    return next((term for term in stored.terms if str(term) == str(order.printed.term)), None)


def record_notes(order: Order, stored: StoredRecord, agreement: Agreement) -> Iterator[Note]:
    """What a reviewer should know about the record used, and the holds that it brings."""
    for field, printed, kept in _comparable_fields(order, stored, agreement):
        if printed not in (None, "") and printed != kept:
            yield note("held-record-differs", field=field, printed=printed, stored="nothing" if kept is None else kept)
    term = agreement.term
    borrowed = []
    if term and not agreement.term_is_stored:
        if stored.terms:
            yield note("held-term-not-stored", printed=term)
        else:
            borrowed.append("term record")
    if agreement.schedule and not agreement.schedule_is_stored:
        borrowed.append("price schedule")
    if borrowed:
        yield note("printed-record-used", parts=" or ".join(borrowed))
    if term and not term.covers(order.order_date):
        yield note("order-date-outside-term", term=term)
    for stated in (term,) if term == order.printed.term else (term, order.printed.term):
        if stated and stated.stated_length and stated_length_differs(stated):
            yield note("stated-length-differs", stated=stated.stated_length, term=stated)
    if term and not term.is_twelve_months and agreement.convention in CONVENTIONS:
        months = 12 if agreement.convention == WHOLE_MONTHS else agreement.price_period_months
        period = {1: "month", 12: "year"}.get(months, f"{months} months")
        yield note(
            "term-not-twelve-months",
            convention=agreement.convention,
            period="term" if agreement.convention == ACTUAL_DAYS else period,
        )


def _comparable_fields(
    order: Order, stored: StoredRecord, agreement: Agreement
) -> Iterator[tuple[str, object, object]]:
    printed = order.printed
    if printed.term and agreement.term_is_stored and printed.term != agreement.term:
        yield "the current term", str(printed.term), str(agreement.term)
    if stored.subscription:
        yield "the convention", printed.convention, agreement.convention
        yield "the rounding", printed.rounding, agreement.rounding
        priced: tuple[Product | Price, ...] = (*stored.catalogue, *(stored.schedule.prices if stored.schedule else ()))
        if (months := printed.price_period_months) and all(each.price_period_months != months for each in priced):
            yield "the months that a price buys", printed.price_period_months, agreement.price_period_months
        yield "the schedule's currency", resolve_currency(printed.currency, agreement.currency), agreement.currency
    if printed.schedule and stored.schedule:
        yield "the discount", printed.schedule.discount_pct, stored.schedule.discount_pct
        firsts = {each.sku.casefold(): each for each in reversed(stored.schedule.prices)}
        for price in printed.schedule.prices:
            if (kept := firsts.get(price.sku.casefold())) == price:
                continue
            yield f"the protected price of {price.sku}", price.protected_price, kept and kept.protected_price
            yield f"the list price of {price.sku}", price.list_price, kept and kept.list_price
