"""gunicorn's settings: `gunicorn -c python:cotermsite.operations.gunicorn`. Its own options override them."""

import os
from copy import deepcopy
from typing import Any

from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cotermsite.settings")

wsgi_app = "cotermsite.wsgi:application"
workers = int(os.environ.get("WEB_CONCURRENCY") or 2)
threads = 4
timeout = 300
control_socket_disable = True
forwarded_allow_ips = ""  # COTERM_PROXIES alone decides whether forwarded headers are believed
logconfig_dict: dict[str, Any] = deepcopy(settings.LOGGING)
logconfig_dict["loggers"] |= {
    "gunicorn.error": {"level": "INFO", "handlers": [], "propagate": True},
    "gunicorn.access": {"level": "WARNING", "handlers": []},  # Coterm logs each request itself
}


def post_worker_init(worker: object) -> None:
    from cotermsite.operations.starting import require_the_trail_key  # only now are the models loaded

    require_the_trail_key()
