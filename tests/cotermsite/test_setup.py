import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User

from evaluations.models import Run
from orders.intake import render_form
from orders.models import OrderState
from tests.builders import an_order


def test_setup_checks_the_sample_fills_the_board_and_shows_a_password_once(coterm, rf):
    first = coterm("setup")
    assert first.returncode == 0, first.stderr
    password = first.stdout.split("password: ")[1].split()[0]
    assert authenticate(rf.post("/"), username="admin", password=password).is_superuser
    assert OrderState.objects.filter(current_check__isnull=False).count() == 60
    assert {"modal", "columns", "embedded"} <= set(Run.objects.values_list("reader", flat=True))
    assert "password:" not in coterm("setup").stdout
    assert User.objects.count() == 1


@pytest.mark.parametrize("command", ["check_orders", "setup"])
def test_a_missing_folder_is_an_error_and_loads_no_sample(coterm, tmp_path, command):
    done = coterm(command, tmp_path / "nowhere")
    assert done.returncode == 1 and "no such file or folder" in done.stderr and "Traceback" not in done.stderr
    assert not OrderState.objects.exists()


def test_setup_takes_a_desks_own_orders_instead_of_the_sample(coterm, tmp_path):
    (tmp_path / "good.txt").write_text(render_form(an_order()))
    (tmp_path / "bad.txt").write_text("Dear deal desk")
    done = coterm("setup", tmp_path)
    assert done.returncode == 0 and "bad.txt" in done.stderr
    assert list(OrderState.objects.values_list("number", flat=True)) == ["AO-1"]


def test_a_command_before_migrate_says_what_to_do(coterm, tmp_path):
    done = coterm("verify_audit", DATABASE_URL=f"sqlite:///{tmp_path}/new.sqlite3")
    assert done.returncode == 1 and done.stderr.strip().endswith("Run the `migrate` command first.")
