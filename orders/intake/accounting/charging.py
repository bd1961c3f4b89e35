"""Whether an amount in a sentence is charged by this order."""

import re
from collections.abc import Iterator

from orders.intake.accounting.labels import MAY, SERVICE, TAX_AMONG_OTHERS
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.offers import is_ticked
from orders.intake.accounting.pieces import sentences_in
from rulebook.engine.durations import NUMBER_PATTERN


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_LONGEST_REMARK = 35  # words; a longer sentence is a clause of the terms
_CONDITIONAL = any_of(
    rf"if|unless|{MAY}(?! \d)(?<!\d may)|might|would|could|can|should|when(?:ever)?|where|whichever|"
    r"in (?:the )?(?:event|case)|"
    r"any|every|optional|otherwise|on request"
)
_PAST = any_of(
    r"was|were|had|did|ran|ended|expired|paid|already|previous\w*|prior|earlier|original\w*|last (?:year|\w+ly)"
)
_ONLY_PAST = re.compile(rf"(?is)^(?!.*\b(?:is|are|will)\b).*{_PAST.pattern}")
LEGAL = any_of(
    r"late(?![- ]order)|overdue|unpaid|interest|penalt\w+|liab\w+|indemn\w+|damages|insur\w+|warrant\w+|"
    r"disput\w+|arbitrat\w+|"
    r"reminders?|returned|dishono\w+|notice|terminat\w+ (?:for|early)|early terminat\w+|\w*capital|\w*kapital|"
    r"mahn\w+|verzug\w*|haftung\w*|retard|indemnité|pénalités?"
)
_RATE_OR_BOUND = any_of(
    r"per|each|an? (?:month|year|day|hour|seat|user)|hourly|daily|monthly|yearly|annual\w*|p\.a|rates?|(?:unit|"
    r"seat) price|prices|"
    r"than|exceed\w*|limit\w*|cap|capped|up to|at (?:least|most)|minimum|maximum|threshold|overage|pro|par|je"
)
_BOUNDED = re.compile(r"(?i)\b(?:over|under|above|below|from|ab) (?:[A-Z]{2,3} ?)?(?:[$€£] |\W)?\d|\d ?/ ?[a-z]")
_BY_THE_HOUR = re.compile(r"(?i)(?<=\d) ?/ ?(?:hr|hour|day)\b")
_NOT_CHARGED = any_of(
    r"waive\w*|free|no (?:\w+ )?(?:charge|cost|fee)|not (?:be )?(?:charged|billed|invoiced|part|included)|separate\w*|"
    r"another order|renew\w*|future|budget\w*|arr|mrr|acv|tcv|forecast|pipeline|quota|commission|revenue|spend|"
    r"list|sav(?:es?|ings?)|worth|valued?|packs?|bundles?|allowance|credits|vouchers?|gift|referr\w+|tax(?:es)?|"
    r"vat|gst|mwst|ust|tva|"
    r"(?:po|purchase order) (?:\S+ )?(?:for|covers|of|is)|(?:please|ask\w*|wants?|"
    r"request\w*) (?:\w+ ){0,3}(?:credit|refund)"
)
_OFFERS = any_of(r"option\w*|add|include|available|on request|would|like|want|wish")
_DESCRIBES = any_of(r"includ\w+|incl|comes with")  # as a catalogue does
# What a total includes, or a fee for work that anything includes, is charged.
_INCLUDES_A_CHARGE = re.compile(
    r"(?i)\b(?:total|amount)s? (?:\w+ )?incl|\bincl\w*\.? (?:(?!\bno\b).){0,40}\b"
    r"(?:fee|charge|surcharge|true.up|arrears)\b|"
    rf"^incl\w*\.? (?:an? )?\S*\d\S* (?:for )?(?:[a-z-]+ ){{0,2}}{SERVICE}\W*$"
)
_THIS_ORDER = any_of(r"(?:this|the) (?:order|quote|amendment|invoice)")
_WORKED_OUT = re.compile(r"\d{3}[.,](?!00|99|50)\d\d(?![\d%])")  # standard terms have round figures
_COUNT = rf"(?!an? )(?:{NUMBER_PATTERN})(?: \(\d+\))?"
_WORK_AT_A_RATE = (
    rf"{_COUNT} (?:\w+ )?(?:days|hours|hrs|sessions) (?:of (?:\w+ ){{1,2}}|{SERVICE} )?at|"
    rf"(?:an?|one|1) (?:day|hour|session) of {SERVICE} at"
)
# These charge outright, even at a rate or beside a word about the past.
_OUTRIGHT = any_of(
    r"(?:is|are|be) (?:due|payable|invoiced|billed|charged|added) (?:with|on|to) this (?:order|quote)|"
    r"(?:provided|will provide [\w -]{1,40}|also (?:subscribes to|buys|purchases|orders) [\w -]{1,40}) (?:for|at)"
    r"(?= [$€£][\d,.]+ (?:per|a) (?:year|annum))|"
    rf"(?:is|are) added at|{_WORK_AT_A_RATE}|"
    rf"^(?:also|plus) {_COUNT} (?:\w+ ){{1,3}}at|^plus \W?\d\S* per (?:seat|user)"
)
# So do a count that is added at a price, a corrected price, and what is said to be on this order, in any tense.
_COUNT_AT_A_PRICE = re.compile(
    r"(?i)\b(?:(?:adds?|adding|also(?: orders| includes| buys| purchases| takes| gets)?|plus|additional|another) "
    rf"{_COUNT}|{_COUNT} (?:more|extra|additional)) (?:[\w-]+ ){{1,4}}(?:at|@) (?!.*(?:month|quarter|/ ?mo\b))|"
    rf"\b(?:{_WORK_AT_A_RATE}) [$€£]"
)
_ON_THIS_ORDER = any_of(
    r"^correct(?:ion|ed)(?=:)|price (?:\w+ ){0,4}(?:(?:is|was|been) )?"
    r"(?:changed|corrected|amended|revised|updated|reduced|lowered|dropped|raised|increased) to|"
    r"appl(?:y|ies) to this (?:order|quote)|this (?:order|quote) (?:is subject to|carries|incurs|attracts|has) an?|"
    r"(?:was|were|been) sold (?:with|on) this|(?:is|are|forms?) part of this (?:order|quote)|"
    r"deduct\w* (?:\w+ ){0,3}from this (?:order|quote)|"
    r"(?:was|were|been) (?:charged|billed|invoiced|added) (?:\S+ ){0,5}(?:on|to|with) this (?:order|quote)"
)
# So does a sentence that begins by giving the price of the seats or of a service.
_PRICES_IT = re.compile(
    r"(?i)\W*(?:(?:the|new|agreed|correct|final|net|unit|seat|our) )*"
    rf"(?:(?:price|rate|seats|licen[cs]es)(?: per (?:seat|user|unit))?(?!.*(?:month|quarter|/ ?mo\b))|"
    rf"{SERVICE}(?: fee| charge)?)"
    r"(?: is| are| now| really| actually| only| just| still| of| will be|:| =)* (?:[A-Z]{3} ?)?\W?\d"
)
# Or that gives a named product's, by the seat or by the year.
_PRICES_A_PRODUCT = re.compile(
    r"(?i)(?!.*(?:\b(?:additional|extra|further|beyond|overage|excess|month\w*|quarter\w*|hourly|daily)\b|"
    r"/ ?(?!seat|user|unit|year|yr)[a-z]|\b(?:per|an?) (?!seat|user|unit|licen[cs]e|year|annum)))"
    r"\W*(?:(?:\w+ ){0,3}(?:price|rate|cost) (?:for|of) (?:[\w-]+ ){1,5}(?:is|will be)|"
    r"(?:[\w-]+ ){1,5}(?:(?:is|are|will be) (?:priced|sold|charged|billed) at|costs?|price is|pays))"
    r" (?:[A-Z]{3} ?)?\W?\d"
)
_BILLS_AT = re.compile(
    r"(?i)\W*(?:please )?(?:bill|charge|invoice|price)(?: them| it| these)?(?: at)? \W?\d[\d,.]* "
    r"(?:each|(?:per|a) (?:seat|user|unit|licen[cs]e))\W*$"
)
# What is agreed, or now stands, is this order's, even by the seat or after a word on how it was.
_STANDS_NOW = re.compile(
    r"(?i)\bnow (?:due|payable|owed)\b|"
    r"\b(?:(?:now|agreed|negotiated|settled)(?: (?:on|to|at))?|approved(?: by [a-z. ]{1,30})? at) "
    r"(?:(?-i:[A-Z]{3}) ?|[$€£])\d(?!.*(?:month|quarter|/ ?mo\b))"
)
# And one that says what we quoted, though it is a rate and in the past.
_QUOTED = re.compile(
    r"(?i)(?:^\W*(?!competit|rival)(?-i:[A-Z][a-z]+ (?=quoted))?|"
    r"\b(?:we|I|sales|rep)(?:['’]ve| have| had)? |\b(?:customer|client|they|price|seats) (?:was|were) )"
    r"(?:quoted|promised|agreed|sold at)(?: (?:them|the customer|a price of|price|at|on|to))*:? (?:[A-Z]{3} ?)?\W?\d"
    r"(?!.*(?:month|quarter|hour|\bday|/ ?(?:mo|hr)\b|\bin 20\d\d|competitor|elsewhere|\bby\b))"
)
_COMMITS = re.compile(r"(?i)\bcommits? to\b.{0,60}\d.{0,20}\b(?:on|under|with) this (?:order|quote)")
_DEMANDS = re.compile(
    r"(?i)(?:^\W*|\b(?:please|kindly|will|shall|must|agrees? to|undertakes? to) |\b(?=pro))(?:also )?"
    r"(?:pay|remit|be (?:charged|billed|invoiced)|pro-?rated to) "
    r"(?:(?:to )?(?:us|the vendor|(?-i:[A-Z][\w.,&]*)) ){0,4}"
    r"(?:(?:the|a) (?:total |full )?(?:sum|amount|total|fees?) of )?"
    r"((?:(?-i:[A-Z]{3}) ?|[$€£])(?>\d(?:[\d,.]*\d)?))"
    r"(?=\W*$|,| (?:within|by|net|no later|unless|under this|in full|to|for (?:the re(?:st|main)\w*|this)|"
    r"(?:up)?on (?:sign\w+|receipt|\d+)|"
    r"(?:per|a) (?:month|quarter|year) for (?!each|every|any|additional|extra|over|us[ea])\w+)\b)"
)
_ONLY_A_PRICE = re.compile(r"(?i)(?:at |@ ?)?[$€£][\d,.]+ (?:each|(?:per|a) (?:seat|user|unit|licen[cs]e))\W*")
_WHAT_IT_WAS = re.compile(r"(?<=ed) from \S+(?= to \W?\d)")
_AS_GOOD_AS_IS = re.compile(r"(?i)\b(?:should (?:be|read|have been)|(?:was|were) (?:agreed|added))\b")
_LEAD_IN = re.compile(
    r"(?i)(?:^|(?<=\. ))(?:(?:notwithstanding|despite|regardless of|contrary to|for clarity|for the avoidance|however|"
    r"as (?:agreed|discussed)|per (?:our|my|the) (?:call|email|meeting|discussion)|for this (?:order|quote)|"
    r"per (?-i:[A-Z][a-z]+)(?<!Seat)(?<!User)(?<!Unit)(?=[ ,]))"
    r"[^,.$€£]{0,60},|(?:please )?note(?: that|[:,])) "
)
# An ending whose "if" is no condition on the charge.
_IDLE_ENDING = re.compile(
    r"(?i)(?:,| [-–—])? (?:(?:and|but|so|please|just|which) )*(?:let (?:me|us) know|(?:tell|call|ping) me|shout|"
    r"(?:is |are )?(?:non-?refundable|not refund\w+)|(?:is |are )?forfeited|"
    r"subject to the (?:limitations?|terms)|even if|whether or not|regardless of whether)\b[^.$€£]*|"
    r"(?<=[\w)]), (?:which|and) (?:may|can) (?:be )?(?:schedul|deliver|us|paid|pay|tak|book|held|run)[^.$€£]*"
)
_MAY_END_IDLY = re.compile(r" if |hether|ubject to| may | can ")
_TO_EVERY_ORDER = re.compile(r"(?<=added to )(?:each|every) (?=(?:order|invoice)\W*$)")
_ON_WHOSE_WORD = re.compile(
    r",? (?:as )?per (?:(?:the|our|my|their|his|her) \w+|email|call|[A-Z][a-z]+)"
    r"(?: (?:with|from) [\w ]{1,30})?(?=\W*$)"
)
_AS_IT_WAS = re.compile(r"(?i)\b(?:last|previous\w*|prior|earlier|original\w*|already)\b|\bnot\W+\d")
_LAST_TIME = re.compile(r"(?i)\b(?:last|previous\w*|prior|earlier|original\w*|had)\b(?!.*\bnow\b)")
# A condition on when a service is paid for is none on whether it is charged.
_WHEN_PAID = re.compile(
    rf"(?is)^(?=.*\b{SERVICE}\b)(.*?\d.*?)"
    r"\b(?:due|payable|invoiced|billed|(?:to|may|can) be paid) (?:net|on|upon|when|once|within|in|at|after|by)\b"
    r"(?!.*[$€£]).*"
)
_BESIDE_THE_POINT = re.compile(
    r"(?i)\b(?:plus|ex|excl\.?|excluding|before|incl\.?|including) (?:\w+ )?(?:tax|vat|gst)\b|"
    rf"{TAX_AMONG_OTHERS}"
)
_TAKES_OFF = any_of(
    r"credit(?:ed)?|rebate|refund\w*|discount|deduct\w*|less(?! than)|minus|off(?<!one.off)|goodwill|(?<=\d )back"
)
_ADDS = any_of(
    rf"plus|also|on top|in addition|(?:extra|additional|further) (?:fee|charge)|surcharge|{SERVICE}|"
    r"(?:add|another|extra|further)(?= (?:an? )?(?:[$€£]|(?-i:[A-Z]{3}) ?\d))|(?:to|will) be added|"
    r"(?<=\d )(?:extra|more)(?=\W*$| for)"
)
_OPENS_WITH_A_PLUS = re.compile(r"\W*\+ ?(?:[$€£]|[\d.]+k\b)")


