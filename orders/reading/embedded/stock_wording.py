"""Hours of support, a usual lead time, a bare count, and a billing system's words. None says a kind or a start."""

import re

from orders.reading.dates.look_alikes import look_alikes_in

_ENDS = r"(?= ?(?:$|[.;|\n]))"  # nothing follows in its sentence
_DAY = r"(?:\d\d? [A-Z][a-z]{2,8},? \d{4}|[A-Z][a-z]{2,8} \d\d?,? \d{4}|\d{4}-\d\d-\d\d)"
_PRORATED = re.compile(rf"\b(?:Remaining|Unused) time (?:on|for) [^;\n]{{1,100}}? (?:after|from) {_DAY}{_ENDS}")
_LEAD_TIME = re.compile(
    r"(?i)(?:^|(?<=[.;|\n]))\s*(?:(?:usually|typically|normally|will|go|be|get) )*"
    r"(?:live|activated|provisioned|available|enabled|ready|deployed|up and running) within "
    r"\w+(?:[-–]\d+)? (?:business |working )?(?:minute|hour|day|week)s?"
    r"(?: of (?:purchase|signature|signing|payment|request|ordering))?" + _ENDS
)
_USUAL_TIME = re.compile(
    r"(?i)\b(?:usually|typically|normally) (?:live|activated|provisioned|available|enabled|ready) (?:in |within )?"
    r"\w+(?:[-–]\d+)? (?:business |working )?(?:hour|day|week)s? (?:after|of|from) (?:the )?[a-z]+" + _ENDS
)
_ONLY_A_COUNT = re.compile(r"(?i)^\s*(?:activated|enabled|provisioned) \d+ (?:seats|licen[cs]es|users|units)\.?\s*$")
_ON_SIGNATURE = re.compile(
    r"(?i)\b(?:access(?: credentials)?|credentials|services?|subscriptions?) (?:will|shall) be "
    r"(?:provisioned|issued|granted|provided|activated|made available) (?:up)?(?:on|following|after) (?:the |full )?"
    r"(?:execution|signature|acceptance) of this (?:order form|agreement)" + _ENDS
)


def without_stock_wording(text: str) -> str:
    """Blanked, so that the other words keep their places."""
    wordings = (
        found.span()
        for pattern in (_PRORATED, _LEAD_TIME, _USUAL_TIME, _ON_SIGNATURE, _ONLY_A_COUNT)
        for found in pattern.finditer(text)
    )
    for start, end in (*look_alikes_in(text), *wordings):
        text = text[:start] + " " * (end - start) + text[end:]
    return text
