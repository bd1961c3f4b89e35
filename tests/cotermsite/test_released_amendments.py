"""0.1.0 held a negative quantity, prorated a fee, and passed a line typed Reduction. Today's rulebook does none of
these, so each check in that release's backup must stay with the version that made it. The backup is never regenerated.
"""

import json
import re
import zipfile

import pytest
import requests

from tests.installations import ROOT, Installation

BACKUP = ROOT / "tests/data/releases/0.1.0-amendments.zip"
FOUND_THEN = {
    "NEGATIVE-CLOSED": "A credit, checked by hand.",
    "NEGATIVE": "is not a whole number above zero",
    "FEE": "3,217.95",
    "REDUCTION": "PASS",
    "SECOND-REVIEW": "Support confirms the day.",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = Installation(tmp_path_factory.mktemp("release") / "home")
    desk.output("restore", BACKUP)
    return desk


@pytest.fixture(scope="module")
def pages(desk):
    """Each order's page as ana sees it, once its seller's note has opened too."""
    desk.output("shell", "-c", "ana = User.objects.get(username='ana'); ana.set_password('secret'); ana.save()")
    pages = {}
    with desk.serving() as url, requests.Session() as ana:
        ana.get(f"{url}/admin/login/")
        form = {"username": "ana", "password": "secret", "csrfmiddlewaretoken": ana.cookies["csrftoken"]}
        ana.post(f"{url}/admin/login/?next=/admin/", form).raise_for_status()
        for order_id in range(1, len(FOUND_THEN) + 1):
            page, note = (ana.get(f"{url}/admin/orders/orderstate/{order_id}/{end}/") for end in ("change", "note"))
            assert (page.status_code, note.status_code) == (200, 200)
            pages[re.search("|".join(FOUND_THEN), page.text)[0]] = page.text
    return pages


def test_they_verify_and_replay(desk):
    desk.output("verify_audit", "--head", json.loads(zipfile.ZipFile(BACKUP).read("manifest.json"))["head"])
    assert ": 7. Differing: 0." in desk.output("replay")


def test_their_pages_show_what_was_found_then(pages):
    assert [number for number, result in FOUND_THEN.items() if result not in pages[number]] == []


def test_a_second_review_is_still_needed(pages):
    """ana confirmed the printed start of a line typed Reduction, and then a provisioning record gave an earlier one.
    Without her correction the line fails under 0.1.0. Today's rulebook would hold it either way, and let her sign."""
    assert [number for number, page in pages.items() if "needs a second reviewer" in page] == ["SECOND-REVIEW"]
