"""Every role against every admin address. A new address is walked without being listed here."""

import csv
import re
from io import BytesIO, StringIO

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver
from openpyxl import load_workbook

from orders.auditing.verifying import verify_audit
from orders.models import Check, Line, LineCheck, Revision
from rulebook.models import Event
from rulebook.records import record_models
from tests.conftest import ROOT
from tests.desk import EARLIER, OVERPRICED, correct, person, state_of, store

pytestmark = pytest.mark.django_db
ROLES = ("importer", "reviewer", "lead", "auditor")
REVIEWERS = {"reviewer", "lead"}
REVIEW_STEPS = ("sign", "close", "correct", "dispute", "comment", "assign", "recheck")

# Who may use the addresses that act. Every other page of the desk is for all four roles to read.
ACTING = {
    "orders_upload": {"importer", "lead"},
    "orders_upload_files": {"importer", "lead"},
    "orders_pack": {"auditor", "lead"},
    "evaluations_promote": REVIEWERS,
    "evaluations_decide": {"lead"},
    **{f"orders_orderstate_{step}": REVIEWERS for step in REVIEW_STEPS},
}
OWN_ACCOUNT = {"index", "login", "logout", "password_change", "password_change_done", "jsi18n"}
PRICING = {
    **{"protected_price": "1", "list_price": "1", "discount_pct": "99", "unit_price": "1", "extended": "1"},
    **{"end": "2030-01-01", "verdict": "TIES", "recommendation": "PASS", "at_issue": "0", "post": "yes", "_save": "1"},
}


@pytest.fixture
def addresses(ben):
    """Each admin route's name, and an address for it. Ids are those of stored rows wherever there is one."""
    call_command("loaddata", str(ROOT / "docs/examples/corpus.json"), stdout=StringIO())
    correct(store(OVERPRICED), ben, start=EARLIER)
    samples = {"token": "0" * 8 + "-0000" * 3 + "-" + "0" * 12, "name": "uncategorized", "app_label": "orders"}
    ids = {"orderstate": state_of().id, "user": ben.id, "group": ben.groups.get().id}  # evidence always counts from 1

    def walk(patterns, prefix, own_id):
        for each in patterns:
            route = prefix + str(each.pattern)
            if isinstance(each, URLResolver):
                yield from walk(each.url_patterns, route, ids.get(route.split("/")[-2], 1))
            elif each.name:
                route = re.sub(r"\^\(\?P<(\w+)>.*?\)/\$", r"<\1>/", route)
                yield each.name, re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(samples.get(m[1], own_id)), route)

    found = dict(walk(admin.site.get_urls(), "/admin/", 1))
    assert found.keys() >= ACTING.keys() | OWN_ACCOUNT and len(found) > 60
    del found["logout"]
    return found


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def writes_during(request):
    with CaptureQueriesContext(connection) as queries:
        response = request()
    return response, [
        each["sql"] for each in queries if re.search(r"^(\d+ times: )?(INSERT|UPDATE|DELETE)", each["sql"])
    ]


def test_nobody_gets_past_sign_in(addresses, client):
    for name, url in addresses.items():
        for response in (client.get(url), client.post(url, PRICING)):
            assert name == "login" or response.url.startswith("/admin/login/"), url


def test_staff_without_a_role_see_nothing(addresses):
    client = signed_in(User.objects.create_user("newcomer", is_staff=True))
    for name, url in addresses.items():
        for response in (client.get(url), client.post(url, PRICING)):
            assert name in OWN_ACCOUNT or response.status_code in (403, 404) or "AO-1" not in response.text, url
            assert name in OWN_ACCOUNT or response.status_code != 200, url
    assert "AO-1" not in client.get("/admin/").text and "USD" not in client.get("/admin/").text


@pytest.mark.parametrize("role", ROLES)
def test_a_role_reaches_only_its_own_pages_and_get_changes_nothing(addresses, role):
    client = signed_in(person("pat", role))
    for name, url in addresses.items():
        response, writes = writes_during(lambda url=url: client.get(url))
        assert writes == [], url
        if name in ACTING:
            assert (response.status_code != 403) == (role in ACTING[name]), url
            assert (client.post(url).status_code != 403) == (role in ACTING[name]), url
        elif name.startswith("auth_") or name.endswith("_add"):
            assert response.status_code == 403, url
        elif name.endswith("_changelist") or name in ("rulebook_rules", "evaluations_board", "evaluations_holds"):
            assert response.status_code == 200, url
        if name not in ACTING:
            assert writes_during(lambda url=url: client.post(url, PRICING))[1] == [], url


@pytest.mark.parametrize("role", ROLES)
def test_only_reviewers_have_list_actions(addresses, role, rf):
    request = rf.get("/")
    request.user = person("pat", role)
    offered = {
        name
        for each in admin.site._registry.values()
        if each.has_view_permission(request)
        for name in each.get_actions(request)
    }
    every = {"sign_off_clean_orders", "recheck", "assign_orders"}
    assert offered == (every if role in REVIEWERS else set())
    client = signed_in(request.user)
    for action in every:
        response = client.post(
            addresses["orders_orderstate_changelist"], {"action": action, "_selected_action": state_of().id}
        )
        assert (response.status_code != 403) == (role in REVIEWERS)


def test_no_address_lets_a_superuser_write_pricing(addresses, admin_client):
    def pricing():
        return [
            list(model.objects.order_by("id").values())
            for model in (*record_models(), Revision, Line, Check, LineCheck)
        ]

    before, events = pricing(), Event.objects.count()
    for name, url in addresses.items():
        if name.startswith("auth_"):
            continue
        for data in (PRICING, PRICING | {"action": "delete_selected", "_selected_action": 1}):
            assert admin_client.post(url, data).status_code < 500, url
        if name.endswith("_add"):
            assert admin_client.get(url).status_code == 403, url
    assert pricing() == before and any(before)
    assert verify_audit().events == events


def test_every_list_exports_all_its_rows(addresses, admin_client):
    for model in admin.site._registry:
        listing = admin_client.get(addresses[f"{model._meta.app_label}_{model._meta.model_name}_changelist"])
        export = f"/admin/export/{model._meta.app_label}/{model._meta.model_name}"
        rows = list(csv.reader(StringIO(admin_client.get(f"{export}.csv").getvalue().decode())))
        sheet = load_workbook(BytesIO(admin_client.get(f"{export}.xlsx").content)).active
        assert len(rows) == len(list(sheet.rows)) == 1 + listing.context["cl"].result_count, export
        assert (f"{export}.csv" in listing.text) == (len(rows) > 1), export
