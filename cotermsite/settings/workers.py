"""Celery: in the process by default, on Redis when configured."""

from cotermsite.environment import text, whole_number

REDIS_URL = text("REDIS_URL")

COTERM_LEASE_SECONDS = whole_number("COTERM_LEASE_SECONDS", 30, minimum=1)
COTERM_SWEEP_SECONDS = whole_number("COTERM_SWEEP_SECONDS", 30, minimum=1)
COTERM_WORKER_WAIT_SECONDS = whole_number("COTERM_WORKER_WAIT_SECONDS", 15)
COTERM_VERIFY_HOURS = whole_number("COTERM_VERIFY_HOURS", 24, minimum=1)

COTERM_CELERY_APP = "cotermsite.celery.app"
CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_TASK_ALWAYS_EAGER = not REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# A message only points at job rows, and the sweep replaces a lost one. So a sender gives up at once.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 3, "socket_timeout": 3}
CELERY_BEAT_SCHEDULE = {
    "sweep": {
        "task": "orders.tasks.sweep",
        "schedule": COTERM_SWEEP_SECONDS,
        "options": {"expires": COTERM_SWEEP_SECONDS},
    },
    "verify the trail": {
        "task": "cotermsite.tasks.verify_trail_if_due",
        "schedule": 20 * COTERM_SWEEP_SECONDS,
        "options": {"expires": 60},
    },
}
