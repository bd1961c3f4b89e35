import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from cotermsite.access.users import create_user
from orders.admin import upload
from orders.intake import files as intake
from orders.intake import render_form
from orders.models import OrderState, Original, Revision
from orders.review.signing import sign_off
from tests.builders import a_line, an_order
from tests.desk import OVERPRICED, seen, state_of
from tests.installations import ROOT

pytestmark = pytest.mark.django_db
TABLE = (
    "order,agreement,order_date,sku,type,quantity,unit_price,service_start,coterm_end,extended\n"
    "T-1,MSA-1,03/04/2026,CORE,Expansion,1,200.00,05/04/2026,01/12/2026,100.00\n"
)


def form(name, *lines, **changes):
    return SimpleUploadedFile(name, render_form(an_order(*lines, **changes)).encode())


def preview(client, *files, **options):
    return client.post("/admin/upload/", {"order_files": files, **options}, follow=True)


def test_files_are_previewed_then_imported_each_with_its_result(admin_client):
    files = form("a.txt"), form("<b>.txt", a_line(extended="1.00"), number="AO-2"), SimpleUploadedFile("empty.txt", b"")
    page = preview(admin_client, *files)
    assert "3 files, 2 orders" in page.text and "empty.txt: the file is empty" in page.text
    assert not Revision.objects.exists()
    done = admin_client.post(page.wsgi_request.path, follow=True)
    assert "1 PASS" in done.text and "1 REPRICE" in done.text and "&lt;b&gt;.txt" in done.text
    assert set(Revision.objects.values_list("recorded_by", flat=True)) == {"admin"}
    assert "1 PASS" in admin_client.post(page.wsgi_request.path, follow=True).text
    assert Revision.objects.count() == 2
    assert "1 already stored" in preview(admin_client, form("again.txt")).text


def test_an_import_can_go_a_step_at_a_time(admin_client, monkeypatch):
    monkeypatch.setattr(upload, "SECONDS_PER_STEP", -1)
    url = preview(admin_client, form("a.txt"), form("b.txt", number="AO-2")).wsgi_request.path
    assert [admin_client.post(url, {"step": 1}).json()["pending"] for _ in range(3)] == [1, 0, 0]


def test_an_option_settles_an_ambiguous_file(admin_client):
    assert "--date-order" in preview(admin_client, SimpleUploadedFile("t.csv", TABLE.encode())).text
    page = preview(admin_client, SimpleUploadedFile("t.csv", TABLE.encode()), date_order="dmy")
    admin_client.post(page.wsgi_request.path)
    assert str(OrderState.objects.get().order_date) == "2026-04-03"
    assert "is not known" in preview(admin_client, form("a.txt"), encoding="morse").text


def test_a_cause_shared_across_files_is_called_out(admin_client):
    files = [form(f"{n}.txt", a_line(coterm_end="2027-01-01"), number=f"Z-{n}") for n in range(3)]
    done = admin_client.post(preview(admin_client, *files).wsgi_request.path, follow=True)
    assert "One cause explains 3 of 3 findings" in done.text


def test_an_upload_is_its_senders_alone_and_can_be_discarded(admin_client, client):
    url = preview(admin_client, form("a.txt")).wsgi_request.path
    create_user("other", roles=["importer"])
    client.force_login(User.objects.get(username="other"))
    assert client.post(url).status_code == 404
    admin_client.post(url, {"discard": ""})
    assert admin_client.get(url).status_code == 404 and not Revision.objects.exists()


def imported(client, *files, **options):
    return client.post(preview(client, *files, **options).wsgi_request.path, follow=True)


def test_the_preview_shows_the_lines_as_read_and_no_result(admin_client):
    page = preview(admin_client, form("a.txt", a_line(quantity="1200", narrative="<i>Live</i> now."))).text
    assert all(cell in page for cell in ("CORE", "1,200", "2026-09-19", "569.80", "&lt;i&gt;Live"))
    assert "PASS" not in page and "REPRICE" not in page


