"""A line under one definite reading, with what it owes. The basis and the factor never leave the engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import TypeVar

from rulebook.engine.conventions import exact_factor
from rulebook.engine.facts import ApprovedException, Kind, Line
from rulebook.engine.money import COTERM_ROUNDING, FACTOR_PLACES, minor_places
from rulebook.engine.notes import Note, note
from rulebook.engine.v2.amendment import Amendment, Row
from rulebook.engine.v2.basis import Basis, CannotJudge, Pricing
from rulebook.engine.v2.figures import (
    Exact,
    amount_of,
    exact,
    factors_behind,
    in_minor,
    is_factor,
    may_show,
    places_of,
    rounded,
)
from rulebook.engine.v2.pieces import UNPRORATED, Piece, pieces_of
from rulebook.engine.v2.shapes import NOT_PRORATED, Shape

Choice = TypeVar("Choice")


@dataclass(slots=True)
class Case:
    """Amounts are in minor units, and for a reduction they are magnitudes: its sign is put back last."""

    amendment: Amendment
    row: Row
    line: Line
    pricing: Pricing
    start: date
    held: Exact  # the quantity held before it
    last_day: date  # of the term, or of the exception that stands for it
    sign: int
    charged: int
    pieces: tuple[Piece, ...] = ()
    by_amount: bool = False  # several pieces, free time or a percentage: only its amount is judged
    basis: Basis | None = None  # of the first piece: the one that the line took, or else the first
    price: Exact = 0  # likewise
    takes_basis: bool = True
    owed: int | None = None
    problem: Note | None = None  # why nothing is owed, which holds the line unless its dates decide it

    @property
    def rounding(self) -> str:
        return self.amendment.agreement.rounding

    @property
    def in_line_periods(self) -> Exact:
        """How many of the line's own price periods make one of the record's."""
        own, recorded = self.line.price_period_months, self.row.record.months
        return 1 if own in (None, recorded) else Fraction(recorded, own)


def covering_exception(row: Row) -> ApprovedException | None:
    agreed = row.record.exception
    return agreed if agreed and (agreed.max_quantity is None or abs(row.line.quantity) <= agreed.max_quantity) else None


def case_for(amendment: Amendment, row: Row, kind: Kind, start: date, held: Exact) -> Case:
    line, agreement, term, agreed = row.line, amendment.agreement, amendment.term, covering_exception(row)
    if row.follows and line.service_start:
        start = max(start, line.service_start)  # a later step begins on its own day
    pricing = Pricing(line.sku, row.shape, kind, row.record, agreed, amendment.stored, agreement, term)
    sign = -1 if row.shape is Shape.REDUCTION else 1
    last_day = (agreed and agreed.ends_on) or term.end
    charged = sign * int(in_minor(line.extended, agreement.currency))
    case = Case(amendment, row, line, pricing, start, held, last_day, sign, charged)
    try:
        if row.shape is Shape.UNLISTED:
            raise CannotJudge(note("held-sku", sku=line.sku))
        if row.shape is Shape.PERCENTAGE:
            _owe_percentage(case)
        elif row.shape is Shape.BUNDLED:
            case.owed = 0
        elif row.shape is Shape.ONE_TIME or term.start <= start <= last_day:
            _owe_pieces(case)
    except CannotJudge as error:
        case.owed, case.problem = None, error.hold
    return case


def _owe_pieces(case: Case) -> None:
    row, line, agreed = case.row, case.line, case.pricing.exception
    if agreed and agreed.max_quantity is not None and abs(line.quantity) + row.alongside > agreed.max_quantity:
        problem = "this SKU's lines together are above its quantity"
        raise CannotJudge(note("held-exception", reference=agreed.reference, problem=problem))
    if row.run_falls and row.shape is not Shape.ONE_TIME:
        raise CannotJudge(note("held-run", sku=line.sku))
    start, end = case.start, line.coterm_end if row.is_followed and line.coterm_end else case.last_day
    if agreed and agreed.charged_from and agreed.charged_from > start and row.shape not in NOT_PRORATED:
        start, case.by_amount = agreed.charged_from, True
    if start > end and row.shape not in NOT_PRORATED:
        case.owed, case.by_amount = 0, True
        return
    case.pieces = tuple(pieces_of(case.pricing, exact(abs(line.quantity)), case.held, start, end))
    case.by_amount |= len(case.pieces) > 1
    options = [
        _taking(case, basis, at, rank)
        for at, basis in enumerate(case.pieces[0].bases)
        for rank in range(max(len(_nth(piece.bases, at).prices) for piece in case.pieces))
    ]
    _, case.takes_basis, case.basis, case.price, case.owed = max(options, key=lambda option: option[0])
    if not case.takes_basis and case.in_line_periods != 1 and not row.record.own_months:
        _refuse_other_period(case)


def _nth(choices: Sequence[Choice], place: int) -> Choice:
    """The choice at this place, or the last if there are fewer."""
    return choices[min(place, len(choices) - 1)]


def _taking(case: Case, basis: Basis, place: int, rank: int) -> tuple[tuple[int, bool], bool, Basis, Exact, int]:
    """What is owed if each piece took its price of this rank (floored, then half up), after how well that fits."""
    first, shape, price = case.pieces[0], case.row.shape, _nth(basis.prices, rank)
    rounding = case.rounding.replace("unit", "line") if shape is Shape.ONE_TIME else case.rounding
    owed = 0 if shape is Shape.USAGE else amount_of(first.quantity, price, first.factor, rounding)
    for piece in case.pieces[1:] if shape is not Shape.USAGE else ():
        owed += amount_of(piece.quantity, _nth(_nth(piece.bases, place).prices, rank), piece.factor, rounding)
    is_taken, ties = shows_price(case, price), owed == case.charged
    fit = 2 * ties + is_taken if case.by_amount else is_taken * (1 + ties)
    return (fit, is_taken and not ties and _is_prorated_exactly(case, price)), is_taken, basis, price, owed


def _is_prorated_exactly(case: Case, price: Exact) -> bool:
    """Whether the printed prorated price is this one under the exact factor.

    A factor printed to four places cannot tell apart two prices that differ by a cent, but the exact one often can.
    """
    printed, prorated = case.line.prorated_unit_price, price * case.pieces[0].factor
    if printed is None:
        return False
    currency = case.amendment.agreement.currency
    if places_of(printed.normalize()) > minor_places(currency):
        return may_show(printed, currency, prorated, prorated)
    return in_minor(printed, currency) == amount_of(1, price, case.pieces[0].factor, case.rounding)


def shows_price(case: Case, price: Exact) -> bool:
    """Whether each price that the line prints is this one, as far as its places can tell."""
    line, currency, periods = case.line, case.amendment.agreement.currency, case.in_line_periods
    if case.row.shape is Shape.ONE_TIME:
        periods = 1
    if line.unit_price is not None:
        if periods == 1 and in_minor(line.unit_price, currency) != price:
            return False
        if periods != 1 and not may_show(
            line.unit_price, currency, Fraction(price) / periods, Fraction(price) / periods
        ):
            return False
    is_rate = case.row.shape is Shape.USAGE  # no amount would show that 0.0100 is not 0.0125
    return line.prorated_unit_price is None or any(
        may_show(line.prorated_unit_price, currency, least, most, times=price, zeros_count=is_rate)
        for least, most in _own_factors(case, periods)
    )


def _own_factors(case: Case, periods: Exact) -> list[tuple[Fraction, Fraction]]:
    """The ranges in which the factor lies that the line itself was prorated by."""
    line, piece = case.line, case.pieces[0]
    due = [(applied_factor(piece.factor, case.rounding),) * 2] if case.rounding == COTERM_ROUNDING else []
    due.append((piece.factor, piece.factor))
    if case.row.shape is Shape.USAGE and line.factor == 1 and periods == 1:  # no amount would show a rate just short
        return due
    if line.factor is not None:
        least, most = factors_behind(line.factor)
        right = piece.factor
        if periods != 1:
            least, most, right = least / periods, most / periods, right * periods
        is_right = piece.span is None or is_factor(line.factor, right, case.rounding)
        return [*(due if is_right else ()), (least, most)]
    if piece.span and line.service_start and line.coterm_end and line.service_start <= line.coterm_end:
        printed = piece.span._replace(start=line.service_start, end=line.coterm_end)
        due.append((exact_factor(case.amendment.agreement.convention, printed),) * 2)
    return [*due, (UNPRORATED, UNPRORATED)]


def applied_factor(factor: Fraction, rounding: str) -> Fraction:
    scale = 10**FACTOR_PLACES
    return Fraction(factor * scale // 1, scale) if rounding == COTERM_ROUNDING else factor


def _refuse_other_period(case: Case) -> None:
    """A price that is the record's own, for another period, is more likely a gap in the record than a wrong price."""
    line, currency = case.line, case.amendment.agreement.currency
    least, most = factors_behind(line.factor) if line.factor is not None else (UNPRORATED, UNPRORATED)
    if line.unit_price is not None:
        is_same = in_minor(line.unit_price, currency) == case.price
    else:
        printed = line.prorated_unit_price
        is_same = line.factor is None or may_show(
            printed or line.extended, currency, case.price * least, case.price * most
        )
    if is_same and case.row.shape is not Shape.ONE_TIME:
        raise CannotJudge(note("held-period", printed=line.price_period_months, recorded=case.row.record.months))


