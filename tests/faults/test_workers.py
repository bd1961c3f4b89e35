from django.db import connection, transaction

from orders.models import Job, OrderState
from rulebook.models import Head, Verification
from tests.faults.desk import waiting_for_a_lock
from tests.installations import kill, needs_services, wait_until


@needs_services
def test_a_worker_killed_mid_call(desk):
    desk.write_orders(6)
    desk.answers_before_stalling = 3
    desk.start_redis()
    worker, importer, _ = desk.start_workers(), desk.start_import(), desk.start_scheduler()
    recorded = desk.wait_for_a_stalled_call()
    kill(worker)
    desk.resumed.set()
    desk.start_workers()
    assert importer.wait(120) == 0
    desk.assert_sound(lost_calls=1)
    assert {desk.calls_by_order()[order] for order in recorded} == {1}


@needs_services
def test_redis_restarted_empty(desk):
    desk.write_orders(32)
    desk.answers_before_stalling = 1
    server = desk.start_redis()
    importer = desk.start_import()
    wait_until(lambda: desk.redis.llen("celery") == 4, "the messages are sent")
    desk.start_workers(), desk.start_scheduler()
    desk.wait_for_a_stalled_call()
    assert any(b"run_jobs" in message for message in desk.redis.lrange("celery", 0, -1))
    kill(server)
    desk.start_redis()
    desk.resumed.set()
    assert importer.wait(120) == 0
    desk.assert_sound()


@needs_services
def test_the_broker_down_at_commit(desk):
    desk.write_orders(12)
    desk.answers_before_stalling = 2
    importer = desk.start_import()
    desk.wait_for_a_stalled_call()  # the importer has begun the work itself
    kill(importer)
    assert (OrderState.objects.filter(held=True).count(), Job.objects.count()) == (12, 12)
    desk.resumed.set()
    desk.start_redis(), desk.start_workers(), desk.start_scheduler()
    desk.wait_for_the_jobs()
    desk.assert_sound(lost_calls=1)


@needs_services
def test_a_message_delivered_twice(desk):
    desk.write_orders(8)
    desk.answers_before_stalling = 1
    desk.start_redis()
    importer = desk.start_import()
    (message,) = wait_until(lambda: desk.redis.lrange("celery", 0, -1), "the message is sent")
    desk.redis.lpush("celery", message)
    desk.start_workers(2, "--loglevel=INFO")

    def deliveries_done():
        return desk.log.read_text().count(" succeeded in ")

    wait_until(lambda: deliveries_done() == 1, "one copy is done with while the other is mid-call")
    desk.resumed.set()
    assert importer.wait(120) == 0
    desk.redis.lpush("celery", message)
    wait_until(lambda: deliveries_done() == 3, "a late copy is done with")
    desk.assert_sound()


@needs_services
def test_the_database_connection_dropped(desk):
    desk.write_orders(6)
    desk.answers_before_stalling = 3
    desk.start_redis()
    desk.start_workers(), desk.start_scheduler()
    importer = desk.start_import()
    desk.wait_for_a_stalled_call()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        assert cursor.rowcount >= 2
    desk.resumed.set()
    assert importer.wait(120) == 1 and "The database failed" in desk.log.read_text()
    desk.wait_for_the_jobs()
    desk.assert_sound()  # even the reply that was on its way is kept


@needs_services
def test_two_importers_and_four_workers_at_the_cap(desk):
    desk.write_orders(48)
    desk.env["COTERM_MAX_CALLS_PER_DAY"] = "37"
    desk.start_redis()
    desk.start_workers(4), desk.start_scheduler()
    files = sorted((desk.folder / "orders").iterdir())
    with transaction.atomic():
        Head.objects.select_for_update().get()  # so that neither has the field to itself
        importers = [desk.start_import(*files[:40]), desk.start_import(*reversed(files[8:]))]
        wait_until(lambda: waiting_for_a_lock() >= 2, "both importers are ready to write")
    assert [importer.wait(120) for importer in importers] == [0, 0]
    wait_until(lambda: {job.state for job in Job.objects.all()} == {Job.State.POSTPONED}, "the rest wait for tomorrow")
    desk.assert_sound(read=37)
    assert OrderState.objects.filter(held=True).count() == Job.objects.count() == 11


@needs_services
def test_the_scheduler_has_the_trail_verified(desk):
    desk.start_redis(), desk.start_workers(), desk.start_scheduler()
    assert wait_until(Verification.objects.first, "the trail is verified").intact
