"""What an office suite adds: comments, shapes, errors, watermarks and rich text. LibreOffice made the PDFs."""

import io
from decimal import Decimal
from zipfile import ZipFile

import docx
import pytest
from openpyxl.comments import Comment

from orders.importing.corpus.order_objects import draft_from_fields
from orders.intake.documents import outlines
from orders.intake.documents.symbols import from_symbol_font
from tests.orders.intake.helpers import FILES, Result
from tests.orders.intake.sources import CORE, FLOW, HEADER, add_table, book_of, csv_of, docx_of, outcomes, saved
from tests.orders.intake.test_contradictions import CORES, FLOWS, HEADERS, a_form, holds, in_column, on_paper


def exported(name):
    return Result(name, (FILES / name).read_bytes())


def below_the_lines(*rows):
    return "a.csv", csv_of([HEADERS, CORES, FLOWS, *rows])


def after_a_vendors_lines(*rows):
    document = docx.Document(io.BytesIO(on_paper()[1]))
    if len(rows[0]) == 1:
        for (text,) in rows:
            document.add_paragraph(text)
    else:
        add_table(document, rows)
    return "a.docx", saved(document)


ROWS = {
    "a table's foot": lambda *rows: below_the_lines([], *rows),
    "another sheet": lambda *rows: ("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Delivery=rows))),
    "our form": lambda *rows: ("a.txt", a_form(after="\n".join(map("    ".join, rows)))),
    "a vendor's form": after_a_vendors_lines,
}


@pytest.mark.parametrize("place", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize(
    "rows",
    [
        [["Switched on:"], ["Core seats - {} 2026"]],
        [["These went live early:"], ["Core seats, on {}"]],
        [["Product", "Go-live date"], ["Core seats", "{} 2026"]],
        [["Product", "Signed", "Switched on"], ["Core seats", "5 September 2026", "{} 2026"]],
    ],
)
def test_a_day_under_words_that_make_it_a_start_is_the_lines_own(place, rows):
    sound, faulty = ([[cell.format(day) for cell in row] for row in rows] for day in ("19 September", "1 August"))
    assert not holds(*place(*sound))
    assert "another start" in holds(*place(*faulty))


@pytest.mark.parametrize("place", ROWS.values(), ids=ROWS)
def test_a_blank_go_live_does_not_take_the_next_labels_day(place):
    assert not holds(*place(["Go-live date:"], ["Signed 5 September 2026"]))


def test_a_note_that_runs_over_two_rows_is_read_as_one():
    note = ["Note: at their request the Core seats were switched"], ["on 1 August, ahead of the paperwork."]
    assert "switched on 1 August" in Result(*below_the_lines([], *note)).order.sales_notes


def test_a_fee_may_stand_under_its_label_and_look_like_a_year():
    assert "Setup fee 2030" in holds(*below_the_lines([], ["Setup fee"], ["2030"]))


def test_a_sum_with_no_label_takes_the_last_line_in():
    assert not holds(*below_the_lines([*[""] * 10, "854.70"]))
    assert "add up" in holds(*below_the_lines([*[""] * 10, "569.80"]))


@pytest.mark.parametrize("error", ["#N/A", "###", "#VALUE!", "Err:502"])
def test_an_error_stands_for_any_figure(error):
    for label in ("Setup fee", "Total due", "Onboarding"):
        assert error in holds(*below_the_lines([*[""] * 9, label, error]))
        assert error in holds(*after_a_vendors_lines([label, error]))
    assert error in holds(*in_column("Setup fee", error))
    assert not holds(*in_column("PO number", error))
    assert not holds(*after_a_vendors_lines(["PO number", error]))


def commented_book(text, sheet="Lines"):
    book = book_of(Lines=[HEADER, CORE], Cover=[["Cover sheet"]])
    book[sheet]["G2" if sheet == "Lines" else "A1"].comment = Comment(text, "Dana")
    return "a.xlsx", saved(book)


def commented(text, content):
    document = docx.Document(io.BytesIO(content))
    document.add_comment(document.paragraphs[0].runs, text)
    return "a.docx", saved(document)


@pytest.mark.parametrize(
    "place",
    [commented_book, lambda text: commented(text, on_paper()[1]), lambda text: commented(text, docx_of(a_form()))],
    ids=["workbook", "a vendor's form", "our form"],
)
@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("200, per call with Sam", "180, per call with Sam"),
        ("200", "180"),
        ("10 now", "12 now"),
        ("19 September", "1 August"),
        ("Sam says 200", "Sam says 180"),
    ],
)
def test_a_comment_that_gives_another_figure_or_day_holds(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))


