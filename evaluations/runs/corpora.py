"""The orders that a run reads, and their labels: the shipped sample, files, or what the desk has stored."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet

from evaluations.models import GoldLabel
from evaluations.runs import CannotRun
from evaluations.scoring.cases import Case, Label, digest_of
from orders.importing.conductor import stored_drafts
from orders.importing.corpus.fixtures import InvalidCorpus, read_fixtures
from orders.intake import IntakeOptions, find_files, read_path
from orders.intake.drafts import Draft, Rejection
from orders.models import OrderState, SignOff
from orders.reading.base import OrderToRead
from rulebook.engine import facts
from rulebook.engine.facts import Kind, StoredRecord
from rulebook.engine.identifiers import number_key
from rulebook.engine.rules import Verdict
from rulebook.lookup import stored_records
from rulebook.models import Clauses, PriceBookEntry, Record, Subscription
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.records import InvalidRecords, store_records
from rulebook.trail.chain import SYSTEM, writing

SAMPLE = "sample"
SAMPLE_READING_LINES = 16  # stated, to spare the board from parsing the sample
ALL_STORED = "stored"
_FIXTURE_SUFFIXES = (".json", ".jsonl")
_PROBLEMS_SHOWN = 10
_ANSWER = ("order", "line", "addon_kind", "effective_start", "verdict")


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str
    cases: Sequence[Case]

    @property
    def digest(self) -> str:
        return digest_of([case.digest for case in self.cases])

    def first(self, count: int | None) -> "Corpus":
        if count is None or count >= len(self.cases):
            return self
        return Corpus(f"{self.name}, first {count}", self.cases[:count])


def default_corpus_name() -> str:
    """The desk's own labels, as last loaded, or else the sample."""
    return next(iter(own_corpora()), SAMPLE)


def own_corpora() -> dict[str, int]:
    """Each corpus of the desk's own labels, the last loaded first, with the event that last added or changed one."""
    labels = GoldLabel.in_force()
    named = labels.exclude(corpus=SAMPLE).values("corpus").annotate(last=Max("id"), event=Max("event_seq"))
    loaded = [(each["event"], each["last"], each["corpus"]) for each in named]
    # A run on the sample reads the shipped files, so only `stored` reaches other labels that bear its name.
    for event, last, *label in labels.filter(corpus=SAMPLE).values_list("event_seq", "id", *_ANSWER, "amount_at_issue"):
        if (*map(str, label[:-1]), label[-1]) not in _shipped_labels():
            loaded.append((event, last, ALL_STORED))
    own: dict[str, int] = {}
    for event, _, name in sorted(loaded, reverse=True):
        own.setdefault(name, event)
    return own


@cache
def _shipped_labels() -> frozenset[tuple[object, ...]]:
    objects = json.loads((settings.COTERM_FIXTURES / f"{SAMPLE}.json").read_bytes())
    labels = (each["fields"] for each in objects if each["model"] == GoldLabel._meta.label_lower)
    return frozenset((*(str(each[name]) for name in _ANSWER), Decimal(each["amount_at_issue"])) for each in labels)


def reading_lines_in(name: str) -> int:
    if name == SAMPLE:
        return SAMPLE_READING_LINES
    labels = GoldLabel.in_force().filter(needs_reading=True)
    return (labels if name == ALL_STORED else labels.filter(corpus=name)).count()


def named_corpus(name: str) -> Corpus:
    if name == SAMPLE:
        return sample_corpus()
    labels = GoldLabel.in_force()
    states = OrderState.objects.all()
    if name != ALL_STORED:
        labels = labels.filter(corpus=name)
        states = states.filter(number__in=labels.values("order"))
        if not labels.exists():
            known = sorted({SAMPLE, ALL_STORED, *GoldLabel.in_force().values_list("corpus", flat=True).distinct()})
            raise CannotRun(f'No labels are stored for a corpus named "{name}". Choose from: {", ".join(known)}.')
    return _stored_corpus(name, states, labels)


def corpus_of_orders(name: str, numbers: Sequence[str]) -> Corpus:
    """Those stored orders, whichever corpus their labels are now in."""
    labels = GoldLabel.in_force().filter(order__in=numbers)
    return _stored_corpus(name, OrderState.objects.filter(number__in=numbers), labels)


def _stored_corpus(name: str, states: QuerySet[OrderState], labels: QuerySet[GoldLabel]) -> Corpus:
    drafts = list(stored_drafts(states))
    subjects = {each.order.number: each for each in _with_records(drafts)}
    # A label from a review describes the order as it was signed, whatever has been revised since.
    reviewed = labels.filter(provenance=GoldLabel.Provenance.REVIEW).values("order")
    signed = SignOff.objects.filter(agrees=True, order_check__revision__order__in=reviewed).order_by("id")
    for each in signed.select_related("order_check__revision").prefetch_related("order_check__revision__lines"):
        check, revision = each.order_check, each.order_check.revision
        subjects[revision.order] = OrderToRead(revision.as_facts(), check.stored_record, revision.source_text)
    return _corpus(name, list(subjects.values()), labels)


