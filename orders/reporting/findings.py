"""Findings as JSON lines, CSV or a table. The same findings always give the same bytes."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from orders.support.plain_text import csv_cell, one_line
from rulebook.engine.causes import CauseTally
from rulebook.engine.findings import LineFinding, OrderFinding
from rulebook.engine.money import decimal_text, display_amount
from rulebook.engine.notes import NOT_CLEAN, Note

_TO_READ = NOT_CLEAN | {"source-differs-after-review", "records-differ-after-review"}


def _notes(notes: Iterable[Note]) -> list[dict[str, str]]:
    return [{"code": note.code, "message": note.message} for note in notes]


def line_object(found: LineFinding, currency: str) -> dict[str, Any]:
    return {
        "line": found.line.number,
        "addon_kind": found.kind,
        "effective_start": found.effective_start and found.effective_start.isoformat(),
        "verdict": found.verdict,
        "term": found.term,
        "amount_at_issue": None if found.at_issue is None else decimal_text(found.at_issue, currency),
        "citation": found.citation,
        "held": found.held,
        "notes": _notes(found.notes),
        "sku": found.line.sku,
        "kind_source": found.kind_source,
        "start_source": found.start_source,
    }


def order_object(finding: OrderFinding) -> dict[str, Any]:
    return {
        "order": finding.number,
        "recommendation": finding.recommendation,
        "held": finding.held,
        "dispute_lines": finding.dispute_lines,
        "amount_at_issue_total": decimal_text(finding.at_issue, finding.currency),
        "currency": finding.currency,
        "notes": _notes(finding.notes),
        "lines": [line_object(line, finding.currency) for line in finding.lines],
    }


def needs_an_eye(finding: OrderFinding) -> bool:
    """Whether a note keeps a PASS from being clean."""
    return any(note.code in _TO_READ for note in chain(finding.notes, *(line.notes for line in finding.lines)))


class Summary:
    """Counts and totals, with each currency apart."""

    def __init__(self) -> None:
        self.results: Counter[str] = Counter()
        self.lines = self.held = self.not_clean = 0
        self.totals: dict[str, Counter[str]] = defaultdict(Counter)
        self.causes = CauseTally()

    def add(self, finding: OrderFinding, times: int = 1) -> None:
        """With `times` as -1, it takes back a finding that was added."""
        result = finding.recommendation
        self.results[result or ""] += times
        self.lines += times * len(finding.lines)
        self.held += times * finding.held
        self.not_clean += times * (result == "PASS" and needs_an_eye(finding))
        if result == "REPRICE":
            if times > 0:
                self.causes.add(line.notes for line in finding.lines if line.fails)
            self.totals[finding.currency].update(
                {
                    "overcharged": times * finding.overcharged,
                    "undercharged": times * finding.undercharged,
                    "in full": times * finding.in_full,
                    "net": times * finding.at_issue,
                }
            )

    def sentences(self) -> Iterator[str]:
        held_reprice = self.held - self.results[""]
        yield (
            f"Orders: {self.results.total()} ({self.lines} lines). PASS: {self.results['PASS']}. "
            f"REPRICE: {self.results['REPRICE']}. Held for a person: {self.held}"
            + (f" ({held_reprice} also REPRICE)." if held_reprice else ".")
        )
        if self.not_clean:
            yield f"PASS but not clean: {self.not_clean}. Each has a note that a person should read."
        for currency, totals in sorted(self.totals.items()):
            yield "At issue: " + "; ".join(f"{name} {display_amount(v, currency)}" for name, v in totals.items()) + "."
        if cause := self.causes.common_cause():
            yield str(cause)


class Report:
    def __init__(self, out: IO[str]) -> None:
        self.out = out

    def add(self, finding: OrderFinding) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self.out.flush()


class JsonLinesReport(Report):
    def add(self, finding: OrderFinding) -> None:
        self.out.write(json.dumps(order_object(finding)) + "\n")


class CsvReport(Report):
    ORDER_COLUMNS = ("order", "recommendation", "order_held", "amount_at_issue_total", "currency", "order_notes")
    LINE_COLUMNS = (
        *("line", "sku", "addon_kind", "effective_start", "verdict", "term", "amount_at_issue"),
        *("held", "citation", "notes"),
    )

    def __init__(self, out: IO[str]) -> None:
        super().__init__(out)
        self.writer = csv.writer(out, lineterminator="\n")
        self.writer.writerow(self.ORDER_COLUMNS + self.LINE_COLUMNS)

    def add(self, finding: OrderFinding) -> None:
        order = order_object(finding)
        for line in order["lines"]:
            cells = [order[name.removeprefix("order_")] for name in self.ORDER_COLUMNS]
            self.writer.writerow(self._cell(value) for value in cells + [line[name] for name in self.LINE_COLUMNS])

    @staticmethod
    def _cell(value: Any) -> str:
        if isinstance(value, list):
            value = " ".join(note["message"] for note in value)
        return json.dumps(value) if isinstance(value, bool) else csv_cell(value)


class TableReport(Report):
    """A row for each order, and under it the lines that need attention."""

    ROWS_AT_A_TIME = 500  # so that a large import prints as it goes, in flat memory
    STYLES = {"PASS": "green", "REPRICE": "bold red"}

    def __init__(self, out: IO[str]) -> None:
        super().__init__(out)
        self.console = Console(file=out, width=None if out.isatty() else 140)
        self.rows: list[tuple[Text, ...]] = []

    def add(self, finding: OrderFinding) -> None:
        result = Text(finding.recommendation or "", self.STYLES.get(finding.recommendation or "", ""))
        if finding.held:
            result.append(", held" if result else "held", "yellow")
        elif finding.recommendation == "PASS" and needs_an_eye(finding):
            result.append(", not clean", "yellow")
        total = finding.at_issue if finding.dispute_lines else None
        notes = [each for each in finding.notes if each.holds or each.code in _TO_READ]
        self._row(finding.number, "", result, total, finding.currency, notes)
        for found in finding.lines:
            if found.held or found.fails or found.notes:
                verdict = Text(found.verdict) if found.verdict else Text("held", "yellow")
                self._row(
                    "", f"{found.line.number} {found.line.sku}", verdict, found.at_issue, finding.currency, found.notes
                )
        if len(self.rows) >= self.ROWS_AT_A_TIME:
            self.finish()

    def _row(
        self, order: str, line: str, result: Text, amount: int | None, currency: str, notes: Iterable[Note]
    ) -> None:
        gap = "" if amount is None else display_amount(amount, currency)
        why = one_line(" ".join(note.message for note in notes))
        self.rows.append((Text(one_line(order), "bold"), Text(one_line(line)), result, Text(gap), Text(why, "dim")))

    def finish(self) -> None:
        if self.rows:
            table = Table(box=None, pad_edge=False)
            narrow = self.console.width < 110
            table.add_column("Order", overflow="fold", no_wrap=max(len(row[0]) for row in self.rows) < 20)
            table.add_column("Line", overflow="fold")
            table.add_column("Result", overflow="fold", no_wrap=not narrow)
            table.add_column("At issue", justify="right", no_wrap=True)
            table.add_column("Why", overflow="fold")
            for row in self.rows:
                table.add_row(*row)
            self.console.print(table)
            self.rows = []
        super().finish()


REPORTS: dict[str, type[Report]] = {"table": TableReport, "jsonl": JsonLinesReport, "csv": CsvReport}
