import csv
import re
from datetime import date
from decimal import Decimal

import pytest

from rulebook.engine.facts import Price, PrintedRecord, Schedule, Term
from rulebook.engine.judge import judge_order
from tests.orders.intake.helpers import ROWS, TABLE, Result, as_csv, edited, in_currency, table

HEADER, FIRST, SECOND, THIRD = TABLE.splitlines()
MONEY = ("unit_price", "extended", "protected_price", "list_price")
DATES = ("order_date", "service_start", "coterm_end", "term_start", "term_end")


def rewritten(fields, write, **dialect):
    return as_csv([row | {field: write(row[field]) for field in fields} for row in ROWS], **dialect)


def only(*fields):
    return [{field: row[field] for field in fields} for row in ROWS]


def with_cell(index, **cells):
    blanks = dict.fromkeys(cells, "")
    return as_csv([blanks | row | (cells if place == index else {}) for place, row in enumerate(ROWS)])


def test_rows_become_orders_with_their_printed_record():
    first, second = table().drafts
    assert first.source_text == f"{HEADER}\n{FIRST}\n{SECOND}\n"
    assert [(line.citation, line.source_row) for line in first.order.lines] == [(FIRST, 2), (SECOND, 3)]
    assert first.order.lines[1].narrative == 'Their first archive, "as agreed"'
    assert second.order.printed == PrintedRecord(
        term=Term(date(2026, 4, 1), date(2027, 3, 31)),
        schedule=Schedule((Price("CORE", Decimal(1260), Decimal(1500)),), Decimal("7.5")),
        convention="whole-months",
    )
    assert [[line.at_issue for line in judge_order(order).lines] for order in table().orders] == [[0, 0], [27999]]


def european(text, thousands):
    return f"{Decimal(text):,}".translate(str.maketrans({",": thousands, ".": ","}))


