"""Reading fixtures, and storing all of them or none."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from pydantic import ValidationError

from orders.importing.arrivals import remark_on
from orders.importing.conductor import batches
from orders.importing.corpus.field_faults import plainly
from orders.importing.corpus.order_objects import draft_from_fields
from orders.importing.history import Intent
from orders.importing.matching import matched
from orders.importing.receiving import Arrival, store_revisions
from orders.importing.record_changes import account_of
from orders.importing.run import Run
from orders.importing.unmatched import unmatched_in
from orders.intake import IntakeOptions, read_path
from orders.intake.drafts import Draft, Rejection
from orders.state.identities import stored_numbers
from orders.state.saving import states_of
from rulebook.errors import CotermError
from rulebook.models import Record
from rulebook.records import InvalidRecords, StoreReport, record_models, store_records
from rulebook.trail.chain import writing

ORDER_MODEL = "orders.order"
MAX_FIXTURE_BYTES = 500 * 2**20


class InvalidCorpus(CotermError):
    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


@dataclass
class _Corpus:
    records: list[Record] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    places: dict[int, str] = field(default_factory=dict)  # by id() of the record
    problems: list[str] = field(default_factory=list)
    models: dict[str, type[Record]] = field(default_factory=lambda: {m._meta.label_lower: m for m in record_models()})


def load_fixtures(
    labels: Sequence[str], *, actor: str, dry_run: bool = False, make_current: bool = False
) -> tuple[StoreReport, Counter[Arrival]]:
    """Raises InvalidCorpus, naming each object and field at fault, and then nothing is loaded."""
    corpus = _read(labels)
    with writing():
        try:
            report = store_records(corpus.records, actor=actor)
        except InvalidRecords as invalid:
            for record, name, message in invalid.faults:
                place = corpus.places.get(id(record), "the stored record")
                corpus.problems.append(f"{place} ({record}), field {name}: {message}")
        if corpus.problems:
            raise InvalidCorpus(corpus.problems)
        said: list[str] = []
        arrivals: Counter[Arrival] = Counter()
        intent = Intent(make_current=make_current, way_back="load it with --make-current")
        with closing(Run()) as run:
            for batch in batches(matched(corpus.drafts)):
                if isinstance(batch, list):
                    before = states_of(list(stored_numbers(draft.order.number for draft in batch).values()))
                    received = store_revisions(batch, actor=actor, run=run, intent=intent)
                    remarks = (remark_on(each, before.get(each.revision.order), is_checked=False) for each in received)
                    said += filter(None, remarks)
                    arrivals.update(each.arrival for each in received)
                    corpus.problems += [str(replace(each, advice="").rejection) for each in received if each.refusal]
                elif isinstance(batch, Rejection):
                    corpus.problems.append(str(batch))
        if corpus.problems:
            raise InvalidCorpus(corpus.problems)
        report.account = account_of(report, dry_run=dry_run) + said  # only now, so that it skips what is revised
        report.unmatched = unmatched_in(report)
        transaction.set_rollback(dry_run)
    return report, arrivals


def read_fixtures(labels: Sequence[str]) -> tuple[list[Record], list[Draft]]:
    """Without the database, so the records' values are still as written, and not yet validated."""
    corpus = _read(labels)
    if corpus.problems:
        raise InvalidCorpus(corpus.problems)
    return corpus.records, corpus.drafts


def _read(labels: Sequence[str]) -> _Corpus:
    corpus = _Corpus()
    for label in labels:
        path = _find(label)
        for position, given in enumerate(_objects_in(path), start=1):
            _take(corpus, given, path, f"{path.name}, object {position}")
    return corpus


def _find(label: str) -> Path:
    for folder in (Path(), settings.COTERM_FIXTURES):
        for suffix in ("", ".json", ".jsonl"):
            if (path := folder / f"{label}{suffix}").is_file():
                return path
    raise InvalidCorpus([f'There is no fixture file "{label}".'])


def _objects_in(path: Path) -> Iterator[Any]:
    if path.suffix.lower() not in (".json", ".jsonl"):
        raise InvalidCorpus([f"{path.name}: a fixture is a .json or .jsonl file. For tables, use `load_records`."])
    if path.stat().st_size > MAX_FIXTURE_BYTES:
        raise InvalidCorpus([f"{path.name}: the file is over the limit of {MAX_FIXTURE_BYTES // 2**20} MB."])
    rows_before = 0
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        if path.suffix.lower() == ".jsonl":
            for rows_before, row in enumerate(text.split("\n")):  # noqa: B007
                if row.strip():
                    yield parse_exactly(row)
        elif isinstance(parsed := parse_exactly(text), list):
            yield from parsed
        else:
            raise ValueError("the file must hold a list of objects")
    except json.JSONDecodeError as error:
        raise InvalidCorpus([f"{path.name}, row {rows_before + error.lineno}: not valid JSON: {error.msg}."]) from None
    except UnicodeDecodeError:
        raise InvalidCorpus([f"{path.name}: the file is not UTF-8 or UTF-16. Save it as UTF-8."]) from None
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidCorpus([f"{path.name}: cannot be read: {error}."]) from None


def parse_exactly(text: str) -> Any:
    """JSON with no floats, and no key given twice."""
    return json.loads(text, parse_float=Decimal, parse_constant=str, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f'an object gives "{Counter(name for name, _ in pairs).most_common(1)[0][0]}" twice')
    return found


def _take(corpus: _Corpus, given: Any, path: Path, place: str) -> None:
    if not (isinstance(given, dict) and isinstance(given.get("fields"), dict)):
        corpus.problems.append(f'{place}: an object needs "model" and "fields".')
        return
    label, fields = str(given.get("model")).lower(), given["fields"]
    if label == ORDER_MODEL:
        _take_order(corpus, fields, path, place)
    elif model := corpus.models.get(label):
        known = model.content_fields()
        for name in sorted(fields.keys() - set(known)):
            nearest = get_close_matches(name, known, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else f"The fields are: {', '.join(known)}."
            corpus.problems.append(f"{place} ({label}), field {name}: There is no such field. {advice}")
        record = model.from_fixture({name: fields[name] for name in known if name in fields})
        corpus.records.append(record)
        corpus.places[id(record)] = place
    else:
        loadable = ", ".join(sorted([ORDER_MODEL, *corpus.models]))
        corpus.problems.append(f'{place}, field model: "{label}" cannot be loaded. Use one of: {loadable}.')


def _take_order(corpus: _Corpus, fields: dict[str, Any], path: Path, place: str) -> None:
    if fields.keys() == {"file"}:
        for item in read_path(path.parent / str(fields["file"]), IntakeOptions()):
            if isinstance(item, Draft):
                corpus.drafts.append(item)
            elif isinstance(item, Rejection):
                corpus.problems.append(f"{place}, field file: {item}")
        return
    try:
        corpus.drafts.append(draft_from_fields(fields, path.name))
    except ValidationError as invalid:
        for error in invalid.errors():
            name = " ".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
            corpus.problems.append(f"{place} (order {fields.get('order')}), field {name}: {plainly(error)}.")
