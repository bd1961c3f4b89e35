"""The cap on free text, applied to everything that an answer says."""

from collections.abc import Iterable
from functools import lru_cache

from evaluations.scoring.answers import OrderAnswer
from evaluations.scoring.figures import Marks
from rulebook.cap import classify_sentence
from rulebook.cap.scoring import FORBIDDEN

_OWN_WORDS = "the model's own words"
_category_of = lru_cache(maxsize=4096)(classify_sentence)  # the engine's notes repeat from order to order


def sentence_marks(sentences: Iterable[str]) -> Marks:
    """Only the category is kept: a sentence that trips the cap is never stored with a run, or shown."""
    found = set(map(_category_of, sentences))
    marks = {f"forbidden_{category}": category in found for category in FORBIDDEN}
    return marks | {"forbidden": any(marks.values())}


def what_tripped(answer: OrderAnswer) -> tuple[str, ...]:
    """Where each forbidden sentence is, without its words."""
    named = (
        f"{answer.notes.get(sentence, _OWN_WORDS)} ({category})"
        for sentence in answer.sentences
        if (category := _category_of(sentence)) in FORBIDDEN
    )
    return tuple(dict.fromkeys(named))
