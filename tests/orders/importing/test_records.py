"""Records as a desk exports or types them, and what orders are then checked against. All the tables are synthetic."""

import json
import re
from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from orders.importing.record_tables import store_record_rows
from orders.importing.withdrawals import Whole
from orders.models import OrderState
from rulebook.models import Clauses, Entitlement, Event, PriceBookEntry, Subscription, Term, Tier
from rulebook.models.records import holdings_in
from tests.orders.test_load_records import run

pytestmark = pytest.mark.django_db

CONTRACT = "Contract Number,Account Name,Contract Start Date,Contract End Date,Currency"
HARROW = "00000101,Harrow Freight,1/1/2026,12/31/2026,EUR"
HOLDING = "Subscription #,Product Code,Quantity,Start Date,End Date,Prorate Multiplier,Additional Disc. (%),Net Price"
HELD = f"""{CONTRACT},{HOLDING}
{HARROW},SUB-1,CORE,100.00,1/1/2026,12/31/2026,1.0000,20.00,240.00
"""
BOOK = """Price Book Name,Product Code,List Price Currency,List Price,Subscription Pricing,Discount Schedule,Active
Standard,CORE,EUR,300.00,Fixed Price,,1
Standard,DEV,EUR,60.00,Fixed Price,Devices,1
Standard,SETUP,EUR,250.00,,,1
"""
TIERS = "Schedule Name,Lower Bound,Upper Bound,Discount (%)\nDevices,1,100,0\nDevices,100,,10\n"
CLAUSES = "agreement,convention,rounding,reductions\n*,months-rounded-up,unit-half-up,credited\n"
LINES = "order,agreement,order_date,sku,quantity,unit_price,service_start,coterm_end,extended\n"
SEATS, DEVICES = ("CORE", 10, 240, 1200), ("DEV", 100, 54, 2700)
DONE = {  # a dry run's words, and a load's
    "Would change": "Changed",
    "is PASS and would be": "was PASS and is",
    r"is (\S+) and would be": r"was \1 and is now",
    "It would be": "It is",
    " Dry run: nothing was stored.": "",
}


