"""A form and an export of one order."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import permutations

import pytest
from django.core.management import call_command

from orders.auditing.verifying import replay, verify_audit
from orders.models import Check, LaterSource, OrderState, Revision
from orders.models.comparison import differences
from orders.review.assigning import assign
from orders.review.errors import Refused
from orders.review.queue import next_order
from orders.review.signing import close_unchecked, sign_off
from rulebook.models import Event
from tests.builders import a_draft, a_line, an_order
from tests.desk import seen, state_of, store_agreement, store_all
from tests.orders.importing.helpers import OVERPRICED, TWENTY, check, write_export, write_form

pytestmark = pytest.mark.django_db
BOTH_WAYS = pytest.mark.parametrize("writers", list(permutations([(write_form, "a.txt"), (write_export, "a.csv")])))


@BOTH_WAYS
def test_that_agree_are_one_order_whose_sign_off_stands(tmp_path, ana, writers):
    first, second = (write(tmp_path / name) for write, name in writers)
    check(first)
    sign_off(**seen(state_of()), user=ana, agrees=True)
    run = check(second)
    assert run.results == [("AO-1", "PASS")] and "has a second source" in run.err
    assert (state_of().status, Revision.objects.count(), LaterSource.objects.count()) == ("signed", 1, 1)
    events = Event.objects.count()
    assert "2 already stored" in check(tmp_path).err and Event.objects.count() == events
    verify_audit()


@BOTH_WAYS
def test_that_differ_hold_the_order_until_one_is_mended(tmp_path, writers):
    (write_first, first), (write_second, second) = writers
    check(write_first(tmp_path / first))
    file = write_second(tmp_path / second, TWENTY)
    dry, run = check(file, "--dry-run"), check(file)
    assert run.results == [("AO-1", None)] and dry.out == run.out and state_of().status == "held"
    assert "CORE differs in quantity, amount" in run.notes["held-sources-differ"]
    assert check(write_first(tmp_path / first, TWENTY)).results == [("AO-1", "PASS")]
    assert check(write_second(tmp_path / second, OVERPRICED)).results == [("AO-1", None)]
    assert check(write_second(tmp_path / second, TWENTY), "--make-current").results == [("AO-1", "PASS")]
    assert not any(found for _, found in replay(Check.objects.all()))


def test_in_one_run_print_the_order_once(tmp_path):
    run = check(write_form(tmp_path / "a.txt", OVERPRICED), write_export(tmp_path / "a.csv"))
    assert run.ok and run.results == [("AO-1", None)]


def test_that_differ_mark_a_signed_order_and_keep_its_sign_off(tmp_path, ana):
    check(write_export(tmp_path / "a.csv"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    run = check(write_form(tmp_path / "a.txt", OVERPRICED))
    assert "unit price" in run.notes["source-differs-after-review"] and "keeps its review, and is marked" in run.err
    assert (state_of().status, state_of().marked) == ("signed", True)
    call_command("recheck")
    check(write_form(tmp_path / "a.txt"))
    assert (state_of().status, state_of().marked) == ("signed", False)
    verify_audit()


def test_a_start_that_only_the_second_source_speaks_of_holds_the_order(tmp_path):
    check(write_export(tmp_path / "a.csv"))
    run = check(write_form(tmp_path / "a.txt", a_line(narrative="The seats went live on 1 August 2026.")))
    assert "only the form says" in run.notes["held-sources-differ"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"sku": "VAULT"}, ["VAULT is only on the form", "CORE is only in the export"]),
        ({"quantity": "11"}, ["CORE differs in quantity"]),
        ({"unit_price": "201.00"}, ["CORE differs in unit price"]),
        ({"service_start": "2026-09-20"}, ["CORE differs in start"]),
        ({"coterm_end": "2027-12-31"}, ["CORE differs in end"]),
        ({"extended": "569.81"}, ["CORE differs in amount"]),
        ({"currency": "EUR"}, ["CORE differs in currency"]),
        ({"sku": "core", "factor": None, "coded_type": "", "item": "Seats"}, []),
        ({"unit_price": "400.00"}, ["CORE differs in unit price"]),
        ({"unit_price": "16.67", "price_period_months": 1, "factor": None}, []),
        ({"unit_price": "56.98", "factor": None}, []),
        ({"unit_price": None, "prorated_unit_price": Decimal("56.98")}, []),
        ({"unit_price": None, "prorated_unit_price": Decimal("56.98"), "factor": None}, []),
        ({"unit_price": None, "prorated_unit_price": Decimal("59.83")}, ["CORE differs in unit price"]),
    ],
)
def test_what_is_charged_is_compared_however_it_is_printed(change, named):
    export = an_order(a_line(currency="USD"))
    assert list(differences(replace(export, lines=(a_line(**change),)), export)) == named


@pytest.mark.parametrize(("customer", "differs"), [("Zenith Zoo", True), ("HARROW FREIGHT, INC.", False), ("", False)])
def test_a_form_for_another_customer_differs(customer, differs):
    export = replace(an_order(a_line()), customer="Harrow Freight")
    assert bool(list(differences(replace(export, customer=customer), export))) == differs


def test_a_seller_whom_only_the_second_source_names_may_not_sign_or_keep_it_from_others(tmp_path, ana, ben):
    check(write_export(tmp_path / "a.csv"))
    assign(seen={"AO-1": state_of().current_check_id}, user=ana, assignee="ana")
    assert "has a second source" in check(write_form(tmp_path / "a.txt", raised_by="ana")).err
    with pytest.raises(Refused, match="You raised"):
        sign_off(**seen(state_of()), user=ana, agrees=True)
    assert next_order(OrderState.objects.order_by("gross", "id"), ben) == state_of()
    sign_off(**seen(state_of()), user=ben, agrees=True)
    assert state_of().status == "signed"


THIN = (
    "order,agreement,order_date,sku,type,quantity,unit_price,service_start,coterm_end,extended\n"
    "AO-1,MSA-1,2026-09-05,CORE,Expansion,10,200.00,2026-09-19,2026-12-31,569.80\n"
)


@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    569.80", "   €569.80", "is in EUR"),
        ("Harrow Freight", "Borealis Mining", "is for Borealis Mining"),
        ("2026-01-01 to 2026-12-31", "2026-07-01 to 2027-06-30", "prints the current term"),
        ("   200.00   2026", " 2,400.00   2026", "differ"),
        ("0.2849", "0.5000", "CORE is PRORATION-MISCOMPUTED"),
        ("Expansion  ", "New product", "CORE is UNIT-PRICE-NOT-CONTRACTED"),
    ],
)
def test_what_only_the_form_prints_is_compared_with_the_records(tmp_path, ana, is_signed, old, new, said):
    store_agreement()
    (export := tmp_path / "a.csv").write_text(THIN)
    form = write_form(tmp_path / "a.txt", customer="Harrow Freight")
    assert check(export, form).results == [("AO-1", "PASS")]
    if is_signed:
        sign_off(**seen(state_of()), user=ana, agrees=True)
    assert old in form.read_text()
    form.write_text(form.read_text().replace(old, new))
    dry, run = check(form, "--dry-run"), check(form)
    assert said in run.notes["source-differs-after-review" if is_signed else "held-sources-differ"]
    assert dry.out == run.out and (state_of().marked if is_signed else state_of().held)
    assert not any(found for _, found in replay(Check.objects.all()))


@BOTH_WAYS
def test_a_clash_is_settled_only_by_a_file_of_its_own_kind(tmp_path, writers):
    (write_first, first), (write_second, second) = writers
    right, wrong = write_second(tmp_path / second), write_second(tmp_path / f"b{second}", OVERPRICED)
    check(write_first(tmp_path / first))
    assert check(right, wrong).results[-1] == ("AO-1", None)
    revised = write_first(tmp_path / first, a_line(narrative="More seats"))
    for flags in ([], ["--make-current"]):
        assert "held-number-clash" in check(revised, *flags).notes
    assert "held-sources-differ" in check(wrong, "--make-current").notes
    assert check(right, "--make-current").results == [("AO-1", "PASS")] and Revision.objects.count() == 2
    verify_audit()


def test_loaddata_reads_a_second_sources_words(tmp_path, capsys):
    write_export(tmp_path / "a.csv")
    write_form(tmp_path / "a.txt", sales_notes="Switched on 1 August 2026.")
    objects = [{"model": "orders.order", "fields": {"file": name}} for name in ("a.csv", "a.txt")]
    (tmp_path / "a.json").write_text(json.dumps(objects))
    call_command("loaddata", str(tmp_path / "a.json"))
    assert "that differ" in capsys.readouterr().out
    assert "only the form says" in check("--unchecked").notes["held-sources-differ"]


def test_an_order_that_is_reopened_is_not_also_said_to_keep_its_review(tmp_path, ana):
    check(write_export(tmp_path / "a.csv"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    files = write_export(tmp_path / "a.csv", TWENTY), write_form(tmp_path / "a.txt")
    for flags in (["--dry-run"], []):
        said = check(*files, *flags).err
        assert said.count("It is reopened") == 1 and "It is held" in said and "keeps its review" not in said


def test_two_mended_sources_in_one_run_are_not_said_to_differ(tmp_path, ana):
    check(write_form(tmp_path / "b.txt"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    run = check(write_export(tmp_path / "a.csv", TWENTY), write_form(tmp_path / "b.txt", TWENTY))
    assert run.results == [("AO-1", "PASS")] and "reopened" in run.err and "differ" not in run.err


def test_a_clash_names_the_two_files_of_its_kind(tmp_path):
    check(write_form(tmp_path / "a.txt"))
    run = check(write_export(tmp_path / "a.csv"), write_export(tmp_path / "b.csv", OVERPRICED))
    assert "b.csv says otherwise than a.csv" in run.notes["held-number-clash"]


def test_a_start_is_not_lost_because_the_other_source_mentions_the_same_day(tmp_path):
    export = write_export(tmp_path / "a.csv", a_line(narrative="Quote sent 1 August 2026"))
    form = write_form(tmp_path / "a.txt", a_line(narrative="Switched on 1 August 2026"))
    assert check(export).results == [("AO-1", "PASS")]
    assert check(form).results == [("AO-1", None)]
    verify_audit()


def test_a_form_that_is_dated_after_the_term_is_not_covered_by_its_export(tmp_path):
    export = write_export(tmp_path / "a.csv", order_date=date(2026, 12, 20))
    assert check(export, write_form(tmp_path / "a.txt", order_date=date(2026, 12, 28))).results == [("AO-1", "PASS")]
    assert check(write_form(tmp_path / "a.txt", order_date=date(2027, 1, 5))).results == [("AO-1", None)]


def test_what_holds_an_exports_line_holds_it_behind_a_form(tmp_path):
    check(write_form(tmp_path / "a.txt"))
    store_all([replace(a_draft(a_line(unsure="the subscription is evergreen.")), source_name="a.csv")])
    assert state_of().held and Revision.objects.count() == 1


def test_a_mended_form_is_not_said_to_differ_from_a_closed_order(tmp_path, ana):
    check(write_export(tmp_path / "a.csv"), write_form(tmp_path / "a.txt", TWENTY))
    close_unchecked(**seen(state_of()), user=ana, reason="The form was wrong.")
    assert "has a second source" in check(write_form(tmp_path / "a.txt")).err


def test_a_form_and_an_export_can_be_made_current_together(tmp_path):
    files = write_export(tmp_path / "a.csv"), write_form(tmp_path / "a.txt")
    check(*files, write_form(tmp_path / "b.txt", OVERPRICED))
    assert check(*files, "--make-current").results == [("AO-1", "PASS")]


@pytest.mark.parametrize(("end", "is_held"), [("2026-12-31", False), ("2027-09-18", True)])
def test_a_bundled_part_that_only_the_export_lists_is_judged(tmp_path, end, is_held):
    check(write_form(tmp_path / "a.txt"))
    part = a_line(number=2, sku="VAULT", unit_price="0", extended="0", coterm_end=end, bundled=True)
    store_all([replace(a_draft(a_line(), part), source_name="a.csv")])
    assert state_of().held == is_held and Revision.objects.count() == 1


def test_a_doubt_that_only_the_second_source_raises_holds(tmp_path):
    early = {"sku": "VAULT", "unit_price": "50.00", "service_start": "2026-08-01", "factor": "0.4191"}
    vault = a_line(number=2, **early, extended="209.55", narrative="Switched on 1 August 2026")
    store_all([replace(a_draft(a_line(), vault), source_name="a.csv")])
    form = write_form(tmp_path / "a.txt", a_line(), vault, sales_notes="Both lines were switched on 1 August 2026.")
    assert check(form).results == [("AO-1", None)]


@BOTH_WAYS
@pytest.mark.parametrize("is_mended", [True, False], ids=["mended", "done without"])
def test_one_that_cannot_be_read_holds_the_other_in_its_run(tmp_path, writers, is_mended):
    sound, spoilt = (write(tmp_path / name) for write, name in writers)
    whole = spoilt.read_text()
    spoilt.write_text(whole.replace("0.2849", "a third"))
    dry, run = check(tmp_path, "--dry-run"), check(tmp_path)
    assert run.results[-1] == ("AO-1", None) and dry.out == run.out
    assert f"{spoilt.name} could not be read" in run.notes["held-number-clash"]
    assert check(sound).results == [("AO-1", None)]
    spoilt.write_text(whole)
    assert (check(spoilt) if is_mended else check(sound, "--make-current")).results == [("AO-1", "PASS")]
    assert not any(found for _, found in replay(Check.objects.all()))
    verify_audit()


def load_customer(tmp_path, customer, *flags):
    (records := tmp_path / "terms.csv").write_text(
        f"agreement,term_start,term_end,customer\nMSA-1,2026-01-01,2026-12-31,{customer}\n"
    )
    call_command("load_records", str(records), *flags)


@pytest.mark.parametrize("is_signed_first", [True, False])
def test_records_that_fail_only_the_second_source_mark_a_signed_order(tmp_path, ana, is_signed_first):
    store_agreement(customer="")
    (export := tmp_path / "a.csv").write_text(THIN)
    form = write_form(tmp_path / "a.txt", customer="Harrow Freight")
    check(*[export] if is_signed_first else [export, form])
    sign_off(**seen(state_of()), user=ana, agrees=True)
    check(form)
    for customer, is_marked in (("Borealis Mining", True), ("Harrow Freight", False)):
        load_customer(tmp_path, customer)
        call_command("recheck")
        assert (state_of().status, state_of().marked) == ("signed", is_marked)
    verify_audit()


def test_a_load_names_an_order_whose_second_source_it_fails(tmp_path, capsys):
    store_agreement(customer="")
    (export := tmp_path / "a.csv").write_text(THIN)
    check(export)
    check(write_form(tmp_path / "a.txt", customer="Harrow Freight"))
    load_customer(tmp_path, "Borealis Mining", "--dry-run")
    assert "Order AO-1 is PASS and would be held" in capsys.readouterr().out


def test_a_second_source_that_replaces_another_names_it(tmp_path):
    check(write_export(tmp_path / "a.csv"), write_form(tmp_path / "first.txt", OVERPRICED))
    assert "This form replaces first.txt." in check(write_form(tmp_path / "mended.txt")).err


def test_loaddata_gives_no_result_for_an_order_that_it_revises(tmp_path, ana, capsys):
    store_agreement()
    check(write_export(tmp_path / "a.csv"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    early = {"agreement": "MSA-1", "order": "AO-1", "sku": "CORE", "available_on": "2026-08-01"}
    revised = {"file": write_export(tmp_path / "b.csv", TWENTY).name}
    objects = [{"model": "rulebook.provisioning", "fields": early}, {"model": "orders.order", "fields": revised}]
    (fixture := tmp_path / "a.json").write_text(json.dumps(objects))
    call_command("loaddata", str(fixture))
    said = "".join(capsys.readouterr())
    assert "It is reopened" in said and "keeps its review" not in said
