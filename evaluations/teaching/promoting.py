"""A reviewer's correction becomes an exemplar. That alone changes no reading."""

from pydantic import ValidationError

from evaluations.models import PromotedExemplar
from evaluations.teaching.deriving import marked_phrase, meaning_of
from evaluations.teaching.exemplars import HOLD, Exemplar, Origin, Point, Provenance, worded
from evaluations.teaching.holds import narrative_on
from evaluations.teaching.lint import sameness
from evaluations.teaching.shapes import UNCATEGORIZED
from evaluations.teaching.splits import is_held_out
from orders.models import Correction
from orders.review.errors import Refused
from rulebook.trail.actions import EXEMPLAR_PROMOTED
from rulebook.trail.chain import record, writing


def promote(
    correction: Correction, *, point: Point, shape: str, words: str, actor: str, hold: bool = False
) -> PromotedExemplar:
    """Promoting the same point of a line again replaces the earlier exemplar. Raises Refused.

    A wording that sellers repeat counts once for each line, so long as it always teaches the same.
    """
    exemplar = _exemplar(correction, point, shape, words, actor, hold)
    if meaning_of(exemplar) is None:
        raise Refused(
            "The corrected start is neither a date in the narrative nor the order date, so it teaches nothing."
        )
    if not marked_phrase(exemplar):
        raise Refused("Mark the words that carry the meaning, not only a date or filler.")
    if is_held_out(exemplar.statement):
        raise Refused("This narrative is in the test split, which nothing may be taught from.")
    with writing():
        current = list(PromotedExemplar.current().filter(point=point))
        if point not in standing_points(correction):
            raise Refused(f"The line's {point} was corrected again. Promote the latest correction.")
        for other in current:
            same_text = sameness(other.exemplar.statement) == sameness(exemplar.statement)
            if not same_text or other.correction.line_id == correction.line_id:
                continue
            if other.shape != shape:
                raise Refused(f"The same narrative is already an exemplar of {other.shape}. Choose that shape.")
            if meaning_of(other.exemplar) != meaning_of(exemplar):
                raise Refused(f"The same narrative is already an exemplar that teaches {other.exemplar.expected}.")
        row = PromotedExemplar(correction=correction, point=point, shape=shape, row_json=exemplar.as_line())
        data = {"order": correction.line.revision.order, "line": correction.line.number, "expected": exemplar.expected}
        record(EXEMPLAR_PROMOTED, actor=actor, subject=f"shape:{shape}", data=data, rows=[row])
    return row


def standing_points(correction: Correction) -> list[Point]:
    """The points that it set, and that no later correction of its line has set again."""
    later = list(correction.line.corrections.filter(id__gt=correction.id))
    columns = {Point.KIND: "kind", Point.START: "effective_start"}
    return [
        point
        for point, column in columns.items()
        if getattr(correction, column) and not any(getattr(each, column) for each in later)
    ]


def _exemplar(correction: Correction, point: Point, shape: str, words: str, actor: str, hold: bool) -> Exemplar:
    corrected = correction.kind if point is Point.KIND else correction.effective_start
    if corrected is None:
        raise Refused(f"This correction did not set the {point}.")
    if shape == UNCATEGORIZED:
        raise Refused("Give the shape a name of its own.")
    narrative = narrative_on(correction.line)
    try:
        return Exemplar(
            id=f"correction-{correction.id:06}-{point}",
            shape=shape,
            statement=narrative.text,
            point=point,
            expected=HOLD if hold else str(corrected),
            words=words,
            item=narrative.item,
            order_date=narrative.order_date,
            service_start=narrative.service_start,
            provenance=Provenance(source=Origin.CORRECTION, author=actor, cites=str(correction.id)),
        )
    except ValidationError as error:
        raise Refused(f"This cannot be an exemplar: {worded(error)}.") from None
