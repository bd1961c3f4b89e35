"""What a remark says that the order is: its count, length, product, discount or version. The lines must agree."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from orders.intake.accounting import objections
from orders.intake.accounting.agreements import AGREEMENT_CUES, agreements_in, is_another_agreement, is_of_the_series
from orders.intake.accounting.charging import statements_in
from orders.intake.accounting.labels import SERVICE, UNITS, word_set, words_of
from orders.intake.accounting.pieces import sentences_in
from orders.intake.accounting.stated_days import speaks_of_a_start
from orders.intake.values.dates import DATE
from orders.intake.values.text import squash
from rulebook.engine.durations import NUMBER_PATTERN, days_inclusive, parse_number
from rulebook.engine.facts import Line, Order
from rulebook.engine.identifiers import number_key


class Topic(Enum):
    """Each with why it holds an order."""

    ELSEWHERE = "points to charges that are not among the lines"
    COUNT = "is another quantity than the line's"
    CHANGE = "adds or takes away other than the lines do"
    PRODUCT = "adds what no line charges"
    LENGTH = "is another length than the lines'"
    UNPRICED = "adds something for which there is no line"
    CORRECTION = "corrects the order, and the lines do not follow it"
    REJECTED = "rules out what is still charged"
    DROPPED = "drops what is still charged"
    FREE = "calls free what is charged"
    DISCOUNT = "is a discount that the lines' prices are not shown to include"
    CREDIT = "calls a credit or a removal what is charged"
    VERSION = "is another version than an earlier line's, and both are added up"
    AGREEMENT = "puts the order under another agreement than its own"
    START = "may say when an add-on was made available"  # holds nothing: a reader judges it


class Claim(NamedTuple):
    topic: Topic
    name: str = ""  # squashed, unless it is an agreement's
    number: Fraction | None = None
    may_be_a_name: bool = False  # as "5 additional users" may be a product's; so it counts only in a note
    is_plain: bool = False  # the name is said to be an agreement's, so it need not look like the order's own
    may_be_a_level: bool = False  # what a reduction leaves

    def fits(self, order: Order, lines: Sequence[Line]) -> bool:
        """`lines` are those that it stands beside. A count or a length may be the whole order's."""
        match self.topic:
            case Topic.COUNT:
                is_a_level = self.may_be_a_level and any(line.quantity < 0 for line in order.lines)
                return is_a_level or self.number in _counts(order.lines)
            case Topic.CHANGE:
                names = (squash(f"{line.sku} {line.item}") for line in order.lines)
                is_sold = self.name in UNITS or any(self.name in each for each in names)
                return not (is_sold and self.number) or _is_the_change(self.number, order.lines)
            case Topic.PRODUCT:
                return self.number in _counts([line for line in order.lines if self.name in squash(line.sku)])
            case Topic.UNPRICED:
                names = (squash(f"{line.sku} {line.item}") for line in order.lines)
                return any(self.name[:5] in each or each[:3] == self.name[:3] for each in names)
            case Topic.LENGTH:
                return self.number is not None and _is_a_length(self.number, order)
            case Topic.CORRECTION:
                names = (f"{line.sku} {line.item} {order.agreement} {order.customer}" for line in lines)
                return bool(self.name) and all(self.name in squash(each) for each in names)
            case Topic.REJECTED:
                return any(line.quantity < 0 or self.name != squash(line.sku) for line in lines)
            case Topic.DROPPED:
                counts = [line.quantity for line in order.lines if self.name == squash(line.sku)]
                return not counts or min(counts) < 0
            case Topic.FREE:
                return any(line.extended <= 0 for line in lines)
            case Topic.DISCOUNT:
                return bool(order.printed.schedule and order.printed.schedule.discount_pct == self.number)
            case Topic.CREDIT:
                return any(line.extended < 0 for line in order.lines)
            case Topic.AGREEMENT:
                is_one = self.is_plain or is_of_the_series(self.name, order.agreement)
                is_the_orders = number_key(self.name) == number_key(order.number)
                return is_the_orders or not (is_one and is_another_agreement(self.name, order.agreement))
            case _:
                return False


