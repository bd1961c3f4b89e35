"""Forms against the records, through to their verdicts."""

import csv
import io
import re
from decimal import Decimal
from random import Random

import pytest
from django.core.management import call_command

from orders.importing.conductor import Imported, import_orders
from orders.importing.mappings import with_taught
from orders.importing.matching import matched
from orders.intake import IntakeOptions, read_bytes
from orders.intake.drafts import Rejection
from rulebook.models import Price, Subscription, Term
from rulebook.records import store_records
from tests.desk import ScriptedReader
from tests.forms import scoring
from tests.forms.building import FORM, HEAD, SAMPLES, UNDATED, a_docx, a_pdf, drawn_form, drawn_text
from tests.forms.drawing import as_scan
from tests.forms.layouts import Layout
from tests.orders.intake.helpers import edited

NAMED = HEAD + "Period: 14 May 2026 to 14 March 2027\n" + UNDATED
TRUTH = list(csv.DictReader((SAMPLES / "truth.csv").read_text().splitlines()))


@pytest.fixture(autouse=True)
def records(db):
    call_command("load_records", SAMPLES / "records", stdout=io.StringIO())


def checked(name, data, *, dry_run=True, **options):
    items = read_bytes(name, data, with_taught(IntakeOptions(**options)))
    results = import_orders(items, reader=ScriptedReader(), actor="importer", dry_run=dry_run)
    (result,) = (each for each in results if isinstance(each, Imported | Rejection))
    return result


def verdict(result):
    return "refused" if isinstance(result, Rejection) else result.finding.recommendation


def match(text):
    (item,) = matched(read_bytes("a.docx", a_docx(text)))
    return item if isinstance(item, Rejection) else item.order


@pytest.mark.parametrize("truth", TRUTH, ids=lambda truth: truth["file"])
def test_a_sample_form_gives_its_truth(truth):
    finding = checked(truth["file"], (SAMPLES / truth["file"]).read_bytes()).finding
    assert (finding.number, finding.recommendation, finding.held) == (truth["order"], truth["should"], False)
    assert finding.at_issue == Decimal(truth["amount_at_issue_total"]) * 100


def test_a_scan_gives_its_truth_and_is_marked():
    result = checked("scan.pdf", (SAMPLES / "scan.pdf").read_bytes())
    assert (verdict(result), result.finding.at_issue) == ("REPRICE", 66487)
    assert "scanned" in [note.code for note in result.finding.notes]
    (mark,) = result.draft.marks
    assert mark.top < 440 < mark.bottom < mark.top + 40


def test_a_scan_that_one_digit_would_put_right_is_held_and_its_original_is_not():
    original = a_pdf(drawn_form(edited(FORM, "|72|", "|78|")))
    assert verdict(checked("a.pdf", original)) == "REPRICE"
    scan = checked("a.pdf", as_scan(original, 1))
    assert verdict(scan) is None
    assert [bool(line.unsure) for line in scan.draft.order.lines] == [False, True]


def test_a_scan_of_our_own_form():
    rows = (
        *("ORDER HEADER", "Order|AO-1", "Agreement|CT-55092", "Order date|2026-05-07", "ADD-ON LINES"),
        "1|RT-MGR|Expansion|9|249.60|2026-05-14|2027-03-14|0.9167|2,059.20",
        *("TOTAL THIS ORDER||||||||2,059.20", "END OF ORDER"),
    )
    original = a_pdf(drawn_form("\n".join(rows), columns=(40, 110, 170, 240, 270, 320, 390, 460, 520)))
    scan = checked("a.pdf", as_scan(original, 1))
    assert (verdict(scan), scan.draft.order.scanned) == ("PASS", True)


@pytest.mark.parametrize(
    "name", ["ROTA MANAGER", "Rota Manager – named user", "Managers (RT-MGR)", "Rota Manager;For those who plan shifts"]
)
def test_a_name_finds_its_sku(name):
    (line,) = match(edited(NAMED, "Rota Manager", name)).lines
    assert (line.sku, line.unsure) == ("RT-MGR", None)


