"""What a sync makes of an org, and of each change to it."""

import json
from datetime import UTC, datetime
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command

from cotermsite.benchmark.salesforce_org import made_up_org, write_exports
from orders.auditing.verifying import verify_audit
from orders.connectors.salesforce.client import configured_org
from orders.connectors.salesforce.status import quote_link
from orders.connectors.salesforce.tables import as_csv
from orders.models import Revision, SyncedGroup
from orders.notifying.topics import TOPICS
from orders.review.signing import sign_off
from rulebook.models import ApprovedException, Clauses, ContractedPrice, Entitlement, Event, Subscription
from tests.desk import seen, state_of
from tests.orders.connectors.conftest import LINE, QUOTE, SUBSCRIPTION, stored_results, truth
from tests.orders.importing.helpers import check, write_form

SEATS = "Q-20001"  # 35 more of CORE at the price paid; its other lines are unchanged
RESPELLED = "q-020001"


def notes_of(result):
    return " ".join(note["message"] for each in (result, *result["lines"]) for note in each["notes"])


def paid_line(salesforce, number=SEATS):
    return next(line for line in salesforce.lines_of(number) if line["SBQQ__NetTotal__c"])


def test_the_org_gives_its_truth_and_a_second_sync_changes_nothing(salesforce, settings):
    settings.COTERM_READER = "embedded"
    printed = salesforce.sync()
    assert {n: (r["recommendation"] or "held", r["amount_at_issue_total"]) for n, r in printed.items()} == truth()
    assert {asked for method, asked in salesforce.requests if method != "GET"} == {"/services/oauth2/token"}
    events = Event.objects.count()
    assert salesforce.sync() == {} and salesforce.failure == "" and Event.objects.count() == events
    assert not [asked for _, asked in salesforce.requests if "NetPrice" in asked or "UnitPrice" in asked]
    assert stored_results() == truth()
    verify_audit()


def test_an_export_of_the_same_org_is_the_same_content(salesforce, tmp_path):
    salesforce.org = made_up_org(12)
    write_exports(salesforce.org, tmp_path)
    quiet = {"stdout": StringIO(), "stderr": StringIO()}
    call_command("load_records", str(tmp_path / "clauses.csv"), str(tmp_path / "records"), **quiet)
    call_command("check_orders", str(tmp_path / "orders"), "--time-zone=UTC", **quiet)
    assert list(stored_results().values()) == [("PASS", "0.00")] * 12
    assert salesforce.sync() == {} and salesforce.failure == "" and Revision.objects.count() == 12


def test_requests_grow_by_the_page(salesforce):
    salesforce.org, salesforce.page_size = made_up_org(10), 300
    few = len(salesforce.sync()), len(salesforce.requests)
    salesforce.org = made_up_org(110)
    many = len(salesforce.sync("--since=2020-01-01")), len(salesforce.requests)
    assert (few[0], many[0]) == (10, 100) and many[1] <= few[1] + 10


def test_an_edit_is_followed_both_ways(synced):
    line, quote = paid_line(synced), synced.find(QUOTE, Name=SEATS)
    for total, result in ((5900.45, "REPRICE"), (5812.45, "PASS"), (5900.45, "REPRICE")):
        synced.edit(line, SBQQ__NetTotal__c=total)
        quote["SBQQ__NetAmount__c"] = total
        assert {number: each["recommendation"] for number, each in synced.sync().items()} == {SEATS: result}
    assert state_of(SEATS).revision.number == 4
    pulled = [asked for _, asked in synced.requests if "NetTotal" in asked]
    assert len(pulled) == 1 and pulled[0].endswith(f"IN ('{quote['Id']}') ORDER BY {QUOTE}")


def test_a_change_that_moves_only_the_quotes_timestamp(synced):
    paid_line(synced)["SBQQ__EffectiveEndDate__c"] = "2027-02-15"  # a formula on the quote's end date
    synced.edit(synced.find(QUOTE, Name=SEATS))
    assert synced.sync()[SEATS]["lines"][0]["verdict"] == "TERM-NOT-COTERMINOUS"


