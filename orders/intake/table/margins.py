"""What the sheet of lines shows beside its cells' values: its name, formats, drawings, comments, head and foot."""

from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.accounting.claims import period_given
from orders.intake.accounting.reasons import (
    DRAWN_OVER,
    SCALED,
)
from orders.intake.accounting.stamps import CALLED_OFF, names_the_called_off
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.aliases import AMOUNT, FIGURE, columns_holding
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.values.text import tidy


def _account_for_scales(remainder: Remainder) -> None:
    survey, places = remainder.survey, remainder.survey.header.places
    figures = set(map(places.get, columns_holding(AMOUNT, FIGURE)))
    for row, place, text in survey.table.scaled():
        if place in figures or remainder.columns.could_charge(place):
            if row <= survey.header.row.number or row in survey.not_lines:
                remainder.post(EVERY_ORDER, partial(Ledger.hold, text=text, why=SCALED))
            else:
                remainder.unseen.setdefault(row, (text, SCALED))


def account_for_margins(remainder: Remainder) -> None:
    survey, table = remainder.survey, remainder.survey.table
    if currencies := currencies_in(table.sheet, is_heading=True):
        remainder.post(EVERY_ORDER, partial(Ledger.currency, currency=currencies[0], text=f"Sheet {table.sheet}"))
    if names_the_called_off(table.sheet):
        remainder.post(EVERY_ORDER, partial(Ledger.hold, text=f"Sheet {table.sheet}", why=CALLED_OFF))
    if period_given(table.sheet):
        remainder.post(EVERY_ORDER, partial(Ledger.period, text=table.sheet))
    prices = [survey.header.places.get(field) for field in columns_holding(AMOUNT)]
    remainder.price_formats = {row: words for row, place, words in table.periods() if place in prices}
    _account_for_scales(remainder)
    _account_for_drawings(remainder)
    for row, text in table.margins():
        if survey.header.row.number < row <= survey.last_line and row not in survey.not_lines:
            remainder.spills[row].append(tidy(text))
            remainder.comments[row].append(tidy(text))
        else:
            remainder.post(remainder.order_named([text]), partial(Ledger.rows, texts=text.split("\n")))


def _account_for_drawings(remainder: Remainder) -> None:
    survey = remainder.survey
    for rows, first_place in survey.table.drawn_over():
        for row in range(max(rows.start, survey.header.row.number + 1), min(rows.stop, survey.last_line + 1)):
            if first_place <= max(survey.header.places.values()):
                remainder.unseen.setdefault(row, (f"Row {row}", DRAWN_OVER))
