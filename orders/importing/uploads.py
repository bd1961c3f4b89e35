"""Uploaded files wait in COTERM_HOME between their preview and their import. Only the results outlast it."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from orders.importing.conductor import Imported, batches, import_orders
from orders.importing.receiving import match_drafts
from orders.intake import IntakeOptions, read_bytes
from orders.intake.drafts import IntakeItem, Notice, Rejection
from orders.models.codec import NOTES
from orders.reading.base import Reader
from rulebook.engine.causes import CauseTally, CommonCause

KEPT_SECONDS = 24 * 60 * 60
SHOWN_PER_FILE = 50


@dataclass
class FileReport:
    """What a file holds, or what came of importing it."""

    name: str
    imported: bool = False
    lines: int = 0
    orders: list[str] = field(default_factory=list)
    arrivals: dict[str, int] = field(default_factory=dict)
    results: dict[str, int] = field(default_factory=dict)
    rejected: int = 0
    rejections: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def order_count(self) -> int:
        return sum(self.arrivals.values())

    def add_order(self, number: str, lines: int, arrival: str, result: str = "") -> None:
        self.lines += lines
        self.orders = [*self.orders, number][:SHOWN_PER_FILE]
        self.arrivals[arrival] = self.arrivals.get(arrival, 0) + 1
        if result:
            self.results[result] = self.results.get(result, 0) + 1

    def add_message(self, item: Rejection | Notice) -> None:
        if isinstance(item, Rejection):
            self.rejected += 1
            self.rejections = [*self.rejections, str(item)][:SHOWN_PER_FILE]
        else:
            self.notices = [*self.notices, item.message][:SHOWN_PER_FILE]


class Upload:
    def __init__(self, token: UUID) -> None:
        """Raises FileNotFoundError if there is no such upload, or it has expired."""
        self.token, self.folder = token, _root() / token.hex
        manifest = json.loads((self.folder / "manifest.json").read_text())
        self.owner: str = manifest["owner"]
        self.names: list[str] = manifest["names"]
        self.options = IntakeOptions(**manifest["options"])

    @classmethod
    def stage(cls, files: Sequence[UploadedFile], options: IntakeOptions, *, owner: str) -> "Upload":
        """Keeps the files and previews each. No order is stored."""
        _remove_expired()
        token = uuid4()
        (folder := _root() / token.hex).mkdir(mode=0o700, parents=True)
        manifest = {"owner": owner, "names": [file.name for file in files], "options": asdict(options)}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        upload = cls(token)
        for index, file in enumerate(files):
            with upload._file(index).open("wb") as kept:  # by position: a sender's file name is never a path
                kept.writelines(file.chunks())
            upload._preview(index)
        return upload

    def reports(self) -> list[FileReport]:
        return [FileReport(**self._read(f"{index}.json")) for index in range(len(self.names))]

    def pending(self) -> list[int]:
        return [index for index in range(len(self.names)) if self._file(index).exists()]

    def import_file(self, index: int, *, reader: Reader) -> None:
        """Safe to repeat, as after a lost connection: stored content makes no new revision."""
        report, failures = FileReport(self.names[index], imported=True), []
        try:
            items = self._items(index)
        except FileNotFoundError:  # a second click got there first
            return
        for item in import_orders(items, reader=reader, actor=self.owner, wait=False):
            if isinstance(item, Imported):
                found = item.finding
                result = "waiting for the model" if item.awaits_model else found.recommendation or "held"
                report.add_order(found.number, len(found.lines), item.arrival, result)
                failures += [line.notes for line in found.lines if line.fails]
            else:
                report.add_message(item)
        self._write(f"{index}.json", asdict(report))
        self._write(f"{index}.causes", [NOTES.dump(notes) for notes in failures])
        self._file(index).unlink(missing_ok=True)

    def common_cause(self) -> CommonCause | None:
        tally = CauseTally()
        for path in self.folder.glob("*.causes"):
            tally.add(map(NOTES.load, self._read(path.name)))
        return tally.common_cause()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _preview(self, index: int) -> None:
        report = FileReport(self.names[index])
        for batch in batches(self._items(index)):
            if isinstance(batch, list):
                for each in match_drafts(batch):
                    report.add_order(each.revision.order, len(each.lines), each.arrival)
            else:
                report.add_message(batch)
        self._write(f"{index}.json", asdict(report))

    def _file(self, index: int) -> Path:
        return self.folder / f"{index}.upload"

    def _items(self, index: int) -> Iterator[IntakeItem]:
        return read_bytes(self.names[index], self._file(index).read_bytes(), self.options)

    def _read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def _write(self, name: str, value: object) -> None:
        (draft := self.folder / uuid4().hex).write_text(json.dumps(value))
        draft.replace(self.folder / name)


def _root() -> Path:
    return Path(settings.COTERM_HOME) / "uploads"


def _remove_expired() -> None:
    for folder in _root().glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder)
