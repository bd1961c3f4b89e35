from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed

from evaluations.board.answer import answer_for_the_reader
from evaluations.board.cases import cases_page
from evaluations.board.watching import breaches_of
from evaluations.models import Run, View
from evaluations.runs.baselines import baselines_for
from evaluations.runs.reporting import labels_notice, sections_of, usage_sentence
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
        context = {"run": run, **cases_page(run, request.GET, CASES_ON_A_PAGE)}
        if result := getattr(run, "result", None):
            context |= {
                "sections": sections_of(result),
                "has_as_answered": View.AS_ANSWERED in result.figures,
                "has_floor": View.FLOOR in result.figures,
                "breaches": list(breaches_of(result, baselines_for([result])[run.id])),
                "not_counted": answer_for_the_reader().why_not_counted(run),
                "labels_notice": labels_notice(result),
                "usage": result.usage and usage_sentence(result.usage),
            }
        return render_page(
            request, "admin/evaluations/run.html", f"Run {run.id}: {run.reader} on {run.corpus}", **context
        )
