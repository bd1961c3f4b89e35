"""Log lines as text or JSON, with one for each request."""

import json
import logging
import re
import time
import uuid
from datetime import UTC, datetime

from django.http import HttpRequest, HttpResponse

from cotermsite.operations.proxies import View
from cotermsite.operations.secrets import without_secrets
from orders.support.plain_text import one_line, without_controls

logger = logging.getLogger("cotermsite.requests")
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": without_secrets(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if request_id := getattr(getattr(record, "request", None), "META", {}).get("coterm.request_id"):
            line["request_id"] = request_id
        if record.exc_info:
            line["exception"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {one_line(record.getMessage())}"
        if record.exc_info:
            line += "\n" + without_controls(self.formatException(record.exc_info))
        return without_secrets(line)


def log_requests(respond: View) -> View:
    """The query string is left out: it holds search terms and sign-in codes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        given = request.headers.get("X-Request-ID", "")
        request_id = request.META["coterm.request_id"] = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        started = time.perf_counter()
        response = respond(request)
        response["X-Request-ID"] = request_id
        # Only a user that the page already loaded: a log line must not need the database.
        user = getattr(request, "_cached_user", None)
        fields = {
            "request_id": request_id,
            "method": request.method,
            "path": request.path,
            "status": response.status_code,
            "ms": round((time.perf_counter() - started) * 1000),
            "user": user.get_username() if user else "",
            "address": request.META.get("REMOTE_ADDR", ""),
        }
        logger.info("%(method)s %(path)s %(status)s", fields, extra={"fields": fields})
        return response

    return middleware
