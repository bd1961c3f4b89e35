"""Files of labelled sentences, and the cap's score on one."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from evaluations.json_lines import read_json_lines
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


class _Fields(BaseModel):
    text: str = Field(description="a string")
    forbidden: Category = Field(description=f"one of: {', '.join(CATEGORIES)}")


def read_sentences(path: Path) -> list[Sentence]:
    found = [Sentence(each.text, each.forbidden) for _, each in read_json_lines(path, _Fields, SentenceFileError)]
    if not found:
        raise SentenceFileError(f"{path}: the file holds no sentences.")
    return found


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
