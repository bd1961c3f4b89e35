"""Live work. Every figure reads a bounded window or a running total, so its cost does not grow with the desk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.db.models import BooleanField, Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from evaluations.board.advice import NO_ADVICE, Advice, ask_again, desk_calls_a_model, with_the_desks_reader
from evaluations.board.watching import Breach, Precedence, Standing
from evaluations.models import Run
from evaluations.runs.replies import FREE_READERS
from evaluations.runs.usage import cost_text, left_out_text, percentile
from evaluations.scoring.figures import Rate
from evaluations.statistics import wilson_interval
from orders.checking.rechecking import open_orders
from orders.models import Check, Correction, LineCheck, ModelCall, OrderState, SignOff, Status, Tally
from orders.reading.model.ledger import calls_today
from orders.state.tallies import Chart
from orders.support.wording import counted
from rulebook.engine.readings import Doubt
from rulebook.models import Verification

WINDOW = 500
LONGEST_UNCHECKED = timedelta(hours=1)
LONGEST_UNVERIFIED = timedelta(days=7)
REVIEWS_COUNT_FOR = timedelta(days=30)
CALLS_COUNT_FOR = timedelta(days=1)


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
    advice: Advice = NO_ADVICE  # what would change a breach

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
            [],
            f"{self.detail} {self.triggers}",
            self.url,
            self.advice,
            precedence=Precedence.FAILED_CALLS if self.key == "failures" else Precedence.OTHER,
        )


def gauges() -> list[Gauge]:
    attempts = last_attempts()
    of_calls = [_failures(attempts), _spend(), _latency(attempts)]
    if not desk_calls_a_model():
        of_calls = [_without_a_model(each, attempts) for each in of_calls]
    return [_overruled(), _holds(), _unchecked(), *of_calls, _trail()]


def _without_a_model(gauge: Gauge, attempts: Sequence[ModelCall]) -> Gauge:
    """A desk that has gone back to a free reader has no server to mend, and no cap to raise."""
    no_calls = f"The reader in use, {settings.COTERM_READER}, calls no model"
    if gauge.standing is Standing.NOT_MEASURED:
        return replace(gauge, detail=f"{no_calls}, and an evaluation's calls do not count here.")
    if gauge.standing is not Standing.BREACH:
        return gauge
    if not attempts:
        return replace(gauge, standing=Standing.NO_BAND, detail=f"{gauge.detail} {no_calls}.")
    asked_live = open_orders().filter(number__in={call.order for call in attempts}).exists()
    return replace(
        gauge,
        triggers=f"{no_calls}, so this ends once it has checked an order or been scored.",
        advice=Advice("check_orders --open" if asked_live else "run_eval"),
    )


def _standing(breached: bool) -> Standing:
    return Standing.BREACH if breached else Standing.IN_BAND


def _rate_gauge(key: str, title: str, flags: Sequence[bool], things: str, setting: str, **remedy: Any) -> Gauge:
    """In breach only once the whole interval is over the band, so that a quiet morning raises no alarm."""
    limit, rate = getattr(settings, setting), Rate(sum(flags), len(flags))
    fixed: dict[str, Any] = {"key": key, "title": title, "band": f"at most {limit}%", "basis": setting, **remedy}
    if not flags:
        return Gauge(detail=f"There are no {things}.", **fixed)
    half = len(flags) // 2
    detail = f"{rate} {things} (95% interval {rate.interval})."
    if len(flags) >= 20:
        newer, older = (Rate(sum(part), len(part)) for part in (flags[:half], flags[half:]))
        detail += f" Older half {older.percent}, newer {newer.percent}."
    standing = _standing(wilson_interval(*rate)[0] * 100 > limit)
    if standing is Standing.IN_BAND and 100 * rate.hits > limit * rate.total:
        standing = Standing.TOO_FEW
    return Gauge(value=rate.percent, detail=detail, standing=standing, **fixed)


def recent_orders() -> QuerySet[OrderState]:
    newest = OrderState.objects.order_by("-id").values("id")[:WINDOW]
    return OrderState.objects.filter(id__in=newest).exclude(status=Status.UNCHECKED).order_by("-id")


def was_held() -> Q:
    """An order that was held until a reviewer corrected it still counts."""
    return Q(held=True) | Q(Exists(Check.objects.filter(revision=OuterRef("revision"), held=True)), corrected=True)


def recent_reviews() -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]:
    """Sign-offs and corrections over one span of time. Nobody read an order that was signed in bulk."""
    sign_offs = SignOff.objects.filter(in_bulk=False).values_list(
        "order_check__revision__order", "recorded_at", "agrees", "comment"
    )
    corrections = Correction.objects.values_list(
        "line__revision__order", "recorded_at", "line__number", "kind", "effective_start", "reason", "line__narrative"
    )
    signed, corrected = list(sign_offs.order_by("-id")[:WINDOW]), list(corrections.order_by("-id")[:WINDOW])
    cut_short = [rows[-1][1] for rows in (signed, corrected) if len(rows) == WINDOW]
    since = max([timezone.now() - REVIEWS_COUNT_FOR, *cut_short])
    return [row for row in signed if row[1] >= since], [row for row in corrected if row[1] >= since]


def recent_calls() -> QuerySet[ModelCall]:
    """The last day's calls to the model that is set, unless the desk has since used a free reader in its place.

    On a desk with a free reader, trying a model out is not live work, so only calls that led to a check count.
    """
    since = timezone.now() - CALLS_COUNT_FOR
    calls = ModelCall.objects.filter(id__in=ModelCall.objects.order_by("-id").values("id")[:WINDOW])
    if not desk_calls_a_model():
        checked = Check.objects.order_by("-id").values_list("reader", "recorded_at")[:1]
        runs = Run.objects.filter(reader=settings.COTERM_READER).order_by("-id")
        used = [*checked, *runs.values_list("reader", "recorded_at")[:1]]
        since = max([since, *(at for reader, at in used if reader == settings.COTERM_READER)])
        later = Check.objects.filter(revision__order=OuterRef("order"), recorded_at__gte=OuterRef("at"))
        calls = calls.filter(Exists(later.exclude(reader__in=FREE_READERS)))
    calls = calls.filter(at__gte=since)
    return (calls.filter(model=settings.COTERM_MODEL) if settings.COTERM_MODEL else calls).order_by("-id")


def last_attempts() -> list[ModelCall]:
    """The last call for each recent request, newest first, so that a failure ends when its request is answered."""
    attempts, asked = [], set[str]()
    for call in recent_calls().only("digest", "order", "part_sizes", "outcome", "latency_ms"):
        # A setting such as `store` changes the digest of a request, but not its order or its parts.
        names = {call.digest, f"{call.order} {call.part_sizes}"}
        if asked.isdisjoint(names):
            attempts.append(call)
        asked |= names
    return attempts


def todays_calls() -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(at__gte=timezone.make_aware(datetime.combine(timezone.localdate(), time())))


def unchecked_orders() -> QuerySet[OrderState]:
    return OrderState.objects.filter(status=Status.UNCHECKED).order_by("received_at", "id")


def _holds() -> Gauge:
    flags = list(recent_orders().values_list(ExpressionWrapper(was_held(), BooleanField()), flat=True))
    gauge = _rate_gauge(
        *("holds", "Hold rate", flags, "checked orders", "COTERM_BAND_HOLD_PCT"),
        triggers="Each held order waits for a reviewer; the Holds page ranks the wording behind them.",
        advice=Advice("report_holds"),
    )
    if gauge.standing is Standing.BREACH and 2 * _held_for_want_of_a_reply() >= sum(flags):
        triggers = "Half or more of them are held because a model failed or has not answered yet, so read them again."
        return replace(gauge, triggers=triggers, advice=with_the_desks_reader("check_orders", "--open"))
    return gauge


def _held_for_want_of_a_reply() -> int:
    checks = (recent_orders() & open_orders()).filter(held=True).values("current_check")
    failed, waiting = (Q(reading_json__contains=f'"{doubt}"') for doubt in (Doubt.MODEL_FAILED, Doubt.MODEL_PENDING))
    lines = LineCheck.objects.filter(failed | waiting, order_check__in=checks)
    return lines.order_by().values("order_check").distinct().count()


def _overruled() -> Gauge:
    sign_offs, corrections = recent_reviews()
    overruled = {order for order, _, agrees, _ in sign_offs if not agrees} | {order for order, *_ in corrections}
    newest_first = sorted([*sign_offs, *corrections], key=lambda row: row[1], reverse=True)
    flags = [order in overruled for order in dict.fromkeys(order for order, *_ in newest_first)]
    things = f"orders reviewed one by one in the last {REVIEWS_COUNT_FOR.days} days"
    return _rate_gauge(
        *("corrections", "Disagreement and correction rate", flags, things, "COTERM_BAND_CORRECTION_PCT"),
        triggers="No command clears this: it falls as reviewers agree with later checks. To find what the reader "
        "gets wrong, sign off the corrected orders, export those reviews as labels and score it on them.",
        advice=Advice("export_labels"),
    )


def _failures(attempts: Sequence[ModelCall]) -> Gauge:
    flags = [call.outcome != ModelCall.Outcome.ANSWERED for call in attempts]
    gauge = _rate_gauge(
        *("failures", "Model failures", flags, "recent requests to the model", "COTERM_BAND_MODEL_FAILURE_PCT"),
        triggers="A line with no usable reply is held, never passed. Mend the model's server, and ask again: "
        "check_orders --open does so for live orders, and --resume for an evaluation.",
        advice=with_the_desks_reader("check_orders", "--open"),
    )
    if gauge.standing is Standing.BREACH and (run := _run_that_made(attempts[flags.index(True)])):
        return replace(gauge, advice=ask_again(run))
    return gauge


def _run_that_made(call: ModelCall) -> Run | None:
    running = Run.objects.filter(block__in=(Run.Block.MODEL, Run.Block.PROBE), recorded_at__lte=call.at)
    run = running.exclude(result__recorded_at__lt=call.at).order_by("id").last()
    return run if run and any(call.id in calls for calls in run.replies.values_list("calls", flat=True)) else None


def _unchecked() -> Gauge:
    count = Tally.objects.filter(chart=Chart.STATUS, key=Status.UNCHECKED).aggregate(all=Sum("orders"))["all"] or 0
    oldest = unchecked_orders().values_list("received_at", flat=True).first()
    return Gauge(
        key="unchecked",
        title="Unchecked orders",
        value=f"{count:,}",
        detail=f"The oldest has waited {timesince(oldest)}." if oldest else "None is waiting.",
        band="under an hour's wait",
        basis="fixed",
        standing=_standing(oldest is not None and oldest < timezone.now() - LONGEST_UNCHECKED),
        triggers="They have no result until they are checked.",
        advice=with_the_desks_reader("check_orders", "--unchecked"),
    )


def _spend() -> Gauge:
    calls, cap = calls_today(), settings.COTERM_MAX_CALLS_PER_DAY
    today = todays_calls().aggregate(cost=Sum("cost"), with_usage=Count("input_tokens"))
    left_out = left_out_text(max(0, calls - today["with_usage"]))
    return Gauge(
        key="spend",
        title="Calls today",
        value=f"{calls:,}",
        detail=f"Cost today: {cost_text(today['cost'])}.{left_out}" if calls else "Nothing spent today.",
        band=f"under {cap:,}",
        basis="COTERM_MAX_CALLS_PER_DAY",
        standing=_standing(calls >= max(cap, 1)),
        triggers="Orders that need a call are held.",
        advice=Advice("run_jobs", calls_a_model=True),
    )


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def _latency(attempts: Sequence[ModelCall]) -> Gauge:
    times, limit = [call.latency_ms for call in attempts], settings.COTERM_TIMEOUT_SECONDS * 1000 // 2
    median, slow = percentile(times, 50), percentile(times, 95)
    return Gauge(
        key="latency",
        title="Slow calls, 95th percentile",
        value="not measured" if slow is None else _duration(slow),
        detail=f"Median {_duration(median)}. Calls counted: {len(times)}."
        if median is not None
        else "There are no recent calls.",
        band=f"at most {_duration(limit)}",
        basis="half of COTERM_TIMEOUT_SECONDS",
        standing=Standing.NOT_MEASURED if slow is None else _standing(slow > limit),
        triggers="A call that reaches the time-out is retried, and then its lines are held. Speed up the server, "
        "or raise COTERM_TIMEOUT_SECONDS.",
        advice=Advice("doctor"),
    )


def _trail() -> Gauge:
    fixed: dict[str, Any] = {"key": "trail", "title": "Audit trail", "band": "intact within 7 days", "basis": "fixed"}
    fixed |= {"triggers": "Verifying the trail names its first break, if it has one.", "advice": Advice("verify_audit")}
    last = Verification.objects.order_by("id").last()
    if last is None:
        return Gauge(detail="Never verified. Run verify_audit.", **fixed)
    stale = last.at < timezone.now() - LONGEST_UNVERIFIED
    return Gauge(
        value="broken" if not last.intact else "overdue" if stale else "intact",
        detail=f"Verified {timesince(last.at)} ago. {last.problem or counted(last.events, 'event') + '.'}",
        standing=_standing(stale or not last.intact),
        **fixed,
    )