FIGURES = (*MONEY, "factor", "discount_pct", "quantity")
SPELLINGS = ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%Y", "%A, %B %d, %Y", "%Y%m%d", "%F 00:00:00")
SAME_TABLE = {
    **{name: TABLE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    **{repr(mark): as_csv(ROWS, delimiter=mark) for mark in ";\t|"},
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "no last newline": TABLE.rstrip(),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "header as words": TABLE.replace(HEADER, HEADER.title().replace("_", "\xa0").replace(",", " , ")),
    "aliases": edited(
        TABLE, "order,agreement", "Order No.,Contract #", "quantity", "Qty", "discount_pct", "Discount (%)"
    ),
    "reversed": as_csv(only(*reversed(ROWS[0]))),
    "scattered": "\n".join([HEADER, SECOND, THIRD, FIRST, ""]),
    "title and footer": f"Q3; all, net\nAs of 3/4/2026\n\n{TABLE}\n,,,\nTotal,,,,,,,1212\nBy Al, 1/2/26\n",
    "subtotals": edited(TABLE, THIRD, f"HF-31,Subtotal{',' * 11}25203.69\n{THIRD}\n{',' * 7}1212{',' * 5}26953.59"),
    "header again": edited(TABLE, THIRD, f"Page 2\n{HEADER}\n{THIRD}"),
    "blank first column": re.sub("(?m)^(?=.)", ",", TABLE),
    "rows end in a separator": TABLE.replace("\n", ",\n").replace(",\n", "\n", 1),
    "thousands": rewritten(FIGURES, lambda text: f"{Decimal(text):,}"),
    "decimal commas": rewritten(FIGURES, lambda text: european(text, "."), delimiter=";"),
    "spaced thousands": rewritten(FIGURES, lambda text: european(text, "\u202f")),
    "only money has commas": rewritten(MONEY, lambda text: european(text, ""), delimiter=";"),
    "floats written out": rewritten(MONEY, lambda text: f"{float(text):.17g}"),
    "percent signs": rewritten(["discount_pct"], lambda text: f"{text} %"),
    "term on one row": as_csv([ROWS[0], ROWS[1] | {"term_start": "", "term_end": "", "convention": ""}, ROWS[2]]),
    "day numbers": rewritten(DATES, lambda text: (date.fromisoformat(text) - date(1899, 12, 30)).days),
    **{each: rewritten(DATES, lambda text, each=each: date.fromisoformat(text).strftime(each)) for each in SPELLINGS},
}


@pytest.mark.parametrize("saved", SAME_TABLE)
def test_however_it_is_saved_it_gives_the_same_orders(saved):
    assert table(SAME_TABLE[saved]).orders == table().orders


def test_a_table_saved_as_unicode_text():
    assert Result("lines.txt", as_csv(ROWS, delimiter="\t").encode("utf-16")).orders == table().orders


@pytest.mark.parametrize(("shape", "currency"), [("${}", "$"), ("USD {}", "USD"), ("{} €", "EUR"), ("£ {}", "GBP")])
def test_currency_signs_and_codes(shape, currency):
    assert table(rewritten(MONEY, shape.format)).orders == [in_currency(order, currency) for order in table().orders]


def test_skipped_rows_and_unread_columns_are_reported():
    assert "skipped 4 title, total or footer rows (rows 1, 2, 10, 11)" in table(SAME_TABLE["title and footer"]).notices
    assert 'columns not read: "narative"' in table(edited(TABLE, "narrative", "narative")).notices


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (edited(SECOND, "72.04", "n/a"), 'unit_price "n/a" is not a number'),
        (edited(SECOND, "72.04", "NaN"), "is not a number"),
        (edited(SECOND, "72.04", "1e99"), "too large"),
        (edited(SECOND, "72.04", '"72,04"'), "decimal comma"),
        (edited(SECOND, "21784.89", ""), "extended is blank"),
        (edited(SECOND, "21784.89", "21,784.89"), "21 cells where the header has 20"),
        (edited(SECOND, "2026-10-01", "2026-13-01"), "is not a date"),
        (edited(SECOND, "2026-01-01", "2027-01-01"), "before it starts"),
        (edited(SECOND, "2026-01-01", ""), "term_start is blank"),
        (edited(SECOND, "VAULT-5", ""), "sku is blank"),
        (edited(SECOND, "HF-31", ""), "the row has no order"),
        (edited(SECOND, 'agreed"""', "agreed"), "never closed"),
        (edited(SECOND, "Their", "The\0ir"), "NUL"),
        (edited(SECOND, "80.05,10", "80.05,101"), "from 0 to 100"),
        (SECOND[: SECOND.index(',"Their')], "13 cells where the header has 20"),
        (edited(SECOND, "HF-31", "HF,31"), "21 cells where the header has 20"),
        ("HF-31,MSA-HF", "2 cells where the header has 20"),
        ("lost in the post", "lost in the post"),
    ],
)
def test_a_bad_row_rejects_its_own_order_and_no_other(second, cause):
    result = table(edited(TABLE, SECOND, second))
    assert (result.numbers, result.rejection.order, result.rejection.row) == (["OC-7"], "HF-31", 3)
    assert cause in result.rejection.cause


def test_a_shifted_row_spoils_its_order_wherever_the_order_column_is():
    result = table(edited(SAME_TABLE["reversed"], "More seats", "More, seats"))
    assert (result.numbers, result.rejection.order) == (["OC-7"], "HF-31")


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    text = "\n".join([HEADER, edited(FIRST, "More", '"More'), edited(THIRD, "1749.90,", '1749.90,a 12"'), ""])
    result = table(text)
    assert (result.rejection.order, result.rejection.row, result.numbers) == ("HF-31", 2, ["OC-7"])


def test_a_last_row_cut_short_is_never_dropped_or_passed():
    for length in range(TABLE.index(THIRD) + 1, TABLE.rindex(",")):
        result = table(TABLE[:length])
        assert result.rejections and "OC-7" not in result.numbers, TABLE[:length]


