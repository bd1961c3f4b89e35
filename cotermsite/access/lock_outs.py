"""When a lock-out ends, and lifting one."""

from datetime import datetime
from typing import Any

from axes.helpers import get_client_ip_address, get_client_username
from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.contrib import admin
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from rulebook.trail.actions import USER_UNLOCKED
from rulebook.trail.chain import record, writing


def locked_until(username: str, **attempts: Any) -> datetime | None:
    """The end of the user's last lock-out, from any address unless `ip_address` is given."""
    recent = AccessAttempt.objects.filter(
        username=username, attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME, **attempts
    )
    by_address = recent.values("ip_address").annotate(failures=Sum("failures_since_start"), last=Max("attempt_time"))
    locked = by_address.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    return max((each["last"] + settings.AXES_COOLOFF_TIME for each in locked), default=None)


def lift_lock_out(username: str, *, actor: str) -> bool:
    """Returns whether there was one."""
    with writing():
        if not locked_until(username):
            return False
        reset(username=username)
        record(USER_UNLOCKED, actor=actor, subject=f"user:{username}")
    return True


def locked_out_page(request: HttpRequest, response: Any = None, credentials: Any = None) -> HttpResponse:
    until = locked_until(get_client_username(request, credentials) or "", ip_address=get_client_ip_address(request))
    until = until or timezone.now() + settings.AXES_COOLOFF_TIME
    seconds = int((until - timezone.now()).total_seconds()) + 1
    context = admin.site.each_context(request) | {"until": until, "minutes": -(-(seconds - 1) // 60) or 1}
    page = render(request, settings.AXES_LOCKOUT_TEMPLATE, context, status=429)
    page["Retry-After"] = str(seconds)
    return page
