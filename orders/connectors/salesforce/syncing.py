"""One sync: the records, then the quotes, and a note of how it went."""

import logging
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from threading import Lock

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from orders.connectors.locking import sole_sync
from orders.connectors.salesforce.client import Client, SyncFailed, configured_org
from orders.connectors.salesforce.feeds import QUOTES, RECORD_FEEDS, Feed
from orders.connectors.salesforce.pulling import Pull, remember
from orders.connectors.salesforce.quotes import QuoteImporter
from orders.connectors.salesforce.records import store_changed_records
from orders.connectors.salesforce.status import SALESFORCE
from orders.connectors.salesforce.tables import SOURCE
from orders.importing.conductor import Imported
from orders.intake.drafts import Notice, Rejection
from orders.jobs import dispatch
from orders.models import Check, Job, OrderState, SyncState
from orders.reading.desk import desk_reader
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import OrderFinding
from rulebook.errors import CotermError
from rulebook.trail.actions import SYNC_FAILED, SYNC_RECOVERED
from rulebook.trail.chain import record, writing

logger = logging.getLogger(__name__)
SCHEDULER = "sync:salesforce"
SPARE_PCT = 10
Outcome = OrderFinding | Rejection | Notice


def sync(*, actor: str, since: date | None = None) -> Iterator[Outcome]:
    """Yields each order that got a new check, and what was rejected. It waits for a sync that is already running."""
    with sole_sync(SALESFORCE, wait=True):
        yield from _Sync(actor, since, is_attended=True).run()


def sync_if_due() -> None:
    with sole_sync(SALESFORCE, wait=False) as is_free:
        recently = timezone.now() - timedelta(minutes=settings.COTERM_SYNC_MINUTES)
        if not is_free or SyncState.objects.filter(source=SALESFORCE, started_at__gt=recently).exists():
            return
        try:
            for outcome in _Sync(SCHEDULER, None, is_attended=False).run():
                if isinstance(outcome, Rejection):
                    logger.warning("Rejected %s", outcome)
        except SyncFailed as error:
            logger.error("The sync failed. %s", error)


