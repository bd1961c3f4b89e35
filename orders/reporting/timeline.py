"""A line's dates against its term, drawn to one scale."""

from datetime import date

from django.utils.html import format_html
from django.utils.safestring import SafeString

from orders.reporting.charts import BAR_PITCH, chart, percent
from rulebook.engine.durations import days_inclusive
from rulebook.engine.facts import Term
from rulebook.engine.findings import LineFinding
from rulebook.engine.rules import Verdict


def timeline(found: LineFinding, term: Term | None, order_date: date) -> SafeString:
    line, start = found.line, found.effective_start
    if start is None or line.service_start is None or line.coterm_end is None:
        return SafeString()
    ends_early = term is not None and line.coterm_end != term.end
    may_end_early = ends_early and not found.held and found.verdict is not Verdict.TERM_NOT_COTERMINOUS  # a ramp's row
    printed_tone = "bad" if ends_early and not may_end_early else "muted"
    inside = term is not None and term.start <= start < term.end
    rows = [("Term", str(term), term.start, term.end, "info")] if term else []
    rows += [
        ("Order date", str(order_date), order_date, order_date, "muted"),
        ("Printed", f"{line.service_start} to {line.coterm_end}", line.service_start, line.coterm_end, printed_tone),
        (
            "Effective start",
            str(start),
            start,
            line.coterm_end if may_end_early and start <= line.coterm_end else term.end if term and inside else start,
            "warn" if found.held else "good" if inside else "bad",
        ),
    ]
    days = [day for row in rows for day in row[2:4]]
    first, length = min(days), days_inclusive(min(days), max(days))
    parts = []
    for index, (label, text, begins, ends, tone) in enumerate(rows):
        at = percent((begins - first).days, length)
        parts.append(
            format_html(
                '<svg y="{}" overflow="visible"><text class="axis" y="12">{}</text>'
                '<text x="100%" y="12" text-anchor="end">{}</text>'
                '<rect class="track" y="19" width="100%" height="4" rx="2"/>'
                '<g class="mark {}"><rect x="{}" y="19" width="{}" height="4"/>'
                '<circle cx="{}" cy="21" r="4"/></g></svg>',
                *(index * BAR_PITCH, label, text, tone, at, percent(days_inclusive(begins, ends), length), at),
            )
        )
    return chart(f"Dates of line {line.number}", len(rows) * BAR_PITCH - 6, parts)
