"""A check laid out for a person, within the cap: recorded inputs, day counts and gaps, and nothing derived."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.utils.safestring import SafeString

from orders.models import Check, Correction, LineCheck
from orders.reporting.marking import locate, marked
from orders.reporting.timeline import timeline
from rulebook.engine import FIRST_VERSION
from rulebook.engine.agreement import Agreement, agreement_for
from rulebook.engine.conventions import CONVENTIONS, Span, describe_span
from rulebook.engine.facts import Kind, Order, Price
from rulebook.engine.findings import LineFinding, OrderFinding
from rulebook.engine.money import display_amount
from rulebook.engine.notes import READING_HOLDS
from rulebook.engine.readings import KindStatement, Source, Stance, StartStatement
from rulebook.engine.rules import AT_ISSUE_IN_FULL, FAILURES, Verdict
from rulebook.engine.v2.explaining import Explanation, explain_lines

RULE_LABELS = {verdict: failure.rule for verdict, failure in FAILURES.items()}
VERDICT_NAMES = {verdict: failure.name for verdict, failure in FAILURES.items()}
_SOURCES = {
    Source.CORRECTION: "a reviewer's correction",
    Source.RECORD: "the vendor's record",
    Source.NARRATIVE: "the narrative",
    Source.COLUMN: "the column",
}


class Point(NamedTuple):
    """One of a line's two readings."""

    label: str
    value: Kind | date | None
    source: str
    in_doubt: bool
    said: KindStatement | StartStatement
    quote: str  # blank unless it is really in the narrative or the order's notes


@dataclass
class LineWorkings:
    stored: LineCheck
    found: LineFinding
    agreement: Agreement
    order_date: date
    corrections: list[Correction]
    explanation: Explanation | None = None  # None under the first rulebook, which `basis` and `span` explain
    order_notes: str = ""

    @property
    def tone(self) -> str:
        return "warn" if self.found.held else "bad" if self.found.fails else "good"

    @property
    def has_kind(self) -> bool:
        return self.explanation is None or self.explanation.has_kind or self.found.held

    @property
    def summary(self) -> str:
        """Such as "expansion from 2026-03-01"."""
        what = self.found.kind if self.explanation is None or self.explanation.has_kind else self.explanation.shape
        is_dated = self.found.effective_start and (self.explanation is None or self.explanation.is_dated)
        return f"{what or ''} from {self.found.effective_start}".strip() if is_dated else what or ""

    @property
    def rule(self) -> str:
        return RULE_LABELS.get(self.found.verdict, "") if self.found.verdict else ""

    @property
    def gap(self) -> str:
        at_issue = self.found.at_issue
        if at_issue is None or not self.found.fails:
            return ""
        sense = "overcharged" if at_issue > 0 else "undercharged" if at_issue else "gap"
        sense = "in full" if self.found.verdict in AT_ISSUE_IN_FULL else sense
        return f"{display_amount(at_issue, self.agreement.currency)} {sense}"

    @cached_property
    def points(self) -> tuple[Point, Point]:
        reading, found = self.stored.narrative_reading, self.found
        return (
            self._point("Kind", found.kind, found.kind_source, reading.kind),
            self._point("Effective start", found.effective_start, found.start_source, reading.start),
        )

    @property
    def points_shown(self) -> list[Point]:
        """Without those that have no bearing on a line of this shape, unless someone spoke to them."""
        kind, start = self.points
        has_kind = self.has_kind or kind.said.stance is not Stance.SILENT
        return [kind] * has_kind + [start] * (self.found.effective_start is not None)

    def _point(
        self, label: str, value: Kind | date | None, source: Source, said: KindStatement | StartStatement
    ) -> Point:
        in_doubt = value is None or (source is Source.NARRATIVE and said.stance is Stance.DOUBTFUL)
        is_quoted = locate(said.quote, self.found.line.narrative) or locate(said.quote, self.order_notes)
        quote = said.quote if is_quoted else ""
        return Point(label, value, _SOURCES[source], in_doubt, said, quote)

    @property
    def narrative(self) -> SafeString:
        return marked(self.found.line.narrative, [point.quote for point in self.points])

    @property
    def reading_holds(self) -> set[str]:
        return {note.code for note in self.found.notes} & READING_HOLDS

    @property
    def suggested(self) -> dict[str, str]:
        """What to prefill in a correction: the reader's suggestion on each point that holds the line."""
        reading = self.stored.narrative_reading
        return self._where_held(kind=reading.kind.value, start=reading.start.value)

    @property
    def as_printed(self) -> dict[str, str]:
        return self._where_held(kind=self.found.line.coded_kind, start=self.found.line.service_start)

    def _where_held(self, **values: Kind | date | None) -> dict[str, str]:
        return {name: str(value) for name, value in values.items() if value and f"held-{name}" in self.reading_holds}

    @property
    def price(self) -> Price | None:
        return self.agreement.schedule.price_of(self.found.line.sku) if self.agreement.schedule else None

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What the line was judged on, and which record each part came from."""
        if self.explanation:
            return self.explanation.facts
        return [(label, words) for label, words in (("Basis", self.basis), ("Runs for", self.span)) if words]

    @property
    def basis(self) -> str:
        price, schedule = self.price, self.agreement.schedule
        if price is None or schedule is None or "held-kind" in self.reading_holds:
            return ""
        if self.found.kind is Kind.EXPANSION and price.protected_price is not None:
            return f"the protected price, {price.protected_price:,f}"
        if self.found.kind is Kind.NEW_PRODUCT and price.list_price is not None and schedule.discount_pct is not None:
            return f"the list price, {price.list_price:,f}, less {schedule.discount_pct.normalize():f}%"
        return ""

    @property
    def span(self) -> str:
        term, start = self.agreement.term, self.found.effective_start
        if self.found.held or term is None or start is None or not term.covers(start):
            return ""
        return describe_span(self.agreement.convention, Span(start, term.end, term.start))

    @property
    def timeline(self) -> SafeString:
        is_dated = self.explanation is None or self.explanation.is_dated
        return timeline(self.found, self.agreement.term, self.order_date) if is_dated else SafeString()

    @property
    def why(self) -> str:
        """The broken rule, with this line's own figures."""
        if self.explanation:
            return self.explanation.why
        line, term, start = self.found.line, self.agreement.term, self.found.effective_start
        match self.found.verdict:
            case Verdict.TERM_NOT_COTERMINOUS if term:
                return f"The line ends on {line.coterm_end}, but the term ends on {term.end}."
            case Verdict.ADDON_OUTSIDE_TERM:
                return f"The add-on starts on {start}, which is not inside the term, {term}."
            case Verdict.UNIT_PRICE_NOT_CONTRACTED:
                kind = "An expansion" if self.found.kind is Kind.EXPANSION else "A new product"
                return f"{kind} takes {self.basis}. The line has {line.unit_price:,f}."
            case Verdict.PRORATION_MISCOMPUTED:
                printed = f"amount, {line.extended:,f}" if line.factor is None else f"factor, {line.factor:f}"
                return (
                    f"From {start} the add-on runs for {self.span}. "
                    f"The printed {printed}, is not what {self.agreement.convention} gives."
                )
            case Verdict.EXTENDED_AMOUNT_WRONG:
                figures = f"{line.quantity:,f} × {line.unit_price:,f} × {line.factor}"
                return f"The line's own figures, {figures}, do not come to its {line.extended:,f}."
        return ""


