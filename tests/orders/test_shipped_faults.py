"""Faults that billing systems have shipped. The right amount passes, and the faulty one is out by the difference."""

import json
from decimal import Decimal
from io import StringIO
from typing import NamedTuple

import pytest
from django.core.management import call_command

pytestmark = pytest.mark.django_db

LINE = "sku,quantity,unit_price,service_start,coterm_end"


class Fault(NamedTuple):
    term: str
    months: int  # that a price buys
    prices: dict  # list, by SKU
    lines: list  # each with its right amount and the faulty one
    held: tuple = ()
    discount: int = 0
    columns: str = LINE
    tiers: tuple = ()


def monthly(term, price, line, right, faulty):
    return Fault(term, 1, {"A": price}, [(f"A,1,{price},{line}", right, faulty)])


FAULTS = {
    "the denominator is the remainder": Fault(
        "2024-04-01,2024-06-30", 3, {"A": "91"}, [("A,1,91.00,2024-05-20,2024-06-30", "42.00", "91.00")]
    ),
    "the denominator is another month's": monthly(
        "2025-01-01,2025-02-28", "868.00", "2025-02-26,2025-02-28", "93.00", "84.00"
    ),
    "one denominator for two months": monthly(
        "2015-01-01,2015-02-02", "868.00", "2015-01-25,2015-02-02", "258.00", "252.00"
    ),
    "the first day is lost": monthly("2024-01-01,2024-02-29", "290.00", "2024-02-01,2024-02-29", "290.00", "280.00"),
    "a month-end anchor drifts, from February": monthly(
        "2017-01-31,2017-05-30", "310.00", "2017-02-28,2017-05-30", "930.00", "960.00"
    ),
    "a month-end anchor drifts, from March": monthly(
        "2017-01-31,2017-05-30", "310.00", "2017-03-31,2017-05-30", "620.00", "590.00"
    ),
    "a month-end anchor drifts, from April": monthly(
        "2017-01-31,2017-05-30", "310.00", "2017-04-30,2017-05-30", "310.00", "289.33"
    ),
    "a discounted price is not whole cents": Fault(
        "2026-01-01,2026-12-31",
        12,
        {"A": "5.99"},
        [("A,100,4.79,2026-01-01,2026-12-31", "479.00", "479.20")],
        discount=20,
    ),
    "a credit rests on the last prorated charge": Fault(
        "2026-01-01,2026-12-31",
        12,
        {"A": "998"},
        [("A,-1,998.00,2026-07-01,2026-12-31", "-503.10", "-421.78")],
        held=("A,2026-03-01,2026-12-31,1,998.00",),
    ),
    "a swap on the term's first day": Fault(
        "2026-01-01,2026-12-31",
        12,
        {"A": "470.40", "B": "288"},
        [
            ("B,1,288.00,2026-01-01,2026-12-31", "288.00", "288.00"),
            ("A,-1,470.40,2026-01-01,2026-12-31", "-470.40", "-469.11"),
        ],
        held=("A,2026-01-01,2026-12-31,1,470.40",),
    ),
    "an upgrade is not prorated": Fault(
        "2026-03-01,2026-03-31",
        1,
        {"A": "26", "B": "80"},
        [("B,1,80.00,2026-03-30,2026-03-31", "5.16", "80.00"), ("A,-1,26.00,2026-03-30,2026-03-31", "-1.68", "-1.68")],
        held=("A,2026-03-01,2026-03-31,1,26.00",),
    ),
    "graduated tiers are priced flat": Fault(
        "2026-03-01,2026-03-31",
        1,
        {"A": "50", "B": "1"},
        [("A,4,30.00,2026-03-01,2026-03-31", "110.00", "100.00")],
        held=("B,2026-03-01,2026-03-31,1,1.00",),
        tiers=("1,40", "3,50"),
    ),
    "proration is folded into the unit price": Fault(
        "2026-03-01,2026-03-31",
        1,
        {"A": "29"},
        [("A,3,19.6451612903,2026-03-11,2026-03-31", "58.94", "58.95")],
        columns=LINE.replace("unit_price", "prorated_unit_price"),
    ),
}


