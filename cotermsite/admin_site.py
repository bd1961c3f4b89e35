"""The admin site: its name, its navigation and its home page."""

from typing import Any, NamedTuple

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse

from orders.reporting.overview import Overview
from orders.reporting.report import Report
from orders.reporting.results import Results, Selection
from orders.support.unsent import keeping_unsent_forms

# Label, URL name, and the permission that the page asks for.
NAVIGATION = (
    ("Orders", "admin:orders_orderstate_changelist", "orders.view_orderstate"),
    ("Agreements", "admin:rulebook_subscription_changelist", "rulebook.view_subscription"),
    ("Upload", "admin:orders_upload", "orders.import_orders"),
    ("Holds", "admin:evaluations_holds", "orders.view_orderstate"),
    ("Results", "admin:orders_results", "orders.view_orderstate"),
    ("Guardrails", "admin:evaluations_board", "orders.view_orderstate"),
    ("Auditor's pack", "admin:orders_pack", "orders.export_pack"),
    ("Rulebook", "admin:rulebook_rules", "rulebook.view_subscription"),
)


class Link(NamedTuple):
    label: str
    url: str
    is_current: bool


class CotermAdminSite(admin.AdminSite):
    site_header = site_title = "Coterm"
    index_title = "Review desk"
    index_template = "admin/home.html"
    site_url = None
    enable_nav_sidebar = False  # an order needs the width; the home page lists everything

    def get_urls(self) -> list[Any]:
        from cotermsite.pages import page_urls  # the pages need this site to exist first

        return [*page_urls(self), *super().get_urls()]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return keeping_unsent_forms(super().admin_view(view, cacheable))

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().each_context(request) | {"navigation": _navigation(request)}

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        if not request.user.has_perm("orders.view_orderstate"):
            return super().index(request)
        return super().index(request, {"overview": Overview(), "report": Report(Results.of_everything(), Selection())})


def _navigation(request: HttpRequest) -> list[Link]:
    links = [Link("Home", reverse("admin:index"), request.path == reverse("admin:index"))]
    for label, name, permission in NAVIGATION:
        if request.user.has_perm(permission):
            url = reverse(name)
            links.append(Link(label, url, request.path == url))
    return links
