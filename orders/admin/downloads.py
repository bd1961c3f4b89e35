"""Any list, with its filters and in its order, as CSV or XLSX."""

from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.admin.exceptions import NotRegistered
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import label_for_field, lookup_field
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeData
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from orders.pack.spreadsheets import as_xlsx, csv_pieces
from rulebook.admin.lists import first_page_of

MOST_XLSX_ROWS = 20_000  # a workbook is built whole before it is sent
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(name: str, kind: str, rows: Iterable[Sequence[Any]]) -> HttpResponseBase:
    headers = {"Content-Disposition": f'attachment; filename="coterm-{name}-{timezone.localdate()}.{kind}"'}
    if kind == "csv":
        return StreamingHttpResponse(csv_pieces(rows), content_type="text/csv; charset=utf-8", headers=headers)
    if kind == "xlsx":
        return HttpResponse(as_xlsx({name[:31]: rows}), content_type=XLSX, headers=headers)
    raise Http404("A list can be exported as csv or xlsx.")


@require_safe
def export_list(request: HttpRequest, app_label: str, model_name: str, kind: str) -> HttpResponseBase:
    """A list gives its own rows if it has `exported_rows`, and otherwise the columns that it shows."""
    try:
        model_admin = admin.site.get_model_admin(apps.get_model(app_label, model_name))
    except (LookupError, NotRegistered):
        raise Http404("There is no such list.") from None
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    try:
        listed = model_admin.get_changelist_instance(first_page_of(request, request.GET)).queryset
    except IncorrectLookupParameters:
        raise BadRequest("The list's filters are not valid.") from None
    if kind == "xlsx" and listed.order_by()[MOST_XLSX_ROWS:].exists():
        messages.error(request, f"A workbook takes {MOST_XLSX_ROWS:,} rows at most. Narrow the list, or choose CSV.")
        return redirect(reverse(f"admin:{app_label}_{model_admin.opts.model_name}_changelist", query=request.GET))
    own = getattr(model_admin, "exported_rows", None)
    rows = own(listed) if own else _as_shown(model_admin, model_admin.get_list_display(request), listed.iterator(500))
    return download(slugify(str(model_admin.opts.verbose_name_plural)), kind, rows)


def _as_shown(model_admin: Any, columns: Sequence[Any], listed: Iterable[Any]) -> Iterator[Sequence[Any]]:
    yield [label_for_field(column, model_admin.model, model_admin) for column in columns]
    for row in listed:
        values = (lookup_field(column, row, model_admin)[2] for column in columns)
        yield [_without_markup(value) if isinstance(value, SafeData) else value for value in values]


def _without_markup(cell: SafeData) -> str:
    return " ".join(unescape(strip_tags(str(cell).replace("><", "> <"))).split())