def explanations(check: Check, order: Order, lines: Sequence[LineCheck]) -> Sequence[Explanation | None]:
    if check.rulebook_version == FIRST_VERSION:
        return [None] * len(lines)
    readings, corrections = [each.narrative_reading for each in lines], [each.correction for each in lines]
    return explain_lines(order, check.stored_record, readings, corrections)


class Workings:
    def __init__(self, check: Check) -> None:
        stored = list(check.lines.select_related("line"))
        order = check.revision.as_facts([each.line for each in stored])
        self.check, self.record = check, check.stored_record
        self.agreement = agreement_for(order, self.record)
        corrections = defaultdict(list)
        for correction in Correction.objects.filter(line__revision=check.revision_id, event_seq__lt=check.event_seq):
            corrections[correction.line_id].append(correction)
        self.lines = [
            LineWorkings(
                each,
                each.as_finding(),
                self.agreement,
                order.order_date,
                corrections[each.line_id],
                why,
                order.sales_notes,
            )
            for each, why in zip(stored, explanations(check, order, stored), strict=True)
        ]
        self.finding = OrderFinding(order.number, check.currency, tuple(each.found for each in self.lines), check.notes)

    @property
    def questioned(self) -> list[LineWorkings]:
        return [line for line in self.lines if line.found.verdict is not Verdict.TIES]

    @property
    def questioned_first(self) -> list[LineWorkings]:
        return sorted(self.lines, key=lambda line: line.found.verdict is Verdict.TIES)

    @cached_property
    def first_to_correct(self) -> LineWorkings:
        return next((line for line in self.lines if line.reading_holds), self.questioned_first[0])

    @property
    def convention(self) -> str:
        known = CONVENTIONS.get(self.agreement.convention)
        return known.description if known else "not known"

    @property
    def totals(self) -> list[tuple[str, str]]:
        check = self.check
        parts = {"Overcharged": check.overcharged, "Undercharged": check.undercharged, "In full": check.in_full}
        return [(label, display_amount(amount, check.currency)) for label, amount in parts.items() if amount]

    @property
    def source(self) -> SafeString:
        return marked(self.check.revision.source_text, [line.found.line.citation for line in self.questioned])