@pytest.fixture
def load(tmp_path, django_capture_on_commit_callbacks):
    def load(*flags, **tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        with django_capture_on_commit_callbacks(execute=True):
            return run("load_records", *(tmp_path / f"{name}.csv" for name in tables), *flags)

    return load


@pytest.fixture
def desk(load):
    load(held=HELD, book=BOOK, tiers=TIERS, clauses=CLAUSES)


@pytest.fixture
def check(tmp_path):
    """The result of one line from 1 July: PASS, the amount at issue, or the codes that hold it."""

    def check(sku, quantity, price, amount, *, agreement="00000101", number="Q-1", store=False):
        row = f"{number},{agreement},2026-06-20,{sku},{quantity},{price},2026-07-01,2026-12-31,{amount}\n"
        (tmp_path / "lines.csv").write_text(LINES + row)
        flags = ["--format=jsonl", "--reader=columns", *["--dry-run"] * (not store)]
        found = json.loads(run("check_orders", tmp_path / "lines.csv", *flags))
        if found["held"]:
            return [note["code"] for note in (*found["notes"], *found["lines"][0]["notes"]) if "held" in note["code"]]
        return found["amount_at_issue_total"] if found["dispute_lines"] else "PASS"

    return check


def test_untouched_exports_and_one_clause_are_all_that_a_check_needs(desk, load, check):
    assert list(Subscription.in_force().values_list("customer", "currency")) == [("Harrow Freight", "EUR")]
    assert [check(*SEATS), check(*DEVICES), check("SETUP", 2, 250, 500)] == ["PASS"] * 3
    assert check("CORE", 10, 300, 1500) == "300.00"
    assert "0 added, 0 changed" in load(held=HELD.replace("100.00", "100.0"), book=BOOK, tiers=TIERS, clauses=CLAUSES)


def test_api_paths_and_nulls_give_the_same_records(desk, load):
    paths = (
        "SBQQ__Contract__r.ContractNumber,SBQQ__Contract__r.Account.Name,SBQQ__Contract__r.StartDate,"
        "SBQQ__Contract__r.EndDate,CurrencyIsoCode,Name,SBQQ__Product__r.ProductCode,SBQQ__Quantity__c,"
        "SBQQ__StartDate__c,SBQQ__EndDate__c,SBQQ__ProrateMultiplier__c,SBQQ__Discount__c,SBQQ__NetPrice__c,"
        "SBQQ__TerminatedDate__c\n"
        "00000101,Harrow Freight,2026-01-01,2026-12-31,EUR,SUB-1,CORE,100.0,#N/A,#N/A,"
        "1.0000,20.0,240.00000000001,#N/A\n"
    )
    assert "0 added, 0 changed, 3 unchanged" in load(held=paths)


def test_a_reports_title_total_and_footer_are_skipped(desk, load):
    report = f"Price book\nAs of 12/31/2026\n\n{BOOK}Grand Totals (3 records),,,610.00,,,\n\nConfidential\nBrightloop\n"
    assert "0 added, 0 changed, 3 unchanged" in load(book=report)


@pytest.mark.parametrize(
    "change",
    [
        {"book": BOOK.replace("60.00", "70.00")},
        {"tiers": TIERS.replace("100", "101")},
        {"clauses": "agreement,discount_pct\n*,5\n"},
        {"clauses": "agreement,discount_pct\n101,5\n"},
        {"exceptions": "agreement,order,sku,approved_by,reference,unit_price\n101,q 001,dev,VP,A-1,50\n"},
        {"contracted": "Account Name,Product Code,Price,Expiration Date\nHARROW FREIGHT,DEV,50,12/31/2026\n"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_any_change_names_and_rechecks_the_orders_that_it_touches(desk, load, check, change):
    assert check(*DEVICES, store=True) == "PASS"
    events = Event.objects.count()
    said = load("--dry-run", **change)
    assert "Order Q-1 is PASS and would be REPRICE by" in said
    assert "It would be open for a fresh review." in said
    assert (Event.objects.count(), OrderState.objects.get().recommendation) == (events, "PASS")
    for foreseen, done in DONE.items():
        said = re.sub(foreseen, done, said)
    assert load(**change) == said
    assert OrderState.objects.get().recommendation == "REPRICE"


def test_a_renewal_with_few_columns_changes_only_what_it_states(desk, load):
    said = load(renewal="agreement,convention,term_start,term_end\n101,actual-days,2027-01-01,2027-12-31\n")
    assert "Changed subscription 00000101: convention was blank and is now actual-days.\nRecords: 1 added" in said
    assert list(Subscription.in_force().values_list("customer", "currency")) == [("Harrow Freight", "EUR")]


def test_a_fixture_does_not_change_a_currency_by_omission(desk, tmp_path):
    given = [{"model": "rulebook.subscription", "fields": {"agreement": "101", "convention": "actual-days"}}]
    (tmp_path / "renewal.json").write_text(json.dumps(given))
    assert "convention was blank and is now actual-days.\n" in run("loaddata", tmp_path / "renewal.json")
    assert Subscription.in_force().get().currency == "EUR"


def test_a_dollar_sign_means_the_agreements_own_dollar(load):
    load(typed="agreement,currency,term_start,term_end\n00000101,CAD,2026-01-01,2026-12-31\n")
    held, book = HELD.replace(",EUR", ",").replace("240.00", "$240.00"), BOOK.replace("EUR,", ",$")
    load(held=held, book=book)
    assert {each.currency for model in (Subscription, PriceBookEntry) for each in model.in_force()} == {"CAD"}


def test_a_price_book_needs_no_name_or_currency_where_only_one_can_be_meant(load, check):
    book = "Product Code,List Price,Subscription Pricing\nSETUP,250.00,\n"
    load(held=HELD, book=book, clauses=CLAUSES)
    assert check("SETUP", 2, 250, 500) == "PASS"
    with pytest.raises(CommandError, match="names no currency, and the agreements are in EUR, GBP"):
        load(held=HELD.replace("101", "102").replace("EUR", "GBP"), book=book)


def test_a_blank_clause_is_cleared_and_an_absent_column_is_kept(desk, load):
    load(clauses="agreement,reductions\n*,\n")
    assert list(Clauses.in_force().values_list("convention", "reductions")) == [("months-rounded-up", "")]


def test_an_agreements_own_clause_outranks_the_default(desk, load, check):
    assert check("CORE", -10, 240, -1200) == "PASS"
    load(clauses="agreement,reductions\n00000101,Not allowed\n")
    assert check("CORE", -10, 240, -1200) == "-1200.00"


def test_an_agreement_is_found_in_any_spelling_and_one_inside_a_name_is_held(desk, check):
    assert check(*SEATS, agreement="101") == "PASS"
    assert "held-agreement-name" in check(*SEATS, agreement="MSA 00000101 (amended)")


def test_a_name_that_contains_a_stored_one_is_held_even_with_no_digit(load, check):
    load(held=HELD.replace("00000101", "MSA-HF"))
    assert "held-agreement-name" in check(*SEATS, agreement="MSA-HF (Harrow Freight)")


def test_a_tiers_bound_is_a_whole_number_however_it_is_grouped(load):
    load(tiers=TIERS.replace("100", '"1,000"').replace("(%)", "（%）"))
    assert sorted(Tier.in_force().values_list("from_quantity", flat=True)) == [1, 1000]


def test_several_price_books_hold_the_lines_until_one_is_named(desk, load, check):
    load(book=BOOK.replace("Standard", "Partner").replace("250.00", "200.00"))
    assert check("SETUP", 1, 200, 200) == ["held-price-book"]
    load(clauses="agreement,price_book\n101,partner\n")
    assert check("SETUP", 1, 200, 200) == "PASS"


def test_the_list_price_in_force_on_the_order_date_counts(desk, load, check):
    rows = "Standard,SETUP,EUR,260,one-time,2026-06-01\nStandard,SETUP,EUR,270,one-time,2026-06-21\n"
    load(book=f"price_book,sku,currency,list_price,charge,effective_from\n{rows}")
    assert check("SETUP", 1, 260, 260) == "PASS"
    assert PriceBookEntry.in_force().filter(sku="SETUP").count() == 3


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"book": BOOK + "Standard,DEV,EUR,65.00,Fixed Price,Devices,1\n"}, "held-pricing"),
        ({"book": BOOK.replace("Devices,1", "Devices,0")}, "held-sku"),
        ({"tiers": "Schedule Name,Lower Bound,Upper Bound,Discount (%)\nDevices,1,50,0\n"}, "held-pricing"),
        ({"tiers": TIERS.replace(",0\n", ",\n").replace(",10\n", ",\n")}, "held-pricing"),
        (
            {"contracted": "Account Name,Product Code,Discount (%),Expiration Date\nHarrow Freight,,5,\n"},
            "held-pricing",
        ),
        ({"held": HELD.replace("12/31/2026,EUR", ",EUR").replace("00000101", "00000102")}, "held-no-term"),
    ],
)
def test_what_an_export_cannot_price_holds_the_line(desk, load, check, change, code):
    load(**change)
    assert check(*DEVICES, agreement="102" if "held" in change else "101") == [code]


