import csv
import re
import sys
from decimal import Decimal
from io import StringIO

import openpyxl
import pytest
import requests
from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from urllib3.util import Retry

from cotermsite.trial import in_the_trial
from evaluations.corpus.quarter import QuarterPlan, Style, write_quarter
from evaluations.models import Run
from orders.intake import render_form
from orders.models import OrderState
from rulebook.models import Clauses, Event
from tests.builders import an_order
from tests.installations import ROOT, Installation, free_port, running, wait_until


@pytest.fixture
def set_up(db, monkeypatch):
    """Runs `setup` in this process, without the steps that take longest and that no folder changes."""

    def unless_slow(name, *arguments, **options):
        if name not in ("migrate", "fill_board", "verify_audit"):
            call_command(name, *arguments, **options)

    def run(*arguments):
        said = StringIO()
        call_command("setup", *map(str, arguments), stdout=said, stderr=said)
        return said.getvalue()

    monkeypatch.setattr("cotermsite.management.commands.setup.call_command", unless_slow)
    return run


@pytest.fixture
def quarter(tmp_path):
    write_quarter(QuarterPlan(orders=8), tmp_path / "quarter")
    return tmp_path / "quarter"


def truth(folder):
    with (folder / "truth.csv").open() as file:
        return {row["order"]: (row["should"], Decimal(row["amount_at_issue_total"])) for row in csv.DictReader(file)}


def results(**only):
    states = OrderState.objects.filter(**only)
    return {
        each.number: ("held" if each.held else each.recommendation, Decimal(each.at_issue) / 100) for each in states
    }


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("style", "convention", "rounding"),
    [
        (Style.CPQ_REPORTS, "months-rounded-up", "unit-half-up"),
        (Style.CPQ_API_NAMES, "calendar-months-plus-days", "unit-half-up"),
        (Style.OWN_TABLES, "actual-days-by-period", "line-half-up"),
    ],
)
def test_a_whole_quarter_is_right_to_the_cent(set_up, tmp_path, style, convention, rounding):
    write_quarter(QuarterPlan(style=style, orders=78, seed=7, convention=convention, rounding=rounding), tmp_path)
    said = set_up(tmp_path)
    assert results() == truth(tmp_path)
    assert re.findall(r"([\w.]+): skipped, as", said) == ["README.md", "truth.csv"]
    assert "Rejected" not in said and "suggest_settings" not in said


def test_running_it_again_stores_nothing(set_up, quarter):
    set_up(quarter)
    events = Event.objects.count()
    assert "0 added, 0 changed" in set_up(quarter)
    assert Event.objects.count() == events


def test_files_are_told_by_their_headers_not_their_names(set_up, quarter, tmp_path):
    (flat := tmp_path / "flat").mkdir()
    for number, path in enumerate(sorted(quarter.glob("*/*.csv"))):
        path.rename(flat / f"report{number}.csv")
    set_up(flat)
    assert results() == truth(quarter)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_workbook_may_hold_records_and_orders_together(set_up, quarter, tmp_path, is_named):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    for path in quarter.glob("*/*.csv"):
        sheet = book.create_sheet(path.stem if is_named else None)
        for row in csv.reader(path.read_text().splitlines()):
            sheet.append(row)
    book.save(tmp_path / "all.xlsx")
    assert "Rejected" not in set_up(tmp_path / "all.xlsx")
    assert results() == truth(quarter)


def test_records_saved_as_tabbed_text_are_records(set_up, quarter):
    clauses = quarter / "records" / "clauses.csv"
    (quarter / "saved.txt").write_text(clauses.read_text().replace(",", "\t"), encoding="utf-16")
    clauses.unlink()
    set_up(quarter)
    assert results() == truth(quarter)


@pytest.mark.parametrize(
    ("table", "old", "new", "cause"),
    [
        ("clauses", "unit-half-up", "bankers", r"clauses.csv, row 2: .*bankers"),
        ("price-book", ",600.00,", ",six hundred,", r"price-book.csv, row 2: .*six hundred"),
        ("price-book", "Product Code", "Article", r"price-book.csv, row 1: there is no column for sku"),
    ],
)
def test_a_bad_table_of_records_loads_nothing(set_up, quarter, table, old, new, cause):
    edit(quarter / "records" / f"{table}.csv", old, new)
    with pytest.raises(CommandError, match=cause):
        set_up(quarter)
    assert not Event.objects.exists()