A_START = Claim(Topic.START)

_WORD = re.compile(r"[a-z]+|[%×]")
_PERIOD = re.compile(rf"(?:{DATE}) ?(?:to|through|until|[-–—]) ?(?:{DATE})")
_STARTED_LATELY = re.compile(
    r"(?i)\b(?:switched|turned|went live|live since|activated|provisioned|enabled|deployed|backdated)\b.{0,60}"
    r"\b(?:early|earlier|before|prior|ahead|today|already|since|days?|weeks?|months?|last|signature|signing)\b"
)
_NUMBER = rf"(?<![\w.,])(?!an? |half)(?P<number>\d{{1,3}}(?:,\d{{3}})+|{NUMBER_PATTERN})"
_PAPERS = (
    "annex annexure appendix exhibit addendum attachment attached enclosed overleaf sow statement schedule page sheet"
)
_POINTER = re.compile(
    r"(?i)\b(?:annex(?:ure)?|appendix|exhibit|addendum|attach(?:ment|ed)|enclosed|overleaf|sow|statement of work|"
    r"schedule (?-i:[A-Z\d]+)|page \d+(?! of|\d| ?/)|(?:next|following|separate|second) (?:\w+ )?(?:page|sheet))\b"
)
_MORE_CHARGES = re.compile(
    rf"(?i)\b(?:additional|other|further|extra|remaining|more|one.(?:time|off)|plus(?: the)?|services?|{SERVICE})"
    r" (?:\w+ )?(?:charge|fee|cost|amount|price|pricing|line item)s?\b|\bfor (?:the |all )?(?:charges|fees|costs)\b|"
    rf"^\W*(?:charges|fees|costs)\W+(?:see|continue)|\b(?:services|{SERVICE}) (?:is |are )?priced\b"
)
_NOT_OURS = re.compile(
    r"(?i)\b(?:no|not|without|waived?|separately|overage|excess|usage|renew\w*|future|tax\w*|credits|optional|"
    r"except|exclu\w+|\w*refund\w*|subject to|govern\w*)\b"
)
_COUNT = re.compile(
    r"(?i)(?:(?P<verb>\b(?:add(?:s|ing)?|buy(?:s|ing)?|purchas(?:es?|ing)|order(?:s|ing)|remov(?:es?|ing)|"
    r"also (?:takes?|gets?|needs?|wants?)|only (?:wants?|needs?)|(?:wants?|needs?) only|"
    r"(?:order|quote|line) (?:is )?for|(?:order|quote|line) covers|addition of|increase (?:of|by)|^added|^actually|"
    r"^(?:please )?(?:include|throw in)(?= \w+ (?:extra|more))))"
    r"(?: another| a further| an additional)? |^(?P<plus>\+ ?|plus )?)"
    rf"{_NUMBER} ?x? (?P<more>(?:more|additional|extra|new) )?(?:(?!of |to |for |per )[a-z-]+ ){{0,2}}?"
    rf"(?:{'|'.join(sorted(UNITS))})\b(?P<added> added\W*$)?"
)
_PRODUCT_ADDED = re.compile(
    r"(?i:\b(?:add(?:s|ing)?|plus|also(?: \w+){0,2}|(?:customer|client|they) (?:ordered|wants?|needs?))) "
    r"(\d{1,4})(?: ?[x×] ?| (?:more |extra |additional )?)(?!(?:FTE|USD|EUR|GBP|API|SMS)\b)"
    r"([A-Z][A-Z\d-]{2,})(?=\W*$| too\b| as well\b|, not (?:yet )?on )"
)
# As in "Also add Onboarding at list" and "Plus two days of training at the usual rate".
_UNPRICED = re.compile(
    r"(?i:^add|^(?:plus|also)(?: add| include)?|\bplease (?:also )?add|\balso (?:purchas|buy|order|add|tak)\w*) "
    rf"(?:[a-z\d]+ ){{0,4}}?(?P<name>[A-Z]\w{{2,}}|{SERVICE})\b[\w ()-]{{0,40}}? "
    r"at (?:the |our |their )?(?:list|usual|standard|normal|same|current|contracted|agreed)\b"
)
_TIMES = re.compile(r"[A-Za-z] \(?[x×] ?(\d{1,5})\)?\.?$|^(\d{1,5}) [x×] [A-Z]\D*$")  # as in "Core seat x 20"
_SEATS_FOR = re.compile(r"(?i)\bseats?(?: [-–] | \(|, )(\d{1,5}) (?:users|seats)\)?\.?$")  # one seat is no pack
_NUMBER_OF = re.compile(rf"(?i)\W*(?:the )?number of (?:\w+ )?(?:{'|'.join(sorted(UNITS))}) is {_NUMBER}\W*$")
_CUT_TO = re.compile(
    r"(?i)\W*(?:(?:please )?(?:(?:reduce|cut|lower|change|drop)(?: (?:it|this|(?:the )?order|qty|quantity))? to|"
    r"make it)|(?:customer|client|they) (?:increased|bumped|raised|upped|reduced|cut|changed) "
    r"(?:it|th(?:e|is) order)(?: up)? to) "
    rf"{_NUMBER} (?:\w+ )?(?:{'|'.join(sorted(UNITS))})(?:\W*$| (?:on|after|today|yesterday)\b)"
)
_OF_A_PACK = re.compile(
    r"(?i)\b(?:packs?|bundles?|blocks?|your|not (?:add|buy)\w*|later|plans? to|will add|"
    r"next (?:year|quarter|month)|last|in 20\d\d)\b|^each\b"
)
_SPAN = rf"{_NUMBER}(?: \(\d+\))?[ -]?(?P<unit>month|mo|year|yr)s?\b(?!,? (?:and )?\d+ (?:day|month))"
_OWN = r"(?:(?:order|line|add-on|subscription|licen[cs]e|service) )?"
_LENGTHS = [
    re.compile(rf"(?i){each}")
    for each in (
        rf"(?:^\W*|[,.(] ?|\bthe |\ba ){_OWN}(?:term|duration)(?: length)?"
        rf"(?: (?:of|for) this (?:order|quote)(?: form)?)?(?:\W+|\s(?:is|of|will be|shall be)\s){_SPAN}",
        rf"^{_OWN}(?:term|duration)(?: length)?(?: in)?\W+(?P<unit>month|year)s\W+{_NUMBER}$",
        rf"(?:^\W*|\ban? ){_SPAN} {_OWN}(?:term|commitment)\b(?! of)",
        rf"(?:^\W*(?:an? )?|[,(] ?| [-–] |\b(?:sold as|this is|is for) an? ){_SPAN} (?:subscription|licen[cs]e)s?\b",
        rf"\b(?:seat|licen[cs]e|subscription)s?(?: [-–] | \(|, ){_SPAN}\W*$",
        rf"^(?P<unit>month|year)s: {_NUMBER}$",
        rf"\b(?:seats|licen[cs]es|order|line|add-on|subscriptions?) (?:runs?|lasts?|continues?|is|are)"
        rf"(?: valid| sold)? for {_SPAN}",
    )
]
_ANOTHER_TERM = re.compile(
    r"(?i)\b(?:agreement|contract|msa|master|initial|\w*renew\w*|pay\w*|support|trial|pilot|minimum|not|next)\b"
)
_CORRECTED = re.compile(
    r"(?:(?i:\b(?:sku|product(?: code)?|item|plan|edition|agreement|customer)(?: name| number)?\W+"
    r"(?:(?:is |was |has been )?(?:changed|corrected|amended) to|(?:should|must|needs to) (?:be|read|say|have been))|"
    r"\b(?:correct|right) (?:sku|product|item|agreement)(?: is|:)|\bsku is) (?=[A-Z\d])|"
    r"(?i:\bsku should (?:be|read) (?=\S+$))|^(?i:(?:this )?should (?:be|read)) (?=[A-Z][A-Z\d-]{2,}\W*$))"
    r"(?P<name>\w[\w-]*)(?: [A-Z]\w*)*(?=$|[.,;!)]| \W| not | instead | rather )|"
    r"(?i:^\W*(?:wrong|incorrect) (?:sku|product|item|agreement|quantity|price|dates?)\W*$|"
    r"\b(?:sku|product code|quantity|unit price) is (?:wrong|incorrect)\b)"
)
_RULED_OUT = re.compile(
    r"\b[A-Z][A-Z\d-]+,? \(?(?:not|instead of|rather than) ([A-Z][\w-]+)\W*$|"
    r"(?i:^\W*(?:please )?(?:replace|swap|change)) ([A-Z][\w-]+) (?:with|for|to) [A-Z]"
)
_PERCENT = rf"{_NUMBER} ?(?:%|per ?cent\b)"
_DISCOUNT = r"(?:discount|rebate|rabatt|nachlass|remise|descuento|sconto|korting)"
_LESS = re.compile(rf"(?i)\W*(?:less|minus|deduct|take) (?:an? )?{_PERCENT}(?!.*\b(?:tax|vat|gst|withholding)\b)")
_DISCOUNTS = [
    re.compile(rf"(?i){each}")
    for each in (rf"{_PERCENT} (?:\w+ )?(?:{_DISCOUNT}|off)\b", rf"\b{_DISCOUNT}(?: of| is|:)? {_PERCENT}")
]
_RISE = r"(?:uplift|mark-?up|surcharge|premium)"
_RAISE = rf"(?:{_PERCENT} (?:\w+ )?{_RISE}|{_RISE}(?: of|:)? [\d.,]+ ?%)"
_RAISED = re.compile(rf"(?i){_RAISE} (?:\w+ ){{0,3}}(?:on top|(?:on|to) this (?:order|quote))\b")
# Any other rise that is stated counts too, unless it is said to be in the prices or for later.
_STATED_RISE = re.compile(rf"(?i)(?!.*\bpremium\b).*?{_RAISE}")
_NOT_RAISED_HERE = re.compile(r"(?i)\b(?:inclu\w+|incl|reflect\w*|after|next|year\w*|annual\w*|anniversary|cap\w*)\b")
_ALREADY_OFF = re.compile(r"(?i)\b(?:inclu\w+|incl|reflect\w*|shown|list|contract\w*|agreement|within|prompt)\b")
_HALF_PRICE = re.compile(r"(?i)\bhalf.price\b")
_CREDITED = re.compile(
    r"(?i)(?:^|\t)\W*(?:total (?:credit|refund)|(?:credit|refund) (?:total|due)|credit (?:note|memo)(?=\W*$))"
    r"(?: due| amount)?(?:\W*$|\W*(?:[A-Z]{3}\W*)?(?=[\d.,]*[1-9]))"
)
_TITLED_A_CREDIT = re.compile(
    r"(?:[A-Z][\w.,&]* (?:[-–—|:] )?){0,6}(?=[CR])(?i:credit (?:note|memo)|"
    r"(?:cancellation|reduction) (?:order form|order|form))\W*"
)
_GIVES = re.compile(
    r"(?i)\b(?:(?:this|the|whole|entire) (?:order|quote|line|invoice|total|deal|add-on)|this (?:one|time)|"
    r"above|these|all lines|gets?|receives?)\b"
)
_OPENS_WITH_A_REASON = re.compile(
    r"(?i) (?:given|as a|because|due to|to (?:close|win|match|get)|for (?:signing|them))\b"
)
# "The agreed discount" is the agreement's own. This is tried on the whole text, since a promise is told in the past.
_PROMISED = re.compile(r"(?i)(?<!\bthe )(?<!their )\b(?:agreed|promised?|granted|(?:we|I) (?:gave|offered|quoted))\b")
_NOT_PROMISED = re.compile(
    r"(?i)\b(?:if|unless|may|might|would|could|once|when|never|last|previous\w*|prior|earlier|original\w*|already|"
    r"msa|applied|declined|refused|in 20\d\d)\b|n['’]t\b"
)
# A discount that is only asked for, or said to be approved, is just text: the rules look for its exception.
_NOT_GIVEN_HERE = re.compile(
    r"(?i)\b(?:inclu\w+|incl|reflect\w*|after|net|shown|list|contract\w*|agreement|standard|usual|partner|volume|"
    r"tier\w*|ask\w*|want\w*|request\w*|please|apply|give|approv\w+|exception|no|not|renew\w*|future|next|within|prompt|early)\b"
)
_VERSIONS = "version ver revision rev draft option alternative scenario"
_VERSION = re.compile(
    rf"(?:^|[(\[,;.] ?| [-–] )(?i:(?:quote |order )?(?:(?:{_VERSIONS.replace(' ', '|')})\.?:? ?|^v))"
    r"(\d{1,2}(?:\.\d)?|(?<= )[A-Z])(?=$|[)\],;:]|\.(?!\d)| [-–(])"
)
_HEADS_VERSIONS = re.compile(
    r"(?:(?:quote|order|amendment|proposal|document|doc) )?(?:version|ver|revision|rev|draft|alternative|scenario)"
    r"(?: number| no| nr| #| id)?"
)
_HEADS_A_LENGTH = re.compile(rf"{_OWN}(?:term|duration)(?: length)?(?: in)?(?: months| years)?|months|years")


