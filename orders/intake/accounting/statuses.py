"""A status that calls a line off. Under a plain Status, so may any that is not known to be live."""

import re
from collections.abc import Sequence
from functools import lru_cache

from orders.intake.accounting.labels import dates_a_cancellation, word_set, words_of
from orders.intake.accounting.offers import is_ticked
from orders.intake.accounting.pieces import cells_in, sentences_in
from orders.intake.accounting.reasons import STILL_CHARGED, UNKNOWN_STATUS
from orders.intake.accounting.stamps import is_stamp
from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.text import is_blank

OFF = r"cancell?ed|void(?:ed)?|deleted|removed|withdrawn|rejected|declined|(?:closed\W+)?lost|superseded|do not bill"
STATUS = re.compile(r"\b(?:status|stage|state|reason|outcome|decision|approval|disposition|docu ?sign|e ?sign)\b")

_OFF_STATUS = re.compile(
    rf"(?i)(?:[\W\d]*|.{{0,40}}(?:[(:,/]| [-–]) ?)(?:(?:order|quote|line|customer|closed)\W+)?"
    rf"(?:{OFF}|denied|not approved|disqualified|dead|no decision|abandoned|rescinded|reverted|reversed|"
    r"storniert|annulée?)\b"
)
# A pipeline's stages are each firm's own, and a State may be a place.
_OF_THE_ORDER = re.compile(r"(?:(?:sales|order|quote|line|item|amendment|approval|current|product) )*status(?: name)?")
_LIVE = word_set(
    "draft new open pending awaiting waiting needs submitted review reviewed progress presented sent issued quoted "
    "proposed negotiation approval approved accepted agreed confirmed signed signature countersigned executed final "
    "finalized finalised won booked ordered placed contracted active activated live provisioned provisioning enabled "
    "scheduled executing processing processed ready released fulfilled delivered shipped complete completed done "
    "billed invoiced posted paid valid validated verified checked created generated received entered current "
    "added add amended changed updated existing unchanged ok okay yes y true tbc tbd required needed started "
    "commit committed synced exported "
    "offen aktiv genehmigt freigegeben bestätigt entwurf"
)
_WHERE_IT_IS = word_set("with in at on order deal desk legal finance procurement billing sales ops customer verbal")
_NO_LONGER = word_set(
    "expired recalled revoked replaced lapsed terminated suspended duplicate error failed obsolete refunded returned "
    "longer"
)
_ENDED = word_set("terminated termination reduced reduction removal decrease downgrade downgraded credited ended")
_WHY_OFF = re.compile(r"(?:(?:order|quote|opportunity) )*(?:(?:closed )?lost|loss|cancel(?:lation)?|void) reason")
_A_CHOICE = re.compile(r"(?i)[☐□_:]|\[ *\]|(?<!not )approved|accepted")
_HEADS_A_CHOICE = re.compile(r"(?:customer )?(?:select(?:ed)?|accept(?:ed)?|chosen|taken|include|wanted|ordered)")
_NO_REASON = word_set("none not na n no")
# A clause that says no more than that the order is off. "Cancelled their old tool" says more.
_ONLY_OFF = re.compile(
    r"(?i)(?:(?:(?:the |this )?(?:order|quote|deal) (?:is |was |has been )?)?"
    r"(?:void(?:ed)?|cancell?ed|withdrawn|rejected|declined|denied|(?:closed )?lost)"
    rf"(?: by(?: (?!on\b)[a-z]+){{1,3}})?(?: (?:on )?(?:{DATE}|\d\d? [a-z]{{3,9}}))?|"
    r"(?:the )?(?:customer|client|they) (?:has |have )?(?:(?:backed|pulled) out|decided not to (?:proceed|go ahead)|"
    r"(?:cancell?ed|withdrew|withdrawn|rejected|declined) (?:the|this) (?:order|quote))|"
    r"(?:please )?(?:do not|don.t) (?:book|process)(?: this(?: order)?)?|test (?:order|quote)|duplicate(?: order)?|"
    r"[^.]{1,60}[,:–—-] (?:please )?(?:do not|don.t) (?:book|process)(?: this(?: order)?)?(?=\W*$)|"
    r"(?:replaced by|duplicate of) (?:(?:order|quote) )?[a-z]{1,4}-?\d[\w-]*|"
    r"(?:entered|created|raised) (?:twice(?: (?:in error|by mistake))?|in error|by mistake))"
    r"(?: ?(?:$|[,.;:!(])| [-–—] )"
)
_ON_AGAIN = re.compile(
    r"(?i)\b(?:(?<!not )approved|resubmitted|reinstated|reopened|revived|fixed|corrected|signed|now|then|until|unless|"
    r"this one)\b"
)
_MAY_BE_OFF = re.compile(
    r"void|cancel|supersed|withdr|rescind|stornier|annul|don.?t|reject|declin|denied|lost|edout|notto|test|duplicate|"
    r"twice|error|mistake|donot|replacedby"
)
_DENIED = re.compile(r"(?i)not (?:accepted|agreed|won|ordered|valid|active)\b")
# Up to three words, after any code. Anything else is a remark, and is judged as one.
_ONLY_A_STATUS = re.compile(rf"(?i)(?!not (?:{OFF}))\W*(?:\d+[ .)]\W*)?[^\W\d]+(?:[ /(–-]+[^\W\d]+){{0,2}}\W*")


