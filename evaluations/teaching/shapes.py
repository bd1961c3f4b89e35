"""Named shapes of narrative that get held or corrected. The first rule that fits names the shape."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evaluations.teaching.exemplars import Point
from orders.reading.base import Narrative
from orders.reading.dates import Form, Mention, find_mentions
from rulebook.engine.readings import Doubt

UNCATEGORIZED = "uncategorized"


class Held(NamedTuple):
    text: str
    mentions: Sequence[Mention]
    doubt: Doubt | None


class Shape(NamedTuple):
    name: str
    point: Point | None
    description: str
    fits: Callable[[Held], object]


def _says(pattern: str) -> Callable[[Held], object]:
    compiled = re.compile(pattern.replace("'", "['’]?"), re.IGNORECASE)
    return lambda held: compiled.search(held.text)


_UNREAD = (Doubt.OTHER_LANGUAGE, Doubt.TOO_LONG, Doubt.MODEL_PENDING, Doubt.MODEL_FAILED)
_QUESTIONED = _says(
    r"\?|\b(?:whether|unsure|unclear|uncertain|unknown|unverified|unconfirmed|maybe|perhaps|possibly|might|may have|"
    r"could be|either|idk|dunno|no idea|lost track|mystery|"
    r"not (?:sure|clear|certain|known|verified|confirmed)|(?:don't|doesn't|not) know|"
    r"(?:can't|cannot|couldn't|could not|unable to) (?:tell|say|confirm|establish|find|see|work out|prove|verify))\b"
)
_TWO_ACCOUNTS = _says(r"(?s)\b(says?|said|shows?|has it)\b.+\b(says?|said|shows?|insists?)\b|\b(?:but also|yet the)\b")
_NONE_HELD = _says(r"\b(?:never|first|1st|net[- ]new|new to|no|none|zero|nil|not|\w+n't)\b")
_SOME_HELD = _says(
    r"\b(?:already|existing|current|present|more|extra|additional|top(?:s|ping)?[- ]?up|increase|repeat|second|2nd)\b"
)
_HOLDING = _says(r"\b(?:own|ha(?:ve|s) had|has been on|again|r[au]n out|in use|new product|licen[cs]e[ds]|tranche)\b")
_AVAILABLE = _says(r"\b(?:provision|activat|enabl|availab|access|live\b|switched on|turned on|opened)")
_ROUGHLY = _says(r"\b(?:roughly|shortly|some ?time|a (?:bit|little|while)|a few|soon after|ish)\b")
_WAITING = _says(
    r"\b(?:tb[cda]|pending|awaiting|waiting|on hold|in progress|to be confirmed|no (?:date|eta)|not yet|until further|"
    r"(?:not|n't|nothing)\b[^.;]{0,40}\byet|still (?:not|no|to|has|have|can|wait|dark|off|open|locked)\w*|"
    r"will (?:be|follow|get|open)\b[^.;]{0,40}\b(?:once|when|after)|subject to|date not|"
    r"depends on|as soon as|to be (?:set|agreed|defined|fixed)|undecided)\b"
)

SHAPES = (
    Shape(
        "not-read", None, "Another language, too long, or no answer from the model.", lambda held: held.doubt in _UNREAD
    ),
    Shape("kind-questioned", Point.KIND, "The writer does not know whether the customer has the item.", _QUESTIONED),
    Shape(
        "kind-contradicted",
        Point.KIND,
        "One statement says that they have it, and another that they do not.",
        lambda held: (
            held.doubt is Doubt.CONFLICT
            or (held.doubt is Doubt.VAGUE and (_TWO_ACCOUNTS(held) or (_NONE_HELD(held) and _SOME_HELD(held))))
        ),
    ),
    Shape(
        "trial-or-lapsed",
        Point.KIND,
        "A trial, a free tier or a licence that ended.",
        _says(r"\b(?:trial|pilot|poc|free tier|lapsed?|expired|cancell?ed|dropped|churn)"),
    ),
    Shape(
        "related-company",
        Point.KIND,
        "Another company or contract has the item.",
        _says(r"\b(?:sister|parent|subsidiar|affiliate|franchis|(?:other|separate|another) (?:contract|agreement))"),
    ),
    Shape(
        "kind-implied",
        Point.KIND,
        "Ordinary words about what the customer has, which the reader was unsure of or misread.",
        lambda held: held.doubt is not Doubt.VAGUE and (_NONE_HELD(held) or _SOME_HELD(held) or _HOLDING(held)),
    ),
    Shape("not-yet-available", Point.START, "Access has not been given, and has no date.", _WAITING),
    Shape(
        "ambiguous-date",
        Point.START,
        "A date that can be read in two ways, such as 3/4.",
        lambda held: any(each.doubt is Doubt.AMBIGUOUS_DATE for each in held.mentions),
    ),
    Shape(
        "approximate-date",
        Point.START,
        'A stretch of time, such as "late March" or "a few days late".',
        lambda held: _ROUGHLY(held) or any(each.doubt for each in held.mentions),
    ),
    Shape(
        "several-dates",
        Point.START,
        "More than one day is named: a conflict, a changed plan or another event.",
        lambda held: len({each.day for each in held.mentions}) > 1,
    ),
    Shape(
        "relative-date",
        Point.START,
        "A weekday, or an offset from the order or the printed start.",
        lambda held: any(each.form in (Form.WEEKDAY, Form.OFFSET) for each in held.mentions),
    ),
    Shape(
        "plain-date",
        Point.START,
        "One day, in ordinary words for availability, which the reader was unsure of or misread.",
        lambda held: held.mentions and _AVAILABLE(held),
    ),
)
DESCRIPTIONS = {shape.name: shape.description for shape in SHAPES} | {
    UNCATEGORIZED: "No rule fits. The desk's own shorthand shows up here."
}


def shape_of(narrative: Narrative, point: Point, doubt: Doubt | None = None) -> str:
    needs_dates = point is Point.START and doubt not in _UNREAD
    mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start) if needs_dates else []
    held = Held(narrative.text, mentions, doubt)
    return next((shape.name for shape in SHAPES if shape.point in (None, point) and shape.fits(held)), UNCATEGORIZED)
