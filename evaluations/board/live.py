"""Live work. Every figure reads a bounded window or a running total, so its cost does not grow with the desk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from evaluations.board.watching import Breach, Standing
from evaluations.runs.usage import cost_text, percentile
from evaluations.scoring.figures import Rate
from evaluations.statistics import wilson_interval
from orders.models import Check, Correction, LineCheck, ModelCall, OrderState, SignOff, Status, Tally
from orders.reading.model.ledger import calls_today
from orders.state.tallies import Chart
from rulebook.models import Verification

WINDOW = 500
LONGEST_UNCHECKED = timedelta(hours=1)
LONGEST_UNVERIFIED = timedelta(days=7)
_ADVISORY = "Nothing stops by itself."


@dataclass(frozen=True, slots=True, kw_only=True)
class Gauge:
    key: str
    title: str
    value: str = "not measured"
    detail: str
    band: str
    basis: str
    standing: Standing = Standing.NOT_MEASURED
    triggers: str

    @property
    def url(self) -> str:
        return f"{reverse('admin:evaluations_board')}?live={self.key}"

    def as_breach(self) -> Breach:
        return Breach(
            f"Live work: {self.title.lower()}",
            self.title,
            self.value,
            self.band,
            self.basis,
            [self.detail],
            self.triggers,
            self.url,
        )


class Listing(NamedTuple):
    """What lies behind a gauge. Each row begins with the id of its order's state, if it has one."""

    title: str
    heading: Sequence[str]
    rows: Callable[[], list[tuple[Any, ...]]]


def gauges() -> list[Gauge]:
    calls = list(_recent_calls().values_list("outcome", "latency_ms"))
    return [_holds(), _corrections(), _unchecked(), _failures(calls), _spend(), _latency(calls), _trail()]


def _standing(breached: bool) -> Standing:
    return Standing.BREACH if breached else Standing.IN_BAND


def _rate_gauge(key: str, title: str, flags: Sequence[bool], things: str, setting: str, triggers: str) -> Gauge:
    """In breach only once the whole interval is over the band, so that a quiet morning raises no alarm."""
    limit, rate = getattr(settings, setting), Rate(sum(flags), len(flags))
    fixed: dict[str, Any] = {"key": key, "title": title, "band": f"at most {limit}%", "triggers": triggers}
    fixed["basis"] = f"{setting}; breached when the whole interval is above it"
    if not flags:
        return Gauge(detail=f"No {things} yet.", **fixed)
    half = len(flags) // 2
    detail = f"{rate} latest {things} ({rate.interval})."
    if len(flags) >= 20:
        newer, older = (Rate(sum(part), len(part)) for part in (flags[:half], flags[half:]))
        detail += f" Older half {older.percent}, newer {newer.percent}."
    return Gauge(
        value=rate.percent, detail=detail, standing=_standing(wilson_interval(*rate)[0] * 100 > limit), **fixed
    )


def _recent_orders() -> QuerySet[OrderState]:
    newest = OrderState.objects.order_by("-id").values("id")[:WINDOW]
    return OrderState.objects.filter(id__in=newest).exclude(status=Status.UNCHECKED).order_by("-id")


def _was_held() -> Q:
    """An order that was held until a reviewer corrected it still counts."""
    return Q(held=True) | Q(Exists(Check.objects.filter(revision=OuterRef("revision"), held=True)), corrected=True)


def _recent_reviews() -> QuerySet[OrderState]:
    newest = SignOff.objects.order_by("-id").values("order_check")[:WINDOW]
    return OrderState.objects.filter(current_check__in=newest).order_by("-current_check")


def _recent_calls() -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(id__in=ModelCall.objects.order_by("-id").values("id")[:WINDOW]).order_by("-id")


def _calls_today() -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(at__gte=timezone.make_aware(datetime.combine(timezone.localdate(), time())))


def _waiting() -> QuerySet[OrderState]:
    return OrderState.objects.filter(status=Status.UNCHECKED).order_by("received_at", "id")


def _holds() -> Gauge:
    flags = list(_recent_orders().values_list(ExpressionWrapper(_was_held(), BooleanField()), flat=True))
    triggers = f"{_ADVISORY} Each held order waits for a reviewer; the Holds page ranks the wording behind them."
    return _rate_gauge("holds", "Hold rate", flags, "checked orders", "COTERM_BAND_HOLD_PCT", triggers)


def _corrections() -> Gauge:
    flags = list(_recent_reviews().values_list("corrected", flat=True))
    triggers = f"{_ADVISORY} Run export_labels, and score the reader on your own reviews."
    return _rate_gauge("corrections", "Correction rate", flags, "signed orders", "COTERM_BAND_CORRECTION_PCT", triggers)


def _failures(calls: Sequence[tuple[str, int]]) -> Gauge:
    flags = [outcome != ModelCall.Outcome.ANSWERED for outcome, _ in calls]
    triggers = "A line whose call failed is held, never passed. Transient failures are retried."
    return _rate_gauge("failures", "Model failures", flags, "model calls", "COTERM_BAND_MODEL_FAILURE_PCT", triggers)