def test_an_export_replaces_the_tiers_and_holdings_that_it_covers(desk, load):
    load(tiers=TIERS.replace("100", "150"), held=HELD.replace("100.00,1/1/2026", "100.00,2/1/2026"))
    assert sorted(Tier.in_force().values_list("from_quantity", flat=True)) == [1, 150]
    assert [each.start for each in Entitlement.in_force()] == [date(2026, 2, 1)]


def quantities_on(day):
    return sum(each.quantity for row in Entitlement.in_force() for each in holdings_in(row) if each.covers(day))


@pytest.mark.parametrize("removal", ["", f"{HARROW},CORE,-100,7/1/2026,12/31/2026,6/30/2026\n"])
def test_a_terminated_subscription_is_removed_once(load, removal):
    header = f"{CONTRACT},Product Code,Quantity,Start Date,End Date,Terminated Date\n"
    load(held=f"{header}{HARROW},CORE,100,1/1/2026,12/31/2026,6/30/2026\n{removal}")
    assert (quantities_on(date(2026, 6, 30)), quantities_on(date(2026, 7, 1))) == (100, 0)


def test_a_ramps_segments_give_its_steps(load):
    header = (
        f"{CONTRACT},Product Code,Quantity,Start Date,End Date,Segment Start Date,Segment End Date,Segment Quantity"
    )
    first = f"{HARROW},CORE,80,1/1/2026,12/31/2026,1/1/2026,6/30/2026,80"
    load(held=f"{header}\n{first}\n{HARROW},CORE,40,7/1/2026,12/31/2026,7/1/2026,12/31/2026,120\n")
    assert (quantities_on(date(2026, 6, 30)), quantities_on(date(2026, 7, 1))) == (80, 120)


