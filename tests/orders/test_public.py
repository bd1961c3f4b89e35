import io
import pickle
import re
import subprocess
import sys
from dataclasses import fields as fields_of
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal, getcontext, localcontext
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from orders import public
from orders.intake.options import with_keywords
from orders.models import Original, Revision
from rulebook.engine import facts
from tests.desk import person
from tests.installations import ROOT, Installation
from tests.orders.api.conftest import an_order as fields
from tests.orders.importing.helpers import OVERPRICED, check, write_form

GUIDE = (ROOT / "docs/python.md").read_text()
NEW_YEAR = date(2026, 1, 1)
APPROVED = facts.ApprovedException(sku="CORE", approved_by="VP", reference="A-1", unit_price=Decimal(210))


@pytest.fixture
def folder(tmp_path, settings):
    settings.COTERM_READER = "columns"
    (folder := tmp_path / "orders").mkdir()
    write_form(folder / "AO-1.txt")
    write_form(folder / "AO-2.txt", OVERPRICED, number="AO-2")
    return folder


def test_the_guide_lists_every_name():
    assert [name for name in public.__all__ if not re.search(rf"`{name}[`(]", GUIDE)] == []


def test_the_guides_examples_run_as_a_plain_script(folder, tmp_path):
    desk = Installation(tmp_path / "home", COTERM_READER="columns", PYTHONPATH=str(ROOT))
    desk.output("migrate")
    desk.output("add_user", "ana", "--role", "reviewer")
    del desk.env["DJANGO_SETTINGS_MODULE"]
    script = "\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL))
    done = subprocess.run([sys.executable, "-c", script], env=desk.env, cwd=tmp_path, capture_output=True, text=True)
    printed = done.stdout.splitlines()
    assert printed[:3] == ["AO-1 PASS 0", "AO-2 REPRICE 2849", "CORE TIES []"], done.stderr
    assert "'order': 'AO-1'" in printed[3] and printed[4] == "signed"


def test_files_are_read_and_judged_without_a_database(folder):
    findings = [public.judge(draft.order, reader="phrase") for draft in public.read_files(folder)]
    assert [(each.recommendation, each.at_issue) for each in findings] == [("PASS", 0), ("REPRICE", 2849)]
    assert public.judge(public.draft_from_fields(fields()).order, reader="phrase").at_issue == 2849


def test_check_files_gives_what_the_command_prints(folder, db):
    assert len(list(public.check_files(str(folder), dry_run=True))) == 2 and not Revision.objects.exists()
    findings = list(public.check_files([folder / "AO-1.txt", str(folder / "AO-2.txt")]))
    assert [public.as_json(each) for each in findings] == check(folder).orders
    assert public.finding_of("ao-02") == findings[1]
    with pytest.raises(public.NoSuchOrder):
        public.finding_of("AO-3")


def test_a_draft_keeps_its_original_from_another_process_or_folder(folder, db, monkeypatch):
    monkeypatch.chdir(folder.parent)
    drafts = pickle.loads(pickle.dumps(list(public.read_files("orders"))))
    monkeypatch.chdir(folder)
    assert [each.finding.at_issue for each in public.import_orders(drafts)] == [0, 2849]
    assert Original.objects.count() == 2


def test_a_mapping_may_begin_with_a_byte_order_mark():
    assert "Deal heat" in public.IntakeOptions(mapping='\ufeffharmless = ["Deal heat"]').harmless


def test_a_rejected_file_is_raised_after_the_rest_are_checked(folder, db):
    (folder / "0-empty.txt").touch()
    numbers = []
    with pytest.raises(public.FilesRejected, match="0-empty.txt: the file is empty"):
        numbers.extend(each.number for each in public.check_files(folder))
    assert numbers == ["AO-1", "AO-2"]


