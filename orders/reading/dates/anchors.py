"""What an offset or a weekday is counted from: the order, the printed start, or another date in the text."""

import re
from datetime import date

from orders.reading.dates.mentions import Form, Found, Scene, found, rules

MAX_NESTING = 3

_THE = r"(?:(?:the|this|their|our|its|that|your|my|his|her|the customer's) )?"
_PLACED = (
    r"(?:placed|raised|signed|booked|written|taken|submitted|entered|dated|received|cut|logged|keyed|made|issued"
    r"|created|lodged|put in|put through|processed)"
)
_ORDER = (
    rf"(?:{_THE}(?:date|day) (?:of |on |(?:printed|shown) on |at the (?:top|head) of |that |when |on which )?)?"
    rf"(?:(?:(?:we|they|i|(?:the )?(?:customer|client)) (?:had )?(?:{_PLACED}|took|wrote|got|sent)"
    r"|placing|raising|signing|booking|taking|making|receiving|receipt of|placement of|signature of) )?"
    rf"(?:{_THE}(?:signed |add-on |sales |present )?order(?![a-z]|(?:'s)?[ -](?:line|start|service))"
    rf"(?:[ -]form)?(?:'s)?"
    rf"(?: own)?(?:[ -](?:date|day|placement|entry|booking|signature))?"
    rf"(?: (?:was |being |got |is |had been )?{_PLACED}| (?:went|came|going|coming) (?:in|through)| landed)?"
    r"|ordering|(?:they|you|s?he|i|(?:the )?(?:customer|client)|we|(?:it|this) was|they were|being)"
    r" (?:had )?order(?:ed)?"
    r"|the date hereof|(?:we|i) (?:booked|raised|placed) (?:it|this)|it was placed"
    rf"|this (?:form )?was {_PLACED}|{_THE}form (?:date|was {_PLACED}))\b"
)
_PRINTED = (
    r"(?:printed|listed|stated|shown|scheduled|contractual|contracted|quoted|nominal|official|booked|planned|given"
    r"|indicated|recorded|entered|written|specified|keyed|typed|billed|papered|documented|agreed|original|displayed"
    r"|noted|expected|promised|advertised|intended|formal|paper|stipulated|published|mentioned|appearing"
    r"|appointed|showing|foreseen)"
)
_PAPER = rf"{_THE}(?:order[ -])?(?:line(?: item)?|form|order|row|paperwork|paper|quote|sheet|page|contract|document)"
_WHERE = (
    rf"(?: (?:as |that is |that's |we |i )?{_PRINTED})?"
    rf"(?: (?:on|in|of|for|against) (?:{_PAPER}|{_THE}(?:service )?start(?: date)? (?:column|field|box))| above"
    rf"| (?:on )?here)?"
)
_START = (
    rf"(?:(?:{_PAPER}(?:'s)?[ -]|{_THE})(?:own )?(?:{_PRINTED} ){{0,2}}(?:line(?:'s)? )?(?:service[ -]|billing )?"
    rf"(?:start(?:ing)?|commencement|begin(?:ning)?(?= date| of (?:the )?(?:service|line))|date of start)"
    rf"(?:[ -](?:date|day|column))?(?: of (?:the )?service(?: period)?)?{_WHERE}"
    rf"|{_THE}(?:{_PRINTED}|(?:order )?line(?:'s)?|service|effective|start) (?:service )?(?:date|day|one){_WHERE}"
    rf"|the (?:date|day|one)(?= (?:{_PRINTED}|on|in|of (?:the|this) line|above|here|we)\b)(?! (?:on"
    rf"|in) {_THE}order\b(?! line)){_WHERE}"
    rf"(?<!date)(?<!day)(?<!one)|date {_PRINTED}{_WHERE}"
    rf"|(?:what |the date )?{_PAPER} (?:says|shows|states|has it|reads|gives|lists)"
    rf"|(?:{_PAPER}(?:'s)? |the )?(?:service(?: period)?|line) (?:(?:is|was) (?:due |set |meant )?to )?(?:start"
    rf"(?:s|ed)?|begins?|began|opened)"
    r"|(?:it|they) (?:is|was|were) (?:due|set|meant|supposed) to (?:start|begin)"
    rf"|what(?:'s| is| was)(?= ){_WHERE}(?<!is)(?<!was)(?<!'s)|ssd)\b"
)
# "Than planned" is the printed start, unless the narrative has given the plan a date of its own.
_PLAN = (
    rf"(?:(?:the )?(?:schedule|plan|target)|(?:originally |first |we |was )?{_PRINTED}{_WHERE}|{_PAPER}"
    rf"|(?:it|they) should have(?: been)?|(?:it was|they were) (?:meant|supposed|due) to(?! [a-z]))\b"
)

ORDER, START, PLAN = (re.compile(pattern, re.ASCII) for pattern in (_ORDER, _START, _PLAN))
_EITHER_ANCHOR = re.compile(rf"\b(?:(?P<start>{_START})|(?<!purchase )(?:{_ORDER}|ordered\b))", re.ASCII)
_PRINTED_ON_THE_ORDER = re.compile(rf"{_THE}(?:date|day) (?:printed |shown )?on {_THE}order(?:[ -]form)?")
_ANAPHOR = re.compile(
    r"(?:that(?: date| day)?|then|which|it|this)\b(?! (?!and|but|so|we|they|the|on|in|as|when|owing|due|because"
    r"|once)[a-z])"
)
_EVENT = re.compile(r"(?:the |their |our |its |that |we |they |it |this )?(?P<name>[a-z][a-z-]{1,24})", re.ASCII)
_PLANNING = re.compile(
    r"\b(?:plan|promis|due\b|schedul|target|slat|meant|suppos|expect|book|eta\b|aim|should|agree"
    r"|told|quot|pencil|was to)"
)
_AVAILABILITY = re.compile(r"\b(?:promis|provision|activat|enabl|access|live|switch|open|deliver|availab|originally)")
_CLAUSE_END = re.compile(r"[.;!?\n,](?:\s|$)|\n| (?:and|but) ")


