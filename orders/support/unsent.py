"""A form sent after its sign-in had expired. It waits in the session, and is shown again, never carried out."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

_KEY = "unsent_form"
_WRITTEN = ("reference", "words", "comment", "reason", "text")  # the fields in which people write
_LONGEST = 100_000  # as sent; anyone can fill a session before signing in


def unsent_form(request: HttpRequest) -> QueryDict:
    """What had been sent to this address, on the first visit after signing in again. Otherwise it is empty."""
    return cast(QueryDict, getattr(request, _KEY, QueryDict()))


def written_in(form: QueryDict) -> str:
    return " ".join(text for name in _WRITTEN if (text := form.get(name)))


def keeping_unsent_forms(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def keeping(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            if request.method == "POST":
                _keep(request)
            return view(request, *args, **kwargs)
        if request.method != "GET" or request.session.get(_KEY, {}).get("path") != request.path:
            return view(request, *args, **kwargs)
        kept = request.session.pop(_KEY)
        setattr(request, _KEY, form := QueryDict(kept["form"]))
        wrote = f" You wrote: “{text}”" if (text := written_in(form)) else ""
        messages.warning(request, f"Your sign-in had expired, so nothing was recorded. Send it again.{wrote}")
        response = view(request, *args, **kwargs)
        return redirect(kept["page"]) if response.status_code == 405 else response

    return keeping


def _keep(request: HttpRequest) -> None:
    form = request.POST.copy()
    for name in [name for name in form if "password" in name or name == "csrfmiddlewaretoken"]:
        del form[name]
    page = request.headers.get("Referer", "")
    if not (page.startswith("http") and url_has_allowed_host_and_scheme(page, {request.get_host()})):
        page = "admin:index"
    if len(sent := form.urlencode()) <= _LONGEST:
        request.session[_KEY] = {"path": request.path, "form": sent, "page": page}
