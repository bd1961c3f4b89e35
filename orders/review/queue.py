"""Which order a reviewer should see next."""

from django.contrib.auth.models import AbstractUser
from django.db.models import Q, QuerySet

from orders.models import TO_REVIEW, OrderState
from orders.review.standing import why_not_decide


def next_order(listed: QuerySet[OrderState], user: AbstractUser, after: OrderState | None = None) -> OrderState | None:
    """The next in a list, sorted by a column and then id, that this user may decide. It wraps round to the top."""
    waiting = listed.filter(status__in=TO_REVIEW, assignee__in=["", user.get_username()])
    stretches = [waiting]
    if after:
        sort = str(listed.query.order_by[0])
        column, beyond = sort.removeprefix("-"), "lt" if sort.startswith("-") else "gt"
        value = getattr(after, column)
        later = Q(**{f"{column}__{beyond}e": value}) & (
            Q(**{f"{column}__{beyond}": value}) | Q(**{f"id__{beyond}": after.id})
        )
        stretches = [waiting.filter(later), waiting.exclude(id=after.id)]
    for stretch in stretches:
        at = 0
        while page := list(stretch[at : at + 20]):
            for state in page:
                if not why_not_decide(state, user):
                    return state
            at += len(page)
    return None
