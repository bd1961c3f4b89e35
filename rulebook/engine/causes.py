"""Why a line is off: the slip or setting that would have produced the printed figure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from rulebook.engine.agreement import Agreement
from rulebook.engine.conventions import CONVENTIONS, Span, exact_factor
from rulebook.engine.durations import ONE_DAY, add_months, days_inclusive
from rulebook.engine.facts import Kind, Line, Price, Term
from rulebook.engine.money import COTERM_ROUNDING, ROUNDINGS, extend, shows_factor
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import Verdict

MIN_FINDINGS_FOR_A_PATTERN = 3
_AS_PRINTED = "line-half-up"  # accepts a factor rounded or truncated to its own places


@dataclass(slots=True)
class Case:
    """A line with one price, under one reading, in minor units. The basis and the factor never leave the engine."""

    line: Line
    agreement: Agreement
    term: Term
    kind: Kind
    start: date
    quantity: int
    unit_price: int
    charged: int
    price: Price | None
    basis: int | None
    factor: Fraction | None


def end_causes(line: Line, start: date, term: Term, agreement: Agreement) -> Iterator[Note]:
    end, earlier = line.coterm_end, agreement.earlier_ends
    if end is None:
        return
    if end in earlier:
        yield note("cause-initial-term-end" if end == earlier[0] else "cause-earlier-term-end")
    elif abs(end - term.end) == ONE_DAY:
        yield note("cause-exclusive-end")
    elif any(add_months(day, 12) in (end, end + ONE_DAY) for day in (start, line.service_start or start)):
        yield note("cause-anniversary")


def amount_causes(case: Case, verdict: Verdict, order_date: date) -> Iterator[Note]:
    if case.factor is None:
        return
    if roundings := _roundings_that_fit(case, case.factor, verdict):
        yield note("cause-rounding", names=" or ".join(roundings), settings=roundings)
    elif verdict is Verdict.PRORATION_MISCOMPUTED:
        yield from _proration_causes(case, order_date)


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
        if start and term.covers(start) and _produces(case, exact_factor(convention, span._replace(start=start))):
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
