"""Which of an order's lines a sentence is about."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from orders.reading.sentences import sentence_spans

_WIDENS = re.compile(r"\b(?:all|both|every\w*|except|but|others?|rest|too|also|remaining)\b", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\b(?:line|item|row) ?#?(\d{1,4})\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{3,}")
_NAMES_NOTHING = frozenset(
    _WORD.findall("seat user licence license module pack add the and for per plan service subscription access new")
)
_JOINS = re.compile(r"(?i)\b(?:and|with|plus|as well)\b|[&+]|[a-z] ?[,/] ?[a-z]")
_SUBJECT = re.compile(r"(?i)\W*(?:(?:the|their|new|extra|additional|added|\d+) )*\w+(?: #?\d+)?")


class LineNames:
    def __init__(self, names: Mapping[int, tuple[int, str]]) -> None:
        """By position, each line's number and what it is called."""
        self._lines = {at: (number, _words(name)) for at, (number, name) in names.items()}
        self._shared = frozenset.intersection(*(words for _, words in self._lines.values()))

    def named_in(self, sentence: str) -> list[int]:
        """Nothing, if the sentence may speak of more lines than it names."""
        words, numbers = _words(sentence) - self._shared, set(map(int, _LINE_NUMBER.findall(sentence)))
        named = [at for at, (number, own) in self._lines.items() if number in numbers or own & words]
        return [] if _WIDENS.search(sentence) else named

    def only_meant(self, sentence: str) -> set[int]:
        """Likewise, and nothing unless it opens with just one: what is joined to it may go by another name."""
        subject = not _JOINS.search(sentence) and _SUBJECT.match(sentence)
        return set(self.named_in(sentence)) if subject and self.named_in(subject[0]) else set()


def repeated_sentences(texts: Sequence[str]) -> dict[str, set[int]]:
    """Each that stands in more than one text, with their positions."""
    places = defaultdict(set)
    for at, text in enumerate(texts):
        for sentence in sentences_of(text):
            places[sentence.rstrip(". ")].add(at)
    return {sentence: its for sentence, its in places.items() if len(its) > 1}


@lru_cache(maxsize=4096)
def sentences_of(text: str) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in sentence_spans(text))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    words = (word if word in _NAMES_NOTHING else word.removesuffix("s") for word in _WORD.findall(text.casefold()))
    return frozenset(words) - _NAMES_NOTHING
