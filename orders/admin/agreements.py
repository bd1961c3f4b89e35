"""The list of agreements, and each one's page. Both are read-only."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from orders.reporting.agreements import AgreementPage, order_counts
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.admin.base import render_page
from rulebook.admin.lists import BoundedAdmin
from rulebook.admin.records import RecordAdmin
from rulebook.engine.identifiers import number_key
from rulebook.models import Subscription, Term

admin.site.unregister(Subscription)


@admin.register(Subscription)
class AgreementAdmin(BoundedAdmin, RecordAdmin):
    change_list_template = "admin/orders/agreements.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, {"title": "Agreements"})
        if "cl" in (context := getattr(response, "context_data", {})):
            context["rows"] = list(_with_terms_and_orders(context["cl"].result_list))
        return response

    def exported_rows(self, subscriptions: QuerySet[Subscription]) -> Iterator[Sequence[Any]]:
        yield "agreement", "customer", "currency", "latest_term_start", "latest_term_end", "orders"
        remaining = subscriptions.iterator()
        while page := list(islice(remaining, ORDERS_PER_BATCH)):
            for row, term, orders in _with_terms_and_orders(page):
                yield row.agreement, row.customer, row.currency, term and term.start, term and term.end, orders


def _with_terms_and_orders(rows: Sequence[Subscription]) -> Iterator[tuple[Subscription, Term | None, int]]:
    numbers = [row.agreement for row in rows]
    latest = {term.agreement: term for term in Term.in_force().filter(agreement__in=numbers).order_by("start")}
    counts = order_counts(numbers)
    return ((row, latest.get(row.agreement), counts[number_key(row.agreement)]) for row in rows)


class AgreementForm(forms.Form):
    number = forms.CharField()
    on = forms.DateField(required=False)


@permission_required(["rulebook.view_subscription", "orders.view_orderstate"], raise_exception=True)
@require_safe
def agreement(request: HttpRequest) -> HttpResponse:
    form = AgreementForm(request.GET)
    form.is_valid()
    if number := form.cleaned_data.get("number"):
        page = AgreementPage(number, form.cleaned_data.get("on") or timezone.localdate())
        if page.exists:
            context = {"page": page, "records": page.records, "form": form}
            return render_page(request, "admin/orders/agreement.html", page.records.number, **context)
    raise Http404("No record or order names this agreement.")
