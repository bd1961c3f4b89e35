"""Prose that changes what an order charges: an amount, another end, free time, a scale, or a VOID stamp."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from orders.intake.accounting.labels import MAY, SERVICE, TAX_AMONG_OTHERS
from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.mentions import Entry, cells_in, is_ticked, lone_figure, sentences_in
from orders.intake.accounting.spelled import total_in_words
from orders.intake.values.dates import DATE, parse_date
from rulebook.engine.durations import NUMBER_PATTERN


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


SOMETHING_FREE = "gives something free, which only an exception on record can"
CALLED_OFF = "says that the order is called off"

_LONGEST_REMARK = 35  # words; a longer sentence is a clause of the terms
_CONDITIONAL = _any(
    rf"if|unless|{MAY}(?! \d)(?<!\d may)|might|would|could|can|should|when(?:ever)?|where|whichever|"
    r"in (?:the )?(?:event|case)|"
    r"any|every|optional|otherwise|on request"
)
_PAST = _any(
    r"was|were|had|did|ran|ended|expired|paid|already|previous\w*|prior|earlier|original\w*|last (?:year|\w+ly)"
)
_ONLY_PAST = re.compile(rf"(?is)^(?!.*\b(?:is|are|will)\b).*{_PAST.pattern}")
_LEGAL = _any(
    r"late(?![- ]order)|overdue|unpaid|interest|penalt\w+|liab\w+|indemn\w+|damages|insur\w+|warrant\w+|"
    r"disput\w+|arbitrat\w+|"
    r"reminders?|returned|dishono\w+|notice|terminat\w+ (?:for|early)|early terminat\w+|\w*capital|\w*kapital|"
    r"mahn\w+|verzug\w*|haftung\w*|retard|indemnité|pénalités?"
)
_RATE_OR_BOUND = _any(
    r"per|each|an? (?:month|year|day|hour|seat|user)|hourly|daily|monthly|yearly|annual\w*|p\.a|rates?|(?:unit|"
    r"seat) price|prices|"
    r"than|exceed\w*|limit\w*|cap|capped|up to|at (?:least|most)|minimum|maximum|threshold|overage|pro|par|je"
)
_BOUNDED = re.compile(r"(?i)\b(?:over|under|above|below|from|ab) (?:[A-Z]{2,3} ?)?(?:[$€£] |\W)?\d|\d ?/ ?[a-z]")
_BY_THE_HOUR = re.compile(r"(?i)(?<=\d) ?/ ?(?:hr|hour|day)\b")
_NOT_CHARGED = _any(
    r"waive\w*|free|no (?:\w+ )?(?:charge|cost|fee)|not (?:be )?(?:charged|billed|invoiced|part|included)|separate\w*|"
    r"another order|renew\w*|future|budget\w*|arr|mrr|acv|tcv|forecast|pipeline|quota|commission|revenue|spend|"
    r"list|sav(?:es?|ings?)|worth|valued?|packs?|bundles?|allowance|credits|vouchers?|gift|referr\w+|tax(?:es)?|"
    r"vat|gst|mwst|ust|tva|"
    r"(?:po|purchase order) (?:\S+ )?(?:for|covers|of|is)|(?:please|ask\w*|wants?|"
    r"request\w*) (?:\w+ ){0,3}(?:credit|refund)"
)
_OFFERS = _any(r"option\w*|add|include|available|on request|would|like|want|wish")
_DESCRIBES = _any(r"includ\w+|incl|comes with")  # as a catalogue does
# What a total includes, or a fee for work that anything includes, is charged.
_INCLUDES_A_CHARGE = re.compile(
    r"(?i)\b(?:total|amount)s? (?:\w+ )?incl|\bincl\w*\.? (?:(?!\bno\b).){0,40}\b"
    r"(?:fee|charge|surcharge|true.up|arrears)\b|"
    rf"^incl\w*\.? (?:an? )?\S*\d\S* (?:for )?(?:[a-z-]+ ){{0,2}}{SERVICE}\W*$"
)
_THIS_ORDER = _any(r"(?:this|the) (?:order|quote|amendment|invoice)")
_COUNT = rf"(?!an? )(?:{NUMBER_PATTERN})(?: \(\d+\))?"
_WORK_AT_A_RATE = (
    rf"{_COUNT} (?:\w+ )?(?:days|hours|hrs|sessions) (?:of (?:\w+ ){{1,2}}|{SERVICE} )?at|"
    rf"(?:an?|one|1) (?:day|hour|session) of {SERVICE} at"
)
# These charge outright, even at a rate or beside a word about the past.
_OUTRIGHT = _any(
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
_ON_THIS_ORDER = _any(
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
    r"\b(?:now|agreed|negotiated|settled)(?: (?:on|to|at))? (?:(?-i:[A-Z]{3}) ?|[$€£])\d(?!.*(?:month|quarter|/ ?mo\b))"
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
    r"(?i)(?:^\W*|\b(?:please|kindly|will|shall|must|agrees? to|undertakes? to) )(?:also )?"
    r"(?:pay|remit|be (?:charged|billed|invoiced)) "
    r"(?:(?:to )?(?:us|the vendor|(?-i:[A-Z][\w.,&]*)) ){0,4}"
    r"(?:(?:the|a) (?:total |full )?(?:sum|amount|total|fees?) of )?"
    r"((?:(?-i:[A-Z]{3}) ?|[$€£])(?>\d(?:[\d,.]*\d)?))"
    r"(?=\W*$|,| (?:within|by|net|no later|unless|under this|in full|to|(?:up)?on (?:sign\w+|receipt|\d+)|"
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
_IN_WORDS = _any(
    r"(?:hundred|thousand|ten|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)(?:[ -]\w+){0,3}[ -]"
    r"(?:dollars?|euros?|pounds)"
)
_BESIDE_THE_POINT = re.compile(
    r"(?i)\b(?:plus|ex|excl\.?|excluding|before|incl\.?|including) (?:\w+ )?(?:tax|vat|gst)\b|"
    rf"{TAX_AMONG_OTHERS}"
)
_TAKES_OFF = _any(
    r"credit(?:ed)?|rebate|refund\w*|discount|deduct\w*|less(?! than)|minus|off(?<!one.off)|goodwill|(?<=\d )back"
)
_ADDS = _any(
    rf"plus|also|on top|in addition|(?:extra|additional|further) (?:fee|charge)|surcharge|{SERVICE}|"
    r"(?:add|another|extra|further)(?= (?:an? )?(?:[$€£]|(?-i:[A-Z]{3}) ?\d))|(?:to|will) be added|"
    r"(?<=\d )(?:extra|more)(?=\W*$| for)"
)
_OPENS_WITH_A_PLUS = re.compile(r"\W*\+ ?(?:[$€£]|[\d.]+k\b)")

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
_ENDS_SOMETHING_ELSE = _any(
    r"(?:order|form) (?:is |remains )?valid|not|\w+n.t|activation|start\w*|go.live|offer|quot\w+|proposal|"
    r"pric\w+|promo\w*|discount|trial|pilot|closed|open|held|hold|sign\w*|accept\w*|"
    r"pay\w*|due|po|purchase order|card|master|msa|agreement|framework|initial|fiscal|quarter|away|leave|freeze"
)
_OF_A_SERVICE = _any(
    r"runs?|running|seats?|licen[cs]es?|subscriptions?|services?|add-?ons?|lines?|order|term|co-?term\w*|contract|"
    r"access|bill(?:ing|ed)?|invoiced?|charged?|pro-?rated?|users?|extend\w*|these|they"
)
_FREE = _any(
    r"(?<!toll.)(?<!feel )(?<!\w-)free(?! (?:up|to|on|trial|evaluation|support|plan|tier|storage))|no (?:charge|"
    r"cost|fees?)|waived?|"
    r"half.price|\d+ ?% off(?! list)|"
    r"complimentary|gratis|on us|without charge|(?:not|won.t) (?:be )?(?:charged?|bill(?:ed)?|invoiced?)"
)
_SOME_TIME_OR_UNITS = _any(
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
_OFF = r"(?:void(?:ed)?|cancell?ed|superseded|withdrawn|rescinded|storniert|annulée?|do not (?:process|bill|use|book))"
_A_PART = (
    r"(?:this (?:order|quote|line|row|item|one)|the (?:row|line)|(?:line|row|item) #?\d+|"
    r"(?:the |^)(?-i:[A-Z][\w-]+) line)"
)
_PART_IS_OFF = re.compile(
    rf"(?i)\b{_A_PART}\W+(?:is |was |has been |to be )?(?:now )?"
    rf"(?:{_OFF}|removed|deleted|dropped|(?:no longer|not) (?:needed|wanted|required)|a duplicate|entered in error)\b|"
    rf"\b(?:{_OFF}|cancel|removed?|deleted?|drop(?:ped)?|ignore|disregard|(?:do not|don.t) (?:bill|invoice|charge)) "
    rf"{_A_PART}(?:[.,;!]|$)|"
    rf"\b(?:withdrew|withdraws|rejected|declined|called off|no longer (?:wants?|needs?)) {_A_PART}(?:[.,;!]|$)|"
    r"^duplicate\b.{0,30}\b(?:ignore|disregard|delete)\b"
)
# As in "Core seat (cancelled)". After a number, it is of another order.
_MARKED_OFF = re.compile(
    rf"(?i)^[^\d.;]{{1,60}}(?:[(\[]| [-–] )(?:optional\W+)?"
    rf"(?:{_OFF}|removed|deleted|declined|not (?:selected|taken|ordered))[)\]]?$"
)
_NOT_SO = _any(
    r"if|unless|may|might|can|cannot|could|would|when|right to|to cancel|not (?:cancel|remove|delete|drop|ignore)"
)
_ORDER_IS_OFF = re.compile(rf"(?i)(?:^|\. )this (?:order|quote) (?:is|was|has been) (?:now )?{_OFF}(?:\.|$)")
_SHEET_IS_OFF = re.compile(rf"(?i)^(?!.*\b(?:not?|non|ex|excl\w*|without)\W+{_OFF}).*\b{_OFF}\b")
# Quick tests on text in lower case, which spare most of it the slow patterns.
_MAY_CHANGE = re.compile(r"thousand|milli|hundred|cents|pence|tausend|000|eur|usd|this order|this quote")
_OFF_STEMS = ("void", "cancel", "superseded", "withdrawn", "rescinded", "storniert", "annul", "donot")
_MAY_DROP = re.compile(r"(?:this|line|row|item) |\S line|duplicate")
_OFF_WORD = re.compile(
    rf"{'|'.join(_OFF_STEMS)}|remove|delete|drop|needed|wanted|required|ignore|disregard|duplicate|error|do not|don.t|"
    r"withdr|rejected|declined|called off|no longer"
)
_MARK_ENDS = (")", "]", "ed", "void", "withdrawn", "taken")
_MAY_START = re.compile(r"[Ss]tart|egin|ommence|eriod|[Tt]erm|ffective| from ")
_MAY_END = re.compile(r"til|thr|run|end|co-?term|expir|terminat|stop|(?:bill|invoice|charge|rate)e?d? (?:up )?to ")
_STAMP = re.compile(
    rf"(?i)\W*(?:draft\W+)?(?:(?:(?:this |the )?(?:order|quote|form|document|amendment|line) ?(?:form )?)?"
    rf"(?:status\W+|is |was |has been )?(?:now )?){_OFF}"
    rf"(?:\W+(?:{_OFF}|orders?|quotes?|lines|copy|(?:by|see|replaced by) .{{1,30}}|(?:on )?(?:{DATE})))*\W*"
)
_REFUSED = re.compile(
    r"(?i)\W*(?:rejected|declined|denied|refused|expired|obsolete|not(?:approved|accepted|valid)|"
    r"donot(?:process|bill|invoice|use|book|sign))\W*"
)


def changes_in(text: str) -> Iterator[str]:
    """Why the text holds its order whatever the lines are."""
    if not _MAY_CHANGE.search(text.lower()):
        return
    if _SCALE.search(text):
        yield "gives the amounts another scale"
    if _ORDER_IS_OFF.search(text):
        yield CALLED_OFF


def calls_off_a_part(text: str) -> bool:
    """As "Line 2 cancelled" and "Do not bill this line" do."""
    lower = text.lower()
    if lower.endswith(_MARK_ENDS) and _MARKED_OFF.match(text):
        return True
    if not (_MAY_DROP.search(lower) and _OFF_WORD.search(lower)):
        return False
    return any(
        _PART_IS_OFF.search(each) and not (_NOT_SO.search(each) or _LEGAL.search(each)) for each in sentences_in(text)
    )


def spells_out_a_fee(text: str) -> bool:
    """Whether it has an amount that is only in words, and is neither a total nor shown to be harmless."""
    spelled = (each for each in sentences_in(text) if _IN_WORDS.search(each) and not re.search(r"\d", each))
    return any(may_charge(each, text) and not total_in_words(each) for each in spelled)


@lru_cache(maxsize=1024)
def gives_something_free(text: str) -> bool:
    if not _FREE.search(text):
        return False
    gifts = (each for each in statements_in(text) if _FREE.search(each) and _SOME_TIME_OR_UNITS.search(each))
    return not all(_only_describes(each) or _CITES_AN_EXCEPTION.search(each) for each in gifts)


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


def may_charge(sentence: str, paragraph: str = "") -> bool:
    """An amount in a short sentence is this order's, unless the sentence shows that it is not."""
    if paragraph.count(" ") >= _LONGEST_REMARK and not _THIS_ORDER.search(sentence):
        return False
    if _COMMITS.search(sentence) and not _CONDITIONAL.search(sentence):
        return True
    said = _plainly(_BESIDE_THE_POINT.sub("", _WHAT_IT_WAS.sub("", sentence)))
    if _is_worded_as_a_price(sentence, said) and not any(
        each.search(said) for each in (_CONDITIONAL, _LEGAL, _NOT_CHARGED, _AS_IT_WAS)
    ):
        return True
    if said.count(" ") < _LONGEST_REMARK and not _LEGAL.search(said) and not _OUTRIGHT.search(said):
        said = _WHEN_PAID.sub(r"\1", said)
    is_counted = _COUNT_AT_A_PRICE.search(said)
    is_catalogue_text = _only_describes(said) and not _INCLUDES_A_CHARGE.search(said) and not is_counted
    if (
        is_catalogue_text
        or _NOT_CHARGED.search(said)
        or _BOUNDED.search(_BY_THE_HOUR.sub("", said) if is_counted else said)
    ):
        return False
    if _ON_THIS_ORDER.search(said) and not any(each.search(said) for each in (_CONDITIONAL, _LEGAL, _AS_IT_WAS)):
        return True
    if _STANDS_NOW.search(said) and not any(each.search(said) for each in (_CONDITIONAL, _LEGAL, _LAST_TIME)):
        return True
    if is_counted and _is_statement(said):
        return True
    if _OUTRIGHT.search(said):
        return not (_CONDITIONAL.search(said) or _LEGAL.search(said) or _ONLY_PAST.search(said))
    return _is_statement(said) and not _RATE_OR_BOUND.search(said)