def test_the_preview_and_the_summary_name_every_order_that_is_revised_or_reopened(admin_client, ana):
    def files(*lines):
        return [form(f"{n}.txt", *lines, number=f"AO-{n}", agreement=f"MSA-{n}") for n in range(1, 4)]

    imported(admin_client, *files())
    sign_off(**seen(state_of("AO-2")), user=ana, agrees=True)
    page = preview(admin_client, *files(OVERPRICED))
    for text in (page.text, admin_client.post(page.wsgi_request.path, follow=True).text):
        assert all(f"Order AO-{n} is revised" in text for n in range(1, 4))
        assert text.count("It is reopened: it was signed") == 1


def test_an_earlier_revision_is_ignored_unless_it_is_made_current(admin_client):
    imported(admin_client, form("a.txt"))
    imported(admin_client, form("b.txt", OVERPRICED))
    summary = imported(admin_client, form("a.txt")).text
    assert "Order AO-1 is ignored" in summary and "1 REPRICE" in summary and "PASS" not in summary
    url = preview(admin_client, form("a.txt")).wsgi_request.path
    assert "made current again" in admin_client.post(url, {"make_current": "on"}, follow=True).text
    assert state_of().recommendation == "REPRICE"
    assert "1 PASS, not clean" in admin_client.post(url, follow=True).text
    assert "1 REPRICE" in imported(admin_client, form("b.txt", OVERPRICED), make_current="on").text
    assert state_of().revision.number == 4


def test_one_number_in_two_files_leaves_no_pass_in_the_summary(admin_client):
    page = preview(admin_client, form("a.txt"), form("b.txt", a_line(quantity="20", extended="1139.60")))
    summary = admin_client.post(page.wsgi_request.path, follow=True).text
    assert all("came earlier in this run, in a.txt" in text for text in (page.text, summary))
    assert "PASS" not in summary and state_of().status == "held"


@pytest.mark.parametrize("kind", ["subscriptions", "schedules", "entitlements", "provisioning"])
def test_a_records_file_is_told_which_command_loads_it(admin_client, kind):
    rows = {
        "subscriptions": "agreement,term_start,term_end,convention\nMSA-1,2026-01-01,2026-12-31,actual-days",
        "schedules": "agreement,effective_from,sku,protected_price,list_price,discount_pct\nM,2026-01-01,CORE,2,3,10",
        "entitlements": "agreement,sku,start\nMSA-1,CORE,2026-01-01",
        "provisioning": "agreement,order,sku,available_on\nMSA-1,AO-1,CORE,2026-01-31",
    }
    page = preview(admin_client, SimpleUploadedFile("records.csv", rows[kind].encode())).text
    assert f"records ({kind})" in page and "coterm load_records records.csv" in page


def test_a_fixture_is_told_which_command_loads_it(admin_client):
    fixture = SimpleUploadedFile("corpus.json", (ROOT / "docs/examples/corpus.json").read_bytes())
    assert "coterm loaddata corpus.json" in preview(admin_client, fixture).text


def test_a_document_is_read_once_and_its_original_kept(admin_client, monkeypatch):
    data = (ROOT / "tests/orders/intake/files/portrait.pdf").read_bytes()
    url = preview(admin_client, SimpleUploadedFile("form.pdf", data)).wsgi_request.path
    monkeypatch.setattr(intake, "_read_orders", None)
    admin_client.post(url)
    assert Original.objects.get().size == len(data) and Revision.objects.get().page_marks


def test_an_order_that_two_files_give_is_counted_once(admin_client):
    page = preview(admin_client, form("a.txt"), form("b.txt", a_line(extended="1.00"), number="ao-1"))
    assert "2 files, 1 order." in page.text
    assert "held" in admin_client.post(page.wsgi_request.path, follow=True).text


def test_a_preview_that_is_out_of_date_is_shown_again(admin_client, ana):
    url = preview(admin_client, form("a.txt")).wsgi_request.path
    imported(admin_client, form("b.txt", OVERPRICED))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    page = admin_client.post(url, follow=True)
    assert "Nothing was imported" in page.text and "It is reopened" in page.text and state_of().status == "signed"
    assert "1 PASS" in admin_client.post(url, follow=True).text