@lru_cache(maxsize=4096)
def claims_in(text: str) -> tuple[Claim, ...]:
    """A pattern is tried only on text that has one of its words."""
    if _CUES.isdisjoint(words := _WORD.findall(text.lower())):
        return ()
    return tuple(claim for cues, find in _FINDERS if not cues.isdisjoint(words) for claim in find(text))


def heads_versions(title: str) -> bool:
    """True of "Quote Rev", but not of "Product version"."""
    return bool(_HEADS_VERSIONS.fullmatch(" ".join(words_of(title))))


def version_in(cell: str) -> str:
    """The same for 2, 02, v2 and Version 2.0."""
    return re.sub(rf"^(?:{_VERSIONS.replace(' ', '|')}|v)?\W*0*(?=\w)|\.0$", "", cell.lower())


def may_be_a_products_version(text: str) -> bool:
    """As in "Gateway, version 2"."""
    found = _VERSION.search(text)
    return bool(found and found[0].lstrip("([,;. -–")[0] in "vV" and found[0] != text.strip(". "))


def heads_a_length(title: str) -> bool:
    return bool(_HEADS_A_LENGTH.fullmatch(" ".join(words_of(title))))


def _pointers(text: str) -> Iterator[Claim]:
    for sentence in statements_in(text.replace("for any ", "for ")) if _POINTER.search(text) else ():
        if _POINTER.search(sentence) and _MORE_CHARGES.search(sentence) and not _NOT_OURS.search(sentence):
            yield Claim(Topic.ELSEWHERE)


