"""The results of a period: the report for a finance lead, and its table as a file."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.views.decorators.http import require_safe

from orders.admin.downloads import download
from orders.reporting.report import Report
from orders.reporting.results import Results, Selection, Sellers, currencies, quarters
from rulebook.admin.base import render_page
from rulebook.models import Head

QUARTERS_OFFERED = 6


class SelectionForm(forms.Form):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        day, sellers = {"type": "date"}, Sellers().choices(self.data.get("seller", ""))
        self.fields = {
            "from": forms.DateField(label="Dated from", required=False, widget=forms.DateInput(day)),
            "to": forms.DateField(label="To", required=False, widget=forms.DateInput(day)),
            "seller": forms.ChoiceField(required=False, choices={"": "Every seller"} | sellers),
            "currency": forms.ChoiceField(
                required=False, choices={"": "Every currency"} | {c: c for c in currencies()}
            ),
        }

    def clean(self) -> None:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        if first and last and last < first:
            self.add_error("to", f"The period ends on {last}, before it starts on {first}.")


@permission_required("orders.view_orderstate", raise_exception=True)
@require_safe
def results(request: HttpRequest, kind: str = "") -> HttpResponseBase:
    form, report = SelectionForm(request.GET), None
    if form.is_valid():
        selection = Selection(*(form.cleaned_data[name] for name in ("from", "to", "seller", "currency")))
        report = Report(Results.of(selection), selection)
        if kind:
            return download("results", kind, report.results.table())
    return render_page(
        request,
        "admin/orders/results.html",
        "Results",
        form=form,
        report=report,
        quarters=[(name, str(first), str(last)) for name, (first, last) in quarters().items()][:QUARTERS_OFFERED],
        head=Head.objects.first(),
        now=timezone.now(),
    )
