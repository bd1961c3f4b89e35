"""One order to a number, however it is spelt, and never a silent revision."""

import io
from datetime import date
from importlib import import_module

import docx
import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from orders.auditing.verifying import replay, verify_audit
from orders.checking.rechecking import open_orders, recheck_orders
from orders.importing import conductor
from orders.importing.conductor import import_orders
from orders.importing.receiving import content_digest
from orders.importing.rows import new_revision
from orders.models import Check, OrderKey, OrderState, Revision
from orders.review.disputes import move_dispute
from orders.review.signing import sign_off
from orders.state.rebuilding import rebuild_states
from rulebook.models import Event, Provisioning, Subscription
from rulebook.records import store_records
from rulebook.trail.actions import ORDER_IMPORTED, RECORDS_CHANGED
from rulebook.trail.chain import record
from tests.builders import a_draft, a_line
from tests.desk import ScriptedReader, seen, state_of, store, store_agreement, store_all
from tests.orders.importing.helpers import OVERPRICED, TWENTY, check, write_export, write_form
from tests.orders.intake.test_contradictions import on_paper

pytestmark = pytest.mark.django_db


@pytest.fixture(params=[1, 250], ids=["in two batches", "in one batch"])
def _batch_size(request, monkeypatch):
    monkeypatch.setattr(conductor, "ORDERS_PER_BATCH", request.param)


@pytest.mark.parametrize("spelling", ["ao-1", "AO 1", "AO\N{EN DASH}001", "AO1", "#AO-1", "AO #1"])
def test_another_spelling_is_the_same_order(tmp_path, spelling):
    check(write_export(tmp_path / "a.csv"))
    assert "1 already stored" in check(write_export(tmp_path / "b.csv", number=spelling, agreement="msa-01")).err
    assert check(write_export(tmp_path / "c.csv", OVERPRICED, number=spelling)).results == [("AO-1", "REPRICE")]
    assert list(Revision.objects.values_list("order", "number")) == [("AO-1", 1), ("AO-1", 2)]


@pytest.mark.usefixtures("_batch_size")
def test_a_factor_saved_without_its_zeros_is_the_same_content(tmp_path):
    def export(name, factor):
        return write_export(tmp_path / name, a_line(service_start="2026-01-01", factor=factor, extended="2000.00"))

    first, saved_again = export("a.csv", "1.0000"), export("b.csv", "1")
    assert check(first, saved_again).ok
    assert "1 already stored" in check(saved_again).err
    check(export("c.csv", "0.9"))
    check(saved_again)
    assert [str(each.lines.get().factor) for each in Revision.objects.order_by("number")] == ["1.0000", "0.9"]
    verify_audit()


@pytest.mark.parametrize("other", ["ao-01", "#AO-1"])
def test_orders_stored_under_two_spellings_each_keep_their_own(other):
    drafts = a_draft(), a_draft(TWENTY, number=other)
    for draft in drafts:  # as 0.1.0 stored them
        revision, lines = new_revision(draft, content_digest(draft.order), 1)
        record(ORDER_IMPORTED, actor="ida", rows=[revision, *lines])
    rebuild_states(actor="ida")
    store_all(drafts)
    assert dict(OrderState.objects.values_list("number", "recommendation")) == {"AO-1": "PASS", other: "PASS"}
    store_all([a_draft(OVERPRICED, number="AO 1")])
    assert (state_of("AO-1").revision.number, state_of(other).revision.number) == (2, 1)
    verify_audit()


