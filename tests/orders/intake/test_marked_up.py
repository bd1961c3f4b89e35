"""A line that is struck, called off or credited in some less usual way does not pass, and its twin does."""

import io
from zipfile import ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font

from orders.intake.documents.word import read_docx
from tests.forms.building import FORM, a_pdf, drawn_form, read
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, csv_of, outcomes, saved

W = nsdecls("w")


def result(name, content):
    return outcomes(name, content)["A-101"]


@pytest.mark.parametrize(("strike", "expected"), [(True, "rejected"), (False, "PASS")])
def test_a_stroke_through_part_of_a_cell(strike, expected):
    book = book_of(Lines=[HEADER, CORE, FLOW])
    book["Lines"]["D3"] = CellRichText(TextBlock(InlineFont(strike=strike), "FL"), "OW")
    assert result("a.xlsx", saved(book)) == expected


@pytest.mark.parametrize(("value", "expected"), [("1", "rejected"), ("0", "PASS")])
def test_a_stroke_in_a_shared_string(value, expected):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    strings = f'<sst xmlns="{main}"><si><r><rPr><strike val="{value}"/></rPr><t>FLOW</t></r></si></sst>'
    with (
        ZipFile(io.BytesIO(saved(book_of(Lines=[HEADER, CORE, FLOW])))) as old,
        ZipFile(out := io.BytesIO(), "w") as new,
    ):
        new.writestr("xl/sharedStrings.xml", strings)
        for name in set(old.namelist()) - {"xl/sharedStrings.xml"}:
            text = old.read(name).decode().replace('t="inlineStr"><is><t>FLOW</t></is>', 't="s"><v>0</v>')
            new.writestr(
                name,
                text.replace("</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'),
            )
    assert result("a.xlsx", out.getvalue()) == expected


@pytest.mark.parametrize(
    ("area", "formula", "font", "expected"),
    [
        ("A2:K9", '$D2="flow"', Font(strike=True), "rejected"),
        ("A2:K9", "ISODD(ROW())", Font(strike=True), "rejected"),
        ("A2:K9", '$D2="VAULT"', Font(strike=True), "PASS"),
        ("A5:K9", "TRUE", Font(strike=True), "PASS"),
        ("A2:K9", "TRUE", Font(bold=True), "PASS"),
    ],
)
def test_a_stroke_by_conditional_formatting(area, formula, font, expected):
    book = book_of(Lines=[HEADER, CORE, FLOW])
    book["Lines"].conditional_formatting.add(area, FormulaRule(formula=[formula], font=font))
    assert result("a.xlsx", saved(book)) == expected


def test_a_line_drawn_over_a_pdf_is_refused():
    line = "/Annots[<</Subtype/Line/Rect[40 597 540 609]/L[40 603 540 603]>>]"
    assert "a line drawn over it" in Result("a.pdf", a_pdf(drawn_form(FORM), line)).rejection.cause


def on_a_pattern(document):
    paragraph = document.add_paragraph()
    paragraph._p.get_or_add_pPr().append(parse_xml(f'<w:shd {W} w:val="solid" w:color="000080" w:fill="auto"/>'))
    return paragraph


def in_a_table_in_a_dark_cell(document):
    cell = document.add_table(1, 1).cell(0, 0)
    cell._tc.get_or_add_tcPr().append(parse_xml(f'<w:shd {W} w:val="clear" w:fill="000080"/>'))
    return cell.add_table(1, 1).cell(0, 0).paragraphs[0]


def on_a_dark_page(document):
    document.element.insert(0, parse_xml(f'<w:background {W} w:color="000080"/>'))
    return document.add_paragraph()


def over_a_shape(document):
    shape = f'<w:drawing {nsdecls("w", "wp")}><wp:anchor behindDoc="1"/></w:drawing>'
    document.add_paragraph().add_run()._r.append(parse_xml(shape))
    return document.add_paragraph()


def on_white(document):
    return document.add_paragraph()


@pytest.mark.parametrize("place", [on_a_pattern, in_a_table_in_a_dark_cell, on_a_dark_page, over_a_shape, on_white])
def test_white_text_is_read_where_it_may_show(place):
    document = docx.Document()
    place(document).add_run("Setup fee: $500").font.color.rgb = RGBColor(255, 255, 255)
    assert ("Setup fee" in read_docx(io.BytesIO(saved(document))).text) == (place is not on_white)


@pytest.mark.parametrize(
    ("title", "cell", "expected"),
    [
        ("Item", "Core seat (cancelled)", "held"),
        ("Item", "Core seat (optional, not selected)", "held"),
        ("Item", "Core seat (hosted)", "PASS"),
        ("Notes", "FLOW line removed at customer request", "held"),
        ("Notes", "Replaces A-99 (cancelled)", "PASS"),
        ("Notes", "Half price for this order", "held"),
        ("Notes", "Uplift of 7% applies to these prices", "held"),
        ("Notes", "Prices include an uplift of 7%", "PASS"),
        ("Notes", "Uplift of 7% applies at renewal", "PASS"),
        ("Notes", "Customer only wants 8 seats", "held"),
        ("Notes", "Customer only wants 10 seats", "PASS"),
        ("Status", "On hold - void", "held"),
        ("Status", "Approved - not cancelled", "PASS"),
        ("Debit/Credit", "Credit", "held"),
        ("Debit/Credit", "Debit", "PASS"),
        ("Transaction type", "Credit memo", "held"),
        ("Payment type", "Credit", "PASS"),
        ("Legal entity", "Zenith Mills Inc", "held"),
        ("Legal entity", "Total Marine Supply", "PASS"),
    ],
)
def test_words_beside_a_line(title, cell, expected):
    assert result("a.csv", csv_of([[*HEADER.split(","), title], [*CORE.split(","), cell]])) == expected


@pytest.mark.parametrize(("label", "passes"), [("Total credit", False), ("Refund due", False), ("Total", True)])
def test_a_total_that_is_called_a_credit(label, passes):
    table = csv_of([HEADER.split(","), CORE.split(","), [label, *[""] * 9, "569.80"]])
    assert (result("a.csv", table) == "PASS") == passes


def test_a_forms_total_that_is_called_a_credit():
    assert "calls a credit" in read(FORM.replace("Total", "Total credit")).order.unaccounted[0]
