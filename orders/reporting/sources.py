"""An order's sources as its page shows them: each file, a form's pages, and a form beside an export."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from orders.models import Check, LaterSource, Original, Revision
from orders.models.comparison import pair_lines
from orders.models.inputs import CheckInputs
from orders.models.standing_sources import all_disagreements, clashes_with, counterpart_of, disagreements, later_sources
from rulebook.engine.facts import Line, Order
from rulebook.engine.rules import Verdict

Source = Revision | LaterSource
KINDS: dict[str, type[Source]] = {"revision": Revision, "later": LaterSource}
_MOST_PAGES, _MOST_CLASHES = 4, 5


@dataclass(frozen=True, slots=True)
class ShownSource:
    source: Source
    role: str
    original: Original | None
    marked_lines: Collection[int]

    @property
    def kind(self) -> str:
        return "revision" if isinstance(self.source, Revision) else "later"

    @property
    def name(self) -> str:
        return PurePath(self.source.source_name).name

    @property
    def pages(self) -> list[tuple[int, list[int]]]:
        """Of a PDF: the pages with marked lines, and those lines. With none, the page where the lines begin."""
        if not (self.original and (self.source.page_marks or self.name.lower().endswith(".pdf"))):
            return []
        marks = self.source.page_marks or ()
        pages: dict[int, list[int]] = {}
        for line, page, *_ in marks:
            if line in self.marked_lines:
                pages.setdefault(page, []).append(line)
        return sorted(pages.items())[:_MOST_PAGES] or [(min((page for _, page, *_ in marks), default=1), [])]


class Cell(NamedTuple):
    text: str
    differs: bool


class ComparedLine(NamedTuple):
    """A source that lacks the line has no cells."""

    form: list[Cell]
    export: list[Cell]


@dataclass(frozen=True, slots=True)
class Sources:
    files: list[ShownSource]
    compared: list[ComparedLine]
    differences: list[str]


def sources_of(revision: Revision, check: Check | None, *, is_current: bool) -> Sources:
    """For a superseded check, the sources as they were then."""
    later = later_sources([revision.order])[revision.order]
    if check and not is_current:
        later = [each for each in later if each.event_seq < check.event_seq]
    digests = [revision.source_digest, *(each.source_digest for each in later)]
    originals = Original.objects.in_bulk(digests, field_name="digest")
    cited = set(check.lines.exclude(verdict=Verdict.TIES).values_list("line__number", flat=True)) if check else set()

    def shown(source: Source, role: str, lines: Collection[int] = ()) -> ShownSource:
        return ShownSource(source, role, originals.get(source.source_digest), lines)

    clashes = [shown(each, "other content under this number") for each in clashes_with(revision, later)[:_MOST_CLASHES]]
    if not (counterpart := counterpart_of(revision, later)):
        return Sources([shown(revision, "", cited), *clashes], [], [])
    ours, theirs = revision.as_facts(), counterpart.as_facts()
    form, export = (ours, theirs) if revision.is_form else (theirs, ours)
    pairs = pair_lines(form, export)
    differing = {pair.form.number for pair in pairs if pair.form and not pair.agrees}
    if revision.is_form:
        files = [shown(revision, "the form, which is checked", cited | differing), shown(counterpart, "the export")]
    else:
        differing |= {pair.form.number for pair in pairs if pair.form and pair.export and pair.export.number in cited}
        files = [shown(revision, "the export, which is checked"), shown(counterpart, "the form", differing)]
    compared = [
        ComparedLine(list(_cells(one, form, differs)), list(_cells(other, export, differs)))
        for one, other, differs in pairs
    ]
    inputs = CheckInputs.of(check) if check and is_current else None
    found = all_disagreements(inputs, counterpart) if inputs else list(disagreements(ours, counterpart))
    return Sources([*files, *clashes], compared, found)


def _cells(line: Line | None, order: Order, differs: Collection[str]) -> Iterator[Cell]:
    if line is None:
        return
    price = f"{line.prorated_unit_price:,f} prorated" if line.unit_price is None else f"{line.unit_price:,f}"
    if line.unit_price is not None and line.price_period_months:
        price += f" per {line.price_period_months} mo."
    yield Cell(line.sku, False)
    yield Cell(f"{line.quantity:,f}", "quantity" in differs)
    yield Cell(price, "unit price" in differs)
    yield Cell(str(line.service_start or ""), "start" in differs)
    yield Cell(str(line.coterm_end or ""), "end" in differs)
    amount = f"{line.extended:,f} {line.currency or order.printed.currency}"
    yield Cell(amount.strip(), "amount" in differs or "currency" in differs)