@pytest.mark.usefixtures("_batch_size")
class TestOneNumberTwiceInARun:
    def test_holds_the_order_and_names_both_files(self, tmp_path):
        write_export(tmp_path / "a.csv")
        write_export(tmp_path / "b.csv", TWENTY, number="ao-1")
        dry, run = check(tmp_path, "--dry-run"), check(tmp_path)
        assert not run.ok and run.results[-1] == ("AO-1", None) and dry.out == run.out
        assert "b.csv says otherwise than a.csv" in run.notes["held-number-clash"]
        assert "Orders: 1 (1 lines). PASS: 0. REPRICE: 0. Held for a person: 1." in run.err
        assert Revision.objects.count() == 1

    def test_the_rejected_file_given_again_replaces_the_first_only_on_purpose(self, tmp_path):
        write_export(tmp_path / "a.csv", OVERPRICED)
        sound = write_export(tmp_path / "b.csv")
        check(tmp_path)
        again = check(sound)
        assert not again.ok and "--make-current" in again.err and state_of().at_issue == 2849
        assert check(sound, "--make-current").results == [("AO-1", "PASS")]

    def test_a_sound_part_never_replaces_a_faulty_one(self, tmp_path):
        write_export(tmp_path / "a.csv", OVERPRICED)
        write_export(tmp_path / "b.csv")
        assert {result for _, result in check(tmp_path).results} == {"REPRICE"}
        assert state_of().held and state_of().at_issue == 2849

    def test_with_the_same_content_prints_it_once(self, tmp_path):
        run = check(write_export(tmp_path / "a.csv"), write_export(tmp_path / "copy.csv"))
        assert run.ok and run.results == [("AO-1", "PASS")]

    def test_outlasts_rechecks_until_one_is_made_current(self, tmp_path):
        first = write_export(tmp_path / "a.csv")
        write_export(tmp_path / "b.csv", TWENTY)
        check(tmp_path)
        head = verify_audit().head
        check(tmp_path)
        list(recheck_orders(open_orders(), actor="ida"))
        assert check(first).results == [("AO-1", None)] and verify_audit().head == head
        assert check(first, "--make-current").results == [("AO-1", "PASS")]
        assert not any(differences for _, differences in replay(Check.objects.all()))


def test_a_number_stored_on_another_agreement_is_rejected(tmp_path):
    check(write_form(tmp_path / "a.txt", OVERPRICED))
    events, other = Event.objects.count(), write_form(tmp_path / "b.txt", agreement="MSA-2")
    run = check(other)
    assert not run.ok and not run.out and Event.objects.count() == events
    assert "it is on agreement MSA-2, and the number is stored on agreement MSA-1, from a.txt" in run.err
    assert "It moves from agreement MSA-1 to MSA-2." in check(other, "--make-current", "--dry-run").err
    assert check(other, "--make-current").ok and state_of().agreement == "MSA-2"


def test_a_fixture_with_one_number_twice_loads_nothing(tmp_path):
    write_form(tmp_path / "a.txt")
    write_form(tmp_path / "b.txt", TWENTY)
    fixture = tmp_path / "orders.jsonl"
    fixture.write_text("".join(f'{{"model": "orders.order", "fields": {{"file": "{n}.txt"}}}}\n' for n in "ab"))
    with pytest.raises(CommandError, match="b.txt.*came earlier in this run, in .*a.txt"):
        call_command("loaddata", fixture)
    assert not Event.objects.exists()


@pytest.mark.usefixtures("_batch_size")
def test_an_order_that_repeats_anothers_lines_is_held(tmp_path):
    second = a_line(number=2, quantity="20", extended="1139.60")
    write_form(tmp_path / "a.txt", a_line(), second)
    write_form(tmp_path / "b.txt", TWENTY, a_line(number=2), number="AO-2", agreement="msa 1")
    write_form(tmp_path / "c.txt", a_line(), second, number="AO-3", agreement="MSA-2")
    write_form(tmp_path / "d.txt", a_line(), number="AO-4")
    dry, run = check(tmp_path, "--dry-run"), check(tmp_path)
    assert run.results == [("AO-1", "PASS"), ("AO-2", None), ("AO-3", "PASS"), ("AO-4", "PASS")]
    assert "order AO-1" in run.notes["held-repeated-order"]
    assert dry.out == run.out == check(tmp_path).out


def test_a_batch_is_planned_again_if_another_writer_got_in_while_it_was_read():
    class Overtaken(ScriptedReader):
        def read(self, narratives):
            store(OVERPRICED)
            return super().read(narratives)

    (late,) = import_orders([a_draft()], reader=Overtaken(), actor="ida")
    assert (late.arrival, late.revision_number, state_of().recommendation) == ("revised", 2, "PASS")


