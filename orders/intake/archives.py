"""XLSX and DOCX are ZIP archives. What would unpack past the limits is refused before any of it is unpacked."""

from typing import BinaryIO
from zipfile import ZipFile

from orders.intake.errors import Unreadable, damaged_as
from orders.intake.limits import MAX_ARCHIVE_MEMBERS, MAX_PART_UNPACKED, MAX_UNPACKED, MEGABYTE

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HIGHEST_RATIO = 200  # office files shrink some 10 to 50 times


def open_archive(file: BinaryIO, kind: str) -> ZipFile:
    file.seek(0)
    if file.read(4) == _COMPOUND_FILE:
        raise Unreadable(f"the file is encrypted, or in the old Office format; save it as {kind} with no password")
    with damaged_as(kind):
        archive = ZipFile(file)
    members = archive.infolist()
    if len(members) > MAX_ARCHIVE_MEMBERS:
        raise Unreadable(f"the file has more than {MAX_ARCHIVE_MEMBERS:,} parts, which is the limit")
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("the file is encrypted; save it with no password")
    # zipfile never gives more than the size that a member declares, so these sizes can be trusted.
    held_whole = sum(each.file_size for each in members if not each.filename.startswith("xl/worksheets/sheet"))
    unpacked = sum(member.file_size for member in members)
    for size, limit in ((held_whole, MAX_PART_UNPACKED), (unpacked, MAX_UNPACKED)):
        if size > limit:
            raise Unreadable(f"the file is too large unpacked: the limit is {limit // MEGABYTE} MB")
    if unpacked > max(5 * MEGABYTE, _HIGHEST_RATIO * sum(member.compress_size for member in members)):
        raise Unreadable(f"the file is too large unpacked: the limit is {_HIGHEST_RATIO} times its size")
    return archive
