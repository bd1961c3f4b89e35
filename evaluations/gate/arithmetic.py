"""COTERM-2026 again, from its statement, in fractions of the currency's main unit."""

from collections.abc import Callable, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from evaluations.gate.factors import DAY, amount, cut, half_up
from evaluations.gate.forms import CannotCheck, Held, Row, Terms
from evaluations.gate.prices import Piece, Pricing
from evaluations.gate.records import Approval

CURRENCIES_IN_HUNDREDTHS = ("USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "SEK", "NOK", "DKK", "SGD", "INR")
_CENT = Fraction(1, 100)


class Outcome(NamedTuple):
    verdict: str
    at_issue: Fraction

    def __str__(self) -> str:
        whole, cents = divmod(abs(round(self.at_issue * 100)), 100)
        return f"{self.verdict} with {'-' if self.at_issue < 0 else ''}{whole}.{cents:02} at issue"


_TIES = Outcome("TIES", Fraction(0))


def derive(row: Row, terms: Terms, kind: str | None, start: date | None, beside: Sequence[Pricing] = ()) -> Outcome:
    """`beside` is the order's other lines. Raises Held where the rulebook gives no verdict."""
    line = Pricing(row, terms, kind, start)
    order, charge = [line, *beside], line.item.charge
    _require_a_known_shape(line, order)
    if charge == "one-time" and not _is_free(line):
        return _priced(line, [line.undated_piece()])
    if charge == "recurring" and row.quantity < 0 and _is_on_record(line) and not _is_permitted(line, order):
        return Outcome("REDUCTION-NOT-PERMITTED", row.extended)
    if row.start and (verdict := _misdated(line, order)):
        return Outcome(verdict, row.extended)
    if not _is_on_record(line):
        raise Held("the SKU is not on record")
    if _is_free(line):
        return _TIES
    if charge == "percent-of-total":
        return _percentage(line, order)
    _require_the_only_tiered_row(line, order)
    return _whatever_is_held(line, lambda held: _priced(line, _pieces(line, held)))


def _require_a_known_shape(line: Pricing, order: list[Pricing]) -> None:
    row, is_one_time = line.row, line.item.charge == "one-time"
    if not row.quantity or (row.quantity < 0 and line.item.charge != "recurring"):
        raise Held("the quantity is zero, or a credit for what does not recur")
    if row.quantity.denominator > 1 and not is_one_time:
        raise Held("the quantity is fractional")
    if row.coded_type.lower() == "renewal" or (row.quantity > 0 and row.coded_type.lower() in ("reduction", "credit")):
        raise Held("the Type is not that of an add-on with this quantity")
    if _is_free(line) and not any(each.row.extended > 0 for each in order):
        raise Held("the line is marked as bundled, and the order has no paid line")
    if _is_free(line) and row.quantity < 0:
        raise CannotCheck("the gate does not judge the removal of a bundled line")
    if is_one_time:
        return
    if row.start is None or row.end is None:
        raise Held("the line has no dates, and is not one-time")
    if any(first <= row.start <= row.end <= last for first, last in line.terms.earlier_terms):
        raise Held("both dates are inside an earlier term")
    if (following := _following(line, order)) and abs(following.row.quantity) < abs(row.quantity):
        raise Held("the quantity falls within a run")


def _require_the_only_tiered_row(line: Pricing, order: list[Pricing]) -> None:
    if line.item.tiers and line.row.quantity > 0 and sum(each.sku == line.sku for each in order) > 1:
        raise CannotCheck("the gate does not count a tier over several rows")


def _is_on_record(line: Pricing) -> bool:
    terms = line.terms
    return any(line.sku in each for each in (terms.prices, terms.price_steps, terms.items)) or bool(line.holdings())


def _dates(line: Pricing) -> tuple[date, date]:
    if line.start is None or line.row.end is None:
        raise Held("the line has no dates")
    return line.start, line.row.end


def _following(line: Pricing, order: list[Pricing]) -> Pricing | None:
    """The next row of the line's run."""
    alike = (each for each in order if each.sku == line.sku and each.row.quantity * line.row.quantity > 0)
    return next((each for each in alike if each is not line and each.row.start == _dates(line)[1] + DAY), None)


def _misdated(line: Pricing, order: list[Pricing]) -> str | None:
    """C-2 and C-3."""
    (start, end), (first, last) = _dates(line), line.term
    last = line.approval.ends_on or last
    if end != last and not _following(line, order):
        return "TERM-NOT-COTERMINOUS"
    return None if first <= start < last else "ADDON-OUTSIDE-TERM"


def _whatever_is_held(line: Pricing, outcome: Callable[[Fraction | None], Outcome]) -> Outcome:
    outcomes = {outcome(held) for held in line.quantities_held(_dates(line)[0]) or [None]}
    if len(outcomes) > 1:
        raise Held("the record and the line differ on the quantity held")
    return outcomes.pop()


def _is_permitted(line: Pricing, order: list[Pricing]) -> bool:
    """C-11."""
    terms, start = line.terms, _dates(line)[0]
    net = sum(each.row.quantity for each in order if each.sku == line.sku and _same_dates(each, line))
    if net >= 0:
        return True
    if not terms.reductions:
        raise Held("the agreement's clause on reductions is not on record")
    if terms.reductions == "not-allowed":
        return False
    share = 1 if terms.reduction_limit_pct is None else terms.reduction_limit_pct / 100
    is_within = {-net <= held * share for held in line.quantities_held(start)}
    if is_within == {False} or (terms.reductions == "swap-only" and not _is_a_swap(start, order)):
        return False
    if len(is_within) != 1:
        raise Held("the quantity held is not known")
    return True


def _is_a_swap(day: date, order: list[Pricing]) -> bool:
    recurring = _recurring(order)
    if not any(each.row.quantity > 0 and each.start == day for each in recurring):
        return False
    if any(each.start and _misdated(each, order) for each in recurring):
        raise CannotCheck("the gate does not say what a misdated line of a swap owes")
    return sum(_owed(each, order) for each in recurring) >= 0


def _same_dates(one: Pricing, other: Pricing) -> bool:
    return (one.row.start, one.row.end) == (other.row.start, other.row.end)


def _is_free(line: Pricing) -> bool:
    return line.row.bundled and not line.row.extended


def _recurring(order: list[Pricing]) -> list[Pricing]:
    return [each for each in order if each.item.charge == "recurring" and not _is_free(each)]


def _pieces(line: Pricing, held: Fraction | None) -> list[Piece]:
    start, end = _dates(line)
    if line.terms.convention == "whole-months" and line.factor(start, end) > 1 and line.factor(*line.term) * 12 == 13:
        raise Held("whole-months gives more than 1 on a twelve-month term")
    return line.pieces(max(start, line.approval.charged_from or start), end, held)


def _owed(line: Pricing, order: list[Pricing]) -> Fraction:
    """Signed. Raises Held if the line has no amount owed."""
    _require_a_known_shape(line, order)
    _require_the_only_tiered_row(line, order)
    if _misdated(line, order) or not _is_on_record(line):
        raise Held("another line of the order has no amount owed")
    return line.row.extended - _whatever_is_held(line, lambda held: _gap(line, _pieces(line, held))).at_issue


def _percentage(line: Pricing, order: list[Pricing]) -> Outcome:
    recurring, percent = _recurring(order), line.item.percent
    is_plain = line.approval == Approval(ends_on=line.approval.ends_on) and sum(x.sku == line.sku for x in order) == 1
    if not (recurring and is_plain) or percent is None:
        raise Held("it is not one plain percentage of the order's recurring lines")
    if not all(each.row.quantity > 0 or _is_permitted(each, order) for each in recurring):
        raise Held("a reduction that is not permitted has no amount owed")
    to_cents = half_up if line.terms.rounding.endswith("half-up") else cut
    base = sum((_owed(each, order) for each in recurring), Fraction(0))
    gap = line.row.extended - to_cents(abs(base) * percent / 100) * (-1 if base < 0 else 1)
    basis = sum(each.row.quantity * (each.row.unit_price or 0) for each in recurring) * percent / 100
    took_basis = line.row.unit_price in (cut(basis), half_up(basis))
    return _tolerated(line, "PRORATION-MISCOMPUTED" if took_basis else "UNIT-PRICE-NOT-CONTRACTED", gap)


def _took(line: Pricing, price: Fraction, right_factor: Fraction) -> bool:
    """Whether the line's printed price is this one, as far as its printed places can tell."""
    row = line.row
    if row.unit_price is not None or row.prorated_price is None:
        return row.unit_price == price
    if line.item.charge == "one-time" and row.prorated_price == price:
        return True
    slack = Fraction(0) if row.factor is None else Fraction(1, 10**row.factor_places)
    own = right_factor if row.factor is None else row.factor
    return price * (own - slack / 2) - _CENT < row.prorated_price <= price * (own + slack) + _CENT / 2


def _gap(line: Pricing, pieces: list[Piece]) -> Outcome:
    """Charged less owed, with the verdict that a wrong amount gets where the amount alone is judged."""
    row, rounding, sign = line.row, line.terms.rounding, -1 if line.row.quantity < 0 else 1
    if line.terms.currency not in CURRENCIES_IN_HUNDREDTHS:
        raise CannotCheck("the gate does not know this currency")
    if line.item.charge == "usage":
        choices = [Fraction(0)]
    else:
        choices = [
            sum((sign * amount(q, at[min(nth, len(at) - 1)], share, rounding) for q, at, share in pieces), Fraction(0))
            for nth in range(max(len(piece.prices) for piece in pieces))
        ]
    taken = [nth for nth, price in enumerate(pieces[0].prices) if _took(line, price, pieces[0].factor)]
    allowed = [choices[min(nth, len(choices) - 1)] for nth in taken] or choices[:1]
    owed = row.extended if row.extended in (allowed if len(pieces) == 1 else choices) else allowed[0]
    return Outcome("PRORATION-MISCOMPUTED" if taken else "UNIT-PRICE-NOT-CONTRACTED", row.extended - owed)


def _priced(line: Pricing, pieces: list[Piece]) -> Outcome:
    """C-4 to C-6."""
    row, charge, (verdict, gap) = line.row, line.item.charge, _gap(line, pieces)
    has_free_time = charge == "recurring" and (line.approval.charged_from or date.min) > _dates(line)[0]
    if len(pieces) > 1 or has_free_time:
        return _tolerated(line, verdict, gap)
    if verdict == "UNIT-PRICE-NOT-CONTRACTED":
        return Outcome(verdict, gap)
    if charge == "usage" or _shows(row, pieces[0].factor, line.terms.rounding):
        return _tolerated(line, "EXTENDED-AMOUNT-WRONG", gap)
    if charge == "one-time":
        return _tolerated(line, "EXTENDED-AMOUNT-WRONG" if row.factor is None else verdict, gap)
    if row.factor is not None and not gap and line.terms.tolerance is None:
        return Outcome(verdict, gap)  # a wrong factor fails, though the amount comes out right
    return _tolerated(line, verdict, gap)


def _tolerated(line: Pricing, verdict: str, gap: Fraction) -> Outcome:
    """The verdict of a wrong amount, which a tolerance excuses unless the price is wrong."""
    tolerance = 0 if verdict == "UNIT-PRICE-NOT-CONTRACTED" else line.terms.tolerance or 0
    return _TIES if abs(gap) <= tolerance else Outcome(verdict, gap)


def _shows(row: Row, factor: Fraction, rounding: str) -> bool:
    if rounding == "coterm":
        return row.factor == cut(factor, 4)
    return row.factor in (cut(factor, row.factor_places), half_up(factor, row.factor_places))
