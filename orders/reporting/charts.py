"""Charts drawn on the server as SVG. Widths are percentages, so text keeps its size on any screen."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

BAR_PITCH = 34
COLUMN_HEIGHT = 120
LABEL_LENGTH = 36
SPAN_LABEL_LENGTH = 28
MOST_COLUMN_LABELS = 6


class Bar(NamedTuple):
    label: str
    value: float
    text: str = ""  # shown instead of the value
    tone: str = "info"  # good, bad, warn, info or muted
    url: str = ""
    flagged: float = 0  # the part of a column that is drawn as bad

    @property
    def shown(self) -> str:
        return self.text or f"{self.value:,}"


class Stretch(NamedTuple):
    first: date
    last: date | None
    tone: str = "info"
    title: str = ""
    url: str = ""


class DateRow(NamedTuple):
    label: str
    text: str
    stretches: Sequence[Stretch]


def bar_chart(title: str, bars: Sequence[Bar], *, maximum: float = 0) -> SafeString:
    """One labelled row for each bar. A full row is `maximum`, or else the largest value."""
    full = maximum or max((bar.value for bar in bars), default=0) or 1
    rows = [
        format_html(
            '<svg y="{}" overflow="visible"><title>{}: {}</title><text y="12">{}</text>'
            '<text x="100%" y="12" text-anchor="end">{}</text>'
            '<rect class="track" y="18" width="100%" height="7" rx="3"/>'
            '<rect class="mark {}" y="18" width="{}" height="7" rx="3"/></svg>',
            index * BAR_PITCH,
            bar.label,
            bar.shown,
            Truncator(bar.label).chars(LABEL_LENGTH),
            bar.shown,
            bar.tone,
            percent(bar.value, full),
        )
        for index, bar in enumerate(bars)
    ]
    return chart(title, len(bars) * BAR_PITCH, [_linked(row, bar) for row, bar in zip(rows, bars, strict=True)])


def column_chart(title: str, bars: Sequence[Bar], *, maximum: float = 0) -> SafeString:
    """Values over time, left to right. Labels are thinned to fit."""
    full = maximum or max((bar.value for bar in bars), default=0) or 1
    base, every = COLUMN_HEIGHT + 16, -(-len(bars) // MOST_COLUMN_LABELS)
    columns = []
    for index, bar in enumerate(bars):
        height = max(1, round(COLUMN_HEIGHT * min(bar.value, full) / full))
        flagged = round(COLUMN_HEIGHT * min(bar.flagged, full) / full)
        left, middle, width = (percent(part, len(bars)) for part in (index + 0.15, index + 0.5, 0.7))
        flag = format_html(
            '<rect class="mark bad" x="{}" y="{}" width="{}" height="{}"/>', left, base - flagged, width, flagged
        )
        column = format_html(
            '<g><title>{}: {}</title><rect class="mark {}" x="{}" y="{}" width="{}" height="{}" rx="2"/>{}'
            '<text class="axis" x="{}" y="{}" text-anchor="middle">{}</text>'
            '<text class="axis" x="{}" y="{}" text-anchor="middle">{}</text></g>',
            *(bar.label, bar.shown, bar.tone),
            *(left, base - height, width, height, flag if flagged else ""),
            *(middle, base - height - 4, bar.shown),
            *(middle, base + 15, "" if (len(bars) - 1 - index) % every else bar.label),
        )
        columns.append(_linked(column, bar))
    return chart(title, base + 20, columns)


def span_chart(title: str, rows: Sequence[DateRow]) -> SafeString:
    """Rows of dates to one scale. A stretch with no end runs to the edge."""
    days = [day for row in rows for each in row.stretches for day in (each.first, each.last) if day]
    first, length = min(days), (max(days) - min(days)).days + 1
    parts = []
    for index, row in enumerate(rows):
        marks = []
        for each in row.stretches:
            begins, ends = (each.first - first).days, (each.last - first).days + 1 if each.last else length
            mark = format_html(
                '<g class="mark {0}"><title>{1}</title><rect x="{2}" y="19" width="{3}" height="4"/>'
                '<circle cx="{2}" cy="21" r="4"/></g>',
                *(each.tone, each.title or row.text, percent(begins, length), percent(ends - begins, length)),
            )
            marks.append(format_html('<a href="{}">{}</a>', each.url, mark) if each.url else mark)
        parts.append(
            format_html(
                '<svg y="{}" overflow="visible"><text class="axis" y="12">{}</text>'
                '<text x="100%" y="12" text-anchor="end">{}</text>'
                '<rect class="track" y="19" width="100%" height="4" rx="2"/>{}</svg>',
                *(index * BAR_PITCH, Truncator(row.label).chars(SPAN_LABEL_LENGTH), row.text, _joined(marks)),
            )
        )
    return chart(title, len(rows) * BAR_PITCH - 6, parts)


def chart(title: str, height: int, parts: Sequence[SafeString]) -> SafeString:
    return format_html(
        '<svg class="chart" role="group" aria-label="{}" height="{}">{}</svg>', title, height, _joined(parts)
    )


def _joined(parts: Sequence[SafeString]) -> SafeString:
    return format_html_join("", "{}", ([part] for part in parts))


def percent(part: float, whole: float) -> str:
    return f"{100 * min(max(part, 0), whole) / whole:.2f}%"


def _linked(drawing: SafeString, bar: Bar) -> SafeString:
    return format_html('<a href="{}">{}</a>', bar.url, drawing) if bar.url else drawing