def load(folder, fault, *other_terms):
    book = f"USD,{fault.months},{'Seats' if fault.tiers else ''}"
    tables = {
        "agreement,term_start,term_end": [f"MSA-1,{term}" for term in (fault.term, *other_terms)],
        "agreement,convention,rounding,reductions,discount_pct": [
            f"*,actual-days-by-period,line-half-up,credited,{fault.discount}"
        ],
        "price_book,sku,list_price,currency,price_period_months,tier_schedule": [
            f"List,{sku},{price},{book}" for sku, price in fault.prices.items()
        ],
        "agreement,sku,start,end,quantity,unit_price": [f"MSA-1,{holding}" for holding in fault.held],
        "tier_schedule,from_quantity,discount_pct,mode": [f"Seats,{tier},graduated" for tier in fault.tiers],
    }
    folder.mkdir()
    for number, (header, rows) in enumerate(tables.items()):
        if rows:
            (folder / f"{number}.csv").write_text("\n".join([header, *rows, ""]))
    call_command("load_records", str(folder), stdout=StringIO(), stderr=StringIO())


def check(path, *options):
    arguments, out = [str(path), "--dry-run", "--format=jsonl", "--reader=columns", *options], StringIO()
    call_command("check_orders", *arguments, stdout=out, stderr=StringIO())
    return json.loads(out.getvalue())


def checked(path, ordered_on, lines, *options, columns=LINE):
    rows = [f"AO-1,MSA-1,{ordered_on},{'' if ',-1,' in line else 'New product'},{line}" for line in lines]
    path.write_text("\n".join([f"order,agreement,order_date,type,{columns},extended", *rows, ""]))
    return check(path, *options)


def result(found):
    return found["recommendation"], found["held"], Decimal(found["amount_at_issue_total"])


@pytest.mark.parametrize("name", FAULTS)
def test_a_shipped_fault_is_found(tmp_path, name):
    fault = FAULTS[name]
    load(tmp_path / "records", fault)
    ordered_on = fault.lines[0][0].split(",")[3]
    right, faulty = (
        checked(tmp_path / "lines.csv", ordered_on, [f"{x[0]},{x[at]}" for x in fault.lines], columns=fault.columns)
        for at in (1, 2)
    )
    assert result(right) == ("PASS", False, 0), right
    assert result(faulty) == ("REPRICE", False, sum(Decimal(bad) - Decimal(good) for _, good, bad in fault.lines))


def test_a_time_zone_does_not_move_the_day(tmp_path):
    load(tmp_path / "records", Fault("2026-01-01,2026-12-31", 12, {"A": "365"}, []))
    for evening, options in (
        ("2026-09-30T18:00:00-07:00", ()),
        ("2026-10-01T01:00:00Z", ("--time-zone=America/Los_Angeles",)),
    ):
        found = checked(tmp_path / "lines.csv", "2026-09-30", [f"A,1,365.00,{evening},2026-12-31,92.00"], *options)
        assert (found["lines"][0]["effective_start"], *result(found)) == ("2026-09-30", "REPRICE", False, -1)


def test_a_backdated_change_keeps_its_own_term_after_a_renewal(tmp_path):
    load(tmp_path / "records", Fault("2025-01-01,2025-12-31", 12, {"A": "365"}, []), "2026-01-01,2026-12-31")
    lines = ["A,1,365.00,2025-11-10,2025-12-31,52.00"]
    assert result(checked(tmp_path / "lines.csv", "2025-11-10", lines)) == ("PASS", False, 0)
    assert result(checked(tmp_path / "lines.csv", "2026-01-12", lines)) == (None, True, 0)


@pytest.mark.parametrize(("amount", "recommendation", "gap"), [("275000.00", "PASS", 0), ("275000.04", "REPRICE", 4)])
def test_a_monthly_price_that_is_rounded_for_display_owes_the_yearly_one(tmp_path, amount, recommendation, gap):
    load(tmp_path / "records", Fault("2026-01-01,2026-12-31", 12, {"A": "275000"}, []))
    (tmp_path / "lines.csv").write_text(
        "Quote Number,Master Contract,Created Date,Product Code,Effective Quantity,Unprorated Net Price,"
        "Default Subscription Term,Effective Start Date,Effective End Date,Net Total,Type\n"
        f"Q-1,MSA-1,2026-01-01,A,1,22916.67,1,2026-01-01,2026-12-31,{amount},New product\n"
    )
    assert result(check(tmp_path / "lines.csv")) == (recommendation, False, Decimal(gap) / 100)
