"""An amount of money in a note on this order. It is the order's own, unless its clause says whose else it is.

Printed terms are excused by their tone. A note is not: "was", "per" or "can" says nothing of whose an amount is.
"""

import re
from collections.abc import Iterator

from orders.intake.accounting.mentions import Entry, amounts_in
from orders.intake.accounting.pieces import with_rates_spelt

_EXPLANATIONS = {
    "a measure of the deal": r"arr|mrr|acv|tcv|budget\w*|forecast|pipeline|quota|commission|revenue|spend|credit limit|"
    r"list|msrp|tier \d|sav(?:es?|ings?)|worth|valued|annual (?:value|recurring)|annuali[sz]ed|blended|"
    r"(?:exchange|fx|conversion) rate|"
    r"(?:po|purchase order) (?:\S+ )?(?:for|covers|of|is|value|amount|limit)|tax(?:es)?|vat|gst",
    "another sale's": r"last (?:year|quarter|month|time|order|invoice)|previous\w*|original\w*|prior (?!to)\w+|"
    r"(?:earlier|another|separate|next) (?:order|quote|invoice)|separately|renewal|existing|current|competitor\w*|"
    r"(?:has|have|holds?) \d+ \w+ at|(?<!be )paid|not (?:part of|on|in) this|not(?= [$€£])",
    "only offered": r"optional|on request|(?:may|can) (?:\w+ )?(?:add|book|order|buy|purchase)\w*|available (?:at|for)|"
    r"start(?:s|ing)? (?:at|from)|waived|(?:ask\w*|wants?|request\w*|please) (?:\w+ ){0,3}(?:credit|refund)",
    "for use": r"overage|excess|usage|credits|packs?|allowance|vouchers?|"
    r"(?:per|an?|each) (?:\w+ ){0,2}(?:month|quarter|hour|hr|minute|[gt]b|call|message|request|transaction)s?|monthly",
    "a legal term": r"late (?:fee|pay\w+)|overdue|unpaid|interest|penalt\w+|liab\w+|indemn\w+|returned|payment fails|"
    r"insurance|"
    r"(?:orders|invoices|amounts|deals|expenses) (?:over|under|above|below|exceeding)|less than",
}
_EXPLAINED = re.compile(rf"(?i)\b(?:{'|'.join(_EXPLANATIONS.values())})\b|/ ?(?:mo|month|hr|hour|[gt]b|call)\b")
_ALSO_BOUGHT = re.compile(r"(?i)\balso (?:tak|buy|add|order|purchas)\w+")
_BY_THE_MONTH = re.compile(r"(?i)\b(?:per|an?|each) (?:\w+ ){0,2}(?:month|quarter)\b|\bmonthly\b|/ ?mo(?:nth)?\b")
_IF_TAKEN_UP = re.compile(r"(?i)\bif (?:\w+ ){0,2}(?:order|request|requir|need|want|select|purchas|exceed|use)\w*")
_CLAUSE_END = re.compile(r"(?i)[,;](?!\d)| (?:but|so|and|plus|now|[-–—]) ")
_AN_ALLOWANCE = re.compile(r"(?i)\b(?:limits?|quota|max\w*|cap(?:ped)?|up to|includes?|gets?|normal\w*|usual\w*)\b")
_BY_THE_UNIT = re.compile(
    r"(?i)(?<![\w$€£.,/-])(?<![$€£] )(?<!by )(?<!of )(?<!\+)"
    r"(?=\d[\d,]+ (?:each|ea|apiece|(?:a|per) (?:seat|user|unit|licen[cs]e|head))\b)"
)


def unexplained_prices(note: str) -> Iterator[Entry]:
    """Those with no currency, as in "Finance says 350 each"."""
    priced, count = _BY_THE_UNIT.subn("$", with_rates_spelt(note))
    if count and not _AN_ALLOWANCE.search(note):
        known = {each.value for each in amounts_in(note)}
        yield from (each for each in unexplained_amounts(priced) if each.value not in known)


def unexplained_amounts(note: str) -> Iterator[Entry]:
    for entry in amounts_in(note):
        if entry.figure.currency and not _IF_TAKEN_UP.search(entry.sentence):
            unexplained = (clause for clause in _CLAUSE_END.split(entry.sentence) if not _is_explained(clause))
            if any(entry.value == each.value for clause in unexplained for each in amounts_in(f"{clause} of it")):
                yield entry


def _is_explained(clause: str) -> bool:
    """What is also bought is charged, though its price is by the month."""
    return bool(_EXPLAINED.search(_BY_THE_MONTH.sub("", clause) if _ALSO_BOUGHT.search(clause) else clause))
