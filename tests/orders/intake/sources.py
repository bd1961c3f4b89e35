"""One sound order, written in each format, and the record that it passes against."""

import csv
import io
from datetime import date
from decimal import Decimal

import docx
from openpyxl import Workbook

from orders import public
from rulebook.engine.facts import Price, Schedule, StoredRecord, Subscription, Term
from tests.orders.intake.helpers import Result

RECORD = StoredRecord(
    subscription=Subscription(convention="actual-days", customer="Total Marine Supply"),
    terms=(Term(date(2026, 1, 1), date(2026, 12, 31)),),
    schedule=Schedule(
        (Price("CORE", Decimal(200), Decimal(300)), Price("FLOW", Decimal(100), Decimal(150))), Decimal(10)
    ),
)
HEADER = "order,agreement,order_date,sku,type,quantity,unit_price,service_start,coterm_end,factor,extended"
CORE = "A-101,MSA-HF,2026-09-05,CORE,Expansion,10,200.00,2026-09-19,2026-12-31,0.2849,569.80"
FLOW = "A-101,MSA-HF,2026-09-05,FLOW,Expansion,10,100.00,2026-09-19,2026-12-31,0.2849,284.90"
FORM_HEADER = "ORDER HEADER\n  Order        A-101\n  Agreement    MSA-HF\n  Order date   2026-09-05\n"
HEADINGS = "   #  SKU   Type       Qty  Unit price  Service start  Co-term end  Factor  Extended  Narrative\n"
FIRST = "   1  CORE  Expansion  10   200.00      2026-09-19     2026-12-31   0.2849  569.80    More seats.\n"
SECOND = "   2  FLOW  Expansion  10   100.00      2026-09-19     2026-12-31   0.2849  284.90    More flows.\n"


def outcomes(name, content, reader="columns", **options):
    """Each order's recommendation, by its number."""
    result = Result(name, content, **options)
    judged = {draft.order.number: public.judge(draft.order, RECORD, reader=reader) for draft in result.drafts}
    given = {number: str(finding.recommendation or "held") for number, finding in judged.items()}
    return given | {rejection.order: "rejected" for rejection in result.rejections}


def csv_of(rows):
    out = io.StringIO()
    width = max(map(len, rows))
    csv.writer(out, lineterminator="\n").writerows([*row, *[""] * (width - len(row))] for row in rows)
    return out.getvalue()


def book_of(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([_typed(cell) for cell in (row.split(",") if isinstance(row, str) else row)])
    return book


def _typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def saved(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def add_table(document, rows):
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text


def docx_of(text):
    document = docx.Document()
    for row in text.splitlines():
        document.add_paragraph(row)
    return saved(document)


def pdf_of(text):
    """One landscape page of Courier."""
    rows = (row.encode("cp1252").hex() for row in text.splitlines())
    content = "BT /F 9 Tf 12 TL 30 560 Td " + " ".join(f"<{row}> Tj T*" for row in rows) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 595]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    pdf, places = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        places += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"xref\n0 6\n0000000000 65535 f \n{places}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF\n"
    return (pdf + end).encode()
