"""Generated orders, disturbed at random, judged by the engine and by the gate."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random

from evaluations.corpus.quarter import QuarterPlan, Style
from evaluations.corpus.quarter.plan import QUARTER_CONVENTIONS
from evaluations.gate.arithmetic import derive
from evaluations.gate.forms import CannotCheck, Held, Row, Terms
from evaluations.gate.prices import Pricing
from evaluations.gate.records import Approval, Holding, Item
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import ApprovedException, Price, Schedule
from rulebook.engine.judge import judge_order
from rulebook.engine.money import ROUNDINGS
from tests.quarters import deals_of, order_of, record_of

HELD = "held", None


def by_the_engine(order, record):
    lines = judge_order(order, record).lines
    return [HELD if line.held else (str(line.verdict), Fraction(line.at_issue, 100)) for line in lines]


def by_the_gate(order, record):
    terms, held = _terms(record), {each.sku for each in record.entitlements}
    lines = [
        Pricing(_row(line), terms, "expansion" if line.sku in held else "new-product", line.service_start)
        for line in order.lines
    ]

    def outcome(line):
        try:
            return tuple(derive(line.row, terms, line.kind, line.start, [each for each in lines if each is not line]))
        except Held:
            return HELD
        except CannotCheck:
            return None

    return [HELD if order.order_type == "Renewal" else outcome(line) for line in lines]


def _exact(value):
    return None if value is None else Fraction(value)


def _row(line):
    figures = _exact(line.quantity), _exact(line.unit_price), line.service_start, line.coterm_end, _exact(line.factor)
    return Row(
        *(line.sku, line.coded_type, *figures, _exact(line.extended), "", None),
        prorated_price=_exact(line.prorated_unit_price),
        prior_quantity=_exact(line.prior_quantity),
        bundled=bool(line.bundled),
    )


def _terms(record):
    subscription, clauses, (term,) = record.subscription, record.clauses, record.terms
    terms = Terms((term.start, term.end), subscription.convention, subscription.rounding, subscription.currency)
    terms.discount_pct, terms.partner_pct = _exact(clauses.discount_pct), _exact(clauses.partner_discount_pct)
    terms.reductions = clauses.reductions or record.default_clauses.reductions
    terms.reduction_limit_pct, terms.tolerance = _exact(clauses.reduction_limit_pct), _exact(clauses.tolerance)
    for product in record.catalogue:
        sku, tiers = product.sku.casefold(), product.tiers
        terms.prices[sku] = None, _exact(product.list_price)
        terms.items[sku] = Item(
            charge=product.charge,
            period_months=product.price_period_months,
            percent=_exact(product.percent),
            tiers={tier.from_quantity: _exact(tier.discount_pct) for tier in tiers.tiers} if tiers else {},
            graduated=bool(tiers and tiers.graduated),
            counts_holding=bool(tiers and tiers.counts_holding),
        )
    for price in record.schedule.prices if record.schedule else ():
        steps = terms.price_steps.setdefault(price.sku.casefold(), {})
        steps[price.price_from or date.min] = _exact(price.protected_price)
    for each in record.entitlements:
        figures = {
            name: _exact(getattr(each, name)) for name in ("quantity", "unit_price", "net_price", "discount_pct")
        }
        partner = _exact(each.partner_discount_pct)
        terms.holdings.append(
            Holding(sku=each.sku.casefold(), start=each.start, end=each.end, partner_pct=partner, **figures)
        )
    for each in record.exceptions:
        figures = {name: _exact(getattr(each, name)) for name in ("unit_price", "discount_pct", "max_quantity")}
        terms.approvals[each.sku.casefold()] = Approval(charged_from=each.charged_from, ends_on=each.ends_on, **figures)
    return terms


def _days(dice, least, most):
    return timedelta(dice.randint(least, most))


def _cents(dice, least, most):
    return Decimal(dice.randint(least, most)).scaleb(-2)


def _clauses(record, **changes):
    return replace(record, clauses=replace(record.clauses, **changes))


def _each(record, name, change):
    return replace(record, **{name: tuple(map(change, getattr(record, name)))})


def _approved(record, line, **terms):
    return replace(record, exceptions=(ApprovedException(sku=line.sku, approved_by="VP", reference="A-1", **terms),))


def _protected(record, line, dice, *steps):
    prices = [Price(line.sku, _cents(dice, 9_000, 60_000), None, price_from=since) for since in (None, *steps)]
    return replace(record, schedule=Schedule(tuple(prices), None))


def _also_held(record, line, dice, **changes):
    own = [each for each in record.entitlements if each.sku == line.sku][:1]
    return replace(record, entitlements=(*record.entitlements, *(replace(each, **changes) for each in own)))


LINE_CHANGES = {
    "amount": lambda line, dice: {"extended": line.extended + _cents(dice, -7, 7)},
    "quantity": lambda line, dice: {"quantity": line.quantity * dice.choice((-1, 0, 2, 9, Decimal("0.5")))},
    "factor": lambda line, dice: {"factor": line.factor and line.factor + Decimal(dice.choice((-1, 1, 40))).scaleb(-4)},
    "no factor": lambda line, dice: {"factor": None if line.unit_price is not None else line.factor},
    "start": lambda line, dice: {"service_start": line.service_start and line.service_start + _days(dice, -330, 30)},
    "end": lambda line, dice: {"coterm_end": line.coterm_end and line.coterm_end + _days(dice, -1, 1)},
    "undated": lambda line, dice: {"service_start": None, "coterm_end": None},
    "prior quantity": lambda line, dice: {"prior_quantity": line.prior_quantity and Decimal(dice.randint(1, 900))},
    "type": lambda line, dice: {"coded_type": dice.choice(("Reduction", "Credit", "Renewal"))},
    "unknown SKU": lambda line, dice: {"sku": "UNKNOWN"},
    "bundled": lambda line, dice: {"bundled": True, "extended": line.extended * dice.randrange(2)},
}
RECORD_CHANGES = {
    "convention": lambda record, line, dice: replace(
        record, subscription=replace(record.subscription, convention=dice.choice(list(CONVENTIONS)))
    ),
    "rounding": lambda record, line, dice: replace(
        record, subscription=replace(record.subscription, rounding=dice.choice(list(ROUNDINGS)))
    ),
    "odd list prices": lambda record, line, dice: _each(
        record, "catalogue", lambda each: replace(each, list_price=each.list_price + _cents(dice, 0, 9))
    ),
    "tiers by order": lambda record, line, dice: _each(
        record, "catalogue", lambda each: replace(each, tiers=each.tiers and replace(each.tiers, counts_holding=False))
    ),
    "no quantities": lambda record, line, dice: _each(record, "entitlements", lambda x: replace(x, quantity=None)),
    "no discount": lambda record, line, dice: _clauses(record, discount_pct=None),
    "reductions": lambda record, line, dice: _clauses(record, reductions=dice.choice(("credited", "swap-only"))),
    "no clause": lambda record, line, dice: replace(
        _clauses(record, reductions=""), default_clauses=replace(record.default_clauses, reductions="")
    ),
    "tolerance": lambda record, line, dice: _clauses(record, tolerance=_cents(dice, 1, 500)),
    "protected price": _protected,
    "price step": lambda record, line, dice: _protected(record, line, dice, date(2027, 1, 20) + _days(dice, 0, 30)),
    "second holding": lambda record, line, dice: _also_held(
        record, line, dice, start=date(2026, 9, 10), quantity=Decimal(dice.randint(1, 400))
    ),
    "already contracted": lambda record, line, dice: _also_held(
        record, line, dice, start=line.service_start or date(2026, 9, 10), quantity=line.quantity
    ),
    "approved price": lambda record, line, dice: _approved(record, line, unit_price=_cents(dice, 100, 50_000)),
    "approved discount": lambda record, line, dice: _approved(record, line, discount_pct=_cents(dice, 100, 6000)),
    "approved free time": lambda record, line, dice: _approved(record, line, charged_from=date(2027, 1, 25)),
    "approved end": lambda record, line, dice: _approved(record, line, ends_on=line.coterm_end or date(2027, 2, 1)),
}
CHANGES = (*LINE_CHANGES, *RECORD_CHANGES, "one row", "rebill")


def disturbed(order, record, change, dice):
    lines = list(order.lines)
    line = lines[at := dice.randrange(len(lines))]
    if change in RECORD_CHANGES:
        return order, RECORD_CHANGES[change](record, line, dice)
    if change == "one row":
        lines = [replace(lines[0], coterm_end=lines[0].coterm_end and record.terms[0].end)]
    elif change == "rebill":
        quantity = -line.quantity + dice.choice((-3, 5))
        lines.append(replace(line, number=len(lines) + 1, quantity=quantity, extended=-line.extended))
    else:
        lines[at] = replace(line, **LINE_CHANGES[change](line, dice))
    return replace(order, lines=tuple(lines)), record


def cases(seed, orders, changes):
    """Each is what was done to a planted deal, the order and its record."""
    dice = Random(seed)
    plan = QuarterPlan(
        style=dice.choice((Style.OWN_TABLES, Style.CPQ_REPORTS)),
        orders=orders,
        seed=seed,
        convention=dice.choice(QUARTER_CONVENTIONS),
        rounding=dice.choice(list(ROUNDINGS)),
    )
    for deal in deals_of(plan):
        order, record, done = order_of(deal), record_of(deal), dice.sample(CHANGES, changes)
        for change in done:
            order, record = disturbed(order, record, change, dice)
        yield (deal, *done), order, record
