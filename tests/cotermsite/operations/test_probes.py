import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from prometheus_client.parser import text_string_to_metric_families

from orders.auditing.verifying import verify_audit
from orders.importing.conductor import import_orders
from orders.reading import get_reader
from tests.builders import a_draft, a_line
from tests.installations import REDIS_URL, free_port, needs_services

pytestmark = pytest.mark.django_db
TOKEN = "the scraper's token"


def scrape(client, settings):
    settings.COTERM_METRICS_TOKEN = TOKEN
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def test_ready_means_migrated(client):
    assert client.get("/readyz").json() == {"status": "ok", "database": "ok", "broker": "not configured"}
    MigrationRecorder(connection).record_unapplied("sessions", "0001_initial")
    response = client.get("/readyz")
    assert (response.status_code, response.json()["database"]) == (503, "needs migrate")


def test_a_lost_broker_degrades_but_keeps_serving(client, settings):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}"
    response = client.get("/readyz")
    assert (response.status_code, response.json()["status"]) == (200, "degraded")
    assert scrape(client, settings)["coterm_broker_up"] == 0


@needs_services
def test_a_real_broker_is_seen(client, settings):
    settings.REDIS_URL = REDIS_URL
    assert client.get("/readyz").json()["broker"] == "ok"
    assert scrape(client, settings)["coterm_broker_up"] == 1


def test_metrics_need_the_token(admin_client, settings):
    assert admin_client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.COTERM_METRICS_TOKEN = TOKEN
    for header in ("", "Bearer wrong", "Bearer é", TOKEN):
        assert admin_client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_count_what_is_stored(client, settings):
    drafts = [a_draft(), a_draft(number="AO-2", agreement="MSA-2"), a_draft(a_line(quantity="0"), number="AO-3")]
    list(import_orders(drafts, reader=get_reader("columns"), actor="ada"))
    assert "coterm_trail_intact" not in scrape(client, settings)
    verify_audit()
    found = scrape(client, settings)
    assert [found[f"coterm_orders {status}"] for status in ("open", "held", "signed")] == [2, 1, 0]
    assert (found["coterm_trail_events_total"], found["coterm_trail_intact"]) == (6, 1)
