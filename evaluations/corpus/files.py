"""A corpus on disk: NAME.json for `loaddata`, and a form for each order in NAME/."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluations.corpus.planting import PlantedOrder


def write_corpus(orders: Iterable[PlantedOrder], folder: Path, name: str) -> Path:
    """Holds one order in memory at a time. Returns the fixture's path."""
    (folder / name).mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.json"
    with path.open("w", encoding="utf-8", newline="\n") as fixture:
        separator = "[\n"
        for each in orders:
            form = f"{name}/{each.order.number}.txt"
            (folder / form).write_bytes(each.form.encode())
            for entry in (*each.records, {"model": "orders.order", "fields": {"file": form}}, *each.labels):
                fixture.write(separator + json.dumps(entry, ensure_ascii=False))
                separator = ",\n"
        fixture.write("\n]\n")
    return path


def differences(orders: Iterable[PlantedOrder], folder: Path, name: str) -> Iterator[str]:
    """How the corpus in `folder` differs from these orders, byte for byte."""
    with TemporaryDirectory() as scratch:
        write_corpus(orders, Path(scratch), name)
        wanted, found = corpus_files(Path(scratch), name), corpus_files(folder, name)
        for file in sorted(wanted | found):
            if file not in found:
                yield f"{file} is missing"
            elif file not in wanted:
                yield f"{file} is not part of the corpus"
            elif (folder / file).read_bytes() != Path(scratch, file).read_bytes():
                yield f"{file} differs"


def corpus_files(folder: Path, name: str) -> set[Path]:
    paths = (folder / f"{name}.json", *(folder / name).glob("[!.]*"))
    return {path.relative_to(folder) for path in paths if path.is_file()}