def test_a_change_that_commits_after_a_later_one_is_not_missed(synced):
    synced.clock = datetime.now(UTC)
    synced.edit(synced.find(QUOTE, Name="Q-20002"))
    assert synced.sync() == {}
    paid_line(synced).update(SBQQ__NetTotal__c=1.0, SystemModstamp=f"{datetime.now(UTC):%Y-%m-%dT%H:%M}:00.000+0000")
    assert list(synced.sync()) == [SEATS]


def test_a_quote_that_loses_a_line_though_no_timestamp_moves(synced):
    number = next(n for n in truth() if sum(bool(each["SBQQ__NetTotal__c"]) for each in synced.lines_of(n)) > 1)
    before = state_of(number).revision.lines.count()
    synced.objects[LINE].remove(paid_line(synced, number))
    synced.add(LINE, **paid_line(synced) | {"Id": "a10000000000999AAA", "SBQQ__Number__c": 9})  # the count is as it was
    printed = synced.sync()
    assert printed.keys() == {number, SEATS} and len(printed[number]["lines"]) == before - 1


@pytest.mark.parametrize(
    ("sobject", "change", "reason"),
    [
        (QUOTE, {"IsDeleted": True}, "was deleted"),
        (QUOTE, {"SBQQ__MasterContract__c": None}, "no longer amends a contract"),
        (LINE, {"IsDeleted": True}, "no longer changes anything"),
        (LINE, {"SBQQ__NetTotal__c": None}, "cannot be read"),
    ],
)
def test_a_quote_that_gives_no_order_any_more_is_held_until_it_does(synced, sobject, change, reason):
    row = synced.find(QUOTE, Name=SEATS) if sobject == QUOTE else paid_line(synced)
    before = dict(row)
    synced.edit(row, **change)
    (result,) = synced.sync().values()
    assert (result["order"], result["recommendation"], result["held"]) == (SEATS, None, True)
    assert "held-outdated" in [note["code"] for note in result["notes"]]
    assert reason in notes_of(result) and bool(synced.failure) == (reason == "cannot be read")
    assert synced.sync() == {}
    synced.edit(row, **before)
    assert list(synced.sync()) == [SEATS] and stored_results() == truth()


def test_a_signed_order_whose_quote_is_deleted_keeps_its_review(synced, ana, client):
    sign_off(**seen(state_of(SEATS)), user=ana, agrees=True)
    client.force_login(ana)
    page = f"/admin/orders/orderstate/{state_of(SEATS).id}/change/"
    quote = synced.find(QUOTE, Name=SEATS)
    assert f'href="{synced.url}/{quote["Id"]}"' in client.get(page).text
    synced.objects[QUOTE].remove(quote)
    assert synced.sync() == synced.sync() == {} and state_of(SEATS).status == "signed"
    assert Event.objects.filter(action="order.quote_gone").count() == 1
    assert "Quote gone from Salesforce" in client.get(page).text


def test_a_quote_that_is_gone_is_not_announced_as_received(synced):
    events = Event.objects.filter(seq__gt=Event.objects.latest("seq").seq, action="order.imported")
    quote = synced.find(QUOTE, Name=SEATS)
    synced.edit(quote, IsDeleted=True)
    assert synced.sync()[SEATS]["held"] and list(TOPICS["imported"].compose(events)) == []
    assert "0 received" in next(TOPICS["digest"].compose(events)).lines[0]
    synced.edit(quote, IsDeleted=False)
    synced.sync()
    assert [each.subject for each in TOPICS["imported"].compose(events)] == [f"Order {SEATS} received"]
    assert "1 received" in next(TOPICS["digest"].compose(events)).lines[0]


def test_a_renumbered_quote_is_not_said_only_to_be_deleted(synced):
    synced.edit(synced.find(QUOTE, Name=SEATS), Name="Q-29999")
    printed = synced.sync()
    assert printed["Q-29999"]["recommendation"] == "PASS"
    assert printed[SEATS]["held"] and "renumbered" in notes_of(printed[SEATS])


