"""The trail's events, in plain words, and its verifications."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html

from rulebook.admin.base import ReadOnlyAdmin
from rulebook.admin.lists import BoundedAdmin, DayFilter, TypedFilter
from rulebook.models import Event, Verification
from rulebook.record_history import Load
from rulebook.trail.actions import ACTIONS, RECORDS_CHANGED


def _as_stored(name: str) -> list[str]:
    """What was typed, and the users whom it names in another case or by their full name."""
    wanted = name.casefold()
    users = User.objects.only("username", "first_name", "last_name")
    return [
        name,
        *(user.username for user in users if wanted in (user.username.casefold(), user.get_full_name().casefold())),
    ]


def _first_event_on_or_after(day: date) -> int | None:
    """Events are in order of time, so a period is a range of their numbers, which every index holds."""
    later = Event.objects.filter(at__gte=timezone.make_aware(datetime.combine(day, time.min)))
    return later.order_by("at", "seq").values_list("seq", flat=True).first()


class ActorFilter(TypedFilter):
    title = parameter_name = "actor"

    def narrowed(self, rows: QuerySet[Event], value: str) -> QuerySet[Event]:
        return rows.filter(actor__in=_as_stored(value))


class ActionFilter(TypedFilter):
    title = parameter_name = "action"
    input_type = ""

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return sorted(((name, action.label) for name, action in ACTIONS.items()), key=lambda each: each[1])

    def narrowed(self, rows: QuerySet[Event], value: str) -> QuerySet[Event]:
        return rows.filter(action=value)


class SinceFilter(DayFilter):
    title = parameter_name = "from"

    def bounded_by(self, rows: QuerySet[Event], day: date) -> QuerySet[Event]:
        first = _first_event_on_or_after(day)
        return rows.filter(seq__gte=first) if first else rows.none()


class UntilFilter(DayFilter):
    title = parameter_name = "to"

    def bounded_by(self, rows: QuerySet[Event], day: date) -> QuerySet[Event]:
        beyond = _first_event_on_or_after(day + timedelta(1))
        return rows.filter(seq__lt=beyond) if beyond else rows


@admin.register(Event)
class EventAdmin(BoundedAdmin):
    list_display = ("seq", "at", "actor", "what", "subject")
    list_filter = (ActorFilter, ActionFilter, SinceFilter, UntilFilter)
    fields = readonly_fields = ("seq", "at", "actor", "action", "what", "subject", "details", "mac")
    ordering = ("-seq",)
    sortable_by = ()
    search_fields = ("subject",)
    change_list_template = "admin/rulebook/events.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": "The trail"})

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Event], search_term: str) -> tuple[Any, bool]:
        if term := search_term.strip():
            names = _as_stored(term)
            subjects = [term, *(f"{kind}:{term}" for kind in ("order", "agreement", "role"))]
            subjects += [f"user:{name}" for name in names]
            queryset = queryset.filter(Q(subject__in=subjects) | Q(actor__in=names) | Q(action=term))
        return queryset, False

    def exported_rows(self, events: QuerySet[Event]) -> Iterator[Sequence[Any]]:
        yield "event", "at", "actor", "action", "what", "subject", "details", "mac"
        for event in events.iterator():
            details = json.dumps(event.data, ensure_ascii=False)
            yield event.seq, event.at, event.actor, event.action, event.what, event.subject, details, event.mac

    def details(self, event: Event) -> str:
        if event.action == RECORDS_CHANGED:
            return render_to_string("admin/rulebook/changes.html", {"changes": Load.of(event).changes})
        return format_html('<pre class="event-data">{}</pre>', json.dumps(event.data, indent=2, ensure_ascii=False))


@admin.register(Verification)
class VerificationAdmin(ReadOnlyAdmin):
    list_display = ("at", "intact", "events", "head", "problem")
