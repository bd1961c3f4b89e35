"""What comes out of a check. Amounts are whole minor units, and only ever gaps."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rulebook.engine.facts import Kind, Line
from rulebook.engine.notes import Note
from rulebook.engine.readings import Source
from rulebook.engine.rules import AGREEMENT_TERMS, AT_ISSUE_IN_FULL, Verdict


class Recommendation(StrEnum):
    PASS = "PASS"
    REPRICE = "REPRICE"


@dataclass(frozen=True, slots=True)
class LineFinding:
    """A held line has no verdict and no amount; its reason is among the notes."""

    line: Line
    kind: Kind | None
    kind_source: Source
    effective_start: date | None  # None on an undated line
    start_source: Source
    verdict: Verdict | None
    at_issue: int | None
    notes: tuple[Note, ...]

    @property
    def held(self) -> bool:
        return self.verdict is None

    @property
    def fails(self) -> bool:
        return self.verdict not in (None, Verdict.TIES)

    @property
    def term(self) -> str | None:
        return None if self.verdict is None else AGREEMENT_TERMS[self.verdict]

    @property
    def citation(self) -> str | None:
        return None if self.verdict is Verdict.TIES else self.line.citation


@dataclass(frozen=True, slots=True)
class OrderFinding:
    number: str
    currency: str
    lines: tuple[LineFinding, ...]
    notes: tuple[Note, ...]

    @property
    def held(self) -> bool:
        return any(line.held for line in self.lines) or any(note.holds for note in self.notes)

    @property
    def recommendation(self) -> Recommendation | None:
        """C-9. A held order is never PASS."""
        if any(line.fails for line in self.lines):
            return Recommendation.REPRICE
        return None if self.held else Recommendation.PASS

    @property
    def dispute_lines(self) -> list[int]:
        return sorted({each.line.number for each in self.lines if each.fails})

    @property
    def at_issue(self) -> int:
        return sum(line.at_issue or 0 for line in self.lines)

    @property
    def in_full(self) -> int:
        return sum(line.at_issue or 0 for line in self.lines if line.verdict in AT_ISSUE_IN_FULL)

    @property
    def overcharged(self) -> int:
        return sum(gap for gap in self._gaps() if gap > 0)

    @property
    def undercharged(self) -> int:
        """Zero or negative."""
        return sum(gap for gap in self._gaps() if gap < 0)

    def _gaps(self) -> list[int]:
        return [line.at_issue for line in self.lines if line.at_issue and line.verdict not in AT_ISSUE_IN_FULL]
