from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from evaluations.models import GoldLabel
from orders.admin.model_calls import order_link
from orders.models import OrderState
from rulebook.admin.records import RecordAdmin, VersionFilter


@admin.register(GoldLabel)
class GoldLabelAdmin(RecordAdmin):
    list_filter = (VersionFilter, "corpus", "verdict", "needs_reading", "provenance")  # type: ignore[assignment]
    list_display_links = ("line",)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        key = ["for_order", "line", "addon_kind", "effective_start", "verdict", "amount_at_issue", "settled_by"]
        return [*key, "corpus", "provenance", *(["version", "withdrawn"] if request.GET.get("versions") else [])]

    def get_queryset(self, request: HttpRequest) -> QuerySet[GoldLabel]:
        state = OrderState.objects.filter(number=OuterRef("order")).values("id")
        return super().get_queryset(request).annotate(state_id=Subquery(state))

    @admin.display(description="order", ordering="order")
    def for_order(self, label: Any) -> str:
        return order_link(label.order, label.state_id)

    @admin.display(ordering="needs_reading")
    def settled_by(self, label: GoldLabel) -> str:
        return "the narrative" if label.needs_reading else "the columns"
