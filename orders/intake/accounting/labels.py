"""What a row's label, or a column's header, says that its figure is."""

import re
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

from rulebook.engine.money import MINOR_PLACES


class Meaning(Enum):
    TOTAL = auto()  # of the whole order, or of the line that it stands on
    SUBTOTAL = auto()  # of some of the lines
    BEFORE_DISCOUNT = auto()
    TAX = auto()
    DISCOUNT = auto()
    CHARGE = auto()
    REFERENCE = auto()  # no money: an id, a count, a date or a share
    INFORMATION = auto()  # money that this order does not charge
    UNKNOWN = auto()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_API_AFFIX = re.compile(r"\b[A-Za-z0-9]+__(?=\w+__)|__[cr]\b", re.IGNORECASE)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|[%#]")
_START = re.compile(
    r"\b(?:go ?live|went live|early (?:access|start)(?: date| on| from)?$|"
    r"live (?:date|on|since|from)|provision\w+|switched on|enabled|activation|"
    r"^(?:date )?activated(?: on)?$|access (?:granted|given)|"
    r"turned on|^(?:date )?deployed(?: on)?$|in use (?:since|from)|first (?:log ?in|used?)(?: date| on)?$|"
    r"usage start|start of (?:service|use|access)|"
    r"availab\w+ (?:on|from|date|since)|^date (?:made |of )?(?:availab\w+|live)$|^(?:made available|availability)$|"
    r"^(?:licen[cs]es?|seats?|keys?|logins?) (?:issued|assigned|released|granted|delivered|added)(?: on| date)?$|"
    r"^(?:date )?(?:handed over|hand ?over|unlocked|onboarded|launch(?:ed)?)(?: on| date)?$|"
    r"^(?:reduction|removal|downgrade)(?: effective| date| from){1,2}$|^(?:switched off|removed (?:on|from))$|"
    r"^deploy(?:ment|ed) date$|(?:service|actual|billing) start)\b"
)
_END = re.compile(r"\b(?:co ?term\w* (?:end|date)|(?:service|actual|revised|corrected) end)\b")
_PLAIN_START = re.compile(
    r"(?:(?:subscription|licen[cs]e|access|line|new|order) )?(?:starts?|starting|begins?|commencement)(?: date| on)?|"
    r"(?:effective|active|access|bill(?:ed|ing)?|charged?|invoiced?|licen[cs]ed|service) (?:from|since)|"
    r"(?:revised|corrected|real) start(?: date)?|"
    r"start(?: date)? (?:actual|revised|corrected)|started(?: on)?|backdated(?: to)?|"
    r"(?:roll ?out|delivery) date|(?:date )?delivered(?: on)?"
)
_PLAIN_END = re.compile(
    r"(?:(?:contract|subscription|licen[cs]e|access|billing|line|new|order) )?"
    r"(?:ends?|ending|termination)(?: date| on)?|"
    r"(?:contract|subscription|licen[cs]e|service) expir\w+(?: date| on)?|(?:runs?|active|billed|paid|extended|"
    r"service) (?:until|through|thru|to)|(?:access|bill(?:ing)?|charged?|invoiced?|licen[cs]ed) (?:until|through|thru)|"
    r"until|through|thru|last day(?: of (?:service|access))?|"
    r"end of (?:service|access)|end(?: date)? (?:actual|revised|corrected)"
)
_EXPIRY = re.compile(r"expir\w+(?: date| on)?|valid (?:to|until|through)")
_END_CUSTOMER = re.compile(r"(?:end (?:customer|client|user)|licensee)(?: company| account| legal)?(?: name)?")
_SOLD_TO = re.compile(r"sold to(?: company| account| customer| party)?(?: name)?")
_PARTY = re.compile(
    r"(?:customer|cust|client|buyer|purchaser|subscriber)(?: company| account| legal| entity)*(?: name)?"
)
_MAY_BE_A_PARTY = re.compile(
    r"(?:(?:opportunity )?account|company|organi[sz]ation|legal entity|firm|kunde|firma)(?: account| legal)?(?: name)?|"
    r"(?:quote|quotation|order|proposal|prepared|quoted|issued) (?:for|to)"
)
_REVISED_COUNT = re.compile(
    r"\b(?:revised|correct(?:ed)?|amended|billed|invoiced|ordered|agreed|approved|confirmed|final) "
    r"(?:quantity|qty|seats|units|users|licen[cs]es)$|"
    r"\b(?:quantity|qty) (?:revised|corrected|amended|billed|invoiced|agreed|approved|confirmed)$"
)
_FREE_COUNT = re.compile(
    r"\b(?:free|complimentary|bonus) (?:months|weeks|days|period|quantity|qty|seats|units|users|licen[cs]es)$|"
    r"\b(?:months|weeks|days) free$"
)
_CANCELLED = r"(?:cancel(?:l?ed|lation)?|void(?:ed)?|deleted|withdrawn|rejected|rejection|declined)"
_COUNT = r"(?:quantity|qty|seats|units|users|licen[cs]es)"
_DROPPED_COUNT = re.compile(rf"(?:{_CANCELLED}|returned) {_COUNT}|{_COUNT} (?:to )?(?:{_CANCELLED}|returned)")
_CANCELLED_ON = re.compile(rf"(?:(?:order|quote|line) )?(?:date (?:of )?{_CANCELLED}|{_CANCELLED}(?: date| on| at)?)")
_TRAILING_PHRASE = re.compile(
    r" (?:by|per|(?<!ship )(?<!bill )(?<!sold )(?<!remit )to|in|of|for|on) .*|"
    r" (?:remaining|left|before|after|used|added|held|open)$"
)
_ASIDE = re.compile(r"\([^()]*\)")
_CURRENCIES = frozenset(code.lower() for code in MINOR_PLACES) - word_set("all top cup pen")

_FILLER = word_set("a an the of for in on at to and per this our your s amt % pct percent percentage estimated est")
_REFERENCES = word_set(
    "id ids number numbers no nr num # ref reference code key name type kind status stage category class family group "
    "date day days time hours timestamp created modified updated month months year years quarter week period term "
    "terms length duration frequency cycle age version revision rev segment index sequence seq order position pos "
    "line lines row rows record records count rank level tier priority score rating probability likelihood "
    "confidence quantity qty units seats users licenses licences employees headcount size uom factor multiplier "
    "phone telephone tel fax mobile email zip postcode postal address street suite city state country region "
    "territory site location department division team centre center owner rep manager by approver contact account "
    "customer client partner reseller opportunity opp deal quote contract agreement subscription invoice po ticket "
    "case project campaign batch source channel method model schedule book sku product iban bic swift duns ein abn "
    "gl fy page flag taxable exempt active primary approved signed bound unit "
    "reason gb tb weight nps sla uptime items sic naics requisition subsidiary"
)
_INFORMATION = word_set(
    "arr mrr cmrr dmrc mrc acv tcv dtcv elp margin profit commission commissions probability forecast weighted "
    "quota converted conversion exchange fx capital limit budget liability msrp rrp cogs revenue bookings "
    "threshold benchmark"
)
_CONTINGENT = word_set("late overdue interest overage excess penalty waived cap")
# These inform only beside a plain word for money: "Regular price" does, and "Regular maintenance" does not.
_QUALIFIERS = word_set(
    "list catalog catalogue standard original regular base book prior previous old last annual annualized annualised "
    "yearly monthly recurring renewal unprorated full cost floor target minimum min maximum max average avg po "
    "opportunity opp pipeline protected contracted existing"
)
_MONEY = word_set(
    "price prices amount total subtotal value rate unit net extended prorated term quote line order new contract"
)
_NOT_FOR_NOW = [
    word_set(each)
    for each in ("renewal uplift", "renewal increase", "max discount", "maximum discount", "current contract value")
]
_TAXES = word_set("tax taxes vat gst hst pst qst mwst ust umsatzsteuer mehrwertsteuer tva iva btw moms igst cgst sgst")
_AFTER_TAX = word_set(
    "amount total due payable rate charged value standard reduced included applicable if subtotal line"
)
_RELATIONS = word_set(
    "incl including inc inclusive with after plus excl excluding ex exc exclusive before without pre inkl zzgl ohne"
)
_AROUND_TAX = re.compile(r"(?:before|pre|after|net of|ex|excl?|excluding|exclusive of|without|ohne)(?: sales)? \w+")
_DISCOUNTS = word_set(
    "discount discounts disc rebate promo promotion promotional coupon saving savings save markdown "
    "concession loyalty allowance reduction adj "
    "rabatt nachlass skonto remise descuento sconto korting"
)
_TOTALS = word_set(
    "total totals sum amount due payable balance pay value summe gesamt gesamtsumme gesamtbetrag betrag nettobetrag "
    "bruttobetrag endbetrag netto brutto totaal totale montant importe"
)
_WHOLE = _TOTALS | word_set(
    "grand order quote invoice invoiced report contract net gross final overall all now fees charges price cost form "
    "amendment change add addon billed be prorated extended line lines records record rows items ht ttc co term"
)
_SUBTOTALS = word_set("subtotal subtotals sub zwischensumme sous subtotaal carried brought übertrag")
_SECTIONS = word_set(
    "one time off recurring non subscription subscriptions services service professional software licence licences "
    "license licenses products product year page section group additions reductions credits new first"
)
UNITS = word_set("seat seats user users licence licences license licenses unit units")
# Work that is sold once, as words and as a pattern for prose.
SERVICES = word_set(
    "setup onboarding implementation installation activation migration training consulting shipping handling"
)
SERVICE = rf"(?:set[- ]up|on-boarding|{'|'.join(sorted(SERVICES))})"
MAY = r"(?!(?-i:(?<=[a-z\d] )May))may"  # the verb, and not the month
# As in "does not include sales tax or the $500 setup fee", where tax excuses nothing.
TAX_AMONG_OTHERS = r"\b(?:sales )?(?:tax(?:es)?|vat|gst),? (?:and|or|nor) (?:of )?(?=(?:the|an?) )"
CHARGES = SERVICES | word_set(
    "fee fees charge charges surcharge surcharges freight delivery postage support maintenance services service "
    "credit credits refund adjustment adjustments deposit prepayment extra extras additional other misc "
    "miscellaneous expenses travel uplift markup levy gebühr versand frais"
)
_WORK = SERVICES | word_set("support maintenance consultancy workshop service services")
_WORK_IS_SOLD_BY = word_set("day week month quarter year term period phase stage tier level project unit")
_OF_MONEY = (CHARGES - {"other", "service", "additional", "credits"}).union(
    _DISCOUNTS,
    word_set(
        "price priced cost costs amount due payable pay pays owe owes bill billed charged invoiced comes total rate off"
        " deduct subtract courier carriage packaging consultancy expedite rush ps"
    ),
)
_KNOWN = _REFERENCES.union(
    *(_INFORMATION, _QUALIFIERS, _MONEY, _TAXES, _DISCOUNTS, _WHOLE, _SUBTOTALS, CHARGES, _RELATIONS),
    word_set("currency iso notes description special package prorate default effective start end billing percent"),
    word_set("percentage estimated"),
) - word_set("no nr be ex")


@lru_cache(maxsize=2048)
def words_of(label: str) -> tuple[str, ...]:
    """Its words in lower case, with an API name's taken apart."""
    text = _HUMP.sub(" ", _API_AFFIX.sub("", label[:300])).casefold()
    words = _WORD.findall(re.sub(r"\bset[- ]up\b", "setup", re.sub(r"\bon-(?=board)", "on", text)))
    return tuple(part for word in words for part in _parts(word) or (word,))


@lru_cache(maxsize=2048)
def _parts(word: str) -> tuple[str, ...]:
    """LISTPRICE is two words that are known. Empty if the word cannot be parted so."""
    if word in _KNOWN:
        return (word,)
    heads = (word[:size] for size in range(min(len(word) - 2, 15), 2, -1) if word[:size] in _KNOWN)
    return next(((head, *rest) for head in heads if (rest := _parts(word[len(head) :]))), ())


@lru_cache(maxsize=2048)
def meaning_of(label: str) -> Meaning:
    words, main = _telling_words(label), _telling_words(_ASIDE.sub(" ", label))
    if not words:
        return Meaning.UNKNOWN
    said, main = set(words), main or words
    is_qualified = not said.isdisjoint(_RELATIONS)
    if said & _INFORMATION or said & _CONTINGENT or said in _NOT_FOR_NOW:
        return Meaning.INFORMATION
    if said & _TAXES and _AROUND_TAX.fullmatch(" ".join(word for word in words_of(label) if word not in _CURRENCIES)):
        return Meaning.TOTAL
    if _is_tax(main, is_qualified):
        return Meaning.TAX
    is_discount = said & _DISCOUNTS or (said & {"off", "less"} and "%" in label) or words == ["less"]
    if is_discount and main[-1] not in _REFERENCES - {"order", "line", "unit", "partner"}:
        if said & {"before", "pre", "without", "excl", "excluding"}:
            return Meaning.BEFORE_DISCOUNT
        if not (said & {"after", "net", "incl", "including", "less"} and said & (_TOTALS | _MONEY | _SUBTOTALS)):
            return Meaning.DISCOUNT
    if said & _QUALIFIERS and said <= _QUALIFIERS | _MONEY and said - {"recurring", "total", "subtotal", "net"}:
        return Meaning.TOTAL if said - {"total"} == {"cost"} else Meaning.INFORMATION
    if meaning := _kind_of_total(label, main):
        return meaning
    if words[-2:] in (["one", "time"], ["one", "off"]):
        return Meaning.CHARGE
    head = _telling_words(_TRAILING_PHRASE.sub("", " ".join(words_of(_ASIDE.sub(" ", label))))) or main
    is_priced = said & {"extra", "additional", "fee", "fees", "surcharge", "price"} and "book" not in said
    if (head[-1] in _REFERENCES or words[-1] in ("gb", "tb")) and not is_priced:
        return Meaning.REFERENCE
    return Meaning.CHARGE if said & CHARGES else Meaning.UNKNOWN


def only_informs(label: str) -> bool:
    """True of "Net new ARR", but not of "Forecast module" or "Overage charge", which may be sold among the lines."""
    words = set(_telling_words(label))
    if not words.isdisjoint(("late", "overdue", "interest", "penalty", "liability", "waived")):
        return words.isdisjoint(("total", "due", "payable", "setup"))
    return words <= _KNOWN and words.isdisjoint(("fee", "fees", "charge", *_CONTINGENT))


def is_only_a_name(text: str) -> bool:
    """True of "Harrow Freight", but not of "Additional Seats" or "review"."""
    words = words_of(text)
    return len(words) > 1 and text.split()[-1][0].isupper() and words[0] not in _KNOWN and words[-1] not in _REFERENCES


def may_name_a_number(word: str) -> bool:
    """True of PO, Ticket and Suite."""
    return word in _REFERENCES


def prices_work(words: Sequence[str], value: Decimal) -> bool:
    """As "Training day 1,200" does. "Training day 2" and "Support year 2027" only count."""
    is_large = value >= 100 and not 2020 <= value < 2040
    return is_large and len(words) > 1 and words[-1] in _WORK_IS_SOLD_BY and words[-2] in _WORK


def speaks_of_money(*words: str) -> bool:
    return not _OF_MONEY.isdisjoint(words)


def names_a_start(label: str) -> bool:
    """Whether a date under it would be the day that an add-on was made available."""
    return bool(_START.search(" ".join(words_of(label))))


def names_an_end(label: str) -> bool:
    """Whether a date under it would be the last day of an add-on."""
    return bool(_END.search(" ".join(words_of(label))))


def may_name_a_start(label: str) -> bool:
    """True of a plain "Start date" too, which in a billing system's export is the quote's."""
    return bool(_PLAIN_START.fullmatch(" ".join(words_of(label)))) or names_a_start(label)


def may_name_an_end(label: str) -> bool:
    """Likewise, of "End date" and "Contract end"."""
    return bool(_PLAIN_END.fullmatch(" ".join(words_of(label)))) or names_an_end(label)


def names_an_expiry(label: str) -> bool:
    """Whether a date under it could be the last day of either the offer or the lines."""
    return bool(_EXPIRY.fullmatch(" ".join(words_of(label))))


def buyer_rank(label: str) -> int:
    """2 for the end customer; 1 for the one sold to, which may then be a reseller; else 0."""
    said = " ".join(words_of(label))
    return 2 if _END_CUSTOMER.fullmatch(said) else int(bool(_SOLD_TO.fullmatch(said)))


def may_name_the_customer(label: str) -> bool:
    """True of Company, which may also be the seller, and of Buyer, which may also be a person."""
    said = " ".join(words_of(label))
    return bool(_PARTY.fullmatch(said) or _MAY_BE_A_PARTY.fullmatch(said))


def names_a_revised_quantity(label: str) -> bool:
    return bool(_REVISED_COUNT.search(" ".join(words_of(label))))


def names_a_dropped_quantity(label: str) -> bool:
    return bool(_DROPPED_COUNT.fullmatch(" ".join(words_of(label))))


def dates_a_cancellation(label: str) -> bool:
    """Whether any date under it says that the line is called off."""
    return bool(_CANCELLED_ON.fullmatch(" ".join(words_of(label))))


def names_something_free(label: str) -> bool:
    """Whether a count under it would be time or units that are not to be charged."""
    return bool(_FREE_COUNT.search(" ".join(words_of(label))))


def _telling_words(label: str) -> list[str]:
    return [word for word in words_of(label) if word not in _FILLER and word not in _CURRENCIES]


def _is_tax(words: list[str], is_qualified: bool) -> bool:
    """True of "Ohio sales tax" and "Total VAT", but not of "Tax advice" or "Total with tax"."""
    if is_qualified and not _TOTALS.isdisjoint(words) or is_qualified and words[0] in _MONEY | _SUBTOTALS:
        return False
    rest = [word for word in words if word not in _AFTER_TAX]
    is_alone = CHARGES.isdisjoint(set(words) - {"services", "service"})
    return bool(rest) and rest[-1] in _TAXES and is_alone and not {"incl", "including", "with"} & set(words)


def _kind_of_total(label: str, words: list[str]) -> Meaning | None:
    said = set(words) - _TAXES - _RELATIONS - _DISCOUNTS - {"sales", "less"}
    if said & _SUBTOTALS:
        return Meaning.SUBTOTAL
    if said <= _WHOLE and (said & _TOTALS or {"net", "fees"} <= said):
        return Meaning.TOTAL
    if said & {"total", "totals", "summe"}:
        is_named = words[-1] in _TOTALS or re.match(r"\W*totals? ?(?:for|of|[:–-])", label, re.IGNORECASE)
        if is_named or said <= _WHOLE | _SECTIONS:
            return Meaning.SUBTOTAL
    return None
