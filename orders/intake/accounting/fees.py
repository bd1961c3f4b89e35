"""A named fee or service, beside an amount, a yes or a TBD. It is charged, unless its own clause shows otherwise."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.accounting.charging import without_idle_ending
from orders.intake.accounting.labels import MAY, SERVICE, TAX_AMONG_OTHERS, words_of
from orders.intake.accounting.mentions import TELEPHONE, lone_figure
from orders.intake.accounting.pieces import sentences_in
from rulebook.engine.facts import Line

_WORK = (
    rf"{SERVICE}|support|maintenance|courier|carriage|freight|postage|packaging|delivery|hosting|travel|expenses|"
    r"consultancy|configuration|customi[sz]ation|integration|workshops?|enablement|labou?r|deposit|retainer|"
    r"(?:professional|managed) services|project management|customer success|surcharge|s&h|p&p"
)
_OF_THE_LINES = "total|subscription|licen[cs]e|seat|user|unit|prorated|annual|order|net|the|this|plan|per|no|free|we|to"
_NAME = (
    rf"\b(?:(?P<work>{_WORK})(?: (?:fee|charge|cost|price)s?)?|"
    rf"(?!(?:{_OF_THE_LINES}) )(?P<kind>[a-z]{{3,20}}) fee)\b"
)
_LINK = (
    r"(?: ?(?:[:=?(@,]|[-–—](?= ))| (?:is|are|of|at|costs?|will|be|to|now|still|also|an?|extra|additional|amount|"
    r"added|comes|about|approx\.?|billed|charged|priced|due|required|requested|needed|applies|applicable|package|plan|"
    r"services?|add-on|monthly|annual|one-time|one-off|roughly|around|est\.?)(?!\w)){0,6} ?"
)
_DIGITS = r"\d(?:[\d.,]{0,14}\d)?"
_CODE = r"(?-i:USD|EUR|GBP|CHF|CAD|AUD)"
_MONEY = rf"(?:[$€£¥]|{_CODE}) ?(?>{_DIGITS})|(?>{_DIGITS}) ?(?:[€£]|(?:{_CODE}|dollars|euros|pounds)\b)"
_PERIOD = r"(?: ?(?:/ ?|per |a |each )(?:month|mo|quarter|year|yr|annum)\b| monthly| annually| yearly)"
_OPEN = (
    r"tb[acd]|t\.b\.[acd]|poa|t&m|at cost|see (?:the )?(?:sow|quote|annex)|"
    r"to (?:follow|be (?:agreed|advised|confirmed|decided|determined|quoted))"
)
_YES = r"yes|y|true|x|[✓✔☑☒]|\[x\]"
_ENDS = r"(?= ?(?:$|[.,;)(](?!\d)|[-–—] |please\b))"
_PRICED = re.compile(
    rf"(?i){_NAME}(?: \([^()\d]{{1,30}}\))?{_LINK}"
    rf"(?:(?P<money>{_MONEY})|(?P<bare>(?<= )(?>{_DIGITS}))(?={_PERIOD}|{_ENDS})|"
    rf"(?P<share>{_DIGITS} ?% of|(?<=at ){_DIGITS} ?%{_ENDS})|"
    rf"(?<!\w)(?:(?:{_OPEN})(?!\w)|(?:{_YES}){_ENDS}))"
)
_PRICE_FIRST = re.compile(
    rf"(?i)(?<![\w.,])(?P<money>{_MONEY}){_PERIOD}?(?: extra| more| per[ -](?:user|seat))?"
    rf"(?: for(?: [a-z-]+){{0,2}}?| [a-z-]+(?=.*fee))?? {_NAME}"
    r"(?! (?:credits?|packs?|budget|allowance|vouchers?))"
)
_SHARE_FIRST = re.compile(
    rf"(?i){_DIGITS} ?% (?:[a-z-]+ )??{_NAME}(?: (?:is|was|has|been|will|to|be))* "
    r"(?:added|applied|applies|charged|extra|on top)\b(?! (?:if|when|for|on|to)\b(?! this))"
)
_ANY_NAME = re.compile(rf"(?i){_NAME}")
_MAY_BE_PRICED = re.compile(r"(?i)[\d✓✔☑☒]|\b(?:tb[acd]|t\.b|poa|t&m|cost|see|follow|be|yes|y|true|x)\b")
_BREAK = re.compile(r"[,;(]| (?:and|but|with|plus|[-–—]) ")
_EXCUSE = re.compile(
    r"(?i)\b(?:waive[ds]?|free of charge|no (?:extra |additional )?(?:charge|cost)|separate\w*|another order|"
    r"not (?:be )?(?:charged|billed|invoiced|part|included|ordered|taken)|declined|"
    rf"if|optional\w*|{MAY}(?! be paid| \d)|might|would|could|available|on request|in the event|any|"
    r"(?:was|were|been|already) (?:paid|billed|invoiced)|previous\w*|prior|earlier|original\w*|last year|"
    r"existing|current\w*|renewal|future|worth|valued?|late|overdue|penalt\w+|liab\w+|terminat\w+|cancellation|"
    r"returned|reminder|overage|excess|tax|vat|gst|"
    r"(?:per|an?|each) (?:\w+ )?(?:hour|day|incident|ticket|session|visit|call|gb|tb|transaction))\b|"
    r"/ ?(?:h|hr|hour|day|gb|tb)\b|\b(?:no|free|without)\W*$"
)
# An excuse that is denied, is partial, or has a condition of its own is none.
_UNDONE = re.compile(
    r"(?i)(?:\b(?:not|never|no longer|unless|partly|partially|half|cannot|may be|can be)|n['’]t|%|\bnon)"
    r"[ -](?:\w+ ){0,2}(?:waived?|optional|separate\w*|paid)\b|"
    r"\b(?:not|unable|failed|tried|trying|asked|asking|want\w*|hop\w+|\w+n['’]t) (?:\w+ )?(?:get|have)\b"
    r".{0,60}\bwaived|"
    r"\bwaive\w* .{0,40}\b(?:not apply|n['’]t apply|no longer|if|unless|until|only|in part|expired|withdrawn|denied|"
    r"in error|last year|previously)\b|\bpreviously waived\b|[$€£]\d[^$€£]*[$€£]\S+ (?:is )?waived"
)
# Work that is priced outright is not excused by a condition that follows, unless that is only whether it is ordered.
_CONDITION_AFTER = re.compile(
    r"(?i)^\W*(?:(?:and |is |only )*(?:payable|due|billed|invoiced|charged) (?:only )?(?:if|in the event)|"
    r"(?:only )?if(?!.*\b(?:order|request|requir|need|want|wish|cho[os]|select|purchas|book|tak|opt|appl)\w*))\b.*"
)
_FOR_LATENESS = re.compile(r"(?i)\b(?:late|overdue)(?: payment)?$")
_AT_FAULT = re.compile(r"(?i)\b(?:late|overdue|terminat\w+|cancel\w*|breach\w*|waive\w*)\b")
_BESIDE_THE_POINT = re.compile(
    r"(?i)(?:\+|\b(?:plus|ex|excl\.?|excluding|before|incl\.?|including)) ?(?:\w+ )?(?:tax|vat|gst)\b|"
    r"\b(?:late|overdue) (?:payments?|fees?) .*|\bnot included in the (?:\w+ )?(?:total|prices?|above)|"
    rf"{TAX_AMONG_OTHERS}"
)
_HEADS_A_FEE = re.compile(rf"(?i)(?:[\w-]+ ){{0,3}}?{_NAME}{_LINK}(?P<waived>waived)?\W*")
_WANTED = re.compile(rf"(?i)(?:{_YES}|{_OPEN}|1|required|applies|applicable|charged?|chargeable|billable|extra)(?!\w)")
_UNWANTED = re.compile(r"(?i)no|n|false|0")


class Fee(NamedTuple):
    name: str
    values: frozenset[Decimal] = frozenset()  # under either decimal mark; none for a yes, a TBD or a share

    def is_charged_by(self, line: Line) -> bool:
        """Whether the words only restate this line. A SKU may shorten the name, as SUP does."""
        is_named = any(word[:3] == self.name[:3].lower() for word in words_of(f"{line.sku} {line.item}"))
        if not self.values:
            return is_named
        figures = {line.unit_price, line.prorated_unit_price, line.extended}
        return (is_named or not line.service_start) and not self.values.isdisjoint(figures)


@lru_cache(maxsize=1024)
def fees_in(text: str) -> tuple[Fee, ...]:
    if not (_MAY_BE_PRICED.search(text) and _ANY_NAME.search(text)):
        return ()
    said = " ".join(TELEPHONE.sub(" ", text).split()).replace("? ", ": ")  # a question and its answer are one sentence
    return tuple(fee for sentence in sentences_in(said) for fee in _fees_of(without_idle_ending(sentence)))


def fee_ticked(title: str, cell: str) -> Fee | None:
    """As Yes or TBD is under "Setup fee?", and No under "Setup fee waived"."""
    if not (found := _heading(title)):
        return None
    is_charged = _UNWANTED.fullmatch(cell) if found["waived"] else _WANTED.match(cell) and not _is_excused(cell)
    return Fee(found["work"] or found["kind"]) if is_charged and (cell == "1" or cell[0] != "1") else None


def heads_a_fee(title: str) -> bool:
    return _heading(title) is not None


@lru_cache(maxsize=1024)
def _heading(title: str) -> re.Match[str] | None:
    said = re.sub(r" (?:y n|yes no|flag|status)$", "", " ".join(words_of(title)))
    found = _HEADS_A_FEE.fullmatch(said)
    return None if not found or _is_excused(said[: found.start("work" if found["work"] else "kind")]) else found


def _fees_of(sentence: str) -> Iterator[Fee]:
    for found in (*_PRICED.finditer(sentence), *_PRICE_FIRST.finditer(sentence), *_SHARE_FIRST.finditer(sentence)):
        parts, name = found.groupdict(), found["work"] or found["kind"]
        if _FOR_LATENESS.search(sentence[: found.end("work" if found["work"] else "kind")]):
            continue
        written = parts.get("money") or parts.get("bare") or ""
        amount = lone_figure("", written) if written else None
        if written and not (amount and amount.value):
            continue
        if amount and not amount.is_money and not _may_be_a_price(written, amount.value):
            continue
        before, after = _own_clause(sentence[: found.start()], sentence[found.end() :])
        if found["work"] and not _AT_FAULT.search(after):
            after = _CONDITION_AFTER.sub("", after)
        if not (_is_excused(f"{before}{found[0]}{after}") or re.search(r"(?i)\b(?:no|free|without) $", before)):
            yield Fee(name, frozenset(amount.values if amount else ()))


def _may_be_a_price(digits: str, value: Decimal) -> bool:
    """Not a level, a year, a version or a telephone number."""
    return 10 <= value < 100_000 and not re.fullmatch(r"0\d*|20[2-3]\d|\d+\.\d(?:\..*)?", digits)


def _own_clause(before: str, after: str) -> tuple[str, str]:
    """Without the clause of another fee, whose excuse is its own."""
    if names := list(_ANY_NAME.finditer(before)):
        gap = _BREAK.search(before, names[-1].end())
        before = before[gap.end() :] if gap and not re.match(r"(?i)if\b|no\b", before) else before
    if name := _ANY_NAME.search(after):
        gaps = list(_BREAK.finditer(after, 0, name.start()))
        after = after[: gaps[-1].start()] if gaps else after
    return before, after


def _is_excused(clause: str) -> bool:
    return bool(_EXCUSE.search(_BESIDE_THE_POINT.sub("", clause))) and not _UNDONE.search(clause)
