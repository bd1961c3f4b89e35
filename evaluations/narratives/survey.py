"""What a reader makes of a desk's own orders, with no labels: where it overrules or holds, and on which words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from orders.reading.base import OrderToRead, Reader
from rulebook.engine.facts import Order
from rulebook.engine.findings import LineFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import NarrativeReading, Source, Statement
from rulebook.lookup import stored_records


class Effect(StrEnum):
    TYPE_OVERRULED = "type_overruled"
    START_MOVED = "start_moved"
    HELD_ON_KIND = "held_on_kind"
    HELD_ON_START = "held_on_start"


@dataclass(slots=True)
class Survey:
    lines: int = 0
    with_text: int = 0
    affected: int = 0
    held_otherwise: int = 0
    words: dict[Effect, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    first_seen: dict[tuple[Effect, str], str] = field(default_factory=dict)

    def add(self, orders: Sequence[Order], reader: Reader) -> None:
        """Reads them against the stored records, as a check would, and stores no check."""
        subjects = [OrderToRead(*pair) for pair in zip(orders, stored_records(orders), strict=True)]
        for subject, readings in zip(subjects, reader.read_orders(subjects), strict=True):
            order = subject.order
            finding = judge_order(order, subject.stored, readings)
            for found, reading in zip(finding.lines, readings, strict=True):
                effects = dict(_effects(found, reading))
                self.lines += 1
                self.with_text += bool(found.line.narrative.strip() or order.sales_notes.strip())
                self.affected += bool(effects)
                self.held_otherwise += not effects and (found.held or any(each.holds for each in finding.notes))
                for effect, said in effects.items():
                    words = said.quote or found.line.narrative or order.sales_notes
                    self.words[effect][words] += 1
                    self.first_seen.setdefault((effect, words), f"{order.number} line {found.line.number}")

    def as_json(self, top: int) -> dict[str, Any]:
        effects = {
            effect: {
                "lines": self.words[effect].total(),
                "words": [
                    {"words": words, "lines": count, "first": self.first_seen[effect, words]}
                    for words, count in self.words[effect].most_common(top)
                ],
            }
            for effect in Effect
        }
        counts = {"lines": self.lines, "with_text": self.with_text, "affected": self.affected}
        return counts | {"held_otherwise": self.held_otherwise, "effects": effects}


def _effects(found: LineFinding, reading: NarrativeReading) -> Iterator[tuple[Effect, Statement]]:
    line, codes = found.line, {note.code for note in found.notes}
    # With no term or price to judge by, nothing shows that a doubt is immaterial.
    is_unjudged = found.held and codes.isdisjoint(("held-kind", "held-start"))
    if ("held-kind" in codes or is_unjudged) and reading.kind.doubt:
        yield Effect.HELD_ON_KIND, reading.kind
    elif found.kind_source is Source.NARRATIVE and line.coded_kind and found.kind is line.coded_kind.other:
        yield Effect.TYPE_OVERRULED, reading.kind
    if ("held-start" in codes or is_unjudged) and reading.start.doubt:
        yield Effect.HELD_ON_START, reading.start
    elif found.start_source is Source.NARRATIVE and found.effective_start != line.service_start:
        yield Effect.START_MOVED, reading.start
