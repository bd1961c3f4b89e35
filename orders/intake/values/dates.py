"""Dates in their common spellings. One written in digits alone is read in every order; the file decides."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from orders.intake.errors import Unreadable

_MONTH_NAMES = (  # English, German, French, Spanish, Italian, Dutch and Portuguese
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_MONTH = r"([^\W\d_]{3,10}?)\.?"
_DAY = r"([0-9]{1,2})(?i:st|nd|rd|th|er)?"
_YEAR = r"([0-9]{4}|[0-9]{2})"
_SPELLINGS = {
    "year first": r"([0-9]{4})(?:[-/.]|年|\. )([0-9]{1,2})(?:[-/.]|月|\. )([0-9]{1,2})日?",
    "digits": rf"([0-9]{{1,2}})(?:[-/]|\. ?)([0-9]{{1,2}})(?:[-/]|\. ?){_YEAR}",
    "day first": rf"{_DAY}(?:[-/. ]|\. | of | de )?{_MONTH}(?:[-/ ]|, ?| de )?{_YEAR}",
    "month first": rf"{_MONTH}[-/ ]?{_DAY}(?:[-/ ]|, ?){_YEAR}",
    "year then name": rf"([0-9]{{4}})[-/ ]{_MONTH}[-/ ]([0-9]{{1,2}})",
    "compact": r"([0-9]{4})([0-9]{2})([0-9]{2})",
}
_TIME = (
    r"(?:(?:T|,? |, at | at )(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?(?: ?(?P<zone>Z|(?:UTC|GMT)?[-+][0-9]{2}(?::?[0-9]{2})?|[A-Z]{2,3}T|UTC))?)?"
)
_PATTERNS = {name: re.compile(f"{_WEEKDAY}{spelling}{_TIME}") for name, spelling in _SPELLINGS.items()}
_SPREADSHEET_DAY = re.compile(r"([3-6][0-9]{4})(?:[.,]0+)?")  # 1982 to 2091
_SPREADSHEET_EPOCH = date(1899, 12, 30)

# For finding a date within a row: the spellings above, without their groups.
DATE = re.sub(r"\((?!\?)|\(\?P<\w+>", "(?:", f"{_WEEKDAY}(?:{'|'.join(_SPELLINGS.values())}){_TIME}")


class WrittenDate(NamedTuple):
    days: dict[str, date]  # by date order; under "" if the spelling leaves no doubt
    clock: time | None = None  # only where it has an offset from UTC


@lru_cache(maxsize=8192)
def parse_date(text: str) -> WrittenDate | None:
    if serial := _SPREADSHEET_DAY.fullmatch(text):
        return WrittenDate({"": _SPREADSHEET_EPOCH + timedelta(int(serial[1]))})
    text = text.replace("–", "-").replace("−", "-")
    for spelling, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(text):
            parts = _arrangements(spelling, *found.group(1, 2, 3))
            days = {order: day for order, each in parts.items() if (day := _calendar_day(*each))}
            try:
                return WrittenDate(days, _clock(found)) if days else None
            except ValueError:
                return None
    return None


def _arrangements(spelling: str, first: str, second: str, third: str) -> dict[str, tuple[str, str, str]]:
    if spelling == "digits":
        either = {"dmy": (third, second, first), "mdy": (third, first, second)}
        return either | ({"ymd": (first, second, third)} if len(first) == len(third) == 2 else {})
    if spelling == "day first":
        return {"": (third, second, first)}
    return {"": (third, first, second) if spelling == "month first" else (first, second, third)}


def _calendar_day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 80 else 1900
    try:
        return date(century + int(year), int(month) if month.isdigit() else _month_number(month), int(day))
    except ValueError:
        return None


def _month_number(word: str) -> int:
    word = word.lower()
    (number,) = {n for n, names in enumerate(_MONTH_NAMES, 1) if any(name.startswith(word) for name in names.split())}
    return number


def _clock(found: re.Match[str]) -> time | None:
    if not found["hour"]:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    clock = time(hour, int(found["minute"]), int(found["second"] or 0))
    if found["zone"] in ("Z", "UTC", "GMT"):
        return clock.replace(tzinfo=UTC)
    if offset := re.search(r"([-+])(\d\d):?(\d\d)?", found["zone"] or ""):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return clock.replace(tzinfo=timezone(-size if offset[1] == "-" else size))
    return None


def local_day(day: date, clock: time, time_zone: str) -> date:
    """A local time keeps its own day. A UTC one is some other place's evening or morning, and must be placed."""
    if time_zone:
        return datetime.combine(day, clock).astimezone(ZoneInfo(time_zone)).date()
    if clock.utcoffset() or clock.replace(tzinfo=None) in (time(0), time(23, 59, 59)):
        return day
    raise Unreadable("is a UTC time, and its day depends on the place; name that with --time-zone")