@pytest.mark.parametrize("name", ["Rota Manager Plus", "Rota Manager – Premium", "Rota", "Rota Manager (RT-STAFF)"])
def test_a_name_that_is_not_plainly_one_sku_holds_its_line(name):
    assert match(edited(NAMED, "Rota Manager", name)).lines[0].unsure


def test_two_skus_of_one_name():
    twin = Price(agreement="CT-55092", effective_from="2026-03-15", sku="RT-2", item="Rota Manager", list_price=1)
    store_records([twin], actor="test")
    assert "could be RT-2 or RT-MGR" in match(NAMED).lines[0].unsure
    assert match(edited(NAMED, "Rota Manager", "Rota Manager;RT-2")).lines[0].sku == "RT-2"


def test_a_name_is_found_in_the_price_book(tmp_path):
    (tmp_path / "book.csv").write_text("price_book,sku,currency,list_price,item\nMain,RT-NEW,GBP,10,Shift Swap\n")
    call_command("load_records", tmp_path, stdout=io.StringIO())
    assert match(edited(NAMED, "Rota Manager", "Shift Swap")).lines[0].sku == "RT-NEW"


def test_a_customer_gives_its_agreement_only_if_one_is_running():
    def another(number, year):
        own = {"agreement": number}
        subscription = Subscription(**own, customer="Pennywhistle Garden Centres Limited", convention="actual-days")
        store_records([subscription, Term(**own, start=f"{year}-01-01", end=f"{year}-12-31")], actor="test")

    form = edited(FORM, "Contract: CT-55092\n", "")
    assert "is not on record" in match(edited(form, "Pennywhistle", "Tinwhistle")).cause
    another("CT-1", 2024)
    assert match(form).agreement == "CT-55092"
    another("CT-2", 2026)
    assert 'could be under "CT-2" or "CT-55092"' in match(form).cause


def test_an_unknown_agreement_or_another_customer_is_held():
    for pair in (("CT-55092", "CT-99999"), ("Pennywhistle Garden Centres", "Oakhurst Dental")):
        assert verdict(checked("a.docx", a_docx(edited(FORM, *pair)))) is None


def test_the_term_settles_which_of_day_and_month_comes_first():
    own = {"agreement": "CT-77"}
    records = [Subscription(**own, convention="actual-days"), Term(**own, start="2026-03-05", end="2027-03-04")]
    store_records(records, actor="test")
    form = edited(FORM, "7 May 2026", "07/05/2026", "14 May 2026", "09/05/2026", "14 Mar 2027", "04/03/2027")
    assert str(match(edited(form, "CT-55092", "CT-77")).lines[0].service_start) == "2026-05-09"
    assert "give --date-order" in match(form).cause


def test_ends_on_the_day_after_the_term_are_held_until_the_desk_says_which_they_are():
    form = a_docx(FORM.replace("14 Mar", "15 Mar"))
    results = [checked("a.docx", form, end_dates=kind) for kind in ("", "inclusive", "exclusive")]
    assert list(map(verdict, results)) == [None, "REPRICE", "PASS"]


def test_a_layout_is_taught_once():
    pairs = ("Order no", "Tilaus", "Order date", "Päiväys", "Qty", "Määrä", "Annual price", "Hinta", "Amount", "Summa")
    mapping = 'order = "Tilaus"\norder_date = "Päiväys"\nquantity = "Määrä"\nunit_price = "Hinta"\nextended = "Summa"'
    form = edited(FORM, *pairs)
    first, later = a_docx(form), a_docx(edited(form, "Q-7001", "Q-7002", "Rota Manager", "Rota Managers;Seats"))
    assert verdict(checked("a.docx", first, mapping=mapping)) == "PASS"
    assert verdict(checked("b.docx", later)) == "refused"  # a dry run teaches nothing
    checked("a.docx", first, mapping=mapping, dry_run=False)
    assert checked("b.docx", later).draft.order.lines[1].unit_price == Decimal("40.50")
    assert checked("c.docx", a_docx(edited(FORM, "Q-7001", "Q-7003"))).draft.order.number == "Q-7003"


