"""Whether text in another language may speak of this order. No model here can read it, so if it may, it is held."""

import re
import tomllib
import unicodedata
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path

from orders.reading.dates import Form, Mention
from orders.reading.embedded.language import is_unknown_language, unaccented

CUES = Path(__file__).with_name("foreign_cues.toml")
# The scripts that the cues cover, as Unicode's names for their letters begin.
_SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "CJK", "HIRAGANA", "KATAKANA", "HANGUL", "ARABIC", "HEBREW", "THAI", "DEVANA")
_FIRST_UNSPACED = "\u0900"  # from here on, a script's words are not found by their edges
_EASTERN_DATE = re.compile(r"\d ?[月월] ?\d")


def may_speak_of_the_order(text: str, mentions: Sequence[Mention], english: Container[str]) -> bool:
    plain = unaccented(text).replace("’", "'")
    if any(each.form is Form.CALENDAR for each in mentions) or _EASTERN_DATE.search(text):
        return True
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
