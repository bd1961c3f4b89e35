"""The order list's order, rows and tabs. None of them reads the whole table."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.safestring import SafeString

from orders.admin.order_row import COLUMNS, row_of
from orders.models import OrderState
from orders.reporting.overview import GROUPS, MARKED, Overview
from orders.state.searching import matching
from rulebook.admin.lists import BoundedList

MOST_COUNTED_FOR_TABS = 500
FILTERS_ALWAYS_SHOWN = 4


class Tab(NamedTuple):
    key: str
    label: str
    orders: str


class OrderList(BoundedList):
    filter_specs: list[Any]

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[OrderState]) -> list[Any]:
        """One column, with ties broken in the same direction, so that an index gives the order."""
        column = request.GET.get(ORDER_VAR, "")
        if column.removeprefix("-") not in {each.removeprefix("-") for each in COLUMNS.values() if each}:
            column = "-gross"
        return [column, "-id" if column.startswith("-") else "id"]

    @cached_property
    def sought(self) -> Q:
        return matching(self.query)

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[OrderState]:
        states = super().get_queryset(request, exclude_parameters).filter(self.sought)
        # Always true, but without it SQLite may choose an index that is in another order.
        return states.filter(gross__gte=0) if "gross" in str(states.query.order_by[0]) and not self.query else states

    @property
    def rows(self) -> list[SafeString]:
        filters = f"?{self.preserved_filters}" if self.preserved_filters else ""
        address, may_tick = reverse("admin:orders_orderstate_changelist"), "action_checkbox" in self.list_display
        return [row_of(state, f"{address}{state.id}/change/{filters}", may_tick) for state in self.result_list]

    @property
    def headings(self) -> list[dict[str, str]]:
        """A sortable column links to its other direction, and at first to its most useful one."""
        sort, headings = str(self.queryset.query.order_by[0]), []
        for label, column in COLUMNS.items():
            heading = {"label": label}
            if column:
                name = column.removeprefix("-")
                if sort.removeprefix("-") == name:
                    heading["sort"], column = ("descending", name) if sort != name else ("ascending", f"-{name}")
                heading["url"] = self.get_query_string({ORDER_VAR: column})
            headings.append(heading)
        return headings

    @cached_property
    def overview(self) -> Overview:
        return Overview()

    @property
    def usual_filters(self) -> list[Any]:
        return self.filter_specs[:FILTERS_ALWAYS_SHOWN]

    @property
    def more_filters(self) -> list[Any]:
        return self.filter_specs[FILTERS_ALWAYS_SHOWN:]

    @property
    def uses_more_filters(self) -> bool:
        return any(each.value() for each in self.more_filters)

    def tabs(self, request: HttpRequest) -> list[Tab]:
        """Their counts follow the search and the other filters. Past a few hundred matches they are lower bounds."""
        figures = [figure for figure in self.overview.figures if figure.key != "open"]
        counts = {"": self.overview.orders} | {figure.key: figure.orders for figure in figures}
        others, is_cut = [each for each in self.filter_specs[1:] if each.value()], False
        if others or self.query.strip():
            states = OrderState.objects.filter(self.sought)
            for each in others:
                states = each.queryset(request, states)
            matches = Counter(states.values_list("status", "marked")[: MOST_COUNTED_FOR_TABS + 1])
            is_cut = matches.total() > MOST_COUNTED_FOR_TABS
            counts = {"": matches.total(), MARKED: sum(n for (_, marked), n in matches.items() if marked)}
            for key, group in GROUPS.items():
                counts[key] = sum(n for (status, _), n in matches.items() if status in group.statuses)
        shown = {key: (f"{n:,}+" if n else "") if is_cut else f"{n:,}" for key, n in counts.items()}
        return [Tab("", "All", shown[""]), *(Tab(each.key, each.label, shown[each.key]) for each in figures)]
