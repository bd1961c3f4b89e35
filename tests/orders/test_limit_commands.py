from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from orders.importing.conductor import import_orders
from orders.models import OrderState
from orders.reading import get_reader
from rulebook.house_limits import store_limits
from rulebook.models import Event, HouseLimits
from tests.builders import a_draft

CONFLICTING = (
    "# Policy\r\nTerm length at most 1 year\r\n\r\nbackdating at most a week\r\nterm length at least 60 weeks\r\n"
)


@pytest.fixture
def run(tmp_path):
    def run(command, text, encoding="utf-8"):
        (path := tmp_path / "limits.txt").write_bytes(text.encode(encoding))
        out = StringIO()
        try:
            call_command(command, path, stdout=out)
        except CommandError as error:
            return error.returncode, out.getvalue()
        return 0, out.getvalue()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_conflict_names_both_lines_and_no_other(run, encoding):
    code, out = run("lint_limits", CONFLICTING, encoding)
    assert (code, "line 2" in out, "line 5" in out, "line 4" in out) == (1, True, True, False)


def test_a_line_not_understood_outranks_a_conflict(run):
    code, out = run("lint_limits", CONFLICTING + "no long deals")
    assert (code, out.startswith("line 6 is not understood")) == (2, True)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match="absent cannot be read: No such file") as error:
        call_command("lint_limits", tmp_path / "absent")
    assert error.value.returncode == 2


def notes_now():
    return [note.code for note in OrderState.objects.get().current_check.lines.get().notes]


def test_loading_rechecks_open_orders_and_an_empty_file_lifts_the_limits(db, run):
    list(import_orders([a_draft()], reader=get_reader("columns"), actor="ann"))
    assert run("load_limits", "forward dating at most a week")[0] == 0
    assert notes_now() == ["house-limit"]

    events = Event.objects.count()
    assert "were already in force" in run("load_limits", "forward dating at most a week\n")[1]
    assert run("load_limits", CONFLICTING)[0] == 1
    with pytest.raises(ValueError, match="conflicts with"):
        store_limits(CONFLICTING, source_name="x", actor="ann")
    assert Event.objects.count() == events

    run("load_limits", "")
    assert notes_now() == []
    call_command("verify_audit", stdout=StringIO())
    call_command("replay", stdout=StringIO())


def test_the_admin_shows_limits_as_text(admin_client):
    store_limits("when customer is <b>Co: backdating at most 1 day", source_name="x", actor="ann")
    for url in (
        reverse("admin:rulebook_houselimits_changelist"),
        reverse("admin:rulebook_houselimits_change", args=[HouseLimits.objects.get().id]),
    ):
        page = admin_client.get(url).text
        assert "&lt;b&gt;Co" in page and "<b>Co" not in page and "In force" in page
