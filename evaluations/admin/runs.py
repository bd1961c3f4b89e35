import json
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed

from evaluations.board.watching import breaches_of
from evaluations.models import Run, View
from evaluations.runs.baselines import baselines_for
from evaluations.runs.reporting import labels_notice, sections_of, usage_sentence
from evaluations.scoring.figures import FIGURES
from rulebook.admin.base import ReadOnlyAdmin, render_page

CASES_ON_A_PAGE = 100


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "recorded_at", "block", "reader", "corpus", "orders", "finished")
    list_filter = ("block", "reader")
    list_select_related = ("result",)
    ordering = ("-id",)

    @admin.display(boolean=True)
    def finished(self, run: Run) -> bool:
        return hasattr(run, "result")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        run = self.get_object(request, object_id)
        if run is None:
            raise Http404("There is no such run.")
        context = {"run": run, **_cases(run, request)}
        if result := getattr(run, "result", None):
            context |= {
                "sections": sections_of(result),
                "has_as_answered": View.AS_ANSWERED in result.figures,
                "has_floor": View.FLOOR in result.figures,
                "breaches": list(breaches_of(result, baselines_for([result])[run.id])),
                "labels_notice": labels_notice(result),
                "usage": result.usage and usage_sentence(result.usage),
            }
        return render_page(
            request, "admin/evaluations/run.html", f"Run {run.id}: {run.reader} on {run.corpus}", **context
        )


def _cases(run: Run, request: HttpRequest) -> dict[str, Any]:
    """The cases that count against the chosen figure, or with `all`, every one in its denominator."""
    figure = FIGURES.get(request.GET.get("figure", ""))
    if figure is None:
        return {}
    view = View.AS_ANSWERED if request.GET.get("view") == View.AS_ANSWERED else View.RECHECKED
    show_all = bool(request.GET.get("all"))
    mark = f'"{figure.key}":{"" if show_all else json.dumps(figure.is_fault)}'
    cases = run.cases.filter(view=view, marks__contains=mark).order_by("id")
    page = Paginator(cases, CASES_ON_A_PAGE).get_page(request.GET.get("page"))
    rows = [(case, figure.is_miss(case.marks[figure.key])) for case in page]
    return {"figure": figure, "view": view, "show_all": show_all, "page": page, "cases": rows}