def test_rows_are_counted_as_an_editor_counts():
    result = table("Title\n\n" + edited(TABLE, "More seats", '"More\nseats"', "1749.90", "?"))
    assert (result.rejection.row, result.drafts[0].order.lines[0].narrative) == (7, "More seats")


@pytest.mark.parametrize(
    "cells", [{"term_end": "2027-01-31"}, {"agreement": "MSA-2"}, {"convention": "whole-months"}, {"discount_pct": "9"}]
)
def test_rows_that_disagree_hold_the_order(cells):
    order = table(with_cell(1, **cells)).orders[0]
    assert order.disagreements == tuple(cells)
    assert judge_order(order).held


def test_only_the_required_columns_are_needed():
    required = ("order", "agreement", "order_date", "sku", "type", "quantity", "unit_price", *DATES[1:3], "extended")
    order = table(as_csv(only(*required)), convention="actual-days").orders[0]
    assert (order.printed, [(line.number, line.factor) for line in order.lines]) == (
        PrintedRecord(),
        [(1, None), (2, None)],
    )


def test_a_missing_column_lists_what_was_found_and_the_nearest():
    rejection = table("Title\n" + edited(TABLE, "unit_price", "Unit prize")).rejection
    assert rejection.row == 2
    assert 'no column for unit_price. The nearest to unit_price is "Unit prize". Found: "order", ' in rejection.cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (edited(TABLE, "customer", "Quantity"), "could each be quantity"),
        (HEADER, "a header but no lines"),
        ("a,b\n1,2\n", "no header row"),
        (" \n\n", "empty"),
        (TABLE + SAME_TABLE["reversed"], "a second header"),
        (TABLE + "x" * 100_001, "longer than 100,000"),
    ],
    ids=range(6),
)
def test_a_table_that_cannot_be_read(text, cause):
    result = table(text)
    assert cause in result.rejection.cause and not result.drafts


def test_ambiguous_dates_are_refused_with_the_option_that_settles_them():
    text = rewritten(DATES, lambda _: "03/04/2026")
    assert "2026-04-03 (--date-order dmy) or 2026-03-04 (--date-order mdy)" in table(text).rejection.cause
    assert table(text, date_order="mdy").orders[0].order_date == date(2026, 3, 4)


def test_dates_in_both_orders_are_refused():
    text = edited(SAME_TABLE["%d/%m/%Y"], "21/09/2026", "09/21/2026")
    assert "different orders" in table(text).rejection.cause
    assert table(text, date_order="dmy").numbers == ["HF-31"]


def test_two_digit_years_that_may_come_first_are_refused():
    text = rewritten(DATES, lambda text: text[2:])
    assert "--date-order ymd" in table(text).rejection.cause
    assert table(text, date_order="ymd").orders == table().orders


def test_an_ambiguous_figure_is_refused_with_the_option_that_settles_it():
    text = as_csv([ROWS[0] | dict.fromkeys(FIGURES, "1") | {"unit_price": "1.200"}])
    assert "1.200 (--decimal-mark point) or 1200 (--decimal-mark comma)" in table(text).rejection.cause
    assert table(text, decimal_mark=",").order.lines[0].unit_price == 1200


@pytest.mark.parametrize(
    ("written", "zone"),
    [
        ("2026-09-30T18:00:00-07:00", ""),
        ("9/30/2026 6:00 PM", ""),
        ("2026-09-30T00:00:00Z", ""),
        ("2026-10-01T01:00:00.000+0000", "America/Los_Angeles"),
    ],
)
def test_the_evening_of_30_september_in_los_angeles_is_30_september(written, zone):
    line = table(with_cell(0, service_start=written), time_zone=zone).orders[0].lines[0]
    assert line.service_start == date(2026, 9, 30)


def test_a_utc_time_needs_a_time_zone():
    assert "--time-zone" in table(with_cell(0, service_start="2026-10-01T01:00:00Z")).rejection.cause
