"""A line's dates against its term, drawn to one scale."""

from datetime import date

from django.utils.safestring import SafeString

from orders.reporting.charts import DateRow, Stretch, span_chart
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
    drawn = [DateRow(label, text, [Stretch(begins, ends, tone)]) for label, text, begins, ends, tone in rows]
    return span_chart(f"Dates of line {line.number}", drawn)
