import re
import textwrap
from datetime import date
from decimal import Decimal

import pytest

from orders.intake.limits import MAX_LINES_PER_ORDER
from rulebook.engine.facts import Line, Price, PrintedRecord, Schedule, Term
from rulebook.engine.judge import judge_order
from tests.orders.intake.helpers import FORM, edited, form, in_currency

ROWS = FORM.split("\n")
SECOND = ROWS[28]
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def test_every_field_is_read():
    (draft,) = form().drafts
    order = draft.order
    assert draft.source_text == FORM
    assert (order.number, order.agreement, order.order_date) == ("HF-31", "MSA-HF", date(2026, 9, 5))
    assert (order.customer, order.vendor, order.region) == ("Brûlé Freight", "Ketterby Software", "EU")
    assert (order.raised_by, order.printed_total) == ("R. Seller, for Ketterby Software", Decimal("26841.69"))
    assert (order.sales_notes, order.disagreements) == ("Invoices go to the shared mailbox.", ())
    assert order.lines[1] == Line(
        number=2,
        sku="VAULT-5",
        coded_type="New product",
        quantity=Decimal(1200),
        unit_price=Decimal("72.04"),
        service_start=date(2026, 10, 1),
        coterm_end=date(2026, 12, 31),
        factor=Decimal("0.2520"),
        extended=Decimal("21784.89"),
        currency="$",
        narrative='Their first archive, "as agreed"',
        citation=SECOND.strip(),
        source_row=29,
    )
    prices = (
        Price("CORE", Decimal(1200), Decimal(1300), "Core seat"),
        Price("VAULT-5", Decimal(50), Decimal("80.05"), "Archive vault 500"),
    )
    assert order.printed == PrintedRecord(
        term=Term(date(2026, 1, 1), date(2026, 12, 31), "365 days, 12 months"),
        initial_term=Term(date(2025, 1, 1), date(2025, 12, 31)),
        schedule=Schedule(prices, Decimal(10), "PB-9"),
        convention="actual-days",
        currency="$",
    )
    assert [line.at_issue for line in judge_order(order).lines] == [0, 0, 12600]


def wrapped(width, indent=""):
    return "\n".join(textwrap.fill(row, width, subsequent_indent=indent) for row in ROWS)


def dated(spelling):
    return ISO_DATE.sub(lambda found: date.fromisoformat(found[0]).strftime(spelling), FORM)


def panels(*order):
    parts = FORM.split("\n\n")
    return "\n\n".join(parts[index] for index in order) + "\n"


