"""What a request must pass before a route runs: its token, its role, its rate and its size."""

import time
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Permission
from django.core.cache import cache
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle

from orders.connectors.tokens import token_in_use
from orders.models import ApiToken

MAX_BODY_BYTES = 2 * 2**20
_MINUTE = 60


class BearerToken(HttpBearer):
    """A token from `add_token`."""

    def __init__(self, permission: str) -> None:
        super().__init__()
        self.permission = permission

    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        if (stored := token_in_use(token.strip())) is None:
            return None
        granted = Permission.objects.filter(group__name=stored.role, content_type__app_label="orders")
        if not granted.filter(codename=self.permission).exists():
            raise HttpError(403, f"This token's role, {stored.role}, may not use this route.")
        return stored


class RateLimit(BaseThrottle):
    """Counts each token's requests by the clock's minute. Ninja's own throttles are not safe between threads."""

    def allow_request(self, request: Any) -> bool:
        key = f"api-requests:{request.auth.digest}:{int(time.time()) // _MINUTE}"
        cache.add(key, 0, 2 * _MINUTE)
        return bool(cache.incr(key) <= settings.COTERM_API_REQUESTS_PER_MINUTE)

    def wait(self) -> float:
        return _MINUTE - int(time.time()) % _MINUTE


def body_of(request: HttpRequest) -> bytes:
    """A body that is too long is refused unread."""
    length = request.headers.get("Content-Length", "")
    if not length and request.headers.get("Transfer-Encoding"):
        raise HttpError(411, "Send the body with a Content-Length, not in chunks.")
    if length.isdecimal() and int(length) > MAX_BODY_BYTES:
        raise HttpError(413, f"The body is too large: the limit is {MAX_BODY_BYTES // 2**20} MB.")
    return request.body
