"""The files that a pack's sampled orders came in."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from orders.models import LaterSource, Original, Revision
from orders.pack.population import Member, Period
from orders.state.originals import original_bytes


class SourceFile(NamedTuple):
    order: str
    revision: int
    role: str
    name: str
    digest: str
    place: str  # in the pack, or blank if the file was not kept


def of_sample(sample: Sequence[Member], period: Period) -> list[SourceFile]:
    known, found = {"event_seq__lte": period.seq}, []
    for member in sample:
        own = known | {"order": member.revision.order}
        revisions = Revision.objects.filter(**own).order_by("id").values_list("number", "source_name", "source_digest")
        later = LaterSource.objects.filter(**own).values_list(
            "role", "revision__number", "source_name", "source_digest"
        )
        rows = [*(("revision", *row) for row in revisions), *later]
        kept = Original.objects.filter(digest__in=[row[-1] for row in rows], **known).values_list("digest", flat=True)
        for role, revision, name, digest in rows:
            suffix = re.sub(r"[^a-z.]", "", PurePath(name).suffix.lower())
            place = f"originals/{digest}{suffix}" if digest in kept else ""
            found.append(SourceFile(member.revision.order, revision, role, PurePath(name).name, digest, place))
    return found


def listing(files: Sequence[SourceFile]) -> Iterator[list[object]]:
    yield ["order", "revision", "source", "file", "sha256", "in_this_pack"]
    for each in files:
        yield [*each[:-1], each.place or "not kept"]


def write(pack: zipfile.ZipFile, files: Sequence[SourceFile]) -> str:
    """A part at a time. Stops at a file whose bytes are not those of its digest, and gives that digest."""
    for place, digest in {each.place: each.digest for each in files if each.place}.items():
        found = hashlib.sha256()
        with pack.open(place, "w", force_zip64=True) as member:
            for data in original_bytes(digest):
                found.update(data)
                member.write(data)
        if found.hexdigest() != digest:
            return digest
    return ""
