"""A deployment to break: Redis, workers, the scheduler and importers as processes, and a model that can stall."""

import re
import sys
import threading
from collections import Counter
from contextlib import ExitStack, suppress

import redis
from django.db import connection
from django.db.models import Count

from orders.auditing.verifying import verify_audit
from orders.intake import render_form
from orders.models import Check, DailyCalls, Job, ModelCall, OrderState, Revision
from tests.builders import a_line, an_order
from tests.installations import free_port, running, wait_until
from tests.model_server import ModelServer, silence

CAP = 100


def waiting_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )
        return cursor.fetchone()[0]


class Desk(ExitStack):
    def __init__(self, folder, env):
        super().__init__()
        self.folder, self.log, self.port = folder, folder / "processes.log", free_port()
        self.redis = redis.Redis("127.0.0.1", self.port, retry=None)
        self.model = self.enter_context(ModelServer(self._answer))
        self.answers_before_stalling, self.resumed = sys.maxsize, threading.Event()
        self.callback(self.resumed.set)
        self.env = env | self.model.settings()
        self.env |= {
            "REDIS_URL": f"redis://127.0.0.1:{self.port}",
            "COTERM_READER": "model",
            "COTERM_MAX_CALLS_PER_DAY": str(CAP),
            "COTERM_MODEL_CONCURRENCY": "1",  # which puts eight orders in a message
            "COTERM_LEASE_SECONDS": "5",
            "COTERM_SWEEP_SECONDS": "1",
            "COTERM_WORKER_WAIT_SECONDS": "600",  # or an importer would cover for the workers
        }

    def _answer(self, received):
        if len(self.model.received) > self.answers_before_stalling:
            self.resumed.wait()
        return silence(received)

    def write_orders(self, count):
        self.orders = [f"AO-{number:04}" for number in range(count)]
        (self.folder / "orders").mkdir()
        for number in self.orders:
            order = an_order(a_line(narrative=f"Usual terms for {number}."), number=number)
            (self.folder / "orders" / f"{number}.txt").write_text(render_form(order))

    def start(self, *command, **options):
        return self.enter_context(running(command, self.env, self.log, **options))

    def start_redis(self):
        server = self.start(
            "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--dir", self.folder
        )

        def answers():
            with suppress(redis.ConnectionError):
                return self.redis.ping()

        wait_until(answers, "Redis answers")
        return server

    def start_workers(self, count=1, *more):
        options = [*more, "--without-mingle", "--without-gossip", f"--concurrency={count}"]
        return self.start(sys.executable, "-m", "celery", "-A", "cotermsite", "worker", *options)

    def start_scheduler(self):
        return self.start(sys.executable, "-m", "celery", "-A", "cotermsite", "beat", "-s", self.folder / "schedule")

    def start_import(self, *paths, **options):
        paths = paths or [self.folder / "orders"]
        return self.start(sys.executable, "manage.py", "check_orders", *paths, "--format=jsonl", **options)

    def wait_for_a_stalled_call(self):
        """Gives the orders whose replies are recorded by then."""
        wait_until(lambda: len(self.model.received) > self.answers_before_stalling, "a call is out")
        wait_until(lambda: ModelCall.objects.count() >= self.answers_before_stalling, "earlier replies are recorded")
        recorded = set(ModelCall.objects.values_list("order", flat=True))
        assert len(recorded) == self.answers_before_stalling
        return recorded

    def wait_for_the_jobs(self):
        wait_until(lambda: OrderState.objects.count() == len(self.orders) and not Job.objects.exists(), "jobs are done")

    def calls_by_order(self):
        return Counter(re.search(r"AO-\d+", each.user)[0] for each in self.model.received)

    def assert_sound(self, *, read=None, lost_calls=0):
        """`read` is how many orders got the model's reading. Only a call that was cut off may be made again."""
        read = len(self.orders) if read is None else read
        # This also proves that each order names its latest check as the current one.
        assert verify_audit().orders == Revision.objects.count() == len(self.orders)
        assert not OrderState.objects.filter(current_check=None).exists()
        assert not Check.objects.values("revision", "inputs_digest").annotate(n=Count("id")).filter(n__gt=1)
        assert OrderState.objects.filter(held=False).count() == Check.objects.filter(held=False).count() == read

        bought = Counter(ModelCall.objects.filter(outcome__in=ModelCall.BOUGHT).values_list("order", flat=True))
        assert list(bought.values()) == [1] * read
        assert len(self.model.received) == read + lost_calls
        counted = sum(DailyCalls.objects.values_list("calls", flat=True))
        assert len(self.model.received) <= counted <= int(self.env["COTERM_MAX_CALLS_PER_DAY"])
