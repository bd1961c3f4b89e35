from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.intake import render_form
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import Line, Order, Price, PrintedRecord, Schedule, Term
from rulebook.engine.judge import judge_order
from rulebook.engine.money import ROUNDINGS
from tests.builders import an_order
from tests.orders.intake.helpers import FILES, FORM, TABLE, Result, form
from tests.orders.intake.test_workbook import workbook

WORDS = "seats 12 2026-09-19 $5.00 TOTAL USD café 北海 go-live END OF ORDER SKU | 10% Order 0.5000 <b> ="
prose = st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)
names = prose.map(lambda text: f"Acme {text.replace('|', '')}".split()).map(" ".join)
# A customer's or a product's name that reads as a total or a start is held on purpose.
plain_names = names.map(lambda name: " ".join(word for word in name.split() if word not in ("TOTAL", "go-live")))
codes = st.builds("{}{}".format, st.sampled_from("AZ19"), st.text("AK07_.-", max_size=11))
days = st.dates(date(1900, 1, 1), date(2199, 12, 31))
terms = st.lists(days, min_size=2, max_size=2).map(lambda pair: Term(*sorted(pair)))


def figures(low, high, places):
    return st.integers(low, high).map(lambda units: Decimal(units).scaleb(-places))


@st.composite
def orders(draw):
    currency = draw(st.sampled_from(["", "$", "¥", "kr", "EUR", "KWD"]))
    places = {"¥": 0, "KWD": 3}.get(currency, 2)
    amounts, prices = figures(-(10**9), 10**11, places), figures(0, 10**9, places)
    line = st.builds(
        Line,
        number=st.integers(0, 999_999),
        sku=codes,
        coded_type=st.sampled_from(["Expansion", "New product", "Tier 2 upsell", ""]),
        quantity=figures(-5, 10**6, 0) | figures(1, 99, 1),
        unit_price=amounts,
        service_start=days,
        coterm_end=days,
        factor=figures(0, 10**6, 4) if places == 3 else st.none() | figures(0, 10**6, 4),
        extended=amounts,
        currency=st.just(currency),
        narrative=prose,
    )
    price = st.builds(Price, codes, st.none() | prices, prices, st.just("") | plain_names)
    rows = st.lists(price, min_size=1, max_size=3, unique_by=lambda each: each.sku).map(tuple)
    printed = st.builds(
        PrintedRecord,
        term=st.none() | terms,
        initial_term=st.none() | terms,
        schedule=st.none() | st.builds(Schedule, rows, st.none() | figures(0, 10_000, 2), st.just("") | codes),
        convention=st.sampled_from(["", "business days", *CONVENTIONS]),
        rounding=st.sampled_from(["", *ROUNDINGS]),
        price_period_months=st.none() | st.integers(1, 120),
        currency=st.just(currency),
    )
    lines = sorted(draw(st.lists(line, min_size=1, max_size=4)), key=lambda each: each.number)
    order = Order(number=draw(codes), agreement=draw(codes), order_date=draw(days), lines=tuple(lines))
    notes, total = draw(st.just("") | names), draw(st.none() | amounts)
    return replace(order, customer=draw(plain_names), sales_notes=notes, printed_total=total, printed=draw(printed))


@settings(max_examples=60)
@given(orders())
def test_a_rendered_order_reads_back_the_same(order):
    read = form(render_form(order)).order
    said = [order.customer, order.sales_notes, *(line.narrative for line in order.lines)]
    in_dollars = replace(order, lines=tuple(replace(line, currency="USD") for line in order.lines))
    may_be_told = order.lines[0].currency in ("", "$") and any("USD" in each for each in said)
    assert replace(read, unaccounted=()) in ([order, in_dollars] if may_be_told else [order])
    for each in read.unaccounted:  # prose is held only for a figure, a currency or an end that it gives
        assert {"$5.00", "USD", "12", "0.5000"} & set(each.split('"')[1].split()) or "END 2026-09-19" in each


@cache
def sample(name):
    made = {"a.txt": FORM.encode, "a.csv": TABLE.encode, "a.xlsx": workbook}
    return made[name]() if name in made else (FILES / name).read_bytes()


SPLINTERS = st.binary(max_size=6) | st.sampled_from([*'\n\t",;|$-.0 ', "  ", "1e9", "²", "٣", "İ", "TOTAL"]).map(
    str.encode
)
damage = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 30), SPLINTERS), min_size=1, max_size=4)


def assert_orders_or_rejections(name, cuts):
    data = sample(name)
    for place, length, splinter in cuts:
        place %= len(data)
        data = data[:place] + splinter + data[place + length :]
    result = Result(name, data)
    assert result.drafts or result.rejections
    assert all(judge_order(draft.order).lines for draft in result.drafts)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@settings(max_examples=200)
@given(damage)
def test_damaged_text_gives_orders_or_rejections(name, cuts):
    assert_orders_or_rejections(name, cuts)


@pytest.mark.parametrize("name", ["a.xlsx", "portrait.pdf", "portrait.docx"])
@settings(max_examples=8)
@given(damage)
def test_a_damaged_document_gives_orders_or_rejections(name, cuts):
    assert_orders_or_rejections(name, cuts)


def test_a_number_that_looks_like_an_amount_is_no_charge():
    order = an_order(number="10.50", agreement="1.00")
    assert not form(render_form(order)).order.unaccounted
