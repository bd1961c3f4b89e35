"""A reader's speed and memory, measured in a fresh process so that nothing is loaded or cached beforehand."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import django
from django.conf import settings

from evaluations.narratives.rows import read_rows
from evaluations.narratives.trials import trials_of
from orders.reading import get_reader
from orders.reading.base import OrderToRead

EXPORT_LINES, EXPORT_PRODUCTS = 5000, 200


@dataclass(frozen=True, slots=True)
class Benchmark:
    lines: int
    start_seconds: float
    lines_per_second: float
    processor_milliseconds: float  # for each line; unlike the rate, it holds on a busy machine
    peak_megabytes: int
    repeating_lines_per_second: float = 0  # on an export whose descriptions repeat


def benchmark(reader_name: str, file: Path) -> Benchmark:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn"), initializer=django.setup) as process:
        return process.submit(_measure, reader_name, file).result()


def _measure(reader_name: str, file: Path) -> Benchmark:
    """Each narrative is read once, on a rightly coded line. Starting includes the first few, which load the models."""
    subjects = [OrderToRead(next(trials_of(row)).order) for row in read_rows(file)]
    began = time.perf_counter()
    get_reader(reader_name).read_orders(subjects[:20])
    reader = get_reader(reader_name)  # one that remembers no text
    started, spent = time.perf_counter(), time.process_time()
    reader.read_orders(subjects)
    seconds, spent = time.perf_counter() - started, time.process_time() - spent
    repeating = 0 if reader.calls_a_model else _rate_on_an_export(reader_name)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1024**2 if sys.platform == "darwin" else 1024)
    count = len(subjects)
    return Benchmark(count, started - began, count / seconds, 1000 * spent / count, peak, repeating)


def _rate_on_an_export(reader_name: str) -> float:
    """Catalogue descriptions in turn, each time on a line with other dates, read in batches as an import would."""
    products = read_rows(settings.COTERM_FIXTURES / "narratives" / "train" / "catalogue-plans.jsonl")[-EXPORT_PRODUCTS:]
    subjects = []
    for at, row in enumerate(islice(cycle(products), EXPORT_LINES)):
        day = row.narrative.order_date + timedelta(at // EXPORT_PRODUCTS)
        dated = replace(row, narrative=replace(row.narrative, order_date=day, service_start=day), start=day)
        subjects.append(OrderToRead(next(trials_of(dated)).order))
    reader, began = get_reader(reader_name), time.perf_counter()
    for at in range(0, EXPORT_LINES, EXPORT_PRODUCTS):
        reader.read_orders(subjects[at : at + EXPORT_PRODUCTS])
    return EXPORT_LINES / (time.perf_counter() - began)