def test_review_needs_a_reviewer_and_the_check_that_they_saw(folder, ana):
    list(public.check_files(folder))
    review = public.review_of("AO-1")
    for username in (person("aud", "auditor").username, "nobody"):
        with pytest.raises(public.Refused, match="not an active reviewer"):
            public.sign_off(review, username=username, agrees=True)
    finding = public.correct_reading(review, 1, username="ana", reason="I asked.", start=date(2026, 9, 10))
    assert finding.at_issue == -4920
    with pytest.raises(public.Refused, match="checked again"):
        public.sign_off(review, username="ana", agrees=True)
    assert public.sign_off(public.review_of("AO-2"), username="ana", agrees=True).status == "signed"
    assert public.replay() == public.replay("AO-1") == [] and public.verify_audit().orders == 2


def test_a_mistaken_argument_is_named(folder, ana):
    with pytest.raises(public.BadFields, match=r"lines\.0\.quantity"):
        public.draft_from_fields(fields(line={"quantity": "ten"}))
    list(public.check_files(folder))
    review = public.review_of("AO-1")
    with pytest.raises(public.Refused, match="`agrees`"):
        public.sign_off(review, username="ana", agrees="no")
    for name, value in (("kind", "New product"), ("start", "2026-09-10"), ("start", datetime(2026, 9, 10, 9))):
        with pytest.raises(public.Refused, match=f"`{name}`"):
            public.correct_reading(review, 1, username="ana", reason="I asked.", **{name: value})


def test_an_argument_of_the_wrong_type_is_named(folder, ana):
    list(public.check_files(folder))
    review = public.review_of("AO-1")
    for name, call in (
        ("number", lambda: public.finding_of(1)),
        ("number", lambda: public.review_of(None)),
        ("review", lambda: public.sign_off("AO-1", username="ana", agrees=True)),
        ("comment", lambda: public.sign_off(review, username="ana", agrees=True, comment=None)),
        ("review", lambda: public.correct_reading("AO-1", 1, username="ana", reason="I asked.", kind="expansion")),
        ("reason", lambda: public.correct_reading(review, 1, username="ana", reason=None, kind="expansion")),
        ("finding", lambda: public.as_json(review)),
        ("earlier_head", lambda: public.verify_audit(earlier_head=public.verify_audit())),
        ("earlier_head", lambda: public.verify_audit(earlier_head=None)),
        ("number", lambda: public.replay(None)),
        ("make_current", lambda: list(public.check_files(folder, make_current="false"))),
        ("new_check", lambda: list(public.check_files(folder, new_check="no"))),
        ("dry_run", lambda: public.import_orders([], dry_run=None)),
        ("paths", lambda: list(public.check_files(None))),
        ("paths", lambda: list(public.read_files([folder, None]))),
        ("paths", lambda: list(public.read_files(b"order,agreement"))),
        ("paths", lambda: list(public.read_files(io.StringIO("order,agreement")))),
    ):
        with pytest.raises(TypeError, match=f"`{name}` must be"):
            call()
    with pytest.raises(public.Refused, match="`line`"):
        public.correct_reading(review, "CORE", username="ana", reason="I asked.", kind="expansion")
    assert public.review_of("AO-1") == review


def test_a_mistyped_keyword_is_refused_at_the_call():
    with pytest.raises(TypeError, match=r"check_files.*'dryrun'"):
        public.check_files("orders", dryrun=True)


def test_a_head_read_from_a_file_may_end_its_line(folder, db):
    list(public.check_files(folder))
    assert public.verify_audit(earlier_head=public.verify_audit().head + "\n").orders == 2
    with pytest.raises(public.NotAHead):
        public.verify_audit(earlier_head="\n")


def test_one_draft_needs_no_list_and_no_record(folder, db):
    draft = public.draft_from_fields(fields())
    (imported,) = public.import_orders(draft)
    assert imported.finding.at_issue == public.judge(draft.order, None, reader="columns").at_issue == 2849