@pytest.mark.parametrize(
    "write", [("a.docx", a_docx), ("a.pdf", lambda text: a_pdf(drawn_form(text)))], ids=["docx", "pdf"]
)
def test_no_changed_charge_total_or_currency_passes(write):
    (name, written), random = write, Random(13)
    assert verdict(checked(name, written(FORM))) == "PASS"
    for _ in range(20):
        rows, amount = FORM.splitlines(), f"{random.randint(1, 9000):,}.{random.randint(10, 99)}"
        if random.random() < 0.5:
            label = random.choice(("Set-up fee", "Total due", "Discount", "Migration", "Balance"))
            rows.insert(random.randint(0, len(rows)), f"{label}: £{amount}")
        else:
            figure = random.choice(list(re.finditer(r"£[\d,.]+", FORM)))
            new = random.choice((f"£{amount}", figure[0].replace("£", "€")))
            rows = (FORM[: figure.start()] + new + FORM[figure.end() :]).splitlines()
        assert verdict(checked(name, written("\n".join(rows)))) != "PASS", rows


@pytest.mark.parametrize("suffix", [".docx", pytest.param(".pdf", marks=pytest.mark.browser)])
def test_generated_layouts_are_mostly_right_and_never_wrong(suffix, tmp_path):
    layouts = [layout for layout in map(Layout, range(60)) if layout.suffix == suffix][:12]
    if suffix == ".pdf":
        with scoring.browser_page() as page:
            deals = scoring.write_forms(tmp_path, layouts, 1, page)
    else:
        deals = scoring.write_forms(tmp_path, layouts, 1)
    counts = scoring.tally(scoring.outcomes(tmp_path, deals))
    assert (counts[scoring.WRONG], counts[scoring.RIGHT] >= 10) == (0, True), counts


@pytest.mark.parametrize(
    ("start", "result"),
    [
        ("Subscription start date: {}", None),
        ("Start date: {}\nAmendment effective date: 14 May 2026", None),
        ("Order start date: {}", "PASS"),
    ],
)
def test_a_whole_years_charge_does_not_pass_on_the_subscriptions_own_dates(start, result):
    dates = start.format("15 March 2026") + "\nEnd date: 14 March 2027\n"
    form = HEAD + dates + UNDATED.replace("£2,059.20", "£2,246.40")
    assert verdict(checked("a.docx", a_docx(form))) == result


@pytest.mark.parametrize(
    ("dates", "result"),
    [
        ("Upgrade date: 14 May 2026", "PASS"),
        ("Effective date: 7 May 2026\nUpgrade date: 14 May 2026", "PASS"),
        ("Effective date: 7 May 2026\nCutover: 14 June 2026", None),
        ("Effective date: 14 May 2026\nCutover: 14 June 2027", "PASS"),
    ],
)
def test_an_effective_date_does_not_hide_a_later_start(dates, result):
    form = f"{HEAD}{dates}\nEnd date: 14 March 2027\n{UNDATED}"
    assert verdict(checked("a.docx", a_docx(form))) == result
    assert result is None or str(match(form).lines[0].service_start) == "2026-05-14"


@pytest.mark.parametrize(
    ("end", "is_read"),
    [
        ("Renewal date: 15 March 2027", True),
        ("Term: 10 months", True),
        ("Term (months): 10", True),
        ("Renewal date: 14 March 2027", False),
        ("Term: 12 months", False),
        ("Renewal term: 10 months", False),
    ],
)
def test_an_implied_end_is_read_only_if_it_is_the_terms(end, is_read):
    (line,) = match(f"{HEAD}Start date: 15 May 2026\n{end}\n" + UNDATED.replace("2,059.20", "1,872.00")).lines
    assert (not line.unsure) == is_read
    assert not is_read or str(line.coterm_end) == "2027-03-14"


