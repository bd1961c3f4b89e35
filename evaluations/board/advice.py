"""The commands that the board tells a desk to run, as they would be typed."""

import shlex
from dataclasses import dataclass

from django.conf import settings

from evaluations.models import Run
from evaluations.runs.corpora import SAMPLE
from evaluations.runs.probe import DEFAULT_ORDERS
from evaluations.runs.replies import FREE_READERS
from orders.reading.model.ledger import cap_is_reached
from orders.reading.model.readers import CascadeReader, ModelReader


@dataclass(frozen=True, slots=True)
class Advice:
    command: str = ""
    calls_a_model: bool = False

    @property
    def step_before(self) -> str:
        """What to do first, where the command could make none of its calls."""
        if not (self.calls_a_model and cap_is_reached()):
            return ""
        or_wait = ", or wait until tomorrow" if settings.COTERM_MAX_CALLS_PER_DAY else ""
        return f"The daily cap is reached, so first raise COTERM_MAX_CALLS_PER_DAY and restart{or_wait}."

    def __str__(self) -> str:
        return " ".join(filter(None, (self.step_before, self.command and f"Run: {self.command}")))


NO_ADVICE = Advice()


def desk_calls_a_model() -> bool:
    return settings.COTERM_READER not in FREE_READERS


def with_the_desks_reader(*words: str) -> Advice:
    return Advice(shlex.join(words), desk_calls_a_model())


def command_for(run: Run) -> str:
    return "run_probe" if run.block == Run.Block.PROBE else "run_eval"


def measure_on(corpus: str, *options: str) -> Advice:
    return with_the_desks_reader("run_eval", "--corpus", corpus, *options)


def ask_again(run: Run) -> Advice:
    """For the orders that got no usable reply."""
    return Advice(f"{command_for(run)} --resume {run.id} --fresh", calls_a_model=True)


def take_as_baseline(run: Run) -> Advice:
    return Advice(f"{command_for(run)} --rescore {run.id} --baseline self")


def accept_again(run: Run) -> Advice:
    versions = run.versions
    words = ["run_acceptance", "--approved", versions["model"], "--reader", run.reader, "--tier", versions["tier"]]
    for name in ("device", "context_window", "cases"):
        if value := run.settings.get(name):
            words += [f"--{name.replace('_', '-')}", *(value if name == "cases" else [str(value)])]
    return Advice(shlex.join(words), calls_a_model=True)


def measure_again(run: Run) -> Advice:
    """The reader in use, or the model that it trusts, on the whole of that run's corpus or the orders it attacked."""
    is_of_its_model = (settings.COTERM_READER, run.reader) == (CascadeReader.name, ModelReader.name)
    options = [*["--reader", run.reader] * is_of_its_model, *["--fresh"] * ("model" in run.versions)]
    if run.block == Run.Block.PROBE and run.corpus_asked_for != SAMPLE:
        return with_the_desks_reader("run_probe", "--again", str(run.id), *options)
    kept = run.settings
    words = [command_for(run), *(kept.get("paths") or ["--corpus", kept.get("corpus", SAMPLE)])]
    for name, value in kept.get("intake", {}).items():
        words += [f"--{name.replace('_', '-')}", "FILE" if name == "mapping" else str(value)]
    if int(kept.get("orders", DEFAULT_ORDERS)) > DEFAULT_ORDERS:
        words += ["--orders", kept["orders"]]
    return with_the_desks_reader(*words, *options)
