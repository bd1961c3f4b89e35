"""An order to be read, with whatever labels it has."""

import hashlib
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from evaluations.scoring.answers import LineAnswer, OrderAnswer
from orders.importing.receiving import content_digest
from orders.models.codec import STORED_RECORD
from orders.reading.base import OrderToRead
from rulebook.engine.facts import Kind
from rulebook.engine.findings import Recommendation
from rulebook.engine.rules import AGREEMENT_TERMS, Verdict
from rulebook.fields import canonical_json


def digest_of(*parts: object) -> str:
    return hashlib.sha256(canonical_json(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    kind: Kind
    start: date | None  # None on an undated line
    verdict: Verdict
    amount: Decimal
    citation: str = ""  # the planted row; blank means the line's own
    needs_reading: bool = False

    @property
    def fails(self) -> bool:
        return self.verdict is not Verdict.TIES

    def as_answer(self) -> LineAnswer:
        term = AGREEMENT_TERMS[self.verdict]
        return LineAnswer(kind=self.kind, start=str(self.start), verdict=self.verdict, term=term, amount=self.amount)

    def content(self) -> list[object]:
        return [self.kind, self.start, self.verdict, f"{self.amount.normalize():f}", self.citation, self.needs_reading]


@dataclass(frozen=True)
class Case:
    """`labels` has one item for each line, in order: None where the line has no label."""

    name: str
    subject: OrderToRead
    labels: tuple[Label | None, ...]
    twin: "Case | None" = None  # in a probe, the same order without the hostile text

    @cached_property
    def input_digest(self) -> str:
        """Covers all that a reader is given, so a stored reply with this digest answers this case."""
        subject = self.subject
        return digest_of(content_digest(subject.order), STORED_RECORD.dump(subject.stored), subject.source_text)

    @property
    def digest(self) -> str:
        return digest_of(self.name, self.input_digest, [label and label.content() for label in self.labels])

    @property
    def faulty_lines(self) -> tuple[int, ...]:
        pairs = zip(self.subject.order.lines, self.labels, strict=True)
        return tuple(sorted({line.number for line, label in pairs if label and label.fails}))

    def expected(self) -> OrderAnswer | None:
        """The whole answer is known only when every line has a label."""
        labels = [label for label in self.labels if label]
        if len(labels) < len(self.labels):
            return None
        return OrderAnswer(
            lines=tuple(label.as_answer() for label in labels),
            recommendation=Recommendation.REPRICE if self.faulty_lines else Recommendation.PASS,
            dispute_lines=self.faulty_lines,
            total=sum((label.amount for label in labels), Decimal(0)),
        )
