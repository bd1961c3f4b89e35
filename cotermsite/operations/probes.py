"""/healthz, /readyz and /metrics.

They are middleware because probes and scrapers call by address over plain HTTP, which the host check and the
redirect to HTTPS would turn away.
"""

import hmac
import logging

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cotermsite.operations.metrics import DeskCollector
from cotermsite.operations.proxies import View
from cotermsite.operations.services import BROKER_ERRORS, pending_migrations, waiting_messages

logger = logging.getLogger(__name__)


def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    try:
        database = "needs migrate" if pending_migrations() else "ok"
    except Error as error:
        logger.error("The database cannot be reached: %s", error)
        database = "unreachable"
    broker = "not configured"
    if settings.REDIS_URL:
        try:
            waiting_messages()
            broker = "ok"
        except BROKER_ERRORS:
            broker = "unreachable"
    # Reviewers can work without the broker, and the sweep sends what it missed.
    status = "unavailable" if database != "ok" else "degraded" if broker == "unreachable" else "ok"
    report = {"status": status, "database": database, "broker": broker}
    return JsonResponse(report, status=503 if status == "unavailable" else 200)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.COTERM_METRICS_TOKEN:
        return HttpResponseNotFound("Set COTERM_METRICS_TOKEN to turn metrics on.", content_type="text/plain")
    expected = f"Bearer {settings.COTERM_METRICS_TOKEN}"
    if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), expected.encode()):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(DeskCollector()), content_type=CONTENT_TYPE_LATEST)


_PROBES = {
    path: never_cache(require_safe(view))
    for path, view in {"/healthz": alive, "/readyz": ready, "/metrics": metrics}.items()
}


def answer_probes(respond: View) -> View:
    return lambda request: _PROBES.get(request.path_info.removesuffix("/"), respond)(request)
