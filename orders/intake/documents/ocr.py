"""A picture of a page to phrases, offline. Whatever holds a digit is read twice, and doubted unless both agree."""

import re
from collections.abc import Iterator
from functools import cache
from statistics import mean, median
from threading import Lock
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image
from rapidocr import RapidOCR

from orders.intake.documents.pages import Page, Phrase, spread
from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_PAGE_PHRASES
from orders.intake.values.text import tidy

_ONE_AT_A_TIME = Lock()
_SURE, _LEGIBLE = 0.9, 0.5  # the recogniser's confidence
_CELL_GAP = 0.65  # of a box's height
_TYPE_SIZE = 0.72  # likewise
_FIGURES = re.compile(r"[^\d()-]")
_LOST_SPACE = re.compile(
    r"(?<=[a-z]{2})(?=[\d$€£]|[A-Z]{1,4}[-\d])|(?<=[a-z][.:,])(?=[A-Z\d])|(?<=\d)(?=[A-Z][a-z]{2}|to )"
)
_WIDE_FORMS = str.maketrans("（），：％；", "(),:%;")


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def lies_in(self, other: "_Box") -> bool:
        """As where one box takes in the first letter of the next."""
        is_level = abs(self.top + self.bottom - other.top - other.bottom) < self.height
        is_inside = other.left - 2 <= self.left and self.right <= other.right + 2
        return is_level and is_inside and self.right - self.left < other.right - other.left

    def cut_from(self, picture: Any, margin: int = 0) -> Any:
        return picture[self.top : self.bottom, max(self.left - margin, 0) : self.right + margin]


@cache
def _engine() -> Any:
    settings = {"Global.log_level": "critical", "Global.use_cls": False, "Rec.rec_img_shape": [3, 48, 160]}
    return RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def read_picture(picture: Image.Image, number: int, scale: float) -> Page:
    grey = np.asarray(picture.convert("L"))
    with _ONE_AT_A_TIME:
        outlines = _outlines(grey)
        if not len(outlines):
            return Page(number, [], is_scan=True)
        if len(outlines) > MAX_PAGE_PHRASES:
            raise Unreadable(f"page {number} has more than {MAX_PAGE_PHRASES:,} pieces of text, which is the limit")
        angle = _slant(outlines)
        choices = [_levelled(grey, outlines, each) for each in (angle, angle + 180)]
        level, boxes, turning = max(choices, key=lambda choice: _legibility(*choice[:2]))
        parts = [part for box in boxes for part in _cells(level, box)]
        parts = [part for part in parts if not any(part.lies_in(other) for other in parts)]
        found = list(_phrases(level, parts, scale))
        missed = _phrases(level, list(_missed_digits(level, boxes)), scale)
        found += [(box, phrase) for box, phrase in missed if phrase.text.isdigit()]
    (a, c, e), (b, d, f) = cv2.invertAffineTransform(turning) * [[1000 / grey.shape[1]], [1000 / grey.shape[0]]]
    page = Page(number, [], (a * scale, b * scale, c * scale, d * scale, e, f), is_scan=True)
    for box, phrase in found:
        (page.struck if _is_struck(level, box) else page.phrases).append(phrase)
    return page


def _outlines(grey: Any) -> Any:
    boxes = _engine()(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), use_det=True, use_rec=False).boxes
    return np.zeros((0, 4, 2)) if boxes is None else np.asarray(boxes, float)


def _slant(outlines: Any) -> float:
    """The direction of the longest lines of text, in degrees clockwise."""
    along, across = outlines[:, 1] - outlines[:, 0], outlines[:, 3] - outlines[:, 0]
    sides = max(along, across, key=lambda each: np.hypot(*each.T).sum())
    longest = sides[np.argsort(-np.hypot(*sides.T))[:7]]
    return float(np.median(np.degrees(np.arctan2(longest[:, 1], longest[:, 0]))))