def test_the_index_of_orders_can_be_rebuilt():
    store()
    store(number="AO-2")
    store(TWENTY)
    store(TWENTY, raised_by="Another Seller")
    before = list(OrderKey.objects.order_by("id").values())
    OrderKey.objects.all().delete()
    rebuild_states(actor="ida")
    assert list(OrderKey.objects.order_by("id").values()) == before and len(before) == 2


class TestAnEarlierRevision:
    @pytest.fixture
    def earlier(self, tmp_path):
        check(earlier := write_form(tmp_path / "a.txt"))
        check(write_form(tmp_path / "b.txt", OVERPRICED))
        return earlier

    @pytest.mark.parametrize("flags", [(), ("--dry-run",)])
    def test_is_named_as_ignored_with_the_orders_own_result(self, earlier, flags):
        events, run = Event.objects.count(), check(earlier, *flags)
        assert run.results == [("AO-1", "REPRICE")] and Event.objects.count() == events
        assert "Order AO-1 is ignored" in run.err and "--make-current" in run.err

    def test_can_be_made_current_on_purpose(self, earlier, ana):
        sign_off(**seen(state_of()), user=ana, agrees=True)
        for flags in (["--dry-run"], []):
            run = check(earlier, "--make-current", *flags)
            assert run.results == [("AO-1", "PASS")]
            assert "made current again, as revision 3. It is reopened" in run.err
        assert (state_of().revision.number, state_of().status) == (3, "open")
        assert "1 already stored" in check(earlier, "--make-current").err
        verify_audit()

    def test_is_current_again_when_a_live_source_says_so(self):
        for line in (a_line(), OVERPRICED, a_line(), a_line()):
            (last,) = import_orders([a_draft(line)], reader=ScriptedReader(), actor="sync", live=True)
        assert (last.arrival, last.revision_number, state_of().recommendation) == ("already stored", 3, "PASS")


@pytest.mark.parametrize(("is_signed", "was"), [(True, "signed off and returned"), (False, "returned")])
def test_a_revision_names_both_the_review_and_the_dispute_that_it_ends(tmp_path, ana, is_signed, was):
    check(write_form(tmp_path / "a.txt", OVERPRICED))
    if is_signed:
        sign_off(**seen(state_of()), user=ana, agrees=True)
    move_dispute(**seen(state_of()), user=ana, stage="returned")
    for flags in (["--dry-run"], []):
        assert f"It is reopened: it was {was}." in check(write_form(tmp_path / "b.txt"), *flags).err