class _Sync:
    def __init__(self, actor: str, since: date | None, *, is_attended: bool) -> None:
        """An attended sync waits for the model and the workers, and may use the last of the org's allowance."""
        self.actor, self.since, self.is_attended = actor, since, is_attended
        self.state = SyncState.objects.get_or_create(source=SALESFORCE)[0]
        self.last_check = Check.objects.aggregate(id=Max("id"))["id"] or 0

    def run(self) -> Iterator[Outcome]:
        self.state.started_at, self.state.finished_at = timezone.now(), None
        self.state.save()
        try:
            with closing(Client(spare_pct=0 if self.is_attended else SPARE_PCT)) as client:
                yield from self._pull(client)
        except CotermError as error:
            self._finish(str(error))
            raise SyncFailed(error) from None
        except Exception as error:
            self._finish(f"It stopped on an internal error ({type(error).__name__}). The log has the details.")
            raise
        self._finish("")

    def _pull(self, client: Client) -> Iterator[Outcome]:
        reader, began = desk_reader(), client.sign_in()
        if self.state.org != configured_org():  # its timestamps say nothing about this one
            self.state.org, self.state.marks = configured_org(), {}
        if self.state.marks.get("currency") != settings.COTERM_SALESFORCE_CURRENCY:  # the stored records may carry it
            self.state.marks["currency"] = settings.COTERM_SALESFORCE_CURRENCY
            for feed in RECORD_FEEDS:
                self.state.marks.pop(feed.name, None)

        pulls = [Pull(client, feed, self._since(feed)) for feed in RECORD_FEEDS]
        yield from store_changed_records(pulls, actor=self.actor)
        for pull in pulls:
            yield from self._left_out(pull)
        self._save_marks({pull.feed: pull.mark(began) for pull in pulls if not pull.is_hidden})

        start = self.since or settings.COTERM_SALESFORCE_FROM
        if start and QUOTES.name not in self.state.marks:
            older = Pull(client, QUOTES, None).pass_over_older()
            with transaction.atomic():
                remember(older)
                self._save_marks({QUOTES: min(_eve_of(start), began)})
        quotes, told = Pull(client, QUOTES, self._since(QUOTES)), set[str]()
        for outcomes in QuoteImporter(quotes, reader, self.actor, wait=self.is_attended).run():
            findings = {each.finding.number: each.finding for each in outcomes if isinstance(each, Imported)}
            anew = set(self._checked_anew().filter(number__in=findings).values_list("number", flat=True)) - told
            told |= anew
            yield from (Notice(SOURCE, each.remark) for each in outcomes if isinstance(each, Imported) and each.remark)
            yield from (finding for number, finding in findings.items() if number in anew)
            yield from (each for each in outcomes if isinstance(each, Rejection))
        yield from self._left_out(quotes)
        self._save_marks({QUOTES: quotes.mark(began)})
        if self.is_attended:
            yield from self._rechecked(but=told)

    def _left_out(self, pull: Pull) -> Iterator[Notice]:
        """Said once for each list of fields, and apart to the log and to a person, who may never read the log."""
        if not pull.has_rows:
            return
        fields = ", ".join(pull.columns.left_out)
        key = f"{pull.feed.name}, left out, {'printed' if self.is_attended else 'logged'}"
        if fields and (self.since or fields != self.state.marks.get(key)):
            said = (
                f"the {pull.feed.name} were pulled without {fields}, which the org lacks or the integration user "
                "cannot read. A verdict that depends on a missing field can be wrong"
            )
            if self.is_attended:
                yield Notice(SOURCE, said)
            else:
                logger.warning("%s: %s", SOURCE, said)
        self.state.marks[key] = fields

    def _since(self, feed: Feed) -> datetime | None:
        if feed.name not in self.state.marks:
            return None
        mark = datetime.fromisoformat(self.state.marks[feed.name])
        return min(mark, _eve_of(self.since)) if self.since else mark

    def _save_marks(self, marks: dict[Feed, datetime]) -> None:
        self.state.marks |= {feed.name: mark.isoformat() for feed, mark in marks.items()}
        self.state.save()

    def _checked_anew(self) -> QuerySet[OrderState]:
        return OrderState.objects.filter(current_check__gt=self.last_check, current_check__recorded_by=self.actor)

    def _rechecked(self, *, but: set[str]) -> Iterator[OrderFinding]:
        """The orders whose quotes are as they were, and whose records changed."""
        if jobs := list(Job.objects.filter(kind=Job.Kind.RECHECK, actor=self.actor).values_list("id", flat=True)):
            dispatch.finishing(jobs, Lock()).result()
        anew = self._checked_anew().order_by("id").values_list("number", "current_check")
        ids = [check for number, check in anew if number not in but]
        checks = Check.objects.select_related("revision").prefetch_related("lines__line").order_by("revision")
        for at in range(0, len(ids), ORDERS_PER_BATCH):
            yield from (check.as_finding() for check in checks.filter(id__in=ids[at : at + ORDERS_PER_BATCH]))

    def _finish(self, problem: str) -> None:
        """The trail, and so the notices, hear only of a change: not of the same failure every few minutes."""
        state, now = self.state, timezone.now()
        with writing():
            if problem != state.problem:
                action, data = (SYNC_FAILED, {"problem": problem}) if problem else (SYNC_RECOVERED, {})
                record(action, actor=self.actor, subject=SCHEDULER, data=data)
            state.problem, state.finished_at, state.new_checks = problem, now, self._checked_anew().count()
            state.succeeded_at = state.succeeded_at if problem else now
            state.save()


def _eve_of(day: date) -> datetime:
    """The last second before the day, since a query asks for what is later."""
    return timezone.make_aware(datetime.combine(max(day, date(2000, 1, 2)), time.min)) - timedelta(seconds=1)
