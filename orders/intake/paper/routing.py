"""A PDF or DOCX is our own form if it has our headings, and a vendor's otherwise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import BinaryIO

from orders.intake.accounting import Ledger
from orders.intake.documents.pages import Phrase, in_rows
from orders.intake.documents.pdf import read_pdf
from orders.intake.documents.word import read_docx
from orders.intake.drafts import Draft, IntakeItem, Mark
from orders.intake.errors import Unreadable
from orders.intake.form.panels import HEADER, LINES, split_forms
from orders.intake.form.reader import read_forms
from orders.intake.options import IntakeOptions
from orders.intake.paper.arithmetic import extends
from orders.intake.paper.reader import read_paper
from orders.intake.paper.tokens import spans_in
from rulebook.engine.facts import Line, Order


def read_document(name: str, kind: str, file: BinaryIO, digest: str, options: IntakeOptions) -> Iterator[IntakeItem]:
    document = read_pdf(file) if kind == ".pdf" else read_docx(file)
    if not document.text.strip():
        raise Unreadable("the file is empty")
    if not _is_ours(document.text):
        yield from read_paper(name, document, digest, options)
        return
    rows = [(page, row) for page in document.pages if page.to_picture for row in in_rows(page.phrases)]
    remaining = iter(rows)  # lines come in the order of their rows, so equal ones find their own
    for item in read_forms(name, document.unstruck_text(), digest, options):
        if not isinstance(item, Draft):
            yield item
            continue
        marks: list[Mark | None] = []
        lines = []
        for line in sorted(item.order.lines, key=lambda each: each.source_row):
            page, row = next(((page, row) for page, row in remaining if _shows(row, line)), (None, []))
            marks.append(page.mark(line.number, row) if page else None)
            lines.append(replace(line, unsure=line.unsure or _scan_doubt(line, row)) if document.is_scan else line)
        order = replace(item.order, lines=tuple(sorted(lines, key=lambda each: each.number)), scanned=document.is_scan)
        order = _with_comments(order, document.comments)
        aside = (*item.set_aside, *document.set_aside)
        yield replace(item, order=order, set_aside=aside, marks=tuple(filter(None, marks)))


def _with_comments(order: Order, comments: list[str]) -> Order:
    if not comments:
        return order
    ledger = Ledger(order)
    for comment in comments:
        ledger.comment(comment)
    return replace(order, unaccounted=tuple(dict.fromkeys(ledger.close()[0].unaccounted)))


def _is_ours(text: str) -> bool:
    """A vendor's form may well have a heading such as Price Schedule or Sign-off."""
    forms = split_forms(text.split("\n"))
    return "ORDER HEADER" in text or any(
        form.panels.keys() >= {HEADER, LINES} or "ADD-ON LINES" in text for form in forms
    )


def _shows(row: list[Phrase], line: Line) -> bool:
    """Whether a row begins as the line's citation does, even if its cells wrap."""
    words, cited = [word.text for phrase in row for word in phrase.words], line.citation.split()
    is_alike = len(words) > 4 and len(cited) > 1 and words[0] == cited[0] and cited[1].startswith(words[1])
    return is_alike and any(re.search(r"\d[.,]\d", word) for word in words)


def _scan_doubt(line: Line, row: list[Phrase]) -> str | None:
    """Our form prints its factor, so a line of a scan is sure only if it multiplies out."""
    if not row or any(phrase.is_doubtful and spans_in(phrase.text) for phrase in row):
        return "it is not clear in the scan."
    if line.unit_price is None or line.factor is None:
        return "it prints no factor, so nothing shows that the scan was read rightly."
    is_proved = extends(line.quantity, line.unit_price, Fraction(line.factor), line.extended)
    return None if is_proved else "it does not multiply out, and the scan may have been misread."
