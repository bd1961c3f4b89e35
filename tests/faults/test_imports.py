import json
import subprocess
import threading

from django.db import connection, transaction

from orders.auditing.verifying import verify_audit
from orders.models import Check, Line, OrderState, Revision
from orders.support.batching import ORDERS_PER_BATCH
from tests.faults.desk import waiting_for_a_lock
from tests.installations import kill, wait_until


def test_an_import_killed_half_way_and_run_again(desk, coterm):
    desk.write_orders(ORDERS_PER_BATCH + 20)
    desk.env["COTERM_READER"] = "columns"
    # Its results overflow a pipe that nobody reads, which stops it after the first batch.
    importer = desk.start_import(stdout=subprocess.PIPE)
    wait_until(OrderState.objects.exists, "the first batch is stored")
    with importer.stdout, transaction.atomic():
        if connection.vendor == "postgresql":  # there it can be caught with the second batch half written
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {Check._meta.db_table} IN SHARE MODE")
            threading.Thread(target=importer.stdout.read).start()
            wait_until(waiting_for_a_lock, "the revisions are written and the checks are not")
        kill(importer)
    assert verify_audit().orders == Revision.objects.count() == Check.objects.count() == ORDERS_PER_BATCH

    again = coterm("check_orders", desk.folder / "orders", "--format=jsonl", "--reader=columns")
    assert [json.loads(line)["order"] for line in again.stdout.splitlines()] == desk.orders
    assert f"{ORDERS_PER_BATCH} already stored, 20 new" in again.stderr
    assert verify_audit().orders == Line.objects.count() == Check.objects.count() == len(desk.orders)


def test_an_import_killed_mid_call_buys_only_what_it_lacks(desk):
    desk.write_orders(6)
    desk.env |= {"REDIS_URL": "", "COTERM_LEASE_SECONDS": "2"}
    desk.answers_before_stalling = 3
    importer = desk.start_import()
    recorded = desk.wait_for_a_stalled_call()
    kill(importer)
    desk.resumed.set()
    assert desk.start_import().wait(120) == 0
    desk.assert_sound(lost_calls=1)
    assert {desk.calls_by_order()[order] for order in recorded} == {1}
