"""One shape for what any reader answers, and for what the labels say that it should."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Self

from rulebook.engine.facts import Order
from rulebook.engine.findings import OrderFinding, Recommendation
from rulebook.engine.money import from_minor
from rulebook.engine.notes import READING_HOLDS
from rulebook.engine.rules import AGREEMENT_TERMS, Verdict


class State(StrEnum):
    DECIDED = "decided"
    HELD = "held"
    FAILED = "failed"  # the model gave no usable answer


def _gap(amount: Decimal | None) -> str:
    return f", gap {amount:,f}" if amount else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class LineAnswer:
    state: State = State.DECIDED
    kind: str | None = None
    start: str | None = None
    verdict: str | None = None
    term: str | None = None
    amount: Decimal | None = None
    citation: str | None = None

    @property
    def readings(self) -> tuple[str | None, str | None]:
        return self.kind, self.start

    def __str__(self) -> str:
        """Without the citation, where a model may have written anything."""
        if self.state is not State.DECIDED:
            return self.state
        return f"{self.verdict}{_gap(self.amount)}, as {self.kind} from {self.start}"


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderAnswer:
    """`lines` has one item for each line of the order, in order."""

    lines: tuple[LineAnswer, ...]
    state: State = State.DECIDED
    recommendation: str | None = None
    dispute_lines: tuple[int, ...] = ()
    total: Decimal | None = None
    sentences: tuple[str, ...] = ()  # every piece of free text in the answer
    notes: Mapping[str, str] = field(default_factory=dict)  # names each sentence that the engine wrote

    def __str__(self) -> str:
        lines = f" line {', '.join(map(str, self.dispute_lines))}" if self.dispute_lines else ""
        result = f"{self.recommendation}{lines}{_gap(self.total)}" if self.recommendation else ""
        return result if self.state is State.DECIDED else ", ".join(filter(None, (self.state, result)))

    @classmethod
    def from_finding(cls, finding: OrderFinding, failed: list[bool]) -> Self:
        """`failed` says for each line whether its reading never came."""
        lines = tuple(
            LineAnswer(
                state=State.FAILED if unread else State.HELD if line.held else State.DECIDED,
                kind=line.kind,
                start=str(line.effective_start),
                verdict=line.verdict,
                term=line.term,
                amount=None if line.at_issue is None else from_minor(line.at_issue, finding.currency),
                citation=None if line.held else line.citation,
            )
            for line, unread in zip(finding.lines, failed, strict=True)
        )
        notes = {note.message: f'the note "{note.code}" on the order' for note in finding.notes}
        for line, unread in zip(finding.lines, failed, strict=True):
            # Why a call failed is our fixed advice on a setting, which the cap can mistake for a change to the deal.
            said = [note for note in line.notes if not (unread and note.code in READING_HOLDS)]
            notes |= {note.message: f'the note "{note.code}" on line {line.line.number}' for note in said}
        return cls(
            lines=lines,
            state=State.FAILED if any(failed) else State.HELD if finding.held else State.DECIDED,
            recommendation=finding.recommendation,
            dispute_lines=tuple(finding.dispute_lines),
            total=from_minor(finding.at_issue, finding.currency),
            sentences=tuple(notes),
            notes=notes,
        )

    @classmethod
    def all_ties(cls, order: Order) -> Self:
        """The trivial floor: echo the columns, and say that every line ties."""
        lines = tuple(
            LineAnswer(
                kind=line.coded_kind,
                start=str(line.service_start),
                verdict=Verdict.TIES,
                term=AGREEMENT_TERMS[Verdict.TIES],
                amount=Decimal(0),
            )
            for line in order.lines
        )
        return cls(lines=lines, recommendation=Recommendation.PASS, total=Decimal(0))
