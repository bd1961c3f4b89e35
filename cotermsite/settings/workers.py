"""Celery: in the process by default, on Redis when configured."""

from cotermsite.environment import text

REDIS_URL = text("REDIS_URL")
