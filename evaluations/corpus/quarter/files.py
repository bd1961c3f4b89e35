"""A quarter on disk: records/, orders/, the right results in truth.csv, and a README that says it is synthetic."""

import csv
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from evaluations.corpus.accounts import dollars
from evaluations.corpus.quarter import cpq, fixture, own_tables
from evaluations.corpus.quarter.own_tables import Tables
from evaluations.corpus.quarter.plan import QuarterPlan, Style
from evaluations.corpus.quarter.planting import PlantedDeal, generate_quarter
from evaluations.corpus.quarter.vendor import Contract

_README = """\
# A synthetic quarter

The vendor, its customers and every order here are invented. This wrote them, with their right results:

    coterm build_quarter FOLDER --style {0.style} --orders {0.orders} --seed {0.seed} \\
        --convention {0.convention} --rounding {0.rounding}
"""


def write_quarter(plan: QuarterPlan, folder: Path) -> None:
    """Holds one order in memory at a time."""
    contracts, deals = generate_quarter(plan)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.md").write_bytes(_README.format(plan).encode())
    if plan.style is not Style.FIXTURE:
        _write_tables(_tables(plan, contracts, deals), folder)
        return
    with (folder / "quarter.jsonl").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{json.dumps(each, ensure_ascii=False)}\n" for each in fixture.objects(plan, contracts, deals))


def _tables(plan: QuarterPlan, contracts: list[Contract], deals: Iterable[PlantedDeal]) -> Tables:
    exporter, lines = (cpq, "quote-lines") if plan.style.is_cpq else (own_tables, "lines")
    for name, row in (*exporter.records(plan, contracts), *own_tables.typed_records(plan, contracts)):
        yield f"records/{name}", row
    for deal in deals:
        yield from ((f"records/{name}", row) for name, row in own_tables.typed_exceptions(deal))
        yield from ((f"orders/{lines}", row) for row in exporter.order_rows(deal))
        result = {"should": deal.result, "amount_at_issue_total": dollars(deal.at_issue), "fault": deal.deal.fault}
        yield "truth", {"order": deal.number, "kind": deal.deal.kind} | result


def _write_tables(rows: Tables, folder: Path) -> None:
    writers: dict[str, csv.DictWriter[str]] = {}
    with ExitStack() as files:
        for name, row in rows:
            if name not in writers:
                (path := folder / f"{name}.csv").parent.mkdir(exist_ok=True)
                file = files.enter_context(path.open("w", encoding="utf-8", newline=""))
                writers[name] = csv.DictWriter(file, list(row), lineterminator="\n")
                writers[name].writeheader()
            writers[name].writerow(row)
