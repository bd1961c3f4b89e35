"""The results as a page: each figure with the list of orders behind it, and the charts."""

from datetime import date
from typing import NamedTuple

from django.utils.safestring import SafeString

from orders.models import FINDINGS, STANDING_FINDINGS, Disposition
from orders.reporting.charts import Bar, bar_chart, column_chart
from orders.reporting.overview import SELLERS_SHOWN, list_url
from orders.reporting.results import NOT_STATED, Results, Row, Selection, Sellers
from orders.state.dispositions import ON_PRINTED_RECORD
from rulebook.engine.money import display_amount

MONTHS_SHOWN = 12
_TONES: dict[str, str] = {
    Disposition.AWAITING: "warn",
    Disposition.CONFIRMED: "bad",
    Disposition.DISMISSED: "muted",
    Disposition.PUT_RIGHT: "good",
}


class Linked(NamedTuple):
    row: Row
    url: str
    tone: str


class Report:
    def __init__(self, results: Results, selection: Selection) -> None:
        self.results, self.selection = results, selection

    def _linked(self, row: Row) -> Linked:
        query = self.selection.query | ({"currency": row.currency} if row.currency else {})
        return Linked(row, list_url(**query, found=row.heading or "any"), _TONES.get(row.heading, "info"))

    @property
    def orders_url(self) -> str:
        return list_url(**self.selection.query)

    @property
    def figures(self) -> list[Linked]:
        return [self._linked(Row(heading, "", self.results.count(heading))) for heading in FINDINGS]

    @property
    def findings(self) -> dict[str, list[Linked]]:
        return {
            currency: [self._linked(row) for row in rows if row.orders]
            for currency, rows in self.results.findings.items()
        }

    @property
    def others(self) -> list[Linked]:
        return [*map(self._linked, self.results.others)]

    @property
    def on_printed_record(self) -> Linked:
        return self._linked(Row(ON_PRINTED_RECORD, "", self.results.on_printed_record))

    @property
    def money_charts(self) -> dict[str, SafeString]:
        return {
            currency: bar_chart(
                f"Gross amounts in {currency}",
                [Bar(row.label, row.gross, display_amount(row.gross, currency), tone, url) for row, url, tone in rows],
            )
            for currency, (*rows, _) in self.findings.items()
        }

    @property
    def by_seller(self) -> SafeString | None:
        sellers, query = Sellers(), self.selection.query
        counts = sellers.ranked(self.results.orders_by("seller", STANDING_FINDINGS).items())
        raised = sellers.ranked(self.results.orders_by("seller", Disposition.values).items())
        bars = [
            Bar(
                name or "Not stated",
                orders,
                f"{orders:,} of {raised[name]:,}",
                "bad",
                list_url(**query | {"seller": name or NOT_STATED, "found": "standing"}),
            )
            for name, orders in list(counts.items())[:SELLERS_SHOWN]
        ]
        return bar_chart("Findings that stand, by seller", bars) if bars else None

    @property
    def by_month(self) -> SafeString:
        standing = self.results.orders_by("month", STANDING_FINDINGS)
        bars = [
            Bar(f"{date.fromisoformat(f'{month}-01'):%b %y}", orders, flagged=standing[month])
            for month, orders in sorted(self.results.orders_by("month", Disposition.values).items())[-MONTHS_SHOWN:]
        ]
        return column_chart("Orders by month", bars)