SAME_FORM = {
    **{name: FORM.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "crlf": FORM.replace("\n", "\r\n"),
    "cr": FORM.replace("\n", "\r"),
    "double spaced": FORM.replace("\n", "\n\n"),
    "no blank rows": FORM.replace("\n\n", "\n"),
    "no-break spaces": FORM.replace(" ", "\xa0"),
    "tabs": re.sub(" {2,}", "\t", FORM),
    "single spaces": re.sub(" +", " ", FORM),
    "wide": re.sub(" {2,}", " " * 9, FORM),
    "unindented": re.sub("(?m)^ +", "", FORM),
    "indented": textwrap.indent(FORM, "      "),
    "title case": re.sub("(?m)^[A-Z][A-Z -]{9,}", lambda found: found[0].title(), FORM),
    "lower case": re.sub("(?m)^[A-Z][A-Z -]{9,}", lambda found: found[0].lower(), FORM),
    "colons": re.sub(r"(?m)^(  \w[\w -]+?\w)  +", r"\1: ", FORM),
    "rules": FORM.replace("\n\n", "\n" + "-" * 40 + "\n"),
    "panels moved": panels(0, 1, 5, 4, 3, 2, 6),
    "another panel": edited(FORM, "\nSALES NOTES", "\nSHIPPING\n  Carrier   None needed\n\nSALES NOTES"),
    "another label": edited(FORM, "  Vendor ", "  Order type      Amendment\n  Vendor "),
    "page break": edited(FORM, SECOND, f"Page 1 of 2\n\fADD-ON LINES (continued)\n{ROWS[26]}\n{SECOND}"),
    "lines out of order": "\n".join([*ROWS[:27], *ROWS[29:26:-1], *ROWS[30:]]),
    "letter above": f"Dear desk,\nhere is the order.\n\n{FORM}",
    **{f"wrapped at {width}": wrapped(width) for width in range(52, 140, 7)},
    **{f"hanging at {width}": wrapped(width, " " * 8) for width in (80, 110, 125)},
    "wrapped level with the lines": wrapped(125, "   "),
    "narrative in its column": edited(FORM, "; 12 more", f";\n{' ' * 96}12 more", " total", f"\n{' ' * 96}total"),
    **{each: dated(each) for each in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y")},
}


@pytest.mark.parametrize("saved", SAME_FORM)
def test_however_it_is_saved_it_is_the_same_order(saved):
    assert form(SAME_FORM[saved]).order == form().order


@pytest.mark.parametrize(
    ("thousands", "mark", "shape", "currency"),
    [(".", ",", "{} €", "EUR"), ("\xa0", ",", "{} EUR", "EUR"), ("'", ".", "CHF {}", "CHF"), ("", ".", "{}", "")],
)
@pytest.mark.parametrize("gap", ["  ", " "])
def test_other_ways_to_write_money(thousands, mark, shape, currency, gap):
    marks = str.maketrans({",": thousands, ".": mark})
    text = re.sub(r"\$([\d,.]+)", lambda found: shape.format(found[1].translate(marks)), FORM)
    text = re.sub(r" {2,}", gap, re.sub(r"0\.(?=\d{4})", f"0{mark}", text))
    assert form(text).order == in_currency(form().order, currency)


def test_a_wrapped_row_is_cited_whole():
    citation = form(wrapped(80)).drafts[0].order.lines[0].citation
    assert citation.startswith("1  CORE") and citation.endswith("of 22") and citation.count("\n") == 2


def test_only_the_header_and_lines_are_needed():
    order = form(panels(1, 4)).order
    assert (order.printed, len(order.lines)) == (PrintedRecord(), 3)


def test_columns_follow_the_heading():
    lines = "ADD-ON LINES\n SKU  Item  Type  Unit price  Qty  Start  End  Amount\n"
    lines += " A 1  Seat 20  Upsell  $5.00  3  2026-09-19  2026-12-31  $4.27\nEND OF ORDER\n"
    (line,) = form(panels(1) + lines).order.lines
    assert (line.number, line.sku, line.item, line.coded_type) == (1, "A 1", "Seat 20", "Upsell")
    assert (line.quantity, line.unit_price, line.factor) == (3, 5, None)


@pytest.mark.parametrize(
    ("old", "new", "field", "value"),
    [
        ("New product", "Add on too ", "coded_type", "Add on too"),
        ("New product", "           ", "coded_type", ""),
        ("1200  $72", "-3  $72", "quantity", -3),
        ("1200  $72", "0  $72", "quantity", 0),
        ("1200  $72", "2.5  $72", "quantity", Decimal("2.5")),
        ("1200  $72", "1,250  $72", "quantity", 1250),
        ("$72.04", "$72.045", "unit_price", Decimal("72.045")),
        ("$21,784.89", "($21,784.89)", "extended", Decimal("-21784.89")),
        ("$21,784.89", "-$21,784.89", "extended", Decimal("-21784.89")),
        ("0.2520   $21", "         $21", "factor", None),
        ("   2  VAULT", "   1  VAULT", "number", 1),
        ("89   Their", "89 500 ALL", "narrative", '500 ALL first archive, "as agreed"'),
    ],
)
def test_odd_figures_are_passed_on_for_the_engine_to_judge(old, new, field, value):
    assert getattr(form(edited(FORM, old, new)).order.lines[1], field) == value


@pytest.mark.parametrize(
    ("old", "new", "row", "cause"),
    [
        ("1200  $72", "many  $72", 29, 'quantity "many" is not a number'),
        ("1200  $72", "      $72", 29, ""),
        ("$72.04", "$72.O4", 29, 'unit_price "$72.O4" is not a number'),
        ("$72.04", "$7,2.04", 29, "is not a number"),
        ("$72.04", "$72,04", 29, "decimal comma"),
        ("$72.04", "$1,000,000,000,000.00", 29, "too large"),
        ("$21,784.89", "", 29, ""),
        ("04       2026-10-01", "04       2026-02-30", 29, 'service_start "2026-02-30" is not a date'),
        ("04       2026-10-01", "04       9999-10-01", 29, "between 1900 and 2199"),
        ("   2  VAULT-5", "   x  VAULT-5", 29, 'line "x"'),
        ("   2  VAULT-5", "      VAULT-5", 29, ""),
        ("   2  VAULT-5", "   2         ", 29, "sku is blank"),
        ("   2  VAULT-5", "   1000000  VAULT-5", 29, "under 1,000,000"),
        (SECOND, SECOND[:40], 29, "cannot be read as a line"),
        (SECOND, "   ??? lost in the post", 29, "cannot be read as a line"),
        (SECOND, f"{SECOND}\n   ??? lost in the post", 30, "cannot be read as a line"),
        (SECOND, f"{SECOND}\n   4 CORE ten seats", 30, "cannot be read as a line"),
        (ROWS[27], "   lost in the post", 28, "cannot be read as a line"),
        ("Their", "Th\0eir", 29, "NUL"),
        ("$26,841.69", "about $26k", 31, "the total"),
        ("2026-09-05", "soon", 9, 'order_date "soon" is not a date'),
        ("  Agreement       MSA-HF\n", "", 3, "no Agreement"),
        ("MSA-HF", "M" * 101, 5, "longer than 100"),
        ("2026-01-01 to 2026-12-31", "2026-12-31 to 2026-01-01", 14, "before it starts"),
        ("2026-01-01 to 2026-12-31", "this year", 14, "not two dates"),
        ("10 pct", "110 pct", 21, "from 0 to 100"),
        ("10 pct", "ten pct", 21, "is not a number"),
        ("$50.00", "fifty", 24, "cannot be read"),
        ("$80.05", "eighty", 24, "cannot be read"),
        ("\n".join(ROWS[27:30]), "", 26, "no lines"),
    ],
)
def test_a_bad_row_rejects_the_order_by_row_and_cause(old, new, row, cause):
    result = form(edited(FORM, old, new))
    assert (result.drafts, result.rejection.row, result.rejection.order) == ([], row, "HF-31")
    assert cause in result.rejection.cause


def test_a_blank_price_is_none_and_keeps_its_column():
    for old, expected in (("$50.00", (None, Decimal("80.05"))), ("$80.05", (50, None))):
        for blank in ("      ", "   n/a"):
            price = form(edited(FORM, old, blank)).order.printed.schedule.prices[1]
            assert (price.protected_price, price.list_price, price.item) == (*expected, "Archive vault 500")


def test_a_form_cut_short_before_its_total_is_never_an_order():
    for length in range(1, FORM.index("$26,841.69")):
        assert not form(FORM[:length]).drafts, FORM[:length]


def test_several_forms_in_a_file_stand_or_fall_alone():
    second, third = edited(FORM, "HF-31", "HF-32", "$72.04", "?"), edited(FORM, "HF-31", "HF-33")
    result = form(edited(FORM, "END OF ORDER\n", "") + second + third + "Regards, R.\n")
    assert result.numbers == ["HF-31", "HF-33"]
    assert (result.rejection.order, result.rejection.row) == ("HF-32", 35 + 29)
    assert result.drafts[1].source_text == third
    assert "was skipped" in result.notices


@pytest.mark.parametrize("place", ["END OF ORDER\n", "shared mailbox.\n\nSIGN-OFF\n"])
def test_a_line_outside_its_panel_is_not_dropped(place):
    text = edited(FORM, "shared mailbox.\n", "shared mailbox.\n\nSIGN-OFF\n")
    result = form(edited(text, place, f"{place}{SECOND}\n"))
    assert "outside" in result.rejection.cause


def test_headings_and_rows_in_a_sales_note_are_only_text():
    note = f"  END OF ORDER\n  ADD-ON LINES\n{SECOND}\n  Order   HF-99\n"
    order = form(edited(FORM, "SALES NOTES\n", f"SALES NOTES\n{note}")).order
    assert (order.number, order.lines) == ("HF-31", form().order.lines)
    assert order.sales_notes.startswith("END OF ORDER ADD-ON LINES 2 VAULT-5")


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ("  Term now", "  Current term   2027-01-01 to 2027-12-31\n  Term now", "term"),
        ("   VAULT-5  Arch", "   core  Core  $1.00  $1,300.00\n   VAULT-5  Arch", "the protected price of CORE"),
        ("$72.04", "€72.04", "the currency of line 2"),
        ("$26,841.69", "€26,841.69", "the currency of the total"),
        ("  Vendor ", "  Currency   EUR\n  Vendor ", "currency"),
    ],
)
def test_a_form_that_contradicts_itself_says_so(old, new, subject):
    assert form(edited(FORM, old, new)).order.disagreements == (subject,)


