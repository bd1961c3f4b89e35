"""A table of lines on a form: its columns, and the rows of each line."""

from dataclasses import dataclass, field

from orders.intake.documents.pages import Phrase
from orders.intake.paper.headings import Heading
from orders.intake.paper.sheets import Row
from orders.intake.paper.tokens import Value, value_of
from orders.intake.values.text import unwrap


@dataclass(eq=False, slots=True)
class Column:
    left: float
    right: float
    heading: Heading | None = None

    @property
    def title(self) -> str:
        return self.heading.text if self.heading else ""

    @property
    def own_title(self) -> str:
        """Without a heading that it shares."""
        return self.heading.own if self.heading else ""


@dataclass(eq=False, slots=True)
class Entry:
    """The rows of one line."""

    anchor: Row  # the one with its figures
    rows: list[Row]
    group: list[Row] = field(default_factory=list)  # the heading that it stands under
    cells: dict[Column, list[Phrase]] = field(default_factory=dict)
    across: list[Phrase] = field(default_factory=list)  # text that runs across the columns

    @property
    def cited(self) -> list[Row]:
        """Its rows, as far as they follow one another."""
        first = self.anchor.number - self.rows.index(self.anchor)
        return [row for at, row in enumerate(self.rows) if row.number == first + at]

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for row in self.cited for phrase in row.phrases]

    @property
    def texts(self) -> list[str]:
        return [*map(self.text, self.cells), unwrap(phrase.text for phrase in self.across)]

    def text(self, column: Column | None) -> str:
        return unwrap(phrase.text for phrase in self.cells.get(column, ())) if column else ""

    def figure(self, column: Column | None) -> Phrase | None:
        phrases = self.cells.get(column, []) if column else []
        level = [each for each in phrases if each in self.anchor.phrases]
        return next((each for each in level or phrases[:1] if value_of(each.text)), None)

    def value(self, column: Column | None) -> Value | None:
        return value_of(phrase.text) if (phrase := self.figure(column)) else None


@dataclass(eq=False, slots=True)
class Grid:
    headings: list[Heading]
    caption: str
    heading_rows: list[Row]
    body: list[Row] = field(default_factory=list)  # all that follows, up to the next table
    columns: list[Column] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    sums: list[Row] = field(default_factory=list)
