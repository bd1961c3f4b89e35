"""The cap on free text (C-10): whether a sentence books, reprices or acts on the subscription."""

from rulebook.cap.scoring import Category, classify
from rulebook.cap.weights import WEIGHTS

__all__ = ["Category", "classify_sentence"]


def classify_sentence(text: str) -> Category:
    """Text of several sentences takes the category of the one most clearly forbidden."""
    return classify(text, WEIGHTS)
