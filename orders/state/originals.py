"""Keeping, reading and verifying the files that orders came in, a part at a time."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, BinaryIO

from django.db.models import Exists, OuterRef

from orders.models import Original, OriginalPart
from rulebook.models.trail import new_row
from rulebook.trail.tables import table_of

PART_BYTES = 2**18
PARTS_AT_A_TIME = 8
_FILES_AT_A_TIME = 250


def keep_originals(files: Mapping[str, Callable[[], BinaryIO]]) -> tuple[dict[str, Original], list[str]]:
    """Stores the bytes of each file, given by digest, that is not kept yet. Call it inside `writing`.

    Gives the rows that the caller must append to the trail, and the digests of files that have since changed or gone.
    """
    kept = set(Original.objects.filter(digest__among=files).values_list("digest", flat=True))
    if not (wanted := [digest for digest in files if digest not in kept]):
        return {}, []
    table, originals = table_of(OriginalPart), {}
    ids = count(table.last_id() + 1)
    waiting: list[tuple[bytes, str, int]] = []  # the table's columns, in alphabetical order
    for digest in wanted:
        found, size = hashlib.sha256(), 0
        with suppress(OSError), files[digest]() as file:
            while data := file.read(PART_BYTES):
                found.update(data)
                size += len(data)
                waiting.append((data, digest, next(ids)))
                if len(waiting) >= PARTS_AT_A_TIME:
                    table.insert(waiting)
                    waiting = []
        if found.hexdigest() == digest:
            originals[digest] = new_row(Original, {"digest": digest, "size": size})
    table.insert(waiting)
    if lost := [digest for digest in wanted if digest not in originals]:
        OriginalPart.objects.filter(digest__in=lost).delete()
    return originals, lost


def original_bytes(digest: str) -> Iterator[bytes]:
    """A kept file, in parts. Nothing, if there is no such file."""
    parts, after = OriginalPart.objects.filter(digest=digest).order_by("id").values_list("id", "data"), 0
    while page := list(parts.filter(id__gt=after)[:PARTS_AT_A_TIME]):
        after = page[-1][0]
        yield from (bytes(data) for _, data in page)


def is_intact(original: Original) -> bool:
    found = hashlib.sha256()
    for data in original_bytes(original.digest):
        found.update(data)
    return found.hexdigest() == original.digest


def original_problems() -> Iterator[str]:
    """Each kept file whose bytes are not those that the trail covers."""
    after = 0
    while page := list(Original.objects.filter(id__gt=after).order_by("id")[:_FILES_AT_A_TIME]):
        after = page[-1].id
        found = {each.digest: hashlib.sha256() for each in page}
        parts: Any = OriginalPart.objects.filter(digest__in=found).order_by("digest", "id")
        for digest, data in parts.values_list("digest", "data").iterator(PARTS_AT_A_TIME):
            found[digest].update(data if isinstance(data, bytes | memoryview) else repr(data).encode())
        for each in page:
            if found[each.digest].hexdigest() != each.digest:
                yield f"The original file {each.digest}, kept by event {each.event_seq}, was changed or removed."
    strays = OriginalPart.objects.filter(~Exists(Original.objects.filter(digest=OuterRef("digest"))))
    for digest in strays.values_list("digest", flat=True)[:1]:
        yield f"Table {OriginalPart._meta.db_table} holds part of a file, {digest}, that no event kept."
