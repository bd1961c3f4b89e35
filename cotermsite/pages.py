"""Admin pages that belong to no one model."""

from django.contrib.admin import AdminSite
from django.urls import URLPattern, path

from orders.admin import upload
from rulebook.admin import rules


def page_urls(site: AdminSite) -> list[URLPattern]:
    pages = (
        ("upload/", upload.choose, "orders_upload"),
        ("upload/<uuid:token>/", upload.files, "orders_upload_files"),
        ("rules/", rules.rules, "rulebook_rules"),
    )
    return [path(route, site.admin_view(view), name=name) for route, view, name in pages]