def test_the_same_file_leaves_a_signed_order_alone_after_a_record_changes(tmp_path, ana):
    check(file := write_form(tmp_path / "a.txt"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    records = tmp_path / "subscriptions.csv"
    records.write_text("agreement,term_start,term_end,convention\nMSA-1,2026-01-01,2026-11-30,actual-days\n")
    call_command("load_records", records)
    events = Event.objects.count()
    for flags in (["--dry-run"], []):
        assert check(file, *flags).results == [("AO-1", "PASS")]
    assert (Event.objects.count(), state_of().status) == (events, "signed")
    for flags in (["--dry-run"], []):
        run = check(file, "--new-check", *flags)
        assert run.results == [("AO-1", "REPRICE")] and "gets a new check. It is reopened" in run.err
    assert state_of().status != "signed"


def test_a_file_of_which_more_is_read_now_keeps_the_sign_off_that_0_1_0_gave_it(ana):
    sign_off(**seen(store()), user=ana, agrees=True)
    assert store(order_type="Amendment").status == "signed"
    assert store(unaccounted=("Onboarding fee 400.00",)).status == "held"


@pytest.mark.parametrize("format", ["table", "jsonl", "csv"])
def test_a_pass_on_the_orders_own_record_says_so(tmp_path, format):
    run = check(write_form(tmp_path / "a.txt"), format=format)
    assert "own copy was used" in " ".join(run.out.split())
    assert "PASS but not clean: 1" in run.out + run.err


@pytest.mark.usefixtures("_batch_size")
@pytest.mark.parametrize("flags", [(), ("--dry-run",)], ids=["stored", "dry run"])
@pytest.mark.parametrize("step", [1, -1], ids=["after", "before"])
def test_a_copy_that_cannot_be_read_holds_the_order(tmp_path, step, flags):
    sound, spoilt = write_export(tmp_path / "a.csv"), write_export(tmp_path / "b.csv", OVERPRICED, number="ao-1")
    spoilt.write_text(spoilt.read_text().replace("CORE,10", "CORE,ten-ish"))
    assert check(*[sound, spoilt][::step], *flags).results[-1] == ("AO-1", None)
    if not flags:
        assert "held-number-clash" in state_of("AO-1").note_codes
        verify_audit()
        assert check(sound, "--make-current").results == [("AO-1", "PASS")]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("SO-2026-0013", "SO20260013", 1),
        ("SO-2026-1013", "so 20261013", 1),
        ("SO-1312", "No. SO-1312", 1),
        ("SO-2026-15", "SO202615", 1),
        ("SO-20", "SO No. 20", 1),
        ("Q-1-23", "Q-12-3", 2),
    ],
)
def test_a_gap_between_digits_counts_unless_it_follows_a_year(tmp_path, first, second, count):
    check(write_export(tmp_path / "a.csv", number=first))
    check(write_export(tmp_path / "b.csv", TWENTY, number=second))
    assert OrderState.objects.count() == count


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [("extended", "worth", None), ("2026-09-05", "03/04/2026", None), ("sku,quantity", "owner,stage", "PASS")],
)
def test_a_table_that_is_refused_whole_holds_the_orders_that_it_has_lines_of(tmp_path, old, new, result):
    refused = write_export(tmp_path / "b.csv", TWENTY)
    refused.write_text(refused.read_text().replace(old, new))
    run = check(write_export(tmp_path / "a.csv"), refused)
    assert not run.ok and run.results[-1] == ("AO-1", result)


def test_migrating_gives_a_stored_number_its_new_key(tmp_path):
    check(write_export(tmp_path / "a.csv", number="SO20260013"))
    OrderKey.objects.update(key="so20260013")
    import_module("orders.migrations.0014_numbers_with_a_year").ask_for_a_rebuild(apps, None)
    call_command("migrate", verbosity=0)
    assert check(write_export(tmp_path / "b.csv", TWENTY, number="SO-2026-13")).results == [("SO20260013", "PASS")]
    verify_audit()


def test_provisioning_counts_under_either_spelling_that_0_1_0_stored(tmp_path):
    store_agreement()
    twin = Subscription(agreement="msa-1", convention="actual-days", version=1)
    early = Provisioning(agreement="msa-1", order="AO-1", sku="CORE", available_on=date(2026, 8, 1), version=1)
    record(RECORDS_CHANGED, rows=[twin, early], actor="lee")
    assert check(write_export(tmp_path / "a.csv")).results == [("AO-1", "REPRICE")]


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_signed_order_that_a_later_file_marks_is_printed_again(tmp_path, ana, flags):
    check(good := write_export(tmp_path / "a.csv"))
    sign_off(**seen(state_of()), user=ana, agrees=True)
    (bad := tmp_path / "b.csv").write_text(good.read_text().replace("569.80", "lots"))
    assert "could not be read" in check(good, bad, *flags).notes["source-differs-after-review"]


