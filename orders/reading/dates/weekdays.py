"""Days given by their place in a week or a month."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from orders.reading.dates.anchors import antecedent, reference
from orders.reading.dates.calendar_days import nearest_year, valid_days
from orders.reading.dates.mentions import Form, Found, Scene, found, rules
from orders.reading.dates.words import DAY, MONTH, ORDINAL, WEEKDAY, day_number, month_number, weekday_number
from rulebook.engine.durations import add_months, month_length

JUST_GONE_DAYS = 14
_WEEKDAY = (
    rf"(?P<weekday>{WEEKDAY})(?:\.(?= (?:after|before|of|following|prior)))?(?: (?:morning|afternoon|evening|night))?"
)
_NTH = rf"(?:the )?(?:very )?(?:(?P<nth>{ORDINAL}|next|last) )?"
_WHICH = {"following": 1, "next": 1, "previous": -1, "preceding": -1, "prior": -1, "last": -1, "after": 1, "before": -1}
_A_MONTH = (
    rf"(?:(?P<month>{MONTH})(?: (?P<year>20\d\d))?"
    r"|(?:the |that |this )?(?:(?P<which>following|next|previous|last|same|order(?:'s)?|start) )?(?:calendar )?month"
    r"(?: (?P<link>after|following|before|of|in which)\b)?)"
)


def _step(day: date, weekday: int, direction: int, count: int = 1) -> date:
    gap = ((weekday - day.weekday()) * direction - 1) % 7 + 1
    return day + timedelta(direction * (gap + 7 * (count - 1)))


def _in_week(day: date, weekday: int, weeks: int = 0) -> date:
    return day + timedelta(weekday - day.weekday() + 7 * weeks)


def _mapped(match: re.Match[str], base: Found, move: Callable[[date], date]) -> Found:
    days = () if base.vague else tuple(sorted({move(day) for day in base.days}))
    return Found(match.start(), max(match.end(), base.end), Form.WEEKDAY, days, not days)


def _implied(scene: Scene, match: re.Match[str]) -> Found:
    """With nothing named to count from, either of the line's dates may be meant."""
    days = antecedent(scene, match.start())
    return found(match, Form.WEEKDAY, (scene.order_date, scene.service_start) if days is None else days)


def _count(match: re.Match[str]) -> int:
    return 1 if match["nth"] in (None, "next", "last") else day_number(match["nth"])


def _beside(scene: Scene, match: re.Match[str]) -> Found | None:
    base = reference(scene, match.end() + 1) if scene.text.startswith(" ", match.end()) else None
    if base is None or (not base.days and re.match(r" (?:and|but|so|as|on|in|at)\b", scene.text[match.end() :])):
        base = _implied(scene, match)
    weekday, direction = weekday_number(match["weekday"]), 1 if match["forward"] else -1
    if match["inclusive"]:
        return _mapped(match, base, lambda day: _step(day - timedelta(direction), weekday, direction))
    return _mapped(match, base, lambda day: _step(day, weekday, direction, _count(match)))


def _following(scene: Scene, match: re.Match[str]) -> Found:
    weekday, direction = weekday_number(match["weekday"]), _WHICH[match["which"]]
    return _mapped(match, _implied(scene, match), lambda day: _step(day, weekday, direction))


def _of_week(scene: Scene, match: re.Match[str]) -> Found:
    groups = match.groupdict()
    weekday, weeks = weekday_number(match["weekday"]), _WHICH.get(groups.get("which") or groups.get("link") or "", 0)
    base = None
    if groups.get("which") in ("order", "order's") or re.search(r"(?<!the) (?:this|next|last) week", match[0]):
        base = found(match, Form.WEEKDAY, [scene.order_date])
    elif groups.get("which") and re.search("start|line|commence", groups["which"]):
        base = found(match, Form.WEEKDAY, [scene.service_start])
    elif scene.text.startswith(" ", match.end()) and (groups.get("link") or re.search("the (?:same )?week", match[0])):
        base = reference(scene, match.end() + 1)
        if base and not base.days and groups.get("link") not in ("of", "after", "before"):
            base = None
    return _mapped(match, base or _implied(scene, match), lambda day: _in_week(day, weekday, weeks))


def _from_today(scene: Scene, match: re.Match[str]) -> Found:
    """Spoken of on the day of the order. People differ on whether "next Friday" skips this week's."""
    weekday, today = weekday_number(match["weekday"]), scene.order_date
    if match["which"] == "next":
        return found(match, Form.WEEKDAY, [_step(today, weekday, 1), _in_week(today, weekday, 1)])
    if match["which"] in ("last", "this past", "just gone"):
        return found(match, Form.WEEKDAY, [_step(today, weekday, -1)])
    return found(match, Form.WEEKDAY, [_step(today, weekday, 1)] + [today] * (today.weekday() == weekday))


def _in_next_week(scene: Scene, match: re.Match[str]) -> Found:
    return found(match, Form.WEEKDAY, [_in_week(scene.order_date, weekday_number(match["weekday"]), 1)])