def _quantities(text: str) -> Iterator[Claim]:
    if len(text) < 60 and (seats := _SEATS_FOR.search(text)) and not _OF_A_PACK.search(text):
        yield Claim(Topic.COUNT, number=Fraction(seats[1]))
    for sentence in statements_in(text) if _MAY_COUNT.search(text) else ():
        if stated := _NUMBER_OF.match(sentence):
            yield Claim(Topic.COUNT, number=_number(stated))
        if cut := _CUT_TO.match(sentence):
            yield Claim(Topic.COUNT, number=_number(cut), may_be_a_level=True)
        for found in _COUNT.finditer(sentence) if not _OF_A_PACK.search(sentence) else ():
            is_said = found["verb"] or found["added"]
            if is_said or found["plus"] or (found["more"] and not sentence[found.end() :].strip(".")):
                yield Claim(Topic.COUNT, number=_number(found), may_be_a_name=not is_said)


def _products(text: str) -> Iterator[Claim]:
    for found in filter(None, map(_PRODUCT_ADDED.search, statements_in(text))):
        if not _OF_A_PACK.search(found.string):
            yield Claim(Topic.PRODUCT, squash(found[2]), Fraction(found[1]))
    if len(text) < 60 and (times := _TIMES.search(text)) and not _OF_A_PACK.search(text):
        yield Claim(Topic.COUNT, number=Fraction(times[1] or times[2]))


