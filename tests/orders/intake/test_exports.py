"""CPQ and Zuora as they really come. The exports are synthetic: their headers come from the vendors' documentation."""

from datetime import date
from decimal import Decimal

import pytest

from orders.intake import IntakeOptions
from orders.intake.values.notation import Notation
from tests.orders.intake.helpers import ROWS, as_csv, table

QUOTE_LINE = {
    "Quote Number": "Q-1",
    "Quote Type": "Amendment",
    "Master Contract": "00312",
    "Created Date": "2026-09-05",
    "Product Code": "SEAT",
    "Existing": "true",
    "Upgraded Subscription": "#N/A",
    "Optional": "false",
    "Bundled": "false",
    "Prior Quantity": "100.0",
    "Quantity": "110.0",
    "Effective Quantity": "10.0",
    "Segment Label": "#N/A",
    "Effective Start Date": "2026-10-01",
    "Effective End Date": "2026-12-31",
    "Subscription Pricing": "Fixed Price",
    "Pricing Method": "List",
    "Default Subscription Term": "12.0",
    "Unprorated Net Price": "#N/A",
    "Net Unit Price": "50.0",
    "Net Total": "500.0",
    "Notes": "#N/A",
}
NEW_LINE = QUOTE_LINE | {"Existing": "false", "Prior Quantity": "#N/A", "Quantity": "10.0"}
ORDER_PRODUCT = {
    "Order.OrderNumber": "00000144",
    "Order.Contract.ContractNumber": "00312",
    "Order.EffectiveDate": "2026-09-05",
    "Product2.ProductCode": "SEAT",
    "SBQQ__ContractAction__c": "Quantity Increase",
    "SBQQ__RevisedOrderProduct__c": "",
    "SBQQ__UpgradedSubscription__c": "",
    "Quantity": "10",
    "UnitPrice": "50.00",
    "ServiceDate": "2026-10-01",
    "EndDate": "2026-12-31",
    "TotalPrice": "500.00",
}
DELTA = {
    "Order.OrderNumber": "O-1",
    "Order.OrderDate": "2026-09-05",
    "OrderAction.Type": "UpdateProduct",
    "Subscription.Name": "A-S001",
    "Subscription.TermType": "TERMED",
    "RatePlanCharge.Name": "CORE",
    "RatePlanCharge.Quantity": "25",
    "RatePlanCharge.ListPriceBase": "Per Billing Period",
    "RatePlanCharge.SpecificListPriceBase": "18",
    "RatePlanCharge.BillingPeriod": "Quarter",
    "RatePlanChargeTier.Price": "50",
    "OrderDeltaTcb.StartDate": "2026-10-01",
    "OrderDeltaTcb.EndDate": "2027-01-01",
    "OrderDeltaTcb.NetAmount": "1250.00",
}


def line_of(row):
    (line,) = table(as_csv([row])).order.lines
    return line


def without(row, *columns):
    return {column: text for column, text in row.items() if column not in columns}


def test_a_quote_line_gives_a_prorated_price_and_its_own_price_period():
    order = table(as_csv([QUOTE_LINE, NEW_LINE | {"Default Subscription Term": "1", "Segment Label": "Year 1"}])).order
    first, second = order.lines
    assert (first.unit_price, first.prorated_unit_price, first.prior_quantity) == (None, 50, 100)
    assert [(line.coded_type, line.price_period_months, line.group) for line in order.lines] == [
        ("Expansion", 12, None),
        ("Not existing", 1, "Year 1"),
    ]
    assert (order.disagreements, order.sales_notes, first.unsure, second.unsure) == ((), "", None, None)


def test_the_quote_gives_its_total_and_notes_once():
    quote = {"Quote Net Amount": "1000.00", "Notes": "<p>Live since May.</p>"}
    order = table(as_csv([QUOTE_LINE | quote, NEW_LINE | quote])).order
    assert (order.printed_total, order.sales_notes, order.lines[0].narrative) == (1000, "Live since May.", "")


@pytest.mark.parametrize(("pricing", "charge"), [("", "one-time"), ("Percent Of Total", "percent-of-total")])
def test_subscription_pricing_gives_the_charge(pricing, charge):
    line = line_of(NEW_LINE | {"Subscription Pricing": pricing, "Effective End Date": ""})
    assert (line.charge, line.service_start, line.coterm_end) == (charge, None, None)
    assert line_of(without(NEW_LINE, "Subscription Pricing")).charge is None


def test_three_kinds_of_line_are_skipped_and_counted():
    unchanged = QUOTE_LINE | {"Quantity": "100", "Effective Quantity": "0", "Net Total": "0"}
    new_business = NEW_LINE | {"Quote Number": "Q-2", "Quote Type": "Quote", "Master Contract": "#N/A"}
    result = table(as_csv([QUOTE_LINE, unchanged, NEW_LINE | {"Optional": "true"}, new_business]))
    assert len(result.order.lines) == 1
    for kind in ("unchanged line (row 3)", "optional line (row 4)", "new-business line (row 5)"):
        assert f"skipped 1 {kind}" in result.notices


def test_any_other_order_with_no_agreement_is_rejected():
    assert table(as_csv([QUOTE_LINE | {"Master Contract": ""}])).rejection.cause == "agreement is blank"
    half = [QUOTE_LINE, NEW_LINE | {"Quote Type": "Quote", "Master Contract": ""}]
    assert (table(as_csv(half)).rejection.row, table(as_csv(half)).drafts) == (3, [])


