"""Labels, orders and records, from a fixture or from the database."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db.models import F

from evaluations.gate.forms import Form, form_from_fields, read_form

Fields = dict[str, Any]
RECORD_MODELS = ("subscription", "term", "priceschedule", "price", "entitlement", "provisioning")
_AGREEMENT_MODELS = (*RECORD_MODELS, "approvedexception")
# Each of these is taken whole, and found by this field.
_SHARED_MODELS = {
    "clauses": "agreement",
    "pricebookentry": "price_book",
    "tier": "tier_schedule",
    "contractedprice": "customer",
}
MALFORMED = (ValueError, KeyError, TypeError, AttributeError, ArithmeticError)


class UnreadableCorpus(Exception):
    pass


@dataclass
class Corpus:
    labels: list[Fields] = field(default_factory=list)
    forms: dict[str, Form] = field(default_factory=dict)
    records: dict[tuple[str, str], list[Fields]] = field(default_factory=lambda: defaultdict(list))
    has_unread_orders: bool = False  # so a label whose order is not in `forms` may still be right

    def add_records(self, model: str, rows: Iterable[Fields]) -> None:
        for row in rows:
            self.records[model, str(row[_SHARED_MODELS.get(model, "agreement")])].append(row)


def from_fixture(path: Path) -> Corpus:
    corpus = Corpus()
    for position, entry in enumerate(_entries(path), 1):
        try:
            _take(corpus, entry["model"].lower(), entry["fields"], path.parent)
        except OSError as error:
            raise UnreadableCorpus(f"{error.filename}: {error.strerror}.") from None
        except MALFORMED:
            raise UnreadableCorpus(
                f"{path}, object {position}: not a valid object. `loaddata --dry-run` names the field."
            ) from None
    return corpus


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data))


def _entries(path: Path) -> list[Any]:
    try:
        text = _text_of(path)
        if path.suffix.lower() == ".jsonl":
            text = f"[{','.join(filter(str.strip, text.split(chr(10))))}]"
        entries = json.loads(text, parse_float=str)
    except OSError as error:
        raise UnreadableCorpus(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UnreadableCorpus(f"{path}: not valid JSON: {error}.") from None
    if not isinstance(entries, list):
        raise UnreadableCorpus(f"{path}: the file must hold a list of objects.")
    return entries


def _take(corpus: Corpus, model: str, fields: Fields, folder: Path) -> None:
    if fields.get("withdrawn"):
        return
    if model == "evaluations.goldlabel":
        corpus.labels.append(fields)
    elif model != "orders.order":
        corpus.add_records(model.removeprefix("rulebook."), [fields])
    elif "file" not in fields:
        corpus.forms[str(fields["order"])] = form_from_fields(fields, fields["lines"])
    else:
        try:
            form = read_form(_text_of(folder / fields["file"]))
            corpus.forms[form.number] = form
        except ValueError:
            corpus.has_unread_orders = True


def from_database(name: str | None) -> Corpus:
    """Models are looked up by name, since importing them would import the engine."""

    def in_force(model: str) -> Any:
        return apps.get_model(model).in_force()

    labels = in_force("evaluations.goldlabel").filter(**({"corpus": name} if name else {}))
    corpus = Corpus(labels=list(labels.order_by("order", "line").values()))
    states = apps.get_model("orders.orderstate").objects.filter(number__in=labels.values("order"))
    revisions = apps.get_model("orders.revision").objects.filter(id__in=states.values("revision"))
    for revision in revisions.iterator():
        corpus.forms[revision.order] = _stored_form(revision)
    for model in _AGREEMENT_MODELS:
        rows = in_force(f"rulebook.{model}").filter(agreement__in=revisions.values("agreement"))
        corpus.add_records(model, rows.values())
    for model in _SHARED_MODELS:
        corpus.add_records(model, in_force(f"rulebook.{model}").values())
    return corpus


def _stored_form(revision: Any) -> Form:
    with suppress(ValueError):
        if (form := read_form(revision.source_text)).number == revision.order:
            return form
    # Tables and documents are taken as intake stored them.
    lines = revision.lines.annotate(line=F("number"), type=F("coded_type")).values()
    return form_from_fields(vars(revision), list(lines))