def _changes(text: str) -> Iterator[Claim]:
    for sentence in statements_in(text):
        if (change := objections.counts_changed(sentence)) and not _OF_A_PACK.search(sentence):
            yield Claim(Topic.CHANGE, *change, may_be_a_name=True)


def _unpriced(text: str) -> Iterator[Claim]:
    for found in filter(None, map(_UNPRICED.search, statements_in(text))):
        if not (_OF_A_PACK.search(found.string) or _NOT_OURS.search(found.string)):
            yield Claim(Topic.UNPRICED, squash(found["name"]))


def _lengths(text: str) -> Iterator[Claim]:
    for sentence in statements_in(text):
        for found in (each.search(sentence) for each in _LENGTHS):
            if found and not _ANOTHER_TERM.search(sentence):
                months = _number(found) * (12 if found["unit"][0] in "yY" else 1)
                yield Claim(Topic.LENGTH, number=months)


def _corrections(text: str) -> Iterator[Claim]:
    for found in _CORRECTED.finditer(text):
        if not re.search(r"(?i)\b(?:if|unless|when)\b[^.]*$", text[: found.start()][-200:]):
            yield Claim(Topic.CORRECTION, squash(found["name"] or ""))


def _rejections(text: str) -> Iterator[Claim]:
    if found := _RULED_OUT.search(text):
        yield Claim(Topic.REJECTED, squash(found[1] or found[2]))


