import re

import pytest
from django.core.management import CommandError, call_command

from rulebook.trail.chain import record
from rulebook.trail.guards import lift_guards
from tests.installations import Installation, free_port


def test_it_names_each_source_and_problem_but_no_secret(tmp_path):
    (tmp_path / ".env").write_text("COTERM_TIME_ZONE=Europe/Paris\nCOTERM_METRICS_TOKEN=t0ken\n")
    report = Installation(tmp_path).refusal(
        "doctor",
        DATABASE_URL=f"postgres://desk:pw1@127.0.0.1:{free_port()}/coterm",
        REDIS_URL=f"redis://:pw2@127.0.0.1:{free_port()}",
        COTERM_API_KEY="sk-not-for-print",
        COTERM_REDAER="model",
    )
    for line in (
        rf"COTERM_TIME_ZONE +Europe/Paris +\({tmp_path}/.env\)",
        rf"COTERM_TRAIL_KEY +\*\*\* +\({tmp_path}/trail-key\)",
        r"DATABASE_URL +postgres://desk:\*\*\*@127.0.0.1:\d+/coterm +\(environment\)",
        r"COTERM_LOG_FORMAT +text +\(default\)",
        r"warning .*COTERM_REDAER .* Did you mean COTERM_READER\?",
        r"warning .*COTERM_METRICS_TOKEN is under 32",
        r"problem .*PostgreSQL cannot be used",
        r"problem .*Redis cannot be used",
    ):
        assert re.search(line, report), report
    keys = [(tmp_path / name).read_text() for name in ("trail-key", "secret-key")]
    assert not [secret for secret in ("pw1", "pw2", "t0ken", "sk-not-for-print", *keys) if secret in report]


def test_a_new_home_is_told_to_migrate(tmp_path):
    assert "Run `migrate`" in Installation(tmp_path).refusal("doctor")


@pytest.mark.django_db
def test_a_sound_desk_passes_and_each_fault_is_named(settings, capsys):
    record("test.happened", actor="ada")
    call_command("doctor")
    assert "problem" not in capsys.readouterr().out

    settings.COTERM_TRAIL_KEY, settings.COTERM_READER = "another key", "psychic"
    settings.COTERM_OIDC_ROLES = [("desk", "reveiwer")]
    lift_guards()
    with pytest.raises(CommandError, match="Problems found: 4"):
        call_command("doctor")
    report = capsys.readouterr().out
    for cause in ("does not match this trail key", "`migrate` restores it", '"psychic"', '"reveiwer"'):
        assert cause in report
