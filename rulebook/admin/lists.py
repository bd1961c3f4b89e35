"""Parts of a list that stay quick however long it is."""

from copy import copy
from datetime import date
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from rulebook.admin.base import ReadOnlyAdmin
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE

PAGES_COUNTED_AHEAD = 4


class BoundedPaginator(Paginator):
    """Counts only a few pages past the one in view."""

    def __init__(self, states: QuerySet[Any], per_page: int, page: str) -> None:
        super().__init__(states, per_page)
        self.asked_for = max(1, int(page)) if page.isdecimal() and len(page) < 9 else 1
        self.bound, self._rows = (self.asked_for + PAGES_COUNTED_AHEAD) * per_page, states

    @cached_property
    def count(self) -> int:
        return self._rows.order_by().values("pk")[: self.bound + 1].count()

    def validate_number(self, number: Any) -> int:
        """A page that has emptied since it was opened gives the last one."""
        return min(self.asked_for, self.num_pages)


class BoundedList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.page_num = self.paginator.validate_number(self.page_num)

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


class BoundedAdmin(ReadOnlyAdmin):
    list_per_page = list_max_show_all = 50

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """The stock list takes any field lookup from the address, however slow or malformed."""
        return any(lookup == getattr(each, "parameter_name", None) for each in self.list_filter)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[BoundedList]:
        return BoundedList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        return BoundedPaginator(queryset, per_page, request.GET.get("p", ""))


class TypedFilter(admin.SimpleListFilter):
    """A filter whose value is typed, or comes from a link. One that cannot be a value matches nothing."""

    input_type = "text"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return []

    def has_output(self) -> bool:
        return True

    def narrowed(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        raise NotImplementedError

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (value := (self.value() or "").strip()):
            return queryset
        return queryset.none() if "\0" in value else self.narrowed(queryset, value)


class DayFilter(TypedFilter):
    input_type = "date"

    def bounded_by(self, rows: QuerySet[Any], day: date) -> QuerySet[Any]:
        raise NotImplementedError

    def narrowed(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return rows.none()
        return self.bounded_by(rows, min(max(day, EARLIEST_DATE), LATEST_DATE))


def first_page_of(request: HttpRequest, filters: QueryDict) -> HttpRequest:
    """The request as a list with those filters would have got it."""
    listing, query = copy(request), filters.copy()
    query.pop("p", None)
    listing.GET = query  # type: ignore[assignment]
    return listing
