"""The cases behind one of a run's figures, each with the lines that were misread, its order and its calls."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.urls import reverse

from evaluations.board.links import call_link
from evaluations.board.watching import run_url
from evaluations.models import Run, RunCase, View
from evaluations.runs.probe import order_behind
from evaluations.scoring.figures import CAP_FIGURES, FIGURES, Figure
from orders.models import OrderState

_LINE_MARKS = {"orders_held": "lines_held", "orders_failed": "lines_failed"}


class CaseRow(NamedTuple):
    case: RunCase
    missed: bool
    lines: Sequence[RunCase]  # of an order: the lines that account for its mark
    order_url: str  # the stored order of that number, or else all its lines in this run
    calls: Sequence[str]


def cases_page(run: Run, query: Mapping[str, Any], size: int) -> dict[str, Any]:
    """The cases that count against `figure`; with `all`, every one that it counts; with `order`, that order's."""
    figure, order = FIGURES.get(query.get("figure", "")), query.get("order", "").replace("\0", "")
    view = View.AS_ANSWERED if query.get("view") == View.AS_ANSWERED else View.RECHECKED
    in_view, show_all = run.cases.filter(view=view).order_by("id"), bool(query.get("all"))
    if figure:
        cases = in_view.filter(marks__contains=f'"{figure.key}":{"" if show_all else json.dumps(figure.is_fault)}')
    elif order:
        cases = in_view.filter(order=order)
    else:
        return {}
    page = Paginator(cases, size).get_page(query.get("page"))
    rows = _rows(run, list(page), figure, in_view)
    asked = {"figure": figure, "order": order, "view": view, "show_all": show_all}
    return asked | {"of_the_cap": figure in CAP_FIGURES, "page": page, "cases": rows}


def _rows(run: Run, cases: Sequence[RunCase], figure: Figure | None, in_view: QuerySet[RunCase]) -> list[CaseRow]:
    behind = defaultdict(list)
    if figure and figure not in CAP_FIGURES:
        mark = FIGURES[_LINE_MARKS.get(figure.key, "lines_right")]
        for line in in_view.filter(order__in=[each.order for each in cases if each.line is None], line__isnull=False):
            if mark.key in line.marks and mark.is_miss(line.marks[mark.key]):
                behind[line.order].append(line)
    numbers = {each.order: order_behind(each.order) if run.block == Run.Block.PROBE else each.order for each in cases}
    states = dict(OrderState.objects.filter(number__in=numbers.values()).values_list("number", "id"))

    def row(case: RunCase) -> CaseRow:
        missed = figure.is_miss(case.marks[figure.key]) if figure else False
        state = states.get(numbers[case.order])
        url = reverse("admin:orders_orderstate_change", args=[state]) if state else run_url(run, order=case.order)
        return CaseRow(case, missed, behind[case.order], url, [call_link(each) for each in case.calls or ()])

    return [row(each) for each in cases]