@pytest.mark.parametrize(
    ("own", "printed", "is_on_record", "result"),
    [
        ("Siemens Austria Ltd", "Siemens Australia Ltd", True, ""),
        ("Siemens Austria Ltd", "Siemens Austira Ltd", False, "PASS"),
        ("Harrow Freight Ltd", "Harrow Freight", True, "PASS"),
        ("Westfield Schools", "Eastfield Schools", False, ""),
        ("Harrow Freight Ltd", "Harrow Freight Holdings Ltd", False, ""),
        ("Harrow Freight Ltd", "Harrow Freight Holdings", False, "PASS"),
        ("Harrow Freight Ltd", "Harrow Freight Holdings", True, ""),
        ("Harrow Freight Ltd", "Birch Dental Inc (Harrow Freight Ltd)", False, ""),
        ("Harrow Freight Ltd", "Harrow Freight Pty Ltd", False, ""),
        ("Intel Corp", "Intelsat Corp", False, ""),
        ("Northwest Bank", "Northeast Bank", False, ""),
        ("City of Portland", "Port of Portland", False, ""),
        ("University of Portland", "Univ of Portland", False, "PASS"),
        ("Harrow Freight Ltd", "", True, "PASS"),
        ("Wren Inc", "Wren K.K.", False, ""),
        ("Citigroup Inc", "Citi", False, "PASS"),
        ("Acme Fund I LP", "Acme Fund II LP", False, ""),
        ("Müller & Söhne GmbH", "Mueller und Soehne GmbH", False, "PASS"),
    ],
)
def test_a_name_that_is_on_record_is_no_misspelling(own, printed, is_on_record, result):
    store_agreement(customer=own)
    if is_on_record:
        store_agreement("MSA-2", customer=printed)
    store(customer=printed)
    assert (state_of().recommendation or "") == result


@pytest.mark.parametrize(("line", "result"), [(1, "REPRICE"), (2, None)])
def test_provisioning_for_a_line_that_has_moved_is_not_passed_over(tmp_path, line, result):
    store_agreement()
    early = Provisioning(agreement="MSA-1", order="AO-1", sku="CORE", line=line, available_on=date(2026, 8, 1))
    store_records([early], actor="lee")
    assert check(write_export(tmp_path / "a.csv")).results == [("AO-1", result)]


def test_a_batch_is_read_again_if_another_writer_stored_its_number_in_another_spelling():
    class Overtaken(ScriptedReader):
        def read(self, narratives):
            store(number="ao-01")
            return super().read(narratives)

    (late,) = import_orders([a_draft()], reader=Overtaken(), actor="ida")
    assert (late.arrival, late.finding.recommendation, state_of("ao-01").status) == ("already stored", "PASS", "open")


def test_what_a_run_takes_back_is_what_it_gave(monkeypatch):
    monkeypatch.setattr(conductor, "ORDERS_PER_BATCH", 1)
    items = import_orders([a_draft(), a_draft(TWENTY)], reader=ScriptedReader(), actor="ida")
    assert next(items).finding.recommendation == "PASS"
    store(OVERPRICED)
    assert list(items)[-1].earlier.recommendation == "PASS"


@pytest.mark.parametrize("names", ["a.txt a.csv b.csv", "a.csv a.txt b.txt", "a.txt b.csv a.csv"])
def test_a_repeat_shows_through_a_second_source(tmp_path, names):
    for name in names.split():
        write, words = (write_form, "As signed.") if name.endswith("txt") else (write_export, "As quoted.")
        file = write(tmp_path / name, a_line(narrative=words), number=f"AO-{name[0]}")
        dry, run = check(file, "--dry-run"), check(file)
    assert "held-repeated-order" in run.notes and dry.out == run.out


def test_an_unreadable_copy_holds_the_order_beside_an_earlier_revision_too(tmp_path):
    check(earlier := write_export(tmp_path / "a.csv", OVERPRICED))
    check(write_export(tmp_path / "b.csv"))
    (spoilt := tmp_path / "c.csv").write_text(earlier.read_text().replace("CORE,10", "CORE,ten"))
    dry, run = check(earlier, spoilt, "--dry-run"), check(earlier, spoilt)
    assert run.results[-1] == ("AO-1", None) and dry.out == run.out


def a_vendors_form(path, old, new):
    document = docx.Document(io.BytesIO(on_paper()[1]))
    for paragraph in document.paragraphs:
        paragraph.text = paragraph.text.replace(old, new).replace("MSA-HF", "MSA-1")
    document.save(path)
    return path


@pytest.mark.parametrize(
    ("ending", "is_kept"),
    [
        ("(EU)", True),
        ("EMEA", True),
        ("Part 2", True),
        ("- 2", True),
        ("– A", True),
        ("Rev 2", False),
        ("DRAFT", False),
        ("PAID", False),
    ],
)
def test_a_vendors_order_number_keeps_an_ending_that_tells_orders_apart(tmp_path, ending, is_kept):
    store_agreement()
    run = check(a_vendors_form(tmp_path / "a.docx", "A-101", f"A-101 {ending}"))
    assert run.results == [(f"A-101 {ending}" if is_kept else "A-101", "PASS")]


