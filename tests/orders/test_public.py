import re
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pytest

from orders import public
from orders.models import Revision
from tests.desk import person
from tests.installations import ROOT, Installation
from tests.orders.api.conftest import an_order as fields
from tests.orders.importing.helpers import OVERPRICED, check, write_form

GUIDE = (ROOT / "docs/python.md").read_text()


@pytest.fixture
def folder(tmp_path, settings):
    settings.COTERM_READER = "columns"
    (folder := tmp_path / "orders").mkdir()
    write_form(folder / "AO-1.txt")
    write_form(folder / "AO-2.txt", OVERPRICED, number="AO-2")
    return folder


def test_the_guide_lists_every_name():
    assert [name for name in public.__all__ if not re.search(rf"`{name}[`(]", GUIDE)] == []


def test_the_guides_examples_run_as_a_plain_script(folder, tmp_path):
    desk = Installation(tmp_path / "home", COTERM_READER="columns", PYTHONPATH=str(ROOT))
    desk.output("migrate")
    desk.output("add_user", "ana", "--role", "reviewer")
    del desk.env["DJANGO_SETTINGS_MODULE"]
    script = "\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL))
    done = subprocess.run([sys.executable, "-c", script], env=desk.env, cwd=tmp_path, capture_output=True, text=True)
    printed = done.stdout.splitlines()
    assert printed[:3] == ["AO-1 PASS 0", "AO-2 REPRICE 2849", "CORE TIES []"], done.stderr
    assert "'order': 'AO-1'" in printed[3] and printed[4] == "signed"


def test_files_are_read_and_judged_without_a_database(folder):
    findings = [public.judge(draft.order, reader="phrase") for draft in public.read_files(folder)]
    assert [(each.recommendation, each.at_issue) for each in findings] == [("PASS", 0), ("REPRICE", 2849)]
    assert public.judge(public.draft_from_fields(fields()).order, reader="phrase").at_issue == 2849


def test_check_files_gives_what_the_command_prints(folder, db):
    assert len(list(public.check_files(str(folder), dry_run=True))) == 2 and not Revision.objects.exists()
    findings = list(public.check_files([folder / "AO-1.txt", str(folder / "AO-2.txt")]))
    assert [public.as_json(each) for each in findings] == check(folder).orders
    assert public.finding_of("ao-02") == findings[1]
    with pytest.raises(public.NoSuchOrder):
        public.finding_of("AO-3")


def test_a_rejected_file_is_raised_after_the_rest_are_checked(folder, db):
    (folder / "0-empty.txt").touch()
    numbers = []
    with pytest.raises(public.FilesRejected, match="0-empty.txt: the file is empty"):
        numbers.extend(each.number for each in public.check_files(folder))
    assert numbers == ["AO-1", "AO-2"]


def test_review_needs_a_reviewer_and_the_check_that_they_saw(folder, ana):
    list(public.check_files(folder))
    review = public.review_of("AO-1")
    for username in (person("aud", "auditor").username, "nobody"):
        with pytest.raises(public.Refused, match="not an active reviewer"):
            public.sign_off(review, username=username, agrees=True)
    finding = public.correct_reading(review, 1, username="ana", reason="I asked.", start=date(2026, 9, 10))
    assert finding.at_issue == -4920
    with pytest.raises(public.Refused, match="checked again"):
        public.sign_off(review, username="ana", agrees=True)
    assert public.sign_off(public.review_of("AO-2"), username="ana", agrees=True).status == "signed"
    assert public.replay() == public.replay("AO-1") == [] and public.verify_audit().orders == 2


def test_a_mistaken_argument_is_named(folder, ana):
    with pytest.raises(public.BadFields, match=r"lines\.0\.quantity"):
        public.draft_from_fields(fields(line={"quantity": "ten"}))
    list(public.check_files(folder))
    review = public.review_of("AO-1")
    with pytest.raises(public.Refused, match="`agrees`"):
        public.sign_off(review, username="ana", agrees="no")
    for name, value in (("kind", "New product"), ("start", "2026-09-10"), ("start", datetime(2026, 9, 10, 9))):
        with pytest.raises(public.Refused, match=f"`{name}`"):
            public.correct_reading(review, 1, username="ana", reason="I asked.", **{name: value})


def test_options_take_the_commands_words():
    options = public.IntakeOptions(separator="semicolon", decimal_mark="comma", date_order="DMY")
    assert (options.separator, options.decimal_mark, options.date_order) == (";", ",", "dmy")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"date_order": "day first"}, "use one of 'dmy'"),
        ({"time_zone": "Mars/Olympus"}, "is not known"),
        ({"mapping": 'colour = "Colour"'}, "not one of our columns"),
        ({"mapping": "desk.toml"}, "give that file's text"),
        ({"mapping": Path("desk.toml")}, "give that file's text"),
    ],
)
def test_a_bad_option_is_a_coterm_error(given, message):
    with pytest.raises(public.CotermError, match=message) as raised:
        public.IntakeOptions(**given)
    assert isinstance(raised.value, public.BadOption) and isinstance(raised.value, ValueError)


def test_what_is_no_draft_does_not_pass_as_imported(folder, db):
    for item in (str(folder), fields(), public.draft_from_fields(fields()).order):
        with pytest.raises(TypeError, match="read_files or draft_from_fields"):
            list(public.import_orders([item]))
