"""What an order is checked against: the vendor's records where there are any, else the order's own copy."""

from dataclasses import replace
from datetime import date
from typing import Any

from evaluations.gate.forms import CannotCheck, Form, Terms, day, day_or_none, number, number_or_none
from evaluations.gate.records import Approval, Holding, Item
from evaluations.gate.sources import Corpus, Fields

_EVERY_AGREEMENT = "*"


def terms_of(form: Form, corpus: Corpus) -> Terms:
    def records(model: str) -> list[Fields]:
        return corpus.records.get((model, form.agreement), [])

    terms = replace(form.printed, prices=dict(form.printed.prices), price_steps={}, items={})
    spans = [(day(each["start"]), day(each["end"])) for each in records("term")]
    terms.term = next((span for span in spans if span[0] <= form.ordered_on <= span[1]), terms.term)
    terms.earlier_terms = [span for span in spans if span[1] < form.ordered_on]
    schedules = {day(each["effective_from"]): each for each in records("priceschedule")}
    since = max((each for each in schedules if each <= form.ordered_on), default=min(schedules, default=None))
    schedule = [schedules[since]] if since else []
    if schedule or records("subscription"):
        terms.discount_pct, terms.prices = (None, {}) if schedule else (terms.discount_pct, terms.prices)
        defaults = corpus.records.get(("clauses", _EVERY_AGREEMENT), [])
        sources = [*records("clauses"), *records("subscription"), *schedule, *defaults]
        _take_settings(terms, sources)
        _take_price_book(terms, form, corpus, [each["price_book"] for each in sources if each.get("price_book")])
    for row in records("price"):
        if day(row["effective_from"]) == since:
            _take_price(terms, row)
    terms.holdings = [_holding(part) for each in records("entitlement") for part in each.get("parts") or [each]]
    approved = (each for each in records("approvedexception") if str(each["order"]) == form.number)
    terms.approvals = {each["sku"].casefold(): _approval(each) for each in approved}
    customers = {each.get("customer") for each in records("subscription")}
    if any(corpus.records.get(("contractedprice", str(customer))) for customer in customers):
        raise CannotCheck("the gate does not know contracted prices")
    return terms


def _take_settings(terms: Terms, sources: list[Fields]) -> None:
    """The sources are highest first, and a blank says nothing."""

    def setting(name: str) -> Any:
        return next((each[name] for each in sources if each.get(name) not in (None, "")), None)

    terms.convention, terms.rounding = setting("convention") or "", setting("rounding") or "coterm"
    terms.currency, terms.period_months = setting("currency") or "USD", int(setting("price_period_months") or 12)
    terms.reductions, terms.reduction_limit_pct = (
        setting("reductions") or "",
        number_or_none(setting("reduction_limit_pct")),
    )
    terms.partner_pct, terms.tolerance = map(number_or_none, (setting("partner_discount_pct"), setting("tolerance")))
    if setting("discount_pct") is not None:
        terms.discount_pct = number(setting("discount_pct"))


def _take_price_book(terms: Terms, form: Form, corpus: Corpus, named: list[str]) -> None:
    books = [
        book
        for (model, book), rows in corpus.records.items()
        if model == "pricebookentry" and any(row["currency"] == terms.currency for row in rows)
    ]
    books = [book for book in named if book in books][:1] or books
    if len(books) != 1:
        return
    dated = (
        (day_or_none(row.get("effective_from")) or date.min, row) for row in corpus.records["pricebookentry", books[0]]
    )
    for since, row in sorted(dated, key=lambda each: each[0]):
        if since <= form.ordered_on and row["currency"] == terms.currency and not row.get("unsupported"):
            tiers, sku = corpus.records.get(("tier", row.get("tier_schedule") or ""), []), row["sku"].casefold()
            terms.prices[sku] = terms.prices.get(sku, (None, None))[0], number(row["list_price"])
            terms.items[sku] = Item(
                charge=row.get("charge") or "recurring",
                period_months=int(row.get("price_period_months") or 0) or None,
                percent=number_or_none(row.get("percent")),
                tiers={int(tier["from_quantity"]): number(tier["discount_pct"]) for tier in tiers},
                graduated=any(tier.get("mode") == "graduated" for tier in tiers),
                counts_holding=all(tier.get("counts") != "order" for tier in tiers),
            )


def _take_price(terms: Terms, row: Fields) -> None:
    sku, protected, listed = (
        row["sku"].casefold(),
        *map(number_or_none, map(row.get, ("protected_price", "list_price"))),
    )
    earlier_protected, book_price = terms.prices.get(sku, (None, None))
    if since := day_or_none(row.get("price_from")):
        terms.price_steps.setdefault(sku, {}).update({} if protected is None else {since: protected})
        protected = earlier_protected
    terms.prices[sku] = protected, book_price if listed is None else listed
    item = terms.items.get(sku, Item())
    months = int(row.get("price_period_months") or 0) or item.period_months
    terms.items[sku] = replace(item, charge=row.get("charge") or item.charge, period_months=months)


def _figures(row: Fields, *names: str) -> dict[str, Any]:
    return {name: number_or_none(row.get(name)) for name in names}


def _holding(row: Fields) -> Holding:
    return Holding(
        sku=row["sku"].casefold(),
        start=day(row["start"]),
        end=day_or_none(row.get("end")) or date.max,
        partner_pct=number_or_none(row.get("partner_discount_pct")),
        **_figures(row, "quantity", "unit_price", "net_price", "discount_pct"),
    )


def _approval(row: Fields) -> Approval:
    return Approval(
        charged_from=day_or_none(row.get("charged_from")),
        ends_on=day_or_none(row.get("ends_on")),
        **_figures(row, "unit_price", "discount_pct", "max_quantity"),
    )
