"""The sample's own home. Evidence is for ever, so invented orders stay out of the home that a desk will use."""

import os
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from orders.models import OrderState
from rulebook.models import Event
from rulebook.trail.actions import RECORDS_CHANGED

# The desk's database, broker, keys, sign-in, notices and connections must not reach the trial. Its reader may.
_SHARED_WITH_THE_TRIAL = (
    *("READER", "PROVIDER", "BASE_URL", "MODEL", "API_KEY", "APPROVED_MODEL", "MAX_", "CONTEXT_TOKENS", "TEMPERATURE"),
    *("TIMEOUT_SECONDS", "SEND_STORE", "RATE_CARD", "TIME_ZONE", "DEBUG", "LOG_", "ALLOWED_HOSTS"),
)


def trial_home() -> Path:
    return Path(settings.COTERM_HOME, "trial")


def holds_nothing() -> bool:
    return not (OrderState.objects.exists() or Event.objects.filter(action=RECORDS_CHANGED).exists())


def only_the_trial_is_in_use() -> bool:
    """Then there is nobody who could sign in to this home, and nothing to see there."""
    return (trial_home() / "coterm.sqlite3").exists() and holds_nothing() and not User.objects.exists()


def in_the_trial(*arguments: str) -> tuple[list[str], dict[str, str]]:
    """The command line and environment that run a command in the trial home."""
    kept = tuple(f"COTERM_{name}" for name in _SHARED_WITH_THE_TRIAL)
    env = {name: value for name, value in os.environ.items() if not name.startswith("COTERM_") or name.startswith(kept)}
    project = str(Path(__file__).resolve().parents[1])
    env |= {
        "COTERM_HOME": str(trial_home()),
        "DATABASE_URL": "",
        "REDIS_URL": "",
        "PYTHONPATH": os.pathsep.join(filter(None, (project, env.get("PYTHONPATH")))),
    }
    return [sys.executable, "-P", "-c", "from cotermsite.cli import main; main()", *arguments], env
