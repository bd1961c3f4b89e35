"""The exports here are synthetic: their headers come from the vendors' documentation."""

from datetime import date
from decimal import Decimal

import pytest

from orders.intake import IntakeOptions
from rulebook.engine.facts import PrintedRecord
from tests.orders.intake.helpers import TABLE, as_csv, edited, table

CPQ = (  # label, API name, value
    ("Quote: Quote Number", "SBQQ__Quote__r.Name", "Q-1"),
    ("Quote: Master Contract", "SBQQ__Quote__r.SBQQ__MasterContract__r.ContractNumber", "00312"),
    ("Quote: Created Date", "SBQQ__Quote__r.CreatedDate", "5/20/2019"),
    ("Quote: Type", "SBQQ__Quote__r.SBQQ__Type__c", "Amendment"),
    ("Quote: End Date", "SBQQ__Quote__r.SBQQ__EndDate__c", "12/31/2030"),
    ("Product Code", "SBQQ__ProductCode__c", "SEAT"),
    ("Product Name", "SBQQ__ProductName__c", "Seat"),
    ("Quantity", "SBQQ__Quantity__c", "51"),
    ("Effective Quantity", "SBQQ__EffectiveQuantity__c", "1"),
    ("List Unit Price", "SBQQ__ListPrice__c", "USD 13,000.00"),
    ("Net Unit Price", "SBQQ__NetPrice__c", "USD 4,290.32"),
    ("Unprorated Net Price", "SBQQ__UnproratedNetPrice__c", "USD 12,000.00"),
    ("Start Date", "SBQQ__StartDate__c", ""),
    ("End Date", "SBQQ__EndDate__c", ""),
    ("Effective Start Date", "SBQQ__EffectiveStartDate__c", "5/23/2019"),
    ("Effective End Date", "SBQQ__EffectiveEndDate__c", "9/30/2019"),
    ("Prorate Multiplier", "SBQQ__ProrateMultiplier__c", "0.3575"),
    ("Net Total", "SBQQ__NetTotal__c", "USD 4,290.32"),
    ("Description", "SBQQ__Description__c", "<p>R&amp;D&nbsp;<b>seat</b>s</p>\n<p>for <5 users</p>"),
    ("Upgraded Subscription", "SBQQ__UpgradedSubscription__c", "SUB-1"),
    ("Existing", "SBQQ__Existing__c", "false"),
    ("Default Subscription Term", "SBQQ__DefaultSubscriptionTerm__c", ""),
)
LABELLED = {label: value for label, _, value in CPQ}
ZUORA = {
    "Order: Order Number": "O-1",
    "Order: Order Date": "2026-09-05",
    "Order Action: Type": "UpdateProduct",
    "Subscription: Name": "A-S001",
    "Subscription: Term Start Date": "2026-01-01",
    "Subscription: Term End Date": "2027-01-01",
    "Rate Plan Charge: Name": "CORE",
    "Rate Plan Charge: Quantity": "10",
    "Rate Plan Charge: Effective Start Date": "2026-09-19",
    "Rate Plan Charge: Effective End Date": "2027-01-01",
    "Rate Plan Charge Tier: Price": "200",
    "Rate Plan Charge Tier: Currency": "EUR",
    "Order Delta Tcb: Net Amount": "569.86",
}


@pytest.mark.parametrize("naming", [0, 1])
def test_cpq_traps_are_avoided(naming):
    result = table(as_csv([{column[naming]: column[2] for column in CPQ}]))
    order, (line,) = result.order, result.order.lines
    assert "Salesforce CPQ" in result.notices
    assert (order.number, order.agreement, order.order_date) == ("Q-1", "00312", date(2019, 5, 20))
    assert (line.quantity, line.unit_price, line.extended, line.currency) == (1, 12000, Decimal("4290.32"), "USD")
    assert (line.service_start, line.coterm_end, str(line.factor)) == (date(2019, 5, 23), date(2019, 9, 30), "0.3575")
    assert (line.sku, line.item, line.coded_type, line.narrative) == (
        "SEAT",
        "Seat",
        "Expansion",
        "R&D seats for <5 users",
    )
    assert (line.prorated_unit_price, line.price_period_months) == (Decimal("4290.32"), 12)
    assert (order.order_type, order.printed) == ("Amendment", PrintedRecord())


@pytest.mark.parametrize(
    ("existing", "coded"), [("false", "Not existing"), ("0", "Not existing"), ("TRUE", "Expansion")]
)
def test_cpq_has_no_type_column(existing, coded):
    row = LABELLED | {"Upgraded Subscription": "", "Existing": existing}
    assert table(as_csv([row])).order.lines[0].coded_type == coded


def test_unchanged_cpq_lines_are_skipped_and_counted_unless_they_charge():
    unchanged = LABELLED | {"Effective Quantity": "0.00", "Net Total": "USD 0.00", "Effective Start Date": ""}
    result = table(as_csv([LABELLED, unchanged, LABELLED | {"Effective Quantity": "0"}]))
    assert [line.quantity for line in result.order.lines] == [1, 0]
    assert "skipped 1 unchanged line" in result.notices


@pytest.mark.parametrize(("column", "hint"), [("Effective Quantity", "new total"), ("Net", "not what is charged")])
def test_a_cpq_trap_is_never_a_fallback(column, hint):
    kept = {k: v for k, v in LABELLED.items() if column not in k or k == "Net Total"}
    assert hint in table(as_csv([kept])).rejection.cause


def test_an_order_product_has_its_own_quantity_and_price():
    text = edited(as_csv([LABELLED]), "Quote: Quote Number", "Order Number", "Effective Quantity", "Other")
    (line,) = table(edited(text, "Unprorated Net Price", "Full-Term Net Unit Price")).order.lines
    assert (line.quantity, line.unit_price) == (51, 12000)


@pytest.mark.parametrize("spell", [str, lambda header: header.replace(": ", ".").replace(" ", "")])
def test_zuora_end_dates_are_exclusive(spell):
    result = table(as_csv([{spell(header): value for header, value in ZUORA.items()}]))
    order, (line,) = result.order, result.order.lines
    assert (line.coterm_end, str(order.printed.term)) == (date(2026, 12, 31), "2026-01-01 to 2026-12-31")
    assert (order.agreement, line.sku, line.coded_type, line.factor, line.currency) == (
        "A-S001",
        "CORE",
        "Expansion",
        None,
        "EUR",
    )
    assert "exclusive" in result.notices


def test_end_dates_can_be_declared():
    assert table(as_csv([ZUORA]), end_dates="inclusive").order.lines[0].coterm_end == date(2027, 1, 1)
    assert table(end_dates="exclusive").orders[0].lines[0].coterm_end == date(2026, 12, 30)


def test_a_mapping_names_columns_values_and_types():
    text = edited(TABLE, "order,", "Deal,", "unit_price", "Preis", "customer", "Price", "Expansion", "Mehr")
    mapping = 'order = "deal"\nunit_price = "Preis"\n[values]\ncurrency = "EUR"\n[types]\nMehr = "Expansion"'
    line = table(text, mapping=mapping).orders[0].lines[0]
    assert (line.unit_price, line.currency, line.coded_type) == (1200, "EUR", "Expansion")
    assert 'gives "Memo" for narrative' in table(mapping='narrative = "Memo"').rejection.cause


@pytest.mark.parametrize("mapping", ["order: Deal", 'ordr = "Deal"', "order = 3", '[types]\nMehr = "More"'])
def test_a_bad_mapping_is_refused(mapping):
    with pytest.raises(ValueError, match="^`mapping` "):
        IntakeOptions(mapping=mapping)
