"""Rules C-2 to C-8, applied to one line under one definite reading."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from rulebook.engine.agreement import Agreement
from rulebook.engine.causes import Case
from rulebook.engine.conventions import WHOLE_MONTHS, Span, exact_factor
from rulebook.engine.facts import Kind, Line, Price
from rulebook.engine.money import COTERM_ROUNDING, extend, less_discount, shows_factor, to_minor
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import AT_ISSUE_IN_FULL, Verdict


def case_for(line: Line, agreement: Agreement, kind: Kind, start: date) -> Case:
    term, schedule = agreement.term, agreement.schedule
    unit_price = None if line.unit_price is None else to_minor(line.unit_price, agreement.currency)
    charged = to_minor(line.extended, agreement.currency)
    if term is None or schedule is None or unit_price is None or charged is None:
        raise ValueError(f"line {line.number} must be held before any rule is applied to it")
    price = schedule.price_of(line.sku)
    factor = None
    if term.covers(start):
        factor = exact_factor(agreement.convention, Span(start, term.end, term.start, agreement.price_period_months))
    basis = basis_price(price, kind, agreement)
    return Case(line, agreement, term, kind, start, int(line.quantity), unit_price, charged, price, basis, factor)


def basis_price(price: Price | None, kind: Kind, agreement: Agreement) -> int | None:
    if price is None or agreement.schedule is None:
        return None
    recorded = price.protected_price if kind is Kind.EXPANSION else price.list_price
    minor = None if recorded is None else to_minor(recorded, agreement.currency)
    if minor is None or kind is Kind.EXPANSION:
        return minor
    discount = agreement.schedule.discount_pct
    return None if discount is None else less_discount(minor, discount)


# Each rule says whether the line keeps it. One that lacks its inputs has nothing to object to:
# `rule_on` holds such a line unless an earlier rule decides it.
def ends_with_term(case: Case) -> bool:
    return case.line.coterm_end == case.term.end


def starts_inside_term(case: Case) -> bool:
    return case.term.start <= case.start < case.term.end


def priced_on_basis(case: Case) -> bool:
    return case.basis is None or case.unit_price == case.basis


def prorated_by_convention(case: Case) -> bool:
    if case.factor is None:
        return True
    if case.line.factor is None:
        return case.charged == extend(case.quantity, case.unit_price, case.factor, case.agreement.rounding)
    return shows_factor(case.line.factor, case.factor, case.agreement.rounding)


def extends_correctly(case: Case) -> bool:
    if case.line.factor is None:
        return True
    if case.agreement.rounding == COTERM_ROUNDING:
        numerator, denominator = case.line.factor.as_integer_ratio()
        return case.charged == case.quantity * case.unit_price * numerator // denominator
    return case.factor is None or case.charged == extend(
        case.quantity, case.unit_price, case.factor, case.agreement.rounding
    )


class Rule(NamedTuple):
    label: str
    kept_by: Callable[[Case], bool]
    verdict: Verdict


RULES = (
    Rule("C-2", ends_with_term, Verdict.TERM_NOT_COTERMINOUS),
    Rule("C-3", starts_inside_term, Verdict.ADDON_OUTSIDE_TERM),
    Rule("C-4", priced_on_basis, Verdict.UNIT_PRICE_NOT_CONTRACTED),
    Rule("C-5", prorated_by_convention, Verdict.PRORATION_MISCOMPUTED),
    Rule("C-6", extends_correctly, Verdict.EXTENDED_AMOUNT_WRONG),
)


class Ruling(NamedTuple):
    verdict: Verdict | None
    at_issue: int | None
    hold: Note | None = None
    also_broken: tuple[Rule, ...] = ()


def rule_on(case: Case) -> Ruling:
    broken = [rule for rule in RULES if not rule.kept_by(case)]
    verdict = broken[0].verdict if broken else Verdict.TIES
    if verdict in AT_ISSUE_IN_FULL:
        return Ruling(verdict, case.charged, None, tuple(broken[1:]))
    if case.price is None:
        return Ruling(None, None, note("held-sku", sku=case.line.sku))
    if case.basis is None or case.factor is None:
        missing = "protected price" if case.kind is Kind.EXPANSION else "list price and discount"
        return Ruling(None, None, note("held-no-basis", missing=missing, sku=case.line.sku))
    if case.agreement.convention == WHOLE_MONTHS and case.factor > 1 and case.term.is_twelve_months:
        return Ruling(None, None, note("held-thirteen-months"))
    owed = extend(case.quantity, case.basis, case.factor, case.agreement.rounding)
    return Ruling(verdict, case.charged - owed, None, tuple(broken[1:]))
