"""Reading a vendor's form, beside the bare extraction of its words. The form is an invented one of two pages."""

import io
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import pdfplumber

from cotermsite.benchmark.steps import Figures, seconds_of
from orders.intake import read_bytes
from orders.intake.drafts import Draft

READINGS = 15
_FORM = Path(__file__).with_name("two_page_form.pdf")


def read_form() -> Figures:
    data = _FORM.read_bytes()
    (draft,) = read_bytes(_FORM.name, data)
    is_proved = isinstance(draft, Draft) and not any(line.unsure for line in draft.order.lines)
    return {"seconds": _median(lambda: list(read_bytes(_FORM.name, data))), "is_proved": is_proved}


def extract_words() -> Figures:
    data = _FORM.read_bytes()

    def extract() -> object:
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            return [page.extract_words() for page in pdf.pages]

    return {"seconds": _median(extract)}


def _median(work: Callable[[], object]) -> float:
    times = []
    for _ in range(READINGS):
        _forget_earlier_readings()
        times.append(seconds_of(work))
    return statistics.median(times)


def _forget_earlier_readings() -> None:
    """The same form again would be answered from intake's caches, as a new one would not."""
    for name, module in list(sys.modules.items()):
        for each in vars(module).values() if name.startswith("orders.intake") else ():
            if hasattr(each, "cache_clear"):
                each.cache_clear()
