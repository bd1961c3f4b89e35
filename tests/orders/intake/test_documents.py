"""The PDF and DOCX files are files/order.txt as LibreOffice printed it."""

import io
import zlib

import docx
import pypdfium2
import pytest
from docx.oxml import OxmlElement
from PIL import Image

from tests.orders.intake.helpers import FILES, FORM, Result, form


def read(name):
    return Result(name, (FILES / name).read_bytes())


def saved(document, **options):
    document.save(data := io.BytesIO(), **options)
    return data.getvalue()


@pytest.mark.parametrize(
    "name", ["portrait.pdf", "portrait.docx", "landscape.pdf", "ruled.pdf", "unruled.pdf", "ruled.docx"]
)
def test_a_printed_form_is_the_same_order_as_its_text(name):
    assert read(name).order == form().order


def test_an_encrypted_pdf():
    assert "encrypted" in read("encrypted.pdf").rejection.cause


def test_a_scan_even_as_one_page_among_others():
    scan = saved(Image.new("L", (85, 110), "white"), format="PDF")
    assert "page 1 is a scan" in Result("a.pdf", scan).rejection.cause
    mixed = pypdfium2.PdfDocument(FILES / "landscape.pdf")
    mixed.import_pages(pypdfium2.PdfDocument(scan))
    assert f"page {len(mixed)} is a scan" in Result("a.pdf", saved(mixed)).rejection.cause


def test_pdfs_past_the_limits():
    long = pypdfium2.PdfDocument.new()
    for _ in range(201):
        long.new_page(100, 100)
    assert "more than 200 pages" in Result("a.pdf", saved(long)).rejection.cause
    swollen = b"%PDF-1.4\n1 0 obj <<>> stream\n" + zlib.compress(zlib.compress(bytes(2**25))) + b"endstream"
    assert "too large unpacked" in Result("a.pdf", swollen).rejection.cause
    assert "damaged" in Result("a.pdf", b"%PDF-1.4 and no more").rejection.cause


@pytest.fixture
def document():
    document = docx.Document()
    for row in FORM.split("\n"):
        document.add_paragraph(row)
    return document


@pytest.mark.parametrize("tag", ["w:ins", "w:del", "w:moveTo"])
def test_tracked_changes(document, tag):
    document.paragraphs[28]._p.append(OxmlElement(tag))
    assert "unresolved tracked changes" in Result("a.docx", saved(document)).rejection.cause


def test_hidden_text_is_not_read_and_struck_text_is_refused(document):
    run = document.paragraphs[28].add_run(" from March")
    run.font.hidden = True
    assert Result("a.docx", saved(document)).order == form().order
    run.font.strike = True
    assert 'struck-out text, " from March"' in Result("a.docx", saved(document)).rejection.cause


def test_text_in_a_link_or_content_control_is_read(document):
    for paragraph, tag in ((document.paragraphs[27], "w:hyperlink"), (document.paragraphs[28], "w:sdt")):
        paragraph._p.append(wrapper := OxmlElement(tag))
        wrapper.append(paragraph.runs[0]._r)
    assert Result("a.docx", saved(document)).order == form().order
