"""Figures for Prometheus. They are read from the database, so every process gives the same answer."""

import logging
from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.conf import settings
from django.db import Error
from django.db.models import Count, Min, Q
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cotermsite.operations.services import BROKER_ERRORS, waiting_messages
from orders.models import FINISHED, Job, ModelCall, OrderState, Status
from orders.reading.model.ledger import calls_today
from rulebook.models import Head, Verification

logger = logging.getLogger(__name__)


class DeskCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            stored = [*_orders(), *_trail(), *_jobs(), *_calls()]
        except Error as error:
            logger.error("Metrics cannot read the database: %s", error)
            stored = []
        yield _gauge("database_up", "1 if the database answered.", bool(stored))
        yield from stored
        yield from _broker()


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"coterm_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"coterm_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _orders() -> Iterator[Metric]:
    counts = dict(OrderState.objects.order_by().values_list("status").annotate(Count("id")))
    yield _gauges("orders", "Orders by status.", "status", dict.fromkeys(Status.values, 0) | counts)
    if oldest := OrderState.objects.exclude(status__in=FINISHED).aggregate(at=Min("received_at"))["at"]:
        yield _gauge("oldest_open_order_timestamp_seconds", "When the oldest open order came in.", oldest.timestamp())


def _trail() -> Iterator[Metric]:
    if head := Head.objects.first():
        yield CounterMetricFamily("coterm_trail_events", "Events in the audit trail.", head.seq)
    if last := Verification.objects.order_by("id").last():
        yield _gauge("trail_intact", "1 if the last verification passed.", last.intact)
        yield _gauge("trail_verified_timestamp_seconds", "When the trail was last verified.", last.at.timestamp())


def _jobs() -> Iterator[Metric]:
    later = Q(due_at__gt=timezone.now())
    states = {
        Job.State.DUE: Q(due_at__isnull=False) & ~later,
        Job.State.RUNNING: later & ~Q(holder=""),
        Job.State.POSTPONED: later & Q(holder=""),
        Job.State.GIVEN_UP: Q(due_at=None),
    }
    counts = {state.value: Job.objects.filter(which).count() for state, which in states.items()}
    yield _gauges("jobs", "Model calls and rechecks still to be done, by state.", "state", counts)


def _calls() -> Iterator[Metric]:
    recent = ModelCall.objects.filter(at__gt=timezone.now() - timedelta(hours=1))
    counts = dict.fromkeys(ModelCall.Outcome.values, 0) | dict(recent.values_list("outcome").annotate(Count("id")))
    yield _gauges("model_calls_last_hour", "Model calls in the last hour, by outcome.", "outcome", counts)
    yield _gauge("model_calls_today", "Calls counted against today's cap.", calls_today())
    yield _gauge("model_calls_daily_cap", "COTERM_MAX_CALLS_PER_DAY.", settings.COTERM_MAX_CALLS_PER_DAY)


def _broker() -> Iterator[Metric]:
    if not settings.REDIS_URL:
        return
    try:
        waiting = waiting_messages()
    except BROKER_ERRORS:
        waiting = None
    yield _gauge("broker_up", "1 if Redis answered.", waiting is not None)
    if waiting is not None:
        yield _gauge("broker_messages", "Messages that wait for a worker.", waiting)
