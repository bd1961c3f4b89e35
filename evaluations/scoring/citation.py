"""Whether a quotation is in the order at all, and whether it is a row that the verdict rests on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from rulebook.engine.facts import Line
from rulebook.engine.rules import Verdict

# Beside the line's own row, the rows of the form's other panels that establish each verdict.
_PANEL_ROWS = {
    Verdict.TERM_NOT_COTERMINOUS: r"current term(?! length)|co-?termination",
    Verdict.ADDON_OUTSIDE_TERM: r"current term(?! length)",
    Verdict.UNIT_PRICE_NOT_CONTRACTED: r"contracted discount|{sku}(?=\s)",
    Verdict.PRORATION_MISCOMPUTED: r"day[- ]count convention|current term",
}


@dataclass(frozen=True, slots=True)
class CitationBar:
    coverage: Decimal = Decimal("0.60")  # the least share of the row that is quoted
    precision: Decimal = Decimal("0.30")  # the least share of the quotation that is the row


def _collapsed(text: str) -> str:
    return " ".join(text.split())


class Document:
    """An order's source text, with white space collapsed. Nothing else is forgiven."""

    def __init__(self, source_text: str) -> None:
        self._rows = [_collapsed(row) for row in source_text.splitlines()]
        self._text = _collapsed(source_text)

    def holds(self, quote: str) -> bool:
        return any(self._spans(quote))

    def credits(self, quote: str, rows: Iterable[str], bar: CitationBar) -> bool:
        """Compared by position, so that words which two rows share earn nothing for the wrong one."""
        for row in (span for each in rows for span in self._spans(each)):
            for quoted in self._spans(quote):
                shared = min(row.stop, quoted.stop) - max(row.start, quoted.start)
                if shared > 0 and shared >= bar.coverage * len(row) and shared >= bar.precision * len(quoted):
                    return True
        return False

    def admitted_rows(self, line: Line, verdict: Verdict) -> list[str]:
        if verdict not in _PANEL_ROWS:
            return [line.citation]
        opening = re.compile(_PANEL_ROWS[verdict].format(sku=re.escape(line.sku)), re.IGNORECASE)
        return [line.citation, *filter(opening.match, self._rows)]

    def _spans(self, quote: str) -> Iterator[range]:
        wanted = _collapsed(quote)
        at = self._text.find(wanted) if wanted else -1
        while at >= 0:
            yield range(at, at + len(wanted))
            at = self._text.find(wanted, at + 1)
