"""A form's parts as a PDF printed by a browser, as a DOCX, and as a scan."""

import io
from html import escape
from random import Random

import docx
import numpy as np
import pypdfium2
from docx.shared import Pt
from PIL import Image, ImageFilter

from tests.forms.layouts import FIGURES

VENDOR = "Norrland Software Ltd, 4 Mill Lane, Exeby EX4 2QT"
SIGNATURES = ("Signature: ____________________", "Name: ____________________", "Date: ____________")


def as_pdf(page, layout, parts):
    """`page` is a browser's."""
    pick = Random(layout.seed).choice
    is_wide = len(layout.columns) > 8 or (layout.header == "sidebar" and len(layout.columns) > 5)
    border = pick(("border:1px solid #888", "border-bottom:1px solid #ccc", ""))
    style = f"""
        body {{font: {pick((8, 9, 10))}pt/{pick((1.15, 1.3, 1.5))} {pick(("sans-serif", "serif", "Liberation Sans"))}}}
        table {{border-collapse: collapse}} td, th {{padding: 2px 10px 2px 0; text-align: left}}
        .lines {{width: 100%; margin: 14px 0}} .lines tr {{break-inside: avoid}}
        small {{color: #555; font-size: {pick((85, 100))}%}}
        .lines td, .lines th {{{border}; padding: {pick((2, 4, 8 if layout.is_long else 6))}px {pick((4, 6, 9))}px}}
        .lines td {{vertical-align: {pick(("top", "top", "middle"))}}} .lines td.figure {{text-align: right}}
        .lines th {{text-align: {pick(("left", "center"))}; vertical-align: {pick(("bottom", "middle", "top"))};
            {pick(("background:#234;color:white", "background:#eee", "text-transform:uppercase;font-size:85%"))}}}
        .lines th.figure {{{pick(("text-align:right", "text-align:right", ""))}}} .whole {{white-space: nowrap}}
        thead {{display: {pick(("table-header-group", "table-header-group", "table-row-group"))}}}
    """
    facts, main = _facts(layout.header, parts.facts), "".join(f"<p>{escape(text)}</p>" for text in parts.opening)
    main += f"<div style='height:{330 * layout.is_long}px'></div>" + _table(layout, parts)
    if layout.totals_apart:
        main += f"<table style='margin-left:auto'>{_pairs(parts.totals)}</table>"
    main += f"<h4>Terms</h4><p>{escape(parts.terms)}</p><p>{' &emsp; '.join(SIGNATURES)}</p>"
    if layout.header == "sidebar":
        direction = pick(("row", "row-reverse"))
        facts = f"<div style='display:flex;gap:20px;flex-direction:{direction}'><div style='flex:0 0 19%'>{facts}</div>"
        main = f"<div style='flex:1'>{main.replace('height:330px', '')}</div></div>"
    page.set_content(f"<style>{style}</style><p>{VENDOR}</p><h1>{parts.title}</h1>{facts}{main}")
    foot = "<p style='font-size:7pt;margin:auto'>Page <b class=pageNumber></b> of <b class=totalPages></b></p>"
    margins = dict.fromkeys(("top", "bottom", "left", "right"), "16mm")
    running = {"display_header_footer": True, "header_template": "<p></p>", "footer_template": foot}
    return page.pdf(format="A4", landscape=is_wide, margin=margins, print_background=True, **running)


def _pairs(pairs, across=1):
    cells = [f"<td><b>{escape(label)}</b></td><td>{escape(value)}</td>" for label, value in pairs]
    return "".join(f"<tr>{''.join(cells[at : at + across])}</tr>" for at in range(0, len(cells), across))


def _facts(shape, facts):
    stacked = [f"<small>{escape(label)}</small><br>{escape(value)}" for label, value in facts]
    if shape == "sidebar":
        return "".join(f"<p>{each}</p>" for each in stacked)
    if shape == "strip":
        return "".join(f"<p style='display:inline-block;width:24%;vertical-align:top'>{each}</p>" for each in stacked)
    if shape in ("inline", "letter"):
        return "<p>" + "<br>".join(f"{escape(label)}: {escape(value)}" for label, value in facts) + "</p>"
    return f"<table>{_pairs(facts, 1 + (shape == 'two pairs'))}</table>"