def _alone(scene: Scene, match: re.Match[str]) -> Found | None:
    if match["weekday"] in ("sat", "sun", "wed", "mon") and not scene.before(match.start()).endswith("on "):
        return None
    return found(match, Form.WEEKDAY)


def _months(scene: Scene, match: re.Match[str]) -> tuple[Sequence[date], int]:
    """A day in each month that _A_MONTH could mean, and where its words end."""
    if match["month"]:
        month = month_number(match["month"])
        days = valid_days([(int(match["year"]), month, 15)]) if match["year"] else nearest_year(scene, month, 15)
        return days, match.end()
    which = match["which"] or ""
    step = _WHICH.get(which or match["link"], 0)
    base = reference(scene, match.end() + 1) if match["link"] else None
    if base is None or not base.days:
        if which.startswith("order") or re.search("(?:this|of next|of last) month", match[0]):
            base = found(match, Form.ANCHOR, [scene.order_date])
        else:
            base = found(match, Form.ANCHOR, [scene.service_start]) if which == "start" else _implied(scene, match)
    return [add_months(day, step) for day in base.days], base.end


def _nth_of_month(scene: Scene, match: re.Match[str]) -> Found:
    months, end = _months(scene, match)
    wanted: Sequence[int] = [weekday_number(match["weekday"])] if match["weekday"] else range(5 if match["open"] else 7)
    index = {"last": -1, "final": -1, "penultimate": -2}.get(match["nth"]) or (
        -2 if "last" in match["nth"] else day_number(match["nth"]) - 1
    )
    days = set()
    for month in months:
        every_day = (month.replace(day=number) for number in range(1, month_length(month) + 1))
        days.update([day for day in every_day if day.weekday() in wanted][index:][:1])
    return Found(match.start(), end, Form.WEEKDAY, tuple(sorted(days)), not days)


def _day_of_month(scene: Scene, match: re.Match[str]) -> Found | None:
    months, end = _months(scene, match)
    days = set(valid_days((month.year, month.month, day_number(match["day"])) for month in months))
    if "of the month" in match[0] and not match["link"]:
        days = {min((add_months(day, step) for day in days for step in (0, 1)), key=scene.distance)} if days else days
        # Written a few days after it, "the 1st of the month" is as likely the one just gone.
        this_month = valid_days([(scene.order_date.year, scene.order_date.month, day_number(match["day"]))])
        days.update(day for day in this_month if 0 <= (scene.order_date - day).days <= JUST_GONE_DAYS)
    return Found(match.start(), end, Form.BARE_DAY, tuple(sorted(days)), not days)


RULES = rules(
    (
        rf"{_NTH}{_WEEKDAY}(?: (?:immediately|directly|right|just|straight|next|last))?"
        r"(?: (?:that|which)(?: came| comes| falls| fell)?| falling)?(?P<inclusive> on or)?"
        r"[ -](?:(?P<forward>after(?: of)?|follow(?:ing(?: to)?|s|ed)|post|past|subsequent to)"
        r"|before|prior(?: to)?|preced(?:ing|es|ed)|ahead of|pre)\b",
        _beside,
    ),
    (rf"(?:the (?=next)|(?:the )?(?!next))(?P<which>following|next|previous|preceding|prior) {_WEEKDAY}", _following),
    (
        rf"(?:the |that )?{_WEEKDAY},? (?:(?:of|in) )?(?:the |that |this )?(?:same (?=order))?"
        r"(?:(?P<which>following|next|previous|preceding|prior|last|same|order(?:'s)?|(?:service[ -]|printed "
        r"|listed |stated |scheduled |line(?:'s)? )?start(?: date|ing)?|line's first|commencement)[ -])?"
        r"week\b(?: (?P<link>after|following|before|preceding|of|as|in which|that|when|containing|commencing"
        r"|beginning)\b)?",
        _of_week,
    ),
    (rf"that (?:same )?{_WEEKDAY}", _of_week),
    (rf"(?P<which>next|last|this past|this coming|this|the coming) {_WEEKDAY}", _from_today),
    (rf"(?:the )?{_WEEKDAY} (?P<which>coming|just gone|next(?=[.,;]|$))\b", _from_today),
    (rf"next week(?: on|'s|,)? {_WEEKDAY}", _in_next_week),
    (rf"(?:the )?(?P<weekday>{WEEKDAY})", _alone),
    (
        rf"(?:the )?(?P<nth>second[ -](?:to[ -])?last|{ORDINAL}|last|final|penultimate) (?:(?P<weekday>{WEEKDAY})"
        rf"|(?P<open>business day|working day|weekday|bd|wd)|(?:calendar )?day) (?:of |in )?{_A_MONTH}",
        _nth_of_month,
    ),
    (rf"(?:the |day )?(?P<day>{DAY}) of (?!{MONTH}){_A_MONTH}", _day_of_month),
)
