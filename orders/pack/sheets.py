"""The pack's tables, each as rows under a header. They show inputs, day counts and gaps, as the cap allows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from orders.models import Check, order_subject
from orders.pack.population import LATER_STANDINGS, STANDINGS, Member, Period
from orders.reporting.caveats import caveats
from orders.reporting.results import Results, entries_of
from orders.reporting.workings import explanations
from rulebook.engine.agreement import agreement_for
from rulebook.engine.conventions import Span, describe_span
from rulebook.engine.identifiers import number_key
from rulebook.engine.money import from_minor
from rulebook.models import ContractedPrice, Event, PriceBookEntry, Subscription, Tier
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.record_history import Load
from rulebook.trail.actions import RECORDS_CHANGED

Rows = Iterator[Sequence[Any]]
_SHARED_RECORDS = (PriceBookEntry.SUBJECT, Tier.SUBJECT, ContractedPrice.SUBJECT, "limits")
AMOUNTS = ("overcharged", "undercharged", "in_full", "at_issue")


def reconciliation(members: Sequence[Member], received: int) -> Rows:
    counts = Counter(member.standing for member in members)
    yield "item", "revisions"
    yield "received", received
    yield from ((standing, counts[standing]) for standing in STANDINGS)
    yield from ((standing, counts[standing]) for standing in LATER_STANDINGS if counts[standing])
    yield "unexplained", received - len(members)


def totals(members: Sequence[Member]) -> Rows:
    """Superseded revisions are left out, so an order counts once."""
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for member in members:
        if member.check and member.standing != "superseded":
            sums[member.check.currency, member.standing].update(
                {name: getattr(member.check, name) for name in AMOUNTS}, orders=1
            )
    yield "currency", "standing", "orders", *AMOUNTS
    for (currency, standing), total in sorted(sums.items()):
        yield currency, standing, total["orders"], *(from_minor(total[name], currency) for name in AMOUNTS)


def results(members: Sequence[Member]) -> Rows:
    return Results(entries_of(member.state for member in members if member.state)).table()


def listing(members: Sequence[Member]) -> Rows:
    yield (
        *(
            "order",
            "revision",
            "standing",
            "result",
            "held",
            "currency",
            *AMOUNTS,
            "agreement",
            "customer",
            "raised_by",
        ),
        *("order_date", "received_at", "received_by", "source", "source_sha256", "check"),
        *("reviewed_by", "reviewed_at", "review", "comment", "caveats", "counted_as", "seller", "dispute", "marked"),
    )
    for member in members:
        revision, check, signed, closed = member.revision, member.check, member.sign_off, member.closure
        figures: list[Any] = [None] * 6
        if check:
            figures = [
                check.held,
                check.currency,
                *(from_minor(getattr(check, name), check.currency) for name in AMOUNTS),
            ]
        review: Sequence[Any] = [None] * 4
        if signed:
            verb = "agreed in bulk" if signed.in_bulk else "agreed" if signed.agrees else "disagreed"
            review = signed.recorded_by, signed.recorded_at, verb, signed.comment
        elif closed:
            verb = f"checked by hand, found {closed.conclusion}" if closed.conclusion else "cannot be checked"
            review = closed.recorded_by, closed.recorded_at, verb, closed.reason
        now: Sequence[Any] = [None] * 5
        if state := member.state:
            now = ", ".join(caveats(state)), state.get_disposition_display(), state.seller, state.dispute, state.marked
        yield (
            *(revision.order, revision.number, member.standing, member.result, *figures, revision.agreement),
            *(revision.customer, revision.raised_by, revision.order_date, revision.recorded_at, revision.recorded_by),
            *(revision.source_name, revision.source_digest, revision.check_id, *review, *now),
        )


WORKINGS_HEADER = (
    *("order", "revision", "check", "is_latest", "line", "sku", "verdict", "term", "at_issue", "currency"),
    *("type", "quantity", "unit_price", "service_start", "coterm_end", "factor", "extended", "narrative"),
    *("kind", "kind_source", "kind_words", "effective_start", "start_source", "start_words", "span"),
    *("current_term", "convention", "rounding", "protected_price", "list_price", "discount_pct"),
    *("notes", "citation", "reader", "rulebook", "printed_price_for_its_days", "judged_on"),
)


def workings(sample: Sequence[Member], period: Period) -> Rows:
    """Every line of every check of a sampled order, so that what a correction or revision changed can be seen."""
    yield WORKINGS_HEADER
    for member in sample:
        checks = Check.objects.filter(revision__order=member.revision.order, event_seq__lte=period.seq).order_by("id")
        for check in checks.select_related("revision").prefetch_related("lines__line"):
            yield from _workings_of(check, is_latest=check.id == member.revision.check_id)


def _workings_of(check: Check, *, is_latest: bool) -> Rows:
    revision = check.revision
    rows = list(check.lines.all())
    order = revision.as_facts(each.line for each in rows)
    agreement = agreement_for(order, check.stored_record)
    term, schedule = agreement.term, agreement.schedule
    for row, explained in zip(rows, explanations(check, order, rows), strict=True):
        found, read, line = row.as_finding(), row.narrative_reading, row.line
        price = schedule.price_of(line.sku) if schedule else None
        span = None
        if explained:
            span = dict(explained.facts).get("Runs for")
        elif term and found.effective_start and term.covers(found.effective_start) and not found.held:
            span = describe_span(agreement.convention, Span(found.effective_start, term.end, term.start))
        yield (
            *(
                revision.order,
                revision.number,
                check.id,
                is_latest,
                line.number,
                line.sku,
                found.verdict or "held",
                found.term,
            ),
            *(None if found.at_issue is None else from_minor(found.at_issue, check.currency), check.currency),
            *(line.coded_type, line.quantity, line.unit_price, line.service_start, line.coterm_end, line.factor),
            *(line.extended, line.narrative, found.kind, found.kind_source, read.kind.quote, found.effective_start),
            *(found.start_source, read.start.quote, span, term, agreement.convention, agreement.rounding),
            *(price and price.protected_price, price and price.list_price, schedule and schedule.discount_pct),
            " ".join(note.message for note in (*found.notes, *check.notes)),
            *(
                line.citation,
                f"{check.reader} {check.reader_version} {check.recognizer_set}".strip(),
                check.rulebook_version,
            ),
            line.prorated_unit_price,
            "; ".join(f"{label}: {words}" for label, words in (explained.facts if explained else ())),
        )


def record_changes(members: Sequence[Member], period: Period) -> Rows:
    """Up to the head: those of every agreement in the population, and of the records that agreements share."""
    agreements = {EVERY_AGREEMENT, *(number_key(member.revision.agreement) for member in members)}
    yield "event", "at", "actor", "subject", "record", "field", "before", "after"
    for event in Event.objects.filter(action=RECORDS_CHANGED, seq__lte=period.seq).order_by("seq").iterator():
        kind, _, name = event.subject.partition(":")
        if number_key(name) in agreements if kind == Subscription.SUBJECT else kind in _SHARED_RECORDS:
            for change in Load.of(event).changes:
                yield event.seq, event.at, event.actor, event.subject, *change


def history(sample: Sequence[Member], period: Period) -> Rows:
    yield "order", "event", "at", "actor", "action", "details", "mac"
    for number in (member.revision.order for member in sample):
        for event in Event.objects.filter(subject=order_subject(number), seq__lte=period.seq).order_by("seq"):
            yield (
                number,
                event.seq,
                event.at,
                event.actor,
                event.action,
                json.dumps(event.data, ensure_ascii=False),
                event.mac,
            )