def test_a_quote_that_spells_its_number_otherwise_is_still_its_orders_quote(synced):
    quote, other = synced.edit(synced.find(QUOTE, Name=SEATS), Name=RESPELLED), synced.objects["Contract"][0]
    synced.sync()
    assert stored_results() == truth()
    assert quote_link(SEATS) == (f"{configured_org()}/{quote['Id']}", False)
    synced.edit(quote, SBQQ__MasterContract__c=other["Id"])
    synced.sync()
    assert (synced.failure, state_of(SEATS).agreement) == ("", other["ContractNumber"])
    synced.edit(quote, IsDeleted=True)
    assert "was deleted" in notes_of(synced.sync()[SEATS]) and quote_link(SEATS).is_gone


def test_two_spellings_of_one_contract_number_are_rejected_until_one_gives_it_up(synced):
    other = synced.objects["Contract"][0]
    number = other["ContractNumber"]
    synced.edit(other, ContractNumber=synced.contract_of(SEATS)["ContractNumber"].lstrip("0"))
    synced.sync()
    assert state_of(SEATS).held and "rejected: 2" in synced.failure
    synced.edit(other, ContractNumber=number)
    synced.sync()
    assert stored_results() == truth()


def test_a_quote_moved_to_another_contract_and_back(synced):
    quote, own = synced.find(QUOTE, Name=SEATS), synced.contract_of(SEATS)
    for contract in (synced.objects["Contract"][0], own):
        synced.edit(quote, SBQQ__MasterContract__c=contract["Id"])
        assert list(synced.sync()) == [SEATS] and state_of(SEATS).agreement == contract["ContractNumber"]
    assert stored_results() == truth()


def test_a_changed_record_rechecks_its_orders_and_leaves_the_desks_own_alone(synced):
    typed = [list(model.objects.values()) for model in (Clauses, ApprovedException)]
    contract = synced.contract_of(SEATS)
    end = contract["EndDate"]
    synced.edit(contract, EndDate="2027-06-30")
    assert synced.sync()[SEATS]["lines"][0]["verdict"] == "TERM-NOT-COTERMINOUS"
    synced.edit(contract, EndDate=end)
    assert SEATS in synced.sync() and stored_results() == truth()
    assert typed == [list(model.objects.values()) for model in (Clauses, ApprovedException)]


@pytest.mark.parametrize("keeps_its_end", [True, False])
def test_a_contract_that_stops_being_evergreen_releases_its_orders(salesforce, keeps_its_end):
    contract = salesforce.contract_of(SEATS)
    end = contract["EndDate"]
    salesforce.edit(contract, SBQQ__Evergreen__c=True, EndDate=end if keeps_its_end else None)
    salesforce.edit(salesforce.find(QUOTE, Name="Q-20002"))
    result = salesforce.sync()[SEATS]
    assert result["held"] and "evergreen" in notes_of(result)
    salesforce.edit(contract, SBQQ__Evergreen__c=False, EndDate=end)
    assert salesforce.sync()[SEATS]["recommendation"] == "PASS" and stored_results() == truth()


def test_a_deleted_subscription_is_withdrawn(synced):
    contract = synced.contract_of(SEATS)
    held = Entitlement.in_force().filter(agreement=contract["ContractNumber"]).values_list("sku", flat=True)
    skus = set(held.all())
    for row in synced.objects[SUBSCRIPTION]:
        if (row["SBQQ__Contract__c"], row["SBQQ__ProductName__c"]) == (contract["Id"], "Core user"):
            row["IsDeleted"] = True
    assert SEATS in synced.sync() and set(held.all()) == skus - {"CORE"}


