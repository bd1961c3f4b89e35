"""Finding a stored order by its number in any spelling, or by its lines."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Min

from orders.models import Line, OrderKey, Revision
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine import facts
from rulebook.engine.identifiers import name_key, number_key
from rulebook.fields import day_text, figure_text
from rulebook.trail.tables import table_of


def stored_numbers(numbers: Iterable[str]) -> dict[str, str]:
    """The stored spelling of each number that has one.

    Version 0.1.0 could store two spellings as two orders. Each then answers to its own, and the older to any other.
    """
    wanted = [number for number in numbers if "\0" not in number]
    found: dict[str, str] = {}
    for at in range(0, len(wanted), ORDERS_PER_BATCH):
        keys = {number: number_key(number) for number in wanted[at : at + ORDERS_PER_BATCH]}
        rows = list(OrderKey.objects.filter(key__among=set(keys.values())).order_by("-id").values_list("key", "number"))
        by_key, exact = dict(rows), {number for _, number in rows}
        found |= {number: number if number in exact else by_key[key] for number, key in keys.items() if key in by_key}
    return found


def stored_number(number: str) -> str:
    """As it is stored, or as given if no such order is."""
    return stored_numbers([number]).get(number, number)


def lines_digest(agreement: str, lines: Iterable[facts.Line | Line]) -> str:
    """Equal for orders on one agreement whose lines are equal, in any order."""
    rows = sorted(
        f"{line.sku.casefold()}\0{figure_text(line.quantity)}\0{figure_text(line.unit_price) or ''}\0"
        f"{figure_text(line.extended)}\0{day_text(line.service_start)}\0{day_text(line.coterm_end)}\0"
        f"{line.group or ''}\0{name_key(line.narrative).rstrip('.!')}"
        for line in lines
    )
    return hashlib.sha256("\n".join([number_key(agreement), *rows]).encode(errors="replace")).hexdigest()[:32]


def is_outdated(unaccounted: Iterable[str] | None) -> bool:
    """Whether the order's live source no longer gives it. It then repeats no other order, and none repeats it."""
    return any(each.startswith(facts.OUTDATED) for each in unaccounted or ())


def lines_key(revision: Revision, lines: Iterable[facts.Line | Line]) -> str:
    """The digest by which another order would repeat this one; blank if none can."""
    if revision.known_lines_key is None:
        revision.known_lines_key = "" if is_outdated(revision.unaccounted) else lines_digest(revision.agreement, lines)
    return revision.known_lines_key


def first_with_lines(digests: Collection[str]) -> dict[str, str]:
    """By `lines_digest`, the number of the order that has had those lines longest."""
    firsts = OrderKey.objects.filter(lines_digest__among=digests).values("lines_digest").annotate(first=Min("id"))
    return dict(OrderKey.objects.filter(id__in=firsts.values("first")).values_list("lines_digest", "number"))


def index_orders(revisions: Sequence[tuple[Revision, Iterable[Line]]]) -> None:
    """For stored revisions, oldest first. Call it in a transaction."""
    revised = [number_key(revision.order) for revision, _ in revisions if revision.number > 1]
    standing = {each.number: (each.id, each.lines_digest) for each in OrderKey.objects.filter(key__in=revised)}
    lapsed, rows = [], {}
    for revision, lines in revisions:
        digest = lines_key(revision, lines)
        before = standing.get(revision.order)
        if before and before[1] == digest:
            continue
        if before:
            lapsed.append(before[0])
        standing[revision.order] = (revision.id, digest)
        # The table's columns, in alphabetical order.
        rows[revision.order] = (revision.id, number_key(revision.order), digest, revision.order)
    if lapsed:
        OrderKey.objects.filter(id__in=lapsed).delete()
    if rows:
        table_of(OrderKey).insert(list(rows.values()))


def rebuild_order_keys() -> None:
    OrderKey.objects.all().delete()
    columns = "order", "number", "agreement", "unaccounted"
    revisions = Revision.objects.only(*columns).prefetch_related("lines").order_by("id")
    after = 0
    while page := list(revisions.filter(id__gt=after)[:ORDERS_PER_BATCH]):
        after = page[-1].id
        index_orders([(each, each.lines.all()) for each in page])