def _unchecked() -> Gauge:
    count = Tally.objects.filter(chart=Chart.STATUS, key=Status.UNCHECKED).aggregate(all=Sum("orders"))["all"] or 0
    oldest = _waiting().values_list("received_at", flat=True).first()
    return Gauge(
        key="unchecked",
        title="Unchecked orders",
        value=f"{count:,}",
        detail=f"The oldest has waited {timesince(oldest)}." if oldest else "None is waiting.",
        band="none for over an hour",
        basis="fixed",
        standing=_standing(oldest is not None and oldest < timezone.now() - LONGEST_UNCHECKED),
        triggers=f"{_ADVISORY} Run check_orders --unchecked.",
    )


def _spend() -> Gauge:
    calls, cap = calls_today(), settings.COTERM_MAX_CALLS_PER_DAY
    cost = _calls_today().aggregate(all=Sum("cost"))["all"]
    return Gauge(
        key="spend",
        title="Calls today",
        value=f"{calls:,}",
        detail=f"Cost today: {cost_text(cost)}." if calls else "Nothing spent today.",
        band=f"under {cap:,}",
        basis="COTERM_MAX_CALLS_PER_DAY",
        standing=_standing(calls >= max(cap, 1)),
        triggers="No more calls are made today. Orders that need one are held until tomorrow.",
    )


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def _latency(calls: Sequence[tuple[str, int]]) -> Gauge:
    times, limit = [milliseconds for _, milliseconds in calls], settings.COTERM_TIMEOUT_SECONDS * 1000 // 2
    median, slow = percentile(times, 50), percentile(times, 95)
    return Gauge(
        key="latency",
        title="Latency, p95",
        value="not measured" if slow is None else _duration(slow),
        detail=f"Median {_duration(median)}. Calls counted: {len(times)}."
        if median is not None
        else "No model calls yet.",
        band=f"at most {_duration(limit)}",
        basis="half of COTERM_TIMEOUT_SECONDS",
        standing=Standing.NOT_MEASURED if slow is None else _standing(slow > limit),
        triggers="A call that reaches the time-out is retried, and then its lines are held.",
    )


def _trail() -> Gauge:
    fixed: dict[str, Any] = {"key": "trail", "title": "Audit trail", "band": "intact within 7 days", "basis": "fixed"}
    fixed["triggers"] = f"{_ADVISORY} Run verify_audit, which exits 1 and names the first break."
    last = Verification.objects.order_by("id").last()
    if last is None:
        return Gauge(detail="Never verified. Run verify_audit.", **fixed)
    stale = last.at < timezone.now() - LONGEST_UNVERIFIED
    return Gauge(
        value="broken" if not last.intact else "overdue" if stale else "intact",
        detail=f"Verified {timesince(last.at)} ago. {last.problem or f'{last.events:,} events.'}",
        standing=_standing(stale or not last.intact),
        **fixed,
    )


def _held_lines() -> list[tuple[Any, ...]]:
    states = {each.revision_id: each for each in _recent_orders().filter(_was_held())}
    checks = {
        each.revision_id: each for each in Check.objects.filter(revision__in=list(states), held=True).order_by("id")
    }
    held = LineCheck.objects.filter(order_check__in=list(checks.values()), verdict=None).select_related("line")
    rows = [(each.line.revision_id, str(each.line.number), each.notes, each.line.narrative) for each in held]
    rows += [(revision, "", check.notes, "") for revision, check in checks.items()]
    return [
        (states[revision].id, states[revision].number, line, reasons, narrative)
        for revision, line, notes, narrative in sorted(rows, key=lambda row: -row[0])
        if (reasons := " ".join(note.message for note in notes if note.holds))
    ]


def _corrected_lines() -> list[tuple[Any, ...]]:
    states = {each.revision_id: each for each in _recent_reviews().filter(corrected=True)}
    corrections = Correction.objects.filter(line__revision__in=list(states)).select_related("line").order_by("-id")
    return [
        (state.id, state.number, each.line.number, each.kind, each.effective_start, each.reason, each.line.narrative)
        for each in corrections
        if (state := states[each.line.revision_id])
    ]


def _call_rows(calls: QuerySet[ModelCall]) -> list[tuple[Any, ...]]:
    rows = calls.values_list("order", "at", "model", "outcome", "problem", "latency_ms", "cost")[:WINDOW]
    return [(None, *row) for row in rows]


_CALL = ("Order", "At", "Model", "Outcome", "Problem", "Latency, ms", "Cost")
LISTINGS = {
    "holds": Listing("Held lines", ("Order", "Line", "Why", "Narrative"), _held_lines),
    "corrections": Listing(
        "Corrected lines", ("Order", "Line", "Kind", "Start", "Reason", "Narrative"), _corrected_lines
    ),
    "unchecked": Listing(
        "Unchecked orders, oldest first",
        ("Order", "Customer", "Received"),
        lambda: list(_waiting().values_list("id", "number", "customer", "received_at")[:WINDOW]),
    ),
    "failures": Listing(
        "Failed calls", _CALL, lambda: _call_rows(_recent_calls().exclude(outcome=ModelCall.Outcome.ANSWERED))
    ),
    "spend": Listing("Today's latest calls", _CALL, lambda: _call_rows(_calls_today().order_by("-at"))),
    "latency": Listing(
        "Latest calls, slowest first", _CALL, lambda: _call_rows(_recent_calls().order_by("-latency_ms"))
    ),
    "trail": Listing(
        "Verifications of the trail",
        ("At", "Result", "Events", "Problem"),
        lambda: [
            (None, each.at, "intact" if each.intact else "broken", each.events, each.problem)
            for each in Verification.objects.order_by("-id")[:WINDOW]
        ],
    ),
}
