import csv
import io
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from orders.auditing.verifying import verify_audit
from orders.intake import render_form
from tests.builders import a_line, an_order
from tests.desk import person, state_of

pytestmark = pytest.mark.browser
HOSTILE = "<script>throw new Error('ran')</script>"


def upload(page, path, result):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Upload").click()
    page.set_input_files("input[type=file]", path)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("table").first).to_contain_text("Not imported yet")
    page.get_by_role("button", name="Import and check").click()
    expect(page.locator("table").first).to_contain_text(result, timeout=60_000)


def test_from_upload_to_the_auditors_pack(browser_of, ana, ben, tmp_path):
    line = a_line(narrative="Access was opened some time in late September, exact date unknown.")
    order = an_order(line, sales_notes=HOSTILE)
    (path := tmp_path / "order.txt").write_text(render_form(order))
    importer = browser_of(person("ivo", "importer"))
    upload(importer, path, "1 held")
    importer.get_by_role("link", name="AO-1").click()
    expect(importer.locator("body")).to_contain_text(HOSTILE)
    expect(importer.get_by_role("button", name="Check again")).to_have_count(0)

    first = browser_of(ana)
    first.goto(importer.url)
    first.get_by_label("Effective start").last.fill("2026-09-19")
    first.get_by_label("Reason").fill("The provisioning log says so.")
    first.get_by_role("button", name="Check again").click()
    expect(first.locator(".decision")).to_contain_text("needs a second reviewer")
    expect(first.get_by_role("button", name="Agree with PASS")).to_have_count(0)

    second = browser_of(ben)
    second.goto(first.url)
    second.get_by_role("button", name="Agree with PASS").click()
    expect(second.locator(".messagelist")).to_contain_text("You signed off")
    assert state_of().status == "signed"

    path.write_text(render_form(replace(order, lines=(a_line(extended="579.80"),))))
    upload(importer, path, "1 REPRICE")
    assert state_of().status == "open"
    first.reload()
    expect(first.locator("body")).to_contain_text("569.80")  # what it was before the revision
    first.get_by_role("button", name="Agree with REPRICE").click()
    expect(first.locator(".messagelist")).to_contain_text("You signed off")

    auditor = browser_of(person("aud", "auditor"))
    auditor.get_by_role("link", name="Auditor's pack").first.click()
    with auditor.expect_download() as download:
        auditor.get_by_role("button", name="Download the pack").click()
    pack = zipfile.ZipFile(download.value.path())
    rows = csv.DictReader(io.StringIO(pack.read("population.csv").decode("utf-8-sig")))
    assert [(row["standing"], row["result"], row["at_issue"], row["reviewed_by"]) for row in rows] == [
        ("superseded", "PASS", "0.00", "ben"),
        ("signed", "REPRICE", "10.00", "ana"),
    ]
    verify_audit(earlier_head=pack.read("README.txt").decode().split("--head ")[1].split()[0])
