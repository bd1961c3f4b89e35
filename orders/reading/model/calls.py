"""Getting replies: from the record where it has them, else from the provider, several at a time.

Only the HTTP runs on other threads. The caller's thread does all the database work. It claims a round of calls ahead,
so that a call goes out the moment that another comes back, whoever is writing to the database.
"""

import random
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from queue import Empty, SimpleQueue
from uuid import uuid4

import requests
from django.conf import settings
from django.utils import timezone
from requests.adapters import HTTPAdapter

from orders.models import CallClaim, ModelCall
from orders.reading.model import ledger
from orders.reading.model.buying import BUY, TURN, Buy
from orders.reading.model.config import ModelConfig
from orders.reading.model.transport import Request, send
from orders.support.leases import lease_end, renewing

CAP_REACHED = "today's cap on calls, COTERM_MAX_CALLS_PER_DAY, is reached"
ASKED_TO_WAIT = "the provider asked for a long pause"
LONGEST_WAIT = 60  # seconds; a longer pause is left to a job, so that nothing sleeps through it
FIRST_BACKOFF = 0.5
_POLL = 0.25
_ROUNDS_CLAIMED = 2  # one that is out, and one that waits for a slot
# By base URL: until when its provider has asked this process to send nothing.
_paused_until: dict[str, float] = {}


@dataclass(slots=True)
class Exchange:
    """A request and what became of it."""

    request: Request
    attempts: list[ModelCall] = field(default_factory=list)  # made just now, failures included
    call: ModelCall | None = None  # the reply or the last failure; None while the request must wait
    waiting_for: str = ""

    @property
    def reused(self) -> bool:
        return self.call is not None and self.call not in self.attempts


def ask(wanted: Iterable[Request], config: ModelConfig) -> dict[str, Exchange]:
    """By digest, so identical requests share one exchange."""
    exchanges: dict[str, Exchange] = {}
    for request in wanted:
        exchanges.setdefault(request.digest, Exchange(request))
    buy = BUY.get()
    if buy is not Buy.ALWAYS:
        for digest, call in ledger.recorded_replies(exchanges, _usable_for(exchanges)).items():
            exchanges[digest].call = call
    unanswered = {digest: each for digest, each in exchanges.items() if each.call is None}
    if unanswered and buy is not Buy.NEVER:
        _Run(unanswered, config, reuse=buy is not Buy.ALWAYS).finish()
    return exchanges


def _usable_for(exchanges: dict[str, Exchange]) -> ledger.Usable:
    return lambda call: not exchanges[call.digest].request.fault_in(call.reply)


@cache
def _slots(base_url: str, count: int) -> threading.Semaphore:
    """Shared by all of this process's calls to one provider."""
    return threading.Semaphore(count)


class _Run:
    def __init__(self, exchanges: dict[str, Exchange], config: ModelConfig, *, reuse: bool) -> None:
        self.exchanges, self.config, self.reuse = exchanges, config, reuse
        self.holder = uuid4().hex
        self.due = dict.fromkeys(exchanges, 0.0)  # requests not yet out, and when each may go
        self.out = 0  # claimed, and not yet back
        self.slots = _slots(config.base_url, settings.COTERM_MODEL_CONCURRENCY)
        self.ended = False
        self.arrivals: SimpleQueue[ModelCall | Request | Exception] = SimpleQueue()  # a Request comes back unsent

    def finish(self) -> None:
        claims = CallClaim.objects.filter(holder=self.holder)
        with (
            requests.Session() as session,
            renewing(lambda: claims.update(expires_at=lease_end())),
            ExitStack() as turn,
        ):
            turn.enter_context(TURN.get() or nullcontext())
            session.mount(self.config.base_url, HTTPAdapter(pool_maxsize=settings.COTERM_MODEL_CONCURRENCY))
            try:
                while self.due or self.out:
                    if not self._start_some(session):
                        if not self.due:  # the next in turn queues for the slots as these come free
                            turn.close()
                        self._collect()
            except KeyboardInterrupt:
                claims.delete()
                raise
            finally:
                self.ended = True

    def _start_some(self, session: requests.Session) -> bool:
        now = time.monotonic()
        paused_until = _paused_until.get(self.config.base_url, 0)
        if self.due and paused_until > now + LONGEST_WAIT:
            return self._leave_waiting(list(self.due), ASKED_TO_WAIT)
        due = (digest for digest, moment in self.due.items() if max(moment, paused_until) <= now)
        if not (ready := list(islice(due, _ROUNDS_CLAIMED * settings.COTERM_MODEL_CONCURRENCY - self.out))):
            return False
        grant = ledger.claim(ready, self.holder, reuse=self.reuse, usable=_usable_for(self.exchanges))
        self.due.update(dict.fromkeys(ready, now + _POLL))  # stays for those that another worker is sending
        for digest in grant.granted:
            del self.due[digest]
            self.out += 1
            threading.Thread(target=self._send, args=(self.exchanges[digest].request, session), daemon=True).start()
        for digest, call in grant.recorded.items():
            del self.due[digest]
            self.exchanges[digest].call = call
        return self._leave_waiting(grant.over_cap, CAP_REACHED) or bool(grant.recorded)

    def _leave_waiting(self, digests: list[str], reason: str) -> bool:
        for digest in digests:
            del self.due[digest]
            self.exchanges[digest].waiting_for = reason
        return bool(digests)

    def _send(self, request: Request, session: requests.Session) -> None:
        try:
            with self.slots:
                if self.ended or _paused_until.get(self.config.base_url, 0) > time.monotonic():
                    self.arrivals.put(request)
                    return
                call = send(request, self.config, session)
                self._heed_a_pause(call)
            self.arrivals.put(call)
        except Exception as error:  # or the caller would wait for ever
            self.arrivals.put(error)

    def _heed_a_pause(self, call: ModelCall) -> None:
        """A provider that asks for one means every request, not only this one."""
        if call.outcome == ModelCall.Outcome.TRANSIENT_ERROR and call.retry_at:
            until = time.monotonic() + (call.retry_at - timezone.now()).total_seconds()
            _paused_until[self.config.base_url] = max(_paused_until.get(self.config.base_url, 0), until)

    def _collect(self) -> None:
        arrived = []
        with suppress(Empty):
            arrived.append(self.arrivals.get(timeout=_POLL / 5))
            while True:
                arrived.append(self.arrivals.get_nowait())
        self.out -= len(arrived)
        if calls := [each for each in arrived if isinstance(each, ModelCall)]:
            ledger.record(calls, self.holder)
        if unsent := [each.digest for each in arrived if isinstance(each, Request)]:
            ledger.give_back(unsent, self.holder)
            self.due.update(dict.fromkeys(unsent, 0.0))
        if errors := [each for each in arrived if isinstance(each, Exception)]:
            raise errors[0]
        for call in calls:
            self._settle(call)

    def _settle(self, call: ModelCall) -> None:
        exchange, now = self.exchanges[call.digest], time.monotonic()
        exchange.attempts.append(call)
        transient = call.outcome == ModelCall.Outcome.TRANSIENT_ERROR
        if transient and len(exchange.attempts) <= settings.COTERM_MAX_RETRIES:
            backoff = FIRST_BACKOFF * 2 ** min(len(exchange.attempts) - 1, 5) * random.uniform(0.75, 1)
            self.due[call.digest] = now if call.retry_at else now + backoff
        else:
            exchange.call = call
