import json

import pytest
import requests

from tests.installations import Installation, free_port, wait_until

HOST = "coterm.example.com"
FROM_PROXY = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}


def test_a_public_host_alone_passes_the_deployment_check(tmp_path):
    report = Installation(tmp_path).output("check", "--deploy", "--fail-level=WARNING", COTERM_ALLOWED_HOSTS=HOST)
    assert "no issues (0 silenced)" in report


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"COTERM_ALLOWED_HOSTS": HOST, "COTERM_DEBUG": "1"}, "COTERM_DEBUG shows code"),
        ({"COTERM_ALLOWED_HOSTS": f"https://{HOST}"}, "no scheme or port"),
        ({"COTERM_LOG_FORMAT": "xml"}, "must be one of json, text"),
        ({"COTERM_OIDC_ISSUER": "https://127.0.0.1"}, "needs COTERM_OIDC_CLIENT_ID"),
        ({"COTERM_OIDC_ROLES": "reviewer"}, "group=role pairs"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, cause):
    assert cause in Installation(tmp_path).refusal("doctor", **settings)


def test_behind_a_proxy(tmp_path, process_env):
    site = Installation(tmp_path, **process_env, COTERM_ALLOWED_HOSTS=HOST)
    with site.serving() as url:

        def get(path, **headers):
            return requests.get(url + path, headers=headers, allow_redirects=False, timeout=60)

        assert get("/readyz").json()["status"] == "ok"  # by address, over plain HTTP
        assert get("/admin/login/").status_code == 400
        assert get("/admin/login/", Host=HOST).headers["Location"] == f"https://{HOST}/admin/login/"
        assert get("/static/admin/css/base.css", **FROM_PROXY).status_code == 200
        page = get("/admin/login/?q=a-customer", **FROM_PROXY)
        assert "max-age=15552000" in page.headers["Strict-Transport-Security"]
        assert "Secure" in page.headers["Set-Cookie"]
        wait_until(lambda: page.headers["X-Request-ID"] in site.log.read_text(), "the request is logged")
    lines = [json.loads(line) for line in site.log.read_text().splitlines()]
    (line,) = [each for each in lines if each.get("request_id") == page.headers["X-Request-ID"]]
    assert (line["path"], line["status"], line["address"]) == ("/admin/login/", 200, "192.0.2.7")
    assert "a-customer" not in site.log.read_text()


def test_without_its_database_it_is_alive_but_not_ready(tmp_path):
    site = Installation(tmp_path, DATABASE_URL=f"postgres://127.0.0.1:{free_port()}/none", COTERM_METRICS_TOKEN="token")
    with site.serving() as url:
        assert requests.get(f"{url}/healthz", timeout=60).status_code == 200
        ready = requests.get(f"{url}/readyz", timeout=60)
        metrics = requests.get(f"{url}/metrics", headers={"Authorization": "Bearer token"}, timeout=60)
    assert (ready.status_code, ready.json()["database"]) == (503, "unreachable")
    assert "coterm_database_up 0.0" in metrics.text
