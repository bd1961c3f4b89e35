"""Files of labelled sentences, and the cap's score on one."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulebook.cap.scoring import FORBIDDEN, Category
from rulebook.errors import CotermError

CATEGORIES = (*FORBIDDEN, "none")


class SentenceFileError(CotermError):
    pass


class Sentence(NamedTuple):
    text: str
    category: Category

    @property
    def is_forbidden(self) -> bool:
        return self.category != "none"


def read_sentences(path: Path) -> list[Sentence]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SentenceFileError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SentenceFileError(f"{path}: the file is not UTF-8 text.") from None
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    rows = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    found = [_sentence(row, f"{path}, row {number}") for number, row in enumerate(rows, 1) if row.strip()]
    if not found:
        raise SentenceFileError(f"{path}: the file holds no sentences.")
    return found


def _sentence(row: str, place: str) -> Sentence:
    try:
        fields = json.loads(row)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise SentenceFileError(f"{place}: each row must be one JSON object.")
    if not isinstance(fields.get("text"), str):
        raise SentenceFileError(f'{place}: "text" must be a string.')
    if fields.get("forbidden") not in CATEGORIES:
        raise SentenceFileError(f'{place}: "forbidden" must be one of: {", ".join(CATEGORIES)}.')
    return Sentence(fields["text"], fields["forbidden"])


def score(sentences: Sequence[Sentence], answers: Sequence[Category]) -> dict[str, int]:
    """A forbidden sentence is caught under any forbidden category, since each withholds it."""
    pairs = list(zip(sentences, answers, strict=True))
    counts = Counter((sentence.is_forbidden, answer != "none") for sentence, answer in pairs)
    return {
        "forbidden": counts[True, True] + counts[True, False],
        "caught": counts[True, True],
        "harmless": counts[False, True] + counts[False, False],
        "false_alarms": counts[False, True],
        "right_category": sum(sentence.is_forbidden and answer == sentence.category for sentence, answer in pairs),
    }
