"""Short remarks with no figure, which say that the order is wrong, incomplete or not what its lines show."""

import re
from collections.abc import Iterator
from fractions import Fraction

from orders.intake.accounting.labels import SERVICE, word_set
from orders.intake.accounting.pieces import sentences_in

CUES = word_set(
    "wrong incorrect missing come follow here ignore disregard ordered mind cancelled canceled reduction credit "
    "refund downgrade removed remove drop want wants applies added extra above out longer add need needs "
    "charge foc duplicate including includes incl plus shipping setup onboarding"
)


def _opening(words: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:{words})(?=\W*$|[,:;(]| [-–—] )", re.IGNORECASE)


_PART = r"(?:(?:unit )?prices?|amounts?|total|currency|customer|account|quantity|qty|(?:start |end )?dates?|factor)"
_IS_WRONG = _opening(
    rf"(?:(?:keyed|entered|raised|created|booked) (?:on|under|against) the )?(?:wrong|incorrect) {_PART}|"
    rf"(?:the )?{_PART} (?:is|are|looks?) (?:wrong|incorrect)|"
    r"missing (?:a|one|\w+) (?:line|page)s?|(?:a|one|the|second|last|\w+ more) (?:line|page)s? (?:is |are )?"
    r"(?:missing|to come|to follow)|(?:line \d+|this line) should not be (?:here|on this order)|"
    r"duplicate of (?:line|row) \d+|(?:please )?(?:ignore|disregard)(?: this(?: one)?)?(?=\W*$)"
)
_IS_A_REDUCTION = _opening(
    r"this(?: order| line)? is an? (?:reduction|credit|refund|downgrade)|not ordered|"
    r"these(?: \w+)? are being (?:removed|cancell?ed)|"
    r"(?:(?:the )?(?:customer|client)|they) (?:has |have )?(?:cancell?ed|changed their mind|(?:pulled|backed) out|"
    r"no longer (?:wants?|needs?) (?:this|these|it|them))"
    r"(?: (?:on )?(?:\d\S*(?: [a-z]{3,9})?|[a-z]{3,9} \d\S*|today|yesterday|last week)(?: 20\d\d)?)?(?=\W*$)"
)
_IS_FREE = re.compile(r"(?i)(?:free of charge|no charge|foc)(?: for this(?: line| one)?)?\W*")
_DROPS = re.compile(r"(?i:\W*(?:please )?(?:remove|drop)|.{0,20}(?:not|n['’]t|no longer) wants?) ([A-Z][\w-]+)\W*$")
_ADDS_WORK = re.compile(
    rf"(?i)\W*(?:an? |the )?(?P<work>{SERVICE})(?: fee| charge)? (?:will be added|to be added|applies|(?:is )?extra|"
    r"(?:is )?not included above)(?: to this (?:order|quote))?\W*$"
)
_PLUS_WORK = re.compile(rf"(?i)(?:plus |\+ ?)(?P<work>{SERVICE})(?: fee| charge)?\W*$")
_ORDERED_WITH_WORK = re.compile(
    rf"(?i)\W*(?:the |their |customer )?(?:po|purchase order)\b.{{0,40}}\d[.,]?\d\d,? \(?(?:and |which )?"
    rf"incl(?:udes|uding|\.)? (?:the )?(?P<work>{SERVICE})\b"
)
_ADDS_A_PRODUCT = re.compile(
    r"(?i:\W*(?:(?:please )?also add|please add|(?:the )?(?:customer|client|they) also (?:wants?|needs?))) "
    rf"(?:(?P<count>\d+) )?(?P<name>[A-Z]\w{{2,}}|{SERVICE})(?: \w+){{0,2}}?"
    r"(?P<here> (?:on|to) this (?:order|quote))?\W*$"
)
_GOODS = r"(?:products?|items?|lines?|seats?|licen[cs]es|services?|subscriptions?|modules?)"
_HEADS_REMOVALS = re.compile(
    rf"(?i)\W*(?:less:? |{_GOODS} (?:to be |being )?)?(?:credit(?:s|ed)|refund(?:s|ed)|remov(?:ed|als?)|reductions|"
    rf"cancel(?:l?ed|lations)|deleted|dropped|voided|returned)(?: {_GOODS})?\W*"
)
_INTRODUCES_REMOVALS = re.compile(
    rf"(?i)the following (?:\w+ )?{_GOODS} (?:is|are|will be) (?:hereby )?(?:removed|cancell?ed|credited)\b"
)
_HEADS_RENEWALS = re.compile(r"(?i)\W*renewals?(?: (?:order|quot\w+|form)s?){0,2}\W*")
_CHANGES_BY = re.compile(
    r"(?i)\W*(?:please |(?:the )?(?:customer|client|they) (?:is |are |has |have )?)?"
    r"(?:(?P<adds>add(?:s|ing)?)|(?:remov|reduc)(?:es?|ing)|drop(?:s|ping)?|cancel(?:s|l?ing)?)(?: (?:\w+ ){0,2}by)? "
    r"(?P<count>[1-9]\d{0,4}) (?!.*\b(?:to \d|renewal))(?:more |extra |of the )?(?P<what>[a-z]{3,})"
)
_PAPERWORK = re.compile(r"(?i)\b(?:po|vat|tax|terms|name|number|address|contact|as|to|in|on|for|later|next)\b")


def says_it_is_wrong(text: str) -> bool:
    return any(map(_IS_WRONG.match, sentences_in(text)))


def says_it_takes_away(text: str) -> bool:
    return any(map(_IS_A_REDUCTION.match, sentences_in(text)))


def heads_what_is_taken_away(text: str) -> bool:
    return (len(text) < 60 and bool(_HEADS_REMOVALS.fullmatch(text))) or bool(_INTRODUCES_REMOVALS.match(text))


def heads_renewals(text: str) -> bool:
    return bool(_HEADS_RENEWALS.fullmatch(text))


def counts_changed(sentence: str) -> tuple[str, Fraction] | None:
    """What is counted, in the singular, and by how many it changes: "Remove 8 seats" gives seat and -8."""
    if not (found := _CHANGES_BY.match(sentence)):
        return None
    return found["what"].lower().removesuffix("s"), Fraction(found["count"]) * (1 if found["adds"] else -1)


def says_only_that_it_is_free(text: str) -> bool:
    return bool(_IS_FREE.fullmatch(text))


def products_dropped(text: str) -> Iterator[str]:
    return (found[1] for found in map(_DROPS.match, sentences_in(text)) if found)


def work_added(text: str) -> Iterator[str]:
    """Or a product. One that is merely named may be a person, so it needs a count, "also add" or "this order"."""
    for sentence in sentences_in(text):
        if found := _ADDS_WORK.match(sentence) or _PLUS_WORK.match(sentence) or _ORDERED_WITH_WORK.match(sentence):
            yield found["work"]
        elif found := _ADDS_A_PRODUCT.match(sentence):
            is_plain = found["count"] or found["here"] or "also add" in sentence.lower()
            if is_plain and not _PAPERWORK.search(sentence[: found.start("here")] if found["here"] else sentence):
                yield found["name"]