def test_a_contracted_price_comes_and_goes(synced):
    account, core = synced.contract_of(SEATS)["AccountId"], synced.find("Product2", ProductCode="CORE")["Id"]
    price = synced.add("SBQQ__ContractedPrice__c", SBQQ__Account__c=account, SBQQ__Product__c=core, SBQQ__Price__c=400)
    assert synced.sync()[SEATS]["lines"][0]["verdict"] == "UNIT-PRICE-NOT-CONTRACTED"
    synced.edit(price, SBQQ__Price__c="a lot")
    assert synced.sync()[SEATS]["held"] and "rejected: 1" in synced.failure
    synced.objects["SBQQ__ContractedPrice__c"].clear()
    synced.sync()
    assert stored_results() == truth() and not ContractedPrice.in_force().exists()


def test_a_second_price_book_and_renamed_ones_change_no_result(synced):
    book = synced.add("Pricebook2", Name="Partners", IsActive=True)
    for entry in list(synced.objects["PricebookEntry"]):
        fields = {name: value for name, value in entry.items() if name != "Id"}
        synced.add("PricebookEntry", **fields | {"Pricebook2Id": book["Id"], "UnitPrice": 1})
    synced.edit(synced.objects["Pricebook2"][0], Name="Direct")
    synced.edit(synced.objects["SBQQ__DiscountSchedule__c"][0], Name="By size")
    synced.sync()
    assert synced.failure == "" and stored_results() == truth()


def test_a_bad_record_holds_its_own_orders_and_no_others(synced, client, ana):
    contract = synced.contract_of(SEATS)
    end = contract["EndDate"]
    synced.edit(contract, EndDate="2020-01-01")
    printed = synced.sync()
    assert printed[SEATS]["held"] and {state_of(n).agreement for n in printed} == {contract["ContractNumber"]}
    client.force_login(ana)
    assert contract["ContractNumber"] in synced.told.getvalue() and "1 rejected" in client.get("/admin/").text
    synced.edit(contract, EndDate=end)
    synced.sync()
    assert stored_results() == truth() and "rejected" not in client.get("/admin/").text


@pytest.mark.parametrize("fault", ["a namesake", "no price", "no code that fits"])
def test_a_rejected_price_holds_even_a_line_that_takes_the_price_paid(synced, fault):
    core = synced.find("Product2", ProductCode="CORE")
    entry = synced.find("PricebookEntry", Product2Id=core["Id"], CurrencyIsoCode="USD")
    book = synced.add("Pricebook2", Name=synced.objects["Pricebook2"][0]["Name"], IsActive=True)
    changes = {
        "a namesake": {"Pricebook2Id": book["Id"]},
        "no price": {"UnitPrice": None},
        "no code that fits": {"Product2Id": synced.add("Product2", ProductCode="X" * 250)["Id"]},
    }
    bad = synced.add("PricebookEntry", **{name: entry[name] for name in entry.keys() - {"Id"}} | changes[fault])
    synced.sync()
    assert "The rest were synced" in synced.failure
    assert state_of(SEATS).held == (fault != "no code that fits")
    synced.objects["PricebookEntry"].remove(bad)
    synced.sync()
    assert synced.failure == "" and stored_results() == truth()


@pytest.mark.parametrize("syncs_between", [True, False])
def test_a_clone_repeats_its_quote_only_while_that_quote_exists(synced, syncs_between):
    def copy(sobject, row, **changes):
        return synced.add(sobject, **{name: row[name] for name in row.keys() - {"Id"}} | changes)

    quote = synced.find(QUOTE, Name=SEATS)
    clone = copy(QUOTE, quote, Name="Q-30001")
    for line in synced.lines_of(SEATS):
        copy(LINE, line, **{QUOTE: clone["Id"]})
    if syncs_between:
        assert synced.sync()["Q-30001"]["held"]
    synced.edit(quote, IsDeleted=True)
    synced.sync()
    assert (state_of(SEATS).held, state_of("Q-30001").recommendation) == (True, "PASS")
    synced.edit(quote, IsDeleted=False)
    assert "Q-30001" in notes_of(synced.sync()[SEATS])
    verify_audit()