ZUORA = (
    "Subscription: Name,Subscription: Version,Subscription: Term Start Date,Subscription: Term End Date,"
    "Rate Plan Charge: Name,Rate Plan Charge: Quantity,Rate Plan Charge: Effective Start Date,"
    "Rate Plan Charge: Effective End Date,Rate Plan Charge: List Price Base,Rate Plan Charge Tier: Price\n"
    "A-S1,1,2026-01-01,2027-01-01,CORE,100,2026-01-01,2027-01-01,Per Month,20\n"
    "A-S1,2,2026-01-01,2027-01-01,CORE,100,2026-01-01,2026-07-01,Per Month,20\n"
    "A-S1,2,2026-01-01,2027-01-01,CORE,110,2026-07-01,2027-01-01,Per Month,{price}\n"
)


def test_zuoras_latest_segments_give_terms_quantities_and_prices(load, check):
    load(held=ZUORA.format(price=20), clauses=CLAUSES)
    assert Term.in_force().get().end == date(2026, 12, 31)
    assert (quantities_on(date(2026, 6, 30)), quantities_on(date(2026, 7, 1))) == (100, 110)
    assert (check("CORE", 10, 20, 1200, agreement="A-S1"), check("CORE", 10, 25, 1500, agreement="A-S1")) == (
        "PASS",
        "300.00",
    )


def test_a_draft_version_is_not_in_force(load):
    header, first, *drafted = ZUORA.format(price=25).splitlines()
    rows = [f"{header},Subscription: Status", f"{first},Active", *(f"{row},Draft" for row in drafted)]
    load(held="\n".join(rows) + "\n", clauses=CLAUSES)
    assert quantities_on(date(2026, 7, 1)) == 100


def test_a_zuora_segment_does_not_justify_the_order_that_repriced_it(load, check):
    load(held=ZUORA.format(price=25), clauses=CLAUSES)
    assert check("CORE", 10, 25, 1500, agreement="A-S1") == ["held-no-basis"]


def test_an_export_replaces_a_term_whose_start_was_corrected(desk, load):
    load(held=HELD.replace("1/1/2026,12/31/2026", "1/15/2026,1/14/2027"))
    assert list(Term.in_force().values_list("start", "end")) == [(date(2026, 1, 15), date(2027, 1, 14))]


def test_an_export_replaces_a_contracted_price_whose_date_was_moved(desk, load, check):
    prices = (
        "Account Name,Product Code,Price,Effective Date,Expiration Date\nHarrow Freight,CORE,200.00,{},2026-12-31\n"
    )
    load(prices=prices.format("2026-01-01"))
    assert check("CORE", 10, 200, 1000) == "PASS"
    load(prices=prices.format("2026-09-01"))
    assert check("CORE", 10, 200, 1000) == "-200.00"


def test_a_contracted_price_is_doubt_until_the_agreement_names_its_customer(load, check):
    load(held=HELD.replace("Account Name,", "").replace("Harrow Freight,", ""), book=BOOK, clauses=CLAUSES)
    assert check(*SEATS, store=True) == "PASS"
    load(prices="Account Name,Product Code,Price,Expiration Date\nHarrow Freight,CORE,200.00,2026-12-31\n")
    assert not OrderState.objects.get().recommendation
    assert [check(*SEATS), check("SETUP", 2, 250, 500, number="Q-2")] == [["held-pricing"], "PASS"]
    load(held=HELD)
    assert check(*SEATS) == "200.00"


def test_a_price_books_footer_is_skipped_under_its_product_codes(load):
    book = "Product Code,Price Book Name,List Price,Subscription Pricing,Subscription Term\n"
    load(book=f"{book}CORE,Standard,300.00,Fixed Price,12\n\nPrice Books with Products\nConfidential\n")
    assert [each.sku for each in PriceBookEntry.in_force()] == ["CORE"]


@pytest.mark.parametrize(("column", "cell", "is_said"), [("", "", True), (",Subscription Term", ",1", False)])
def test_a_price_book_with_no_subscription_term_says_what_it_assumes(tmp_path, column, cell, is_said):
    book = f"Price Book Name,Product Code,List Price,Subscription Pricing{column}\nStandard,CORE,25,Fixed Price{cell}\n"
    (tmp_path / "book.csv").write_text(book)
    call_command("load_records", tmp_path / "book.csv", stdout=(said := StringIO()), stderr=said)
    assert ("there is no Subscription Term" in said.getvalue()) is is_said


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (TIERS, "schedule Type"),
        ("tier_schedule,from_quantity,discount_pct\nT,1,0\n", "mode"),
        ("Price Book Name,Product Code,List Price\nS,A,5\n", "Subscription Pricing"),
        ("price_book,sku,list_price\nS,A,5\n", "charge"),
        ("price_book,sku,list_price\nS,A,5\n", "price_period_months"),
    ],
)
def test_a_load_names_each_missing_column_whose_default_prices_a_line(tmp_path, table, column):
    (tmp_path / "table.csv").write_text(table)
    call_command("load_records", tmp_path / "table.csv", stdout=StringIO(), stderr=(said := StringIO()))
    assert f"there is no {column}, so unless one is on record" in said.getvalue()


