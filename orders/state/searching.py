"""Finding orders by the beginnings of words in their number, agreement, customer and seller."""

from collections.abc import Mapping, Sequence

from django.db import connection
from django.db.models import QuerySet

from orders.models import OrderState, SearchWord
from orders.support.names import seller_of, words_of
from rulebook.trail.tables import table_of

MOST_WORDS = 40
MOST_WORDS_SOUGHT = 8
COMMON = 2500  # with this many matches, a page fills sooner by reading the list in order
TOO_COMMON_TO_NARROW = 15_000


def searchable_words(state: OrderState) -> str:
    words = words_of(f"{state.number} {state.agreement} {state.customer} {seller_of(state.raised_by)}")
    return " " + " ".join(list(dict.fromkeys(words))[:MOST_WORDS])


def index_words(states: Sequence[OrderState], words_before: Mapping[str, str]) -> None:
    new = []
    for state in states:
        before = words_before.get(state.number, "")
        if before != state.words:
            if before:
                SearchWord.objects.filter(word__in=before.split(), number=state.number).delete()
            new += [(state.number, word) for word in state.words.split()]
    if new:
        table = table_of(SearchWord)  # its columns are in alphabetical order
        table.insert([(row_id, *row) for row_id, row in enumerate(new, table.last_id() + 1)])


def search(states: QuerySet[OrderState], text: str) -> QuerySet[OrderState]:
    words = words_of(text)[:MOST_WORDS_SOUGHT]
    if not words:
        return states.none() if text.strip() else states
    for word in words:
        states = states.filter(words__contains=f" {word}")
    uses = {word: _beginning_with(word).values("word")[:TOO_COMMON_TO_NARROW].count() for word in words}
    rarest, *others = sorted(uses, key=uses.__getitem__)
    matches = _beginning_with(rarest).values("number")
    if others and uses[others[0]] < TOO_COMMON_TO_NARROW:
        matches = matches.intersection(_beginning_with(others[0]).values("number"))
    return states.filter(number__in=matches) if matches[:COMMON].count() < COMMON else states


def _beginning_with(word: str) -> QuerySet[SearchWord]:
    if connection.vendor == "sqlite":  # whose LIKE ignores case, and so cannot use the index
        return SearchWord.objects.filter(word__gte=word, word__lt=f"{word}\U0010ffff")
    return SearchWord.objects.filter(word__startswith=word)
