"""The order list's filters."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.contrib import admin
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils import timezone

from orders.models import (
    FINDINGS,
    STANDING_FINDINGS,
    TO_REVIEW,
    VERDICT_BITS,
    WITH_SELLER,
    Disposition,
    OrderState,
    Outcome,
    Status,
)
from orders.reporting.agreements import orders_on
from orders.reporting.holds import holds_by_cause
from orders.reporting.overview import AGES, GROUPS, MARKED, waiting_by_age
from orders.reporting.results import Sellers, currencies
from orders.reporting.workings import VERDICT_NAMES
from orders.review.assigning import reviewers
from orders.state.dispositions import ON_PRINTED_RECORD
from rulebook.admin.lists import DayFilter, TypedFilter

TOO_MANY_TO_SORT = 2000
NOBODY = ":nobody"  # no username holds a colon
ME = ":me"


class ChoiceFilter(admin.SimpleListFilter):
    """A filter with a label and a condition for each value. An unknown value matches nothing."""

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        raise NotImplementedError

    def has_output(self) -> bool:
        return True  # or, with no options, the admin would ignore a value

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
            # Not by status, whose index SQLite would prefer to the small one of corrected orders.
            "corrected": ("Corrected, to review", Q(corrected=True, outcome="") & ~Q(dispute__in=WITH_SELLER)),
            MARKED: ("Marked", Q(marked=True)),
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
        unfinished = Q(status__in=(*TO_REVIEW, *WITH_SELLER))
        return {
            key: (
                age.label,
                unfinished
                & Q(received__gte=tomorrow - timedelta(age.days.stop))
                & Q(received__lt=tomorrow - timedelta(age.days.start)),
            )
            for key, age in AGES.items()
        }

    def queryset(self, request: HttpRequest, queryset: QuerySet[OrderState]) -> QuerySet[OrderState]:
        """SQLite always takes the index by age, and then sorts every match. An expression hides that index from it."""
        many = self.value() and connection.vendor == "sqlite" and waiting_by_age()[str(self.value())] > TOO_MANY_TO_SORT
        received = Coalesce("received_at", "received_at") if many else F("received_at")
        return super().queryset(request, queryset.alias(received=received))


class FoundFilter(ChoiceFilter):
    title, parameter_name = "review", "found"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        printed = Q(recommendation="PASS", gross=0, note_codes__contains=" printed-record-used ")
        return {
            "any": ("Every finding", Q(disposition__in=FINDINGS)),
            "standing": ("Findings that stand", Q(disposition__in=STANDING_FINDINGS)),
            **{each.value: (each.label, Q(disposition=each)) for each in Disposition},
            ON_PRINTED_RECORD: ("PASS on its own printed record", printed),
        }


class SellerFilter(ChoiceFilter):
    title = parameter_name = "seller"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        sellers = Sellers()
        choices = sellers.choices(self.value() or "")
        return {key: (name, Q(seller__in=sellers.spellings(key))) for key, name in choices.items()}


class CurrencyFilter(ChoiceFilter):
    title = parameter_name = "currency"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        return {each: (each, Q(currency=each)) for each in currencies()}


class HoldFilter(ChoiceFilter):
    title, parameter_name = "held for", "hold"

    def options(self, request: HttpRequest) -> dict[str, tuple[str, Q]]:
        return {
            code: (cause.name, Q(held=True, outcome="", note_codes__contains=f" {code} "))
            for code, cause, _ in holds_by_cause()
        }


class AgreementFilter(TypedFilter):
    title = parameter_name = "agreement"

    def narrowed(self, rows: QuerySet[OrderState], value: str) -> QuerySet[OrderState]:
        return rows.filter(id__in=orders_on(value).values("id"))


class FirstDayFilter(DayFilter):
    title, parameter_name = "dated from", "from"

    def bounded_by(self, rows: QuerySet[OrderState], day: date) -> QuerySet[OrderState]:
        return rows.filter(order_date__gte=day)


class LastDayFilter(DayFilter):
    title = parameter_name = "to"

    def bounded_by(self, rows: QuerySet[OrderState], day: date) -> QuerySet[OrderState]:
        return rows.filter(order_date__lte=day)


FILTERS = (
    *(StatusFilter, ResultFilter, AssigneeFilter, AgeFilter),
    *(FoundFilter, SellerFilter, CurrencyFilter, HoldFilter, AgreementFilter, FirstDayFilter, LastDayFilter),
)
