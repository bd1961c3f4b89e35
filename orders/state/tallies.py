"""The running totals behind the home page and the results. Each order counts once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, timedelta
from enum import StrEnum
from operator import add
from typing import Any

from django.db import connection
from django.db.models import Q

from orders.models import STANDING_FINDINGS, TO_REVIEW, WITH_SELLER, OrderState, Tally
from orders.state.dispositions import headings_of, with_found
from orders.support.names import search_words
from rulebook.engine.findings import Recommendation
from rulebook.engine.identifiers import number_key

Place = tuple[str, str, str]  # a tally's chart, key and part
SUMS = ("orders", "overcharged", "undercharged", "in_full")
# Every batch of an import rewrites a few hundred rows, which cost far more through the ORM.
_ADD_ORDERS = (
    f'INSERT INTO "{Tally._meta.db_table}" AS tally ("chart", "key", "part", {", ".join(SUMS)}) '
    'VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT ("chart", "key", "part") '
    "DO UPDATE SET orders = tally.orders + excluded.orders"
)
_AND_SET_MONEY = "".join(f", {name} = excluded.{name}" for name in SUMS[1:])  # it is text, so Python adds it up


class Chart(StrEnum):
    # These three sum money.
    STATUS = "status"  # with the currency as its part; only findings that stand bring money
    DISPOSITION = "disposition"  # with the currency as its part
    MONTH = "month"  # by the order date's YYYY-MM, with "disposition|currency|seller" as its part

    WAITING = "waiting"  # by the day received, in UTC so that a change of time zone leaves it true
    VERDICT = "verdict"  # PASS, and findings that stand
    SELLER = "seller"  # findings that stand
    WEEK = "week"  # by the Monday of the order date, with the result that stands as its part
    HOLD = "hold"  # by note code, for orders that are neither signed off nor closed
    AGREEMENT = "agreement"  # by its number_key, with the order's own spelling as its part
    MARKED = "marked"
    RAISED = "raised"  # by seller, whatever the result
    CUSTOMER = "customer"  # with the name's words as its part, for searching


class Totals:
    def __init__(self) -> None:
        self._sums: dict[Place, list[int]] = defaultdict(lambda: [0] * len(SUMS))

    def add(self, states: Iterable[OrderState], sign: int = 1) -> None:
        for state, (currency, *found) in with_found(states):
            month = state.order_date.isoformat()[:7]
            standing = found if state.disposition in STANDING_FINDINGS else []
            places = [((Chart.STATUS, state.status, state.currency), standing)]
            for heading in headings_of(state):
                places.append(((Chart.DISPOSITION, heading, currency), found))
                places.append(((Chart.MONTH, month, f"{heading}|{currency}|{state.seller}"), found))
            for place, amounts in places:
                sums = self._sums[place]
                sums[0] += sign
                for at, amount in enumerate(amounts, 1):
                    sums[at] += sign * amount
            for counted in self._counted_in(state):
                self._sums[counted][0] += sign

    def _counted_in(self, state: OrderState) -> Iterator[Place]:
        if state.status in TO_REVIEW or state.status in WITH_SELLER:
            yield Chart.WAITING, str(state.received_at.astimezone(UTC).date()), ""
        result = ""
        if state.disposition in STANDING_FINDINGS:
            result = state.recommendation
            yield Chart.SELLER, state.seller, ""
            for verdict in state.failing_verdicts:
                yield Chart.VERDICT, verdict, ""
        elif state.recommendation == Recommendation.PASS:
            result = state.recommendation
            yield Chart.VERDICT, result, ""
        yield Chart.WEEK, str(state.order_date - timedelta(days=state.order_date.weekday())), result
        if state.held and not state.outcome:
            for code in state.holds:
                yield Chart.HOLD, code, ""
        if state.marked:
            yield Chart.MARKED, "", ""
        yield Chart.AGREEMENT, number_key(state.agreement), state.agreement
        yield Chart.RAISED, state.seller, ""
        if state.customer:
            yield Chart.CUSTOMER, state.customer, search_words(state.customer)

    def add_to_stored(self) -> None:
        changes = {place: sums for place, sums in self._sums.items() if any(sums)}
        with_money = {place: sums for place, sums in changes.items() if any(sums[1:])}
        counts: list[Any] = [
            (*map(str, at), sums[0], "0", "0", "0") for at, sums in changes.items() if at not in with_money
        ]
        moneys: list[Any] = []
        stored = stored_sums(_near(with_money)) if with_money else {}
        for place, (orders, *money) in with_money.items():
            before = stored.get(place, [0] * len(SUMS))[1:]
            moneys.append((*map(str, place), orders, *map(str, map(add, money, before))))
        with connection.cursor() as cursor:
            cursor.executemany(_ADD_ORDERS, counts)
            cursor.executemany(_ADD_ORDERS + _AND_SET_MONEY, moneys)
        if fewer := [place for place, sums in changes.items() if sums[0] < 0]:
            Tally.objects.filter(_near(fewer), orders=0).delete()

    def first_difference(self) -> Place | None:
        """Where the stored totals are not these."""
        stored = stored_sums(Q())
        places = stored.keys() | self._sums.keys()
        return min((place for place in places if stored.get(place) != self._sums.get(place)), default=None)


def _near(places: Iterable[Place]) -> Q:
    """These places, and any other part of the same keys."""
    keys = defaultdict(set)
    for chart, key, _ in places:
        keys[chart].add(key)
    return Q(*(Q(chart=chart, key__in=keys[chart]) for chart in keys), _connector=Q.OR)


def stored_sums(which: Q) -> dict[Place, list[int]]:
    """Each place's SUMS. The text goes straight to integers, not through the field's decimals."""
    sql, parameters = Tally.objects.filter(which).values_list("chart", "key", "part", *SUMS).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return {(chart, key, part): [*map(int, sums)] for chart, key, part, *sums in cursor.fetchall()}
