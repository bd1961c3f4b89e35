from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def client_address(respond: View) -> View:
    """Without this, throttling and the trail would take every visitor for the proxy."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.COTERM_PROXIES:
            # Each of our proxies appends an address. Anything before those is the visitor's own claim.
            with suppress(IndexError, ValueError):
                hop = request.headers.get("X-Forwarded-For", "").split(",")[-settings.COTERM_PROXIES].strip()
                has_port = hop.count(":") == 1 or "]:" in hop
                request.META["REMOTE_ADDR"] = str(ip_address((hop.rpartition(":")[0] if has_port else hop).strip("[]")))
        return respond(request)

    return middleware
