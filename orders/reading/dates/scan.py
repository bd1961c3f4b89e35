"""Runs the grammar over a narrative: from left to right, the longest reading wins."""

import re
from datetime import date

from orders.reading.dates import anchors, calendar_days, offsets, stretches, weekdays
from orders.reading.dates.mentions import Found, Mention, Scene
from orders.reading.dates.spelling import normalise
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE
from rulebook.engine.readings import Doubt

RULES = (*calendar_days.RULES, *offsets.RULES, *weekdays.RULES, *anchors.RULES, *stretches.RULES)
# Not inside a word, an amount or a reference such as PO-12/3.
_WORD_START = re.compile(r"(?<![a-z0-9])(?:[a-z+]|(?<![$£€#])(?<!\d[-/.,:])\d)")


def find_mentions(text: str, order_date: date, service_start: date) -> list[Mention]:
    """Every expression of time in `text`, in order and without overlap. Any text is safe to give it.

    A date without a year is the one nearest the line's dates, and "today" is the order date.
    """
    normal, origins = normalise(text)
    scene = Scene(normal, order_date, service_start, _longest)
    position = 0
    while word := _WORD_START.search(normal, position):
        position = word.end()
        if mention := _longest(scene, word.start()):
            scene.earlier.append(stretches.hedged(scene, mention))
            position = scene.earlier[-1].end
    return [_placed(each, text, origins) for each in scene.earlier]


def _longest(scene: Scene, position: int) -> Found | None:
    best = None
    for pattern, resolve in RULES:
        if match := pattern.match(scene.text, position):
            try:
                result = resolve(scene, match)
            except (OverflowError, ValueError):  # arithmetic that left the calendar
                continue
            if result and (best is None or result.end > best.end):
                best = result
    return best


def _placed(each: Found, text: str, origins: list[tuple[int, int]]) -> Mention:
    start, end = origins[each.start][0], origins[each.end - 1][1]
    days = each.days if all(EARLIEST_DATE <= day <= LATEST_DATE for day in each.days) else ()
    doubt = Doubt.VAGUE if each.vague or not days else Doubt.AMBIGUOUS_DATE if len(days) > 1 else None
    return Mention(start, end, text[start:end], each.form, days, doubt)
