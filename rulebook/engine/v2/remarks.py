"""The notes on a line that was judged: how it was read, what it rests on, and the slip that would explain it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rulebook.engine import causes
from rulebook.engine.conventions import ACTUAL_DAYS, WHOLE_MONTHS
from rulebook.engine.facts import Kind
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import FAILURES, Verdict
from rulebook.engine.v2.basis import CannotJudge, Pricing
from rulebook.engine.v2.case import Case, shows_price
from rulebook.engine.v2.figures import as_multiplied, discounted, in_minor
from rulebook.engine.v2.pieces import tiers_of
from rulebook.engine.v2.rules import Ruling
from rulebook.engine.v2.shapes import Shape

_WRONG_FIGURE = (Verdict.UNIT_PRICE_NOT_CONTRACTED, Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG)


def remarks_on(case: Case, ruling: Ruling) -> Iterator[Note]:
    if ruling.note:
        yield ruling.note
    if ruling.verdict is None:
        return
    yield from _readings(case, ties=ruling.verdict is Verdict.TIES)
    yield from _grounds(case)
    yield from _defaults(case, ruling.verdict)
    if ruling.verdict is Verdict.TIES:
        return
    yield from _causes(case, ruling.verdict)
    if ruling.verdict is Verdict.ADDON_OUTSIDE_TERM and case.start == case.last_day:
        yield note("start-on-last-day")
    if ruling.at_issue == 0 and (case.charged or case.owed):
        yield note("errors-cancel")
    if ruling.also_broken:
        yield note("also-fails", rules=" and ".join(f"{FAILURES[each].rule} ({each})" for each in ruling.also_broken))


def _readings(case: Case, *, ties: bool) -> Iterator[Note]:
    line, reading, kind = case.line, case.row.reading, case.pricing.kind
    if case.row.shape is Shape.ADDITION and not reading.kind.doubt and line.coded_kind not in (None, kind):
        code = "type-miscoded" if ties else "kind-differs"
        yield note(code, coded=line.coded_kind, kind=kind, source=reading.kind.source)
    if (
        case.row.shape is not Shape.ONE_TIME
        and not reading.start.doubt
        and line.service_start not in (None, case.start)
    ):
        code = "start-moved" if ties else "start-differs"
        yield note(code, start=case.start, printed=line.service_start, source=reading.start.source)


def _grounds(case: Case) -> Iterator[Note]:
    record, agreement = case.row.record, case.amendment.agreement
    if case.row.shape is Shape.BUNDLED:
        yield note("bundled")
    if agreed := case.pricing.exception:
        yield note("exception-applied", reference=agreed.reference, approver=agreed.approved_by)
    elif record.exception and record.exception.max_quantity is not None:
        most = f"{record.exception.max_quantity.normalize():f}"
        yield note("exception-exceeded", reference=record.exception.reference, most=most)
    for each in case.basis.inputs if case.basis else ():
        if each.code == "shared-discount":
            yield note("shared-discount", percent=f"{each.figure.normalize():f}")
    is_ignored = record.months != agreement.price_period_months and agreement.convention in (ACTUAL_DAYS, WHOLE_MONTHS)
    if is_ignored and case.pieces and case.pieces[0].span:
        yield note("period-ignored", sku=case.line.sku, months=record.months, convention=agreement.convention)


def _defaults(case: Case, verdict: Verdict) -> Iterator[Note]:
    """An export may only have lacked the column, so a line says which default it rests on."""
    record = case.row.record
    if not (record.product and case.pieces):
        return
    if (tiers := tiers_of(case.pricing)) and tiers.is_mode_assumed:
        yield note("default-mode", name=tiers.name)
    if verdict in _WRONG_FIGURE and case.pieces[0].span:
        is_price_alone = verdict is Verdict.UNIT_PRICE_NOT_CONTRACTED and (case.line.unit_price or case.line.factor)
        if record.own_months is None and not is_price_alone:
            yield note("default-period", sku=case.line.sku)
        is_stated = record.product.charge or any(step.charge for step in record.steps)
        if not is_stated and case.pieces[0].factor != 1 and case.charged == case.pieces[0].quantity * case.price:
            yield note("default-charge", sku=case.line.sku)


def _causes(case: Case, verdict: Verdict) -> Iterator[Note]:
    amendment = case.amendment
    if verdict is Verdict.TERM_NOT_COTERMINOUS:
        yield from causes.end_causes(case.line, case.start, amendment.term, amendment.agreement)
    elif verdict is Verdict.UNIT_PRICE_NOT_CONTRACTED and case.pieces:
        yield from _price_causes(case, case.pricing)
    elif verdict in (Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG) and not case.by_amount:
        quantity, _, span, factor = case.pieces[0]
        is_plain = span and span.end == amendment.term.end and case.in_line_periods == 1
        if span and is_plain and isinstance(quantity, int) and isinstance(case.price, int):
            agreement = replace(amendment.agreement, price_period_months=span.price_period_months)
            figures = quantity, case.price, case.charged, None, case.price, factor
            line = case.line if case.line.factor is None else replace(case.line, factor=as_multiplied(case.line.factor))
            plain = causes.Case(line, agreement, amendment.term, case.pricing.kind, case.start, *figures)
            yield from causes.amount_causes(plain, verdict, amendment.order.order_date)


def _price_causes(case: Case, pricing: Pricing) -> Iterator[Note]:
    currency, step, product = pricing.agreement.currency, pricing.record.step_on(case.start), pricing.record.product
    listed = product.list_price if product else None
    listed = step.list_price if step and step.list_price is not None else listed
    inputs = case.basis.inputs if case.basis else ()
    if _takes_earlier_step(case, pricing):
        yield note("cause-earlier-step")
    elif _takes_other_basis(case, pricing):
        yield note("cause-other-basis", kind="a new product" if pricing.kind is Kind.EXPANSION else "an expansion")
    elif listed is not None and shows_price(case, in_minor(listed, currency)):
        yield note("cause-list-price")
    elif len(inputs) > 1:
        percents = tuple(each.figure for each in inputs[1:])
        if shows_price(case, discounted(inputs[0].figure, percents, currency, True)[-1]):
            yield note("cause-rounding", names="rounding the discounted price half up")


def _takes_earlier_step(case: Case, pricing: Pricing) -> bool:
    first_day = pricing.term.start
    for day in (first_day, *pricing.record.price_changes(first_day, case.start)) if not tiers_of(pricing) else ():
        with suppress(CannotJudge):
            if any(shows_price(case, price) for price in pricing.bases_on(day)[0].prices):
                return True
    return False


def _takes_other_basis(case: Case, pricing: Pricing) -> bool:
    if pricing.shape is not Shape.ADDITION or pricing.has_agreed_price or tiers_of(pricing):
        return False
    try:
        bases = replace(pricing, kind=pricing.kind.other).bases_on(case.start)
    except CannotJudge:
        return False
    is_recorded = pricing.kind is Kind.NEW_PRODUCT or len(bases[0].inputs) > 1  # else it is only the list price
    return is_recorded and any(shows_price(case, price) for price in bases[0].prices)
