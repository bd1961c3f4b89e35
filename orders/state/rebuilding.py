"""Comparing the order list and its totals with the evidence, and restoring them from it."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Exists, OuterRef, QuerySet

from orders.models import (
    OrderKey,
    OrderState,
    Revision,
    SearchWord,
    Tally,
)
from orders.state.deriving import pages_from_evidence
from orders.state.identities import rebuild_order_keys
from orders.state.saving import save_states
from orders.state.tallies import Totals
from rulebook.trail.actions import STATE_REBUILT
from rulebook.trail.chain import record, writing

_COMPARED = [field.attname for field in OrderState._meta.concrete_fields if field.name != "id"]
_REMEDY = "`rebuild_state` restores it."


def state_problems() -> Iterator[str]:
    """Where the mutable tables differ from the evidence. Writers wait only while a difference is confirmed."""
    if _first_problem():
        with writing():
            problem = _first_problem()
        if problem:
            yield problem


def rebuild_states(*, actor: str) -> int:
    """Returns the number of orders. Each keeps its id, and so its address."""
    with writing():
        orders = _rebuild()
        rebuild_order_keys()
        record(STATE_REBUILT, actor=actor, data={"orders": orders})
    return orders


def rebuild_after_migrate(**kwargs: Any) -> None:
    """A migration asks for this by leaving `disposition` blank. No event is written, so the head stays as it was.

    It needs today's models, so it waits until every migration is applied.
    """
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if OrderState.objects.filter(disposition="").exists():
        with transaction.atomic():
            _rebuild()
    if not OrderKey.objects.exists():
        with transaction.atomic():
            rebuild_order_keys()


def _rebuild() -> int:
    orders = 0
    _strays().delete()
    Tally.objects.all().delete()
    SearchWord.objects.all().delete()
    for page in pages_from_evidence():
        rows = OrderState.objects.filter(number__in=[state.number for state in page])
        ids = dict(rows.values_list("number", "id"))
        for state in page:
            state.pk = ids.get(state.number)
        save_states(page, afresh=True)
        orders += len(page)
    return orders


def _strays() -> QuerySet[OrderState]:
    return OrderState.objects.filter(~Exists(Revision.objects.filter(order=OuterRef("number"))))


def _first_problem() -> str:
    totals, values_of = Totals(), attrgetter(*_COMPARED)
    for page in pages_from_evidence():
        rows = OrderState.objects.filter(number__in=[state.number for state in page]).values_list(*_COMPARED)
        stored = {row[_COMPARED.index("number")]: row for row in rows}
        for state in page:
            if state.number not in stored:
                return f"Order {state.number} is missing from the order list. {_REMEDY}"
            if values_of(state) != stored[state.number]:
                found = zip(_COMPARED, stored[state.number], strict=True)
                names = ", ".join(name for name, value in found if value != getattr(state, name))
                return f"Order {state.number}: its row in the order list has the wrong {names}. {_REMEDY}"
        totals.add(page)
    for number in _strays().values_list("number", flat=True)[:1]:
        return f"Order {number} is in the order list but was never received. {_REMEDY}"
    if place := totals.first_difference():
        return f"The home page's total for {' '.join(place).strip()} differs from the evidence. {_REMEDY}"
    return ""
