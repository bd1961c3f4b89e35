"""Finding orders by the beginnings of words in their number, agreement, customer and seller.

A customer's words are kept once for each name, in the running totals. The other words are indexed for each order.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q, QuerySet

from orders.models import OrderState, SearchWord, Tally
from orders.state.tallies import Chart
from orders.support.names import MOST_SEARCH_WORDS, search_words, without_apostrophes, words_of
from rulebook.trail.tables import table_of

MOST_WORDS = MOST_SEARCH_WORDS  # of each field
MOST_WORDS_SOUGHT = 8
COMMON = 2500  # with this many matches, a page fills sooner by reading the list in order
TOO_COMMON_TO_NARROW = 15_000  # the same for customers, whose orders have an index in the list's order


class _Candidates(NamedTuple):
    """Orders that have one of the words in the index, or belong to one of the customers."""

    words: list[str]
    customers: list[str]
    size: int


def searchable_words(state: OrderState) -> str:
    return indexed_words(state) + search_words(state.customer)


def indexed_words(state: OrderState) -> str:
    return search_words(state.number) + search_words(state.agreement) + search_words(state.seller)


def index_words(states: Sequence[OrderState], words_before: Mapping[str, str]) -> None:
    new = []
    for state in states:
        before, now = words_before.get(state.number, ""), indexed_words(state)
        if before != now:
            if before:
                SearchWord.objects.filter(word__in=before.split(), number=state.number).delete()
            new += [(state.number, word) for word in dict.fromkeys(now.split())]
    if new:
        table = table_of(SearchWord)  # its columns are in alphabetical order
        table.insert([(row_id, *row) for row_id, row in enumerate(new, table.last_id() + 1)])


def search(states: QuerySet[OrderState], text: str) -> QuerySet[OrderState]:
    return states.filter(matching(text))


def matching(text: str) -> Q:
    words = words_of(without_apostrophes(text))[:MOST_WORDS_SOUGHT]
    if not words:
        return Q(id__in=[]) if text.strip() else Q()
    has_every_word = Q(*(Q(words__contains=f" {word}") for word in words))
    indexed, customers, size = _fewest_candidates(words)
    if size >= (COMMON if indexed or len(customers) > COMMON else TOO_COMMON_TO_NARROW):
        return has_every_word
    if not indexed:
        return has_every_word & Q(customer__in=customers)
    by_word = Q(number__in=_beginning_with(*indexed).values("number"))
    if not customers:
        return has_every_word & by_word
    either = (OrderState.objects.filter(each).values("id") for each in (by_word, Q(customer__in=customers)))
    return has_every_word & Q(id__in=QuerySet.union(*either))


def _fewest_candidates(words: list[str]) -> _Candidates:
    """A match has any one word in the index or its customer; and either some word in the index, or all in its
    customer. Each of those sets holds every match."""
    uses = {word: _beginning_with(word).values("word")[:COMMON].count() for word in words}
    some_word = Q(*(Q(part__contains=f" {word}") for word in words), _connector=Q.OR)
    names = list(Tally.objects.filter(some_word, chart=Chart.CUSTOMER).values_list("key", "part", "orders"))

    def candidates(sought: list[str]) -> _Candidates:
        customers = {name: orders for name, own, orders in names if all(f" {word}" in own for word in sought)}
        indexed = [word for word in sought if uses[word]]
        return _Candidates(indexed, list(customers), sum(map(uses.__getitem__, indexed)) + sum(customers.values()))

    return min(map(candidates, [words, *([word] for word in words)]), key=lambda each: each.size)


def _beginning_with(*words: str) -> QuerySet[SearchWord]:
    if connection.vendor == "sqlite":  # whose LIKE ignores case, and so cannot use the index
        ranges = [Q(word__gte=word, word__lt=f"{word}\U0010ffff") for word in words]
    else:
        ranges = [Q(word__startswith=word) for word in words]
    return SearchWord.objects.filter(Q(*ranges, _connector=Q.OR))
