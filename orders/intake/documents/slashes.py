"""Slanting lines on a PDF's page, such as cross a cell out. One is drawn as a stroke, or as a sliver that is filled."""

from collections.abc import Sequence
from typing import NamedTuple

_LEAST_SLANT = 4  # points, both across and down
_THICKEST = 3


class Slash(NamedTuple):
    left: float
    left_down: float
    right: float
    right_down: float

    def down_at(self, across: float) -> float:
        return self.left_down + (across - self.left) / (self.right - self.left) * (self.right_down - self.left_down)

    def crosses(self, across: float, top: float, bottom: float) -> bool:
        return self.left <= across <= self.right and top < self.down_at(across) < bottom


def slash_through(corners: Sequence[tuple[float, float]]) -> Slash | None:
    if not corners:
        return None
    slash = Slash(*min(corners), *max(corners))
    if min(slash.right - slash.left, abs(slash.right_down - slash.left_down)) <= _LEAST_SLANT:
        return None
    return slash if all(abs(slash.down_at(across) - down) < _THICKEST for across, down in corners) else None
