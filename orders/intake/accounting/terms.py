"""Prose that changes what an order charges: a fee in words, another start or end, free time, or a scale."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache

from orders.intake.accounting.charging import any_of, may_charge, only_describes, statements_in
from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.mentions import amounts_in
from orders.intake.accounting.pieces import sentences_in
from orders.intake.accounting.spelled import total_in_words
from orders.intake.accounting.stamps import CALLED_OFF, IS_OFF
from orders.intake.values.dates import DATE, parse_date

SOMETHING_FREE = "gives something free, which only an exception on record can"
_IN_WORDS = any_of(
    r"(?:hundred|thousand|ten|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)(?:[ -]\w+){0,3}[ -]"
    r"(?:dollars?|euros?|pounds)"
)
_MINIMUM = re.compile(
    r"(?i)(?:\bminimum order(?: value| amount| charge| total)?(?: of| is|:)|"
    r"\b(?:fees|total|amount)(?: \w+){0,2} (?:under|for|of) this (?:order|quote)(?: form)? "
    r"(?:(?:shall|will) (?:not be|be no) less than|(?:is|are) (?:subject to )?a minimum of)) (\S+(?: \S+)?)"
)
_OF_LATER_ORDERS = re.compile(r"(?i)\b(?:future|later|subsequent|further)\b[^.]{0,80}$")
_LIFTED = re.compile(r"(?i)(?:[^.]|\.\d)*\b(?:(?<!not )waived|not apply)")
_ENDS = re.compile(
    r"(?i:\b(?:until|till|through|thru|(?:runs?|running|extend\w*|co-?term\w*) (?:\w+ ){0,2}to|"
    r"(?:bill|invoice|charge|pro-?rate)e?d? (?:up )?to|"
    r"(?:ends?|ending|expir(?:es?|ing|y)|terminat(?:es?|ing)|stops?)(?: date)?(?: is| will be| should be|"
    r" of)?(?: on)?):?\s+(?:the )?)"
    rf"(?P<day>{DATE}|[A-Z][a-z]{{2,8}} 20\d\d)(?!\w)"
)
_STARTS = re.compile(
    r"(?i:\W*(?:(?:the|this|these|all|new|additional|add-on) )*"
    r"(?:(?:service|subscription|billing|order) (?:period|term|dates)(?: is| runs|:)(?: from)?|"
    r"(?:actual|real) start(?: date)?(?: is|:)?|(?:seats|licen[cs]es) are effective(?: on| from| as of)?|"
    r"(?:(?:service|subscription|billing) )?start date(?: for [\w -]{1,30}?)? (?:is|will be|shall be)|"
    r"(?:fees|charges) (?:are |will be )?(?:payable|billed|charged|accrue) from|"
    r"(?:subscription(?: term)?|service|seat|licen[cs]e|add-on|access|billing)s? (?:will |shall )?"
    rf"(?:start|begin|commence)s?(?: on| from)?) )(?P<day>{DATE})(?!\w)"
)
_PERIOD_ENDS = re.compile(
    rf"(?i:\W*(?:the )?(?:service|subscription|order) (?:period|term|dates)(?: is|:)(?: from)? )(?:{DATE}) ?"
    rf"(?:to|[-–—]) ?(?P<day>{DATE})(?!\w)"
)
_ENDS_SOMETHING_ELSE = any_of(
    r"(?:order|form) (?:is |remains )?valid|not|\w+n.t|activation|start\w*|go.live|offer|quot\w+|proposal|"
    r"pric\w+|promo\w*|discount|trial|pilot|closed|open|held|hold|sign\w*|accept\w*|"
    r"pay\w*|due|po|purchase order|card|master|msa|agreement|framework|initial|fiscal|quarter|away|leave|freeze"
)
_OF_A_SERVICE = any_of(
    r"runs?|running|seats?|licen[cs]es?|subscriptions?|services?|add-?ons?|lines?|order|term|co-?term\w*|contract|"
    r"access|bill(?:ing|ed)?|invoiced?|charged?|pro-?rated?|users?|extend\w*|these|they"
)
_FREE = any_of(
    r"(?<!toll.)(?<!feel )(?<!\w-)free(?! (?:up|to|on|trial|evaluation|support|plan|tier|storage))|no (?:charge|"
    r"cost|fees?)|waived?|"
    r"half.price|\d+ ?% off(?! list)|"
    r"complimentary|gratis|on us|without charge|(?:not|won.t) (?:be )?(?:charged?|bill(?:ed)?|invoiced?)"
)
_SOME_TIME_OR_UNITS = any_of(
    r"(?<!per )(?<!each )(?:months?|weeks?|quarter)|(?:\d+|first) (?:days|year)|until(?! now)|"
    r"(?:\d+|one|two|three|four|five|ten) (?:of the \w+|(?:free )?(?:seats?|licen[cs]es?|users?))|"
    r"january|february|march|april|june|july|august|september|october|november|december"
)
_CITES_AN_EXCEPTION = re.compile(r"(?i:approv|exception).*\b[A-Z]+-?\d")  # which the rules look up
_SCALE = re.compile(
    r"(?i)(?:^\W*|\(|\b(?:amounts?|figures|values|prices|totals?|fees|numbers|sums|beträge|angaben|"
    r"montants)\b.{0,30}\b)"
    r"(?:in|en) (?:\S{1,3} )?(?:thousands|millions|hundreds|cents|pence|tausend|milliers|['’]?000s?)\b"
    r"(?! of (?!\w* ?(?:dollars|euros|pounds|usd|eur|gbp)))|"
    r"(?:\(|\b(?:amounts|figures|values|prices) )[x×] ?1[,.]?000\b|"
    r"(?:[$€£]|\b(?:usd|eur|gbp)) ?['’]?(?:000s?|thousands|millions)\b(?![.,]\d)|\(['’]?000s\)|\b(?:teur|keur|kusd)\b"
)
_ORDER_IS_OFF = re.compile(rf"(?i)(?:^|\. )this (?:order|quote) (?:is|was|has been) (?:now )?{IS_OFF}(?:\.|$)")
# Quick tests on text in lower case, which spare most of it the slow patterns.
_MAY_CHANGE = re.compile(r"thousand|milli|hundred|cents|pence|tausend|000|eur|usd|this order|this quote")
_MAY_START = re.compile(r"[Ss]tart|egin|ommence|eriod|[Tt]erm|ffective| from ")
_MAY_END = re.compile(r"til|thr|run|end|co-?term|expir|terminat|stop|(?:bill|invoice|charge|rate)e?d? (?:up )?to ")


def changes_in(text: str) -> Iterator[str]:
    """Why the text holds its order whatever the lines are."""
    if not _MAY_CHANGE.search(text.lower()):
        return
    if _SCALE.search(text):
        yield "gives the amounts another scale"
    if _ORDER_IS_OFF.search(text):
        yield CALLED_OFF


def minimum_in(text: str) -> Decimal | None:
    """The least that it says the order is charged."""
    found = _MINIMUM.search(text) if "inimum" in text or "less than" in text else None
    if not found or _LIFTED.match(text, found.start(1)) or _OF_LATER_ORDERS.search(text[: found.start()]):
        return None
    return next((each.value for each in amounts_in(f"It is {found[1]}")), None)


def spells_out_a_fee(text: str) -> bool:
    """Whether it has an amount that is only in words, and is neither a total nor shown to be harmless."""
    spelled = (each for each in sentences_in(text) if _IN_WORDS.search(each) and not re.search(r"\d", each))
    return any(may_charge(each, text) and not total_in_words(each) for each in spelled)


@lru_cache(maxsize=1024)
def gives_something_free(text: str) -> bool:
    if not _FREE.search(text):
        return False
    gifts = (each for each in statements_in(text) if _FREE.search(each) and _SOME_TIME_OR_UNITS.search(each))
    return not all(only_describes(each) or _CITES_AN_EXCEPTION.search(each) for each in gifts)


def ends_in(text: str) -> Iterator[set[date]]:
    """For each last day that a sentence gives to what is ordered, the days that it may mean."""
    if (period := _PERIOD_ENDS.match(text)) and (last := parse_date(period["day"])):
        yield set(last.days.values())
    for sentence in statements_in(text) if _MAY_END.search(text.lower()) and _ENDS.search(text) else ():
        for found in _ENDS.finditer(sentence):
            lead = sentence[: found.start("day")]
            is_ours = _OF_A_SERVICE.search(lead) or re.match(
                r"(?i)\W*(?:the )?(?:new )?(?:end|expiry|until|through)", lead
            )
            days = set(days_meant(found["day"]))
            if days and is_ours and not _ENDS_SOMETHING_ELSE.search(lead):
                yield days


@lru_cache(maxsize=1024)
def start_stated(text: str) -> frozenset[date]:
    """The days that it may mean, if a sentence is such as "The subscription starts on 1 August 2026"."""
    sentences = statements_in(text) if _MAY_START.search(text) else ()
    written = (parse_date(found["day"]) for found in filter(None, map(_STARTS.match, sentences)))
    return next((frozenset(each.days.values()) for each in written if each), frozenset())
