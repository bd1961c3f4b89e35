"""The product's one duration type, and the calendar arithmetic under it."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from fractions import Fraction

ONE_DAY = timedelta(days=1)
CYCLE_YEARS, CYCLE_DAYS = 400, 146_097  # after which the calendar repeats


class Unit(StrEnum):
    DAY = "day"
    BUSINESS_DAY = "business day"
    WEEK = "week"
    FORTNIGHT = "fortnight"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


DAYS_IN = {Unit.DAY: 1, Unit.WEEK: 7, Unit.FORTNIGHT: 14}
MONTHS_IN = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12}


def month_length(day: date) -> int:
    return monthrange(day.year, day.month)[1]


def months_apart(earlier: date, later: date) -> int:
    return (later.year - earlier.year) * 12 + later.month - earlier.month


def add_months(anchor: date, months: int) -> date:
    """Keeps the anchor's day, clamped in short months. Always count from the anchor, or the day drifts."""
    year, month = divmod(anchor.year * 12 + anchor.month - 1 + months, 12)
    day = anchor.day if anchor.day <= 28 else min(anchor.day, monthrange(year, month + 1)[1])
    return date(year, month + 1, day)


def days_inclusive(first: date, last: date) -> int:
    return (last - first).days + 1


@dataclass(frozen=True, slots=True)
class Duration:
    amount: Fraction
    unit: Unit

    def after(self, day: date) -> date:
        return self._shift(day, 1)

    def before(self, day: date) -> date:
        return self._shift(day, -1)

    def days_from(self, day: date, sign: int = 1) -> Fraction:
        """Its exact length, counted from `day`. A fraction of a month is that share of the month it falls in."""
        if self.unit in DAYS_IN:
            return self.amount * DAYS_IN[self.unit]
        if self.unit not in MONTHS_IN:
            return Fraction(abs((self._shift(day, sign) - day).days))
        months, part = divmod(self.amount.numerator * MONTHS_IN[self.unit], self.amount.denominator)
        cycles, months = divmod(months, 12 * CYCLE_YEARS)
        reached = add_months(day, sign * months)
        part_days = part and part * abs((add_months(day, sign * (months + 1)) - reached).days)
        days = cycles * CYCLE_DAYS + abs((reached - day).days)
        return Fraction(days * self.amount.denominator + part_days, self.amount.denominator)

    def _shift(self, day: date, sign: int) -> date:
        """Part days are dropped."""
        if self.unit is not Unit.BUSINESS_DAY:
            return day + timedelta(days=sign * int(self.days_from(day, sign)))
        for _ in range(int(self.amount)):
            day += sign * ONE_DAY
            while day.weekday() > 4:
                day += sign * ONE_DAY
        return day

    def __str__(self) -> str:
        return f"{self.amount} {self.unit}{'' if self.amount == 1 else 's'}"


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_DIGIT_WORD = "|".join(_SMALL.split()[1:10])
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_DIGIT_WORD}))?|{'|'.join(_SMALL.split()[::-1])})"
_IN_WORDS = rf"(?:(?:a|{_DIGIT_WORD})[ -]hundred(?:[ -](?:and[ -])?{_UNDER_100})?|{_UNDER_100})"

# Patterns without groups, for use inside larger ones; compile them ignoring case.
NUMBER_PATTERN = rf"(?:\d{{1,4}}(?:\.\d{{1,4}})?|(?:{_IN_WORDS}(?: and a half)?|half an?|an?)\b)"
UNIT_PATTERN = r"(?:(?:business|working)[ -]day|(?:calendar )?(?:day|week|month|quarter|year)|fortnight)s?\b"
DURATION_PATTERN = rf"{NUMBER_PATTERN}[ -]?{UNIT_PATTERN}"

_NUMBER = re.compile(NUMBER_PATTERN, re.ASCII)
_DURATION = re.compile(rf"({NUMBER_PATTERN})[ -]?({UNIT_PATTERN})", re.ASCII)


def parse_number(text: str) -> Fraction | None:
    """Digits, decimals, number words below a thousand, or "a"."""
    text = " ".join(text.lower().split())
    if not _NUMBER.fullmatch(text):
        return None
    if text[0].isdigit():
        return Fraction(text)
    if text.startswith("half"):
        return Fraction(1, 2)
    whole_part = text.removesuffix(" and a half")
    value = 0
    for word in re.split("[ -]", whole_part):
        if word == "hundred":
            value *= 100
        elif word != "and":
            value += NUMBER_WORDS.get(word, 1)
    return value + Fraction(whole_part != text, 2)


def parse_duration(text: str) -> Duration | None:
    """The duration that the whole of `text` spells, or None."""
    match = _DURATION.fullmatch(" ".join(text.lower().split()))
    amount = parse_number(match[1]) if match else None
    if match is None or amount is None:
        return None
    unit = match[2].removeprefix("calendar ").removesuffix("s")
    return Duration(amount, Unit.BUSINESS_DAY if unit.startswith(("business", "working")) else Unit(unit))
