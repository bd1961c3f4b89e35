"""Small forms written out in a test, under agreement CT-55092 of the sample records."""

import io
import zlib
from pathlib import Path

import docx

from tests.orders.intake.helpers import Result

SAMPLES = Path(__file__).parent / "samples"

HEAD = """Order no: Q-7001
Order date: 7 May 2026
Contract: CT-55092
Customer: Pennywhistle Garden Centres Ltd
"""
TABLE = """SKU|Product|Start|End|Qty|Annual price|Amount
RT-MGR|Rota Manager|14 May 2026|14 Mar 2027|9|£249.60|£2,059.20
RT-STAFF|Rota Staff Member|14 May 2026|14 Mar 2027|72|£40.50|£2,673.00
|||||Total|£4,732.20
"""
FORM = HEAD + TABLE
UNDATED = """Product|Qty|Annual price|Amount
Rota Manager|9|£249.60|£2,059.20
Total|||£2,059.20
"""


def a_document(text):
    """Rows with bars are a table's. A semicolon in a cell breaks its line."""
    document, table = docx.Document(), None
    for row in text.splitlines():
        if "|" not in row:
            table = None
            document.add_paragraph(row)
            continue
        table = table or document.add_table(0, row.count("|") + 1)
        for cell, words in zip(table.add_row().cells, row.split("|"), strict=True):
            cell.text = words.replace(";", "\n")
    return document


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def a_docx(text):
    return saved(a_document(text))


def read(text, **options):
    return Result("form.docx", a_docx(text), **options)


def drawn_text(text, x, y, size=9):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n"


def drawn_form(text=FORM, columns=(40, 100, 220, 300, 380, 420, 500)):
    """Rows stand 20 points apart, from 700 down."""
    return "".join(
        drawn_text(cell, x, 700 - 20 * at)
        for at, row in enumerate(text.splitlines())
        for x, cell in zip(columns, row.split("|"), strict=False)
    )


def a_pdf(content, page="", picture=(1, 1), overlay=""):
    """One page, which may draw /Picture. `overlay` is object 6, for an annotation to show."""

    def stream(entries, data):
        return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"

    fonts = "/Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    resources = f"/Resources<<{fonts}/XObject<</Picture 5 0 R>>/ExtGState<</Clear<</ca 0>>>>>>"
    image = "/Subtype/Image/Width {}/Height {}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R{resources}{page}>>".encode("cp1252"),
        stream("", content.encode("cp1252")),
        stream(image.format(*picture), zlib.compress(b"\xf0")),
        stream(f"/Subtype/Form/BBox[0 0 612 792]{resources}", overlay.encode("cp1252")),
    ]
    data, places = b"%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        places += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n".encode() + body + b"\nendobj\n"
    trailer = f"xref\n0 7\n0000000000 65535 f \n{places}trailer<</Size 7/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return data + trailer.encode()