def test_options_take_the_commands_words():
    options = public.IntakeOptions(separator="semicolon", decimal_mark="comma", date_order="DMY")
    assert (options.separator, options.decimal_mark, options.date_order) == (";", ",", "dmy")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"date_order": "day first"}, "use one of 'dmy'"),
        ({"time_zone": "Mars/Olympus"}, "is not known"),
        ({"mapping": 'colour = "Colour"'}, "not one of our columns"),
        ({"price_period_months": "12"}, "is '12'; give an integer"),
        ({"mapping": "desk.toml"}, "give that file's text"),
        ({"mapping": Path("desk.toml")}, "give that file's text"),
        ({"mapping": {"order": "Deal ID"}}, "give a mapping file's text"),
        ({"price_period_months": "12"}, "from 1 to 120"),
        ({"time_zone": ZoneInfo("UTC")}, "`time_zone` is .* give its name"),
        ({"sheet": 0}, "`sheet` is 0; give its name"),
    ],
)
def test_a_bad_option_is_a_coterm_error(given, message):
    with pytest.raises(public.CotermError, match=message) as raised:
        public.IntakeOptions(**given)
    assert isinstance(raised.value, public.BadOption) and isinstance(raised.value, ValueError)


def test_what_is_no_draft_does_not_pass_as_imported(folder, db):
    for item in (str(folder), fields(), public.draft_from_fields(fields()).order):
        for items in ([item], item):
            with pytest.raises(TypeError, match="read_files or draft_from_fields"):
                list(public.import_orders(items))


