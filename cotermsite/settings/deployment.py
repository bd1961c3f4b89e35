"""Hosts, HTTPS, logs and metrics. Naming a host other than this machine turns the secure settings on."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from cotermsite.environment import flag, text, whole_number
from cotermsite.settings.base import DATABASES, DEBUG, MIDDLEWARE

ALLOWED_HOSTS = text("COTERM_ALLOWED_HOSTS", "127.0.0.1,localhost").replace(",", " ").split()
for _host in ALLOWED_HOSTS:
    if "/" in _host or ":" in _host.rpartition("]")[2]:
        raise ImproperlyConfigured("COTERM_ALLOWED_HOSTS takes names such as coterm.example.com: no scheme or port.")
COTERM_PUBLIC = not set(ALLOWED_HOSTS) <= {"127.0.0.1", "localhost", "[::1]"}
if COTERM_PUBLIC and DEBUG:
    raise ImproperlyConfigured("COTERM_DEBUG shows code and data to visitors. Turn it off to serve other machines.")

COTERM_HTTPS = flag("COTERM_HTTPS", COTERM_PUBLIC)
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = COTERM_HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = COTERM_HTTPS
# Under the year that browsers' preload lists ask for, so that joining one takes a decision.
SECURE_HSTS_SECONDS = whole_number("COTERM_HSTS_SECONDS", 180 * 86400) * COTERM_HTTPS

COTERM_PROXIES = whole_number("COTERM_PROXIES", int(COTERM_HTTPS))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if COTERM_PROXIES else None

MIDDLEWARE[:0] = [
    "cotermsite.operations.proxies.client_address",
    "cotermsite.operations.probes.answer_probes",
    "cotermsite.operations.logs.log_requests",
]
COTERM_METRICS_TOKEN = text("COTERM_METRICS_TOKEN")

if DATABASES["default"]["ENGINE"].endswith("postgresql"):
    DATABASES["default"].setdefault("CONN_MAX_AGE", 60)
    DATABASES["default"].setdefault("CONN_HEALTH_CHECKS", True)
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)


def _one_of(name: str, default: str, *choices: str) -> str:
    if (value := text(name, default).lower()) not in choices:
        raise ImproperlyConfigured(f'{name} must be one of {", ".join(choices)}, not "{value}".')
    return value


_format = _one_of("COTERM_LOG_FORMAT", "json" if COTERM_PUBLIC else "text", "json", "text")
_level = _one_of("COTERM_LOG_LEVEL", "info" if COTERM_PUBLIC else "warning", "debug", "info", "warning", "error")
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "cotermsite.operations.logs.JsonFormatter"},
        "text": {"()": "cotermsite.operations.logs.TextFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _format}},
    # Other libraries stay at warnings: below that, some log the text of the files that they read.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _level == "error" else "WARNING"},
    "loggers": {
        **{name: {"level": _level.upper()} for name in ("cotermsite", "evaluations", "orders", "rulebook")},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # the request's own line has its status
    },
}
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