def sums_demanded(sentence: str) -> Iterator[Entry]:
    """As in "Please pay $900 within 30 days, or interest accrues". What follows the demand excuses nothing."""
    for found in _DEMANDS.finditer(sentence):
        if not any(each.search(sentence[: found.start()]) for each in (_CONDITIONAL, _LEGAL, _NOT_CHARGED)):
            yield from filter(None, [lone_figure("", found[1])])


def takes_up_an_offer(text: str) -> bool:
    """A tick or a Yes settles any condition on a price. Beside a legal term, it only accepts that term."""
    return len(text) < 200 and is_ticked(text) and bool(_OFFERS.search(text)) and not _LEGAL.search(text)


def takes_off(sentence: str) -> bool:
    return bool(_TAKES_OFF.search(sentence))


def adds(sentence: str) -> bool:
    return bool(_OPENS_WITH_A_PLUS.match(sentence) or _ADDS.search(_BESIDE_THE_POINT.sub("", sentence)))


def is_stamp(text: str) -> bool:
    """Whether it says that the order is called off, and nothing else."""
    words = text.split()
    said = ("" if all(len(word) == 1 for word in words) else " ").join(words)  # as in V O I D
    return len(said) < 80 and bool(_STAMP.fullmatch(said))


def is_rubber_stamp(text: str) -> bool:
    """Likewise, of large or slanted type. In ordinary type, Rejected may be only a box to tick."""
    return is_stamp(text) or bool(_REFUSED.fullmatch(text.replace(" ", "")))


def names_the_called_off(sheet: str) -> bool:
    """Whether a sheet's name says so of its rows, as "Cancelled Q3" does."""
    return bool(_SHEET_IS_OFF.search(sheet.replace("_", " ")))


def has_stamp(row: str) -> bool:
    """Beside other cells, only capitals make a stamp."""
    return _may_be_off(row) and (is_stamp(row) or any(cell.isupper() and is_stamp(cell) for cell in cells_in(row)))


def stamps_in(text: str) -> list[str]:
    """Its rows that have one."""
    return list(filter(has_stamp, text.split("\n"))) if _may_be_off(text) else []


def _may_be_off(text: str) -> bool:
    return any(map(text.replace(" ", "").lower().__contains__, _OFF_STEMS))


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
    return is_short and not (_CONDITIONAL.search(sentence) or _PAST.search(sentence) or _LEGAL.search(sentence))


def _only_describes(sentence: str) -> bool:
    return bool(_DESCRIBES.search(sentence)) and not _THIS_ORDER.search(sentence)