def _levelled(grey: Any, outlines: Any, angle: float) -> tuple[Any, list[_Box], Any]:
    side = max(grey.shape) + 200
    turning = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), angle, 1)
    turning[:, 2] += ((side - grey.shape[1]) / 2, (side - grey.shape[0]) / 2)
    level = cv2.warpAffine(grey, turning, (side, side), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    boxes = []
    for corners in (outlines @ turning[:, :2].T + turning[:, 2]).clip(0, side - 1):
        across, down = np.sort(corners[:, 0]), np.sort(corners[:, 1])
        boxes.append(_Box(round(across[0]), round(mean(down[:2])), round(across[3]), round(mean(down[2:]))))
    return level, [box for box in boxes if box.height > 5 and box.right - box.left > 3], turning


def _legibility(level: Any, boxes: list[_Box]) -> float:
    sample = sorted(boxes, key=lambda box: abs((box.right - box.left) / box.height - 6))[:4]
    return sum(score for _, score in _read([box.cut_from(level) for box in sample]))


def _ink(piece: Any) -> Any:
    """Dark on light or light on dark: the paper is whichever there is more of."""
    _, light = cv2.threshold(piece, 0, 1, cv2.THRESH_OTSU)
    return light != (light.mean() > 0.5)


def _cells(level: Any, box: _Box) -> Iterator[_Box]:
    """Close columns are found as one box. It is cut at wide gaps and at rules, and each part is trimmed."""
    ink = _ink(box.cut_from(level))
    is_rule = ink.mean(axis=0) > 0.92
    inked = np.flatnonzero(
        ink[box.height // 5 : -box.height // 5].any(axis=0) & ~np.convolve(is_rule, [1] * 3, "same").astype(bool)
    )
    rules = np.cumsum(is_rule)[inked]
    breaks = (np.diff(inked) > _CELL_GAP * box.height) | (np.diff(rules) > 0)
    for part in np.split(inked, np.flatnonzero(breaks) + 1):
        if len(part) > 1:
            yield box._replace(left=box.left + int(part[0]), right=box.left + int(part[-1]) + 1)


def _missed_digits(level: Any, boxes: list[_Box]) -> Iterator[_Box]:
    """The detector overlooks a lone 1 or 7, which is often a quantity."""
    ink = cv2.adaptiveThreshold(level, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 40)
    for box in boxes:
        box.cut_from(ink, 4)[:] = 0
    usual = median(box.height for box in boxes) if boxes else 0
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(ink)[2].tolist():
        if 0.35 * usual < height < 0.8 * usual and 2 < width < height:
            beside = [box for box in boxes if abs(box.top + box.bottom - 2 * top - height) < 0.4 * usual]
            if len(beside) > 1:
                yield _Box(left, max(top - height // 3, 0), left + width, top + height + height // 3)


def _phrases(level: Any, boxes: list[_Box], scale: float) -> Iterator[tuple[_Box, Phrase]]:
    for box, (text, score) in zip(boxes, _read([box.cut_from(level, box.height // 6) for box in boxes]), strict=True):
        if not text or score < _LEGIBLE:
            continue
        is_doubtful = False
        if re.search(r"\d", text):
            wider = cv2.resize(box.cut_from(level, box.height // 8), None, fx=1.3, fy=1)
            ((again, second_score),) = _read([cv2.copyMakeBorder(wider, 2, 2, 2, 2, cv2.BORDER_REPLICATE)])
            is_doubtful = _FIGURES.sub("", again) != _FIGURES.sub("", text) or max(score, second_score) < _SURE
            text = again if second_score > score and again else text
        middle, half = (box.top + box.bottom) / 2 / scale, _TYPE_SIZE * box.height / 2 / scale
        words = spread(text, box.left / scale, box.right / scale)
        yield box, Phrase(words, middle - half, middle + half, is_doubtful=is_doubtful)


def _read(pieces: list[Any]) -> list[tuple[str, float]]:
    readings = []
    for piece in pieces:
        result = _engine()(cv2.cvtColor(piece, cv2.COLOR_GRAY2BGR), use_det=False, use_rec=True)
        text, score = (result.txts[0], result.scores[0]) if result.txts else ("", 0)
        readings.append((tidy(_LOST_SPACE.sub(" ", text.translate(_WIDE_FORMS))), float(score)))
    return readings


def _is_struck(level: Any, box: _Box) -> bool:
    middle = _ink(box.cut_from(level))[box.height * 2 // 5 : box.height * 2 // 3]
    return box.right - box.left > 1.5 * box.height and bool((middle.mean(axis=1) > 0.97).any())
