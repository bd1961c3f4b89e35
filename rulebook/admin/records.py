from datetime import date
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import DateField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone

from rulebook.admin.base import ReadOnlyAdmin, render_page
from rulebook.models import (
    ApprovedException,
    Clauses,
    ContractedPrice,
    Entitlement,
    Price,
    PriceBookEntry,
    PriceSchedule,
    Provisioning,
    Record,
    Subscription,
    Term,
    Tier,
)
from rulebook.record_history import history_of_record

_ON_THE_AGREEMENTS_PAGE = (Term, PriceSchedule, Price, Entitlement, Provisioning)
# For dated prices: the table whose row replaces one from its own date, and the fields that the two share.
_REPLACED_BY: dict[type[Record], tuple[Any, tuple[str, ...]]] = {
    PriceSchedule: (PriceSchedule, ("agreement",)),
    Price: (PriceSchedule, ("agreement",)),
    PriceBookEntry: (PriceBookEntry, ("price_book", "sku", "currency")),
    ContractedPrice: (ContractedPrice, ("customer", "sku", "currency")),
}


class VersionFilter(admin.SimpleListFilter):
    title = "version"
    parameter_name = "versions"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("all", "Every version")]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": "Not replaced or withdrawn"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "all":
            return queryset
        latest = queryset & queryset.model.in_force()
        if queryset.model not in _REPLACED_BY:
            return latest
        model, shared = _REPLACED_BY[queryset.model]
        later = model.in_force().filter(
            **{name: OuterRef(name) for name in shared},
            effective_from__gt=Coalesce(OuterRef("effective_from"), Value(date.min), output_field=DateField()),
            effective_from__lte=timezone.localdate(),
        )
        return latest.exclude(Exists(later))


@admin.register(Subscription, Term, PriceSchedule, Price, Entitlement, Provisioning)
@admin.register(PriceBookEntry, Tier, ContractedPrice, Clauses, ApprovedException)
class RecordAdmin(ReadOnlyAdmin):
    list_filter = (VersionFilter,)
    change_form_template = "admin/change_form.html"  # with its link to History

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        """No permissions keep a list off the home page."""
        return {} if self.model in _ON_THE_AGREEMENTS_PAGE else super().get_model_perms(request)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (record := self.get_object(request, object_id)):
            raise Http404("There is no such record.")
        context = {"record": record, "loads": history_of_record(record)}
        return render_page(request, "admin/rulebook/record_history.html", f"History of the {record}", **context)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        fields = [name for name in self.model.content_fields() if name not in ("withdrawn", "parts", "description")]
        return [*fields, "version", *(["withdrawn"] if request.GET.get("versions") else [])]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.model.content_fields(), "version", "recorded_at", "recorded_by", "event_seq"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return self.get_fields(request)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        texts = ("agreement", "customer", "sku", "item", "order", "price_book", "tier_schedule")
        return [name for name in self.model.content_fields() if name in texts]

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [*self.model.KEY, "version"]
