from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from rulebook.admin.base import render_page
from rulebook.engine import RULEBOOK_VERSION
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.money import ROUNDINGS


@permission_required("rulebook.view_subscription", raise_exception=True)
@require_safe
def rules(request: HttpRequest) -> HttpResponse:
    return render_page(
        request,
        "admin/rulebook/rules.html",
        f"Rulebook {RULEBOOK_VERSION}",
        conventions=CONVENTIONS,
        roundings=ROUNDINGS,
    )
