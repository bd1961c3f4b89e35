"""The commands that the board tells a desk to run, as they would be typed."""

import shlex

from evaluations.models import Run
from evaluations.runs.corpora import SAMPLE
from evaluations.runs.probe import DEFAULT_ORDERS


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
