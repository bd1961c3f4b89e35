"""A narrative as the words that recognizers compare."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|span)>|&nbsp;", re.IGNORECASE)
_ENDING = re.compile(r"'s|ed|(?<=[a-z])\d.*")
_MONTHS = "january february march april june july august september october november december"
_CLASSES = {name: "<month>" for month in _MONTHS.split() for name in (month, month[:3])} | {
    f"{day}day": "<weekday>" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
}
_SENTENCE_BREAK = re.compile(r"[.!?]\W*\s|[;\n]")
_CLAUSE_BREAK = re.compile(r"[,()\[\]|—–]|\s-+\s")


class Word(NamedTuple):
    key: str
    start: int
    end: int
    sentence: int
    clause: int


def key_of(word: str) -> str:
    """Case and a plural do not matter, and one month or weekday stands for any."""
    key = "<month>" if word == "May" else word.casefold().replace("’", "'")
    if len(key) > 3 and key.endswith("s") and not key.endswith(("ss", "is", "us", "'s")):
        key = key[:-1]
    return _CLASSES.get(key, key)


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(word.key for word in words_of(text))


@lru_cache(maxsize=16_384)
def words_of(text: str) -> tuple[Word, ...]:
    words: list[Word] = []
    sentence = clause = end = 0
    text = _MARKUP.sub(lambda markup: " " * len(markup[0]), text)
    for match in _WORD.finditer(text):
        gap, end = text[end : match.start()], match.end()
        ends_sentence = bool(_SENTENCE_BREAK.search(gap))
        sentence += ends_sentence
        clause += ends_sentence or bool(_CLAUSE_BREAK.search(gap))
        words.append(Word(key_of(match[0]), match.start(), end, sentence, clause))
    return tuple(words)


def occurrences(phrase: Sequence[str], words: Sequence[Word]) -> Iterator[range]:
    """Each place where the phrase stands within one sentence, or as one word."""
    joined = "".join(phrase)
    for first, word in enumerate(words):
        if len(phrase) > 1 and _is_said(joined, word):
            yield range(first, first + 1)
    for first in range(len(words) - len(phrase) + 1):
        if _is_said(phrase[0], words[first]):
            found = words[first : first + len(phrase)]
            if all(map(_is_said, phrase, found)) and found[0].sentence == found[-1].sentence:
                yield range(first, first + len(phrase))


def _is_said(key: str, word: Word) -> bool:
    """Also with an ending, or with a figure run on to it."""
    return word.key == key or (
        len(key) > 3 and word.key.startswith(key) and bool(_ENDING.fullmatch(word.key, len(key)))
    )
