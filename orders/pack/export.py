"""Putting the pack together as one ZIP, and recording that it was exported."""

import hashlib
import io
import re
import shlex
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date
from typing import IO, Any

from django.template.loader import render_to_string
from django.utils import timezone

from orders.models import Revision
from orders.pack import originals, sheets
from orders.pack.population import ORDER_DATE, RECEIVED, Member, Period, draw_sample, population, received_per_trail
from orders.pack.spreadsheets import as_csv, as_xlsx
from orders.support.plain_text import one_line, without_controls
from rulebook.errors import CotermError
from rulebook.models import Event
from rulebook.trail.actions import PACK_EXPORTED
from rulebook.trail.chain import record

DEFAULT_SAMPLE_SIZE = 25
MAX_SAMPLE_SIZE = 2000


class PackRefused(CotermError):
    pass


def export_pack(
    *,
    first: date,
    last: date,
    seed: str,
    actor: str,
    sample_size: int = DEFAULT_SAMPLE_SIZE,
    head: str = "",
    by: str = RECEIVED,
    to: IO[bytes] | None = None,
) -> bytes:
    """With the `head` of an earlier pack, and its period, seed and size, this gives the same tables again.

    The pack is returned, unless it is written `to` a file, open for reading too. Then no original is held in memory.
    """
    if last < first:
        raise PackRefused(f"The period ends on {last}, before it starts on {first}.")
    if by not in (RECEIVED, ORDER_DATE):
        raise PackRefused(f"The period is by {RECEIVED} or by {ORDER_DATE}.")
    seed = one_line(seed)  # as the README prints it
    if not 1 <= sample_size <= MAX_SAMPLE_SIZE:
        raise PackRefused(f"The sample size must be from 1 to {MAX_SAMPLE_SIZE}.")
    event = (Event.objects.filter(mac=head) if head else Event.objects).order_by("-seq").first()
    if event is None:
        raise PackRefused(f"The trail does not hold the head {head}." if head else "Nothing has been recorded yet.")
    period = Period(first, last, event.seq, by)
    members, received = list(population(period)), received_per_trail(period)
    if received != len(members):
        raise PackRefused(
            f"The trail shows {received} revisions received, but {len(members)} are stored. Run verify_audit."
        )
    sample = draw_sample(members, size=sample_size, seed=seed)
    kept = originals.of_sample(sample, period)
    tables: dict[str, list[Sequence[Any]]] = {
        "reconciliation": list(sheets.reconciliation(members, received)),
        "totals": list(sheets.totals(members)),
        "results": list(sheets.results(members)),
        "population": list(sheets.listing(members)),
        "sample": list(sheets.listing(sample)),
        "workings": list(sheets.workings(sample, period)),
        "history": list(sheets.history(sample, period)),
        "originals": list(originals.listing(kept)),
        "records": list(sheets.record_changes(members, period)),
    }
    about = {"first": first, "last": last, "by": by, "seed": seed, "sample_size": sample_size, "head": event.mac}
    options = {"from": first, "to": last, "by": by, "seed": seed, "sample-size": sample_size, "head": event.mac}
    again = shlex.join(
        ["coterm", "export_pack", "again.zip", *(f"--{name}={value}" for name, value in options.items())]
    )
    context = {
        "zone": timezone.get_current_timezone_name(),
        "events": event.seq,
        "sampled": len(sample),
        "again": again,
    }
    context["on_printed_record"] = sum(bool(each.state and each.state.passes_on_printed_record) for each in members)
    files = {
        "README.txt": render_to_string("pack/README.txt", about | context | tables).encode(),
        **{f"{name}.csv": as_csv(rows) for name, rows in tables.items()},
        "pack.xlsx": as_xlsx(tables),
        **dict(_sources(sample, period)),
    }
    archive = to or io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as pack:
        for name, content in files.items():
            pack.writestr(name, content)
        if altered := originals.write(pack, kept):
            raise PackRefused(f"The original file {altered} is not the one that the trail covers. Run verify_audit.")
    archive.seek(0)
    digest = hashlib.sha256()
    while data := archive.read(2**20):
        digest.update(data)
    record(PACK_EXPORTED, actor=actor, data=about | {"sha256": digest.hexdigest()})
    archive.seek(0)
    return b"" if to else archive.read()


def _sources(sample: Sequence[Member], period: Period) -> Iterator[tuple[str, bytes]]:
    for position, member in enumerate(sample, start=1):
        name = re.sub(r"[^A-Za-z0-9-]+", "_", member.revision.order)
        revisions = Revision.objects.filter(order=member.revision.order, event_seq__lte=period.seq).order_by("id")
        for number, text in revisions.values_list("number", "source_text"):
            yield (
                f"sources/{position:03}-{name}-revision-{number}.txt",
                without_controls(text.replace("\f", "\n")).encode(),
            )
