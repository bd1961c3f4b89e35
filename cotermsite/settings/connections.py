"""The API, the Salesforce sync and notices: see docs/api.md, docs/salesforce.md and docs/notices.md."""

import re
from datetime import date
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from cotermsite.environment import env, text, whole_number
from cotermsite.settings.base import INSTALLED_APPS
from cotermsite.settings.deployment import ALLOWED_HOSTS, COTERM_HTTPS, COTERM_PUBLIC
from cotermsite.settings.workers import CELERY_BEAT_SCHEDULE, COTERM_SWEEP_SECONDS
from rulebook.engine.money import MINOR_PLACES


def _words(name: str, default: str = "") -> list[str]:
    return text(name, default).lower().replace(",", " ").split()


def _day(name: str) -> date | None:
    value = text(name)
    try:
        return date.fromisoformat(value) if value else None
    except ValueError:
        raise ImproperlyConfigured(f'{name} must be a date like 2026-01-31, not "{value}".') from None


def _currency(name: str) -> str:
    value = text(name, "USD")
    if value.upper() not in MINOR_PLACES:
        raise ImproperlyConfigured(f'{name} must be an ISO 4217 code, such as USD, not "{value}".')
    return value.upper()


INSTALLED_APPS.append("ninja")  # for its copy of Swagger UI
COTERM_API_REQUESTS_PER_MINUTE = whole_number("COTERM_API_REQUESTS_PER_MINUTE", 600, minimum=1)

COTERM_SALESFORCE_URL = text("COTERM_SALESFORCE_URL").rstrip("/")
COTERM_SALESFORCE_CLIENT_ID = text("COTERM_SALESFORCE_CLIENT_ID")
COTERM_SALESFORCE_CLIENT_SECRET = text("COTERM_SALESFORCE_CLIENT_SECRET")
COTERM_SALESFORCE_FROM = _day("COTERM_SALESFORCE_FROM")
COTERM_SALESFORCE_CURRENCY = _currency("COTERM_SALESFORCE_CURRENCY")
COTERM_SYNC_MINUTES = whole_number("COTERM_SYNC_MINUTES", 15)

_site = f"http{'s' * COTERM_HTTPS}://{ALLOWED_HOSTS[0]}" if COTERM_PUBLIC else "http://127.0.0.1:8000"
COTERM_SITE_URL = text("COTERM_SITE_URL", _site).rstrip("/")
_TOPICS = ("assigned", "second-review", "imported", "digest", "sync", "breach")
COTERM_NOTICES = _words("COTERM_NOTICES", ",".join(_TOPICS))
if _unknown := sorted(set(COTERM_NOTICES) - {*_TOPICS, "none"}):
    raise ImproperlyConfigured(f'COTERM_NOTICES has "{_unknown[0]}". Choose from {", ".join(_TOPICS)}, or none.')
COTERM_SELLER_DOMAINS = [domain.lstrip("@") for domain in _words("COTERM_SELLER_DOMAINS")]
COTERM_DIGEST_HOUR = whole_number("COTERM_DIGEST_HOUR", 8)
if COTERM_DIGEST_HOUR > 23:
    raise ImproperlyConfigured("COTERM_DIGEST_HOUR must be from 0 to 23.")

# The word SECRET keeps it off Django's error pages. A comma within a URL, as between recipients, is kept.
COTERM_SECRET_CHAT_URLS = re.sub(r",(?=\s|$|\w+://)", " ", text("COTERM_CHAT_URLS")).split()

DEFAULT_FROM_EMAIL = text("COTERM_EMAIL_FROM", "coterm@localhost")
EMAIL_HOST, EMAIL_TIMEOUT = "", 20
if _email := text("COTERM_EMAIL_URL"):
    try:
        _server = env.email_url_config(_email) if _email.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")) else {}
    except ValueError:
        _server = {}
    if not _server.get("EMAIL_HOST"):
        raise ImproperlyConfigured("COTERM_EMAIL_URL must be like smtp+tls://user:password@mail.example.com:587.")
    EMAIL_HOST = _server["EMAIL_HOST"]
    EMAIL_PORT = _server["EMAIL_PORT"] or {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}[urlsplit(_email).scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _server["EMAIL_HOST_USER"] or "", _server["EMAIL_HOST_PASSWORD"] or ""
    EMAIL_USE_TLS, EMAIL_USE_SSL = _server.get("EMAIL_USE_TLS", False), _server.get("EMAIL_USE_SSL", False)

# Each task asks the database whether its work is due. `serve` runs the same ones where there is no broker.
COTERM_SCHEDULED_TASKS = [
    *(["orders.tasks.sync_if_due"] if COTERM_SALESFORCE_URL and COTERM_SYNC_MINUTES else []),
    *(["orders.tasks.send_notices"] if EMAIL_HOST or COTERM_SECRET_CHAT_URLS else []),
]
for _task in COTERM_SCHEDULED_TASKS:
    CELERY_BEAT_SCHEDULE[_task] = {
        "task": _task,
        "schedule": COTERM_SWEEP_SECONDS,
        "options": {"expires": COTERM_SWEEP_SECONDS},
    }
