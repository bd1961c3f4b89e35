"""What was asked of a model, what it cost, and what is still to be done."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from orders.models import DailyCalls, Job, ModelApproval, ModelCall, OrderState
from orders.models.calls import SharedCall
from orders.support.plain_text import without_controls
from rulebook.admin.base import ReadOnlyAdmin

SHARES_SHOWN = 50


def order_link(number: str, state_id: int | None) -> str:
    """Plain text for an order that is not stored, as after a dry run or an evaluation."""
    if state_id is None:
        return number
    return format_html('<a href="{}">{}</a>', reverse("admin:orders_orderstate_change", args=[state_id]), number)


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "at", "for_order", "model", "result", "tokens", "latency_ms", "cost", "withheld_count")
    list_filter = ("outcome",)
    ordering = ("-id",)
    sortable_by = ("at", "latency_ms", "cost", "withheld_count")
    search_fields = ("order",)
    search_help_text = "An order's number, spelled exactly."
    fields = ("at",)
    change_form_template = "admin/orders/model_call.html"

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[ModelCall], term: str) -> tuple[Any, bool]:
        if not (number := term.strip()):
            return queryset, False
        return queryset.filter(
            Q(order=number) | Q(id__in=SharedCall.objects.filter(order=number).values("call"))
        ), False

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelCall]:
        state = OrderState.objects.filter(number=OuterRef("order")).values("id")
        return super().get_queryset(request).annotate(state_id=Subquery(state))

    @admin.display(description="order")
    def for_order(self, call: Any) -> str:
        return order_link(call.order, call.state_id)

    def result(self, call: ModelCall) -> str:
        return call.problem or call.get_outcome_display().lower()

    @admin.display(description="tokens in / out")
    def tokens(self, call: ModelCall) -> str | None:
        return None if call.input_tokens is None else f"{call.input_tokens} / {call.output_tokens}"

    @admin.display(description="withheld", ordering="withheld")
    def withheld_count(self, call: ModelCall) -> int:
        return call.withheld

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        from orders.reading.model.screening import messages_of, screened_reply  # slow to load, and seldom needed

        call = context["original"]
        system, user = messages_of(call)
        reply = without_controls(screened_reply(call).text)
        page = {"title": f"Model call {call.id}", "subtitle": None, "call": call, "result": self.result(call)}
        numbers = [call.order, *call.shares.order_by("id").values_list("order", flat=True)[:SHARES_SHOWN]]
        states = dict(OrderState.objects.filter(number__in=numbers).values_list("number", "id"))
        page |= {"orders": [order_link(number, states.get(number)) for number in numbers]}
        page |= {"system": system, "order_text": without_controls(user), "reply": reply}
        return super().render_change_form(request, context | page, *args, **kwargs)


@admin.register(DailyCalls)
class DailyCallsAdmin(ReadOnlyAdmin):
    list_display = ("day", "calls", "present_cap")
    list_display_links = None
    ordering = ("-day",)

    def present_cap(self, day: DailyCalls) -> int:
        return int(settings.COTERM_MAX_CALLS_PER_DAY)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ("kind", "about", "reader", "state", "due_at", "attempts", "problem", "actor", "created_at")
    list_display_links = None
    list_select_related = ("revision",)
    fields = readonly_fields = ("kind", "about", "reader", "state", "attempts", "problem")
    ordering = ("id",)

    def about(self, job: Job) -> str:
        return str(job.revision or job.agreement)


@admin.register(ModelApproval)
class ModelApprovalAdmin(ReadOnlyAdmin):
    list_display = ("model", "prompt_version", "met_thresholds", "recorded_at", "recorded_by")
    fields = readonly_fields = (*list_display, "figures")
    ordering = ("-id",)
