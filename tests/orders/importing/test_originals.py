"""Each source file is kept by its digest, and whatever covers the trail covers it."""

import hashlib
import io
import random
import tracemalloc
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse
from PIL import Image, ImageChops

from cotermsite.operations.backup import back_up
from orders.auditing.verifying import verify_audit
from orders.importing.conductor import import_orders
from orders.intake import read_path
from orders.intake.drafts import Mark, Notice
from orders.models import Original, OriginalPart
from orders.pack.export import PackRefused, export_pack
from rulebook.trail.verify import TrailBroken
from tests.builders import a_draft
from tests.desk import OVERPRICED, ScriptedReader, person, state_of, store, store_all
from tests.installations import ROOT
from tests.orders.importing.helpers import TWENTY, check, write_export, write_form

pytestmark = pytest.mark.django_db
EVER = {"first": date(2000, 1, 1), "last": date(2199, 1, 1), "seed": "s", "actor": "auditor"}
PDF = ROOT / "tests/orders/intake/files/portrait.pdf"


def with_file(draft, path):
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return replace(draft, source_name=path.name, source_digest=digest, original=lambda: path.open("rb"))


def page_of(client, number="AO-1"):
    return client.get(reverse("admin:orders_orderstate_change", args=[state_of(number).id]))


def download_url():
    return reverse("admin:orders_original", args=["revision", state_of().revision_id])


def test_a_file_of_several_orders_is_kept_once(tmp_path):
    (both := tmp_path / "both.txt").write_text(
        write_form(tmp_path / "a").read_text() + write_form(tmp_path / "b", TWENTY, number="AO-2").read_text()
    )
    check(both, "--dry-run")
    assert not OriginalPart.objects.exists()
    assert len(check(both).orders) == 2
    assert [(each.digest, each.size) for each in Original.objects.all()] == [
        (hashlib.sha256(both.read_bytes()).hexdigest(), both.stat().st_size)
    ]


def test_a_file_that_changes_while_it_is_read_is_not_kept_under_the_old_digest(tmp_path):
    drafts = list(read_path(path := write_form(tmp_path / "a.txt")))
    path.write_text("something else")
    notice, _ = import_orders(drafts, reader=ScriptedReader(), actor="ida")
    assert isinstance(notice, Notice) and "original is not kept" in notice.message
    assert not OriginalPart.objects.exists() and verify_audit().orders == 1


def test_it_is_offered_as_a_download_to_those_who_may_see_the_order(tmp_path, client):
    check(path := write_form(tmp_path / 'a "<b>".txt'))
    client.force_login(person("aud", "auditor"))
    assert download_url() in page_of(client).text
    response = client.get(download_url())
    assert response.getvalue() == path.read_bytes()
    assert response["Content-Disposition"] == r'attachment; filename="a \"<b>\".txt"'
    assert response["Content-Type"] == "application/octet-stream" and "sandbox" in response["Content-Security-Policy"]
    client.force_login(User.objects.create_user("newcomer", is_staff=True))
    assert client.get(download_url()).status_code == 403


def test_an_order_without_one_says_so(admin_client):
    store()
    assert "No original file is kept" in page_of(admin_client).text
    assert admin_client.get(download_url()).status_code == 404


def test_a_forms_page_is_shown_with_the_cited_row_marked(admin_client):
    draft = replace(with_file(a_draft(OVERPRICED), PDF), marks=(Mark(1, 1, 100, 500, 900, 520),))
    store_all([draft])
    url = reverse("admin:orders_original_page", args=["revision", state_of().revision_id, 1])
    assert f'src="{url}?lines=1"' in page_of(admin_client).text
    plain, marked = (Image.open(io.BytesIO(admin_client.get(url + query).content)) for query in ("", "?lines=1"))
    _, top, _, bottom = ImageChops.difference(plain, marked).getbbox()
    assert 0.49 < top / plain.height < bottom / plain.height < 0.53
    assert admin_client.get(url.replace("/page/1/", "/page/99/")).status_code == 404


def test_a_form_and_an_export_are_shown_side_by_side_and_both_packed(tmp_path, admin_client):
    files = write_export(tmp_path / "a.csv"), write_form(tmp_path / "a.txt", TWENTY)
    check(*files)
    page = page_of(admin_client).text
    assert "<mark>20</mark>" in page and "<mark>10</mark>" in page and page.count(">Download<") == 2
    pack = zipfile.ZipFile(io.BytesIO(export_pack(**EVER)))
    packed = [name for name in pack.namelist() if name.startswith("originals/")]
    assert [pack.read(name) for name in packed] == [each.read_bytes() for each in files]
    assert all(name in pack.read("originals.csv").decode() for name in packed)


@pytest.mark.parametrize("damage", [lambda parts: parts.update(data=b"other"), lambda parts: parts.delete()])
def test_a_changed_or_missing_file_is_found_and_never_handed_out(tmp_path, admin_client, damage):
    check(write_form(tmp_path / "a.txt"))
    damage(OriginalPart.objects.all())
    with pytest.raises(TrailBroken, match="original file"):
        verify_audit()
    with pytest.raises(PackRefused, match="original file"):
        export_pack(**EVER)
    assert admin_client.get(download_url()).status_code == 409


@pytest.mark.django_db(transaction=True)
def test_a_large_file_is_never_in_memory_whole(tmp_path, admin_client):
    size = 48 * 2**20
    (path := tmp_path / "large.csv").write_bytes(random.Random(1).randbytes(2**10) * (size // 2**10))
    steps = {
        "import": lambda: store_all([with_file(a_draft(), path)]),
        "verify": verify_audit,
        "backup": lambda: back_up(tmp_path / "backup.zip", with_key=True),
        "pack": lambda: call_command("export_pack", tmp_path / "p.zip", "--from=2000-01-01", "--to=2199-01-01"),
        "download": lambda: sum(map(len, admin_client.get(download_url()).streaming_content)),
    }
    for name, step in steps.items():
        tracemalloc.start()
        try:
            step()
            assert tracemalloc.get_traced_memory()[1] < size / 2, name
        finally:
            tracemalloc.stop()
    assert max(each.file_size for each in zipfile.ZipFile(tmp_path / "p.zip").infolist()) == size