@pytest.mark.parametrize(
    ("line", "amount", "code", "column"),
    [
        (
            DEVICES,
            "PASS",
            "default-mode",
            "Schedule Name,Type,Lower Bound,Discount (%)\nDevices,Range,1,0\nDevices,Range,100,10\n",
        ),
        (
            ("FLOW", 1, 25, 150),
            "137.50",
            "default-period",
            "price_book,sku,list_price,price_period_months\nStandard,FLOW,25,1\n",
        ),
        (
            ("FLOW", 1, 25, 25),
            "12.50",
            "default-charge",
            "price_book,sku,list_price,charge\nStandard,FLOW,25,one-time\n",
        ),
    ],
)
def test_a_line_says_which_default_it_rests_on(desk, load, check, line, amount, code, column):
    load(flow="price_book,sku,list_price\nStandard,FLOW,25\n")
    assert check(*line, store=True) == amount
    assert code in OrderState.objects.get().note_codes.split()
    load(column=column)
    assert check(*line) == "PASS"
    assert "default-" not in OrderState.objects.get().note_codes


EXCEPTION = "agreement,order,sku,approved_by,reference,unit_price\n{},VP,A-1,240\n"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (EXCEPTION.format("101,q 01,core"), None),
        (EXCEPTION.format("101,Q-2,CORE"), "exception 00000101 / Q-2 / CORE: no order Q-2 has come in."),
        (EXCEPTION.format("101,Q-1,DEV"), "order Q-1 has no line of DEV."),
        (EXCEPTION.format("110,Q-1,CORE"), "order Q-1 is on agreement 00000101."),
        (EXCEPTION.format("110,Q-2,CORE"), "no agreement 110 is on record;"),
        (EXCEPTION.format("101,Q-2,COER"), "no price book, schedule or holding has COER;"),
        ("agreement,order,sku,available_on\n101,Q-1,COER,2026-07-01\n", "order Q-1 has no line of COER."),
        ("agreement,reductions,price_book\n*,credited,standard\n101,credited,\n", None),
        ("agreement,reductions\n110,credited\n", "clauses 110: no agreement 110 is on record."),
        ("agreement,price_book\n101,Standrad\n", "no price book Standrad is on record."),
        ("customer,sku,unit_price\nHarow Freight,CORE,5\n", "no agreement on record is with Harow Freight."),
        (TIERS, None),
        (TIERS.replace("Devices", "Device"), "tiers Device: no price book gives them to a SKU"),
    ],
)
def test_a_key_that_matches_nothing_is_named_and_loads(desk, load, check, table, cause):
    check(*SEATS, store=True)
    for said in (load("--dry-run", table=table), load(table=table), again := load(table=table)):
        assert said.count("No match for") == bool(cause)
        assert (cause or "") in said
    assert "0 added, 0 changed" in again


def test_a_likely_slip_is_listed_before_orders_that_are_yet_to_come(desk, load):
    rows = ",VP,A-1,240\n".join([*(f"101,Q-{number},CORE" for number in range(30)), "101,Q-99,COER"])
    said = load(table=EXCEPTION.format(rows)).splitlines()
    assert "COER" in said[0]
    assert said[20] == "No match for 11 more, not listed here."


def test_setup_names_only_what_the_folders_orders_leave_unmatched(tmp_path):
    exceptions = EXCEPTION.format("101,Q-1,CORE,VP,A-1,240\n101,Q-7,CORE")
    lines = LINES + "Q-1,101,2026-06-20,CORE,10,240,2026-07-01,2026-12-31,1200\n"
    for name, text in {"held": HELD, "clauses": CLAUSES, "exceptions": exceptions, "lines": lines}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    assert re.findall("no order (.*) has come in", run("setup", tmp_path)) == ["Q-7"]


def test_a_rejection_names_no_field_that_is_not_a_column(load):
    with pytest.raises(CommandError, match="row 2: entitlement 00000101 / CORE / 2026-01-01: The same record is given"):
        load(first=HELD, second=HELD.replace("100.00", "90.00"))


