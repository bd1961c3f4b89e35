"""Words and cells that reach over more than one row."""

import io

import docx
import pytest

from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import (
    CORE,
    FIRST,
    FLOW,
    FORM_HEADER,
    HEADER,
    HEADINGS,
    SECOND,
    book_of,
    outcomes,
    saved,
)
from tests.orders.intake.test_contradictions import a_form, holds, in_column, on_paper
from tests.orders.intake.test_office_files import ROWS, below_the_lines, exported


@pytest.mark.parametrize("first", ["PO received", "Order signed", "PO 4500123"])
@pytest.mark.parametrize(
    "place",
    [
        lambda one, other: ("a.txt", a_form(notes=f"{one}\n  {other}")),
        lambda *rows: in_column("Notes", "\n".join(rows)),
    ],
    ids=["a form's notes", "a cell"],
)
def test_a_remark_on_the_row_after_another_is_read(first, place):
    assert outcomes(*place(first, "Switched on 19 September"), reader="embedded") == {"A-101": "PASS"}
    assert outcomes(*place(first, "Switched on 1 August"), reader="embedded") == {"A-101": "REPRICE"}


def test_one_remarks_excuse_is_not_the_next_ones():
    assert "Setup" in holds("a.txt", a_form(notes="Support waived\n  Setup fee $500"))


@pytest.mark.parametrize("place", [each for name, each in ROWS.items() if name != "another sheet"])
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("Approved. The new seats were switched on", "1 August at the customer's request."),
        ("Approved. The new seats were switched on 1", "August at the customer's request."),
        ("Customer also agreed to pay a setup fee of", "500 on signature."),
    ],
)
def test_a_sentence_may_break_before_a_figure_or_a_month(place, above, below):
    assert outcomes(*place([above], [below]), reader="embedded")["A-101"] != "PASS"
    assert not holds(*place(["Payment is due by bank transfer within"], ["30 days of the invoice."]))


@pytest.mark.parametrize(("title", "cell"), [("Status", "Cancelled"), ("Setup fee", "500")])
def test_a_merged_cell_counts_for_each_order(title, cell):
    book = book_of(Lines=[f"{HEADER},{title}", f"{CORE},{cell}", FLOW.replace("A-101", "A-202")])
    assert outcomes("a.xlsx", saved(book)) == {"A-101": "held", "A-202": "PASS"}
    book["Lines"].merge_cells("L2:L3")
    assert outcomes("a.xlsx", saved(book)) == {"A-101": "held", "A-202": "held"}


def test_a_ditto_mark_repeats_the_note_above():
    order = Result(*in_column("Notes", "Switched on 1 August", '"')).order
    assert [line.narrative for line in order.lines] == ["Switched on 1 August"] * 2
    assert "another order's row" in holds(*in_column("Notes", "As above"))


def test_a_lines_note_on_both_lines_is_the_orders():
    assert "1 August" in Result(*in_column("Notes", "Both lines switched on 1 August", "")).order.sales_notes


@pytest.mark.parametrize(("words", "is_held"), [("TOTAL DUE", True), ("Setup fee", True), ("SETUP  Setup fee", False)])
def test_a_total_or_a_fee_under_the_price_schedule(words, is_held):
    schedule = f"PRICE SCHEDULE\n   SKU    Item        Protected unit   List unit\n   {words:<35}$1,240.74\n"
    order = Result("a.txt", a_form().replace("ADD-ON LINES", f"{schedule}\nADD-ON LINES")).order
    assert bool(order.unaccounted) == is_held


def test_a_bullet_before_a_figure_may_be_its_minus():
    document = docx.Document(io.BytesIO(on_paper()[1]))
    document.tables[0].cell(1, 2).paragraphs[0].style = "List Bullet"
    assert "may be a minus" in Result("a.docx", saved(document)).rejection.cause


@pytest.mark.parametrize("ending", [" (continued)", " - cont'd", ", page 2"])
def test_a_number_that_is_marked_as_continued_is_the_same_order(ending):
    first, second = (f"{FORM_HEADER}\nADD-ON LINES\n{HEADINGS}{line}\nEND OF ORDER\n" for line in (FIRST, SECOND))
    order = Result("a.txt", first + second.replace("A-101", f"A-101{ending}")).order
    assert (order.number, len(order.lines)) == ("A-101", 2)


def test_a_remark_that_wraps_under_a_products_name_is_judged_whole():
    assert "setup 500" in " ".join(exported("wrapped-fee.pdf").order.unaccounted)
    assert "Switched on 1 August" in exported("wrapped-start.pdf").order.lines[0].narrative


def test_a_line_that_a_page_breaks_keeps_the_rest_of_its_note():
    lines = exported("broken-by-a-page.pdf").order.lines
    assert [line.sku for line in lines if "Switched on 1 August" in line.narrative] == ["P105"]


def test_an_orders_total_does_not_take_in_the_order_above():
    def table(total):
        rows = (
            HEADER,
            CORE,
            f"{',' * 9}Order total,569.80",
            FLOW.replace("A-101", "A-202"),
            f"{',' * 9}Order total,{total}",
        )
        return "a.csv", "\n".join(rows) + "\n"

    assert outcomes(*table("284.90")) == {"A-101": "PASS", "A-202": "PASS"}
    assert outcomes(*table("854.70")) == {"A-101": "PASS", "A-202": "held"}


@pytest.mark.parametrize("label", ["Excl. VAT", "Pre-tax", "Net of VAT", "Before tax", "After tax"])
def test_a_sum_before_or_after_tax_is_a_total(label):
    assert not holds(*below_the_lines([*[""] * 9, label, "854.70"]))
    assert "add up" in holds(*below_the_lines([*[""] * 9, label, "1354.70"]))


@pytest.mark.parametrize("note", ["Per Dana, add 500 setup fee", "3  ONB   New product  1    1500"])
def test_a_bare_fee_on_someones_word_or_as_a_short_line(note):
    assert holds("a.txt", a_form(notes=note))


def test_a_ditto_mark_under_a_blank_repeats_nothing():
    assert not holds(*in_column("Internal remarks", "", "ditto"))


def test_a_column_of_net_tax_is_tax():
    assert not holds(*in_column("Net Tax", "45.58"))


def page(head, line, number="A-101"):
    return f"{head}\n\n{FORM_HEADER.replace('A-101', number)}\nADD-ON LINES\n{HEADINGS}{line}\n"


@pytest.mark.parametrize(
    ("pages", "result"),
    [
        ([page("Page 1 of 2", FIRST), page("Page 2 of 2", SECOND)], "PASS"),
        ([page("", FIRST), page("Page 2 of 2", SECOND)], "PASS"),
        ([page("", FIRST), page("", SECOND, "A-101 (2/2)")], "PASS"),
        ([page("Page 2 of 2", SECOND)], "rejected"),
        ([page("Page 1 of 3", FIRST), page("Page 3 of 3", SECOND)], "rejected"),
    ],
)
def test_a_form_with_no_total_needs_all_its_pages(pages, result):
    assert outcomes("a.txt", "".join(pages) + "END OF ORDER\n") == {"A-101": result}
