"""Dates for the lines that have none of their own, from the form's header or sentences."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import product

from orders.intake.errors import Unreadable
from orders.intake.paper import labels
from orders.intake.paper.facts import Fact, Facts
from orders.intake.paper.lines import Found
from orders.intake.paper.prices import PRORATED, Figures, Priced, price_lines
from orders.intake.values.notation import Notation
from rulebook.engine.durations import ONE_DAY, add_months

_MOST_CANDIDATES = 4


def date_and_price(
    lines: Sequence[tuple[Found, Figures]], facts: Facts, notation: Notation, ordered: date, *, ends_are_exclusive: bool
) -> list[Priced]:
    """Gives each line its dates. Where the form has several that could be meant, the arithmetic must choose."""
    leaning = [found for found, _ in lines if not found.is_undated and not (found.start and found.end)]
    _doubt_strays([found for found, _ in lines if not found.is_undated and not found.has_date_columns])
    starts = _days(facts.all("service_start"), notation) if any(not each.start for each in leaning) else {}
    ends = _days(facts.all("coterm_end"), notation) if any(not each.end for each in leaning) else {}
    if is_implied := not ends and any(not each.end and (each.start or starts) for each in leaning):
        ends = _implied_ends(facts, starts, notation, ends_are_exclusive=ends_are_exclusive)

    def tried(start: date | None, end: date | None) -> list[Priced]:
        for found, figures in lines:
            first = _day(found, found.start, notation) or (None if found.is_undated else start)
            last = _day(found, found.end, notation) or (None if found.is_undated else end)
            figures.dates = (first, last - timedelta(ends_are_exclusive)) if first and last else None
        return price_lines([figures for _, figures in lines])

    def proved(choice: tuple[date | None, date | None]) -> int:
        priced = zip(lines, tried(*choice), strict=True)
        return sum(p.fits and bool(p.pricing and p.pricing.months != PRORATED) for (f, _), p in priced if f in leaning)

    choices: list[tuple[date | None, date | None]] = list(product(starts or [None], ends or [None]))
    scores = {choice: proved(choice) for choice in choices} if leaning else {}
    start, end = max(choices, key=lambda choice: scores.get(choice, 0))
    is_proved = bool(scores.get((start, end)))
    for name, day, candidates in (("start", start, starts), ("end", end, ends)):
        if day and (doubt := _doubt(name, day, candidates, is_proved)):
            for found in leaning:
                found.doubts += [doubt] * (not getattr(found, name))
    if start and end and starts[start].rank >= labels.LIKELY and (other := _unexplained(facts, notation, start, end)):
        for found in leaning:
            found.doubts += [f"its start may be {other}, whose label is not understood"] * (not found.start)
    for found in leaning:
        found.end_is_implied = is_implied and bool(end) and not found.end
    priced = tried(start, end)
    stated = _days(facts.all("service_start"), notation)
    for found, figures in lines:
        if figures.dates:
            is_own = found.start_is_its_own if found.start else stated[figures.dates[0]].rank <= labels.OWN
            found.may_start_later = any(day > figures.dates[0] for day in (stated if is_own else (*stated, ordered)))
        if not figures.dates and (found.start or found.end or (found in leaning and (start or end))):
            found.doubts.append(f"the form gives no {'end' if found.start or start else 'start'} date for it")
    return priced


def _implied_ends(
    facts: Facts, starts: Iterable[date], notation: Notation, *, ends_are_exclusive: bool
) -> dict[date, Fact]:
    """From a number of months or a renewal date. Either may be the agreement's, so arithmetic must bear it out."""
    after = {add_months(start, int(fact.text)): fact for fact in facts.all("months")[:1] for start in starts}
    after |= _known_days(facts.all("renewal"), notation)
    return {
        day if ends_are_exclusive else day - ONE_DAY: fact._replace(rank=labels.DOUBTFUL) for day, fact in after.items()
    }


def _unexplained(facts: Facts, notation: Notation, start: date, end: date) -> date | None:
    return next((day for day in _known_days(facts.all("unexplained"), notation) if start < day < end), None)


def _known_days(facts: list[Fact], notation: Notation) -> dict[date, Fact]:
    """Of dates that the form can be read without."""
    days: dict[date, Fact] = {}
    for fact in facts[:_MOST_CANDIDATES]:
        with suppress(Unreadable):
            days |= _days([fact], notation)
    return days


def _doubt_strays(lines: list[Found]) -> None:
    """Periods written between the lines go with the nearest. If a line is left without one, all may be out of step."""
    if any(each.start for each in lines) and not all(each.start for each in lines):
        for each in lines:
            each.doubts.append("not every line has a period, so which is its own is not certain")


def _doubt(name: str, day: date, candidates: dict[date, Fact], is_proved: bool) -> str:
    chosen, best = candidates[day], min(fact.rank for fact in candidates.values())
    if chosen.is_doubtful:
        return f"its {name} date is not clear in the scan"
    rivals = [
        other for other, fact in candidates.items() if other != day and fact.rank <= max(chosen.rank, labels.LIKELY)
    ]
    is_overruled = chosen.rank > best and (best <= labels.PLAIN or chosen.rank == labels.DOUBTFUL)
    if is_overruled or (rivals and not is_proved):
        return f"the form gives both {day} and {rivals[0]} as its {name}"
    if chosen.rank == labels.DOUBTFUL and not is_proved:
        return f"{day} may be the {name} of the agreement, and not of this line"
    return ""


def _days(facts: list[Fact], notation: Notation) -> dict[date, Fact]:
    days: dict[date, Fact] = {}
    for fact in facts[:_MOST_CANDIDATES]:
        days.setdefault(notation.day("date", fact.text), fact)
    return days


def _day(found: Found, text: str, notation: Notation) -> date | None:
    try:
        return notation.day("date", text) if text else None
    except Unreadable as error:
        raise Unreadable(error.cause, found.entry.anchor.number) from None
