from io import StringIO

import pytest
from django.core.checks import run_checks
from django.core.management import CommandError, call_command

from orders.api import guards, schemas
from orders.api.routes import api
from orders.connectors.tokens import create_token
from orders.models import ApiToken
from rulebook.models import Event
from tests.orders.api.conftest import Caller, an_order

pytestmark = pytest.mark.django_db
ROUTES = {"checks": {"POST"}, "orders": {"GET", "POST"}, "orders/Q-1": {"GET"}, "openapi.json": {"GET"}}


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_routes_below_are_all_that_there_are():
    served = {
        path.replace("{path:number}", "Q-1"): {method for each in view.operations for method in each.methods}
        for path, view in api.default_router.path_operations.items()
    }
    assert served == ROUTES


@pytest.mark.parametrize("role", ["importer", "reviewer", "lead", "auditor", "no token", "a wrong token", "a session"])
def test_every_route_against_every_role(importer, admin_user, role):
    importer.post("orders", an_order())
    strangers = {"no token": "", "a wrong token": "coterm_é", "a session": ""}
    caller = Caller(strangers[role] if role in strangers else create_token(role, role, actor="test"))
    if role == "a session":
        caller.client.force_login(admin_user)
    events = Event.objects.count()
    for route, methods in ROUTES.items():
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            may = method == "GET" or role in ("importer", "lead")
            expected = 405 if method not in methods else 401 if role in strangers else 200 if may else 403
            assert caller.call(method, route, an_order()).status_code == expected, (method, route)
    assert Event.objects.count() == events


def test_a_tokens_life():
    token = run("add_token", "quoting tool", "--role", "auditor").split()[-1]
    assert Caller(token).get("orders").status_code == 200
    assert "quoting tool  auditor" in run("list_tokens") and "in use" in run("list_tokens")
    run("revoke_token", "quoting tool")
    assert Caller(token).get("orders").status_code == 401 and "revoked" in run("list_tokens")
    assert list(Event.objects.order_by("seq").values_list("action", "subject")) == [
        ("token.created", "token:quoting tool"),
        ("token.revoked", "token:quoting tool"),
    ]
    assert token[-20:] not in f"{ApiToken.objects.values().get()}{list(Event.objects.values())}{run('list_tokens')}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("add_token", "cpq", "--role", "importer"), "already a token"),
        (("add_token", "new", "--role", "boss"), "auditor, importer, lead, reviewer"),
        (("add_token", "a\nb", "--role", "lead"), "Name the token"),
        (("revoke_token", "other"), "No token in use"),
    ],
)
def test_a_refused_command_says_why(importer, arguments, message):
    with pytest.raises(CommandError, match=message):
        run(*arguments)


def test_each_token_has_a_rate_of_its_own(importer, settings, monkeypatch):
    settings.COTERM_API_REQUESTS_PER_MINUTE, now = 2, guards.time.time() // 60 * 60 + 15
    monkeypatch.setattr(guards.time, "time", lambda: now)
    replies = [importer.get("orders") for _ in range(3)]
    assert [each.status_code for each in replies] == [200, 200, 429] and replies[2]["Retry-After"] == "45"
    assert Caller(create_token("other", "auditor", actor="test")).get("orders").status_code == 200
    now += 45
    assert importer.get("orders").status_code == 200


def test_a_body_is_limited(importer):
    assert importer.post("checks", " " * (guards.MAX_BODY_BYTES + 1)).status_code == 413
    assert importer.call("POST", "checks", headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_the_caps_check_covers_the_replies(monkeypatch):
    class Helpful(schemas.Result):
        corrected_price: str | None

    assert run_checks() == []
    monkeypatch.setattr(schemas, "Result", Helpful)
    assert [(each.id, "corrected_price" in each.msg) for each in run_checks()] == [("orders.E001", True)]
