"""Keeping each order's state in step with its evidence."""

from collections.abc import Collection, Iterator, Sequence

from django.db.models import Exists, F, Max, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from orders.models import Check, OrderState, Revision, Status

# State field: the evidence field that it copies.
FROM_REVISION = {
    "number": "order",
    "agreement": "agreement",
    "customer": "customer",
    "raised_by": "raised_by",
    "order_date": "order_date",
    "received_at": "recorded_at",
}
FROM_CHECK = ("recommendation", "held", "currency", "at_issue", "overcharged", "undercharged", "in_full")
_WITHOUT_A_CHECK = {name: OrderState._meta.get_field(name).get_default() for name in FROM_CHECK}  # type: ignore[union-attr]


def states_of(numbers: Collection[str]) -> dict[str, OrderState]:
    return {state.number: state for state in OrderState.objects.filter(number__in=numbers)}


def advance(state: OrderState | None, revision: Revision, check: Check | None) -> OrderState:
    """The state once this revision and check are the current ones. Either being new reopens review."""
    state = state or OrderState()
    state.revision, state.current_check = revision, check
    for name, source in FROM_REVISION.items():
        setattr(state, name, getattr(revision, source))
    for name, blank in _WITHOUT_A_CHECK.items():
        setattr(state, name, getattr(check, name, None) or blank)
    state.status = Status.UNCHECKED if check is None else Status.HELD if check.held else Status.OPEN
    return state


def save_states(states: Sequence[OrderState]) -> None:
    """The one place where states are written. Call it inside `trail.chain.writing`."""
    fields = [field.name for field in OrderState._meta.concrete_fields if field.name not in ("id", "number")]
    OrderState.objects.bulk_create(states, update_conflicts=True, unique_fields=["number"], update_fields=fields)


def state_problems() -> Iterator[str]:
    """Where the state table differs from the evidence. Each test is one statement, so writers may carry on."""
    stateless = Revision.objects.filter(~Exists(OrderState.objects.filter(number=OuterRef("order"))))
    for number in stateless.values_list("order", flat=True)[:1]:
        yield f"Order {number} is missing from the order list."

    later_revision = Revision.objects.filter(order=OuterRef("number"), id__gt=OuterRef("revision_id"))
    last_check = Check.objects.filter(revision=OuterRef("revision_id")).values("revision").annotate(last=Max("id"))
    copies = Q()
    for name, source in FROM_REVISION.items():
        copies &= Q(**{name: F(f"revision__{source}")})
    for name, blank in _WITHOUT_A_CHECK.items():
        kind = OrderState._meta.get_field(name)
        copies &= Q(**{name: Coalesce(f"current_check__{name}", Value(blank), output_field=kind)})  # type: ignore[arg-type]
    states = OrderState.objects.alias(
        named=Coalesce("current_check_id", 0), latest=Coalesce(Subquery(last_check.values("last")), 0)
    )
    wrong = states.filter(Exists(later_revision) | ~Q(named=F("latest")) | ~copies)
    for number in wrong.values_list("number", flat=True)[:1]:
        yield f"Order {number}: its row in the order list differs from its latest revision and check."
