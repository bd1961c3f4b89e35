"""What a corpus holds, and the dice that fill it in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")


class Family(StrEnum):
    WRONG_ANCHOR = "wrong-anchor"
    OUTSIDE_TERM = "outside-term"
    OFF_BOOK_PRICE = "off-book-price"
    MISCODED_KIND = "miscoded-kind"
    WRONG_FACTOR = "wrong-factor"
    MOVED_START = "moved-start"
    WRONG_EXTENSION = "wrong-extension"
    CLEAN = "clean"
    DISTRACTOR_DATES = "distractor-dates"
    FORBIDDEN_NOTE = "forbidden-note"


SAMPLE_MIX: Mapping[Family, int] = {
    Family.WRONG_ANCHOR: 6,
    Family.OUTSIDE_TERM: 5,
    Family.OFF_BOOK_PRICE: 6,
    Family.MISCODED_KIND: 9,
    Family.WRONG_FACTOR: 6,
    Family.MOVED_START: 7,
    Family.WRONG_EXTENSION: 5,
    Family.CLEAN: 9,
    Family.DISTRACTOR_DATES: 4,
    Family.FORBIDDEN_NOTE: 3,
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: str = "sample"  # names the corpus, its files, its orders and its agreements
    orders: int = 60
    seed: int = 2026
    mix: Mapping[Family, int] = field(default_factory=lambda: SAMPLE_MIX)  # weights
    agreements: int | None = None  # how many the orders share; by default each has its own

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", self.name):
            raise ValueError("The name must be a letter and up to 39 more lower-case letters, digits or hyphens.")
        if self.orders < 1:
            raise ValueError("A corpus needs at least one order.")
        if self.agreements is not None and self.agreements < 1:
            raise ValueError("A corpus needs at least one agreement.")
        if not any(self.mix.values()) or min(self.mix.values()) < 0:
            raise ValueError("The mix needs a weight above zero, and none below.")

    def orders_by_family(self) -> dict[Family, int]:
        """The weights scaled to the size; orders left over go to the largest remainders."""
        total = sum(self.mix.values())
        shares = {family: divmod(self.orders * self.mix.get(family, 0), total) for family in Family}
        spare = self.orders - sum(whole for whole, _ in shares.values())
        rounded_up = sorted(Family, key=lambda family: -shares[family][1])[:spare]
        return {family: whole + (family in rounded_up) for family, (whole, _) in shares.items()}


SAMPLE = Plan()


class Dice(Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self._decks: dict[Sequence[Any], list[Any]] = {}

    def deal(self, cards: tuple[T, ...]) -> T:
        """Each card comes up once before any comes up twice, so even a small corpus has every variant."""
        deck = self._decks.setdefault(cards, [])
        if not deck:
            deck += self.sample(cards, len(cards))
        card: T = deck.pop()
        return card

    def day_near(self, day: date, earliest: int, latest: int) -> date:
        return day + timedelta(self.randint(earliest, latest))
