import csv
import io
from dataclasses import replace
from pathlib import Path

from orders.intake import IntakeOptions, read_bytes
from orders.intake.drafts import Draft, Notice, Rejection

FILES = Path(__file__).parent / "files"
FORM = (FILES / "order.txt").read_text(encoding="utf-8")
TABLE = (FILES / "lines.csv").read_text(encoding="utf-8")
ROWS = list(csv.DictReader(io.StringIO(TABLE)))


class Result:
    """What a file gave, having checked what must hold of every file."""

    def __init__(self, name, content, **options):
        data = content.encode() if isinstance(content, str) else content
        items = list(read_bytes(name, data, IntakeOptions(**options)))
        self.drafts = [item for item in items if isinstance(item, Draft)]
        self.rejections = [item for item in items if isinstance(item, Rejection)]
        self.notices = " ".join(item.message for item in items if isinstance(item, Notice))
        assert items
        assert not any("internal error" in rejection.cause for rejection in self.rejections), self.rejections
        for draft in self.drafts:
            assert all(line.citation and line.citation in draft.source_text for line in draft.order.lines)
            assert b"\0" not in draft.source_text.encode()

    @property
    def orders(self):
        assert not self.rejections
        return [without_places(draft.order) for draft in self.drafts]

    @property
    def order(self):
        (order,) = self.orders
        return order

    @property
    def rejection(self):
        (rejection,) = self.rejections
        return rejection

    @property
    def numbers(self):
        return [draft.order.number for draft in self.drafts]


def form(content=FORM, **options):
    return Result("order.txt", content, **options)


def table(content=TABLE, **options):
    return Result("lines.csv", content, **options)


def edited(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def as_csv(rows, **dialect):
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0], lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def without_places(order):
    return replace(order, lines=tuple(replace(line, citation="", source_row=0) for line in order.lines))


def in_currency(order, currency):
    lines = tuple(replace(line, currency=currency) for line in order.lines)
    return replace(order, lines=lines, printed=replace(order.printed, currency=currency))
