"""Held and corrected narratives, sorted into shapes and ranked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evaluations.models import PromotedExemplar
from evaluations.narratives.rows import UNCLEAR
from evaluations.teaching.deriving import marked_phrase
from evaluations.teaching.exemplars import Point
from evaluations.teaching.shapes import DESCRIPTIONS, UNCATEGORIZED, shape_of
from evaluations.teaching.splits import training_rows
from orders.models import Correction, Line, LineCheck, OrderState
from orders.reading.base import Narrative
from orders.reading.recognizers.words import occurrences, words_of
from rulebook.engine.readings import Doubt

RECENT = 2000  # held lines, and corrections, that a report covers


class Sighting(NamedTuple):
    """One point of one line."""

    narrative: Narrative
    point: Point
    where: str  # an order's number, or a training row's id
    doubt: Doubt | None = None
    correction_id: int | None = None
    correction: Correction | None = None


@dataclass(frozen=True, slots=True)
class Ranked:
    shape: str
    sightings: list[Sighting]

    @property
    def description(self) -> str:
        return DESCRIPTIONS.get(self.shape, "Named by this desk.")

    @property
    def corrected(self) -> int:
        return sum(each.correction_id is not None for each in self.sightings)

    @property
    def held(self) -> int:
        return len(self.sightings) - self.corrected


def narrative_on(line: Line) -> Narrative:
    item, order_date = line.item or line.sku, line.revision.order_date
    return Narrative(
        text=line.narrative, item=item, order_date=order_date, service_start=line.service_start or order_date
    )


def desk_holds() -> list[Ranked]:
    """A shape that the desk has named takes every narrative that holds the words of one of its exemplars."""
    exemplars = [each.exemplar for each in PromotedExemplar.current()]
    named = {(each.point, phrase): each.shape for each in exemplars if (phrase := marked_phrase(each))}
    return _ranked([*_corrected(), *_held()], named)


def training_holds() -> list[Ranked]:
    """The training rows that are labelled unclear, which any reader should hold."""
    rows = training_rows()
    kinds = [Sighting(row.narrative, Point.KIND, row.id, Doubt.VAGUE) for row in rows if row.kind == UNCLEAR]
    return _ranked([*kinds, *(Sighting(row.narrative, Point.START, row.id) for row in rows if row.start is None)], {})


def _ranked(sightings: Iterable[Sighting], named: dict[tuple[Point, tuple[str, ...]], str]) -> list[Ranked]:
    by_shape = defaultdict(list)
    for each in sightings:
        words = words_of(each.narrative.text)
        own = (
            shape for (point, phrase), shape in named.items() if point is each.point and any(occurrences(phrase, words))
        )
        by_shape[next(own, None) or shape_of(each.narrative, each.point, each.doubt)].append(each)
    order = sorted(by_shape, key=lambda shape: (shape == UNCATEGORIZED, -len(by_shape[shape]), shape))
    return [Ranked(shape, by_shape[shape]) for shape in order]


def _held() -> Iterator[Sighting]:
    current = OrderState.objects.filter(held=True).values("current_check")
    checks = LineCheck.objects.filter(order_check__in=current, verdict=None, notes_json__regex="held-(kind|start)")
    checks = checks.exclude(line__narrative="").select_related("line__revision").defer("line__revision__source_text")
    for check in checks.order_by("-id")[:RECENT]:
        codes, reading = {note.code for note in check.notes}, check.narrative_reading
        for point, said in ((Point.KIND, reading.kind), (Point.START, reading.start)):
            if f"held-{point}" in codes:
                yield Sighting(narrative_on(check.line), point, check.line.revision.order, said.doubt)


def _corrected() -> Iterator[Sighting]:
    corrections = Correction.objects.exclude(line__narrative="").select_related("line__revision")
    seen = set()
    for each in corrections.defer("line__revision__source_text").order_by("-id")[:RECENT]:
        for point, value in ((Point.KIND, each.kind), (Point.START, each.effective_start)):
            if value and (each.line_id, point) not in seen:
                seen.add((each.line_id, point))
                yield Sighting(narrative_on(each.line), point, each.line.revision.order, None, each.id, each)