def reference(scene: Scene, position: int) -> Found | None:
    """The day that the words at `position` refer to. Its `days` are empty if it is an undated event."""
    options = []
    if match := START.match(scene.text, position):
        options.append(found(match, Form.ANCHOR, [scene.service_start]))
    if match := ORDER.match(scene.text, position):
        options.append(_of_the_order(scene, match))
    if scene.depth < MAX_NESTING:
        scene.depth += 1
        article = re.compile("(?:the|their|our) ").match(scene.text, position)
        for start in (position, article.end()) if article else (position,):
            if inner := scene.parse(scene, start):
                options.append(inner)
        scene.depth -= 1
    if match := PLAN.match(scene.text, position):
        options.append(found(match, Form.ANCHOR, planned_days(scene, position)))
    if options:
        return max(options, key=lambda option: option.end)
    if match := _ANAPHOR.match(scene.text, position):
        return found(match, Form.ANCHOR, antecedent(scene, position) or ())
    if match := _EVENT.match(scene.text, position):
        return _event(scene, match)
    return None


def _of_the_order(scene: Scene, match: re.Match[str]) -> Found:
    """An order prints two dates, and "the date on the order" is said of either."""
    is_either = _PRINTED_ON_THE_ORDER.fullmatch(match[0])
    return found(match, Form.ANCHOR, [scene.order_date, *([scene.service_start] if is_either else ())])


def _event(scene: Scene, match: re.Match[str]) -> Found:
    """An event, as in "after kickoff", has a day only if exactly one clause gives it a date."""
    dated_here = re.compile(r"(?: [a-z-]+){0,2}? (?:on |of |dated |\()").match(scene.text, match.end())
    if dated_here and scene.depth < MAX_NESTING:
        scene.depth += 1
        inner = scene.parse(scene, dated_here.end())
        scene.depth -= 1
        if inner and inner.form in (Form.CALENDAR, Form.BARE_DAY):
            return inner
    stem = re.compile(rf"\b{re.escape(match['name'][:4])}" + ("" if len(match["name"]) > 3 else r"\b"))
    dated = [each for each in scene.earlier if each.is_exact and stem.search(_clause(scene, each, match.start()))]
    return found(match, Form.ANCHOR, dated[0].days if len(dated) == 1 else ())


def _clause(scene: Scene, mention: Found, limit: int) -> str:
    before = _CLAUSE_END.split(scene.before(mention.start, 80))[-1]
    after = _CLAUSE_END.split(scene.text[mention.end : min(limit, mention.end + 30)])[0]
    return f"{before} {after}"


def antecedent(scene: Scene, position: int) -> tuple[date, ...] | None:
    """The day last spoken of before `position`: None if there is none, and empty if it is vague."""
    # A weekday on its own, as in "ordered on the Tuesday", only describes the day beside it.
    last = next((each for each in reversed(scene.earlier) if each.days or each.form is not Form.WEEKDAY), None)
    since = last.end if last else 0
    anchors = list(_EITHER_ANCHOR.finditer(scene.text, max(since, position - 120), position))
    if last and not (anchors and re.search(r"[.;]", scene.text[since : anchors[-1].start()])):
        return () if last.vague else last.days
    if anchors:
        return (scene.service_start if anchors[-1]["start"] else scene.order_date,)
    return None


def planned_days(scene: Scene, position: int) -> tuple[date, ...]:
    """What "late" and "early" are measured against."""
    for each in reversed(scene.earlier):
        if each.is_exact and _PLANNING.search(clause := _clause(scene, each, position)):
            # The plan may be for something else, such as training, so the printed start remains a reading.
            return each.days if _AVAILABILITY.search(clause) else tuple({*each.days, scene.service_start})
    return (scene.service_start,)


def _order_day(scene: Scene, match: re.Match[str]) -> Found | None:
    named = ORDER.match(scene.text, match.start())
    if named and re.search(r"\b(?:date|day)\b", named[0]) and not scene.before(match.start()).endswith("purchase "):
        return _of_the_order(scene, named)
    return None


def _start_day(scene: Scene, match: re.Match[str]) -> Found | None:
    is_only_a_verb = re.fullmatch(r"(?:\w+ )?(?:start(?:ing)?|commencement)", match[0]) and not re.match(
        rf"{_PRINTED}|service|line", match[0]
    )
    is_an_adjective = re.fullmatch(r"\w+ one", match[0])
    return None if is_only_a_verb or is_an_adjective else found(match, Form.ANCHOR, [scene.service_start])


def _from_today(scene: Scene, match: re.Match[str]) -> Found:
    step = {"yesterday": -1, "last night": -1, "tomorrow": 1}.get(match[0], 0)
    return found(match, Form.ANCHOR, [date.fromordinal(scene.order_date.toordinal() + step)])


RULES = rules(
    (r"(?:(?:the|this|their|our) )?(?:order|date|day)\b", _order_day),
    (_START, _start_day),
    (
        r"(?:today|tonight|just now|yesterday|last night|tomorrow|this (?:morning|afternoon|evening|very day))\b",
        _from_today,
    ),
)
