"""The rules that each shape of line must keep. The first that it breaks gives the verdict."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from rulebook.engine.facts import Reductions
from rulebook.engine.money import COTERM_ROUNDING, display_amount
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import AT_ISSUE_IN_FULL, Verdict
from rulebook.engine.v2.amendment import Amendment, Row
from rulebook.engine.v2.basis import CannotJudge
from rulebook.engine.v2.case import Case, applied_factor
from rulebook.engine.v2.figures import Exact, amount_of, as_multiplied, exact, in_minor, is_factor, may_show
from rulebook.engine.v2.shapes import Shape


# Each rule says whether the line keeps it. One that lacks its inputs has nothing to object to:
# `rule_on` holds such a line unless an earlier rule decides it.
def reduction_permitted(case: Case) -> bool:
    return not objection_to_reduction(case)


def ends_with_term(case: Case) -> bool:
    return case.row.is_followed or case.line.coterm_end in (case.last_day, None)


def starts_inside_term(case: Case) -> bool:
    return case.line.service_start is None or case.amendment.term.start <= case.start < case.last_day


def priced_on_basis(case: Case) -> bool:
    return case.takes_basis or (case.by_amount and case.charged == case.owed)


def prorated_by_convention(case: Case) -> bool:
    if case.owed is None or case.by_amount:
        return case.owed in (None, case.charged) or not case.takes_basis
    if case.line.factor is None:
        return case.charged == _own_amount(case)
    printed = case.line.factor if case.charged == _own_amount(case) else as_multiplied(case.line.factor)
    factor, periods = case.pieces[0].factor, case.in_line_periods
    return is_factor(printed, factor if periods == 1 else factor * periods, case.rounding)


def not_prorated(case: Case) -> bool:
    return case.line.factor in (None, 1) or case.owed in (None, case.charged)


def extends_correctly(case: Case) -> bool:
    line, currency = case.line, case.amendment.agreement.currency
    if case.owed is None or (case.by_amount and case.row.shape is not Shape.ONE_TIME):
        return True
    if case.row.shape is Shape.ONE_TIME:
        return case.charged == case.owed or not case.takes_basis
    piece = case.pieces[0]
    if line.prorated_unit_price is not None and case.takes_basis:
        factors = applied_factor(piece.factor, case.rounding), piece.factor
        if case.charged == case.owed and not may_show(line.prorated_unit_price, currency, *factors, times=case.price):
            return False
    if line.factor is None:
        return True
    if case.rounding == COTERM_ROUNDING and case.in_line_periods == 1 and line.unit_price is not None:
        return case.charged == amount_of(piece.quantity, _own_price(case), exact(line.factor), "line-truncate")
    return case.charged == _own_amount(case)


def charges_nothing(case: Case) -> bool:
    return case.charged == 0


def _own_price(case: Case) -> Exact:
    if case.takes_basis or case.line.unit_price is None:
        return case.price
    return in_minor(case.line.unit_price, case.amendment.agreement.currency) * case.in_line_periods


def _own_amount(case: Case) -> int:
    """What the line's own price comes to under the right factor."""
    piece = case.pieces[0]
    if case.takes_basis and case.owed is not None:
        return case.owed
    if case.line.unit_price is None:  # its prorated price is wrong, which says nothing of its arithmetic
        return case.charged
    return amount_of(piece.quantity, _own_price(case), piece.factor, case.rounding)


def objection_to_reduction(case: Case) -> str:
    """C-11. Why the reduction is not allowed, or blank if it is. Raises CannotJudge."""
    own, default = case.amendment.stored.clauses, case.amendment.stored.default_clauses
    net = _net_reduction(case.row)
    if net <= 0:  # a credit and its rebill
        return ""
    allowed = own.reductions or default.reductions
    limit = default.reduction_limit_pct if own.reduction_limit_pct is None else own.reduction_limit_pct
    if not allowed:
        raise CannotJudge(note("held-reductions"))
    if allowed == Reductions.NOT_ALLOWED:
        return "The agreement does not allow reductions."
    if net > case.held:
        return "The reduction is for more than the quantity held."
    if limit is not None and Fraction(net) * 100 > case.held * Fraction(limit):
        return f"The agreement allows a reduction of at most {limit.normalize():f}% of the quantity held."
    return _objection_to_swap(case, case.amendment) if allowed == Reductions.SWAP_ONLY else ""


