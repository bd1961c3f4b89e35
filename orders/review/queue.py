"""Which order a reviewer should see next."""

from django.contrib.auth.models import AbstractUser, User
from django.db.models import Exists, OuterRef, Q, QuerySet

from orders.models import TO_REVIEW, LaterSource, OrderState
from orders.review.assigning import reviewers
from orders.review.standing import why_barred, why_not_decide
from orders.support.names import names_user


def next_order(listed: QuerySet[OrderState], user: AbstractUser, after: OrderState | None = None) -> OrderState | None:
    """The next in a list, sorted by a column and then id, that this user may decide. It wraps round to the top.

    Somebody else's order is skipped, unless they may not decide it themselves.
    """
    others = User.objects.in_bulk([name for name in reviewers() if name != user.get_username()], field_name="username")
    waiting = listed.filter(_perhaps_free(others), status__in=TO_REVIEW)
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
                is_free = state.assignee not in others or why_barred(state, others[state.assignee])
                if is_free and not why_not_decide(state, user):
                    return state
            at += len(page)
    return None


def _perhaps_free(others: dict[str, User]) -> Q:
    theirs = OrderState.objects.filter(assignee__in=others, status__in=TO_REVIEW)
    pairs = theirs.values_list("assignee", "raised_by").distinct()
    their_own = [raised_by for name, raised_by in pairs if names_user(raised_by, others[name])]
    has_other_files = Q(revision__number__gt=1) | Q(Exists(LaterSource.objects.filter(order=OuterRef("number"))))
    return ~Q(assignee__in=others) | Q(corrected=True) | Q(raised_by__in=their_own) | has_other_files
