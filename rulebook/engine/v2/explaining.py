"""How a line was judged, in words and within the cap: recorded inputs and day counts, and nothing derived."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from rulebook.engine.agreement import agreement_for
from rulebook.engine.conventions import describe_span
from rulebook.engine.facts import ApprovedException, Entitlement, Kind, Order, Price, StoredRecord, Tier
from rulebook.engine.readings import Correction, NarrativeReading
from rulebook.engine.rules import Verdict
from rulebook.engine.v2.basis import Basis, Input
from rulebook.engine.v2.case import Case
from rulebook.engine.v2.figures import money_text
from rulebook.engine.v2.judge import Judged, work_out
from rulebook.engine.v2.pieces import tiers_of
from rulebook.engine.v2.rules import objection_to_reduction
from rulebook.engine.v2.shapes import Shape

_PRICES = {
    "protected": "the protected price, {figure}{record}",
    "schedule-list": "the list price, {figure}{record}",
    "book-list": 'the list price, {figure} in the price book "{record}"',
    "contracted-price": "the customer's contracted price, {figure}",
    "exception-price": "the price of {figure} in {record}",
    "paid": "the price paid, {figure} on {record}",
    "paid-prorated": "the price paid on {record}, whose net price for those days is {figure}",
}
_DISCOUNTS = {
    "schedule-discount": "{figure}%",
    "clause-discount": "{figure}% by the agreement's clauses",
    "default-discount": "{figure}% by the desk's default clauses",
    "contracted-discount": "the customer's contracted {figure}%",
    "shared-discount": "the {figure}% that all the holdings share",
    "holding-discount": "{figure}% as on {record}",
    "exception-discount": "{figure}% by {record}",
    "clause-partner": "the partner's {figure}% by the agreement's clauses",
    "default-partner": "the partner's {figure}% by the desk's default clauses",
    "shared-partner": "the partner's {figure}% as on the holdings",
    "holding-partner": "the partner's {figure}% as on that holding",
    "tier": "{figure}% for {record}",
}
_SHAPES = {
    Shape.ADDITION: "an addition",
    Shape.REDUCTION: "a reduction",
    Shape.ONE_TIME: "a one-time charge, which is not prorated",
    Shape.USAGE: "usage, which is billed in arrears",
    Shape.PERCENTAGE: "a percentage of the order's additions and reductions",
    Shape.BUNDLED: "included in a bundle",
    Shape.UNLISTED: "a SKU that is not on record",
}


class Explanation(NamedTuple):
    facts: list[tuple[str, str]]  # labelled, in the order that they are shown
    why: str = ""  # the broken rule, with the line's own figures
    shape: Shape = Shape.UNLISTED

    @property
    def has_kind(self) -> bool:
        """Whether being an expansion or a new product can bear on the line."""
        return self.shape in (Shape.ADDITION, Shape.USAGE, Shape.UNLISTED)

    @property
    def is_dated(self) -> bool:
        return self.shape is not Shape.ONE_TIME


def explain_lines(
    order: Order, stored: StoredRecord, narratives: Sequence[NarrativeReading], corrections: Sequence[Correction]
) -> list[Explanation]:
    return [_explain(each) for each in work_out(order, stored, agreement_for(order, stored), narratives, corrections)]


def _explain(judged: Judged) -> Explanation:
    case, found = judged.case, judged.finding
    if case is None or found.held:
        return Explanation([], shape=judged.shape)
    return Explanation(list(_facts(case)), _why(case, found.verdict) if found.fails else "", judged.shape)


def _facts(case: Case) -> Iterator[tuple[str, str]]:
    row, stored, agreed = case.row, case.amendment.stored, case.pricing.exception
    yield "Judged as", _SHAPES[row.shape] + ", one row of a ramp" * (row.follows or row.is_followed)
    if row.shape is Shape.REDUCTION:
        clause = stored.clauses.reductions or stored.default_clauses.reductions
        source = "the agreement's clauses" if stored.clauses.reductions else "the desk's default clauses"
        if row.offset:
            yield "Rebilled", f"{_plain(row.offset)} on the same dates, so only the net can be a reduction"
        if clause:
            yield "Reductions", f"{clause}, by {source}"
    tiers = tiers_of(case.pricing) if case.pieces else None
    if row.shape is Shape.REDUCTION or (tiers and tiers.counts_holding):
        if (held := row.record.quantity_on(case.start)) is not None:
            yield "Quantity held", f"{_plain(held)}, by the holdings in force on {case.start}"
        elif row.line.prior_quantity is not None:
            yield "Quantity held", f"{_plain(row.line.prior_quantity)}, by the line's own prior quantity"
    if tiers:
        yield "Tiers", f'"{tiers.name}", {"graduated" if tiers.graduated else "by volume"}'
    if agreed:
        yield "Exception", _exception(agreed)
    if row.shape is Shape.PERCENTAGE and row.record.product and row.record.product.percent is not None:
        yield "Basis", f'{_plain(row.record.product.percent)}%, in the price book "{", ".join(stored.price_books)}"'
    yield from _pieces(case)


def _pieces(case: Case) -> Iterator[tuple[str, str]]:
    convention, months = case.amendment.agreement.convention, case.row.record.own_months
    if len(case.pieces) == 1 and case.basis:
        yield "Basis", _words(case.basis)
        if span := case.pieces[0].span:
            yield "Runs for", describe_span(convention, span)
    else:
        for number, (quantity, bases, span, _) in enumerate(case.pieces, 1):
            days = f" from {span.start} to {span.end}" if span else ""
            units = _plain(Decimal(quantity.numerator) / quantity.denominator)
            yield f"Piece {number}", f"{units}{days}, at {_words(bases[0])}"
    if months not in (None, case.amendment.agreement.price_period_months) and case.pieces and case.pieces[0].span:
        yield "A price buys", f"{months} month{'s' * (months != 1)}, by the record of this SKU"
    elif months is None and case.row.record.product and case.pieces and (span := case.pieces[0].span):
        months = span.price_period_months
        yield "A price buys", f"{months} month{'s' * (months != 1)}, by the agreement, as this SKU has none on record"


def _exception(agreed: ApprovedException) -> str:
    terms = (
        f"charged from {agreed.charged_from}" if agreed.charged_from else "",
        f"ending {agreed.ends_on}" if agreed.ends_on else "",
    )
    return ", ".join(filter(None, (agreed.reference, f"approved by {agreed.approved_by}", *terms)))


def _words(basis: Basis) -> str:
    price, *discounts = basis.inputs
    parts = [_PRICES[price.code].format(figure=f"{price.figure:,f}", record=_record(price))]
    parts += [_DISCOUNTS[each.code].format(figure=_plain(each.figure), record=_record(each)) for each in discounts]
    return ", less ".join(parts)


def _record(each: Input) -> object:
    match each.record:
        case Price(price_from=day):
            return f" in the schedule's step from {day}" if day else ""
        case Entitlement(reference=name, start=start, end=end):
            return f"the holding {name + ' ' if name else ''}from {start}" + (f" to {end}" if end else "")
        case ApprovedException(reference=name):
            return f"the exception {name}"
        case Tier(from_quantity=least):
            return f"the tier from {least:,}" if least else "a quantity below the first tier"
    return each.record


def _plain(figure: Decimal) -> str:
    return f"{figure.normalize():,f}"


def _why(case: Case, verdict: Verdict | None) -> str:
    line, term, shape = case.line, case.amendment.term, case.row.shape
    currency = case.amendment.agreement.currency
    amount, price = money_text(line.extended, currency), ""
    if line.unit_price is not None:
        price = money_text(line.unit_price, currency)
    elif line.prorated_unit_price is not None:
        price = f"{money_text(line.prorated_unit_price, currency)}, prorated"
    match verdict:
        case Verdict.REDUCTION_NOT_PERMITTED:
            return objection_to_reduction(case)
        case Verdict.TERM_NOT_COTERMINOUS:
            ending = "the term" if case.last_day == term.end else "its exception"
            return f"The line ends on {line.coterm_end}, but {ending} ends on {case.last_day}."
        case Verdict.ADDON_OUTSIDE_TERM:
            return f"The add-on starts on {case.start}, which is not inside the term, {term}."
        case _ if shape is Shape.PERCENTAGE:
            return f"The amount, {amount}, is not the recorded percentage of the order's recurring lines."
        case _ if case.by_amount:
            parts = "its pieces come to" if len(case.pieces) > 1 else "the days after its free time come to"
            return f"The amount, {amount}, is not what {parts}."
        case Verdict.UNIT_PRICE_NOT_CONTRACTED if case.basis:
            return f"{_subject(case)} takes {_words(case.basis)}. The line has {price}."
        case _ if shape is Shape.USAGE:
            return f"Usage is billed in arrears, but the line charges {amount}."
        case Verdict.PRORATION_MISCOMPUTED if span := case.pieces[0].span:
            convention = case.amendment.agreement.convention
            printed = f"amount, {amount}" if line.factor is None else f"factor, {line.factor:f}"
            return (
                f"From {case.start} the add-on runs for {describe_span(convention, span)}. "
                f"The printed {printed}, is not what {convention} gives."
            )
        case Verdict.PRORATION_MISCOMPUTED:
            return f"A one-time charge is not prorated, but the line has a factor of {line.factor}."
    if line.unit_price is None:
        return f"The amount, {amount}, and the price, {price}, are not both what the basis comes to."
    figures = f"{_plain(line.quantity)} × {price}" + ("" if line.factor is None else f" × {line.factor:,f}")
    return f"The line's own figures, {figures}, do not come to its {amount}."


def _subject(case: Case) -> str:
    if case.pricing.has_agreed_price or tiers_of(case.pricing):
        return "This line"
    by_shape = {Shape.REDUCTION: "A reduction", Shape.ONE_TIME: "A one-time charge"}
    return by_shape.get(case.row.shape) or ("An expansion" if case.pricing.kind is Kind.EXPANSION else "A new product")
