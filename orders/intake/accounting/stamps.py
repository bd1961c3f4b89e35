"""Words that call an order off, or a part of one."""

import re

from orders.intake.accounting.charging import LEGAL, any_of
from orders.intake.accounting.pieces import cells_in, sentences_in
from orders.intake.values.dates import DATE

CALLED_OFF = "says that the order is called off"
IS_OFF = (
    r"(?:void(?:ed)?|cancell?ed|superseded|withdrawn|rescinded|storniert|annulée?|do not (?:process|bill|use|book))"
)
_A_PART = (
    r"(?:this (?:order|quote|line|row|item|one)|the (?:row|line)|(?:line|row|item) #?\d+|"
    r"(?:the |^)(?-i:[A-Z][\w-]+) line)"
)
_PART_IS_OFF = re.compile(
    rf"(?i)\b{_A_PART}\W+(?:is |was |has been |to be )?(?:now )?"
    rf"(?:{IS_OFF}|removed|deleted|dropped|(?:no longer|not) (?:needed|wanted|required)|a duplicate|"
    r"entered in error)\b|"
    rf"\b(?:{IS_OFF}|cancel|removed?|deleted?|drop(?:ped)?|ignore|disregard|(?:do not|don.t) (?:bill|invoice|charge)) "
    rf"{_A_PART}(?:[.,;!]|$)|"
    rf"\b(?:withdrew|withdraws|rejected|declined|called off|no longer (?:wants?|needs?)) {_A_PART}(?:[.,;!]|$)|"
    r"^duplicate\b.{0,30}\b(?:ignore|disregard|delete)\b"
)
# As in "Core seat (cancelled)". After a number, it is of another order.
_MARKED_OFF = re.compile(
    rf"(?i)^[^\d.;]{{1,60}}(?:[(\[]| [-–] )(?:optional\W+)?"
    rf"(?:{IS_OFF}|removed|deleted|declined|not (?:selected|taken|ordered))[)\]]?$"
)
_NOT_SO = any_of(
    r"if|unless|may|might|can|cannot|could|would|when|right to|to cancel|not (?:cancel|remove|delete|drop|ignore)"
)
_SHEET_IS_OFF = re.compile(rf"(?i)^(?!.*\b(?:not?|non|ex|excl\w*|without)\W+{IS_OFF}).*\b{IS_OFF}\b")
_OFF_STEMS = ("void", "cancel", "superseded", "withdrawn", "rescinded", "storniert", "annul", "donot")
_MAY_DROP = re.compile(r"(?:this|line|row|item) |\S line|duplicate")
_OFF_WORD = re.compile(
    rf"{'|'.join(_OFF_STEMS)}|remove|delete|drop|needed|wanted|required|ignore|disregard|duplicate|error|do not|don.t|"
    r"withdr|rejected|declined|called off|no longer"
)
_MARK_ENDS = (")", "]", "ed", "void", "withdrawn", "taken")
_STAMP = re.compile(
    rf"(?i)\W*(?:draft\W+)?(?:(?:(?:this |the )?(?:order|quote|form|document|amendment|line) ?(?:form )?)?"
    rf"(?:status\W+|is |was |has been )?(?:now )?){IS_OFF}"
    rf"(?:\W+(?:{IS_OFF}|orders?|quotes?|lines|copy|(?:by|see|replaced by) .{{1,30}}|(?:on )?(?:{DATE})))*\W*"
)
_REFUSED = re.compile(
    r"(?i)\W*(?:rejected|declined|denied|refused|expired|obsolete|not(?:approved|accepted|valid)|"
    r"donot(?:process|bill|invoice|use|book|sign))\W*"
)


def calls_off_a_part(text: str) -> bool:
    """As "Line 2 cancelled" and "Do not bill this line" do."""
    lower = text.lower()
    if lower.endswith(_MARK_ENDS) and _MARKED_OFF.match(text):
        return True
    if not (_MAY_DROP.search(lower) and _OFF_WORD.search(lower)):
        return False
    return any(
        _PART_IS_OFF.search(each) and not (_NOT_SO.search(each) or LEGAL.search(each)) for each in sentences_in(text)
    )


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
