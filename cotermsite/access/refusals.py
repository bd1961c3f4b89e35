"""The pages for a request that is refused or leads nowhere, inside the site's own frame."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.defaults import page_not_found

from cotermsite.access.roles import ROLES
from orders.support.unsent import written_in


def _page(request: HttpRequest, status: int, title: str, **context: object) -> HttpResponse:
    return render(
        request, "admin/refused.html", admin.site.each_context(request) | context | {"title": title}, status=status
    )


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    roles = [group.name for group in request.user.groups.filter(name__in=ROLES)]
    return _page(request, 403, "You may not do this", forbidden=True, roles=roles)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not admin.site.has_permission(request):
        return page_not_found(request, exception)
    return _page(request, 404, "There is no such page", missing=True)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again, in another tab, spoils the token of every form that is already open."""
    return _page(request, 403, "Nothing was recorded", written=written_in(request.POST))
