"""A quarter as `loaddata` objects, with a gold label for each line that has a verdict."""

import json
from collections.abc import Iterable, Iterator

from evaluations.corpus.accounts import FixtureObject, dollars
from evaluations.corpus.quarter import own_tables
from evaluations.corpus.quarter.own_tables import Row, Tables
from evaluations.corpus.quarter.plan import QuarterPlan
from evaluations.corpus.quarter.planting import PlantedDeal
from evaluations.corpus.quarter.vendor import Contract
from rulebook.engine.rules import Verdict

CORPUS = "quarter"
_MODELS = {
    "price_books": "pricebookentry",
    "tiers": "tier",
    "entitlements": "entitlement",
    "clauses": "clauses",
    "exceptions": "approvedexception",
    "subscriptions": "subscription",
}


def objects(plan: QuarterPlan, contracts: list[Contract], deals: Iterable[PlantedDeal]) -> Iterator[FixtureObject]:
    yield from _records(own_tables.records(plan, contracts))
    yield from _records(own_tables.typed_records(plan, contracts))
    for deal in deals:
        yield from _records(own_tables.typed_exceptions(deal))
        lines = [_written(own_tables.line_fields(*each)) for each in enumerate(deal.quote.lines, 1)]
        yield {"model": "orders.order", "fields": _written(own_tables.order_header(deal)) | {"lines": lines}}
        if not deal.quote.is_renewal:
            yield from _labels(deal, lines)


def _written(row: Row) -> Row:
    return {name: each if isinstance(each, int) else str(each) for name, each in row.items() if each not in (None, "")}


def _records(rows: Tables) -> Iterator[FixtureObject]:
    for table, row in rows:
        fields = _written(row)
        term = {end: fields.pop(f"term_{end}") for end in ("start", "end") if f"term_{end}" in fields}
        yield {"model": f"rulebook.{_MODELS[table]}", "fields": fields}
        if term:
            yield {"model": "rulebook.term", "fields": {"agreement": fields["agreement"]} | term}


def _labels(deal: PlantedDeal, rows: list[Row]) -> Iterator[FixtureObject]:
    for line, row in zip(deal.quote.lines, rows, strict=True):
        label = {
            "order": deal.number,
            "line": row["line"],
            "corpus": CORPUS,
            "addon_kind": line.kind,
            "effective_start": line.start,
            "verdict": line.verdict,
            "amount_at_issue": dollars(line.at_issue),
            "citation": "" if line.verdict is Verdict.TIES else json.dumps(row, ensure_ascii=False),
            "family": deal.deal.kind,
            "provenance": "planted",
        }
        yield {"model": "evaluations.goldlabel", "fields": _written(label)}