@pytest.mark.parametrize(
    ("sku", "quantity", "price", "extended", "result"),
    [
        ("VAULT", 10, "100.00", "284.90", ("REPRICE", 2849)),  # list, without the partner's 10%
        ("VAULT", 10, "90.00", "256.41", ("PASS", 0)),
        ("VAULT", 10, "81.00", "230.76", ("PASS", 0)),  # less the discount that the holdings share
        ("TIERED", 60, "72.00", "1230.76", ("PASS", 0)),
        ("TIERED", 60, "81.00", "1384.61", ("REPRICE", 15385)),
    ],
)
def test_a_built_record_is_judged_as_a_loaded_one(sku, quantity, price, extended, result):
    first, last, ten = date(2026, 1, 1), date(2026, 12, 31), Decimal(10)
    tiers = facts.Tiers("Volume", (facts.Tier(50, Decimal(20)), facts.Tier(1, Decimal(0)), facts.Tier(10, ten)))
    record = public.StoredRecord(
        subscription=facts.Subscription(convention="actual-days"),
        terms=(facts.Term(first, last),),
        catalogue=(facts.Product("VAULT", Decimal(100)), facts.Product("TIERED", Decimal(100), tiers=tiers)),
        entitlements=(facts.Entitlement("CORE", first, last, Decimal(100), Decimal(243), ten, ten),),
    )
    line = {"sku": sku, "type": "New product", "quantity": quantity, "unit_price": price, "extended": extended}
    order = public.draft_from_fields(fields(line=line | {"protected_price": None})).order
    finding = public.judge(order, record, reader="columns")
    assert (finding.recommendation, finding.at_issue) == result


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"clauses": facts.Clauses(reductions="not_allowed")}, "clauses.reductions: give one of credited, swap-only"),
        ({"default_clauses": facts.Clauses(reductions="no")}, "default_clauses.reductions: give one of"),
        ({"clauses": facts.Clauses(reduction_limit_pct=Decimal(150))}, "reduction_limit_pct: give 0 to 100"),
        ({"catalogue": [facts.Product("CORE", 16.99)]}, "catalogue.0.list_price: give Decimal, not float"),
        ({"catalogue": [facts.Product("CORE", Decimal("NaN"))]}, "give a finite number"),
        ({"catalogue": [facts.Product("CORE", Decimal.from_float(200.1))]}, "list_price: give at most 20 decimal"),
        ({"clauses": facts.Clauses(discount_pct=Decimal.from_float(12.3))}, "discount_pct: give at most 20 decimal"),
        ({"provisioning": [facts.Provisioning("CORE ", date(2026, 9, 12))]}, "provisioning.0.sku: give a SKU"),
        ({"contracted": [facts.ContractedPrice(" CORE", 80)]}, "contracted.0.sku: give a SKU"),
        ({"entitlements": [facts.Entitlement("", date(2026, 1, 1))]}, "entitlements.0.sku: give a SKU"),
        ({"catalogue": [facts.Product("CORE", -1)]}, "give 0 or more"),
        ({"catalogue": [facts.Product("CORE", 100, charge="one_time")]}, "charge: give one of"),
        ({"catalogue": [facts.Product("CORE", 100, price_period_months=0)]}, "give 1 to 120"),
        ({"subscription": facts.Subscription(convention="", currency="usd")}, "give an ISO code"),
        ({"terms": [facts.Term(datetime(2026, 1, 1), date(2026, 12, 31))]}, "start: give date, not datetime"),
        ({"terms": [facts.Term(date(2026, 1, 1), date.max)]}, "end: give 1900-01-01 to 2199-12-31"),
        ({"limits": "backdating at most 30 days"}, "limits: give a tuple, not str"),
        ({"limits": ["term is short"]}, 'limits.0: it has no "at most"'),
        ({"catalogue": [facts.Product("CORE", 100), facts.Product("core", 90)]}, "catalogue.1: it has the sku of"),
        ({"contracted": [facts.ContractedPrice("CORE", each) for each in (200, 210)]}, "give only one"),
        ({"schedule": facts.Schedule([facts.Price("CORE", each, None) for each in (200, 210)], None)}, "only one"),
        ({"provisioning": [facts.Provisioning("CORE", date(2026, 9, day)) for day in (12, 19)]}, "only one"),
        ({"entitlements": [facts.Entitlement("CORE", date(2026, 2, 1), date(2026, 1, 1))]}, "on 2026-01-01, before it"),
        ({"entitlements": [facts.Entitlement("CORE", NEW_YEAR, quantity=5)] * 2}, "entitlements.1: it repeats"),
        ({"entitlements": [facts.Entitlement(sku, NEW_YEAR, quantity=5) for sku in ("CORE", "core")]}, "it repeats"),
        ({"terms": [facts.Term(date(2026, month, 1), date(2026, 12, 31)) for month in (6, 1)]}, "overlaps"),
        ({"contracted": [facts.ContractedPrice("CORE")]}, "either a price or a discount"),
        ({"contracted": [facts.ContractedPrice("CORE", 200, 10)]}, "either a price or a discount"),
        ({"catalogue": [facts.Product("CORE", 100, percent=20)]}, "takes a percent"),
        ({"exceptions": [replace(APPROVED, approved_by=" ")]}, "give approved_by"),
        ({"exceptions": [replace(APPROVED, max_quantity=-1)]}, "max_quantity: give 0 or more"),
        ({"contracted": [facts.ContractedPrice("*", discount_pct=10)]}, "name one SKU"),
        ({"exceptions": [replace(APPROVED, discount_pct=10)]}, "not both"),
        ({"exceptions": [replace(APPROVED, unit_price=None)]}, "charged_from or ends_on"),
    ],
)
def test_a_built_record_is_refused_where_loading_would_refuse_it(given, message):
    with pytest.raises(public.BadFields, match=message):
        public.judge(public.draft_from_fields(fields()).order, public.StoredRecord(**given), reader="columns")


def test_a_changed_order_is_judged_or_its_bad_field_is_named():
    order = public.draft_from_fields(fields()).order

    def with_line(**changes):
        return replace(order, lines=(replace(order.lines[0], **changes),))

    assert public.judge(with_line(currency="$"), public.StoredRecord(exceptions=(APPROVED,))).recommendation == "PASS"
    for changed, message in (
        (replace(order, lines=()), "order.lines: give at least one"),
        (with_line(extended=598.29), "order.lines.0.extended: give Decimal, not float"),
        (with_line(service_start="2026-09-19"), "service_start: give date, not str"),
    ):
        with pytest.raises(public.BadFields, match=message):
            public.judge(changed, reader="columns")


