"""What a limit is, and whether a stretch of days is within it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rulebook.engine.durations import MONTHS_IN, Duration


class Subject(StrEnum):
    TERM_LENGTH = "term length"  # the term's first day to its last
    REMAINING_TERM = "remaining term"  # the effective start to the term's last day
    BACKDATING = "backdating"  # the effective start to the order date
    FORWARD_DATING = "forward dating"  # the order date to the effective start

    @property
    def counts_both_ends(self) -> bool:
        return self in (Subject.TERM_LENGTH, Subject.REMAINING_TERM)

    def days(self, first: date, last: date) -> int:
        return max(0, (last - first).days + self.counts_both_ends)


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


@dataclass(frozen=True, slots=True)
class Guard:
    field: str  # region, sku, kind or customer
    value: str  # folded
    unless: bool

    def applies(self, facts: Mapping[str, str]) -> bool:
        return (folded(facts.get(self.field, "")) == self.value) != self.unless

    def excludes(self, other: "Guard") -> bool:
        """Whether no line can meet both guards."""
        if self.field != other.field:
            return False
        if self.value == other.value:
            return self.unless != other.unless
        if self.unless and other.unless:
            return self.field == "kind"  # there are only two kinds, but always a third region
        return not (self.unless or other.unless)


@dataclass(frozen=True, slots=True)
class Limit:
    text: str
    guard: Guard | None
    subject: Subject
    at_most: bool
    duration: Duration

    def is_breached(self, first: date, last: date, facts: Mapping[str, str]) -> bool:
        if self.guard and not self.guard.applies(facts):
            return False
        days, bound = self.subject.days(first, last), self.duration.days_from(first)
        if not self.at_most:
            return days < bound
        return days > bound + (self.subject.counts_both_ends and lacks_anniversary(first, self.duration))


def lacks_anniversary(first: date, duration: Duration) -> bool:
    """As with a year from 29 February. Such a term is written as ending on either the 27th or the 28th."""
    if first.day <= 28 or duration.unit not in MONTHS_IN or duration.amount * MONTHS_IN[duration.unit] % 1:
        return False
    return duration.days_from(first) != duration.days_from(first.replace(day=1))