@pytest.mark.parametrize(
    "name", ["Rota Manager (Annual Subscription)", "Rota Manager - Annual", "Additional Rota Manager Users"]
)
def test_words_on_how_an_item_is_sold_are_passed_over(name):
    (line,) = match(edited(NAMED, "Rota Manager", name)).lines
    assert (line.sku, line.unsure) == ("RT-MGR", None)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Existing users|New users|Total users|Annual price", "20|9|29|£249.60"),
        ("Qty|Unit price|Customer price", "9|£312.00|£249.60"),
    ],
)
def test_a_heading_is_read_by_its_neighbours(headings, cells):
    table = f"Product|{headings}|Amount\nRota Manager|{cells}|£2,059.20\nTotal: £2,059.20"
    (line,) = match(NAMED.replace(UNDATED, table)).lines
    assert (line.quantity, line.unit_price, line.unsure) == (9, Decimal("249.60"), None)


def test_a_bullet_as_reportlab_writes_it():
    assert verdict(checked("a.pdf", a_pdf(drawn_form(FORM + "\x7f Payment is due on receipt.")))) == "PASS"


def test_a_customer_at_the_foot_of_a_list_of_labels():
    head = "Order no|||Q-7001\nOrder date|||7 May 2026\nCustomer|||Pennywhistle Garden Centres Ltd\n"
    form = NAMED.replace(HEAD, head).replace("Period:", "Co-term period:")
    assert verdict(checked("a.pdf", a_pdf(drawn_form(form)))) == "PASS"


def test_a_number_under_the_title_may_share_its_line():
    form = edited(FORM, "Order no: Q-7001", "Q-7001 • Confidential")
    assert match(form).number == "Q-7001"


@pytest.mark.parametrize(
    ("parties", "result"),
    [
        ("Bill to: Resell Partners Ltd\nSold to: {}", "PASS"),
        ("Sold to: Resell Partners Ltd\nEnd customer: {}", "PASS"),
        ("Bill to: {}\nSold to: Jane Doe", "PASS"),
        ("Bill to: {}\nSold to: Borealis Freight Ltd", None),
        ("Customer: {}\nEnd customer: Borealis Freight Ltd", None),
    ],
)
def test_a_form_is_sold_to_the_agreements_customer(parties, result):
    name = "Pennywhistle Garden Centres Ltd"
    assert verdict(checked("a.docx", a_docx(edited(FORM, f"Customer: {name}", parties.format(name))))) == result


@pytest.mark.parametrize(("y", "size", "result"), [(620, 60, "refused"), (400, 30, "refused"), (400, 9, None)])
def test_a_level_stamp_calls_a_form_off(y, size, result):
    assert verdict(checked("a.pdf", a_pdf(drawn_form() + drawn_text("CANCELLED", 90, y, size)))) == result


@pytest.mark.parametrize(
    ("label", "first", "same", "other"),
    [
        ("Order ID", "SO-4471", "so-04471", "SO-3020"),
        ("Order date", "7 May 2026", "2026-05-07", "7 May 2025"),
        ("Customer name", "Harbor Foods Ltd", "Dana Reyes", "Zenith Mills Inc"),
    ],
)
def test_a_label_that_comes_twice_has_one_value(label, first, same, other):
    def conflicts(second):
        (draft,) = read_bytes("a.docx", a_docx(f"{label}: {first}\n{NAMED}\n{label}: {second}\n"))
        return draft.order.unaccounted

    assert not conflicts(same)
    assert conflicts(other) == (f'"{label}: {other}" differs from the form\'s earlier "{first}"',)


@pytest.mark.parametrize(
    ("row", "sound", "faulty"),
    [
        ("All prices are per {}.", "year", "month"),
        ("Notes: {} 45", "Net", "Courier"),
        ("Notes: Price is £{} per seat.", "249.60", "220"),
        ("Number of lines: {}", "1", "3"),
    ],
)
def test_what_a_form_says_of_its_lines_is_compared_with_them(row, sound, faulty):
    assert verdict(checked("a.docx", a_docx(f"{NAMED}\n{row.format(sound)}\n"))) == "PASS"
    assert verdict(checked("a.docx", a_docx(f"{NAMED}\n{row.format(faulty)}\n"))) is None
