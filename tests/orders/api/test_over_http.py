"""The API on a real server: under schemathesis, and from its page in a browser."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from playwright.sync_api import expect
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from orders.connectors.tokens import create_token
from tests.desk import person


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(live_server, mode):
    headers = {"Authorization": f"Bearer {create_token('fuzz', 'importer', actor='test')}"}
    schema = schemathesis.openapi.from_url(f"{live_server.url}/api/v1/openapi.json", headers=headers)
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) == 4
    for operation in operations:
        if mode.is_negative and "{number}" in operation.path:  # any text is a number
            continue

        @settings(max_examples=8, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def call(case):
            checks = [not_a_server_error, response_schema_conformance, status_code_conformance]
            case.call_and_validate(headers=headers, checks=checks)

        call()


@pytest.mark.browser
def test_the_page_tries_a_check(live_server, browser_of):
    token, page = create_token("page", "importer", actor="test"), browser_of(person("pat", "importer"))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{live_server.url}/admin/api/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Check Order").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"recommendation": "REPRICE"')
    assert all(url.startswith((live_server.url, "data:", "blob:")) for url in requested)