def _shares(text: str) -> Iterator[Claim]:
    for sentence in statements_in(text):
        is_raised = _RAISED.search(sentence) or (_STATED_RISE.match(sentence) and not _NOT_RAISED_HERE.search(sentence))
        if is_raised and not _NOT_OURS.search(sentence):
            yield Claim(Topic.ELSEWHERE)
        if (less := _LESS.match(sentence)) and not _ALREADY_OFF.search(sentence):
            yield Claim(Topic.DISCOUNT, number=_number(less))
        if _HALF_PRICE.search(sentence) and _GIVES.search(sentence) and not _NOT_GIVEN_HERE.search(sentence):
            yield Claim(Topic.DISCOUNT, number=Fraction(50))
        for found in (each.search(sentence) for each in _DISCOUNTS):
            if found and not _NOT_GIVEN_HERE.search(sentence):
                is_given = _GIVES.search(sentence)
                if (
                    is_given
                    or found[0] == text.strip(". ")
                    or _OPENS_WITH_A_REASON.match(sentence.removeprefix(found[0]))
                ):
                    yield Claim(Topic.DISCOUNT, number=_number(found), may_be_a_name=not is_given)
    for sentence in sentences_in(text) if _PROMISED.search(text) else ():
        if _PROMISED.search(sentence) and not (_NOT_GIVEN_HERE.search(sentence) or _NOT_PROMISED.search(sentence)):
            for found in filter(None, (each.search(sentence) for each in _DISCOUNTS)):
                yield Claim(Topic.DISCOUNT, number=_number(found))


def _objections(text: str) -> Iterator[Claim]:
    if objections.says_it_is_wrong(text):
        yield Claim(Topic.CORRECTION)
    if objections.says_it_takes_away(text):
        yield Claim(Topic.CREDIT)
    if objections.says_only_that_it_is_free(text):
        yield Claim(Topic.FREE, may_be_a_name=True)
    yield from (Claim(Topic.DROPPED, squash(name)) for name in objections.products_dropped(text))
    yield from (Claim(Topic.UNPRICED, squash(work)) for work in objections.work_added(text))


