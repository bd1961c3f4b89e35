import csv
import hashlib
import io
import shlex
import zipfile
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone
from openpyxl import load_workbook

from orders.auditing.verifying import verify_audit
from orders.importing.conductor import import_orders
from orders.models import OrderState
from orders.pack.export import PackRefused, export_pack
from orders.reading import get_reader
from orders.reporting.overview import Overview
from orders.review.disputes import move_dispute
from orders.review.signing import close_unchecked, sign_off
from rulebook.models import Event
from rulebook.trail.chain import record
from tests.builders import a_draft, a_line
from tests.desk import store_agreement

pytestmark = pytest.mark.django_db
FORMULA = '=HYPERLINK("x")'


def take(*drafts):
    list(import_orders(drafts, reader=get_reader("columns"), actor="ops"))


def current(number):
    return {"number": number, "check_id": OrderState.objects.get(number=number).current_check_id}


@pytest.fixture(autouse=True)
def reviewer(admin_user):
    take(*(a_draft(a_line(extended="570.80"), number=f"R-{n}", agreement=f"MSA-{n}") for n in range(12)))
    take(a_draft(a_line(narrative=FORMULA), number="../P-1"), a_draft(a_line(quantity="0"), number="H-1"))
    take(a_draft(a_line(coded_type="New product"), number="R-0", agreement="MSA-0"))
    user = User.objects.get(pk=admin_user.pk)
    sign_off(**current("R-1"), user=user, agrees=True)
    close_unchecked(**current("H-1"), user=user, reason="No quantity")
    return user


def pack(**changes):
    today = timezone.localdate()
    chosen = {"first": today - timedelta(1), "last": today + timedelta(1), "seed": "s", "actor": "auditor"} | changes
    return zipfile.ZipFile(io.BytesIO(export_pack(**chosen)))


def table(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(f"{name}.csv").decode("utf-8-sig"))))


def test_the_population_reconciles_and_counts_a_revised_order_once():
    archive = pack()
    counts = {row["item"]: int(row["revisions"]) for row in table(archive, "reconciliation")}
    assert counts == {"received": 15, "superseded": 1, "signed": 1, "closed": 1, "open": 12, "unexplained": 0}
    totals = {row["standing"]: (row["overcharged"], row["undercharged"]) for row in table(archive, "totals")}
    assert totals == {"open": ("10.00", "-199.43"), "signed": ("1.00", "0.00"), "closed": ("0.00", "0.00")}
    assert table(pack(first=timezone.localdate() + timedelta(1)), "population") == []


def test_a_population_that_does_not_reconcile_is_refused():
    record("order.imported", actor="ops", subject="order:GHOST")
    with pytest.raises(PackRefused, match="16 revisions received, but 15"):
        pack()


def test_the_sample_is_seeded_and_includes_pass_orders():
    def sampled(seed):
        return [row["order"] for row in table(pack(seed=seed, sample_size=6), "sample")]

    assert sampled("a") == sampled("a") != sampled("b")
    assert sampled("a")[0] == "../P-1" and len(sampled("a")) == 6


def test_an_earlier_head_gives_the_same_tables(reviewer):
    head = verify_audit().head
    before = pack()
    assert head in before.read("README.txt").decode()
    sign_off(**current("R-2"), user=reviewer, agrees=True)
    take(a_draft(number="R-3", agreement="MSA-3"))
    for name in ("population", "sample", "workings", "history"):
        assert table(pack(head=head), name) == table(before, name) != table(pack(), name)


def test_workings_show_inputs_and_the_gap_but_no_corrected_figure():
    archive = pack()
    earlier, latest = (row for row in table(archive, "workings") if row["order"] == "R-0")
    assert (earlier["is_latest"], latest["span"], latest["list_price"], latest["at_issue"]) == (
        "no",
        "104 of 365 days",
        "300.00",
        "-199.43",
    )
    assert not any(figure in archive.read("workings.csv").decode() for figure in ("270.00", "769.23"))
    assert sum("R-0-revision" in name for name in archive.namelist()) == 2


