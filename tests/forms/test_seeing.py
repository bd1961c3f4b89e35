"""What is read is what a person sees."""

import io
from decimal import Decimal

import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from PIL import Image

from orders.intake.documents import scans
from orders.intake.documents.pictures import page_png
from orders.intake.errors import Unreadable
from tests.forms.building import FORM, a_document, a_pdf, drawn_form, drawn_text, saved
from tests.orders.intake import helpers
from tests.orders.intake.helpers import FILES, Result, edited

FEE = drawn_text("Set-up fee: £500.00", 40, 400)
WHOLE_PICTURE = "q 612 0 0 792 0 0 cm /Picture Do Q\n"


def pdf(more="", page="", form=FORM):
    return Result("a.pdf", a_pdf(drawn_form(form) + more, page))


def word(document):
    return Result("a.docx", saved(document))


def element(tag, **values):
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in values.items()})


@pytest.mark.parametrize(
    "unseen",
    [
        f"q 1 g {FEE} Q",
        f"q 3 Tr {FEE} Q",
        f"q /Clear gs {FEE} Q",
        f"q 0 0 9 9 re W n {FEE} Q",
        f"{FEE} 1 g 30 390 200 30 re f",
        drawn_text("Set-up fee: £500.00", 700, 400),
        f"1 g {drawn_text('-', 497, 600)}",
    ],
)
def test_a_pdfs_unseen_text_is_set_aside(unseen):
    result = pdf(unseen)
    assert result.order == pdf().order != pdf(FEE).order
    assert "it is invisible" in dict(result.drafts[0].set_aside).values()


def test_a_figure_painted_over_is_read_as_it_shows_or_refused():
    assert "printed over" in pdf(f"1 g 378 596 20 14 re f 0 g {drawn_text('8', 380, 600)}").rejection.cause


@pytest.mark.parametrize(
    ("more", "page"),
    [
        ("40 603 m 540 603 l S", ""),
        ("378 602.5 10 0.6 re f", ""),
        ("", "/Annots[<</Subtype/StrikeOut/C[1 0 0]/Rect[40 597 540 609]/QuadPoints[40 609 540 609 40 597 540 597]>>]"),
    ],
)
def test_a_pdfs_struck_text_is_refused(more, page):
    assert "struck-out text" in pdf(more, page).rejection.cause


def test_underlining_and_a_struck_list_price_change_nothing():
    was = drawn_text("£312.00", 420, 609, 7) + "420 611.2 27 0.6 re f"
    assert pdf("40 598 m 540 598 l S").order == pdf(was).order == pdf().order


def test_a_comment_typed_onto_a_pdf_is_read():
    typed = "/Annots[<</Subtype/FreeText/Rect[0 0 612 792]/AP<</N 6 0 R>>>>]"
    assert "Set-up fee" in Result("a.pdf", a_pdf(drawn_form(), typed, overlay=FEE)).order.unaccounted[0]
    assert "text typed over it" in pdf(page=typed.replace("/AP<</N 6 0 R>>", "")).rejection.cause


def test_sideways_text():
    turned = Result("a.pdf", a_pdf(f"0 1 -1 0 750 100 cm {drawn_form()}"))
    assert turned.order == pdf().order == pdf(page="/Rotate 180").order
    mark = turned.drafts[0].marks[0]
    assert mark.left < 150 / 612 * 1000 < mark.right < mark.left + 30
    assert pdf(f"0.7 0.7 -0.7 0.7 200 100 cm {drawn_text('DRAFT', 0, 0, 60)}").order == pdf().order
    assert "sideways text" in pdf(f"0 1 -1 0 420 0 cm {FEE}").rejection.cause


@pytest.mark.parametrize("content", [f"{WHOLE_PICTURE} 3 Tr {drawn_form()}", drawn_form() + WHOLE_PICTURE])
def test_a_scans_own_text_layer_is_not_trusted(content, monkeypatch):
    monkeypatch.setattr(scans, "find_spec", lambda name: None)
    assert "is a scan; to read scans, run: pip install 'coterm[ocr]'" in Result("a.pdf", a_pdf(content)).rejection.cause


def test_a_small_scan_under_a_signing_services_stamp_is_a_scan(monkeypatch):
    monkeypatch.setattr(scans, "find_spec", lambda name: None)
    page = f"q 400 0 0 450 100 100 cm /Picture Do Q {drawn_text('Envelope ID: 8F2A11C0', 20, 770, 7)}"
    assert "is a scan" in Result("a.pdf", a_pdf(page)).rejection.cause


def test_a_letterhead_is_no_scan():
    assert Result("a.pdf", a_pdf(WHOLE_PICTURE + drawn_form())).order == pdf().order


def test_a_picture_past_the_limit_is_never_drawn():
    huge = a_pdf(WHOLE_PICTURE, picture=(9000, 9000))
    assert "more than 50 million pixels" in Result("a.pdf", huge).rejection.cause
    with pytest.raises(Unreadable, match="million pixels"):
        page_png(io.BytesIO(huge))