@pytest.mark.parametrize("spelling", [SEATS, RESPELLED])
@pytest.mark.parametrize("remedy", [{"Name": "Q-20002"}, {"IsDeleted": True}])
def test_two_quotes_with_one_number_are_held_until_one_gives_it_up(synced, remedy, spelling):
    other = synced.edit(synced.find(QUOTE, Name="Q-20002"), Name=spelling)
    result = synced.sync()[SEATS]
    assert result["held"] and "another quote has the same number" in notes_of(result)
    assert "rejected: 1" in synced.failure and synced.sync() == {}
    synced.edit(other, **remedy)
    assert synced.sync()[SEATS]["recommendation"] == "PASS" and synced.failure == ""
    assert state_of(SEATS).agreement == synced.contract_of(SEATS)["ContractNumber"]
    assert not SyncedGroup.objects.exclude(problem="").exists()


def test_an_org_with_one_currency_and_fewer_fields(salesforce, settings):
    settings.COTERM_SALESFORCE_CURRENCY = "EUR"
    salesforce.objects["PricebookEntry"] = [e for e in salesforce.objects["PricebookEntry"] if "EUR" in e.values()]
    salesforce.hide("CurrencyIsoCode", "SBQQ__EffectiveQuantity__c", "SBQQ__ProductCode__c", "SBQQ__Notes__c")
    del salesforce.objects["User"]
    result = salesforce.sync()[SEATS]
    assert (salesforce.failure, result["recommendation"], result["currency"]) == ("", "PASS", "EUR")
    assert set(Subscription.objects.values_list("currency", flat=True)) == {"EUR"}


def test_a_currency_that_is_set_after_the_first_sync_reaches_every_record_and_order(salesforce, settings):
    salesforce.objects["PricebookEntry"] = [e for e in salesforce.objects["PricebookEntry"] if "USD" in e.values()]
    salesforce.hide("CurrencyIsoCode")
    salesforce.add(
        "SBQQ__ContractedPrice__c",
        SBQQ__Account__c=salesforce.contract_of(SEATS)["AccountId"],
        SBQQ__Product__c=paid_line(salesforce)["SBQQ__Product__c"],
        SBQQ__Price__c=100,
    )
    result = salesforce.sync()[SEATS]
    assert (result["recommendation"], result["currency"]) == ("REPRICE", "USD")
    before = stored_results()
    settings.COTERM_SALESFORCE_CURRENCY = "EUR"
    results = salesforce.sync()
    assert (salesforce.failure, results.keys()) == ("", before.keys())
    assert {each["currency"] for each in results.values()} == {"EUR"} and stored_results() == before
    assert salesforce.sync() == {} and len(salesforce.requests) == 11


def test_an_org_that_has_every_field_gives_the_same_results(salesforce, capsys):
    objects = salesforce.objects
    for line in objects[LINE]:
        upgraded = objects[SUBSCRIPTION][0]["Id"] if line["SBQQ__Existing__c"] else None
        line.update(SBQQ__UpgradedSubscription__c=upgraded, SBQQ__DiscountScheduleType__c=None)
    for row in (*objects[LINE], *objects["Product2"]):
        row.update(SBQQ__SubscriptionType__c="Renewable", SBQQ__ChargeType__c=None)
    for row in objects[SUBSCRIPTION]:
        row.update(SBQQ__TerminatedDate__c=None, SBQQ__Bundled__c=False)
    for row in objects["Contract"]:
        row["SBQQ__Evergreen__c"] = False
    for row in objects["User"]:
        row["Email"] = "rep@desk.example"
    salesforce.sync()
    call_command("doctor")
    assert "pulled without" not in capsys.readouterr().out and stored_results() == truth()
    assert SyncedGroup.objects.get(name=SEATS).seller_email == "rep@desk.example"
    assert "rep@" not in state_of(SEATS).revision.source_text


def test_figures_are_written_out_exactly():
    row = json.loads('{"A": 1.0E7, "B": 0.10, "C": 12, "D": 2.5E-4, "E": null}', parse_float=Decimal)
    assert as_csv("ABCDE", [row]) == b"A,B,C,D,E\n10000000,0.10,12.0,0.00025,\n"