@pytest.mark.parametrize("ending", ["(EU)", "(Europe)", "North America"])
def test_a_vendors_form_is_on_the_agreement_that_it_names_in_full(tmp_path, ending):
    store_agreement("MSA-7")
    store_agreement(f"MSA-7 {ending}", core="180.00")
    assert check(a_vendors_form(tmp_path / "a.docx", "MSA-HF", f"MSA-7 {ending}")).results == [("A-101", "REPRICE")]


@pytest.mark.parametrize(
    ("number", "result"),
    [
        ("AO-1 Rev 2", None),
        ("AO-1 (signed)", None),
        ("AO-1 FINAL", None),
        ("AO_1", None),
        ("1.0", None),
        ("AO-1-2", "PASS"),
        ("AO-1B", "PASS"),
    ],
)
def test_provisioning_under_nearly_the_orders_number_is_not_passed_over(tmp_path, number, result):
    store_agreement()
    store_records([Provisioning(agreement="MSA-1", order="AO-1", sku="CORE", available_on=date(2026, 8, 1))], actor="l")
    assert check(write_export(tmp_path / "a.csv", number=number)).results == [(number, result)]


def test_a_second_source_that_ends_a_dispute_says_so(tmp_path, ana):
    check(write_export(tmp_path / "a.csv", OVERPRICED), write_form(tmp_path / "a.txt"))
    move_dispute(**seen(state_of()), user=ana, stage="returned")
    mended = write_form(tmp_path / "b.txt", OVERPRICED)
    assert all("It is reopened: it was returned" in check(mended, *flags).err for flags in (["--dry-run"], []))
    assert state_of().status == "open"


def test_a_part_that_lost_a_clash_does_not_replace_the_whole_when_its_folder_is_run_again(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    write_export(inbox / "a.csv", OVERPRICED), write_export(inbox / "b.csv", TWENTY)
    check(inbox)
    check(write_export(tmp_path / "whole.csv", OVERPRICED, TWENTY), "--make-current")
    run = check(inbox)
    assert run.results == [("AO-1", "REPRICE")] and "2 superseded" in run.err
    assert check(inbox / "b.csv", "--make-current").results == [("AO-1", "PASS")]


@pytest.mark.parametrize(("customer", "result"), [("Pellam Limited", "PASS"), ("Pellam GmbH", None)])
def test_a_vendors_form_for_a_sister_company_is_held(tmp_path, customer, result):
    store_agreement(customer="Pellam Ltd")
    form = a_vendors_form(tmp_path / "a.docx", "2026-09-05", f"2026-09-05\nCustomer: {customer}")
    assert check(form).results == [("A-101", result)]


def test_a_vendors_form_on_two_agreements_is_refused(tmp_path):
    store_agreement(), store_agreement("MSA-2")
    assert "more than one agreement" in check(a_vendors_form(tmp_path / "a.docx", "MSA-HF", "MSA-1 and MSA-2")).err


def test_a_repeat_is_one_in_any_case_and_after_migrating(tmp_path):
    check(write_export(tmp_path / "a.csv", a_line(narrative="More seats.")))
    OrderKey.objects.update(lines_digest="as it was")
    import_module("orders.migrations.0016_repeats_in_any_case").Migration.operations[0].code(apps, None)
    call_command("migrate", verbosity=0)
    again = write_export(tmp_path / "b.csv", a_line(narrative="more  seats"), number="AO-2")
    assert "held-repeated-order" in check(again).notes


def test_a_repeat_through_a_second_source_shows_in_one_run(tmp_path):
    words = a_line(narrative="As signed.")
    write_export(tmp_path / "a.csv"), write_form(tmp_path / "a.txt", words)
    write_export(tmp_path / "b.csv", words, number="AO-2")
    dry, run = check(tmp_path, "--dry-run"), check(tmp_path)
    assert "held-repeated-order" in run.notes and dry.out == run.out