def may_charge(sentence: str, paragraph: str = "") -> bool:
    """An amount in a short sentence is this order's, unless the sentence shows that it is not."""
    if paragraph.count(" ") >= _LONGEST_REMARK and not (_THIS_ORDER.search(sentence) or _WORKED_OUT.search(sentence)):
        return False
    if _COMMITS.search(sentence) and not _CONDITIONAL.search(sentence):
        return True
    said = _plainly(_BESIDE_THE_POINT.sub("", _WHAT_IT_WAS.sub("", sentence)))
    if _is_worded_as_a_price(sentence, said) and not any(
        each.search(said) for each in (_CONDITIONAL, LEGAL, _NOT_CHARGED, _AS_IT_WAS)
    ):
        return True
    if said.count(" ") < _LONGEST_REMARK and not LEGAL.search(said) and not _OUTRIGHT.search(said):
        said = _WHEN_PAID.sub(r"\1", said)
    is_counted = _COUNT_AT_A_PRICE.search(said)
    is_catalogue_text = only_describes(said) and not _INCLUDES_A_CHARGE.search(said) and not is_counted
    if (
        is_catalogue_text
        or _NOT_CHARGED.search(said)
        or _BOUNDED.search(_BY_THE_HOUR.sub("", said) if is_counted else said)
    ):
        return False
    if _ON_THIS_ORDER.search(said) and not any(each.search(said) for each in (_CONDITIONAL, LEGAL, _AS_IT_WAS)):
        return True
    if _STANDS_NOW.search(said) and not any(each.search(said) for each in (_CONDITIONAL, LEGAL, _LAST_TIME)):
        return True
    if is_counted and _is_statement(said):
        return True
    if _OUTRIGHT.search(said):
        return not (_CONDITIONAL.search(said) or LEGAL.search(said) or _ONLY_PAST.search(said))
    return _is_statement(said) and not _RATE_OR_BOUND.search(said)


