"""Runs one step, and prints its figures as JSON: `python -m cotermsite.benchmark [--profile] STEP ARGUMENT...`."""

import cProfile
import json
import pstats
import re
import resource
import sys
from importlib import import_module
from io import StringIO
from pathlib import Path

import django

PROFILE_LINES = 40


def peak_megabytes() -> float:
    # On Linux, getrusage would count the memory of the process that started this one.
    if (status := Path("/proc/self/status")).exists():
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(arguments: list[str]) -> None:
    django.setup()
    name, *rest = arguments[arguments[0] == "--profile" :]
    module, _, name = name.rpartition(".")
    step = getattr(import_module(f"cotermsite.benchmark.{module or 'steps'}"), name)
    if arguments[0] == "--profile":
        profile, text = cProfile.Profile(), StringIO()
        figures = profile.runcall(step, *rest)
        pstats.Stats(profile, stream=text).strip_dirs().sort_stats("cumulative").print_stats(PROFILE_LINES)
        figures["profile"] = text.getvalue().strip("\n")
    else:
        figures = step(*rest)
    print(json.dumps(figures | {"megabytes": peak_megabytes()}))


if __name__ == "__main__":
    main(sys.argv[1:])
