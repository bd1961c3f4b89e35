"""What was found in one order's source: what holds the order, and what was set aside."""

from functools import lru_cache

from orders.intake.errors import quoted
from orders.intake.values.text import tidy
from rulebook.engine.facts import Order

SetAside = tuple[tuple[str, str], ...]  # each part of the source, and why it is harmless

WIDTH = 160


class Findings:
    """The base of each part of a `Ledger`."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self._held: dict[str, None] = {}
        self._aside: dict[str, str] = {}

    def set_aside(self, text: str, why: str) -> None:
        self._aside.setdefault(shown(text), why)

    def hold(self, text: str, why: str) -> None:
        """`why` follows the quoted text, as in: is not what the lines add up to."""
        self._aside[shown(text)] = ""
        self._held[f"{quoted(shown(text), WIDTH + 3)} {why}"] = None


@lru_cache(maxsize=256)
def shown(text: str) -> str:
    text = tidy(text)
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}..."
