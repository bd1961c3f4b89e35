"""Writes to the trail when a guardrail is breached, and when it no longer is."""

from collections.abc import Iterator, Sequence

from django.db.models import Max
from django.urls import reverse

from evaluations.board.advice import NO_ADVICE, Advice
from evaluations.board.answer import Answer, answer_for_the_reader, with_live_work
from evaluations.board.live import Gauge, gauges
from evaluations.board.watching import Standing
from rulebook.models import Event
from rulebook.trail.actions import GUARDRAIL_BREACHED, GUARDRAIL_CLEARED
from rulebook.trail.chain import SYSTEM, Entry, append, writing


def record_changes() -> Answer:
    """One event for each guardrail that has entered or left breach since its last. Gives the board's answer."""
    answer, live = answer_for_the_reader(), gauges()
    now = list(_as_events(answer, live))
    if _news(now):
        with writing():
            append(_news(now), actor=SYSTEM)
    return with_live_work(answer, live)


def _as_events(answer: Answer, live: Sequence[Gauge]) -> Iterator[Entry]:
    path = answer.breaches[0].url if answer.breaches else reverse("admin:evaluations_board")
    yield _event("reader", answer.standing, "The reader in use", answer.sentence, answer.advice, path)
    for gauge in live:
        breached = gauge.standing is Standing.BREACH
        sentence = f"Breach in live work: {gauge.as_breach()}." if breached else f"{gauge.title}: no longer in breach."
        yield _event(
            gauge.key, gauge.standing, gauge.title, sentence, gauge.advice if breached else NO_ADVICE, gauge.url
        )


def _event(key: str, standing: Standing, title: str, sentence: str, advice: Advice, path: str) -> Entry:
    action = GUARDRAIL_BREACHED if standing is Standing.BREACH else GUARDRAIL_CLEARED
    data = {"title": title, "sentence": sentence, "advice": str(advice), "path": path}
    return Entry(action, f"guardrail:{key}", data)


def _news(entries: list[Entry]) -> list[Entry]:
    earlier = Event.objects.filter(action__in=(GUARDRAIL_BREACHED, GUARDRAIL_CLEARED))
    newest = earlier.values("subject").annotate(newest=Max("seq")).values("newest")
    last = dict(Event.objects.filter(seq__in=newest).values_list("subject", "action"))
    return [each for each in entries if each.action != last.get(each.subject, GUARDRAIL_CLEARED)]
