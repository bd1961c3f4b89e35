"""A reader's speed and memory, measured in a fresh process so that nothing is loaded or cached beforehand."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import django

from evaluations.narratives.rows import read_rows
from evaluations.narratives.trials import trials_of
from orders.reading import get_reader
from orders.reading.base import OrderToRead


@dataclass(frozen=True, slots=True)
class Benchmark:
    lines: int
    start_seconds: float
    lines_per_second: float
    processor_milliseconds: float  # for each line; unlike the rate, it holds on a busy machine
    peak_megabytes: int


def benchmark(reader_name: str, file: Path) -> Benchmark:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn"), initializer=django.setup) as process:
        return process.submit(_measure, reader_name, file).result()


def _measure(reader_name: str, file: Path) -> Benchmark:
    """Each narrative is read once, on a rightly coded line. Starting includes the first few, which load the models."""
    subjects = [OrderToRead(next(trials_of(row)).order) for row in read_rows(file)]
    began = time.perf_counter()
    reader = get_reader(reader_name)
    reader.read_orders(subjects[:20])
    started, spent = time.perf_counter(), time.process_time()
    reader.read_orders(subjects)
    seconds, spent = time.perf_counter() - started, time.process_time() - spent
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1024**2 if sys.platform == "darwin" else 1024)
    return Benchmark(len(subjects), started - began, len(subjects) / seconds, 1000 * spent / len(subjects), peak)
