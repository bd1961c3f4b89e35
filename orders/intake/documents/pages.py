"""What every kind of document is read into. Places are in points from a page's top left corner."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from orders.intake.accounting.charging import may_charge
from orders.intake.accounting.contradictions import claims_in
from orders.intake.accounting.labels import Meaning
from orders.intake.accounting.mentions import amounts_in, entries_in
from orders.intake.accounting.stamps import has_stamp
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.accounting.stated_days import is_a_bare_correction, speaks_of_a_start
from orders.intake.accounting.strays import strays_in
from orders.intake.accounting.terms import changes_in, ends_in
from orders.intake.drafts import Mark
from orders.intake.errors import Unreadable, quoted

_PAGE = re.compile(r"(?i)\bpage \d+(?: ?(?:of|/) ?\d+)?")

Matrix = tuple[float, float, float, float, float, float]


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(eq=False, slots=True)
class Phrase:
    """Words on one line, with only ordinary spaces between them."""

    words: Sequence[Word]
    top: float
    bottom: float
    style: str = ""  # equal for phrases that look alike; blank if not known
    is_whole: bool = False  # a paragraph of a DOCX: it never wraps, and is as wide as its cell
    is_doubtful: bool = False  # two readings of a scan differ on it
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(word.text for word in self.words)
        self.left, self.right = self.words[0].left, self.words[-1].right

    @property
    def size(self) -> float:
        return max(self.bottom - self.top, 1)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def overlap(self, left: float, right: float) -> float:
        """The width shared with that span; if none is, minus the distance to it."""
        return min(self.right, right) - max(self.left, left)

    def is_level_with(self, other: "Phrase") -> bool:
        return abs(self.middle - other.middle) < 0.4 * max(self.size, other.size)

    def part(self, start: int, stop: int | None = None) -> "Phrase":
        return Phrase(self.words[start:stop], self.top, self.bottom, self.style, self.is_whole, self.is_doubtful)


@dataclass(slots=True)
class Page:
    number: int
    phrases: list[Phrase]
    to_picture: Matrix | None = None  # from points to thousandths of the page as it is shown; a DOCX has none
    struck: list[Phrase] = field(default_factory=list)
    is_scan: bool = False

    def mark(self, line: int, phrases: Sequence[Phrase]) -> Mark | None:
        if not (self.to_picture and phrases):
            return None
        a, b, c, d, e, f = self.to_picture
        corners = [(x, y) for each in phrases for x in (each.left, each.right) for y in (each.top, each.bottom)]
        across, down = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
        box = (min(max(round(edge), 0), 1000) for edge in (min(across), min(down), max(across), max(down)))
        return Mark(line, self.number, *box)


@dataclass(slots=True)
class Document:
    pages: list[Page]
    text: str  # in the shape of our own form: a row of a table is a line, with a tab between its cells
    set_aside: list[tuple[str, str]] = field(default_factory=list)  # text that is on no page, and why
    margins: list[str] = field(default_factory=list)  # running heads and feet, which `text` leaves out
    comments: list[str] = field(default_factory=list)
    stamps: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """What is in neither `text` nor `pages`."""
        return [*self.comments, *self.stamps]

    @property
    def is_scan(self) -> bool:
        return any(page.is_scan for page in self.pages)

    def unstruck_text(self) -> str:
        for page in self.pages:
            if page.struck:
                raise struck_out(page.struck[0])
        others = (*self.margins, *self.remarks)
        return self.text + "".join(f"\n{text}\n" for text in others if _could_matter(text))


def _could_matter(text: str) -> bool:
    has_figure = any(each.is_money or each.meaning is not Meaning.UNKNOWN for each in entries_in(_PAGE.sub("", text)))
    return has_figure or bool(currencies_in(text, is_heading=True)) or speaks_of_a_start(text) or _alters(text)


def _alters(text: str) -> bool:
    is_charge = any(may_charge(each.sentence, text) for each in amounts_in(text))
    is_charge = is_charge or any(each.is_money or each.is_quantity for each in strays_in(text)) or bool(claims_in(text))
    return is_charge or is_a_bare_correction(text) or has_stamp(text) or any(changes_in(text)) or any(ends_in(text))


def struck_out(phrase: Phrase) -> Unreadable:
    return Unreadable(f"the document has struck-out text, {quoted(phrase.text)}; delete or restore it")


def spread(text: str, left: float, right: float) -> list[Word]:
    """The words of a text whose own places are not known, evenly across its width."""
    words, at = [], 0
    step = (right - left) / len(" ".join(text.split()))
    for word in text.split():
        words.append(Word(word, left + at * step, left + (at + len(word)) * step))
        at += len(word) + 1
    return words


def in_rows(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """Phrases that are level with each other, from the top down and from the left."""
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda each: each.middle):
        row = rows[-1] if rows else []
        is_stacked = any(phrase.overlap(each.left, each.right) > phrase.size for each in row)
        if row and phrase.is_level_with(min(row, key=lambda each: each.size)) and not is_stacked:
            row.append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda each: each.left) for row in rows]