def _table(layout, parts):
    kinds = [
        "figure whole" if name in FIGURES else "" if name in ("item", "period") else "whole" for name in layout.columns
    ]
    first, count, over = parts.merged or (0, 0, "")
    heads = [
        f"<th class='{kind.removesuffix('whole')}' rowspan={1 if first <= at < first + count or not count else 2}>"
        f"{escape(text).replace(chr(10), '<br>')}</th>"
        for at, (kind, text) in enumerate(zip(kinds, parts.headings, strict=True))
    ]
    lower, heads[first : first + count] = (
        heads[first : first + count],
        [f"<th colspan={count}>{over}</th>"] * bool(count),
    )
    html = f"<table class=lines><thead><tr>{''.join(heads)}</tr><tr>{''.join(lower)}</tr></thead>"
    item = layout.columns.index("item")
    for kind, cells in _with_totals(layout, parts):
        if kind == "line":
            texts = (escape(text).replace("\n", "<br><small>", 1).replace("\n", "<br>") for text in cells)
            row = "".join(f"<td class='{each}'>{text}</td>" for each, text in zip(kinds, texts, strict=True))
        elif kind == "sum":
            row = f"<td colspan={len(kinds) - 1} class=figure>{cells[0]}</td><td class='figure whole'>{cells[1]}</td>"
        elif kind == "group":
            row = f"<td colspan={len(kinds)}><b>{cells[0]}</b></td>"
        else:
            row = "<td></td>" * item + f"<td colspan={len(kinds) - item}><small>{escape(cells[0])}</small></td>"
        html += f"<tr>{row}</tr>"
    return html + "</table>"


def _with_totals(layout, parts):
    return parts.rows + [("sum", list(pair)) for pair in parts.totals if not layout.totals_apart]


def as_docx(layout, parts):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = VENDOR
    document.add_heading(parts.title)
    if layout.header in ("inline", "letter", "sidebar"):
        for label, value in parts.facts:
            document.add_paragraph(f"{label}:{chr(9) if layout.header == 'sidebar' else ' '}{value}")
    else:
        across = {"pairs": 1, "two pairs": 2, "strip": 4}[layout.header]
        chunks = [parts.facts[at : at + across] for at in range(0, len(parts.facts), across)]
        is_strip = layout.header == "strip"
        rows = [row for chunk in chunks for row in (zip(*chunk, strict=True) if is_strip else [sum(chunk, ())])]
        _fill(document.add_table(0, len(rows[0])), rows)
    for text in (*parts.opening, ""):
        document.add_paragraph(text)
    table = document.add_table(0, width := len(parts.headings))
    _fill(table, [parts.headings])
    if parts.merged:
        first, count, over = parts.merged
        _fill(table, [[""] * first + parts.headings[first : first + count]])
        table.cell(0, first).merge(table.cell(0, first + count - 1)).text = over
    for kind, cells in _with_totals(layout, parts):
        _fill(table, [cells if kind == "line" else [""] * (width - 1) + cells[1:]])
        if kind != "line":
            row = table.rows[-1].cells
            cell = row[layout.columns.index("item") * (kind == "across")].merge(row[-2 if kind == "sum" else -1])
            cell.text = cells[0]
            cell.paragraphs[0].runs[0].font.size = Pt(8 if kind == "across" else 11)
    for label, value in parts.totals * layout.totals_apart:
        document.add_paragraph(f"{label}: {value}")
    for text in (parts.terms, "     ".join(SIGNATURES)):
        document.add_paragraph(text)
    document.save(data := io.BytesIO())
    return data.getvalue()


def _fill(table, rows):
    for texts in rows:
        for cell, text in zip(table.add_row().cells, texts, strict=False):
            cell.text = text


def as_scan(pdf, seed, dots=200):
    """Tilted, blurred, grainy and saved as JPEG."""
    noise, pages = np.random.default_rng(seed), []
    for page in pypdfium2.PdfDocument(pdf):
        picture = page.render(scale=dots / 72, grayscale=True).to_pil()
        picture = picture.rotate(noise.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
        grey = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7))) * 0.88 + 18
        pages.append(Image.fromarray((grey + noise.normal(0, 5, grey.shape)).clip(0, 255).astype(np.uint8)))
    pages[0].save(data := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:], resolution=dots, quality=55)
    return data.getvalue()
