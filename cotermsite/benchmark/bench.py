"""A throwaway home and database, in which steps run as processes."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cotermsite.benchmark.scratch import scratch_database
from rulebook.errors import CotermError

PROFILED = ("check_orders", "verify", "pages")
_PROJECT = Path(__file__).resolve().parents[2]


class StepFailed(CotermError):
    pass


@dataclass
class Bench:
    folder: Path  # holds the generated files
    postgres_url: str  # blank for SQLite
    tell: Callable[[str], object]
    profile: bool = False
    profiles: dict[str, str] = field(default_factory=dict)
    rounds: int = 1

    @property
    def name(self) -> str:
        return "PostgreSQL" if self.postgres_url else "SQLite"

    @contextmanager
    def database(
        self, label: str, records: str = "records.json", **settings: str
    ) -> Iterator[Callable[..., dict[str, Any]]]:
        """Gives a function that runs a step on a new database, which holds the records and no orders."""
        # None of the user's settings gets through, so neither their data nor their model can be reached.
        env = {name: value for name, value in os.environ.items() if not name.startswith("COTERM_")} | settings
        with ExitStack() as stack:
            env |= {
                "DJANGO_SETTINGS_MODULE": "cotermsite.settings",
                "COTERM_HOME": stack.enter_context(tempfile.TemporaryDirectory(dir=self.folder)),
                "DATABASE_URL": self.postgres_url and stack.enter_context(scratch_database(self.postgres_url)),
                "REDIS_URL": "",
            }

            def run(step: str, *arguments: object) -> dict[str, Any]:
                return self._run(f"{self.name}, {label}: {step}", env, step, *map(str, arguments))

            run("prepare", self.folder / records)
            yield run

    def _run(self, title: str, env: dict[str, str], step: str, *arguments: str) -> dict[str, Any]:
        self.tell(title)
        profiling = ["--profile"] if self.profile and step in PROFILED else []
        command = [sys.executable, "-m", "cotermsite.benchmark", *profiling, step, *arguments]
        done = subprocess.run(command, env=env, cwd=_PROJECT, capture_output=True, text=True)
        if done.returncode:
            raise StepFailed(f"{title} failed.\n{done.stderr}")
        figures: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
        if profiling:
            self.profiles[title] = figures.pop("profile")
        return figures
