"""Days named outright: by month and day, in figures, by a holiday, or by the day of the month alone."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from orders.reading.dates.look_alikes import look_alikes_in
from orders.reading.dates.mentions import Form, Found, Scene, found, rules
from orders.reading.dates.words import (
    CARDINAL_WORD,
    DAY,
    MONTH,
    NOT_A_COUNT,
    ORDINAL,
    ORDINAL_DIGITS,
    ORDINAL_WORD,
    PAUSE,
    WEEKDAY,
    day_number,
    month_number,
    weekday_number,
)
from rulebook.engine.durations import add_months

# Of 3/4 as March and as April, one is meant if it alone lies this near the line's dates.
NEAR_DAYS = 45
BACKDATED_DAYS = 35
# A bare day is taken in the nearer month only if it is nearer by this much.
BARE_DAY_MARGIN = 4
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "boxing day": (12, 26),
    "new years eve": (12, 31),
    "new years day": (1, 1),
    "valentines day": (2, 14),
    "st patricks day": (3, 17),
    "halloween": (10, 31),
}
OPENING_HOURS = ("24/7", "24-7", "24/5")
_HOURS_OR_A_DAY = re.compile(r"(?:available (?:8/5|9/5|12/5|12/7|16/7)|(?:switched|turned) on 24/7)$")

_LEADS_TO_A_DATE = re.compile(r"\b(?:on|from|since|until|till|as of|effective|dated) $")
_LEADS_TO_A_VERSION = re.compile(r"\b(?:v|ver|version|release|build|edition|firmware|api|sdk|section|clause)\.? ?$")
_LEAD = rf"(?:(?P<weekday>{WEEKDAY})\.?,? ?)?(?:the )?"
_TRAIL = rf"(?:(?:, | \(| )(?:a )?(?P<weekday_after>{WEEKDAY})(?:\)|{PAUSE})(?! (?:after|before|following|the)))?"
_YEAR = (
    rf"(?:(?:\.?,? ?|[-/]| of | in )(?P<year>(?:19|20)\d\d)(?!\d|[-/]\d){NOT_A_COUNT}"
    rf"|(?:[-/]| ?'|(?<=[a-z]))(?P<short_year>\d\d)(?![\da-z])| (?P<loose_year>\d\d){PAUSE}(?![:./-]\d)"
    r"|,? (?:of )?(?P<which_year>last|next|this) year)?"
)
_FIGURES_END = rf"(?![\da-z]|[-/.]\d){NOT_A_COUNT}"
_UNAMBIGUOUS_FIGURES = re.compile(r"(?<![\d/.-])(\d{1,2})/(\d{1,2})(?!\d)", re.ASCII)


def valid_days(triples: Iterable[tuple[int, int, int]]) -> list[date]:
    days = []
    for year, month, day in triples:
        try:
            days.append(date(year, month, day))
        except ValueError:
            continue
    return days


def nearest_year(scene: Scene, month: int, day: int) -> list[date]:
    year = scene.service_start.year
    days = valid_days((year + step, month, day) for step in range(-2, 3))
    return sorted(days, key=scene.distance)[:1]


def _stated_year(scene: Scene, groups: dict[str, str]) -> int | None:
    if which := groups.get("which_year"):
        return scene.order_date.year + {"last": -1, "this": 0, "next": 1}[which]
    digits = groups.get("year") or groups.get("short_year") or groups.get("loose_year")
    if not digits:
        return None
    if len(digits) == 4:
        return int(digits)
    now = scene.order_date.year
    year = now + (int(digits) - now + 50) % 100 - 50
    return None if groups.get("loose_year") and abs(year - now) > 1 else year


def _in_year(scene: Scene, groups: dict[str, str], month: int, day: int) -> list[date]:
    year = _stated_year(scene, groups)
    return nearest_year(scene, month, day) if year is None else valid_days([(year, month, day)])


def _fitting_weekday(match: re.Match[str], days: list[date]) -> list[date]:
    """A weekday picks among readings. One that fits none may itself be the truth, so it adds a reading."""
    groups = match.groupdict()
    if not (name := groups.get("weekday") or groups.get("weekday_after")):
        return days
    weekday = weekday_number(name)
    fitting = [day for day in days if day.weekday() == weekday]
    return fitting or days + [day + timedelta((weekday - day.weekday() + 3) % 7 - 3) for day in days]


def _named_month(scene: Scene, match: re.Match[str]) -> Found | None:
    day = day_number(match["day"])
    if not 1 <= day <= 31:
        return None
    days = _in_year(scene, match.groupdict(), month_number(match["month"]), day)
    return found(match, Form.CALENDAR, _fitting_weekday(match, days))


def _year_first(scene: Scene, match: re.Match[str]) -> Found | None:
    month = int(match["month"]) if match["month"].isdigit() else month_number(match["month"])
    days = valid_days([(int(match["year"]), month, int(match["day"]))])
    if not days and match[0].isdigit():
        return None
    return found(match, Form.CALENDAR, _fitting_weekday(match, days))


def _writes_day_first(scene: Scene) -> bool | None:
    """What the narrative's other dates in figures show of its writer's habit."""
    pairs = [(int(a), int(b)) for a, b in _UNAMBIGUOUS_FIGURES.findall(scene.text) if (a, b) != ("24", "7")]
    habits = {a > b for a, b in pairs if 1 <= min(a, b) <= 12 < max(a, b) <= 31}
    return habits.pop() if len(habits) == 1 else None


def _figures(scene: Scene, match: re.Match[str]) -> Found | None:
    if match["mark"] == "." and _LEADS_TO_A_VERSION.search(scene.before(match.start())):
        return None
    groups = match.groupdict()
    a, b = int(match["a"]), int(match["b"])
    day_first, month_first = _in_year(scene, groups, b, a), _in_year(scene, groups, a, b)
    days = sorted({*day_first, *month_first})
    near = [day for day in days if scene.distance(day) <= NEAR_DAYS]
    if not groups.get("year") and not groups.get("short_year"):
        lead = scene.before(match.start())
        could_be_hours = match[0] in OPENING_HOURS and not (near and _LEADS_TO_A_DATE.search(lead))
        could_be_hours |= any(start <= match.start("a") < end for start, end in look_alikes_in(scene.text))
        could_be_a_number = match["mark"] == "." and not near
        if not days or could_be_hours or could_be_a_number:
            return None
    # With both readings in reach, one is still meant if the other is weeks before the order was written.
    days = [day for day in near if (scene.order_date - day).days <= BACKDATED_DAYS] or near or days
    if len(days) > 1 and (habit := _writes_day_first(scene)) is not None:
        days = day_first if habit else month_first
    if _HOURS_OR_A_DAY.search(scene.before(match.end())):
        days = [*days, scene.service_start]
    return found(match, Form.CALENDAR, _fitting_weekday(match, days))


def _holiday(scene: Scene, match: re.Match[str]) -> Found:
    return found(match, Form.CALENDAR, nearest_year(scene, *HOLIDAYS[re.sub("['.]", "", match[0])]))


def _bare_day(scene: Scene, match: re.Match[str]) -> Found | None:
    number = day_number(match["day"])
    if not 1 <= number <= 31 or re.search(r"\b(?:their|a|our|its|his|her) $|'s $", scene.before(match.start(), 8)):
        return None
    months = [add_months(scene.service_start, step) for step in range(-3, 3)]
    days = valid_days((month.year, month.month, number) for month in months)

    def remoteness(day: date) -> int:
        # Add-ons are opened after they are ordered more often than before.
        return scene.distance(day) * (3 if day < scene.order_date else 1)

    best = min(map(remoteness, days))
    if name := match.groupdict().get("weekday"):
        fitting = [day for day in days if day.weekday() == weekday_number(name) and scene.distance(day) <= 31]
        if fitting:
            return found(match, Form.BARE_DAY, [min(fitting, key=remoteness)])
    days = [day for day in days if remoteness(day) < best + BARE_DAY_MARGIN]
    return found(match, Form.BARE_DAY, _fitting_weekday(match, days))


def _days_of_one_month(scene: Scene, match: re.Match[str]) -> Found:
    month = month_number(match["month"])
    days = [day for name in ("day", "last") for day in _in_year(scene, {}, month, day_number(match[name]))]
    return replace(found(match, Form.STRETCH, days), vague=True)


_EITHER = r"(?: ?[-/] ?| or (?:the )?)"
RULES = rules(
    (rf"{_LEAD}(?P<day>{DAY})(?: day)?(?: of |\.? ?|[-/]|, )(?P<month>{MONTH}){_YEAR}{_TRAIL}", _named_month),
    (rf"{_LEAD}(?P<day>{CARDINAL_WORD})(?: of)? (?P<month>{MONTH}){_YEAR}", _named_month),
    (
        rf"{_LEAD}(?P<month>{MONTH})(?:\.? ?|[-/]|, (?={ORDINAL}))(?:the )?(?P<day>{DAY}|(?<!\. ){CARDINAL_WORD})"
        rf"{NOT_A_COUNT}"
        rf"(?! (?:of )?{MONTH}(?! ?\d)){_YEAR}{_TRAIL}",
        _named_month,
    ),
    (rf"{_LEAD}(?P<year>(?:19|20)\d\d)[-/. ](?P<month>\d\d?|{MONTH})[-/. ](?P<day>\d\d?)(?!\d){_TRAIL}", _year_first),
    (r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?![\da-z])", _year_first),
    (
        rf"{_LEAD}(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?(?:(?P<year>(?:19|20)\d\d)|(?P<short_year>\d\d))"
        rf"{_FIGURES_END}{_TRAIL}",
        _figures,
    ),
    (rf"{_LEAD}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?){_FIGURES_END}{_TRAIL}", _figures),
    ("(?:" + "|".join(re.sub(r"s\b", "'?s", name).replace("st ", r"st\.? ") for name in HOLIDAYS) + r")\b", _holiday),
    (rf"(?:(?P<weekday>{WEEKDAY}),? )?the (?P<day>{ORDINAL_DIGITS}|{ORDINAL_WORD}(?:{PAUSE}|(?<=teenth)))", _bare_day),
    (rf"(?P<weekday>{WEEKDAY}),? (?:the )?(?!first thing)(?P<day>{DAY}){_FIGURES_END}", _bare_day),
    (rf"(?P<day>{ORDINAL_DIGITS})", _bare_day),
    (rf"(?:the day|the|day) (?P<day>\d\d?){_FIGURES_END}(?:(?=[.,;]|$)|(?<=on the \d\d)|(?<=on the \d))", _bare_day),
    (rf"(?:the )?(?P<day>{DAY}){_EITHER}(?P<last>{DAY})(?: of)? (?P<month>{MONTH})", _days_of_one_month),
    (
        rf"(?P<month>{MONTH})\.? (?P<day>{DAY})(?:[-/]| or (?:the )?)(?P<last>{DAY}){_FIGURES_END}(?! {MONTH})",
        _days_of_one_month,
    ),
    (rf"between (?:the )?(?P<day>{DAY}) and (?:the )?(?P<last>{DAY})(?: of)? (?P<month>{MONTH})", _days_of_one_month),
)