def test_users_text_stays_text():
    archive = pack()
    assert f"'{FORMULA}" in [row["narrative"] for row in table(archive, "workings")]
    cells = [cell for row in load_workbook(io.BytesIO(archive.read("pack.xlsx")))["workings"] for cell in row]
    assert [cell.data_type for cell in cells if cell.value == FORMULA] == ["s"]
    assert not any(".." in name for name in archive.namelist())


def test_the_command_records_the_files_digest_and_overwrites_nothing(tmp_path):
    arguments = ["export_pack", tmp_path / "pack.zip", "--from=2020-01-01", "--to=2199-01-01"]
    call_command(*arguments, stdout=io.StringIO())
    with pytest.raises(CommandError, match="exists"):
        call_command(*arguments)
    digest = hashlib.sha256((tmp_path / "pack.zip").read_bytes()).hexdigest()
    assert Event.objects.get(action="pack.exported").data["sha256"] == digest


def test_the_page_explains_a_backwards_period(admin_client):
    page = admin_client.post(
        "/admin/pack/", {"first": "2026-02-01", "last": "2026-01-01", "sample_size": 5, "seed": "s"}
    )
    assert "before it starts" in page.text


def test_its_counts_match_the_home_page_when_a_signed_order_is_returned(reviewer):
    sign_off(**current("R-2"), user=reviewer, agrees=True)
    move_dispute(**current("R-2"), user=reviewer, stage="returned")
    take(a_draft(a_line(quantity="0", narrative="Another."), number="H-2"))
    counts = {row["item"]: int(row["revisions"]) for row in table(pack(), "reconciliation")}
    home = {figure.key: figure.orders for figure in Overview().figures}
    assert (counts["signed"], counts["returned"]) == (home["signed"], home["with-seller"]) == (1, 1)
    assert [counts[name] for name in ("open", "held", "closed")] == [home[name] for name in ("open", "held", "closed")]


def test_the_readmes_command_makes_the_tables_again(reviewer, tmp_path, monkeypatch):
    before = pack(seed="-the auditor's  seed", sample_size=3)
    sign_off(**current("R-2"), user=reviewer, agrees=True)
    (command,) = (line for line in before.read("README.txt").decode().splitlines() if "coterm export_pack" in line)
    monkeypatch.chdir(tmp_path)
    call_command(*shlex.split(command)[1:], stdout=io.StringIO())
    again = zipfile.ZipFile(tmp_path / "again.zip")
    assert [name for name in before.namelist() if before.read(name) != again.read(name)] in ([], ["pack.xlsx"])


def test_a_pass_on_its_own_printed_record_says_so():
    archive = pack()
    passes = [row["caveats"] for row in table(archive, "population") if row["result"] == "PASS"]
    assert passes == ["on its own printed record"]
    assert "own printed record, with none stored to compare: 1" in archive.read("README.txt").decode()


def test_no_text_file_keeps_a_terminal_escape():
    take(a_draft(a_line(narrative="\x1b[2J\x9b31m\x07live"), number="E-\x1b[1A"))
    archive = pack(seed="\x1b[0m")
    texts = [archive.read(name).decode() for name in archive.namelist() if name != "pack.xlsx"]
    assert sum("31m" in text for text in texts) == 2 and not set("\x1b\x9b\x07") & set("".join(texts))


def test_it_has_the_record_changes_behind_its_checks():
    for agreement, core in (("msa 01", "200.00"), ("MSA-1", "195.00"), ("MSA-WITH-NO-ORDERS", "1.00")):
        store_agreement(agreement, core=core)
    rows = table(pack(), "records")
    assert {row["subject"] for row in rows} == {"agreement:msa 01"}
    changed = [[row[name] for name in ("actor", "record", "field", "before", "after")] for row in rows if row["before"]]
    assert changed == [["lee", "price 2026-01-01 CORE", "protected price", "200.00", "195.00"]]
