from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, Permission, User
from django.core.management import CommandError, call_command
from django.db.models import F

from cotermsite.access.users import create_user
from orders.auditing.verifying import verify_audit
from rulebook.models import Event

pytestmark = pytest.mark.django_db


def events(since=0):
    return list(Event.objects.filter(seq__gt=since).order_by("seq").values_list("action", "subject"))


def sign_in(client, username, password):
    return client.post("/admin/login/", {"username": username, "password": password})


def test_roles_differ_only_in_what_they_may_do():
    doing = {
        group.name: {each.codename for each in group.permissions.all() if not each.codename.startswith("view_")}
        for group in Group.objects.all()
    }
    assert doing == {
        "importer": {"import_orders"},
        "reviewer": {"review_orders"},
        "lead": {"import_orders", "review_orders", "lead_desk", "export_pack"},
        "auditor": {"export_pack"},
    }


def test_a_user_made_on_the_command_line_can_sign_in(client):
    call_command("add_user", "ana", "--role", "reviewer", "--name", "Ana de Vries", stdout=(out := StringIO()))
    password = out.getvalue().split()[-1]
    assert sign_in(client, "ana", password).status_code == 302
    client.post("/admin/logout/")
    assert [action for action, _ in events()] == ["user.created", "role.granted", "user.signed_in", "user.signed_out"]
    assert password not in str(list(Event.objects.values()))
    with pytest.raises(CommandError, match="already exists"):
        call_command("add_user", "ana", "--role", "lead")


def test_sign_in_locks_one_user_for_a_while(client):
    passwords = {name: create_user(name, roles=["reviewer"]) for name in ("ana", "ben")}
    for _ in range(20):
        sign_in(client, "ana", "a guess")
    locked = sign_in(client, "ana", passwords["ana"])
    assert locked.status_code == 429 and "Too many failed sign-ins" in locked.text
    assert 4 <= events().count(("user.sign_in_failed", "user:ana")) <= 5
    assert sign_in(client, "ben", passwords["ben"]).status_code == 302
    client.logout()
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(client, "ana", passwords["ana"]).status_code == 302


def test_an_unknown_name_stays_out_of_the_trail(client):
    assert sign_in(client, "my-real-password", "oops").status_code == 200
    assert events() == []


def test_every_way_of_changing_a_role_is_recorded():
    user, lead = User.objects.create_user("ana"), Group.objects.get(name="lead")
    permission = Permission.objects.get(codename="export_pack")
    since = verify_audit().events
    lead.user_set.add(user)
    user.groups.clear()
    user.groups.remove(lead)  # no longer a member, so nothing happens
    user.user_permissions.add(permission)
    lead.permissions.remove(permission)
    user.is_superuser = True
    user.save()
    lead.delete()
    assert events(since) == [
        ("role.granted", "user:ana"),
        ("role.revoked", "user:ana"),
        ("role.granted", "user:ana"),
        ("role.revoked", "role:lead"),
        ("user.changed", "user:ana"),
        ("role.deleted", "role:lead"),
    ]
    assert Event.objects.get(action="user.changed").data == {
        "before": {"is_superuser": False},
        "after": {"is_superuser": True},
    }


def test_a_superuser_adds_people_but_cannot_rename_or_delete_them(admin_client):
    password = "a-long-enough-phrase"
    form = {"username": "ana", "password1": password, "password2": password, "usable_password": "true"}
    admin_client.post("/admin/auth/user/add/", form | {"groups": [Group.objects.get(name="reviewer").pk]})
    ana = User.objects.get(username="ana")
    assert ana.is_staff and Event.objects.get(action="role.granted").actor == "admin"
    assert admin_client.post(f"/admin/auth/user/{ana.pk}/change/", {"username": "eve"}).status_code == 302
    assert admin_client.post(f"/admin/auth/user/{ana.pk}/delete/", {"post": "yes"}).status_code == 403
    assert User.objects.get(pk=ana.pk).username == "ana"