def sample_corpus() -> Corpus:
    """Its forms print their own records, so it needs no database and is the same at every desk."""
    records, drafts = read_fixtures([str(settings.COTERM_FIXTURES / f"{SAMPLE}.json")])
    subjects = [OrderToRead(draft.order, StoredRecord(), draft.source_text) for draft in drafts]
    return _corpus(SAMPLE, subjects, [each for each in records if isinstance(each, GoldLabel)])


def corpus_in_files(paths: Sequence[str], options: IntakeOptions) -> Corpus:
    """Order files and fixtures, of which nothing is stored."""
    fixtures = [path for path in paths if Path(path).suffix.lower() in _FIXTURE_SUFFIXES]
    try:
        records, drafts = read_fixtures(fixtures)
        drafts += _drafts_in([path for path in paths if path not in fixtures], options)
        subjects = _as_if_stored(records, drafts)
    except (InvalidCorpus, InvalidRecords) as invalid:
        raise _refusal(str(invalid).splitlines()) from None
    labels = [each for each in records if isinstance(each, GoldLabel) and not each.withdrawn]
    return _corpus(" + ".join(Path(path).absolute().name for path in paths), subjects, labels)


def _drafts_in(paths: Sequence[str], options: IntakeOptions) -> list[Draft]:
    items = [
        item
        for found in find_files(paths)
        for item in (read_path(found, options) if isinstance(found, Path) else [found])
    ]
    if rejected := [str(item) for item in items if isinstance(item, Rejection)]:
        raise _refusal(rejected)
    return [item for item in items if isinstance(item, Draft)]


def _as_if_stored(records: Sequence[Record], drafts: Sequence[Draft]) -> list[OrderToRead]:
    with writing():
        store_records(records, actor=SYSTEM)
        subjects = list(_with_records(drafts))
        transaction.set_rollback(True)
    # The labels of a corpus that brings its own agreements owe nothing to this desk's defaults and price books.
    own = {number_key(each.agreement) for each in records if isinstance(each, Subscription)}
    unshared: dict[str, Any] = {}
    if not any(isinstance(each, Clauses) and each.agreement == EVERY_AGREEMENT for each in records):
        unshared["default_clauses"] = facts.Clauses()
    if not any(isinstance(each, PriceBookEntry) for each in records):
        unshared |= {"price_books": (), "catalogue": ()}
    return [
        replace(each, stored=replace(each.stored, **unshared)) if number_key(each.order.agreement) in own else each
        for each in subjects
    ]


def _with_records(drafts: Sequence[Draft]) -> Iterator[OrderToRead]:
    for draft, record in zip(drafts, stored_records([draft.order for draft in drafts]), strict=True):
        yield OrderToRead(draft.order, record, draft.source_text)


def _corpus(name: str, subjects: Sequence[OrderToRead], gold: Iterable[GoldLabel]) -> Corpus:
    labels = {(each.order, each.line): _label(each) for each in gold}
    cases: dict[str, Case] = {}
    for subject in sorted(subjects, key=lambda each: each.order.number):
        number = subject.order.number
        # House limits bring only notes, so a change to them must not make runs incomparable.
        subject = replace(subject, stored=replace(subject.stored, limits=()))
        case = Case(number, subject, tuple(labels.get((number, line.number)) for line in subject.order.lines))
        if cases.setdefault(number, case) != case:
            raise _refusal([f"Order {number} is given twice, with different content."])
    present = {(number, line.number) for number, case in cases.items() for line in case.subject.order.lines}
    if orphans := sorted(labels.keys() - present):
        raise _refusal([f"Order {order} line {line} has a label, but is not in the corpus." for order, line in orphans])
    if not cases:
        raise CannotRun(f'The corpus "{name}" holds no orders.')
    return Corpus(name, list(cases.values()))


def _label(gold: GoldLabel) -> Label:
    return Label(
        kind=Kind(gold.addon_kind),
        start=date.fromisoformat(str(gold.effective_start)) if gold.effective_start else None,
        verdict=Verdict(gold.verdict),
        amount=Decimal(gold.amount_at_issue),
        citation=gold.citation,
        needs_reading=gold.needs_reading,
    )


def _refusal(problems: Sequence[str]) -> CannotRun:
    """A run over whatever was left would quietly change every denominator."""
    more = [f"... and {len(problems) - _PROBLEMS_SHOWN} more."] if len(problems) > _PROBLEMS_SHOWN else []
    return CannotRun("\n".join(["Nothing was run.", *problems[:_PROBLEMS_SHOWN], *more]))
