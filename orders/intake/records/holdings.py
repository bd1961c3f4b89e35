"""A billing system's subscriptions, to their contracts and the stretches in which each SKU is held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from orders.intake.records.rows import RecordRow
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.holding_rows import as_part, rank_of_part

_CONTRACT = ("agreement", "customer", "currency", "term_start", "term_end", "convention", "rounding")
_CLEARED_IF_BLANK = ("evergreen", "price_book")
_TYPED_IN = ("end", "quantity", "unit_price", "discount_pct", "partner_discount_pct", "parts")


def contracts_in(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    seen = set()
    for row in rows:
        values = {field: row.values[field] for field in (*_CONTRACT, *_CLEARED_IF_BLANK) if row.values.get(field)}
        if "term_start" in row.columns and (content := tuple(values.items())) not in seen:
            seen.add(content)
            columns = [field for field in _CLEARED_IF_BLANK if field in row.columns]
            yield replace(row, kind="subscriptions", values=values, columns=columns)


def by_sku(rows: Sequence[RecordRow]) -> list[list[RecordRow]]:
    groups: dict[tuple[str, str], list[RecordRow]] = defaultdict(list)
    for row in rows:
        if "sku" in row.values:
            groups[row.values["agreement"], row.values["sku"].casefold()].append(row)
    return list(groups.values())


def stretches_of(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    """A SKU has a row for each amendment, negative for a reduction. It is held while their sum is positive."""
    changes: dict[date, Any] = defaultdict(int)
    holdings = []
    for row in rows:
        start, end, quantity = row.values["start"], row.values.get("end", date.max), row.values.get("quantity", 1)
        if end < start - ONE_DAY:
            yield row  # for validation to refuse
        elif end >= start:
            holdings.append(as_part(row.values))
            changes[start] += quantity
            changes[end + ONE_DAY if end < date.max else end] -= quantity
    holdings.sort(key=rank_of_part)
    stretches: list[list[date]] = []
    held = 0
    for day in sorted(changes):
        if held <= 0 < held + changes[day]:
            stretches.append([day])
        elif held + changes[day] <= 0 < held:
            stretches[-1].append(day)
        held += changes[day]
    key = {field: rows[0].values[field] for field in ("agreement", "sku")}
    for at, (first, after) in enumerate(stretches):
        since = first if at else date.min
        until = stretches[at + 1][0] if at + 1 < len(stretches) else date.max
        values = key | {"start": first, "parts": [part for part in holdings if since <= part["start"] < until]}
        values |= {"end": after - ONE_DAY} if after < date.max else {}
        yield replace(rows[0], values=values, columns=_TYPED_IN)


def joined(rows: Sequence[RecordRow]) -> Iterator[RecordRow]:
    """In our own table, holdings of one SKU may start on one day, if each has its quantity. They are one record."""
    for group in by_sku(rows):
        by_start = defaultdict(list)
        for row in group:
            by_start[row.values["start"]].append(replace(row, columns=(*row.columns, "parts")))
        for first, *others in by_start.values():
            values = [row.values for row in (first, *others)]
            is_counted = all("quantity" in each and not each.get("withdrawn") for each in values)
            if not is_counted or all(each == first.values for each in values):
                yield from (first, *others)
                continue
            whole = {field: first.values[field] for field in ("agreement", "sku", "start")}
            whole |= {"end": max(each["end"] for each in values)} if all("end" in each for each in values) else {}
            yield replace(
                first, values=whole | {"parts": sorted(map(as_part, values), key=rank_of_part)}, columns=_TYPED_IN
            )
