"""What intake gives back: for every order in a file, a draft or a rejection."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO

from rulebook.engine.facts import Order


@dataclass(frozen=True, slots=True)
class Draft:
    order: Order
    source_name: str
    source_text: str  # the form, or a table's header and this order's rows; it holds every line's citation
    source_digest: str  # SHA-256 of the file's bytes
    set_aside: tuple[tuple[str, str], ...] = ()  # each part of the source that is no line, and why it is harmless
    original: Callable[[], BinaryIO] | None = field(default=None, compare=False, repr=False)  # opens the file again


@dataclass(frozen=True, slots=True)
class Rejection:
    source_name: str
    cause: str
    row: int | None = None  # as an editor counts
    order: str = ""

    def __str__(self) -> str:
        place = [self.source_name, f"row {self.row}" if self.row else "", f"order {self.order}" if self.order else ""]
        return f"{', '.join(filter(None, place))}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Notice:
    """Something done to a file that its sender should know: rows skipped, a profile recognised."""

    source_name: str
    message: str

    def __str__(self) -> str:
        return f"{self.source_name}: {self.message}"


IntakeItem = Draft | Rejection | Notice
