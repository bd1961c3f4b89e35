"""Reading a large table or folder in other processes, while this one stores the orders already read."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.files import read_path
from orders.intake.options import IntakeOptions
from rulebook.engine.facts import Line, Order, Price, PrintedRecord, Schedule, Term

Found = Path | Rejection | Notice
_Read = list[list[IntakeItem] | None]  # for each file of a share; None where it is left to the first process

FILES_PER_SHARE = 100
SHARES_READ_HERE = 3  # a folder of no more than these starts no process, and a larger one does not wait for it
SHARES_AHEAD = 8
FORM_READERS = 2  # a form takes longer to read than to store
LARGEST_FILE = 64 * 1024  # bounds the memory that waits in shares
SMALLEST_TABLE = 2**20  # bytes; a smaller one is read before a process could start
ITEMS_PER_PART = 250
ITEMS_READ_HERE = 550  # enough for a first batch, which is stored while the second process catches up
PARTS_AHEAD = 3
_IDLE_SECONDS = 10  # after which the second process ends, even if this one was killed
_tables: dict[Path, Iterator[IntakeItem]] = {}  # in the second process: the one that is being read


def read_each(found: Iterable[Found], options: IntakeOptions) -> Iterator[Iterable[IntakeItem]]:
    """For each thing that `find_files` gave, in order, exactly what `read_path` would give."""
    remaining = iter(found)
    shares = iter(lambda: list(islice(remaining, FILES_PER_SHARE)), [])
    first, later = list(islice(shares, SHARES_READ_HERE)), list(islice(shares, SHARES_AHEAD))
    if not later or (os.cpu_count() or 1) < 2:
        for share in chain(first, later, shares):
            yield from _items(share, None, options)
        return

    def send(share: list[Found]) -> tuple[list[Found], Future[_Read] | None]:
        try:
            return share, pool.submit(_read_share, share, options)
        except (BrokenExecutor, OSError):
            return share, None

    with _other_processes(FORM_READERS) as pool:
        waiting = deque([*((share, None) for share in first), *map(send, later)])
        while waiting:
            share, sent = waiting.popleft()
            if len(waiting) < SHARES_AHEAD:
                waiting.extend(map(send, islice(shares, 1)))
            yield from _items(share, sent.result() if sent and not sent.exception() else None, options)


def _other_processes(count: int) -> Executor:
    from loky import ProcessPoolExecutor  # unlike the standard one, it neither forks nor runs __main__ again

    kinds: tuple[Any, ...] = (Draft, Order, Line, PrintedRecord, Term, Schedule, Price)
    quickly = {kind: partial(_as_arguments, attrgetter("__class__", *kind.__slots__)) for kind in kinds}
    pool: Executor = ProcessPoolExecutor(
        count, timeout=_IDLE_SECONDS, result_reducers=quickly, initializer=_start_reader, initargs=gc.get_threshold()
    )
    return pool


def _start_reader(*gc_thresholds: int) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # only the first process can store, so it must never wait for a core
    gc.set_threshold(*gc_thresholds)
    gc.freeze()  # loky collects every second, and would walk all that was imported


def _as_arguments(values_of: Callable[[Any], Any], fact: Any) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """A dataclass with slots looks up its fields anew for each instance that is pickled, and again to load it."""
    return _from_values, values_of(fact)


def _from_values(kind: Any, *values: Any) -> Any:
    fact = object.__new__(kind)
    deque(map(object.__setattr__, repeat(fact), kind.__slots__, values), maxlen=0)
    return fact


def _read_share(share: list[Found], options: IntakeOptions) -> _Read:
    return [
        list(read_path(each, options)) if isinstance(each, Path) and _is_small_text(each) else None for each in share
    ]


def _is_small_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and path.is_file() and path.stat().st_size <= LARGEST_FILE


def _items(share: list[Found], read: _Read | None, options: IntakeOptions) -> Iterator[Iterable[IntakeItem]]:
    for each, items in zip(share, read or [None] * len(share), strict=True):
        if not isinstance(each, Path):
            yield [each]
        elif items is None:
            yield _table_ahead(each, options) if _is_large_table(each) else read_path(each, options)
        else:
            yield items


def _is_large_table(path: Path) -> bool:
    is_table = path.suffix.lower() in (".csv", ".tsv", ".xlsx") and path.is_file()
    return is_table and path.stat().st_size >= SMALLEST_TABLE and (os.cpu_count() or 1) > 1


def _table_ahead(path: Path, options: IntakeOptions) -> Iterator[IntakeItem]:
    given = 0
    with suppress(BrokenExecutor, OSError, KeyError), _other_processes(1) as pool:
        skips = [ITEMS_READ_HERE, *[0] * (PARTS_AHEAD - 1)]
        waiting = deque(pool.submit(_read_part, path, options, ITEMS_PER_PART, skip) for skip in skips)
        part = list(islice(read_path(path, options), ITEMS_READ_HERE))
        while part:
            given += len(part)
            yield from part
            waiting.append(pool.submit(_read_part, path, options, ITEMS_PER_PART, 0))
            part = waiting.popleft().result()
        return
    # The second process died, or ended while a slow reader kept this one busy.
    yield from islice(read_path(path, options), given, None)


def _read_part(path: Path, options: IntakeOptions, size: int, begin_after: int) -> list[IntakeItem]:
    """Raises KeyError in a process that did not begin the table."""
    if begin_after:
        _tables[path] = islice(read_path(path, options), begin_after, None)
    return list(islice(_tables[path], size))
