"""Words that speak of time without naming a day, and hedges that unpin a day that is named."""

import re
from dataclasses import replace
from datetime import timedelta

from orders.reading.dates.anchors import reference
from orders.reading.dates.calendar_days import nearest_year, valid_days
from orders.reading.dates.mentions import Form, Found, Scene, found, rules
from orders.reading.dates.words import MONTH, ORDINAL, month_number
from rulebook.engine.durations import NUMBER_PATTERN, month_length

_HEDGE_BEFORE = re.compile(
    r"(?:\b(?:(?:on or )?(?:around|about)|approx(?:imately|\.)?|roughly|circa|ca?\.|near(?:ly)?|almost|close to"
    r"|some ?time (?:after|before|around)|(?:shortly|soon|just|well|not long|a bit|a little|on or) (?:after|before)"
    r"|no (?:later|earlier|sooner) than|at (?:least|most)|(?:more|less) than|just (?:over|under)|within"
    r"|probably|possibly|maybe|perhaps|something like|give or take|more or less|i think|i believe)(?: on)? |(?<!~)~ ?)$"
)
_BOUND_BEFORE = re.compile(
    r"\b(?:(?<!superseded )(?<!replaced )by|before|after|prior to|ahead of|(?:later|earlier|sooner) than) $"
)
# "Nobody could sign in before 1 June" reports the first day, as "until" would. A forecast only bounds it.
_WAS_SHUT_BEFORE = re.compile(
    r"\b(?:(?:could(?: not|n'?t)|(?:nobody|no[ -]one) could) (?:(?:sign|log|get) ?(?:in|on)|use|open|access|be used)"
    r"|had no (?:access|way (?:in|to use|of using))"
    r"|(?:was|were)(?: not|n'?t) (?:unlocked|opened|available|usable|live|enabled|activated|switched on|provisioned)"
    r")(?: (?:to )?(?:it|them|the [a-z]+))? before $"
)
_HEDGE_AFTER = re.compile(
    r"(?:[ -]?ish\b|,? \(?(?:or so|or thereabouts|give or take|more or less|at the (?:latest|earliest)|i think"
    r"|i believe|roughly(?=[.,;)]|$)|approx(?=[.,;)]|$)|or (?:later|earlier)|maybe(?=[.,;)?]|$)|tbc)\b| ?\(\?\)|\?)"
)
_ALTERNATIVE = re.compile(r",? or (?:(?:on|maybe|possibly|perhaps|was it|else) )?| ?/ ?")
_PART = (
    r"(?:early|mid|late|(?:the )?(?:very )?(?:start|beginning|middle|end|back end|turn|(?:first|second"
    r"|latter) half)(?: of)?)"
)
_SOME = (
    rf"(?:(?:a )?(?:few|couple(?: of)?|handful of|number of)|several|some|many|{NUMBER_PATTERN}(?: or | to | ?- ?)"
    rf"{NUMBER_PATTERN}|{NUMBER_PATTERN}[ -](?:or so|odd|ish))"
)
_UNITS = r"(?:(?:business|working) )?(?:day|week|month|fortnight)"
_RELATION = r"(?: (?:late|later|early|earlier|after|before|ahead|behind|ago|past|from))?"


def hedged(scene: Scene, mention: Found) -> Found:
    """The mention with any hedge or alternative beside it, which leaves it vague."""
    link = _ALTERNATIVE.match(scene.text, mention.end)
    if scene.before(mention.start).endswith("between "):
        link = re.compile(" and ").match(scene.text, mention.end)
    other = scene.parse(scene, link.end()) if link else None
    if other and not (mention.is_exact and other.days == mention.days):
        days = tuple(sorted({*mention.days, *other.days})) if mention.days and other.days else ()
        mention = Found(mention.start, other.end, Form.STRETCH, days, True)
    lead = scene.before(mention.start)
    can_be_a_bound = mention.form is not Form.OFFSET and not _WAS_SHUT_BEFORE.search(scene.before(mention.start, 70))
    before = _HEDGE_BEFORE.search(lead) or (can_be_a_bound and _BOUND_BEFORE.search(lead))
    after = _HEDGE_AFTER.match(scene.text, mention.end)
    if not before and not after:
        return mention
    floor = scene.earlier[-1].end if scene.earlier else 0
    start = max(floor, mention.start - len(before[0])) if before else mention.start
    return replace(mention, start=start, end=after.end() if after else mention.end, days=(), vague=True)


def _month(scene: Scene, match: re.Match[str]) -> Found | None:
    """Any part of a month is bounded by the whole month: people differ on where "late" begins."""
    if match[0] in ("may", "mar", "jan", "dec", "sep") and not re.search(
        r"\b(?:in|during|since|from|until|for|of) $", scene.before(match.start())
    ):
        return None
    month = month_number(match["month"])
    firsts = valid_days([(int(match["year"]), month, 1)]) if match["year"] else nearest_year(scene, month, 15)
    if "turn" in match[0] or match[0].startswith(("last", "next")):
        firsts = []
    ends = [first.replace(day=day) for first in firsts for day in (1, month_length(first))]
    return found(match, Form.STRETCH, ends, vague=True)


def _week_of(scene: Scene, match: re.Match[str]) -> Found | None:
    base = reference(scene, match.end())
    if base is None or not base.days:
        return None
    reach = timedelta(days=6)
    return Found(match.start(), base.end, Form.STRETCH, (min(base.days) - reach, max(base.days) + reach), True)


def _unbounded(scene: Scene, match: re.Match[str]) -> Found:
    end = match.end()
    if re.search(r"(?:after|before|past|from|behind)$", match[0]) and (base := reference(scene, end + 1)):
        end = base.end if base.days else end
    return Found(match.start(), end, Form.STRETCH, (), True)


RULES = rules(
    (
        r"(?:(?:some ?time|at some point) (?:in|during) )?"
        rf"(?:{_PART}(?:[ -]to[ -]{_PART})?[ -]|(?:the )?(?:{ORDINAL}|last|final) (?:full )?(?:week|weekend"
        rf"|days) (?:of|in) "
        rf"|last |next )?(?P<month>{MONTH})(?: (?P<year>20\d\d)\b)?",
        _month,
    ),
    (r"(?:(?:the )?week(?:end)? (?:of|commencing|beginning|starting|ending)|w/[ceb]|wc|w/o) ", _week_of),
    (rf"(?:{_SOME} {_UNITS}s?|{NUMBER_PATTERN} {_UNITS}s? or (?:so|two|three|more)){_RELATION}\b", _unbounded),
    (
        rf"(?:{_PART}[ -](?:in )?)?(?:the |this |last |next |that )?(?:spring|summer|autumn|winter|q[1-4]|new year)\b",
        _unbounded,
    ),
    (rf"{_PART}[ -](?:in )?(?:the |this |last |next |that )?(?:week|month|quarter|year)\b", _unbounded),
    (
        r"(?:(?:last|next|the following|the previous) (?:week|month|quarter)|(?:month|quarter|year)[ -]end)\b",
        _unbounded,
    ),
    (rf"within {NUMBER_PATTERN} {_UNITS}s?\b", _unbounded),
    (r"(?:tb[cda]|to be (?:confirmed|determined|advised|agreed)|some ?time|at some (?:point|stage))\b", _unbounded),
)