def test_a_new_line_with_no_quantity_is_kept():
    assert line_of(NEW_LINE | {"Quantity": "0", "Effective Quantity": "0", "Net Total": "0"}).quantity == 0


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"Pricing Method": "Block"}, "block"),
        ({"Effective Quantity": "1"}, "slab"),
        ({"Effective Quantity": "0", "Net Total": "0"}, "slab"),
        ({"Subscription Type": "Evergreen"}, "evergreen"),
        ({"Default Subscription Term": "365"}, "not in months"),
    ],
)
def test_a_quote_line_that_cannot_be_judged_says_why(cells, reason):
    assert reason in line_of(QUOTE_LINE | cells).unsure


def test_the_change_is_worked_out_where_effective_quantity_is_not_exported():
    assert line_of(without(QUOTE_LINE, "Effective Quantity")).quantity == 10


def test_a_blank_start_date_is_the_quotes():
    row = without(QUOTE_LINE, "Effective Start Date") | {"Start Date": "", "Quote Start Date": "2026-10-02"}
    assert line_of(row).service_start == date(2026, 10, 2)


@pytest.mark.parametrize(
    ("action", "revised", "coded"),
    [("Quantity Increase", "", "Expansion"), ("", "802A", "Expansion"), ("New", "", "Not existing")],
)
def test_an_order_products_increase_is_told_by_its_action_or_what_it_revises(action, revised, coded):
    line = line_of(ORDER_PRODUCT | {"SBQQ__ContractAction__c": action, "SBQQ__RevisedOrderProduct__c": revised})
    assert (line.coded_type, line.quantity, line.unit_price, line.prorated_unit_price) == (coded, 10, None, 50)


def test_a_credits_sign_is_kept_on_its_quantity():
    line = line_of(ORDER_PRODUCT | {"UnitPrice": "-50.00", "TotalPrice": "-500.00"})
    assert (line.quantity, line.prorated_unit_price, line.extended) == (-10, 50, -500)


def test_zuoras_paired_rows_stay_a_credit_and_a_rebill():
    credit = DELTA | {"RatePlanCharge.Quantity": "20", "OrderDeltaTcb.NetAmount": "-1000.00"}
    lines = table(as_csv([credit, DELTA])).order.lines
    assert [(line.quantity, line.unit_price, line.unsure) for line in lines] == [(-20, 50, None), (25, 50, None)]


def test_a_zuora_charges_quantity_alone_is_not_the_change():
    assert "new total" in line_of(DELTA).unsure
    assert line_of(DELTA | {"OrderDeltaQuantity.Quantity": "5"}).unsure is None


@pytest.mark.parametrize(
    ("base", "months"), [("Per Billing Period", 3), ("Per_Month", 1), ("Per Year", 12), ("Per Specific Months", 18)]
)
def test_list_price_base_gives_the_price_period(base, months):
    assert line_of(DELTA | {"RatePlanCharge.ListPriceBase": base}).price_period_months == months


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"RatePlanCharge.ListPriceBase": "Per Week"}, "List Price Base"),
        ({"Subscription.TermType": "EVERGREEN", "OrderDeltaTcb.EndDate": ""}, "evergreen"),
        ({"OrderDeltaTcb.GrossAmount": "1400.00"}, "discount charge"),
        ({"OrderAction.Type": "Suspend"}, "suspend action"),
    ],
)
def test_a_delta_that_cannot_be_judged_says_why(cells, reason):
    assert reason in line_of(DELTA | cells).unsure


def test_only_order_delta_tcv_has_inclusive_end_dates():
    tcv = {column.replace("Tcb", "Tcv"): text for column, text in DELTA.items()}
    assert (line_of(DELTA).coterm_end, line_of(tcv).coterm_end) == (date(2026, 12, 31), date(2027, 1, 1))


def test_our_own_table_takes_prorated_undated_and_bundled_lines():
    row = without(ROWS[0], "type", "unit_price") | {"prorated_unit_price": "341.88", "bundled": "yes"}
    line = line_of(row | {"service_start": "", "coterm_end": "", "prior_quantity": "4"})
    assert (line.prorated_unit_price, line.bundled, line.prior_quantity) == (Decimal("341.88"), True, 4)
    assert (line.coded_type, line.unit_price, line.service_start) == ("", None, None)


def test_a_figure_that_nothing_contradicts_has_its_evident_mark():
    notation = Notation(IntakeOptions())
    notation.settle()
    assert notation.number("quantity", "100.00") == 100


def test_an_unlike_column_is_not_suggested():
    cause = table(as_csv([without(ROWS[0], "extended") | {"Intended use": "x"}])).rejection.cause
    assert "no column for extended" in cause and "nearest" not in cause


@pytest.mark.parametrize(
    ("skipped", "sound", "faulty"),
    [
        ({"Effective Quantity": "0", "Net Total": "0"}, "Invoice in advance", "Invoice in EUR"),
        ({"Optional": "true"}, "They may take this: $900", "Customer took this option: $900 due on signature"),
    ],
)
def test_a_skipped_lines_words_can_hold_the_order(skipped, sound, faulty):
    def held(words):
        sold = QUOTE_LINE | {"Currency": "USD", "Description": "", "Optional": "false"}
        return bool(table(as_csv([sold, sold | skipped | {"Description": words}])).order.unaccounted)

    assert held(faulty) and not held(sound)
