"""What the date grammar finds, and the state that its rules share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from rulebook.engine.readings import Doubt


class Form(StrEnum):
    CALENDAR = "calendar"  # 14 March, 2026-03-14, 14/3
    BARE_DAY = "bare-day"  # the 14th
    WEEKDAY = "weekday"  # the Friday before the start, the first Monday of May
    OFFSET = "offset"  # ten days after the order, a week late
    ANCHOR = "anchor"  # the order date, the date shown
    STRETCH = "stretch"  # late March, a few days late


@dataclass(frozen=True, slots=True)
class Mention:
    """One expression of time; `text` is `narrative[start:end]`.

    Without a `doubt` there is exactly one candidate. With one, `candidates` holds each day that
    is meant or the two ends of a stretch, and is empty where no bound is safe.
    """

    start: int
    end: int
    text: str
    form: Form
    candidates: tuple[date, ...]
    doubt: Doubt | None

    @property
    def day(self) -> date | None:
        """The one day that it names, if it names one."""
        return None if self.doubt else self.candidates[0]


@dataclass(frozen=True, slots=True)
class Found:
    """A rule's result, placed in the normalised text."""

    start: int
    end: int
    form: Form
    days: tuple[date, ...] = ()
    vague: bool = False

    @property
    def is_exact(self) -> bool:
        return len(self.days) == 1 and not self.vague


def found(match: re.Match[str], form: Form, days: Iterable[date] = (), *, vague: bool = False) -> Found:
    distinct = tuple(sorted(set(days)))
    return Found(match.start(), match.end(), form, distinct, vague or not distinct)


@dataclass(slots=True)
class Scene:
    """One narrative, normalised, with the line's dates and what has been found so far."""

    text: str
    order_date: date
    service_start: date
    parse: Callable[["Scene", int], Found | None]  # the whole grammar, for rules that contain another date
    earlier: list[Found] = field(default_factory=list)
    depth: int = 0

    def distance(self, day: date) -> int:
        """Days by which `day` lies outside the stretch between the order and the printed start."""
        first, last = sorted((self.order_date, self.service_start))
        return max((first - day).days, (day - last).days, 0)

    def before(self, position: int, width: int = 40) -> str:
        return self.text[max(0, position - width) : position]


Resolver = Callable[[Scene, re.Match[str]], Found | None]
Rule = tuple[re.Pattern[str], Resolver]


def rules(*pairs: tuple[str, Resolver]) -> list[Rule]:
    return [(re.compile(pattern, re.ASCII), resolver) for pattern, resolver in pairs]
