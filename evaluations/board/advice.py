"""The commands that the board tells a desk to run, as they would be typed."""

import shlex

from django.conf import settings

from evaluations.models import Run
from evaluations.runs.corpora import SAMPLE
from evaluations.runs.probe import DEFAULT_ORDERS
from evaluations.runs.replies import FREE_READERS
from orders.reading.model.ledger import cap_is_reached

_THAT_READ = ("run_eval", "run_probe", "run_acceptance", "check_orders")


def to_run(command: str) -> str:
    return f"{step_before(command)} Run: {command}".lstrip() if command else ""


def step_before(command: str) -> str:
    """What to do first, where the command could make none of its calls."""
    if not (_calls_a_model(command) and cap_is_reached()):
        return ""
    or_wait = ", or wait until tomorrow" if settings.COTERM_MAX_CALLS_PER_DAY else ""
    return f"The daily cap is reached, so first raise COTERM_MAX_CALLS_PER_DAY and restart{or_wait}."


def _calls_a_model(command: str) -> bool:
    name, *words = command.split() or [""]
    if name == "run_jobs" or "--fresh" in words:
        return True
    return name in _THAT_READ and "--rescore" not in words and settings.COTERM_READER not in FREE_READERS


def command_for(run: Run) -> str:
    return "run_probe" if run.block == Run.Block.PROBE else "run_eval"


def measure_on(corpus: str) -> str:
    return shlex.join(["run_eval", "--corpus", corpus])


def ask_again(run: Run) -> str:
    """For the orders that got no usable reply."""
    return f"{command_for(run)} --resume {run.id} --fresh"


def take_as_baseline(run: Run) -> str:
    return f"{command_for(run)} --rescore {run.id} --baseline self"


def accept_again(run: Run) -> str:
    versions = run.versions
    words = ["run_acceptance", "--approved", versions["model"], "--reader", run.reader, "--tier", versions["tier"]]
    for name in ("device", "context_window", "cases"):
        if value := run.settings.get(name):
            words += [f"--{name.replace('_', '-')}", *(value if name == "cases" else [str(value)])]
    return shlex.join(words)


def measure_again(run: Run) -> str:
    """The reader in use, on the whole of that run's corpus."""
    kept = run.settings
    words = [command_for(run), *(kept.get("paths") or ["--corpus", kept.get("corpus", SAMPLE)])]
    for name, value in kept.get("intake", {}).items():
        words += [f"--{name.replace('_', '-')}", "FILE" if name == "mapping" else str(value)]
    if int(kept.get("orders", DEFAULT_ORDERS)) > DEFAULT_ORDERS:
        words += ["--orders", kept["orders"]]
    return shlex.join([*words, *["--fresh"] * ("model" in run.versions)])
