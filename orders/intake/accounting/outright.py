"""What a sentence outright says an amount or a share is: a charge, a discount or the total."""

import re
from functools import lru_cache

from orders.intake.accounting.labels import (
    MAY,
    SERVICE,
    Meaning,
    meaning_of,
    words_of,
)

CONDITION = re.compile(
    rf"\b(?:if|unless|{MAY}|might|would|should|when|where|per|each|any|every|late|overdue|unpaid|interest|exceed\w*|"
    r"liab\w+|limit\w*|cap|capped|up to|waive\w*|free|no|not|never|includ\w+|already|previous\w*|earlier|last|was|"
    r"were|had|separate order|another order|renewal|next|future|optional|available|minimum|"
    r"annual\w*|a (?:month|year)|separately|from)\b|\d ?/ ?(?:hr|hour)\b",
    re.IGNORECASE,
)
# Here "includes" and "each" set no condition: the order itself is said to hold more than its lines.
_HOLDS_MORE = re.compile(
    r"\b(?:order(?: form)?|quote|amendment|fees|total) also (?:includes?|covers?|adds?)\b|"
    r"\binclud(?:es|ing) an? (?:extra|additional|further) (?:\S+ ){0,3}(?:fee|charge)\b",
    re.IGNORECASE,
)
_INCLUDES_OR_EACH = re.compile(r"\b(?:includ\w+|each|per)\b", re.IGNORECASE)
_TAKEN_OFF = re.compile(
    r"^(?:less|minus)\b(?! than)|\b(?:credit|rebate)\b.{0,30}\b(?:on|to|against|off) this (?:order|quote)\b",
    re.IGNORECASE,
)
_ADDED_CHARGE = re.compile(
    rf"\b(?:one[- ](?:time|off)|{SERVICE}|surcharge)\b|"
    r"\b(?:plus|also|additional|in addition|on top|extra|add)\b.*\b(?:fee|charge)|"
    r"\b(?:invoice|bill|charge|pay)\w* (?:\w+ ){0,3}(?:additional|extra|further)\b|"
    r"\balso (?:be )?(?:invoice|bill|charge|pay)|\b(?:is|are|will be) (?:deducted|added to th\w+ (?:order|invoice))",
    re.IGNORECASE,
)
_APPLIED_SHARE = re.compile(
    r"\b(discount|rebate|surcharge|fee|charge)\b(?:.{0,40}\b(?:applies|(?:is|be) (?:added|deducted)|will apply|"
    r"(?:will|to) be applied)|"
    r".{0,60}\b(?:due|payable|invoiced|billed|charged) with this (?:order|quote))\b",
    re.IGNORECASE,
)
_BILLED_SHARE = re.compile(
    r"(?i)\b(?:is|are|be) (billed|charged|invoiced) at \S+ ?% of (?:the|this) (?:fees|order|total)"
)
_SUBJECT_TO_A_SHARE = re.compile(
    r"(?i)\W*(?:(?:this |the )?(?:order|quote) is )?subject to an? \S+ ?% "
    r"(?:\w+ ){0,2}(discount|surcharge|fee|charge)\b"
)
_EVERY_INVOICE = re.compile(r"(?i)\b(?:each|every|any) (?:invoice|order)\W*$")
_OF_THE_RECORD = re.compile(r"\b(?:list|contract\w*|agreement|standard|usual|partner|volume|tier\w*)\b", re.IGNORECASE)
_STATED_TOTAL = re.compile(
    r"\b(?:order total|grand total|(?:total|amount|balance) (?:\w+ ){0,2}(?:due|payable|(?:for|of) this order)|"
    r"total(?= (?:is|comes to)\b)|please pay|pay a total|(?:order|quote) (?:comes to|totals|amounts to)|"
    r"(?:purchase|buy|subscribe)s? .{0,80} (?:for|at) a total (?:price |fee |cost )?of|"
    r"(?:agrees to|shall|will) (?:pay|invoice|bill) (?=\W{0,3}\d\S* (?:(?:on|upon|at) sign|for this (?:order|quote))))",
    re.IGNORECASE,
)
APPLIED_DISCOUNT = "applied discount"


@lru_cache(maxsize=8)
def claim_of(sentence: str) -> str:
    if _HOLDS_MORE.search(sentence) and not CONDITION.search(_INCLUDES_OR_EACH.sub("", sentence)):
        return "charge"
    if CONDITION.search(sentence):
        return ""
    if _STATED_TOTAL.search(sentence):
        return "total"
    return "charge" if _ADDED_CHARGE.search(sentence) or _TAKEN_OFF.search(sentence) else ""


def share_applied(sentence: str) -> str:
    """What a percentage is, where the sentence applies it outright and it is not one that the records give."""
    found = _APPLIED_SHARE.search(sentence) or (not _names_tax(sentence) and _BILLED_SHARE.search(sentence))
    found = found or _SUBJECT_TO_A_SHARE.match(sentence)
    if not found or CONDITION.search(_EVERY_INVOICE.sub("", sentence)) or _OF_THE_RECORD.search(sentence):
        return ""
    return APPLIED_DISCOUNT if found[1].lower() in ("discount", "rebate") else "charge"


def _names_tax(sentence: str) -> bool:
    return any(meaning_of(word) is Meaning.TAX for word in words_of(sentence))
