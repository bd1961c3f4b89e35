"""Orders in the admin: the list, and the addresses of each order's page and forms."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.exceptions import DisallowedModelAdminLookup
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.views.decorators.http import require_http_methods, require_safe

from orders.admin import order_filters
from orders.admin.bulk_actions import assign_orders, recheck, sign_off_clean_orders
from orders.admin.decisions import DECISIONS
from orders.admin.order_list import OrderList
from orders.admin.order_page import FILTERS, order_page, order_url, queue_url, reviewer_of, seller_note
from orders.models import OrderState
from orders.reporting.order_table import order_table
from orders.review.errors import Refused
from orders.review.queue import next_order
from orders.support.unsent import unsent_form
from rulebook.admin.lists import BoundedAdmin, first_page_of

VIEW, REVIEW = "orders.view_orderstate", "orders.review_orders"


@admin.register(OrderState)
class OrderAdmin(BoundedAdmin):
    list_filter = order_filters.FILTERS
    actions = (sign_off_clean_orders, recheck, assign_orders)
    change_list_template = "admin/orders/order_list.html"

    def has_review_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(REVIEW)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[OrderList]:
        return OrderList

    def exported_rows(self, states: QuerySet[OrderState]) -> Iterator[Sequence[Any]]:
        return order_table(states)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "POST":
            return self._act_on_ticked(request)
        response = super().changelist_view(request, {"title": "Orders"})
        if "cl" in (context := getattr(response, "context_data", {})):
            context["tabs"] = context["cl"].tabs(request)
        return response

    def _act_on_ticked(self, request: HttpRequest) -> HttpResponse:
        """The stock list would drop, without a word, each ticked order that has since left its filters."""
        if not (actions := self.get_actions(request)):
            raise PermissionDenied
        ticked = [each for each in request.POST.getlist(ACTION_CHECKBOX_NAME) if each.isdecimal() and len(each) < 19]
        if ticked and (action := actions.get(request.POST.get("action", ""))):
            action[0](self, request, OrderState.objects.filter(id__in=ticked))
        else:
            messages.warning(request, "Tick at least one order, and then choose what to do.")
        return redirect(request.get_full_path())

    def get_urls(self) -> list[URLPattern]:
        """Instead of the stock ones, so that there is no address for adding, editing or deleting."""

        def route(pattern: str, name: str, view: Callable[..., HttpResponse], permission: str, **kwargs: str) -> Any:
            guarded = self.admin_site.admin_view(permission_required(permission, raise_exception=True)(view))
            return path(pattern, guarded, kwargs, name=f"orders_orderstate_{name}")

        posted = require_http_methods(["GET", "HEAD", "POST"])
        return [
            route("", "changelist", self.changelist_view, VIEW),
            route("next/", "next", require_safe(self.next_view), VIEW),
            route("<int:object_id>/change/", "change", require_safe(self.page_view), VIEW),
            route("<int:object_id>/next/", "skip", require_safe(self.next_view), VIEW),
            route("<int:object_id>/note/", "note", require_safe(self.note_view), VIEW),
            *(
                route(f"<int:object_id>/{name}/", name, posted(self.decision_view), REVIEW, decision=name)
                for name in DECISIONS
            ),
        ]

    def page_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        return order_page(request, get_object_or_404(OrderState, id=object_id))

    def note_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        return seller_note(request, get_object_or_404(OrderState, id=object_id))

    def next_view(self, request: HttpRequest, object_id: int | None = None) -> HttpResponse:
        after = None if object_id is None else get_object_or_404(OrderState, id=object_id)
        if state := next_order(self._list_behind(request), reviewer_of(request), after):
            return redirect(order_url(request, state))
        messages.info(request, "No other order in this list is waiting for you.")
        return redirect(queue_url(request))

    def decision_view(self, request: HttpRequest, object_id: int, decision: str) -> HttpResponse:
        state, form = get_object_or_404(OrderState, id=object_id), DECISIONS[decision](request.POST)
        if request.method != "POST":  # back from signing in
            unsent = unsent_form(request)
            return order_page(request, state, unsent=decision) if unsent else redirect(order_url(request, state))
        try:
            if not form.is_valid():
                raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
            done = form.carry_out(number=state.number, check_id=form.cleaned_data["check"], user=request.user)
        except Refused as refusal:
            messages.error(request, f"Nothing was recorded. {refusal}")
            state.refresh_from_db()
            return order_page(request, state, refused=decision)
        url = order_url(request, state)
        messages.success(request, format_html('<a href="{}">{}</a>: {}', url, state.number, done))
        return self.next_view(request, object_id) if form.moves_on else redirect(url)

    def _list_behind(self, request: HttpRequest) -> QuerySet[OrderState]:
        """The filtered, sorted list from which the reviewer came."""
        listing = first_page_of(request, QueryDict(request.GET.get(FILTERS, "")))
        try:
            return self.get_changelist_instance(listing).queryset
        except (IncorrectLookupParameters, DisallowedModelAdminLookup):
            return OrderState.objects.order_by("-gross", "-id")
