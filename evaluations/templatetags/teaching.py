from typing import Any

from django import template

from evaluations.models import PromotedExemplar
from evaluations.teaching.exemplars import Point
from evaluations.teaching.promoting import standing_points
from orders.models import Correction

register = template.Library()


@register.inclusion_tag("admin/evaluations/teaching/promotion.html", takes_context=True)
def promotion(context: template.Context, correction: Correction, only: Point | None = None) -> dict[str, Any]:
    """Marks a correction as superseded or promoted, and offers to promote what is neither."""
    points = [each for each in standing_points(correction) if only in (None, each)]
    promoted = PromotedExemplar.current().filter(correction=correction, point__in=points)
    shapes = dict(promoted.values_list("point", "shape"))
    return {
        "correction": correction,
        "superseded": not points,
        "shapes": sorted(set(shapes.values())),
        "again": len(shapes) == len(points),
        "perms": context["perms"],
    }
