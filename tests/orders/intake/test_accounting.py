"""The ledger and the unread columns, apart from any format."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from orders.intake.accounting import Ledger, OtherColumns
from rulebook.engine.facts import Line, Order

SEATS = Line(
    number=1,
    sku="CORE",
    coded_type="Expansion",
    quantity=Decimal(10),
    unit_price=Decimal("200.00"),
    service_start=date(2026, 9, 19),
    coterm_end=date(2026, 12, 31),
    factor=Decimal("0.2849"),
    extended=Decimal("569.80"),
)
FLOW = replace(SEATS, number=2, sku="FLOW", unit_price=Decimal("100.00"), extended=Decimal("284.90"))
ORDER = Order(number="A-1", agreement="MSA-HF", order_date=date(2026, 9, 5), lines=(SEATS, FLOW))


def closed(text, order=ORDER):
    ledger = Ledger(order)
    ledger.rows(text.split("\n"))
    return ledger.close()


@pytest.mark.parametrize(
    "text",
    [
        "Total due   $854.70",
        "Amount payable: 854,70",
        "Total due\n$854.70",
        "Subtotal   569.80",
        "Subtotal  $854.70\nSales Tax (7.25%)  $61.97\nTotal  $916.67",
        "Subtotal\tTax\tTotal\n854.70\t61.97\t916.67",
        "Net amount  854,70\nplus 19 % VAT  162,39\nGross amount  1.017,09",
        "Total excluding VAT 854.70\nTotal incl. 20% VAT 1,025.64",
        "State tax  $40.00\nCity tax  $10.00\nTotal due  $904.70",
        "List total  $949.67\nDiscount (10%)  -$94.97\nTotal  $854.70",
        "Subtotal  $949.67\nDiscount  10%  ($94.97)\nTotal  $854.70",
        "Discount included in the prices above  $94.97",
        "Shipping  $0.00\nDiscount  0%",
        "PO number   4500090386\nPayment terms   Net 30\nCost centre   4410\nPhone   +1 555 010 4477",
        "Harrow Freight, OH 44719\n4180 Tamarack Spur Road\nVAT no. DE 123456789",
        "Form rev. 11/14/2025 | Page 1 of 2 | Version 2.10\nPrinted 05.09.2026 10:30",
        "Annual recurring revenue   $3,000.00\nProbability   90%",
        "An invoice unpaid after 30 days carries a charge of 1.25% a month or $45.00, whichever is more.",
        "Payable within 30 days without deduction. Each reminder that we send is\ncharged at 7,50 €.",
        "Liability is limited to EUR 2,500.00 under clause 12.10.",
        "Werklotse GmbH · Managing director: A. Rautgart · Share capital 50.000,00 €",
        "Late fee: $25.00\nOverage: $0.02 per call",
        "Up to 500,000 calls a month",
        "Grand Totals (2 records)\nTotal lines: 2",
        "Net Total greater than 0\nAmount greater or equal 100.00",
        "4.10  Fees are due in 30 days.\nRenewal uplift: 5%\nTraining is sold separately, from $1,500.",
        "The agreement dated 1 January 2026 governs, and access is available from each line's own first day.",
        "The contracted discount of 10% applies to new products.",
        "Fees: unpaid sums of over one thousand dollars bear interest until they are paid.",
        "This order also includes up to $500 of usage at no charge.",
        "VAT is charged at 20% of the total.",
        "Less than $50.00 is not refunded.",
        "This order comes to $854.70.",
        "A 3% surcharge applies if you pay by card.",
        "A late fee of 1.5% will be added to overdue invoices.",
        "Co-term end: 31 December 2026\nQuote expires: 2026-09-30",
        "Euro Freight Ltd\nALL RIGHTS RESERVED\nMSA-EUR-7",
    ],
)
def test_what_is_harmless_holds_nothing(text):
    order, aside = closed(text)
    assert (order.unaccounted, order.sales_notes) == ((), "")
    assert {line.currency for line in order.lines} <= {"", "$"}
    assert aside


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Total due   $969.80", "add up"),
        ("Total due 970", "add up"),
        ("Total   569.80", "add up"),
        ("Total   -854.70", "add up"),
        ("Total   0.00", "add up"),
        ("Balance\n969.80", "add up"),
        ("Subtotal   600.00", "add up"),
        ("VAT  $61.97\nTotal  $1,316.67", "add up"),
        ("The total for this order is $969.80.", "add up"),
        ("Onboarding fee   $400.00", "not a line"),
        ("Onboarding fee 400", "not a line"),
        ("Kick-off workshop 400.00", "not a line"),
        ("$400 kick-off workshop", "not a line"),
        ("400.00", "not a line"),
        ("ONBOARD\t1\t$400.00", "not a line"),
        ("Extra seats   400.00", "not a line"),
        ("Total Care plan   $854.70", "not a line"),
        ("Tax advice   $400.00", "not a line"),
        ("Shipping and tax   $400.00", "not a line"),
        ("Regular maintenance   $400.00", "not a line"),
        ("Support $400 per year", "not a line"),
        ("Card surcharge   3%", "not a line"),
        ("Professional services for the rollout at both of the northern sites $400.00", "not a line"),
        ("A workshop, which is invoiced with the seats: $400.00", "not a line"),
        ("A one-time onboarding fee of $400.00 applies.", "not a line"),
        ("Setup fee of 400 applies", "not a line"),
        ("Onboarding 400.00 one-time", "not a line"),
        ("Onboarding fee   TBD", "not a line"),
        ("Onboarding: five hundred dollars", "not a line"),
        ("Setup fee: TBD", "not a line"),
        ("Total   #REF!", "not a line"),
        ("FEES\nWorkshop (2 days)   400", "not a line"),
        ("FLOW;10;180;2026-09-19;2026-12-31;513", "not a line"),
        ("Please pay $969.80 by 30 September.", "add up"),
        ("This order comes to $969.80.", "add up"),
        ("Customer agrees to pay $969.80 on signature.", "add up"),
        ("This order also includes 20 Flow seats at $90.00 each.", "not a line"),
        ("Less goodwill credit of $100.", "not a line"),
        ("Customer receives a $100 credit on this order.", "not a line"),
        ("Premium support is billed at 18% of the fees above.", "not a line"),
        ("Less: 10%", "discount"),
        ("A 15% discount applies to this order.", "discount"),
        ("3% card surcharge applies", "not a line"),
        ("We will invoice an additional $500 on signature.", "not a line"),
        ("The customer will also pay $500 for a workshop.", "not a line"),
        ("A goodwill credit of $100 will be deducted.", "not a line"),
        ("Discount   -$50.00", "discount"),
        ("Less 10% discount", "discount"),
        ("Prices in EUR or GBP", "several currencies"),
        ("Co-term end: 2027-09-18", "another end"),
    ],
)
def test_what_could_be_a_charge_is_held_and_quoted(text, why):
    order, aside = closed(text)
    (held,) = order.unaccounted
    assert why in held and " ".join(text.split("\n")[-1].split()) in held
    assert not any(part in held for part, _ in aside)


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("All amounts in EUR", "EUR"),
        ("Add-ons, third quarter (€)", "EUR"),
        ("All fees are stated in Canadian dollars and exclude tax.", "CAD"),
        ("Billing currency   PHP", "PHP"),
        ("Total   £854.70", "GBP"),
    ],
)
def test_a_stated_currency_is_the_lines_or_holds_them(text, currency):
    assert {line.currency for line in closed(text)[0].lines} == {currency}
    in_yen = replace(ORDER, lines=tuple(replace(line, currency="JPY") for line in ORDER.lines))
    assert "another currency" in closed(text, in_yen)[0].unaccounted[0]


def test_a_printed_total_may_include_the_printed_tax():
    with_tax = replace(ORDER, printed_total=Decimal("916.67"))
    assert closed("Tax  61.97", with_tax)[0].printed_total is None
    assert closed("Tax  60.00", with_tax)[0].printed_total == Decimal("916.67")


def test_a_start_that_is_mentioned_joins_the_notes():
    assert closed("Printed 5 September 2026\nSwitched on 1 August.")[0].sales_notes == "Switched on 1 August."


@pytest.mark.parametrize(
    ("text", "is_held"),
    [
        ("More seats. Onboarding fee $400.00", True),
        ("Plus a setup fee of $400.", True),
        ("$969.80", True),
        ("plus $500 setup fee", True),
        ("Add $500 setup fee", True),
        ("Includes an extra onboarding fee of $500", True),
        ("Add $500 credit pack", False),
        ("More seats for the depot. Less 10% discount", True),
        ("A further rebate of 5% will be deducted at the end.", True),
        ("Plus onboarding 500", True),
        ("Training 2 days @ $1,200", True),
        ("Credit applied (50.00)", True),
        ("Grand total 970", True),
        ("10 seats @ $200.00", False),
        ("Seats now total 35", False),
        ("List less 10%", False),
        ("Seats plus $500 credit pack", False),
        ("Budget is $5,000; 20% discount approved by the VP.", False),
        ("Please credit them $120.00 for the outage.", False),
        ("Setup fee of $500 waived.", False),
        ("Seat charge $200.00", False),
        ("Workshop $400.00", True),
        ("AI credits $500 pack", False),
        ("Planned 20.07., handed over 28.07", False),
    ],
)
def test_a_remark_is_held_only_for_a_plain_charge(text, is_held):
    ledger = Ledger(ORDER)
    ledger.remark(text)
    assert bool(ledger.close()[0].unaccounted) == is_held


def with_columns(cells, harmless=(), prices_are_net=False):
    ledger = Ledger(replace(ORDER, lines=(SEATS,)))
    columns = OtherColumns(dict(enumerate(cells)), harmless, prices_are_net=prices_are_net)
    columns.account(ledger, [(SEATS, list(cells.values()))])
    return ledger.close()[0]


@pytest.mark.parametrize(
    "cells",
    [
        {"Owner ID": "4471", "Probability (%)": "90", "PO Number": "88120", "PO": "77", "Zip": "44719"},
        {"List Total": "854.70", "Unit Cost": "80.00", "Margin %": "60", "ARR": "2000.00", "Exchange Rate": "1.08"},
        {"Tax": "45.58", "Total incl. tax": "615.38", "Subtotal": "569.80"},
        {"VAT rate": "20%", "Gross amount": "683.76"},
        {"Line Total": "569.80", "Sales price": "200", "Setup fee": "0.00", "Shipping": ""},
        {"Catalogue price": "250.00", "Line Discount": "20%"},
        {"Opportunity: Amount": "9000.00", "Account.AnnualRevenue": "5000000", "Fiscal Year": "2026"},
        {"SBQQ__SubscriptionTerm__c": "12.00", "Charge Number": "C-0001", "Go-live date": "2026-09-19"},
        {"SBQQ__LISTPRICE__C": "600.0", "Win %": "75", "Days remaining": "104", "Region": "EUR", "Storage (GB)": "500"},
        {"Revised quantity": "10", "Free months": "0", "Revised end": "2026-12-31", "Status": "In review"},
        {"Start date": "2026-09-19", "End date": "2026-12-31", "Contract: Start date": "2026-01-01"},
        {"Widget": "blue", "Shipping City": "Leeds", "Shipping Zip/Postal Code": "44719", "Support level": "24x7"},
    ],
)
def test_ordinary_columns_hold_nothing(cells):
    assert with_columns(cells).unaccounted == ()


@pytest.mark.parametrize(
    "cells",
    [
        {"Status": "Rejected"},
        {"Line Total": "969.80"},
        {"Line Total": "200.00"},
        {"Net Amount": "455.84"},
        {"Line Discount": "20%"},
        {"Setup fee": "569.80"},
        {"Setup fee": "400 one-off"},
        {"Workshop": "400"},
        {"One-time": "400"},
        {"Overage charge": "400.00"},
        {"Amount due by customer": "969.80"},
        {"Status": "$400.00"},
        {"Tax": "45.58", "Total incl. tax": "1015.38"},
        {"Go-live date": "2026-08-01"},
        {"Billing start": "2026-08-01"},
        {"Revised end date": "2027-09-18"},
        {"Revised quantity": "8"},
        {"Free months": "2"},
        {"Start date": "2026-08-01"},
        {"End date": "2027-03-31"},
    ],
)
def test_a_column_that_could_charge_holds_until_it_is_named(cells):
    title, text = list(cells.items())[-1]
    (held,) = with_columns(cells).unaccounted
    assert f"{title}: {text}" in held and f'harmless = ["{title}"]' in held
    assert with_columns(cells, [title.upper()]).unaccounted == ()


def test_a_line_that_is_called_off_and_still_charged_holds_its_order():
    ledger = Ledger(ORDER)
    OtherColumns({0: "Status"}, prices_are_net=False).account(ledger, [(SEATS, ["Active"]), (FLOW, ["Cancelled"])])
    (held,) = ledger.close()[0].unaccounted
    assert held.startswith('"Status: Cancelled" is on a line that is still charged')


def test_the_steps_down_to_a_net_price_are_inside_it():
    cells = {"Additional Disc. (%)": "15.00", "Partner Discount": "5", "Customer Total": "620.00"}
    assert with_columns(cells, prices_are_net=True).unaccounted == ()
    assert len(with_columns(cells).unaccounted) == 3


@pytest.mark.parametrize("cells", [{"Billing Currency": "eur"}, {"Paid in": "EUR"}, {"Net (EUR)": "569.80"}])
def test_a_column_may_give_the_currency(cells):
    assert with_columns(cells).lines[0].currency == "EUR"
