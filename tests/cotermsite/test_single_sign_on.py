import sqlite3
import threading
from contextlib import closing

import pytest
import requests

from tests.cotermsite.oidc_provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.installations import Installation


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        site = Installation(
            tmp_path_factory.mktemp("site"),
            COTERM_OIDC_ISSUER=provider.issuer,
            COTERM_OIDC_CLIENT_ID=CLIENT_ID,
            COTERM_OIDC_CLIENT_SECRET=CLIENT_SECRET,
            COTERM_OIDC_ROLES="deal-desk=reviewer, audit=auditor",
        )
        site.provider = provider
        site.output("migrate")
        site.output("createsuperuser", "--no-input", "--username=boss", "--email=boss@example.com")
        with site.serving() as site.url:
            yield site
        provider.shutdown()


def sign_in(site, name, next_page="/admin/", **claims):
    site.provider.person = {"sub": f"id-of-{name}", "preferred_username": name} | claims
    browser = requests.Session()
    assert "Sign in with your organisation" in browser.get(f"{site.url}/admin/login/", timeout=60).text
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "next": next_page}
    page = browser.post(f"{site.url}/sign-in/oidc/", form, timeout=60)
    page.signed_in = browser.get(f"{site.url}/admin/", allow_redirects=False, timeout=60).status_code == 200
    return page


def query(site, statement, *parameters):
    with closing(sqlite3.connect(site.home / "coterm.sqlite3")) as database, database:
        return [row[0] for row in database.execute(statement, parameters)]


def actions_on(site, name):
    return query(site, "SELECT action FROM rulebook_event WHERE subject = ? ORDER BY seq", f"user:{name}")


def test_a_newcomer_gets_an_account_but_no_role(site):
    page = sign_in(site, "nia", groups=["lead", "sales"])
    assert (page.status_code, page.signed_in) == (403, False)
    assert "nia, has no role yet" in page.text
    assert actions_on(site, "nia") == ["user.created"]


def test_mapped_roles_follow_the_provider_into_the_trail(site):
    page = sign_in(site, "ada", "/admin/password_change/", groups=["deal-desk"])
    assert page.signed_in and page.url == f"{site.url}/admin/password_change/"
    assert not sign_in(site, "ada", groups=[]).signed_in
    assert actions_on(site, "ada") == ["user.created", "role.granted", "user.signed_in", "role.revoked"]
    assert "intact" in site.output("verify_audit")


def test_a_matching_name_and_address_do_not_open_a_local_account(site):
    page = sign_in(site, "boss", email="boss@example.com", email_verified=True)
    assert not page.signed_in and "has no role yet" in page.text
    assert query(site, "SELECT is_superuser FROM auth_user WHERE email = 'boss@example.com' ORDER BY id") == [1, 0]


def test_a_switched_off_account_stays_out(site):
    assert sign_in(site, "old", groups="audit").signed_in
    query(site, "UPDATE auth_user SET is_active = 0 WHERE username = 'old'")
    page = sign_in(site, "old", groups="audit")
    assert not page.signed_in and "switched off" in page.text


@pytest.mark.parametrize(
    "change", [{"aud": "another-client"}, {"iss": "another-issuer"}, {"exp": 1}, {"sub": "id-of-ada"}]
)
def test_a_token_that_is_not_for_us_is_refused(site, monkeypatch, change):
    monkeypatch.setattr(site.provider, "token_changes", change)
    page = sign_in(site, "eve", groups=["audit"])
    assert (page.status_code, page.signed_in, actions_on(site, "eve")) == (401, False, [])


@pytest.mark.parametrize(
    ("listed", "asks_for_groups"), [(None, True), (["openid", "groups"], True), (["openid", "email"], False)]
)
def test_the_groups_scope_is_asked_for_unless_the_provider_lacks_it(site, monkeypatch, listed, asks_for_groups):
    monkeypatch.setattr(site.provider, "discovery_changes", {"scopes_supported": listed} if listed else {})
    assert sign_in(site, "sam", groups=["audit"]).signed_in
    assert set(site.provider.scopes_asked) == {"openid", "profile", "email", *["groups"] * asks_for_groups}


def test_a_missing_groups_claim_takes_no_role_away(site):
    assert sign_in(site, "many", groups=["audit"]).signed_in
    assert sign_in(site, "many", _claim_names={"groups": "src1"}).signed_in
    assert "role.revoked" not in actions_on(site, "many")


@pytest.mark.parametrize("name", ["new", "released"])
def test_an_account_opens_only_for_its_own_issuer(site, monkeypatch, name):
    assert sign_in(site, name, groups=["audit"]).signed_in
    if name == "released":  # as 0.1.0 stored it
        user = "(SELECT id FROM auth_user WHERE username = 'released')"
        query(site, f"UPDATE socialaccount_socialaccount SET uid = 'id-of-released' WHERE user_id = {user}")
    with monkeypatch.context() as moved:
        moved.setattr(site.provider, "discovery_changes", {"issuer": f"{site.provider.issuer}/other"})
        moved.setattr(site.provider, "token_changes", {"iss": f"{site.provider.issuer}/other"})
        assert "has no role yet" in sign_in(site, name).text
    for _ in range(2):
        assert sign_in(site, name).signed_in
    assert actions_on(site, name).count("user.signed_in") == 3


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/userinfo", []),
        ("/userinfo", None),
        ("/userinfo", "odd"),
        ("/token", ["access_token"]),
        ("/token", {"access_token": "access", "expires_in": "soon"}),
    ],
)
def test_a_malformed_answer_is_refused(site, monkeypatch, path, body):
    monkeypatch.setattr(site.provider, "bodies", {path: body})
    page = sign_in(site, "odd", groups=["audit"])
    assert (page.status_code, page.signed_in, actions_on(site, "odd")) == (401, False, [])


@pytest.mark.parametrize("subject", [None, ""])
def test_a_blank_subject_opens_no_account(site, subject):
    page = sign_in(site, "blank", sub=subject, groups=["audit"])
    assert (page.status_code, page.signed_in, actions_on(site, "blank")) == (401, False, [])


@pytest.mark.parametrize("body", [[], {"error": "unknown realm"}])
def test_an_issuer_with_no_configuration_is_named(site, monkeypatch, body):
    monkeypatch.setattr(site.provider, "bodies", {"/.well-known/openid-configuration": body})
    page = sign_in(site, "odd")
    assert page.status_code == 502 and "cannot be reached, or gave an unusable answer" in page.text


def test_an_unknown_provider_is_not_found(site):
    assert requests.get(f"{site.url}/sign-in/other/callback/", timeout=60).status_code == 404


def test_a_callback_that_nobody_asked_for_is_refused(site):
    assert requests.get(f"{site.url}/sign-in/oidc/callback/?code=1&state=2", timeout=60).status_code == 401


def test_a_provider_that_is_down_is_named(site, monkeypatch):
    assert "Single sign-on goes to" in site.output("doctor")
    monkeypatch.setattr(site.provider, "down", True)
    assert "provider cannot be reached" in sign_in(site, "ada").text
    assert "gives no OpenID configuration" in site.refusal("doctor")
