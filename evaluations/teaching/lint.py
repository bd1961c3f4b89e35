"""The rules for a file of exemplars."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from pydantic import ValidationError

from evaluations.narratives.rows import UNCLEAR
from evaluations.teaching.deriving import meaning_of
from evaluations.teaching.exemplars import CITED, HOLD, NO_MATCH, SHAPE_NAME, Exemplar, Origin, Point, as_jsonl, worded
from evaluations.teaching.shapes import UNCATEGORIZED
from evaluations.teaching.splits import is_held_out, training_rows
from orders.intake.decoding import decode
from orders.intake.errors import Unreadable
from orders.models import Correction

FEWEST = {"citations of real lines": (3, CITED), "newly written statements": (12, [Origin.WRITTEN])} | {
    "edge cases": (2, [Origin.EDGE_CASE])
}
_FILE_NAME = re.compile(rf"(({SHAPE_NAME})-v[1-9]\d*)\.jsonl")


@dataclass(slots=True)
class ExemplarFile:
    path: Path
    rows: dict[int, Exemplar] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    all_rows_read: bool = False

    @property
    def exemplars(self) -> list[Exemplar]:
        return list(self.rows.values())


def shipped_files() -> list[Path]:
    return sorted((settings.COTERM_FIXTURES / "exemplars").glob("*.jsonl"))


def sameness(statement: str) -> str:
    """Statements that differ only in case, spacing or punctuation are duplicates."""
    return " ".join(re.findall(r"\w+", statement.casefold()))


def lint_files(paths: Sequence[Path]) -> list[ExemplarFile]:
    """The files beside each one, and the shipped ones, count when looking for duplicates."""
    files = {path.resolve(): _read(path) for path in paths}
    beside = {other.resolve() for path in paths for other in path.parent.glob("*-v*.jsonl")}
    others = [
        _read(path) for path in sorted(beside | {path.resolve() for path in shipped_files()}) if path not in files
    ]
    names = {file.path.name for file in files.values()}  # a desk's copy of a shipped file stands in for it
    first_seen = {
        sameness(each.statement): f"{file.path.name}, row {row}"
        for file in others
        if file.path.name not in names
        for row, each in file.rows.items()
    }
    for file in files.values():
        for row, each in file.rows.items():
            here = f"{file.path.name}, row {row}"
            if (first := first_seen.setdefault(sameness(each.statement), here)) != here:
                file.problems.append(f"row {row}: the statement is also in {first}")
            file.problems += [f"row {row}: {problem}" for problem in _row_problems(each)]
        if file.all_rows_read:
            file.problems += _file_problems(file)
    return list(files.values())


def _read(path: Path) -> ExemplarFile:
    file = ExemplarFile(path)
    try:
        text = decode(path.read_bytes(), "")
    except (OSError, Unreadable) as error:
        file.problems.append(f"it cannot be read: {error.strerror if isinstance(error, OSError) else error}")
        return file
    for row, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip():
                file.rows[row] = Exemplar.model_validate_json(line)
        except ValidationError as error:
            file.problems.append(f"row {row}: {worded(error)}")
    file.all_rows_read = not file.problems
    return file


def _file_problems(file: ExemplarFile) -> Iterator[str]:
    name = _FILE_NAME.fullmatch(file.path.name)
    if not name or name[2] == UNCATEGORIZED:
        yield "name the file for its shape and version, like late-access-v1.jsonl"
        return
    uses = Counter(each.id for each in file.exemplars)
    for row, each in file.rows.items():
        if each.shape != name[2]:
            yield f"row {row}: the shape must be the file's, {name[2]}"
        if uses[each.id] > 1 or not re.fullmatch(rf"{name[1]}-\d{{4,}}", each.id):
            yield f"row {row}: the id must be unique, and read like {name[1]}-0001"
    for what, (fewest, origins) in FEWEST.items():
        if (count := sum(each.provenance.source in origins for each in file.exemplars)) < fewest:
            yield f"{what}: it has {count}, and needs at least {fewest}"
    if file.path.read_bytes() != as_jsonl(file.exemplars).encode():
        yield "it is not sorted by id in the standard spelling; `lint_exemplars --fix` rewrites it"


def _row_problems(exemplar: Exemplar) -> Iterator[str]:
    source, cites = exemplar.provenance.source, exemplar.provenance.cites
    if is_held_out(exemplar.statement):
        yield "the statement is a copy or near copy of one in the test split"
    if exemplar.expected != NO_MATCH and meaning_of(exemplar) is None:
        yield "the expected day is neither a date in the statement nor the order date"
    if source is Origin.TRAINING:
        row = next((row for row in training_rows() if row.id == cites), None)
        if row is None or row.narrative.text != exemplar.statement:
            yield f"the statement is not training row {cites}, verbatim"
        elif exemplar.expected not in (HOLD, NO_MATCH):
            label = row.kind if exemplar.point is Point.KIND else str(row.start or UNCLEAR)
            if label != exemplar.expected:
                yield f"training row {cites} is labelled {label}"
    elif source is Origin.CORRECTION:
        cited = Correction.objects.filter(id=int(cites) if re.fullmatch("[0-9]{1,18}", cites) else 0)
        if cited.values_list("line__narrative", flat=True).first() != exemplar.statement:
            yield f"the statement is not the narrative of correction {cites}, verbatim"
    elif any(row.narrative.text.casefold() == exemplar.statement.casefold() for row in training_rows()):
        yield "the statement is a training row, so cite it as one"