def test_what_the_api_writes_and_sellers_type(salesforce):
    quote = salesforce.find(QUOTE, Name=SEATS)
    quote["SBQQ__Notes__c"] = '<p>Said "yes",\r\nthen\0 left \ud83d</p>'
    paid_line(salesforce, "Q-20002")["SBQQ__ProductCode__c"] = None
    salesforce.edit(salesforce.add(QUOTE, Name="Q-NEW", SBQQ__Type__c="Quote"))
    printed = salesforce.sync()
    assert printed.keys() == truth().keys() - {"Q-20002"} and "Q-20002" in salesforce.told.getvalue()
    assert state_of(SEATS).revision.sales_notes.startswith('Said "yes", then')


def test_a_first_sync_from_a_date_leaves_older_quotes_until_they_change(salesforce):
    salesforce.clock = datetime(2021, 5, 1, tzinfo=UTC)
    salesforce.edit(salesforce.find(QUOTE, Name=SEATS))
    assert salesforce.sync("--since=2021-05-01")[SEATS]["recommendation"] == "PASS" and len(stored_results()) == 1
    assert salesforce.sync() == {}
    salesforce.edit(paid_line(salesforce, "Q-20002"))
    assert list(salesforce.sync()) == ["Q-20002"]
    assert len(salesforce.sync("--since=2000-01-01")) == 41 and stored_results() == truth()


@pytest.mark.parametrize(("status", "result"), [("Approved", "PASS"), ("Rejected", "held"), ("Denied", "held")])
def test_a_quote_that_is_turned_down_is_held_and_its_revision_is_named(synced, status, result):
    synced.edit(synced.find(QUOTE, Name=SEATS), SBQQ__Status__c=status)
    synced.sync()
    assert stored_results()[SEATS][0] == result
    assert (f"Order {SEATS} is revised" in synced.told.getvalue()) == (result == "held")


def test_a_form_is_held_for_as_long_as_its_quote_cannot_be_read(salesforce, tmp_path):
    line = paid_line(salesforce)
    start = line["SBQQ__EffectiveStartDate__c"]
    salesforce.edit(line, SBQQ__EffectiveStartDate__c="soon")
    salesforce.sync()
    agreement = salesforce.contract_of(SEATS)["ContractNumber"]
    form = write_form(tmp_path / "a.txt", number=RESPELLED, agreement=agreement)
    assert "soon" in check(form).notes["held-unread-quote"]
    salesforce.edit(line, SBQQ__EffectiveStartDate__c=start)
    salesforce.sync()
    assert "held-unread-quote" not in state_of(RESPELLED).note_codes


@pytest.mark.parametrize(
    ("fields", "said"), [({"SBQQ__NetAmount__c": 500}, "total"), ({"SBQQ__Notes__c": "Plus $500 setup fee"}, "notes")]
)
def test_a_quote_that_charges_with_no_changed_line_is_rejected(salesforce, fields, said):
    salesforce.objects[LINE].remove(paid_line(salesforce))
    salesforce.edit(salesforce.find(QUOTE, Name=SEATS), **{"SBQQ__NetAmount__c": 0} | fields)
    salesforce.sync()
    assert f"order {SEATS}: no line changes anything, but its {said}" in salesforce.told.getvalue()


def test_a_mended_quote_lifts_the_hold_on_an_export_of_itself(salesforce, tmp_path):
    salesforce.org = made_up_org(2)
    write_exports(salesforce.org, tmp_path)
    call_command("load_records", str(tmp_path / "clauses.csv"), stdout=StringIO(), stderr=StringIO())
    line = next(each for each in salesforce.org.objects[LINE] if each["SBQQ__NetTotal__c"])
    start, line["SBQQ__EffectiveStartDate__c"] = line["SBQQ__EffectiveStartDate__c"], "soon"
    salesforce.sync()
    assert "held-unread-quote" in check(tmp_path / "orders", "--time-zone=UTC").notes
    line["SBQQ__EffectiveStartDate__c"] = start
    salesforce.sync("--since=2000-01-01")
    assert list(stored_results().values()) == [("PASS", "0.00")] * 2
