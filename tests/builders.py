"""Engine facts for tests. By default: ten CORE seats that tie, for 104 of the 365 days of 2026."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

from orders.intake.drafts import Draft
from rulebook.engine.facts import Line, Order, Price, PrintedRecord, Schedule, Term

TERM = Term(date(2026, 1, 1), date(2026, 12, 31))
SCHEDULE = Schedule(
    (
        Price("CORE", Decimal("200.00"), Decimal("300.00"), "Core seat"),
        Price("VAULT", Decimal("50.00"), Decimal("80.05"), "Archive vault"),
    ),
    Decimal(10),
)
PRINTED = PrintedRecord(term=TERM, schedule=SCHEDULE, convention="actual-days")


def a_line(**changes):
    """Figures and dates may be given as text."""
    values = {
        "number": 1,
        "sku": "CORE",
        "coded_type": "Expansion",
        "quantity": "10",
        "unit_price": "200.00",
        "service_start": "2026-09-19",
        "coterm_end": "2026-12-31",
        "factor": "0.2849",
        "extended": "569.80",
    } | changes
    values.setdefault("citation", "  ".join(str(value) for value in values.values()))
    for name in ("quantity", "unit_price", "factor", "extended"):
        values[name] = None if values[name] is None else Decimal(values[name])
    for name in ("service_start", "coterm_end"):
        values[name] = date.fromisoformat(str(values[name]))
    return Line(**values)


def an_order(*lines, **changes):
    order = Order(
        number="AO-1",
        agreement="MSA-1",
        order_date=date(2026, 9, 5),
        customer="Harrow Freight",
        raised_by="R. Seller",
        lines=lines or (a_line(),),
        printed=PRINTED,
    )
    return replace(order, **changes)


def a_draft(*lines, **changes):
    order = an_order(*lines, **changes)
    return Draft(order, f"{order.number}.txt", "\n".join(line.citation for line in order.lines), "0" * 64)
