from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, Permission, User
from django.core.management import CommandError, call_command
from django.db.models import F
from django.test import Client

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


@pytest.mark.parametrize("role", ["reviewer", ["reviewer"]])
def test_a_role_given_as_a_keyword_is_granted(role):
    call_command("add_user", "ana", role=role, stdout=StringIO())
    assert [action for action, _ in events()] == ["user.created", "role.granted"]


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


def test_a_lock_out_says_when_it_ends_and_an_administrator_lifts_it(client, admin_client):
    password = create_user("ana", roles=["reviewer"])
    for _ in range(5):
        sign_in(client, "ana", "a guess")
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=9))
    assert "Try again in 6 minutes" in sign_in(client, "ana", password).text
    assert "until " in admin_client.get("/admin/auth/user/").text
    ticked = {"action": "lift_lock_outs", "_selected_action": list(User.objects.values_list("pk", flat=True))}
    assert "admin is not locked out" in admin_client.post("/admin/auth/user/", ticked, follow=True).text
    assert Event.objects.values_list("actor", "subject").get(action="user.unlocked") == ("admin", "user:ana")
    assert sign_in(client, "ana", password).status_code == 302


def test_a_roles_group_cannot_be_renamed_deleted_or_imitated(admin_client):
    address = f"/admin/auth/group/{Group.objects.get(name='reviewer').pk}"
    assert "found by name" in admin_client.post(f"{address}/change/", {"name": "checkers"}).text
    assert admin_client.post(f"{address}/delete/", {"post": "yes"}).status_code == 403
    assert "is the name of one" in admin_client.post("/admin/auth/group/add/", {"name": "Reviewer"}).text
    own = Group.objects.create(name="night shift")
    admin_client.post(f"/admin/auth/group/{own.pk}/change/", {"name": "day shift"})
    assert {group.name for group in Group.objects.all()} == {"importer", "reviewer", "lead", "auditor", "day shift"}


@pytest.mark.parametrize("unticked", ["is_superuser", "is_active", "is_staff"])
def test_the_last_superuser_stays_one(admin_client, admin_user, unticked):
    form = {name: "on" for name in ("is_superuser", "is_active", "is_staff") if name != unticked}
    address = f"/admin/auth/user/{admin_user.pk}/change/"
    User.objects.create_superuser("gone", is_active=False)
    assert "last superuser" in admin_client.post(address, form).text
    create_user("second", superuser=True)
    assert admin_client.post(address, form).status_code == 302


def test_a_username_must_differ_by_more_than_case(admin_client):
    create_user("ana")
    form = {"username": "Ana", "password1": "a-long-phrase", "password2": "a-long-phrase", "usable_password": "true"}
    assert "already exists" in admin_client.post("/admin/auth/user/add/", form).text
    with pytest.raises(CommandError, match="more than case"):
        call_command("add_user", "ANA", "--role", "lead")
    with pytest.raises(CommandError, match="more than case"):
        call_command("createsuperuser", "--noinput", "--username=anA", "--email=a@example.com")


def test_a_refusal_says_who_you_are_and_leads_back(client, ana):
    client.force_login(ana)
    page = client.get("/admin/pack/")
    assert page.status_code == 403 and "with the role reviewer" in page.text and 'class="site-nav"' in page.text
    page = client.get("/admin/orders/orderstate/404/change/")
    assert page.status_code == 404 and 'class="site-nav"' in page.text
    client.logout()
    assert client.get("/nowhere/").status_code == 404


def test_a_form_with_a_stale_token_shows_what_was_written(ana):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ana)
    page = client.post("/admin/orders/orderstate/1/comment/", {"text": "<my> words"})
    assert page.status_code == 403 and "&lt;my&gt; words" in page.text


def test_any_form_sent_after_the_sign_in_expired_leads_back_with_its_text_and_without_passwords(client):
    password, address = create_user("lee", roles=["lead"]), "/admin/holds/decide/1/"
    client.post(
        address, {"reason": "my words", "new_password1": "secret"}, HTTP_REFERER="http://testserver/admin/holds/"
    )
    assert "secret" not in str(dict(client.session))
    page = client.post("/admin/login/", {"username": "lee", "password": password, "next": address}, follow=True)
    assert page.request["PATH_INFO"] == "/admin/holds/" and "You wrote: “my words”" in page.text