def _owe_percentage(case: Case) -> None:
    product, agreed, rows = case.row.record.product, case.pricing.exception, case.amendment.recurring()
    if product is None or product.percent is None:
        raise CannotJudge(note("held-no-basis", missing="percentage", sku=case.line.sku))
    if agreed and (case.pricing.has_agreed_price or agreed.charged_from):
        raise CannotJudge(note("held-exception", reference=agreed.reference, problem="the line is a percentage"))
    if not rows:
        raise CannotJudge(note("held-percentage", problem="the order has none"))
    if unknown := [str(row.line.number) for row in rows if not row.is_priced]:
        raise CannotJudge(note("held-percentage", problem=f"no amount is known for line {', '.join(unknown)}"))
    if sum(row.record is case.row.record for row in case.amendment.rows) > 1:
        raise CannotJudge(note("held-percentage", problem="this SKU takes it on more than one line"))
    share = Fraction(product.percent) / 100
    case.by_amount, case.owed = True, rounded(share * sum(row.owed or 0 for row in rows), case.rounding)
    currency, printed = case.amendment.agreement.currency, case.line.unit_price
    unprorated = share * sum(in_minor(row.line.quantity * (row.line.unit_price or 0), currency) for row in rows)
    case.takes_basis = printed is not None and may_show(printed, currency, unprorated, unprorated)
