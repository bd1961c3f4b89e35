from django.contrib.auth.decorators import permission_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from evaluations.board import page
from evaluations.board.listings import LISTINGS
from evaluations.board.live import WINDOW
from rulebook.admin.base import render_page

USUAL_VOLUME = 10_000
LARGEST_VOLUME = 10**9


@permission_required(("orders.view_orderstate", "evaluations.view_run"), raise_exception=True)
@require_safe
def board(request: HttpRequest) -> HttpResponse:
    if live := request.GET.get("live"):
        if live not in LISTINGS:
            raise Http404("There is no such live figure.")
        title, heading, rows = LISTINGS[live]
        return render_page(request, "admin/evaluations/live.html", title, heading=heading, rows=rows(), window=WINDOW)
    asked = request.GET.get("volume", "")
    understood = asked.isascii() and asked.isdigit() and len(asked) <= 10 and 0 < int(asked) <= LARGEST_VOLUME
    context = page.board(int(asked) if understood else USUAL_VOLUME)
    return render_page(
        request, "admin/evaluations/board.html", "Guardrails", bad_volume=bool(asked) and not understood, **context
    )
