import csv
import json
from contextlib import suppress
from io import StringIO
from typing import NamedTuple

from django.core.management import CommandError, call_command

from orders.intake import render_form
from tests.builders import a_line, an_order

TWENTY = a_line(quantity="20", extended="1139.60")
OVERPRICED = a_line(unit_price="210.00", extended="598.29")
_LINE_COLUMNS = ("sku", "quantity", "unit_price", "service_start", "coterm_end", "factor", "extended", "narrative")
_RECORD = {"term_start": "2026-01-01", "term_end": "2026-12-31", "convention": "actual-days", "protected_price": "200"}


class Output(NamedTuple):
    out: str
    err: str
    ok: bool

    @property
    def orders(self):
        return [json.loads(row) for row in self.out.splitlines()]

    @property
    def results(self):
        return [(each["order"], each["recommendation"]) for each in self.orders]

    @property
    def notes(self):
        return {note["code"]: note["message"] for each in self.orders for note in each["notes"]}


def check(*arguments, format="jsonl"):
    out, err, ok = StringIO(), StringIO(), False
    with suppress(CommandError):
        call_command("check_orders", *map(str, arguments), reader="phrase", format=format, stdout=out, stderr=err)
        ok = True
    return Output(out.getvalue(), err.getvalue(), ok)


def write_form(path, *lines, **changes):
    path.write_text(render_form(an_order(*lines, **changes)))
    return path


def write_export(path, *lines, **changes):
    order = an_order(*lines, **changes)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["order", "agreement", "order_date", "type", *_LINE_COLUMNS, *_RECORD])
        for line in order.lines:
            cells = (getattr(line, name) for name in _LINE_COLUMNS)
            rows.writerow([order.number, order.agreement, order.order_date, line.coded_type, *cells, *_RECORD.values()])
    return path
