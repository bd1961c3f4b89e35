"""The home page's running totals. Each order counts once, as its current revision and check."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, timedelta
from enum import StrEnum

from django.db.models import Q

from orders.models import TO_REVIEW, WITH_SELLER, OrderState, Tally
from orders.support.names import seller_of
from rulebook.engine.findings import Recommendation

Place = tuple[str, str, str]  # a tally's chart, key and part
SUMS = ("orders", "overcharged", "undercharged", "in_full")


class Chart(StrEnum):
    STATUS = "status"  # with the currency as its part; the only one that sums money
    WAITING = "waiting"  # by the day received, in UTC so that a change of time zone leaves it true
    VERDICT = "verdict"
    SELLER = "seller"  # REPRICE orders only
    WEEK = "week"  # by the Monday of the order date, with the recommendation as its part


class Totals:
    def __init__(self) -> None:
        self._sums: dict[Place, list[int]] = defaultdict(lambda: [0] * len(SUMS))

    def add(self, states: Iterable[OrderState], sign: int = 1) -> None:
        for state in states:
            sums = self._sums[Chart.STATUS, state.status, state.currency]
            for at, value in enumerate((1, state.overcharged, state.undercharged, state.in_full)):
                sums[at] += sign * value
            for place in self._counted_in(state):
                self._sums[place][0] += sign

    def _counted_in(self, state: OrderState) -> Iterator[Place]:
        if state.status in TO_REVIEW or state.status in WITH_SELLER:
            yield Chart.WAITING, str(state.received_at.astimezone(UTC).date()), ""
        yield Chart.WEEK, str(state.order_date - timedelta(days=state.order_date.weekday())), state.recommendation
        if state.recommendation == Recommendation.REPRICE:
            yield Chart.SELLER, seller_of(state.raised_by), ""
            for verdict in state.failing_verdicts:
                yield Chart.VERDICT, verdict, ""
        elif state.recommendation:
            yield Chart.VERDICT, state.recommendation, ""

    def add_to_stored(self) -> None:
        changes = {place: sums for place, sums in self._sums.items() if any(sums)}
        if not changes:
            return
        keys = defaultdict(set)
        for chart, key, _ in changes:
            keys[chart].add(key)
        nearby = Q(*(Q(chart=chart, key__in=keys[chart]) for chart in keys), _connector=Q.OR)
        stored = _stored(nearby)
        rows = []
        for place, sums in changes.items():
            totals = (change + before for change, before in zip(sums, stored.get(place, [0] * len(SUMS)), strict=True))
            rows.append(Tally(chart=place[0], key=place[1], part=place[2], **dict(zip(SUMS, totals, strict=True))))
        Tally.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["chart", "key", "part"], update_fields=SUMS
        )
        if any(row.orders == 0 for row in rows):
            Tally.objects.filter(nearby, orders=0).delete()

    def first_difference(self) -> Place | None:
        """Where the stored totals are not these."""
        stored = _stored(Q())
        places = stored.keys() | self._sums.keys()
        return min((place for place in places if stored.get(place) != self._sums.get(place)), default=None)


def _stored(which: Q) -> dict[Place, list[int]]:
    rows = Tally.objects.filter(which).values_list("chart", "key", "part", *SUMS)
    return {(chart, key, part): [int(each) for each in sums] for chart, key, part, *sums in rows}
