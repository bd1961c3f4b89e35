"""Asking the database and the broker how they are."""

import redis
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

BROKER_ERRORS = (redis.RedisError, ValueError)


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def waiting_messages() -> int:
    """Raises one of BROKER_ERRORS when Redis does not answer."""
    with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, retry=None) as broker:
        return int(broker.llen("celery"))


def answering_workers() -> int:
    from cotermsite.celery import app  # slow to import, and pages never need it

    return len(app.control.ping(timeout=2))
