"""The order list's filters, order and paging. None of them reads the whole table."""

from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from orders.admin.order_row import COLUMNS, row_of
from orders.models import FINISHED, VERDICT_BITS, OrderState, Outcome, Status
from orders.reporting.overview import AGES, GROUPS
from orders.reporting.workings import VERDICT_NAMES
from orders.review.assigning import reviewers

PAGES_COUNTED_AHEAD = 4
NOBODY = ":nobody"  # no username holds a colon
ME = ":me"


class ChoiceFilter(admin.SimpleListFilter):
    """A filter with a label and a condition for each value. An unknown value matches nothing."""

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        raise NotImplementedError

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self._options = self.options(request)
        return [(value, label) for value, (label, _) in self._options.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[OrderState]) -> QuerySet[OrderState]:
        if not (value := self.value()):
            return queryset
        return queryset.filter(self._options[value][1]) if value in self._options else queryset.none()


class StatusFilter(ChoiceFilter):
    title = parameter_name = "status"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        return {key: (group.label, Q(status__in=group.statuses)) for key, group in GROUPS.items()} | {
            "returned": ("Returned, not contested", Q(status=Status.RETURNED)),
            "contested": ("Contested", Q(status=Status.CONTESTED)),
            "resolved": ("Dispute resolved", Q(dispute=Status.RESOLVED)),
            "disagreed": ("Reviewer disagreed", Q(outcome=Outcome.DISAGREED)),
            "corrected": ("Corrected, to review", Q(status__in=GROUPS["to-review"].statuses, corrected=True)),
        }


class ResultFilter(ChoiceFilter):
    title = parameter_name = "result"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        every = range(sum(VERDICT_BITS.values()) + 1)
        return (
            {
                "PASS": ("PASS", Q(recommendation="PASS", gross=0)),  # the zero lets an index find them
                "REPRICE": ("REPRICE", Q(verdict_bits__in=every[1:])),
            }
            | {
                verdict.value: (VERDICT_NAMES[verdict], Q(verdict_bits__in=[bits for bits in every if bits & bit]))
                for verdict, bit in VERDICT_BITS.items()
            }
        )


class AssigneeFilter(ChoiceFilter):
    title = parameter_name = "assignee"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        self.reviewers = reviewers()
        people = {ME: ("Me", request.user.get_username()), NOBODY: ("Nobody", "")}
        people |= {name: (name, name) for name in self.reviewers}
        # Naming every status lets SQLite use the whole index.
        return {key: (label, Q(assignee=name, status__in=Status.values)) for key, (label, name) in people.items()}


class AgeFilter(ChoiceFilter):
    title, parameter_name = "waiting", "age"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        tomorrow = datetime.combine(timezone.now().date(), time.min, UTC) + timedelta(days=1)
        unfinished = Q(status__in=[each for each in Status if each not in (*FINISHED, Status.UNCHECKED)])
        return {
            key: (
                age.label,
                unfinished
                & Q(received_at__gte=tomorrow - timedelta(age.days.stop))
                & Q(received_at__lt=tomorrow - timedelta(age.days.start)),
            )
            for key, age in AGES.items()
        }


class BoundedPaginator(Paginator):
    """Counts only a few pages past the one in view."""

    def __init__(self, states: QuerySet[OrderState], per_page: int, page: str) -> None:
        super().__init__(states, per_page)
        number = int(page) if page.isdecimal() and len(page) < 9 else 1
        self.bound, self._states = (number + PAGES_COUNTED_AHEAD) * per_page, states

    @cached_property
    def count(self) -> int:
        return self._states.order_by().values("id")[: self.bound + 1].count()


class OrderList(ChangeList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet[OrderState]) -> list[Any]:
        """One column, with ties broken in the same direction, so that an index gives the order."""
        column = request.GET.get(ORDER_VAR, "")
        if column.removeprefix("-") not in {each.removeprefix("-") for each in COLUMNS.values() if each}:
            column = "-gross"
        return [column, "-id" if column.startswith("-") else "id"]

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[OrderState]:
        states = super().get_queryset(request, exclude_parameters)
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

    @property
    def paging(self) -> dict[str, Any]:
        first, page = (self.page_num - 1) * self.list_per_page, self.page_num
        bound = getattr(self.paginator, "bound", self.result_count)
        return {
            "first": first + 1,
            "last": first + len(self.result_list),
            "of": f"more than {bound:,}" if self.result_count > bound else f"{self.result_count:,}",
            "previous": page > 1 and self.get_query_string({"p": page - 1}),
            "next": page < self.paginator.num_pages and self.get_query_string({"p": page + 1}),
        }
