"""Whether two limits can both hold, by real calendar lengths from every start date."""

from datetime import date
from fractions import Fraction
from functools import cache

from rulebook.engine.durations import CYCLE_YEARS, MONTHS_IN, Duration, month_length
from rulebook.engine.limits.bounds import Limit, Subject

_DATINGS = {Subject.BACKDATING, Subject.FORWARD_DATING}


@cache
def day_range(duration: Duration) -> tuple[Fraction, Fraction]:
    """The fewest and most days that it can be."""
    if duration.unit not in MONTHS_IN:
        return (duration.days_from(date.min),) * 2
    # From the 1st to the 28th every start gives one length, and later starts are clamped by degrees.
    firsts = [date(2000 + year, month, 1) for year in range(CYCLE_YEARS) for month in range(1, 13)]
    lengths = {duration.days_from(day) for first in firsts for day in (first, first.replace(day=month_length(first)))}
    return min(lengths), max(lengths)


def always_longer(floor: Duration, ceiling: Duration) -> bool:
    if floor.unit in MONTHS_IN and ceiling.unit in MONTHS_IN:  # both count from the same start
        return floor.amount * MONTHS_IN[floor.unit] > ceiling.amount * MONTHS_IN[ceiling.unit]
    return day_range(floor)[0] > day_range(ceiling)[1]


def can_both_apply(one: Limit, other: Limit) -> bool:
    return not (one.guard and other.guard and one.guard.excludes(other.guard))


def conflict_between(one: Limit, other: Limit) -> str:
    """Why no start date satisfies both, or nothing if one does."""
    floor, ceiling = sorted((one, other), key=lambda limit: limit.at_most)
    if not can_both_apply(one, other) or floor.at_most:
        return ""
    if not ceiling.at_most:
        opposed = {one.subject, other.subject} == _DATINGS and one.duration.amount and other.duration.amount
        return "a start cannot be both before and after the order date" if opposed else ""
    if one.subject is other.subject and always_longer(floor.duration, ceiling.duration):
        return "from every start date, the least allowed is longer than the most allowed"
    return ""


def needs_an_early_start(one: Limit, other: Limit) -> bool:
    """More term remaining than the term may last. Only a start before the term does that, and it fails C-3."""
    floor, ceiling = sorted((one, other), key=lambda limit: limit.at_most)
    return (
        (floor.subject, floor.at_most) == (Subject.REMAINING_TERM, False)
        and (ceiling.subject, ceiling.at_most) == (Subject.TERM_LENGTH, True)
        and can_both_apply(one, other)
        and always_longer(floor.duration, ceiling.duration)
    )