def test_a_changed_draft_is_imported_or_its_bad_field_is_named(folder, db):
    draft = public.draft_from_fields(fields())
    (line,) = draft.order.lines
    for changes, message in (
        ({"lines": ()}, "order.lines: give at least one"),
        ({"lines": [replace(line, extended=598.29)]}, "order.lines.0.extended: give Decimal, not float"),
        ({"order_date": "2026-09-05"}, "order.order_date: give date, not str"),
        ({"number": 12}, "order.number: give str, not int"),
        ({"number": ""}, "order.number: give the order's number"),
    ):
        with pytest.raises(public.BadFields, match=message):
            list(public.import_orders(replace(draft, order=replace(draft.order, **changes))))
    assert not Revision.objects.exists()
    changed = replace(draft, order=replace(draft.order, lines=[replace(line, quantity=10, unit_price=210)]))
    assert [each.finding.at_issue for each in public.import_orders(changed)] == [2849]
    assert [each.arrival for each in public.import_orders(draft)] == [public.Arrival.ALREADY_STORED]


def test_an_integer_stands_for_a_decimal():
    line = {"quantity": "-10", "type": "", "unit_price": "200.00", "extended": "-569.80"}
    order = public.draft_from_fields(fields(line=line)).order
    record = public.StoredRecord(
        entitlements=[facts.Entitlement("CORE", date(2026, 1, 1), date(2026, 12, 31), 50, 200)],
        clauses=facts.Clauses(reductions="credited", reduction_limit_pct=10),
    )
    (found,) = public.judge(order, record, reader="columns").lines
    assert (found.verdict, found.at_issue) == ("REDUCTION-NOT-PERMITTED", -56980)
    order = public.draft_from_fields(fields(line={"unit_price": "200.00", "extended": "2000.00"})).order
    (found,) = public.judge(replace(order, lines=(replace(order.lines[0], factor=1),)), reader="columns").lines
    assert (found.verdict, found.at_issue) == ("PRORATION-MISCOMPUTED", 143020)


def test_judge_says_that_a_draft_is_not_its_order():
    with pytest.raises(TypeError, match="a draft's `order`"):
        public.judge(public.draft_from_fields(fields()))


def test_rejections_survive_the_way_back_from_a_worker_process(tmp_path):
    error = pickle.loads(pickle.dumps(public.FilesRejected(list(public.read_files(tmp_path / "nope")))))
    assert str(error) == str(error.rejections[0]) and "no such file" in str(error)


def test_the_callers_decimal_precision_changes_nothing(folder, db):
    with localcontext(prec=2):
        assert public.judge(public.draft_from_fields(fields()).order, reader="columns").at_issue == 2849
        found = [(each.recommendation, each.at_issue, getcontext().prec) for each in public.check_files(folder)]
        assert found == [("PASS", 0, 2), ("REPRICE", 2849, 2)]
        assert public.as_json(public.finding_of("AO-2"))["amount_at_issue_total"] == "28.49"
        assert public.replay() == [] and public.verify_audit().orders == 2
    assert {each.arrival for each in public.import_orders(public.read_files(folder))} == {public.Arrival.ALREADY_STORED}


@pytest.mark.parametrize("options", [None, {"date_order": "dmy"}])
def test_mistaken_options_are_not_blamed_on_the_files(folder, options):
    for call in (public.read_files, public.check_files):
        with pytest.raises(TypeError, match="give an IntakeOptions"):
            list(call(folder, options))


def test_the_guide_lists_every_field_of_a_record():
    todo, missing = [public.StoredRecord], []
    while todo:
        for field in fields_of(kind := todo.pop()):
            if f"`{field.name}`" not in GUIDE:
                missing.append(f"{kind.__name__}.{field.name}")
            named = (getattr(facts, name) for name in re.findall(r"facts\.(\w+)", str(field.type)))
            todo += named
    assert missing == []


