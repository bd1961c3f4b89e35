"""A text cut into cells and sentences."""

import re
from collections.abc import Iterable

from orders.intake.accounting.offers import without_spent_option
from orders.intake.values.text import tidy

_CELL_GAP = re.compile(r"\s*[\t|·•]\s*|\s{2,}|\s?\.{3,}\s?")
_SENTENCE_END = re.compile(
    r"(?<=[\w)%€]{2}[.!?;])(?<!incl\.)(?<!excl\.)(?<!Disc\.)\s(?=[A-Z])(?!Yes\b)|;\s|"
    # Remarks on rows of their own arrive with only a space between them.
    r"(?<=[a-z]{2}ed) (?=(?:Set-?up|Onboarding|Implementation|Shipping|Training|Cancell?ed|Please|Add|Plus|Also)\b)"
)
_PER_UNIT = re.compile(r"(?i)(?<=\d) ?/ ?(?=seat|user|unit|licen)")
_PIECE = re.compile(r".{1,600}(?:\s|$)|.{600}", re.DOTALL)
VERB = re.compile(
    r"\b(?:is|are|was|were|be|been|will|shall|may|must|can|cannot|would|should|has|have|had|if|than|please|we|they|"
    r"appl(?:y|ies)|exceeds?|carr(?:y|ies)|stays?|remains?|accrues?|incurs?|bears?|agrees?|agreed|approved|asked|"
    r"asks|wants?|promised|requested|includes|covers|pays|paid|costs|comes|maintains)\b",
    re.IGNORECASE,
)
LEADS_ON = re.compile(r"\b(?:of|at|to|for|than|over|under|above|below|by|or|and|about|from|an?|the)\s*$", re.I)


def cells_in(text: str) -> list[str]:
    return [cell for piece in _CELL_GAP.split(text.strip()) if (cell := tidy(piece))]


def sentences_in(text: str) -> Iterable[str]:
    """Each once. A very long one is cut up, so that the time taken grows only with the text's length."""
    pieces = (piece for each in _SENTENCE_END.split(with_rates_spelt(text)) for piece in _PIECE.findall(each))
    return dict.fromkeys(without_spent_option(piece).strip() for piece in pieces)


def with_rates_spelt(text: str) -> str:
    """So that 180/seat is a price, and no count of seats."""
    return _PER_UNIT.sub(" per ", text) if "/" in text else text
