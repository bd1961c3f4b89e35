from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from rulebook.admin.base import ReadOnlyAdmin
from rulebook.models import (
    ApprovedException,
    Clauses,
    ContractedPrice,
    Entitlement,
    Price,
    PriceBookEntry,
    PriceSchedule,
    Provisioning,
    Subscription,
    Term,
    Tier,
)


class VersionFilter(admin.SimpleListFilter):
    title = "version"
    parameter_name = "versions"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("all", "Every version")]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": "In force"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.value() == "all" else queryset & queryset.model.in_force()


@admin.register(Subscription, Term, PriceSchedule, Price, Entitlement, Provisioning)
@admin.register(PriceBookEntry, Tier, ContractedPrice, Clauses, ApprovedException)
class RecordAdmin(ReadOnlyAdmin):
    list_filter = (VersionFilter,)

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
