import json
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from rulebook.admin.base import ReadOnlyAdmin
from rulebook.models import Event, Verification


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ("seq", "at", "actor", "action", "subject")
    fields = readonly_fields = ("seq", "at", "actor", "action", "subject", "details", "mac")
    ordering = ("-seq",)
    sortable_by = ("seq",)
    search_fields = ("subject",)
    search_help_text = "An order, agreement or username, or an action such as user.signed_in, spelled exactly."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Event], search_term: str) -> tuple[Any, bool]:
        if term := search_term.strip():
            subjects = [term, *(f"{kind}:{term}" for kind in ("order", "agreement", "user", "role"))]
            queryset = queryset.filter(Q(subject__in=subjects) | Q(action=term))
        return queryset, False

    def details(self, event: Event) -> str:
        return format_html('<pre class="event-data">{}</pre>', json.dumps(event.data, indent=2, ensure_ascii=False))


@admin.register(Verification)
class VerificationAdmin(ReadOnlyAdmin):
    list_display = ("at", "intact", "events", "head", "problem")
