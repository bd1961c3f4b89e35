"""Whether a narrative, or a sentence of it, is in another language. Names and codes are in none."""

import re
import unicodedata
from collections.abc import Container
from pathlib import Path

# Small words, and this trade's words, of languages in the Latin alphabet; without accents, and none of them English.
_FOREIGN = frozenset(Path(__file__).with_name("foreign_words.txt").read_text("utf-8").split())
_WORD = re.compile(r"(?<![\w@/#.-])[^\W\d_]+(?:['’][^\W\d_]+)?(?![\w@]|[-/.#]\w*\d)")
_SENTENCE = re.compile(r"[^.;:!?\n|]+")
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er", "ers")


def unaccented(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word.lower()) if not unicodedata.combining(each))


def is_another_language(text: str, english: Container[str]) -> bool:
    text = unicodedata.normalize("NFKC", text)
    if not text.isascii() and _in_another_script(text):
        return True
    evidence = [_weigh(sentence, english) for sentence in _SENTENCE.findall(text)]
    foreign, native = sum(each[0] for each in evidence), sum(each[1] for each in evidence)
    if foreign >= 1 and foreign > 0.6 * native:
        return True
    return any(foreign >= 2.5 and foreign > native for foreign, native in evidence)


def is_english(part: str, english: Container[str]) -> bool:
    """Of a sentence or a clause in a text that has another language."""
    foreign, native = _weigh(part, english)
    return native > 2 * foreign and not _in_another_script(part)


def has_no_english(part: str, english: Container[str]) -> bool:
    """Or only the odd word, such as "in" or "Support", that languages share."""
    foreign, native = _weigh(part, english)
    return foreign >= 1 and foreign > 3 * native or (not native and _in_another_script(part))


def is_unknown_language(text: str, english: Container[str]) -> bool:
    """A sentence's worth of words in the Latin alphabet, hardly one of them English or in the list."""
    plain = (unaccented(word) for word in _WORD.findall(text) if word.islower() or text.isupper())
    words = [word for word in plain if word.isascii()]
    known = sum(_is_an_english_word(word, english) for word in words if len(word) > 2)
    return len(words) >= 4 and known <= len(words) // 6 and _FOREIGN.isdisjoint(words)


def _in_another_script(text: str) -> bool:
    """More of it than a name would be. An ideograph or a syllable counts for several letters."""
    latin = other = 0
    for word in text.split():
        letters = [each for each in word if unicodedata.category(each)[0] in "LM"]
        foreign = [each for each in letters if each > "\u036f" and not "\u1e00" <= each <= "\u1eff"]
        latin += len(letters) - len(foreign)
        weight = sum(3 if unicodedata.east_asian_width(each) == "W" else 1 for each in foreign)
        other += min(weight, 2) if word.istitle() else weight
    return other > 15 or (other > 1 and other > 0.4 * latin)


def _weigh(sentence: str, english: Container[str]) -> tuple[float, float]:
    """The evidence for another language, and for English."""
    foreign = native = 0.0
    words = _WORD.findall(sentence)
    for position, word in enumerate(words):
        plain = word.lower() if word.isascii() else unaccented(word)
        following = words[position + 1] if position + 1 < len(words) else ""
        could_be_a_name = word.istitle() or (word.isupper() and (len(word) < 6 or not sentence.isupper()))
        if plain in _FOREIGN:
            starts_a_name = len(plain) < 4 and (following.istitle() or word.isupper())
            foreign += 0.4 if starts_a_name else 1
        elif _is_an_english_word(plain, english) and (word.isascii() or len(word) > 3):
            native += 1 if len(plain) > 2 else 0.6
        elif could_be_a_name:
            foreign += 0.4 * (len(word) > 3 and (position == 0 or len(word) > 11))
        else:
            foreign += 1 if not word.isascii() else 0.6 * (len(word) > 3)
    return foreign, native


def _is_an_english_word(word: str, english: Container[str]) -> bool:
    word = re.split("['’]", word)[0]
    return any(word.endswith(ending) and word.removesuffix(ending) in english for ending in _ENDINGS)
