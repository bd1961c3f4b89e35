"""Uploaded files wait in COTERM_HOME between their preview and their import. Only the results outlast it."""

import json
import pickle
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from orders.importing.conductor import Imported, import_orders, preview_orders
from orders.importing.file_reports import SHOWN_PER_FILE as SHOWN_PER_FILE
from orders.importing.file_reports import FileReport as FileReport
from orders.importing.file_reports import results_now
from orders.importing.mappings import with_taught
from orders.importing.run import Run
from orders.intake import IntakeOptions, read_bytes
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.records.reader import read_record_table
from orders.intake.records.rows import RecordRow
from orders.models.codec import NOTES
from orders.reading.base import Reader
from rulebook.engine.causes import CauseTally, CommonCause
from rulebook.engine.identifiers import number_key
from rulebook.trail.chain import last_seq

KEPT_SECONDS = 24 * 60 * 60
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


class Upload:
    def __init__(self, token: UUID) -> None:
        """Raises FileNotFoundError if there is no such upload, or it has expired."""
        self.token, self.folder = token, _root() / token.hex
        manifest = json.loads((self.folder / "manifest.json").read_text())
        self.owner: str = manifest["owner"]
        self.names: list[str] = manifest["names"]
        self.options = IntakeOptions(**manifest["options"])
        self.make_current: bool = manifest.get("make_current", False)

    @classmethod
    def stage(
        cls, files: Sequence[UploadedFile], options: IntakeOptions, *, owner: str, make_current: bool = False
    ) -> "Upload":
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
        upload.preview(make_current=make_current)
        return upload

    def preview(self, *, make_current: bool) -> None:
        """Says what importing the files that still wait would do. The import then does as was asked here."""
        self.make_current = make_current
        self._write("manifest.json", self._read("manifest.json") | {"make_current": make_current, "seq": last_seq()})
        with closing(Run()) as run:
            for index in self.pending():
                report, numbers = FileReport(self.names[index]), []
                for item in preview_orders(self._items(index), make_current=make_current, run=run):
                    if isinstance(item, Rejection | Notice):
                        report.add_message(item)
                        continue
                    report.add_order(item.draft.order.number, len(item.draft.order.lines), item.arrival)
                    report.remarks += filter(None, [item.remark])
                    report.show(item.draft.order)
                    numbers.append(item.draft.order.number)
                self._keep(index, report, numbers)

    def has_more_to_say(self) -> bool:
        """Previews again if the desk has moved on since. True if the import would now do more to stored orders."""
        if len(self.pending()) < len(self.names) or self._read("manifest.json").get("seq") == last_seq():
            return False
        said = {remark for report in self.reports() for remark in report.remarks}
        self.preview(make_current=self.make_current)
        return not all(said.issuperset(report.remarks) for report in self.reports())

    def reports(self) -> list[FileReport]:
        reports = [FileReport(**self._read(f"{index}.json")) for index in range(len(self.names))]
        numbers = {index: its for index, its in self._numbers().items() if reports[index].imported}
        results = results_now({number for each in numbers.values() for number in each})
        for index, its in numbers.items():
            reports[index].results = dict(Counter(results[number] for number in its))
        return reports

    def order_count(self) -> int:
        """One that several files give counts once."""
        return len({number_key(number) for its in self._numbers().values() for number in its})

    def pending(self) -> list[int]:
        return [index for index in range(len(self.names)) if self._file(index).exists()]

    def import_file(self, index: int, *, reader: Reader) -> None:
        """Safe to repeat, as after a lost connection: stored content makes no new revision."""
        report, numbers, failures = FileReport(self.names[index], imported=True), [], []
        try:
            items = self._items(index)
        except FileNotFoundError:  # a second click got there first
            return
        with closing(Run(self.folder / "run.sqlite3")) as run:  # the files of one upload are one run
            for item in import_orders(
                items, reader=reader, actor=self.owner, wait=False, make_current=self.make_current, run=run
            ):
                if not isinstance(item, Imported):
                    report.add_message(item)
                    continue
                report.add_order(item.finding.number, len(item.draft.order.lines), item.arrival)
                report.remarks += filter(None, [item.remark])
                numbers.append(item.finding.number)
                failures += [line.notes for line in item.finding.lines if line.fails and not item.earlier]
        self._keep(index, report, numbers)
        self._write(f"{index}.causes", [NOTES.dump(notes) for notes in failures])
        self._file(index).unlink(missing_ok=True)
        (self.folder / f"{index}.items").unlink(missing_ok=True)

    def common_cause(self) -> CommonCause | None:
        tally = CauseTally()
        for path in self.folder.glob("*.causes"):
            tally.add(map(NOTES.load, self._read(path.name)))
        return tally.common_cause()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _file(self, index: int) -> Path:
        suffix = Path(self.names[index]).suffix.lower()
        return self.folder / f"{index}.upload{suffix if suffix in _TABLES else ''}"

    def _numbers(self) -> dict[int, set[str]]:
        return {int(path.stem): set(self._read(path.name)) for path in self.folder.glob("*.orders")}

    def _keep(self, index: int, report: FileReport, numbers: list[str]) -> None:
        if report.rejected and not report.order_count and (advice := self._where_it_belongs(index)):
            report.rejections.insert(0, f"{report.name}: {advice}")
        self._write(f"{index}.orders", numbers)
        self._write(f"{index}.json", asdict(report))

    def _where_it_belongs(self, index: int) -> str:
        name, path = self.names[index], self._file(index)
        if name.lower().endswith((".json", ".jsonl")):
            return f"a fixture is not uploaded. Load it with: {shlex.join(['coterm', 'loaddata', name])}"
        items = read_record_table(path, self.options) if path.suffix in _TABLES else ()
        if not (row := next((item for item in items if isinstance(item, RecordRow)), None)):
            return ""
        what = f"this looks like the vendor's records ({row.kind.replace('_', ' ')}), which no page can change"
        return f"{what}. Load them with: {shlex.join(['coterm', 'load_records', name])}"

    def _items(self, index: int) -> Iterable[IntakeItem]:
        """A document is read only once, since a scan takes seconds a page."""
        name, data, kept = self.names[index], self._file(index).read_bytes(), self.folder / f"{index}.items"
        items = read_bytes(name, data, with_taught(self.options))
        if not name.lower().endswith((".pdf", ".docx")):
            return items
        if not kept.exists():
            kept.write_bytes(pickle.dumps([_opening(item, None) for item in items]))
        return [_opening(item, partial(BytesIO, data)) for item in pickle.loads(kept.read_bytes())]

    def _read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def _write(self, name: str, value: object) -> None:
        (draft := self.folder / uuid4().hex).write_text(json.dumps(value))
        draft.replace(self.folder / name)


def _opening(item: IntakeItem, original: Callable[[], BinaryIO] | None) -> IntakeItem:
    return replace(item, original=original) if isinstance(item, Draft) else item


def _root() -> Path:
    return Path(settings.COTERM_HOME) / "uploads"


def _remove_expired() -> None:
    for folder in _root().glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder)