def _doubt_of_credit(case: Case) -> Note | None:
    """C-11 counts the quantity held on the first day only, but the credit runs on past a holding that ends or falls."""
    row, net = case.row, _net_reduction(case.row)
    if row.shape is not Shape.REDUCTION or net <= 0:
        return None
    for day in row.record.price_changes(case.start, row.line.coterm_end or case.last_day):
        if (held := row.record.quantity_on(day)) is not None and held < net:
            return note("held-holding", problem=f"from {day} the records give less than the line credits")
    return None


def _net_reduction(row: Row) -> Decimal:
    return abs(row.line.quantity) + row.alongside - row.offset


def _objection_to_swap(case: Case, amendment: Amendment) -> str:
    others = [row for row in amendment.recurring() if row is not case.row]
    starts = {
        day for row in others if row.line.quantity > 0 for day in (row.reading.start.value, row.line.service_start)
    }
    if case.start not in starts and not case.row.follows:
        return "The agreement allows a reduction only in a swap, and no addition starts on the same day."
    if case.owed is None or any(row.owed is None for row in others):
        raise CannotJudge(case.problem or note("held-swap"))
    if sum(row.owed or 0 for row in others) < case.owed:
        return "The agreement allows a reduction only in a swap, and this one takes away more than it adds."
    return ""


_DATES = (ends_with_term, starts_inside_term)
_MONEY = (priced_on_basis, prorated_by_convention, extends_correctly)
RULES_FOR: dict[Shape, tuple[Callable[[Case], bool], ...]] = {
    Shape.ADDITION: (*_DATES, *_MONEY),
    Shape.REDUCTION: (reduction_permitted, *_DATES, *_MONEY),
    Shape.ONE_TIME: (priced_on_basis, not_prorated, extends_correctly),
    Shape.USAGE: (*_DATES, priced_on_basis, charges_nothing),
    Shape.PERCENTAGE: (*_DATES, priced_on_basis, prorated_by_convention),
    Shape.BUNDLED: _DATES,
    Shape.UNLISTED: _DATES,
}
_VERDICT_OF: dict[Callable[[Case], bool], Verdict] = {
    reduction_permitted: Verdict.REDUCTION_NOT_PERMITTED,
    ends_with_term: Verdict.TERM_NOT_COTERMINOUS,
    starts_inside_term: Verdict.ADDON_OUTSIDE_TERM,
    priced_on_basis: Verdict.UNIT_PRICE_NOT_CONTRACTED,
    prorated_by_convention: Verdict.PRORATION_MISCOMPUTED,
    not_prorated: Verdict.PRORATION_MISCOMPUTED,
    extends_correctly: Verdict.EXTENDED_AMOUNT_WRONG,
    charges_nothing: Verdict.EXTENDED_AMOUNT_WRONG,
}


class Ruling(NamedTuple):
    verdict: Verdict | None
    at_issue: int | None
    note: Note | None = None  # why it is held, or was let off
    also_broken: tuple[Verdict, ...] = ()


def rule_on(case: Case) -> Ruling:
    try:
        broken = [_VERDICT_OF[rule] for rule in RULES_FOR[case.row.shape] if not rule(case)]
    except CannotJudge as error:
        return Ruling(None, None, error.hold)
    verdict = broken[0] if broken else Verdict.TIES
    if verdict in AT_ISSUE_IN_FULL:
        return Ruling(verdict, case.sign * case.charged, None, tuple(broken[1:]))
    if case.owed is None:
        return Ruling(None, None, case.problem)
    if doubt := _doubt_of_credit(case):
        return Ruling(None, None, doubt)
    gap = case.sign * (case.charged - case.owed)
    if gap and not broken:  # whatever the rules above missed, a line that is not what it owes never ties
        verdict = Verdict.EXTENDED_AMOUNT_WRONG
    if verdict in (Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG) and _is_tolerated(case, gap):
        shown = display_amount(gap, case.amendment.agreement.currency)
        return Ruling(Verdict.TIES, 0, note("within-tolerance", gap=shown))
    return Ruling(verdict, gap, None, tuple(broken[1:]))


def _is_tolerated(case: Case, gap: int) -> bool:
    stored = case.amendment.stored
    tolerance = stored.default_clauses.tolerance if stored.clauses.tolerance is None else stored.clauses.tolerance
    return bool(tolerance and abs(gap) <= in_minor(tolerance, case.amendment.agreement.currency))
