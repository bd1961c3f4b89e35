"""Whether text in another language may speak of this order. No model here can read it, so if it may, it is held."""

import re
import tomllib
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from orders.reading.dates import Form, Mention
from orders.reading.embedded.beliefs import Span, overlaps
from orders.reading.embedded.foreign_model import ForeignModel
from orders.reading.embedded.language import has_no_english, is_english, is_unknown_language, unaccented
from orders.reading.sentences import sentence_spans

CUES = Path(__file__).with_name("foreign_cues.toml")
# The scripts that the cues cover, as Unicode's names for their letters begin.
_SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "CJK", "HIRAGANA", "KATAKANA", "HANGUL", "ARABIC", "HEBREW", "THAI", "DEVANA")
_FIRST_UNSPACED = "\u0900"  # from here on, a script's words are not found by their edges
_EASTERN_DATE = re.compile(r"\d ?[月월] ?\d")
_CLAUSE = re.compile(r"(?:(?! [-–—] )[^.,;:!?\n|()。])+(?: [-–—] |[.,;:!?\n|。]*)")
_WORD = re.compile(r"[\u2e80-\uffff]{1,3}|[^\W\d]+")
_RANGE = re.compile(r"\d\d?[-–]\d\d?|7/24")  # of hours or weeks, so the model decides
_NEAR = timedelta(days=366)
_MAY_BE_A_NOTE = 0.4
_FEWEST_WORDS = 2  # "Erweiterung" alone is as likely a seller's as a catalogue's


@dataclass(frozen=True, slots=True)
class ForeignText:
    may_be_a_note: bool
    sentences: tuple[Span, ...]  # those that are not English
    english: str  # the text with its other languages blanked, so that the rest keeps its place

    def may_speak_of_the_order(self, mentions: Sequence[Mention], start: date) -> bool:
        """A date counts if it could be the start, unlike that of a law of some years ago."""
        return self.may_be_a_note or any(
            each.form is Form.CALENDAR
            and overlaps((each.start, each.end), self.sentences)
            and abs((each.day or start) - start) <= _NEAR
            and not _RANGE.fullmatch(each.text)
            for each in mentions
        )


def screened(text: str, english: Container[str], model: ForeignModel) -> ForeignText:
    spans = tuple(span for span in sentence_spans(text) if not is_english(text[slice(*span)], english))
    is_short = len(_WORD.findall(text)) <= _FEWEST_WORDS

    def may_be_a_note(sentence: str) -> bool:
        chance, is_familiar = model.chance_of_a_note(sentence)
        return chance > _MAY_BE_A_NOTE or ((is_short or not is_familiar) and _has_a_cue(sentence, english))

    return ForeignText(
        bool(_EASTERN_DATE.search(text)) or any(may_be_a_note(text[slice(*span)]) for span in spans),
        spans,
        _CLAUSE.sub(lambda clause: " " * len(clause[0]) if has_no_english(clause[0], english) else clause[0], text),
    )


def _has_a_cue(text: str, english: Container[str]) -> bool:
    plain = unaccented(text).replace("’", "'")
    if _cues("telling").search(plain) or (_cues("leaning").search(plain) and not _cues("advertising").search(plain)):
        return True
    unlisted = [each for each in plain if each.isalpha() and not unicodedata.name(each, "").startswith(_SCRIPTS)]
    return len(unlisted) > 2 or is_unknown_language(text, english)


@cache
def _cues(group: str) -> re.Pattern[str]:
    patterns = []
    for cue in unaccented(" ".join(tomllib.loads(CUES.read_text("utf-8"))[group].values())).split():
        pattern = re.escape(cue).replace("_", " ").replace(r"\*", r"\w*")
        patterns.append(pattern if cue >= _FIRST_UNSPACED else rf"\b{pattern}\b")
    return re.compile("|".join(patterns))
