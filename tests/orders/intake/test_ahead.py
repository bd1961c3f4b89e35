import os
import shutil
from itertools import count

import loky
import pytest

from orders.intake import IntakeOptions, ahead, find_files, read_path
from orders.intake.drafts import Draft, Notice, Rejection
from tests.installations import ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The sample, with a file of each awkward sort among its last."""
    monkeypatch.setattr(ahead, "FILES_PER_SHARE", 4)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    shutil.copytree(ROOT / "fixtures/sample", tmp_path / "orders")
    (tmp_path / "orders/Z-letter.txt").write_text("Dear deal desk")
    (tmp_path / "orders/~$lock.txt").write_text("")
    (tmp_path / "orders/Z-lines.csv").write_text("order,sku\nAO-1,CORE\n")
    return tmp_path / "orders"


def one_by_one(folder):
    return [
        [each] if isinstance(each, Notice) else list(read_path(each, IntakeOptions())) for each in find_files([folder])
    ]


def read_ahead(folder):
    return [list(items) for items in ahead.read_each(find_files([folder]), IntakeOptions())]


def test_a_second_process_gives_the_same_items_in_the_same_order(folder, monkeypatch):
    read_here = []
    monkeypatch.setattr(ahead, "read_path", lambda path, options: read_here.append(path) or read_path(path, options))
    files = read_ahead(folder)
    assert files == one_by_one(folder) and {type(item) for each in files for item in each} == {Draft, Notice, Rejection}
    assert len(read_here) == ahead.SHARES_READ_HERE * 4 + 1  # and the table
    with files[59][0].original() as original:
        assert original.read() == (folder / "SAMPLE-0060.txt").read_bytes()


def test_nothing_is_lost_if_the_second_process_dies(folder, monkeypatch):
    submit = loky.ProcessPoolExecutor.submit
    monkeypatch.setattr(loky.ProcessPoolExecutor, "submit", lambda pool, *_: submit(pool, os._exit, 1))
    assert read_ahead(folder) == one_by_one(folder)


@pytest.mark.parametrize("lost_at", [None, 3])
def test_a_large_table_is_read_ahead_whole_and_once(monkeypatch, lost_at):
    table, read_here, parts = ROOT / "fixtures/quarter/orders/quote-lines.csv", [], count()
    monkeypatch.setattr(ahead, "SMALLEST_TABLE", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(ahead, "read_path", lambda path, options: read_here.append(path) or read_path(path, options))
    submit = loky.ProcessPoolExecutor.submit
    submit_or_die = lambda pool, *call: submit(pool, *((os._exit, 1) if next(parts) == lost_at else call))  # noqa: E731
    monkeypatch.setattr(loky.ProcessPoolExecutor, "submit", submit_or_die)
    monkeypatch.setattr(ahead, "ITEMS_PER_PART", 5)
    monkeypatch.setattr(ahead, "ITEMS_READ_HERE", 12)
    assert read_ahead(table) == one_by_one(table)
    assert len(read_here) == 1 + (lost_at is not None)  # its first parts are read here too
