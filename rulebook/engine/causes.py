"""Why a line is off: the slip or setting that would have produced the printed figure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from rulebook.engine.conventions import CONVENTIONS, Span, exact_factor
from rulebook.engine.durations import ONE_DAY, add_months, days_inclusive
from rulebook.engine.facts import Kind
from rulebook.engine.money import COTERM_ROUNDING, ROUNDINGS, divide, extend, shows_factor, to_minor
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import Case, Verdict, basis_price

MIN_FINDINGS_FOR_A_PATTERN = 3
_AS_PRINTED = "line-half-up"  # accepts a factor rounded or truncated to its own places


def causes_of(case: Case, verdict: Verdict, order_date: date) -> Iterator[Note]:
    if verdict is Verdict.TERM_NOT_COTERMINOUS:
        yield from _end_causes(case)
    elif verdict is Verdict.UNIT_PRICE_NOT_CONTRACTED:
        yield from _price_causes(case)
    elif verdict in (Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG) and case.factor is not None:
        if roundings := _roundings_that_fit(case, case.factor, verdict):
            yield note("cause-rounding", names=" or ".join(roundings), settings=roundings)
        elif verdict is Verdict.PRORATION_MISCOMPUTED:
            yield from _proration_causes(case, order_date)


def _end_causes(case: Case) -> Iterator[Note]:
    end, earlier = case.line.coterm_end, case.agreement.earlier_ends
    if end in earlier:
        yield note("cause-initial-term-end" if end == earlier[0] else "cause-earlier-term-end")
    elif abs(end - case.term.end) == ONE_DAY:
        yield note("cause-exclusive-end")
    elif any(add_months(start, 12) in (end, end + ONE_DAY) for start in (case.start, case.line.service_start)):
        yield note("cause-anniversary")


def _price_causes(case: Case) -> Iterator[Note]:
    list_price = case.price.list_price if case.price else None
    if case.unit_price == basis_price(case.price, case.kind.other, case.agreement):
        yield note("cause-other-basis", kind="a new product" if case.kind is Kind.EXPANSION else "an expansion")
    elif list_price is not None and case.unit_price == to_minor(list_price, case.agreement.currency):
        yield note("cause-list-price")
    elif case.kind is Kind.NEW_PRODUCT and _is_discount_rounded_up(case):
        yield note("cause-rounding", names="rounding the discounted price half up")


def _is_discount_rounded_up(case: Case) -> bool:
    schedule, price = case.agreement.schedule, case.price
    if schedule is None or schedule.discount_pct is None or price is None or price.list_price is None:
        return False
    exact = (to_minor(price.list_price, case.agreement.currency) or 0) * (1 - Fraction(schedule.discount_pct) / 100)
    return case.unit_price == divide(exact.numerator, exact.denominator, half_up=True)


def _roundings_that_fit(case: Case, factor: Fraction, verdict: Verdict) -> tuple[str, ...]:
    printed = case.line.factor
    if printed is not None and not shows_factor(printed, factor, _AS_PRINTED):
        return ()
    fitting = tuple(
        rounding
        for rounding in ROUNDINGS
        if rounding != case.agreement.rounding
        and case.charged == extend(case.quantity, case.unit_price, factor, rounding)
        and (printed is None or shows_factor(printed, factor, rounding))
    )
    if fitting or printed is None:
        return fitting
    if verdict is Verdict.PRORATION_MISCOMPUTED:
        return ("writing the factor to the places printed",)
    own = Fraction(printed)
    if case.charged in (extend(case.quantity, case.unit_price, own, each) for each in ROUNDINGS):
        return ("rounding the amount from the printed factor",)
    return ()


def _produces(case: Case, factor: Fraction) -> bool:
    if case.line.factor is not None:
        return any(shows_factor(case.line.factor, factor, each) for each in (COTERM_ROUNDING, _AS_PRINTED))
    return any(case.charged == extend(case.quantity, case.unit_price, factor, each) for each in ROUNDINGS)


def _proration_causes(case: Case, order_date: date) -> Iterator[Note]:
    term, convention = case.term, case.agreement.convention
    span = Span(case.start, term.end, term.start, case.agreement.price_period_months)
    for code, start in (("cause-printed-start", case.line.service_start), ("cause-order-date", order_date)):
        if term.covers(start) and _produces(case, exact_factor(convention, span._replace(start=start))):
            yield note(code)
            return
    day_short = (
        Fraction(days_inclusive(case.start, term.end) - 1, days_inclusive(term.start, term.end)),
        exact_factor(convention, span._replace(end=term.end - ONE_DAY)),
    )
    if any(_produces(case, factor) for factor in day_short):
        yield note("cause-exclusive-end")
    others = tuple(name for name in CONVENTIONS if name != convention and _produces(case, exact_factor(name, span)))
    if others:
        yield note("cause-convention", names=" or ".join(others), settings=others)


class CommonCause(NamedTuple):
    description: str
    explained: int
    findings: int

    def __str__(self) -> str:
        return (
            f"One cause explains {self.explained} of {self.findings} findings: {self.description}. "
            "Check the agreement's settings and the export before returning these orders."
        )


_DESCRIPTIONS = {
    "cause-initial-term-end": "ending on the initial term's end",
    "cause-earlier-term-end": "ending on an earlier term's end",
    "cause-anniversary": "ending on the add-on's anniversary",
    "cause-exclusive-end": "exclusive end dates",
    "cause-order-date": "prorating from the order date",
    "cause-printed-start": "prorating from the printed start",
    "cause-other-basis": "the other price basis",
    "cause-list-price": "list prices without the discount",
    "cause-convention": "another convention",
    "cause-rounding": "rounding",
}


class CauseTally:
    """Counts causes over an import, since one that explains most findings is a wrong setting."""

    def __init__(self) -> None:
        self.findings = 0
        self.by_code: Counter[str] = Counter()
        self.by_setting: Counter[tuple[str, str]] = Counter()

    def add(self, failing_lines: Iterable[Sequence[Note]]) -> None:
        for notes in failing_lines:
            self.findings += 1
            for cause in notes:
                if cause.is_cause:
                    self.by_code[cause.code] += 1
                    self.by_setting.update((cause.code, setting) for setting in cause.settings)

    def common_cause(self) -> CommonCause | None:
        for code, explained in self.by_code.most_common(1):
            if explained < MIN_FINDINGS_FOR_A_PATTERN or 2 * explained <= self.findings:
                break
            counts = {setting: count for (of, setting), count in self.by_setting.items() if of == code}
            likeliest = " or ".join(setting for setting, count in counts.items() if count == max(counts.values()))
            description = _DESCRIPTIONS[code] + (f", most often {likeliest}" if likeliest else "")
            return CommonCause(description, explained, self.findings)
        return None
