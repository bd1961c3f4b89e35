"""Figures for Prometheus. They are read from the database, so every process gives the same answer."""

import logging
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.db import Error
from django.db.models import Count, Min
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cotermsite.operations.services import BROKER_ERRORS, waiting_messages
from orders.models import FINISHED, OrderState, Status
from rulebook.models import Head, Verification

logger = logging.getLogger(__name__)


class DeskCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            stored = [*_orders(), *_trail()]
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