def test_what_may_be_an_order_is_rejected_by_name_and_the_rest_are_checked(set_up, quarter):
    (quarter / "good.txt").write_text(render_form(an_order()))
    (quarter / "letter.txt").write_text("Dear deal desk")
    (quarter / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    (quarter / "undated.csv").write_text("order,agreement,sku,quantity,unit_price,extended\nAO-2,MSA-1,A,1,2,2\n")
    said = set_up(quarter)
    assert re.findall(r"Rejected \S*/([\w.]+)", said) == ["letter.txt", "old.xls", "undated.csv"]
    assert results().keys() == {"AO-1", *truth(quarter)}


def test_an_option_for_reading_files_reaches_records_and_orders(set_up, quarter):
    for path in quarter.glob("*/*.csv"):
        path.write_text(path.read_text(), encoding="utf-16-be")
    set_up(quarter, "--encoding=utf-16-be")
    assert results() == truth(quarter)


def test_missing_settings_are_pointed_out_and_never_guessed(set_up, quarter):
    edit(quarter / "records" / "clauses.csv", "months-plus-days-365-12,unit-half-up", ",")
    said = set_up(quarter)
    assert "No convention or rounding is on record" in said and f"suggest_settings {quarter}" in said
    assert not results(recommendation="PASS")


def test_a_folder_with_nothing_to_take_is_an_error(set_up, tmp_path):
    (tmp_path / "README").write_text("Exports go here.")
    with pytest.raises(CommandError, match="No records or orders were found"):
        set_up(tmp_path)


def test_the_sample_never_joins_a_desks_own_data(set_up, quarter):
    set_up(quarter / "records")
    set_up()
    with pytest.raises(CommandError, match="holds a desk's own data"):
        set_up("--sample")
    assert not OrderState.objects.exists()


def test_the_sample_sets_no_default_and_is_not_loaded_again_over_a_desks_own_data(set_up, settings):
    settings.COTERM_READER = "columns"
    set_up("--sample")
    assert not Clauses.objects.filter(agreement="*").exists()
    events = Event.objects.count()
    assert "Stored orders: 95 already stored." in set_up("--sample") and Event.objects.count() == events
    call_command("loaddata", ROOT / "docs" / "examples" / "corpus.json", verbosity=0)
    with pytest.raises(CommandError, match="holds a desk's own data"):
        set_up("--sample")


def test_the_sample_is_checked_fills_the_board_and_shows_a_password_once(coterm, rf):
    first = coterm("setup", "--sample", COTERM_READER="columns")
    assert first.returncode == 0, first.stderr
    password = first.stdout.split("password: ")[1].split()[0]
    assert authenticate(rf.post("/"), username="admin", password=password).is_superuser
    plain = [result for result, _ in results(number__startswith="SAMPLE").values()]
    assert (len(plain), plain.count("PASS")) == (60, 32)  # 16 sound, and 16 whose fault only a narrative shows
    assert results(number__startswith="Q") == truth(settings.COTERM_FIXTURES / "quarter")
    assert {"modal", "columns", "embedded"} <= set(Run.objects.values_list("reader", flat=True))
    assert "Stored orders: 95 new." in first.stdout
    assert "password:" not in coterm("setup").stdout
    assert User.objects.count() == 1


def test_with_no_folder_the_sample_is_served_from_a_home_of_its_own(tmp_path, quarter):
    desk = Installation(tmp_path / "home", COTERM_READER="columns")

    def served_orders(password):
        url = f"http://127.0.0.1:{(port := free_port())}/admin"
        with running([sys.executable, ROOT / "manage.py", "serve", "--port", port], desk.env, desk.log):
            wait_until(lambda: f":{port}/" in desk.log.read_text(), "it serves")
            browser = requests.Session()
            browser.mount("http://", requests.adapters.HTTPAdapter(max_retries=Retry(connect=10, backoff_factor=0.1)))
            browser.get(f"{url}/login/")
            form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            return browser.post(f"{url}/login/?next=/admin/orders/orderstate/", form).text

    def password_in(said):
        return said.split("password: ")[1].split()[0]

    trial = desk.output("setup")
    assert str(desk.home / "trial") in trial and "SAMPLE-00" in served_orders(password_in(trial))
    own = served_orders(password_in(desk.output("setup", quarter)))
    assert "Q-90000" in own and "SAMPLE-00" not in own


def test_the_trial_is_kept_from_the_desks_services_and_keys(monkeypatch):
    for name in ("DATABASE_URL", "REDIS_URL", "COTERM_TRAIL_KEY", "COTERM_CHAT_URLS", "COTERM_SALESFORCE_URL"):
        monkeypatch.setenv(name, "the desk's")
    monkeypatch.setenv("COTERM_READER", "phrase")
    _, env = in_the_trial("setup")
    assert "the desk's" not in env.values() and env["COTERM_READER"] == "phrase"


@pytest.mark.parametrize("command", ["check_orders", "setup"])
def test_a_missing_folder_is_an_error_and_loads_no_sample(coterm, tmp_path, command):
    done = coterm(command, tmp_path / "nowhere")
    assert done.returncode == 1 and "no such file or folder" in done.stderr and "Traceback" not in done.stderr
    assert not OrderState.objects.exists()


def test_a_command_before_migrate_says_what_to_do(coterm, tmp_path):
    done = coterm("verify_audit", DATABASE_URL=f"sqlite:///{tmp_path}/new.sqlite3")
    assert done.returncode == 1 and done.stderr.strip().endswith("Run the `migrate` command first.")