def test_settings_of_the_agreement_may_be_printed_or_given():
    rows = "  Rounding   Line half up\n  Price period   1 month\n  Currency   CAD\n  Term now"
    printed = form(edited(FORM, "  Term now", rows), rounding="unit-truncate").order.printed
    assert (printed.rounding, printed.price_period_months, printed.currency) == ("line-half-up", 1, "CAD")
    assert form(rounding="unit-truncate").order.printed.rounding == "unit-truncate"


def test_an_unknown_word_in_the_wrapped_part_of_a_convention_is_kept():
    for rest in ("\n                         excluding weekends", "\nexcept these: weekends,  holidays"):
        text = edited(FORM, "days in the current term", f"days in the current term{rest}")
        assert "weekends" in form(text).order.printed.convention


def test_ambiguous_dates_are_settled_by_the_stated_term_or_refused():
    text = edited(dated("%d/%m/%Y"), "01/01/202", "02/01/202", "31/12/2026", "01/01/2027", "31/12/2025", "01/01/2026")
    text = edited(text, "19/09", "09/09")
    assert form(text).order.order_date == date(2026, 9, 5)
    text = edited(text, "365 days, ", "")
    assert "--date-order dmy" in form(text).rejection.cause
    assert form(text, date_order="dmy").order.order_date == date(2026, 9, 5)


def test_the_limit_on_lines():
    assert len(form(edited(FORM, SECOND, "\n".join([SECOND] * 998))).order.lines) == 1000
    assert "5,000 lines" in form(edited(FORM, SECOND, "\n".join([SECOND] * MAX_LINES_PER_ORDER))).rejection.cause
