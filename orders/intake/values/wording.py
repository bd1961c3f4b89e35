"""Conventions and roundings, by name or in prose.

Prose is recognised only if every word of it belongs to the convention. One stray word ("business", "360",
"excluding") may change the arithmetic, so that wording is passed on as it stands, for the engine to hold.
"""

import re
from functools import lru_cache

from orders.intake.values.text import squash
from rulebook.engine.conventions import ACTUAL_DAYS, CONVENTIONS, WHOLE_MONTHS
from rulebook.engine.money import COTERM_ROUNDING, ROUNDINGS

_CLAUSE = re.compile(r"(?:\b(?:per|see|under) )?(?:\b(?:clause|section|article|schedule|cl\.?)|§) ?\d[\d.]*(?:\(\w\))?")
_FOUR_PLACES = re.compile(r"(?:carried|truncated) (?:to|at) (?:four|4) (?:decimal places|decimals|places)")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words(
    "a an the is are be shall will as on at by of in under per using use uses used with and for this that it its "
    "convention method basis day-count count counts counted counting prorated prorate prorates proration pro rata "
    "rated rate calculated computed charged billed applies apply agreement factor add-on add-ons addon fees fee "
    "charges charge price prices based we pro-rata pro-rated measured taken follows following according"
)
_SPAN = _FILLER | _words(
    "remaining remain remains remainder left unexpired rest number total current subscription contract term end "
    "ends date dates start effective service from to through until over divided out share fraction proportion ratio "
    "relative against inclusive inclusively both including included calendar all s co-term which still run / ÷ "
    "running then-current between up now"
)
_DAY_WORDS = _SPAN | _words("actual act exact real day days daily length whole full entire first last")
_MONTH_WORDS = _SPAN | _words(
    "whole full month months monthly any each every part parts partial partly part-month part-months started begun "
    "commenced touched touches rounded rounding round rounds one 1 twelve 12 twelfths twelfth treated being "
    "next thereof entire year falls"
)
_OVER_THE_TERM = re.compile(
    r"\b(?:over|divided by|out of|(?:share|fraction|proportion) of|to the days)\b.* term|/.* term"
)
_UPSIDE_DOWN = re.compile(r"days used|(?:over|divided by|out of|/) (?:the )?(?:days )?(?:remaining|left|unexpired)")
_PART_COUNTS_WHOLE = re.compile(
    r"\b(?:whole|calendar months.* (?:twelve|12)|touched|touches|round\w* up|part\w*|started|begun|commenced)\b"
)
_BY_NAME = {squash(name): name for name in CONVENTIONS} | {
    squash(convention.description): name for name, convention in CONVENTIONS.items()
}
_ROUNDING_BY_NAME = {squash(wording): name for name, prose in ROUNDINGS.items() for wording in (name, prose)} | {
    "coterm2026": COTERM_ROUNDING
}
_NEGATION = re.compile(r"\b(?:not|no|never|except|excluding|unless|but|or|instead|modified|business|working)\b")


@lru_cache(maxsize=256)
def convention_of(wording: str) -> str:
    """A key of CONVENTIONS, or the wording itself."""
    prose = _FOUR_PLACES.sub("", _CLAUSE.sub("", wording.lower()))
    if name := _named(prose, _BY_NAME):
        return name
    prose = re.sub(r"\(?365 or 366\)?", "", prose)
    prose = re.sub(r"\b(actual|whole|calendar)[-_]", r"\1 ", prose)
    words = re.findall(r"\w+(?:-\w+)*|[/÷%+*×]", prose)
    prose = " ".join(words)
    if _DAY_WORDS.issuperset(words) and not _UPSIDE_DOWN.search(prose):
        by_days = re.search(r"\b(?:days?|daily)\b", prose) and _OVER_THE_TERM.search(prose)
        if by_days or re.search(r"\bactual (?:calendar |number of )?days?\b|\bact(?:ual)? / act(?:ual)?\b", prose):
            return ACTUAL_DAYS
    if _MONTH_WORDS.issuperset(words) and "month" in prose and _PART_COUNTS_WHOLE.search(prose):
        over = re.search(r"(?:\bover|divided by|out of|/|÷) (.*)", prose)
        over_twelve = not over or re.match(r"(?:the |a )?(?:twelve|12|year)\b", over[1])
        # Months run from the start date, or part months at their fraction, are other conventions.
        from_the_start = "from" in words and "calendar" not in words and "month of" not in prose
        part_is_prorated = re.search(r"\bpart.* (?:prorated|pro rat|fraction|proportion)", prose)
        if over_twelve and not from_the_start and not part_is_prorated:
            return WHOLE_MONTHS
    return wording


@lru_cache(maxsize=256)
def rounding_of(wording: str) -> str:
    """A key of ROUNDINGS, or the wording itself."""
    return _named(_CLAUSE.sub("", wording.lower()), _ROUNDING_BY_NAME) or wording


def _named(prose: str, names: dict[str, str]) -> str | None:
    words = re.findall(r"\w+(?:-\w+)*", prose)
    if name := names.get(squash(prose)) or names.get(squash("".join(w for w in words if w not in _FILLER))):
        return name
    # A name spelled exactly may be followed by a gloss, but "actual-days (over 360)" is no gloss.
    exact = {word for word in words if word in names.values()}
    if len(exact) != 1 or _NEGATION.search(prose):
        return None
    (name,) = exact
    gloss = prose.replace(name, "")
    if names.get(squash(gloss)) == name:
        return name
    is_set_apart = re.search(rf"^\W*{name}\s*[(:,;–—-]|\({name}\)", prose)
    return name if is_set_apart and name not in (ACTUAL_DAYS, WHOLE_MONTHS) else None