def test_a_caller_is_told_keywords_and_not_flags(folder, db):
    header = "order,agreement,order_date,sku,type,quantity,unit_price,service_start,coterm_end,extended"
    (folder / "t.csv").write_text(f"{header}\nAO-3,M-1,05/09/2026,CORE,Expansion,1,1,06/09/2026,07/09/2026,1\n")
    (folder / "u.csv").write_text("Deal,Buyer\n1,2\n")
    with pytest.raises(public.FilesRejected, match=r'(?s)`date_order="dmy"`.*see `mapping`, `separator`') as raised:
        list(public.check_files(folder))
    assert " --" not in str(raised.value)
    assert with_keywords('"a --sheet b" (see --end-dates)') == '"a --sheet b" (see `end_dates`)'
    for price in ("200.00", "210.00", "200.00"):
        (imported,) = public.import_orders(public.draft_from_fields(fields(order="Q-9", line={"unit_price": price})))
    assert imported.remark.endswith("To go back to it, give it alone with `make_current=True`.")


def test_a_dictionary_is_called_one(db):
    with pytest.raises(TypeError, match="draft_from_fields gives, not dict"):
        list(public.import_orders(fields(), reader="columns"))


def test_records_given_as_orders_are_sent_to_their_command(db):
    for path in (ROOT / "tests/forms/samples/records").iterdir():
        with pytest.raises(public.FilesRejected, match=rf"records \({path.stem}\).*load_records$"):
            list(public.check_files(path, reader="columns"))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"quantity": 7}, {"quantity": 5}),
        ({"quantity": 5, "reference": "S-1"}, {"quantity": 7, "reference": "S-2"}),
        ({"quantity": 5, "reference": "S-1"}, {"quantity": 5, "reference": "S-2", "unit_price": 200}),
        ({"quantity": 5}, {"quantity": 5, "unit_price": 205}),
    ],
)
def test_built_holdings_of_one_day_rank_as_loaded_ones(first, second, step):
    holdings = [facts.Entitlement("CORE", NEW_YEAR, **{"unit_price": 200} | first)]
    holdings += [facts.Entitlement("CORE", NEW_YEAR, **{"unit_price": 180} | second)]
    record = public.StoredRecord(
        subscription=facts.Subscription(convention="actual-days"),
        terms=(facts.Term(NEW_YEAR, date(2026, 12, 31)),),
        catalogue=(facts.Product("CORE", 300),),
        entitlements=holdings[::step],
    )
    order = public.draft_from_fields(
        fields(line={"unit_price": "210.00", "extended": "598.29", "protected_price": None})
    )
    assert public.judge(order.order, record, reader="columns").at_issue == 2849


def test_fields_take_figures_as_large_as_a_file_does(db):
    line = {"unit_price": "210000000000", "protected_price": "200000000000", "extended": "598290000000"}
    draft = public.draft_from_fields(fields(currency="VND", total="598290000000", line=line))
    (imported,) = public.import_orders(draft, reader="columns")
    assert (imported.finding.held, imported.finding.at_issue) == (False, 28_490_000_000)
    assert public.replay() == [] and public.verify_audit().orders == 1


def test_lines_may_come_from_a_generator():
    given = fields()
    assert public.draft_from_fields(given | {"lines": iter(given["lines"])}) == public.draft_from_fields(given)


@pytest.mark.parametrize("name", ["caf\udce9", "a\0"], ids=["undecoded byte", "nul"])
def test_a_name_that_no_database_could_hold_is_not_found(folder, ana, name):
    list(public.check_files(folder))
    for find in (public.finding_of, public.review_of, public.replay):
        with pytest.raises(public.NoSuchOrder):
            find(name)
    with pytest.raises(public.Refused, match="not an active reviewer"):
        public.sign_off(public.review_of("AO-1"), username=name, agrees=True)
