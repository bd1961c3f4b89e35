"""What intake gives back: for every order in a file, a draft or a rejection."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from rulebook.engine.facts import Order


class Mark(NamedTuple):
    """Where a line stands in a PDF: its page, counted from 1, and its box in thousandths of that page."""

    line: int
    page: int
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, slots=True)
class Unmatched:
    """What a vendor's form leaves to the records. Until it is matched, the order may lack its agreement and SKUs."""

    agreements: tuple[str, ...]  # the numbers that it labels as an agreement's, best first
    customers: tuple[str, ...]  # the lines that it labels as the customer's, likewise
    wording: tuple[str, ...]  # all its text outside the lines
    names: tuple[tuple[str, ...], ...]  # for each line with no SKU column, what may be its SKU or name, best first
    other_dates: Order | None = None  # the order with day and month swapped, if the form allows that too
    may_end_a_day_late: bool = False  # nothing says whether its end dates are the last day or the one after
    may_start_later: frozenset[int] = frozenset()  # lines whose start could be the whole subscription's
    implied_ends: frozenset[int] = frozenset()  # lines whose end comes from a renewal date or a number of months
    buyers: tuple[str, ...] = ()  # of `customers`, those under End customer, else under Sold to


@dataclass(frozen=True, slots=True)
class Draft:
    order: Order
    source_name: str
    source_text: str  # the form, or a table's header and this order's rows; it holds every line's citation
    source_digest: str  # SHA-256 of the file's bytes
    set_aside: tuple[tuple[str, str], ...] = ()  # each part of the source that is no line, and why it is harmless
    original: Callable[[], BinaryIO] | None = field(default=None, compare=False, repr=False)  # opens the file again
    marks: tuple[Mark, ...] = ()
    unmatched: Unmatched | None = None
    mapping: str = ""  # the mapping file that was given with a vendor's form, to be recognised later


@dataclass(frozen=True, slots=True)
class Rejection:
    source_name: str
    cause: str
    row: int | None = None  # as an editor counts
    order: str = ""
    orders: tuple[str, ...] = field(default=(), compare=False)  # those that a file which is refused whole has lines of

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
