"""What is timed. Each step runs in a process of its own, so that its peak memory is its own."""

import gc
import hashlib
import os
import statistics
import time
from collections.abc import Callable
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from orders.auditing.verifying import verify_audit
from orders.models import Check, Line, LineCheck, ModelCall, OrderState, Original, OriginalPart, Revision
from orders.reporting.agreements import agreement_url
from orders.reporting.results import quarters
from orders.review.correcting import correct_reading
from rulebook.models import Event
from rulebook.trail.guards import lift_guards
from rulebook.trail.tables import evidence_models

ROWS_PER_CALL = 1000
PAGE_VIEWS = 15
ORDERS_CORRECTED = 20
Figures = dict[str, Any]


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def prepare(records: str) -> Figures:
    call_command("migrate", verbosity=0)
    call_command("load_records" if os.path.isdir(records) else "loaddata", records, verbosity=0)
    return {}


def check_orders(folder: str, reader: str) -> Figures:
    for entry in os.scandir(folder):  # or the time would depend on what the system still has in its cache
        with open(entry, "rb") as file:
            while file.read(2**16):
                pass
    with open(os.devnull, "w") as nowhere:
        arguments = [folder, "--format=jsonl", f"--reader={reader}"]
        seconds = seconds_of(lambda: call_command("check_orders", *arguments, stdout=nowhere))
    return {"seconds": seconds, "replies": ModelCall.objects.filter(outcome=ModelCall.Outcome.ANSWERED).count()}


def bulk_create() -> Figures:
    """Empties the tables that the import filled, and times putting its rows back from ready-made instances."""
    rows: dict[type[models.Model], list[Any]] = {
        model: list(model._default_manager.order_by("pk"))
        for model in (Revision, Line, Check, LineCheck, OrderState, Original, OriginalPart)
    }
    rows[Event] = list(Event.objects.filter(subject__startswith="order:").order_by("pk"))
    lift_guards()
    tables = [model._meta.db_table for model in rows]
    with connection.constraint_checks_disabled():
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))

    def store() -> None:
        with transaction.atomic():
            for model, instances in rows.items():
                remaining = iter(instances)
                while batch := list(islice(remaining, ROWS_PER_CALL)):
                    model._default_manager.bulk_create(batch)

    gc.freeze()  # or the baseline would pay for collecting around all the instances held here
    return {"seconds": seconds_of(store), "rows": sum(map(len, rows.values()))}


def verify() -> Figures:
    return {"seconds": seconds_of(verify_audit)}


def read_and_hash() -> Figures:
    """Every row that the trail covers, through a plain cursor into one SHA-256."""

    def work() -> None:
        digest = hashlib.sha256()
        for table in [Event._meta.db_table, *(model._meta.db_table for model in evidence_models())]:
            with transaction.atomic(), connection.chunked_cursor() as cursor:
                cursor.execute(f'SELECT * FROM "{table}"')
                while rows := cursor.fetchmany(2000):
                    digest.update(repr(rows).encode())

    return {"seconds": seconds_of(work)}


def review_a_few() -> Figures:
    """As many at every size, so that the Corrected filter has rows to show, and few of them."""
    user = User.objects.create_superuser("benchmark")
    for state in OrderState.objects.order_by("id")[:ORDERS_CORRECTED]:
        line = state.revision.lines.earliest("id")
        seen: dict[str, Any] = {"number": state.number, "check_id": state.current_check_id, "line_id": line.id}
        correct_reading(**seen, user=user, reason="For the benchmark.", start=line.service_start or state.order_date)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would have, on a database that grew over years
    return {}


def pages() -> Figures:
    client = Client(headers={"Host": "localhost"})
    client.force_login(user := User.objects.get())
    order = OrderState.objects.order_by("id")[OrderState.objects.count() // 2]
    orders = reverse("admin:orders_orderstate_changelist")
    results, trail = reverse("admin:orders_results"), reverse("admin:rulebook_event_changelist")
    first, last = next(days for days in quarters().values() if order.order_date >= days[0])
    quarter = {"from": first, "to": last, "seller": order.seller, "currency": order.currency}
    urls = {
        "Queue": orders,
        "Order page": reverse("admin:orders_orderstate_change", args=[order.pk]),
        "Search by order": f"{orders}?{urlencode({'q': order.number})}",
        "Search by customer": f"{orders}?{urlencode({'q': order.customer})}",
        "Search by seller": f"{orders}?{urlencode({'q': order.raised_by})}",
        "Corrected filter": f"{orders}?status=corrected",
        "Waiting filter": f"{orders}?age=0-1",
        "Filter by seller": f"{orders}?{urlencode({'seller': order.seller, 'found': 'standing'})}",
        "Results": results,
        "Results of a seller's quarter": f"{results}?{urlencode(quarter)}",
        "Agreements": reverse("admin:rulebook_subscription_changelist"),
        "Agreement page": agreement_url(order.agreement),
        "Holds": reverse("admin:evaluations_holds"),
        "Trail by reviewer and date": f"{trail}?{urlencode({'q': user.username, 'from': timezone.localdate()})}",
        "Home page": reverse("admin:index"),
        "Board": reverse("admin:evaluations_board"),
    }
    return {"pages": {name: _view(client, url) for name, url in urls.items()}}


def _view(client: Client, url: str) -> Figures:
    client.get(url)  # compiles its templates
    with CaptureQueriesContext(connection) as queries:
        status = client.get(url, follow=True).status_code
    count = len(queries)
    if status != 200:
        raise RuntimeError(f"{url} answered {status}")
    times = [seconds_of(lambda: client.get(url, follow=True)) for _ in range(PAGE_VIEWS)]
    return {"seconds": statistics.median(times), "queries": count}
