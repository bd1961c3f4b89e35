"""From a line of text to a limit, or to the reason that it is not one."""

import re
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import lru_cache

from rulebook.engine.durations import Duration, Unit, parse_duration, parse_number
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, kind_of_type
from rulebook.engine.limits.bounds import Guard, Limit, Subject, folded
from rulebook.errors import CotermError

LONGEST_LINE = 500
_FIELDS = "region|sku|kind|customer"
_SUBJECTS = "|".join(Subject)
_GUARDED = re.compile(r"(when|unless) (.*?) ?: ?([^:]*)")
_CONDITION = re.compile(rf"({_FIELDS}) is (.+)")
_MORE_THAN_A_NAME = re.compile(rf"^(?:not|in|one of|either)\b(?!-)| or |\b(?:{_FIELDS}) is\b")
_BOUND = re.compile(r"(.*?) ?\bat (most|least)\b ?(.*?)\.?")
_LONG_NUMBER = re.compile(r"(\d*\.\d+|\d+|[1-9]\d{0,2}(?:,\d{3})+) ?([a-z]+)", re.ASCII)
_THOUSANDS = re.compile(r"(.+) thousand(?:,? (?:and )?(.+))? ([a-z]+)")
_EXAMPLE = re.compile(r"example (within|outside) ?: ?(\S+) to (\S+)(?: when (.+))?")


class NotUnderstood(CotermError, ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Example:
    """A stretch of days that is pinned as being within, or outside, the limit above it."""

    outside: bool
    first: date
    last: date
    facts: dict[str, str]


@lru_cache(maxsize=4096)
def parse_limit(text: str) -> Limit:
    if len(text) > LONGEST_LINE:
        raise NotUnderstood(f"it is longer than {LONGEST_LINE} characters")
    rest, guard = folded(text), None
    if guarded := _GUARDED.fullmatch(rest):
        guard, rest = Guard(*_condition(guarded[2]), unless=guarded[1] == "unless"), guarded[3]
    elif rest.startswith(("when ", "unless ")):
        raise NotUnderstood("a colon must follow the condition")
    bound = _BOUND.fullmatch(rest)
    if not bound:
        raise NotUnderstood('it has no "at most" or "at least"')
    if not re.fullmatch(_SUBJECTS, bound[1]):
        raise NotUnderstood(f'"{bound[1]}" is not a subject. Use {", ".join(Subject)}')
    duration = parse_duration(bound[3]) or _long_duration(bound[3])
    if duration is None or duration.unit is Unit.BUSINESS_DAY:
        raise NotUnderstood(
            f'"{bound[3]}" is not a duration. Write one number, then day, week, fortnight, month, quarter or year'
        )
    return Limit(" ".join(text.split()), guard, Subject(bound[1]), bound[2] == "most", duration)


def _long_duration(text: str) -> Duration | None:
    """Numbers that a narrative never holds, since there they would be references or amounts."""
    amount: Fraction | None = None
    if match := _LONG_NUMBER.fullmatch(text):
        amount = Fraction(match[1].replace(",", ""))
    elif match := _THOUSANDS.fullmatch(text):
        thousands, rest = parse_number(match[1]), parse_number(match[2] or "0")
        amount = None if thousands is None or rest is None else 1000 * thousands + rest
    one = parse_duration(f"1 {match.groups()[-1]}") if match else None
    return Duration(amount, one.unit) if one and amount is not None else None


def _condition(text: str) -> tuple[str, str]:
    match = _CONDITION.fullmatch(text)
    if not match:
        raise NotUnderstood(f'"{text}" is not a condition. Use region is X, sku is X, kind is X or customer is X')
    field, value = match.groups()
    if quoted := re.fullmatch('["“]([^"“”]*[^"“” ]) ?["”]', value):
        value = quoted[1].strip()
    elif value != "in" and _MORE_THAN_A_NAME.search(value):  # IN is India
        raise NotUnderstood(f'a condition takes one name. If "{value}" is one, put it in double quotes')
    if field != "kind":
        return field, value
    if kind := kind_of_type(value):
        return field, kind
    raise NotUnderstood(f'"{value}" is not a kind. Use expansion or new-product')


def parse_example(text: str) -> Example:
    match = _EXAMPLE.fullmatch(folded(text))
    if not match:
        raise NotUnderstood('an example reads "example within|outside: DATE to DATE [when CONDITION]"')
    facts = dict([_condition(match[4])]) if match[4] else {}
    return Example(match[1] == "outside", _day(match[2]), _day(match[3]), facts)


def _day(text: str) -> date:
    try:
        if EARLIEST_DATE <= (day := date.fromisoformat(text)) <= LATEST_DATE:
            return day
    except ValueError:
        pass
    raise NotUnderstood(f'"{text}" is not a date. Write it like 2026-01-31')
