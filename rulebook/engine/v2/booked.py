"""Holdings that read just as well as the contract's own or as what this order made of it, once contracted."""

from dataclasses import replace
from datetime import date

from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Entitlement, Line, Order, Term


def is_at_its_price(holding: Entitlement, line: Line) -> bool | None:
    """None if the two give their prices in different ways."""
    if holding.net_price is not None and line.prorated_unit_price is not None:
        return holding.net_price == line.prorated_unit_price
    periods = {holding.price_period_months, line.price_period_months} - {None}
    if holding.unit_price is not None and line.unit_price is not None and len(periods) < 2:
        return holding.unit_price == line.unit_price
    return None


def before_booking(order: Order, holdings: tuple[Entitlement, ...], term: Term) -> tuple[Entitlement, ...]:
    """The holdings as they were before the order, if it has been contracted."""
    first_days: dict[str, date] = {}
    for line in order.lines:
        sku = line.sku.casefold()
        first_days[sku] = min(first_days.get(sku, date.max), line.service_start or date.max)
    for line in order.lines:
        if line.service_start and line.service_start == first_days[line.sku.casefold()]:
            holdings = _undone(line, line.service_start, holdings, term)
    return holdings


def _undone(line: Line, start: date, holdings: tuple[Entitlement, ...], term: Term) -> tuple[Entitlement, ...]:
    of_sku = [each for each in holdings if each.sku.casefold() == line.sku.casefold()]
    begun = [each for each in of_sku if each.start == start]
    alike = [each for each in begun if each.quantity and is_at_its_price(each, line) is not False]
    if start == term.start:  # beside the first sale's holdings, unless the line counts them all as held before it
        is_counted = line.prior_quantity == sum(each.quantity or 0 for each in of_sku if each.covers(start))
        twin = next((each for each in alike if each.quantity == line.quantity > 0 and not is_counted), None)
        return tuple(each for each in holdings if each is not twin)
    for ended in (each for each in of_sku if each.quantity and each.end == start - ONE_DAY):
        total = (ended.quantity or 0) + line.quantity
        successor = next((each for each in alike if each.quantity == total and each.change is None), None)
        if successor or (total == 0 and all((each.quantity or 0) < 0 for each in begun)):
            end = successor.end if successor else term.end
            continued = replace(ended, end=end, priced_to=ended.priced_to or ended.end)
            return tuple(continued if each is ended else each for each in holdings if each is not successor)
    return holdings