def test_another_sheets_comments_and_foot_are_accounted_for():
    assert not holds(*commented_book("Checked by Dana", "Cover"))
    assert "$500" in holds(*commented_book("Setup fee $500 is due on this order", "Cover"))
    book = book_of(Lines=[HEADER, CORE], Cover=[["Cover sheet"]])
    book["Cover"].oddFooter.center.text = "All amounts in EUR"
    assert outcomes("a.xlsx", saved(book)) == {"A-101": "held"}


def drawn_on(row, column):
    corner = f"<col>{column}</col><row>{row - 1}</row>"
    drawing = f'<wsDr xmlns="x"><twoCellAnchor><from>{corner}</from><to>{corner}</to><cxnSp/></twoCellAnchor></wsDr>'
    link = '<Relationships><Relationship Id="r" Type="x/drawing" Target="../drawings/d.xml"/></Relationships>'
    with ZipFile(content := io.BytesIO(saved(book_of(Lines=[HEADER, CORE, FLOW]))), "a") as archive:
        archive.writestr("xl/drawings/d.xml", drawing)
        archive.writestr("xl/worksheets/_rels/sheet1.xml.rels", link)
    return "a.xlsx", content.getvalue()


def test_a_line_drawn_over_a_row_may_strike_it_out():
    assert '"Row 3" has a line' in holds(*drawn_on(3, 0))
    assert not holds(*drawn_on(5, 0)) and not holds(*drawn_on(3, 14))


def test_a_factor_on_a_sheet_of_inputs_is_no_charge():
    assert not holds("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Inputs=["Proration factor,0.2849"])))


def test_a_watermark_that_is_drawn_as_shapes_is_read():
    assert 'stamped "VOID"' in exported("watermark-void.pdf").rejection.cause
    assert not exported("watermark-confidential.pdf").order.unaccounted


def test_without_ocr_such_a_watermark_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(outlines, "find_spec", lambda name: None)
    assert "coterm[ocr]" in exported("watermark-confidential.pdf").rejection.cause


def test_a_tick_that_is_drawn_after_its_words_still_takes_the_option():
    assert "☒ Optional premium support $500" in exported("ticked-option.pdf").order.unaccounted[0]
    assert from_symbol_font("\uf0fe\uf0a8", "Wingdings") == "☒☐"


@pytest.mark.parametrize("name", ["sheet-accounting.pdf", "sheet-touching.pdf"])
def test_a_sheets_cells_may_nearly_touch(name):
    order = exported(name).order
    read = [(line.quantity, line.unit_price, str(line.service_start), line.unsure) for line in order.lines]
    assert read == [(10, 200, "2026-09-19", None), (5, 135, "2026-09-19", None)]
    assert order.printed_total == Decimal("762.10")


def test_a_sheets_row_that_is_crossed_out_is_refused():
    assert "struck-out" in exported("sheet-crossed.pdf").rejection.cause


def test_a_fee_whose_column_is_too_narrow_holds():
    assert "Setup fee ###" in exported("sheet-too-narrow.pdf").order.unaccounted[0]


@pytest.mark.parametrize(
    ("note", "quoted"),
    [
        ("<p>Cancelled by customer</p>", "Cancelled by customer"),
        ("<p>Setup fee: &euro;500</p>", "Setup fee: €500"),
        ("Shipping&nbsp;45", "Shipping 45"),
        ("<p>Setup fee</p><p>500</p>", "Setup fee 500"),
        ("<p>Support is waived</p><p>Setup is $500</p>", "Setup is $500"),
        ('<p><span style="font-size: 12px; color: rgb(68, 68, 68);">Ten more seats</span></p>', ""),
    ],
)
def test_rich_text_is_accounted_for_as_it_is_seen(note, quoted):
    line = dict(zip(HEADERS[3:], CORES[3:], strict=True))
    fields = dict(zip(HEADERS[:3], CORES, strict=False), lines=[line], sales_notes=note)
    order = draft_from_fields(fields, "a.json").order
    for held in (" ".join(order.unaccounted), holds(*in_column("Notes", note))):
        assert quoted in held and bool(held) == bool(quoted)
    assert order.sales_notes == note


@pytest.mark.parametrize("padding", ["", " "])
def test_a_terminals_colour_codes_do_not_change_the_encoding(padding):
    assert Result(*in_column("Notes", f"\x1b[31mMore seats\x1b[0m{padding}")).order.lines[0].narrative == "More seats"