def test_typed_holdings_of_one_day_are_both_kept(desk, load):
    rows = "101,VAULT,2026-01-01,5,50\n101,VAULT,2026-01-01,3,45\n"
    load(typed=f"agreement,sku,start,quantity,unit_price\n{rows}")
    held = holdings_in(Entitlement.in_force().get(sku="VAULT"))
    assert [(each.quantity, each.unit_price) for each in held] == [(5, Decimal(50)), (3, Decimal(45))]


def test_a_live_source_withdraws_what_it_no_longer_has_but_not_the_desks_own(desk):
    store_record_rows([], actor="sync", whole=Whole(["101"], ["Standard"], ["Devices"]))
    assert [model.in_force().count() for model in (Entitlement, Term, PriceBookEntry, Tier, Clauses)] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agreement,reductions\n101,sometimes\n", 'row 2: .*"sometimes" is not known. Use one of: credited'),
        ("agreement,reductions,reduction_limt_pct\n101,credited,10\n", "row 1: .*if it is reduction_limit_pct"),
        ("agreement,discount_pct\n101,5\n00101,6\n", "row 3: .*given twice"),
        ("agreement,order,sku,approved_by,reference\n101,Q-1,CORE,VP,A-1\n", "row 2: .*Give what was approved"),
        ("agreement,order,sku,approved_by,reference,unit_price\n101,Q-1,CORE,,A-1,5\n", "row 2: .*approved_by"),
        ("agreement,order,sku,approved_by,reference,unit_price\n101,Q-1,CORE,VP,A-1,£5\n", "row 2: .*in GBP"),
        (
            "agreement,order,sku,approved_by,reference,unit_price,status\n"
            "101,Q-1,CORE,VP,A-1,5,Approved\n101,Q-2,CORE,VP,A-2,5,Rejected\n",
            'row 3: the row says "Rejected"',
        ),
        ("tier_schedule,from_quantity,discount_pct,mode\nT,1,0,volume\nT,5,5,graduated\n", "row 3: .*same mode"),
        ("price_book,sku,currency,list_price\nS,A,EUR,5\nS,B,EUR,tbd\n", 'row 3: list_price "tbd" is not a number'),
        (LINES.replace("unit_price,", "") + "Q-1,101,2026-06-20,CORE,1,2026-07-01,2026-12-31,5\n", "row 1: these are"),
    ],
)
def test_a_bad_table_is_named_and_nothing_loads(load, text, message):
    with pytest.raises(CommandError, match=f"bad.csv, {message}"):
        load(held=HELD, bad=text)
    assert not Subscription.objects.exists()


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (
            f"{CONTRACT},Product Code,Quantity,Start Date,End Date,Net Price",
            [f"{HARROW},CORE,{each},1/1/2026,12/31/2026,{price}" for each, price in ((20, 200), (100, 240), (20, 220))],
        ),
        (
            "agreement,sku,start,quantity,unit_price",
            [f"00000101,CORE,2026-01-01,{each},{price}" for each, price in ((20, 200), (100, 240), (20, 220))],
        ),
    ],
    ids=["exported", "typed"],
)
def test_how_holdings_are_sorted_changes_nothing(desk, load, check, header, rows):
    held, resorted = ("\n".join([header, *each, ""]) for each in (rows, rows[::-1]))
    load(held=held, copy=resorted)
    assert "0 added, 0 changed" in load(held=resorted)
    assert check("CORE", 10, 300, 1500) == "300.00"  # from the 240 of the largest


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["0.15"], "discount_pct 0.15 is read as 0.15% (row 2); if you mean 15%, write 15"),
        (
            ["5", "0.10", "0.2"],
            "discount_pct 0.1 is read as 0.1% (row 3 and 1 more like it); if you mean 10%, write 10",
        ),
        (["0.15%", "0.5 pct", "0", "1", "15", ""], None),
    ],
)
def test_a_percentage_that_may_be_a_fraction_loads_with_a_warning(tmp_path, cells, warning):
    rows = "".join(f"A-{at},{cell}\n" for at, cell in enumerate(cells))
    (path := tmp_path / "clauses.csv").write_text(f"agreement,discount_pct\n{rows}")
    call_command("load_records", str(path), stdout=StringIO(), stderr=(said := StringIO()))
    warnings = [line for line in said.getvalue().splitlines() if "is read as" in line]
    assert warnings == ([f"{path}: {warning}"] if warning else [])
    assert Clauses.in_force().count() == len(cells)
