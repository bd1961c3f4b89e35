"""A narrative as the encoder takes it, in training and in use.

This is BERT's uncased WordPiece. The `tokenizers` library would add a download client to every install.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from orders.reading.embedded.beliefs import Span, overlaps
from orders.reading.embedded.item_words import item_spans

_WORD_OR_MARK = re.compile(r"[^\W_]+|\S")
_LONGEST_WORD = 100


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: list[int]
    names_item: list[int]  # given as the token type, which costs less than a second segment
    spans: list[Span]


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self.ids = {piece: number for number, piece in enumerate(path.read_text("utf-8").split("\n"))}

    def tokenise(self, text: str, item: str) -> Tokens:
        letters = [(plain, at) for at, character in enumerate(text) for plain in _plain(character)]
        ids, spans = [self.ids["[CLS]"]], [(0, 0)]
        for word in _WORD_OR_MARK.finditer("".join(plain for plain, _ in letters)):
            for number, start, end in self._pieces(word[0]):
                ids.append(number)
                spans.append((letters[word.start() + start][1], letters[word.start() + end - 1][1] + 1))
        ids.append(self.ids["[SEP]"])
        spans.append((0, 0))
        named = item_spans(text, item)
        return Tokens(ids, [int(overlaps(span, named)) for span in spans], spans)

    def _pieces(self, word: str) -> list[tuple[int, int, int]]:
        """The longest known piece each time, with its place in the word."""
        pieces, start = [], 0
        while start < len(word):
            mark = "##" if start else ""
            end = next((end for end in range(len(word), start, -1) if mark + word[start:end] in self.ids), None)
            if end is None or len(word) > _LONGEST_WORD:
                return [(self.ids["[UNK]"], 0, len(word))]
            pieces.append((self.ids[mark + word[start:end]], start, end))
            start = end
        return pieces


def _plain(character: str) -> Iterator[str]:
    """In lower case, without accents or invisible characters."""
    for part in unicodedata.normalize("NFD", character.lower()):
        if part.isspace() or unicodedata.category(part) not in ("Mn", "Cc", "Cf", "Cs"):
            yield part