def test_a_lines_mark_is_drawn_over_its_row():
    data = a_pdf(drawn_form())
    picture = Image.open(io.BytesIO(page_png(io.BytesIO(data), 1, pdf().drafts[0].marks[:1])))
    scale = picture.width / 612
    marked, plain = (picture.getpixel((round(200 * scale), round((792 - y) * scale))) for y in (603, 583))
    assert (marked[2] < 220, plain) == (True, (255, 255, 255))
    with pytest.raises(Unreadable, match="no page 2"):
        page_png(io.BytesIO(data), 2)


def test_our_own_forms_lines_are_marked():
    (draft,) = Result("a.pdf", (FILES / "ruled.pdf").read_bytes()).drafts
    assert [mark.line for mark in draft.marks] == [line.number for line in draft.order.lines]


@pytest.mark.parametrize("text", [FORM, helpers.FORM], ids=["a vendor's", "ours"])
@pytest.mark.parametrize("kind", [None, WD_STYLE_TYPE.CHARACTER, WD_STYLE_TYPE.PARAGRAPH])
def test_a_docx_hides_and_strikes_directly_or_by_style(text, kind):
    def with_fee(change):
        document = a_document(text)
        paragraph = document.paragraphs[-2].insert_paragraph_before()
        run = paragraph.add_run("Set-up fee: £500.00")
        if kind:
            base, style = document.styles.add_style("Base", kind), document.styles.add_style("Own", kind)
            style.base_style = base
            (run if kind == WD_STYLE_TYPE.CHARACTER else paragraph).style = style
        change((base if kind else run).font)
        return word(document)

    plain = word(a_document(text)).order
    assert with_fee(lambda font: setattr(font, "hidden", True)).order == plain
    assert with_fee(lambda font: setattr(font, "size", Pt(1))).order == plain
    assert with_fee(lambda font: setattr(font.color, "rgb", RGBColor(255, 255, 255))).order == plain
    assert "struck-out" in with_fee(lambda font: setattr(font, "double_strike", True)).rejection.cause


def test_white_text_on_a_dark_cell_is_seen():
    document = a_document(FORM)
    for cell in document.tables[0].rows[0].cells:
        cell._tc.get_or_add_tcPr().append(element("w:shd", fill="112233"))
        cell.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    assert word(document).order == word(a_document(FORM)).order


def test_signs_from_symbol_fonts():
    def signed(font):
        document = a_document(edited(FORM, "|9|", "|-9|", "£4,732.20", "£613.80"))
        document.tables[0].cell(1, 6).paragraphs[0].runs[0]._r.insert(0, element("w:sym", font=font, char="F02D"))
        return word(document)

    line = signed("Symbol").order.lines[0]
    assert (line.extended, line.unsure) == (Decimal("-2059.20"), None)
    assert "symbol font" in signed("Wingdings").rejection.cause


def test_a_row_that_starts_with_empty_grid_cells():
    document = a_document(FORM)
    row = document.tables[0].rows[2]._tr
    row.remove(row.tc_lst[0])
    row.get_or_add_trPr().append(element("w:gridBefore", val="1"))
    line = word(document).order.lines[1]
    assert (line.item, line.quantity, line.extended) == ("Rota Staff Member", 72, 2673)


@pytest.mark.parametrize("text", [FORM, helpers.FORM], ids=["a vendor's", "ours"])
def test_a_charge_in_a_footer_holds_the_order(text):
    document = a_document(text)
    document.sections[0].footer.paragraphs[0].text = "Onboarding fee: $500.00"
    assert "Onboarding fee" in word(document).order.unaccounted[0]


@pytest.mark.parametrize("text", [FORM, helpers.FORM], ids=["a vendor's", "ours"])
def test_a_charge_in_a_comment_holds_the_order(text):
    document = a_document(text)
    document.add_comment(document.paragraphs[0].add_run(" "), "Setup fee: $500.00")
    assert "Setup fee" in word(document).order.unaccounted[0]


def test_a_charge_on_a_sticky_note_holds_the_order():
    note = "/Annots[<</Subtype/Text/Rect[40 300 60 320]/Contents(Setup fee: 500.00 GBP)>>]"
    assert "Setup fee" in pdf(page=note).order.unaccounted[0]


def test_a_start_or_a_whole_total_in_our_own_forms_footer_counts():
    document = a_document(helpers.FORM)
    document.sections[0].footer.paragraphs[0].text = "Seats went live on 2026-08-01."
    document.sections[0].footer.add_paragraph("Grand total 798")
    order = word(document).order
    assert ("went live" in order.sales_notes, "Grand total" in order.unaccounted[0]) == (True, True)


@pytest.mark.parametrize("foot", ["Page 1 of 2", "Continued on next page"])
def test_a_form_that_promises_another_page_is_cut_short(foot):
    assert "cut short" in pdf(drawn_text(foot, 40, 30)).rejection.cause
    assert pdf(drawn_text("Page 1 of 1", 40, 30)).order == pdf().order