def _credits(text: str) -> Iterator[Claim]:
    if _CREDITED.search(text) or _TITLED_A_CREDIT.fullmatch(text):
        yield Claim(Topic.CREDIT)


def _versions(text: str) -> Iterator[Claim]:
    if found := _VERSION.search(text):
        yield Claim(Topic.VERSION, version_in(found[1]))


def _agreements(text: str) -> Iterator[Claim]:
    return (Claim(Topic.AGREEMENT, code, is_plain=is_plain) for code, is_plain in agreements_in(text))


def _starts(text: str) -> Iterator[Claim]:
    if (speaks_of_a_start(text) or _STARTED_LATELY.search(text)) and not _PERIOD.search(text):
        yield A_START


_MAY_COUNT = re.compile(
    r"(?i)add|also|buy|purchas|order|remov|quote|line|increase|more|extra|new|only|number| to |make|plus|"
    r"actually|include|\+"
)
_FINDERS: list[tuple[frozenset[str], Callable[[str], Iterator[Claim]]]] = [
    (word_set(_PAPERS), _pointers),
    (UNITS, _quantities),
    (word_set("x × add adds adding plus also ordered want wants need needs"), _products),
    (word_set("add adds adding remove removes removing reduce reduces reducing drop drops dropping cancel"), _changes),
    (word_set("add also plus please"), _unpriced),
    (objections.CUES, _objections),
    (word_set("month months mo mos year years yr yrs"), _lengths),
    (word_set("sku should must needs changed corrected amended correct right wrong incorrect"), _corrections),
    (word_set("not instead rather replace swap change"), _rejections),
    (word_set("% percent cent half"), _shares),
    (word_set("credit refund cancellation reduction"), _credits),
    (word_set(f"{_VERSIONS} v"), _versions),
    (AGREEMENT_CUES, _agreements),
    (word_set("switched turned live activated provisioned enabled deployed backdated since started began"), _starts),
]
_CUES = frozenset().union(*(cues for cues, _ in _FINDERS))


def _number(found: re.Match[str]) -> Fraction:
    return parse_number(found["number"].replace(",", "")) or Fraction(0)


def _counts(lines: Sequence[Line]) -> set[Fraction]:
    """Of a line, of a product's lines, and of them all."""
    by_sku: dict[str, Fraction] = {}
    for line in lines:
        by_sku[line.sku] = by_sku.get(line.sku, Fraction(0)) + Fraction(line.quantity)
    dated = sum(Fraction(line.quantity) for line in lines if line.service_start)
    sums = (*by_sku.values(), sum(by_sku.values()), dated, *(line.quantity for line in lines))
    return {abs(Fraction(each)) for each in sums}


def _is_the_change(count: Fraction, lines: Sequence[Line]) -> bool:
    """What is added may be counted in what a product holds, so only its direction is compared."""
    if count > 0:
        return any(line.quantity > 0 for line in lines)
    reductions = [line for line in lines if line.quantity < 0]
    return bool(reductions) and -count in _counts(reductions) | _counts(lines)


def _is_a_length(months: Fraction, order: Order) -> bool:
    """To within a month, of a line or of the printed term; or the whole years that the agreement's must run to."""
    spans = [(line.service_start, line.coterm_end) for line in order.lines if line.service_start and line.coterm_end]
    if not spans:
        return True
    spans.append((min(start for start, _ in spans), max(end for _, end in spans)))
    spans += [(term.start, term.end) for term in (order.printed.term, order.printed.initial_term) if term]
    lengths = [Fraction(days_inclusive(*span) * 12, 366) for span in spans]
    return any(abs(months - length) < 1 or months == 12 * ceil(length / 12) for length in lengths)
