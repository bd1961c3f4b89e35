"""What the words before a date or a number say that it is. A lower rank is a plainer claim."""

import re
from typing import NamedTuple

from orders.intake.paper.tokens import any_word

TAUGHT, OWN = -2, -1  # the label is a mapping's; it says that the date is this order's
PLAIN, LIKELY, DOUBTFUL = 0, 1, 2  # a doubtful date may be the agreement's own, so arithmetic must bear it out


class Claim(NamedTuple):
    field: str  # blank for something that we do not read
    rank: int = PLAIN


def _last(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{pattern})[\s:#.,(“\"'–—·|-]*$", re.IGNORECASE)


_ORDER_WORDS = (
    r"order(?: form)?|amendment|addendum|quote|quotation|proposal|offer|estimate|document|doc|confirmation|variation|"
    r"supplement|extension|expansion|upgrade|request|add-?on|form|letter|notice|schedule|sow|so|co|pro.?forma|"
    r"auftrags?|angebots?|beleg|devis|commande|offerte"
)
_AGREEMENT_WORDS = (
    r"agreement|contract|msa|mssa|esa|mla|ela|subscription|sub|framework|licen[cs]e|master|plan|vertrags?|contrat|"
    r"overeenkomst|amends|amending|under|governed by|co-?terms? (?:with|to)"
)
_NUMBER = r"no|nos|nr|num|number|numbered|nummer|numéro|n°|nº|#|id|ref|reference|code"
_ORDER = _last(rf"(?P<noun>{_ORDER_WORDS})(?:[\s,(:.-]*(?P<number>{_NUMBER})\.?){{0,2}}")
_AGREEMENT = _last(rf"(?P<noun>{_AGREEMENT_WORDS})\)?(?:[\s,(:.-]*(?:with )?(?P<number>{_NUMBER})\.?){{0,2}}")
_ENDS_WITH_NUMBER = _last(_NUMBER)
_BARE_NUMBER = re.compile(rf"(?i)\W*(?:our )?(?:{_NUMBER})(?:\W+(?:{_NUMBER}))?\W*|#")
_SOMEONE_ELSES = any_word(
    r"purchase|po|p\.o|your(?= order| ref)|customer(?= order| ref)|original|previous|prior|initial|replaces|"
    r"supersedes|envelope|template|rev|revision|version|related|parent"
)
_AN_EARLIER_ORDER = re.compile(
    r"(?i)\b(?:amend(?:s|ing)|modif(?:ies|ying)|supplement(?:s|ing)|replac(?:es|ing)|supersed(?:es|ing)|extends|"
    r"varies|original|previous|prior|initial|existing|parent|(?:amendment|addendum|supplement|add-?on|adds)"
    r"(?: (?:no\.? |#)?\S*\d\S*)? to) (?:the |your )?(?:order|quote|quotation)\b"
    r"(?: form)?(?:[\s,(:.#-]*(?:no|number|id|ref)\b)?(?:[\s:.#]*\S*\d\S*)?[\s,(:.#]*(?:dated?|of)?\W*$"
)

_OTHER_NUMBERS = any_word(
    r"customer|client|account|vat|tax|company|reg\w*|bank|iban|phone|tel|fax|opportunity|cost|tenant|org\w*|duns|ein|"
    r"abn|kvk|invoice|vendor|supplier|partner|reseller|site|user|kunden\w*|steuer\w*|debtor|project|ticket|sku|item"
)

_NOT_OURS = any_word(
    r"valid\w*|accept\w*|due|pay\w*|invoic\w+|print\w*|rev|revis\w+|renew\w*|respond|return|reply|po|purchase|"
    r"version|next|deadline|by|offer ends|good|cancel\w*|notice|training|kick.?off|price list|gültig|billing date"
)
_ABOUT_OTHER_THINGS = any_word(
    r"closed?|held|open|firm|guaranteed?|locked|prices?|pricing|offer (?:end|expir|stand)\w+|quote (?:end|expir)\w+|"
    r"trial|promo\w*|customer since|conditions|policy"
)
_THE_AGREEMENTS = any_word(r"contract|agreement|msa|master|framework|current|existing|initial|original|base|parent")
_THIS_ORDERS = any_word(r"order|add-?on|amendment|change|upgrade|additional|added|new|co-?term\w*|prorat\w+")
_NAMES_THIS_ORDER = any_word(r"order|add-?on|amendment|upgrade|additional|added|prorat\w+")
_SUBJECT = r"subscriptions?|licen[cs]\w+|services?|term|contract|agreement|plan|seats?|co-?term\w*|cover\w*|access"
_START = any_word(
    r"start\w*|begin\w*|commenc\w+|from|activation|go.?live|first day|début|ingangsdatum|startdatum|\w+beginn"
)
_DAY_OF_THE_CHANGE = re.compile(
    r"(?i)\W*(?:date of )?(?:upgrade|upsell|expansion|add-?on|change|provision\w*|access|availab\w+|enablement|"
    r"in.service)(?: date| on)?\W*"
)
_RENEWS = re.compile(r"(?i)\W*(?:(?:next|subscription|contract|co-?term\w*) )?renew(?:al|s)(?: date| on)?\W*")
LENGTH = re.compile(
    r"(?i)(?:(?:order|add-?on|subscription|service|licen[cs]e|remaining|co-?term\w*|prorated) )?"
    r"(?:term(?: length)?|length|duration|period)(?P<unit> \((?:in )?months\))?:? "
    r"(?P<months>[1-9]\d?)(?(unit)| months?)"
)
_EFFECTIVE = any_word(r"effective|effect")
_END = any_word(
    r"end|ends|ending|until|through|thru|till|to(?=\W*$)|co-?term\w*(?: date)?(?=\W*$)|last day|terminat\w+|fin|"
    rf"einddatum|enddatum|\w+ende|(?:{_SUBJECT}) expir\w+"
)
_PERIOD = any_word(
    rf"period|dates|duration|{_SUBJECT}|effective|laufzeit|\w*zeitraum|période|periode|looptijd|runs?|from"
)
_ISSUED = any_word(r"dated?|issued?|created|prepared|raised|ordered|quoted|sent|made|\w*datum|fecha")
_BARE_EXPIRY = re.compile(r"(?i)\W*(?:order (?:form )?)?expir\w+(?: date| on)?\W*")  # of the lines, or of the offer
_SIGNED = any_word(r"sign\w*")

_STARTS_ON = _last(
    r"(?:start|begin|commenc)\w*(?: date)?(?: is| will be| of)?(?: on| from| as of)?|from(?: and including)?|"
    r"(?:effective|effect|available|active|activated|live|added|enabled|provisioned|switched on)(?: on| as of|"
    r" as from)?|"
    r"(?:start|effective|commencement) date (?:of|for) [\w -]{1,40} (?:is|will be|shall be)"
)
_ENDS_ON = _last(
    r"(?:until|through|thru|till|to)(?: and including)?|"
    r"(?:end|expir|terminat|co-?term|finish)\w*(?: date)?(?: is| of)?(?: on)?|"
    r"(?:end|expir|co-?term|until|through)[\w ,'’-]{1,80}(?: on| is|,|\(|:| being| namely)"
)
_ABOUT_THE_LINES = any_word(
    rf"{_SUBJECT}|everything|items?|products?|add\w*|order|below|above|amendment|users?|modules?|charges?|fees?|"
    r"they|these|lines?|changes?|upgrade|period|quantities"
)
_ABOUT_SOMETHING_ELSE = any_word(
    r"closed?|closure|valid|offer (?:is|ends|expires|stands)|open|price list|policy|holidays?|promotion\w*|voucher|"
    r"maintenance window|freeze|conditions|levels|training|webinar|trial|renewals?|increase by|will rise|accept\w*"
)
_DATED = _last(r"(?:dated|made|entered into|issued|placed|prepared|agreed)(?: and entered into)?(?: on| as of)?")
_NOUN = any_word(rf"(?P<order>{_ORDER_WORDS})|{_AGREEMENT_WORDS}|terms|conditions|policy|list")

CUSTOMER = re.compile(
    r"(?i)(?:(?:(?:end[- ])?customer|end[- ]user|client|account|company|licensee|subscriber|buyer|purchaser|"
    r"organi[sz]ation|institution|legal entity|kunde|klant)(?: legal)?(?: name| details| information| entity)?|"
    r"(?:bill|sold|invoice|billed|quote|issued)[- ]to|"
    r"(?:prepared|quote|quotation) for|(?:invoice|billing) address|for|to)\s*(?::\s*(?P<value>.*)|$)"
)
SELLER = re.compile(
    r"(?i)(?:sales (?:rep\w*|person|contact)|seller|prepared by|raised by|(?:account )?owner|your contact|"
    r"account (?:executive|manager))\s*(?::\s*(?P<value>.*)|$)"
)
NOTES = re.compile(r"(?i)(?:(?:sales|order|special) )?(?:notes?|comments?|remarks?)\s*(?::\s*(?P<value>.*)|$)")


def number_claim(lead: str) -> Claim | None:
    lead = lead[-80:]
    near = " ".join(lead.split()[-3:])
    if found := _ORDER.search(lead):
        if _SOMEONE_ELSES.search(near) or _AN_EARLIER_ORDER.search(lead):
            return Claim("")
        is_order = found["noun"].lower().startswith(("order", "auftrag"))
        return Claim("order", PLAIN if is_order else LIKELY)
    if found := _AGREEMENT.search(lead):
        is_plain = re.match(r"(?i)agreement|contract|msa|vertrag", found["noun"])
        return Claim(
            "agreement", PLAIN if is_plain else LIKELY if found["number"] or len(lead.split()) < 4 else DOUBTFUL
        )
    if _BARE_NUMBER.fullmatch(lead):
        return Claim("order", LIKELY)
    if _OTHER_NUMBERS.search(near) or _SOMEONE_ELSES.search(near):
        return Claim("")
    return Claim("order", DOUBTFUL) if len(lead.split()) < 4 and _ENDS_WITH_NUMBER.search(lead) else None


def date_claim(lead: str, *, is_range: bool) -> Claim | None:
    """Of a date that follows a label."""
    if not is_range and _RENEWS.fullmatch(lead):
        return Claim("renewal")
    if not is_range and _DAY_OF_THE_CHANGE.fullmatch(lead):
        return Claim("change")
    if _NOT_OURS.search(lead) and not re.search(r"(?i)\bvalid from|licen[cs]e valid", lead):
        return Claim("")
    if _ABOUT_OTHER_THINGS.search(lead) or _AN_EARLIER_ORDER.search(lead):
        return Claim("")
    is_theirs = _THE_AGREEMENTS.search(lead) and not _THIS_ORDERS.search(lead)
    is_term = re.search(r"(?i)\bterm\b", lead) and not _THIS_ORDERS.search(lead)
    is_own = _NAMES_THIS_ORDER.search(lead) and not _THE_AGREEMENTS.search(lead)
    rank = DOUBTFUL if is_theirs else LIKELY if is_term else OWN if is_own else PLAIN
    if is_range:
        return Claim("period", rank) if _PERIOD.search(lead) or is_theirs else None
    if _START.search(lead):
        return Claim("service_start", rank)
    if _END.search(lead):
        return Claim("coterm_end", min(rank, LIKELY))
    if _EFFECTIVE.search(lead):
        return Claim("service_start", max(rank, LIKELY))
    if _BARE_EXPIRY.fullmatch(lead):
        return Claim("expiry", DOUBTFUL)
    if is_theirs or re.search(r"(?i)expir", lead):
        return Claim("")
    if _SIGNED.search(lead):
        return Claim("order_date", DOUBTFUL)
    if _ISSUED.search(lead):
        is_bare = len(lead.split()) < 3 or _NOUN.search(lead) or re.search(r"(?i)issue", lead)
        return Claim("order_date", PLAIN if _NOUN.search(lead) else LIKELY if is_bare else DOUBTFUL)
    return None


def sentence_claim(before: str, clause: str, after: str, *, is_range: bool) -> Claim | None:
    """Of a date in a sentence: `before` is all the sentence up to it, and `clause` is since the date before."""
    nouns = list(_NOUN.finditer(before))
    if (_DATED.search(clause) or re.search(r"\d{3}\S* of $", clause)) and not is_range:
        is_this = nouns and (
            nouns[-1]["order"]
            or (nouns[0]["order"] and re.search(r"(?i)\b(?:and|is) \w+( into)?( on| as of)? $", clause))
        )
        return Claim("order_date", LIKELY) if is_this and not _AN_EARLIER_ORDER.search(before) else None
    if _ABOUT_SOMETHING_ELSE.search(
        re.sub(r"(?i)^(?:subject to|under|on)\b[^,]*,", "", before)
    ) or not _ABOUT_THE_LINES.search(before if len(before) > 30 else before + after):
        return None
    near = " ".join(clause.split()[-9:])
    is_theirs = _THE_AGREEMENTS.search(near) and not re.search(r"(?i)\b(?:add\w*|these|below|above)\b", near)
    if is_range:
        return Claim("period", DOUBTFUL if is_theirs else LIKELY)
    if _STARTS_ON.search(clause[-80:]):
        return Claim("service_start", DOUBTFUL if is_theirs else LIKELY)
    return Claim("coterm_end", LIKELY) if _ENDS_ON.search(clause[-120:]) else None