def sums_demanded(sentence: str) -> Iterator[Entry]:
    """As in "Please pay $900 within 30 days, or interest accrues". What follows the demand excuses nothing."""
    for found in _DEMANDS.finditer(sentence):
        if not any(each.search(sentence[: found.start()]) for each in (_CONDITIONAL, LEGAL, _NOT_CHARGED)):
            yield from filter(None, [lone_figure("", found[1])])


def takes_up_an_offer(text: str) -> bool:
    """A tick or a Yes settles any condition on a price. Beside a legal term, it only accepts that term."""
    is_one_question = len(text) < 200 and ". " not in text
    return is_one_question and is_ticked(text) and bool(_OFFERS.search(text)) and not LEGAL.search(text)


def takes_off(sentence: str) -> bool:
    return bool(_TAKES_OFF.search(sentence))


def adds(sentence: str) -> bool:
    return bool(_OPENS_WITH_A_PLUS.match(sentence) or _ADDS.search(_BESIDE_THE_POINT.sub("", sentence)))


def statements_in(text: str) -> Iterator[str]:
    return filter(_is_statement, sentences_in(_plainly(" ".join(text.split()))))


def without_idle_ending(text: str) -> str:
    return _IDLE_ENDING.sub("", text) if _MAY_END_IDLY.search(text) else text


def gives_the_price(sentence: str) -> bool:
    """As "Price should be $180" and "We quoted $180" do."""
    if _ONLY_A_PRICE.fullmatch(said := _plainly(sentence)):
        return True
    return _is_worded_as_a_price(sentence, said) and may_charge(sentence)


def _is_worded_as_a_price(sentence: str, said: str) -> bool:
    return any(each.match(said) for each in (_PRICES_IT, _PRICES_A_PRODUCT, _BILLS_AT)) or bool(
        _QUOTED.search(sentence)
    )


def _plainly(text: str) -> str:
    text = _ON_WHOSE_WORD.sub("", text) if "per " in text else text
    text = _TO_EVERY_ORDER.sub("this ", text) if "added to " in text else text
    return _AS_GOOD_AS_IS.sub("is", _LEAD_IN.sub("", without_idle_ending(text)))


def _is_statement(sentence: str) -> bool:
    """Short, outright, and about now."""
    is_short = sentence.count(" ") < _LONGEST_REMARK
    return is_short and not (_CONDITIONAL.search(sentence) or _PAST.search(sentence) or LEGAL.search(sentence))


def only_describes(sentence: str) -> bool:
    return bool(_DESCRIBES.search(sentence)) and not _THIS_ORDER.search(sentence)
