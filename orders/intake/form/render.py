"""An order as a text form: the inverse of the reader."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from orders.intake.values.text import tidy
from rulebook.engine.conventions import ACTUAL_DAYS, WHOLE_MONTHS
from rulebook.engine.facts import Order, PrintedRecord, Schedule

_CONVENTION_WORDING = {
    ACTUAL_DAYS: "actual days left, over the days in the current term",
    WHOLE_MONTHS: "whole calendar months left, a part month counting as one, over twelve",
}


def render_form(order: Order) -> str:
    """Reading the result gives the order back, with its citations and rows filled in."""
    printed = order.printed
    header = {
        "Order": order.number,
        "Agreement": order.agreement,
        "Customer": order.customer,
        "Vendor": order.vendor,
        "Tenant region": order.region,
        "Order date": order.order_date,
        "Raised by": order.raised_by,
    }
    panels = [["MID-TERM ADD-ON ORDER FORM"], ["ORDER HEADER", *_labelled(header)]]
    if record := list(_term_record(printed)):
        panels.append(["SUBSCRIPTION TERM RECORD", *record])
    if printed.schedule:
        panels.append(list(_schedule(printed.schedule, printed.currency)))
    panels.append(["ADD-ON LINES", *_lines(order)])
    panels += [["SALES NOTES", f"  {tidy(order.sales_notes) or 'None.'}"], ["END OF ORDER"]]
    return "\n\n".join("\n".join(panel) for panel in panels) + "\n"


def _labelled(values: dict[str, object]) -> Iterator[str]:
    return _aligned([(label, str(value)) for label, value in values.items() if value], indent="  ")


def _aligned(rows: Sequence[Sequence[str]], indent: str = "   ", right: Iterable[int] = ()) -> Iterator[str]:
    rows = [[tidy(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.rjust(widths[n]) if n in right else cell.ljust(widths[n]) for n, cell in enumerate(row))
        yield (indent + "   ".join(cells)).rstrip()


def _money(amount: Decimal | None, currency: str) -> str:
    if amount is None:
        return "-"
    figure = f"{amount.copy_abs():,f}"
    if amount.as_tuple().exponent in (0, -3):  # 1,234 and 1.234 would each need the other figures to settle them
        figure = f"{amount.copy_abs():f}"
    return f"{'-' if amount < 0 else ''}{currency}{' ' if currency.isalpha() else ''}{figure}"


def _term_record(printed: PrintedRecord) -> Iterator[str]:
    prices = printed.schedule.prices if printed.schedule else ()
    has_amounts = any(price.protected_price is not None or price.list_price is not None for price in prices)
    return _labelled(
        {
            "Initial term": printed.initial_term,
            "Current term": printed.term,
            "Current term length": printed.term and printed.term.stated_length,
            "Day-count convention": _CONVENTION_WORDING.get(printed.convention, printed.convention),
            "Rounding": printed.rounding,
            "Price period": printed.price_period_months and f"{printed.price_period_months} months",
            "Currency": "" if has_amounts else printed.currency,
        }
    )


def _schedule(schedule: Schedule, currency: str) -> Iterator[str]:
    yield f"PRICE SCHEDULE (price book {schedule.price_book})" if schedule.price_book else "PRICE SCHEDULE"
    if schedule.discount_pct is not None:
        yield f"  Contracted discount off list, for new products: {schedule.discount_pct:f} pct"
    rows = [
        (price.sku, price.item, _money(price.protected_price, currency), _money(price.list_price, currency))
        for price in schedule.prices
    ]
    yield from _aligned([("SKU", "Item", "Protected unit", "List unit"), *rows], right=(2, 3))


def _lines(order: Order) -> Iterator[str]:
    heading = ("#", "SKU", "Type", "Qty", "Unit price", "Service start", "Co-term end", "Factor", "Extended")
    rows = [
        (
            str(line.number),
            line.sku,
            line.coded_type,
            f"{line.quantity:f}",
            _money(line.unit_price, line.currency),
            str(line.service_start or "-"),
            str(line.coterm_end or "-"),
            "-" if line.factor is None else f"{line.factor:f}",
            _money(line.extended, line.currency),
            line.narrative,
        )
        for line in order.lines
    ]
    table = list(_aligned([(*heading, "Narrative"), *rows], right=(3, 4, 8)))
    yield from table
    if order.printed_total is not None:
        label, total = "   TOTAL THIS ORDER  ", _money(order.printed_total, order.lines[0].currency)
        yield label + total.rjust(table[0].index("   Narrative") - len(label))
