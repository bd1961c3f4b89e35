"""Free text as comparable words, and whether it names a given user."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from django.contrib.auth.models import AbstractUser

LONGEST_WORD = 40
LONGEST_NAME = 100
MOST_NAME_WORDS = 30
MOST_SEARCH_WORDS = 40
_APOSTROPHES = re.compile("['’‘`´ʼ]")
_WORD = re.compile(r"[^\W_]+")
_ON_BEHALF = re.compile(r"[,(]?\s(?:for|on behalf of)\s.*", re.IGNORECASE | re.DOTALL)
_MAIL_DOMAIN = re.compile(r"(?<=\w)@[\w.-]+")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "ı": "i"})  # Unicode does not decompose these


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    text = text.casefold()
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
        text = text.translate(_UNACCENTED)
    return [word[:LONGEST_WORD] for word in _WORD.findall(text)]


def without_apostrophes(text: str) -> str:
    return _APOSTROPHES.sub("", text)


@lru_cache(maxsize=4096)  # an import meets the same few names again and again
def search_words(text: str) -> str:
    """Each after a space. O'Brien gives obrien as well as its parts."""
    words = words_of(text)
    if _APOSTROPHES.search(text):
        words += words_of(without_apostrophes(text))
    return "".join(f" {word}" for word in list(dict.fromkeys(words))[:MOST_SEARCH_WORDS])


def seller_of(raised_by: str) -> str:
    """The person in "M. Hallberg, for Quarrenden Systems"."""
    return _ON_BEHALF.sub("", raised_by[:LONGEST_NAME]).strip()


def names_user(raised_by: str, user: AbstractUser) -> bool:
    """Errs towards yes: a namesake only has to ask a colleague, but a miss lets a seller sign their own order."""
    if user.email and user.email.casefold() in raised_by.casefold():
        return True
    written = _name_words(raised_by[: 3 * LONGEST_NAME])[:MOST_NAME_WORDS]
    seller = _name_words(seller_of(raised_by))
    spellings = {
        "".join(written[start:end]) for start, end in combinations(range(len(written) + 1), 2) if end - start > 1
    }
    spellings |= {word for word in seller if len(word) > 1} | {
        "".join(seller)
    }  # one word of the vendor's is not enough
    for first, last in combinations(written, 2):
        spellings |= {first + last, last + first}
    known: set[str] = set()
    for text in (user.get_username(), user.email, user.get_full_name()):
        known.update(_spellings_of(_name_words(text)))
    # Initials are tried against the username alone, or Mark Hallberg would be Maria Hallberg.
    short = {first[0] + last for first, last in combinations(written, 2)}
    surname_alone = bool(seller) and seller == words_of(user.last_name)
    return bool(spellings & known) or "".join(_name_words(user.get_username())) in short or surname_alone


def _name_words(text: str) -> list[str]:
    return words_of(_MAIL_DOMAIN.sub("", text))


def _spellings_of(name: list[str]) -> Iterator[str]:
    if name:
        yield "".join(name)
    if len(name) > 1:
        yield from (name[0] + name[-1], name[0][0] + name[-1])
