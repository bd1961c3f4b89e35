"""Days given as a distance from another day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction

from orders.reading.dates.anchors import ORDER, START, antecedent, planned_days, reference
from orders.reading.dates.mentions import Form, Found, Scene, rules
from orders.reading.dates.words import ORDINAL, day_number
from rulebook.engine.durations import NUMBER_PATTERN, Duration, Unit, parse_number

_UNITS = {
    r"(?:business|working|work|trading|banking|labou?r|open|useful)\.?[ -]?days?|weekdays?|bds?|wds?"
    r"|business d": Unit.BUSINESS_DAY,
    r"days?|d|nights?|hours|h": Unit.DAY,
    r"(?:business |working )?weeks?|w": Unit.WEEK,
    r"fortnights?": Unit.FORTNIGHT,
    r"months?": Unit.MONTH,
    r"years?": Unit.YEAR,
}
_UNIT = rf"(?:{'|'.join(_UNITS)})\b"
_COUNT = rf"(?:(?:a|one|two) dozen|half a dozen|{NUMBER_PATTERN})"
_FILLER = r"(?:(?:full|whole|clear|calendar|further|more|single|good|entire|extra|natural|running|consecutive) ){0,2}"
_PART = re.compile(
    rf"(?:a (?:full|whole|further|mere) (?=\w+ \w+s\b))?(?P<count>{_COUNT})(?: \(\d+\))?[ -]?{_FILLER}(?P<unit>{_UNIT})"
)
_LENGTH = (
    rf"(?:(?:a (?:full|whole|further|mere) )?{_COUNT}(?: \(\d+\))?[ -]?{_FILLER}{_UNIT}"
    rf"(?:,? (?:and |plus )?{_COUNT} days?\b| and a half)?"
    rf"|(?:the )?{ORDINAL}(?: \(\d+[a-z]{{2}}\))? {_FILLER}{_UNIT}"
    rf"|(?:the )?(?:very )?(?:next |last )?{_UNIT}(?<![sdwh])"
    r"|(?:the |(?=morning after))(?:morning|evening|afternoon)|the (?:next )?month)"
)
_FORWARD = (
    r"(?:after(?: of| than)?|following(?: to)?|(?:on |out )?from|form|(?:in arrears?|adrift|astern) of"
    r"|posterior to|post|past|behind|beyond|later than|subsequent to|since|into|of delay"
    r"(?: (?:with )?(?:respect|compared) to| from| on| against)|(?:late|later)(?= ))"
)
_BACKWARD = (
    r"(?:before(?: of)?|prior to|ahead of|(?:earlier|sooner|more early) than|in advance of|preceding|pre"
    r"|(?:short|shy) of|early(?= ))"
)
_AGAINST = r"(?: (?:vs\.?|versus|against|relative to|compared (?:to|with)|on|from|to|than|of|per))"
_LATE = r"(?:late|behind|overdue|(?:of )?delay(?:ed)?|slip(?:page)?|lag)"
_SLIPPED = (
    r"(?:slipped|slid|slip|slips|slides|retarded|lag|delay(?:ed)?|postponed|deferred|late|overran|held up"
    r"|(?:pushed|put|moved|set) (?:back|out)|pushed)"
)
_ADVANCED = r"(?:(?:brought|pulled|moved|bumped) (?:it |this |them )?(?:forward|fwd|in|up|ahead)|advanced|early)"


def lengths(words: str) -> list[Duration] | None:
    """The durations that a _LENGTH adds up to, or None if it is no whole number of days."""
    parts = []
    for part in _PART.finditer(words):
        count = part["count"]
        amount = (parse_number(count.removesuffix(" dozen")) or 0) * 12 if "dozen" in count else parse_number(count)
        if amount is None or (part.start() and words[part.start() - 1].isalnum()):
            continue
        parts.append(Duration(Fraction(amount, 24 if part["unit"].startswith("h") else 1), _unit(part["unit"])))
    if not parts:
        ordinal, unit = re.search(ORDINAL, words), re.search(rf"\b{_UNIT}$", words)
        named = _unit(unit[0]) if unit else Unit.DAY
        if named not in (Unit.DAY, Unit.BUSINESS_DAY, Unit.FORTNIGHT):
            return None  # "the week after" is a stretch
        parts = [Duration(Fraction(day_number(ordinal[0]) if ordinal else 1), named)]
    whole = all(part.amount.denominator == 1 and part.amount < 400 for part in parts)
    return parts if whole and not words.endswith("half") else None


def _unit(words: str) -> Unit:
    return next(unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, words))


def _shifted(start: int, end: int, days: Sequence[date], words: str, forward: bool, vague: bool = False) -> Found:
    parts = lengths(words)
    if parts is None or vague or not days:
        return Found(start, end, Form.OFFSET, (), True)
    for part in parts:
        days = [part.after(day) if forward else part.before(day) for day in days]
    return Found(start, end, Form.OFFSET, tuple(sorted(set(days))))


def _from_reference(scene: Scene, match: re.Match[str]) -> Found | None:
    base = reference(scene, match.end())
    linked_loosely = re.search(r"\b(?:late|later|early|from|since|into) $", match[0])
    if base is None or (not base.days and linked_loosely):
        return None
    if not base.days and re.match(r"(?:and|but|so|as|on|in|at|with|because|or)\b", scene.text[match.end() :]):
        return None
    return _counted_from(scene, match, base)


def _counted_from(scene: Scene, match: re.Match[str], base: Found) -> Found:
    """In "a week early on 9 March" the date is the day itself. It may be so wherever no word makes it the base."""
    shifted = _shifted(match.start(), base.end, base.days, match["length"], bool(match["forward"]), base.vague)
    link = _LATE_OR_EARLY.search(scene.text[match.start() : base.start])
    if not link or base.form is Form.ANCHOR or base.vague:
        return shifted
    if link["on"] or _from_plan(scene, match).days == base.days:
        return replace(base, start=match.start())
    if base.days == planned_days(scene, match.start()):
        return shifted
    return replace(shifted, days=shifted.days and tuple(sorted({*shifted.days, *base.days})))


def _from_plan(scene: Scene, match: re.Match[str]) -> Found:
    days = planned_days(scene, match.start())
    return _shifted(match.start(), match.end(), days, match["length"], bool(match["forward"]))


def _slip(scene: Scene, match: re.Match[str]) -> Found:
    link = re.compile(rf"(?: (?:{_FORWARD}|{_BACKWARD})|{_AGAINST}) ").match(scene.text, match.end())
    base = reference(scene, link.end()) if link and not link[0].endswith(" to ") else None
    if base and base.days:
        return _counted_from(scene, match, base)
    return _from_plan(scene, match)


def _from_antecedent(scene: Scene, match: re.Match[str]) -> Found:
    counted = _COUNTING_FROM.match(scene.text, match.end())
    if counted and (base := reference(scene, counted.end())):
        return _shifted(match.start(), base.end, base.days, match["length"], bool(match["forward"]), base.vague)
    days = antecedent(scene, match.start())
    if days is None:
        days = (scene.service_start,) if re.search("later|earlier|sooner", match[0]) else ()
    return _shifted(match.start(), match.end(), days, match["length"], bool(match["forward"]))


def _ago(scene: Scene, match: re.Match[str]) -> Found:
    # "Two months ago" is a round figure, as "two days ago" is not.
    is_round = not re.search("day", match[0])
    return _shifted(match.start(), match.end(), [scene.order_date], match["length"], False, is_round)


def _ahead(scene: Scene, match: re.Match[str]) -> Found:
    """Counted from the day of writing, as in "a week today" or "in two days' time"."""
    is_round = bool(re.search("month|year", match["length"]))
    return _shifted(match.start(), match.end(), [scene.order_date], match["length"], True, is_round)


def _moved_by(scene: Scene, match: re.Match[str]) -> Found | None:
    """As in "pushed the switch-on back a week". What was moved stays outside the mention, for the models to see."""
    verb = _MOVED.search(scene.before(match.start(), 60))
    if not verb:
        return None
    return _shifted(
        match.start(), match.end(), planned_days(scene, match.start()), match["length"], bool(verb["later"])
    )


def _beside_the_start(scene: Scene, match: re.Match[str]) -> Found | None:
    """As in "add a week to the start". Only the verb gives the direction, and the start itself is never meant."""
    if not (start := START.match(scene.text, match.end())):
        return None
    verb = _ADDED_OR_TAKEN.search(scene.before(match.start()))
    days = [scene.service_start] if verb else []
    return _shifted(match.start(), start.end(), days, match["length"], bool(verb and verb["added"]))


def _sum(scene: Scene, match: re.Match[str]) -> Found | None:
    """As in "order date + 3 days" or "start minus a week"."""
    for pattern, day in ((START, scene.service_start), (ORDER, scene.order_date)):
        if (anchor := pattern.match(scene.text, match.start())) and (step := _STEP.match(scene.text, anchor.end())):
            words = step["length"] or f"{step['number']} days"
            return _shifted(match.start(), step.end(), [day], words, step["sign"] in ("+", "plus"))
    return None


def _gap(scene: Scene, match: re.Match[str]) -> Found | None:
    """As in "missed the printed start by a day"."""
    base = reference(scene, match.end())
    gap = _BY.match(scene.text, base.end) if base else None
    if not (base and gap):
        return None
    return _shifted(match.start(), gap.end(), base.days, gap["length"], bool(match["forward"]), base.vague)


def _after_order(scene: Scene, match: re.Match[str]) -> Found:
    return _shifted(match.start(), match.end(), [scene.order_date], match["length"], True)


def _signed(scene: Scene, match: re.Match[str]) -> Found | None:
    base = reference(scene, match.end())
    if base is None or not base.days:
        return None
    return _shifted(match.start(), base.end, base.days, match["length"], match["sign"] != "minus ", base.vague)


def _same_day(scene: Scene, match: re.Match[str]) -> Found | None:
    if not match["linked"]:
        days = antecedent(scene, match.start())
        return Found(match.start(), match.end(), Form.OFFSET, days or (), not days)
    base = reference(scene, match.end())
    return base and Found(match.start(), base.end, Form.OFFSET, base.days, base.vague)


def _eve(scene: Scene, match: re.Match[str]) -> Found | None:
    base = reference(scene, match.end())
    return base and _shifted(match.start(), base.end, base.days, "a day", False, base.vague)


_STEP = re.compile(rf" ?(?P<sign>\+|plus|minus|less|-(?= ?\d)) ?(?:(?P<length>{_LENGTH})|(?P<number>\d\d?)\b)")
_COUNTING_FROM = re.compile(r",? (?:count(?:ing|ed)|reckoned|measured) from ")
_BY = re.compile(rf",? (?:but )?(?:only )?by (?P<length>{_LENGTH})")
_LATE_OR_EARLY = re.compile(
    r" (?:(?P<on>on)|(?:late|later|early|earlier|ahead|behind)(?: from| since| as of)?)(?: the)? $"
)
_OBJECT = r"(?: [a-z'-]+){1,3}"
_MOVED = re.compile(
    rf"\b(?:(?P<later>(?:push(?:e[sd]|ing)?|set(?:s|ting)?|put(?:s|ting)?){_OBJECT} back(?: by)?"
    rf"|push[a-z]*{_OBJECT} out(?: by)?|(?:delay|defer|postpon)[a-z]*{_OBJECT} by)"
    rf"|(?:bring(?:s|ing)?|brought|pull[a-z]*){_OBJECT} forward(?: by)?|advanc(?:e[sd]?|ing){_OBJECT} by)"
    r"(?: exactly| just| only)? $"
)
_ADDED_OR_TAKEN = re.compile(
    r"\b(?:(?P<added>add(?:s|ed|ing)?|tack(?:s|ed)?|cost(?:s|ing)?(?: us| them)?|lost)"
    r"|knock(?:s|ed)?|take|took|shaved?|gained|saved) $"
)
_TO_THE_DAY = r"(?:,? (?:to the day|exactly),?|'s?)?"
RULES = rules(
    (
        rf"(?P<length>{_LENGTH}){_TO_THE_DAY}(?: (?:immediately|directly|right))?"
        rf" (?:(?P<forward>{_FORWARD})|{_BACKWARD})[ -]",
        _from_reference,
    ),
    (
        rf"(?P<length>{_LENGTH}){_TO_THE_DAY} (?:(?P<forward>{_LATE})|early|earlier(?={_AGAINST} )|ahead|in advance)\b",
        _slip,
    ),
    (
        rf"(?:(?P<forward>{_SLIPPED})|{_ADVANCED})(?: it| this| them)?(?: by| of| for)? (?:exactly )?"
        rf"(?P<length>{_LENGTH})",
        _slip,
    ),
    (
        rf"(?P<length>{_LENGTH}){_TO_THE_DAY} (?:(?P<forward>later|after(?:wards?)?|thereafter|on(?=[.,;]|$| we| they)"
        r"|following(?=[.,;]|$))|earlier|sooner|before(?:hand)?|prior|previously)\b",
        _from_antecedent,
    ),
    (
        r"(?:the )?(?:very )?(?:(?P<forward>next|following)|previous) (?P<length>(?:(?:business|working) )?day"
        r"|morning)\b",
        _from_antecedent,
    ),
    (rf"(?P<length>{_LENGTH}) ago(?: today)?\b", _ago),
    (rf"(?P<length>{_LENGTH})(?: from now| hence|(?<=week) today|(?<=weeks) today|(?<=night) today)\b", _ahead),
    (rf"in (?P<length>{_LENGTH})(?:'s?)? time\b", _ahead),
    (rf"in exactly (?P<length>{_LENGTH})(?=[.,;]|$)", _ahead),
    (rf"(?P<length>{_LENGTH})", _moved_by),
    (rf"(?P<length>{_LENGTH}) (?:to|onto|on|off|against) ", _beside_the_start),
    (r"(?=[^+\n]{1,45}?(?:\+|plus|minus|less|-) ?(?:\d|[a-z]+ (?:day|week|month|bus|work|fort|cal)))", _sum),
    (rf"(?P<sign>\+ ?|plus |minus )(?P<length>{_LENGTH})(?: after|{_AGAINST}) ", _signed),
    (
        r"(?:(?:the |that )?(?:very )?same[ -](?:day|date|afternoon|morning)|that (?:very )?day)\b(?P<linked> "
        r"(?:as|that) | (?=(?:we|they|the order) (?:order|took|was|plac|rais|sign)))?",
        _same_day,
    ),
    (r"the eve of ", _eve),
    (
        r"(?:(?P<forward>miss(?:ed|es)|trail(?:ed|s)|lag(?:ged|s)(?: behind)?|follow(?:ed|s)|overshot|overran)"
        r"|beats?|precede[ds]|pre-?date[ds]) ",
        _gap,
    ),
    (rf"(?:order to \w+|from (?:the )?order(?: date)?,?(?: \w+){{1,2}}) took (?P<length>{_LENGTH})", _after_order),
)