@lru_cache(maxsize=4096)
def against_the_status(title: str, cell: str, *, is_a_reduction: bool = False) -> str:
    """Why the cell holds its order, if it does."""
    if calls_off(title, cell, is_a_reduction=is_a_reduction):
        return STILL_CHARGED
    words = words_of(cell)
    if words and _WHY_OFF.fullmatch(" ".join(words_of(title))):
        return "" if is_a_reduction or is_blank(cell) or words[0] in _NO_REASON else STILL_CHARGED
    if not words or is_blank(cell) or not _OF_THE_ORDER.fullmatch(" ".join(words_of(title))):
        return ""
    if is_a_reduction and not _ENDED.isdisjoint(words):
        return ""
    is_live = (not _LIVE.isdisjoint(words) or _WHERE_IT_IS.issuperset(words)) and _NO_LONGER.isdisjoint(words)
    is_unknown = (_ONLY_A_STATUS.fullmatch(cell) and not is_live) or opens_by_calling_off(cell)
    return UNKNOWN_STATUS if is_unknown or words[0] in _NO_LONGER or _DENIED.match(cell) else ""


def calls_off(title: str, cell: str, *, is_a_reduction: bool = False) -> bool:
    """Whether it is a status such as Cancelled, or the day of one. On a reduction, a reason only explains it."""
    if dates_a_cancellation(title) and not is_a_reduction and parse_date(cell):
        return not cell.isdigit() and not cell.startswith("1900")  # the usual date for "none"
    if not (_OFF_STATUS.match(cell) and (found := STATUS.search(" ".join(words_of(title))))):
        return False
    return not (is_a_reduction and found[0] == "reason")


@lru_cache(maxsize=4096)
def opens_by_calling_off(note: str) -> bool:
    """Whether a sentence of it begins as "Rejected - price too low" does, and nothing says that it is on again."""
    if not _MAY_BE_OFF.search(note.replace(" ", "").lower()):
        return False
    return is_stamp(note) or (any(map(_ONLY_OFF.match, sentences_in(note))) and not _ON_AGAIN.search(note))


def heads_a_choice(title: str) -> bool:
    return bool(_HEADS_A_CHOICE.fullmatch(" ".join(words_of(title))))


def not_chosen(cells: Sequence[str]) -> list[int]:
    """The places of the lines that are left unticked while others are ticked. If none is, the whole order waits."""
    are_chosen = [is_ticked(cell) or cell.lower() in ("x", "true") for cell in cells]
    return [at for at, is_chosen in enumerate(are_chosen) if not is_chosen] if any(are_chosen) else []


def is_refusal(cell: str, title: str = "Decision") -> bool:
    """Whether a cell of a form answers so. A box or a blank beside the word makes it only a choice."""
    is_an_answer = cell[:1].isalpha() and len(cell) < 60 and not _A_CHOICE.search(cell)
    return is_an_answer and len(title) < 30 and calls_off(title, cell, is_a_reduction=True)


def against_a_labelled_status(row: str) -> str:
    """Likewise, for a row such as "Status: Recalled". With no colon, the two cells may be headers."""
    cells = cells_in(row.replace(":", "\t", 1)) if STATUS.search(row[:40].lower()) else []
    if len(cells) == 2 and is_refusal(cells[1], cells[0]):
        return STILL_CHARGED
    if len(cells) != 2 or not _OF_THE_ORDER.fullmatch(" ".join(words_of(cells[0]))):
        return ""
    why = against_the_status(*cells)
    return why if ":" in row or why == STILL_CHARGED or _NO_LONGER & set(words_of(cells[1])) else ""
