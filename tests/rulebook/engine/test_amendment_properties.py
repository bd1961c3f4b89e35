"""What must hold of any amendment, under every convention and rounding that a quarter can have."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from evaluations.corpus.quarter import QuarterPlan, Style
from evaluations.corpus.quarter.plan import QUARTER_CONVENTIONS
from rulebook.engine import facts
from rulebook.engine.judge import judge_order
from rulebook.engine.money import ROUNDINGS
from rulebook.engine.rules import Verdict
from tests.quarters import deals_of, order_of, record_of

TERM = facts.Term(date(2026, 1, 31), date(2028, 1, 30))
CHARGED = Decimal(10**9)  # the gap from this shows what a line owes

conventions, roundings = st.sampled_from(QUARTER_CONVENTIONS), st.sampled_from(list(ROUNDINGS))
settings = st.builds(facts.Subscription, convention=conventions, rounding=roundings)
starts = st.dates(TERM.start + timedelta(1), date(2027, 6, 30))
quantities, prices = st.integers(1, 400), st.decimals("0.01", "9999.99", places=2)
deals = st.builds(
    lambda **plan: next(deals_of(QuarterPlan(orders=1, **plan))),
    style=st.sampled_from([Style.CPQ_REPORTS, Style.OWN_TABLES]),
    seed=st.integers(0, 10**6),
    convention=conventions,
    rounding=roundings,
)


def a_record(subscription, price, held=1000, **product):
    return facts.StoredRecord(
        subscription=subscription,
        terms=(TERM,),
        entitlements=(facts.Entitlement("A", TERM.start, TERM.end, Decimal(held), price),),
        catalogue=(facts.Product("A", price, **product),),
        price_books=("List",),
        clauses=facts.Clauses(reductions="credited", discount_pct=Decimal(0)),
    )


def owed(record, *rows):
    """In cents, for rows of quantity, start and end."""
    lines = [
        facts.Line(
            number=number,
            sku="A",
            coded_type="",
            quantity=Decimal(quantity),
            unit_price=record.catalogue[0].list_price,
            service_start=start,
            coterm_end=end,
            factor=None,
            extended=CHARGED.copy_sign(quantity),
        )
        for number, (quantity, start, end) in enumerate(rows, 1)
    ]
    order = facts.Order(number="AO-1", agreement="MSA-1", order_date=TERM.start, lines=tuple(lines))
    return sum(int(each.line.extended * 100) - each.at_issue for each in judge_order(order, record).lines)


def results(order, record):
    return {each.line.number: (each.verdict, each.at_issue) for each in judge_order(order, record).lines}


@given(settings, prices, quantities, starts)
def test_an_addition_and_its_reduction_cancel(subscription, price, quantity, start):
    record = a_record(subscription, price)
    assert owed(record, (quantity, start, TERM.end)) == -owed(record, (-quantity, start, TERM.end))


@given(settings, prices, quantities, starts)
def test_a_one_time_line_owes_its_full_price_whatever_its_dates(subscription, price, quantity, start):
    record = a_record(subscription, price, charge="one-time")
    assert owed(record, (quantity, start, TERM.end)) == owed(record, (quantity, None, None)) == quantity * price * 100


@given(conventions, st.sampled_from(["line-half-up", "line-truncate"]), prices, quantities, starts)
def test_a_monthly_price_owes_what_twelve_times_it_does_for_a_year(convention, rounding, price, quantity, start):
    # These two count part periods by the period's own length, so a year is not twelve of their months.
    convention = "actual-365" if convention in ("actual-days-by-period", "actual-360") else convention
    subscription, row = facts.Subscription(convention=convention, rounding=rounding), (quantity, start, TERM.end)
    assert owed(a_record(subscription, price, price_period_months=1), row) == owed(
        a_record(subscription, 12 * price), row
    )


@given(settings, prices, prices, quantities, starts, st.integers(1, 200))
def test_a_row_across_a_step_owes_what_a_row_for_each_step_does(subscription, price, rise, quantity, start, days):
    step = start + timedelta(days)
    steps = facts.Price("A", price, None), facts.Price("A", price + rise, None, price_from=step)
    record = replace(a_record(subscription, price), schedule=facts.Schedule(steps, None))
    run = (quantity, start, step - timedelta(1)), (quantity, step, TERM.end)
    assert owed(record, (quantity, start, TERM.end)) == owed(record, *run)


@given(conventions, st.integers(1, 9999).map(Decimal), quantities, quantities, quantities, starts)
def test_graduated_tiers_cost_the_same_in_two_orders_and_no_less_than_volume(convention, price, held, one, two, start):
    subscription = facts.Subscription(convention=convention, rounding="unit-half-up")
    breaks = facts.Tier(1, Decimal(0)), facts.Tier(250, Decimal(10)), facts.Tier(600, Decimal(25))

    def cost(held, quantity, graduated=True):
        record = a_record(subscription, price, held, tiers=facts.Tiers("Seats", breaks, graduated))
        return owed(record, (quantity, start, TERM.end))

    assert cost(held, one) + cost(held + one, two) == cost(held, one + two) >= cost(held, one + two, graduated=False)


@given(settings, prices, quantities, starts, st.integers(1, 200))
def test_free_time_owes_what_a_later_start_does(subscription, price, quantity, start, days):
    record, later = a_record(subscription, price), start + timedelta(days)
    free = facts.ApprovedException(sku="A", approved_by="VP", reference="A-1", charged_from=later)
    assert owed(replace(record, exceptions=(free,)), (quantity, start, TERM.end)) == owed(
        record, (quantity, later, TERM.end)
    )


@given(deals, st.randoms(use_true_random=False))
def test_the_order_of_the_rows_changes_nothing(deal, dice):
    order, record = order_of(deal), record_of(deal)
    shuffled = replace(order, lines=tuple(dice.sample(order.lines, len(order.lines))))
    assert results(shuffled, record) == results(order, record)


@given(deals, st.data())
def test_no_order_passes_with_an_amount_out_by_more_than_the_tolerance(deal, data):
    order, record = order_of(deal), record_of(deal)
    lines, at = list(order.lines), data.draw(st.integers(0, len(order.lines) - 1))
    slip = (2 * (record.clauses.tolerance or 0) + Decimal("0.01")) * data.draw(st.sampled_from([-1, 1]))
    lines[at] = replace(lines[at], extended=lines[at].extended - Decimal(deal.quote.lines[at].at_issue) / 100 + slip)
    assert judge_order(replace(order, lines=tuple(lines)), record).recommendation != "PASS"


@given(deals)
def test_a_tolerance_excuses_only_the_arithmetic(deal):
    order, record = order_of(deal), record_of(deal)
    strict, lax = (
        results(order, replace(record, clauses=replace(record.clauses, tolerance=each))) for each in (None, CHARGED)
    )
    excused = (Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG)
    assert lax == {line: (Verdict.TIES, 0) if found[0] in excused else found for line, found in strict.items()}


@given(deals)
def test_an_order_does_not_justify_itself_once_it_is_contracted(deal):
    order, record = order_of(deal), record_of(deal)
    contracted = [
        facts.Entitlement(line.sku.code, line.start, line.end, Decimal(line.quantity), Decimal(line.price) / 100)
        for line in deal.quote.lines
        if line.start
    ]
    assert results(order, replace(record, entitlements=(*record.entitlements, *contracted))) == results(order, record)
