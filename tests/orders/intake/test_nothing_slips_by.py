"""A passing order, with one charge, total or currency added, changed or moved anywhere, no longer passes."""

import random
import re

import pytest

from tests.orders.intake import sources
from tests.orders.intake.sources import CORE, FIRST, FLOW, FORM_HEADER, HEADER, HEADINGS, SECOND, outcomes

FORM = (
    f"MID-TERM ADD-ON ORDER FORM\n\n{FORM_HEADER}  Raised by    R. Seller\n  PO number    4471\n\n"
    "SUBSCRIPTION TERM RECORD\n  Current term   2026-01-01 to 2026-12-31\n  Day-count convention   actual-days\n\n"
    "PRICE SCHEDULE\n  Contracted discount off list: 10 pct\n   SKU    Item   Protected unit   List unit\n"
    f"   CORE   Seat           200.00      300.00\n\nADD-ON LINES\n{HEADINGS}{FIRST}{SECOND}"
    "   Subtotal   854.70\n   TOTAL THIS ORDER   854.70\n\nSALES NOTES\n  Invoices go to the shared mailbox.\n\n"
    "SIGN-OFF\n  Raised   2026-09-05\n\nEND OF ORDER\nUnpaid invoices carry interest of 1.5% a month."
)
TABLE = [
    ["Add-on orders"],
    [*HEADER.split(","), "Owner ID", "Line Total", "Notes"],
    [*CORE.split(","), "4471", "569.80", "More seats."],
    [*FLOW.split(","), "4471", "284.90", ""],
    ["Total", *[""] * 9, "854.70"],
    ["Confidential"],
]
CHARGES = ("Onboarding fee", "Workshop", "Shipping", "Premium support", "Data import", "Loyalty discount", "Rebate")
TOTALS = ("Total due", "Amount payable", "Grand total", "Balance", "Invoice total", "Net amount", "Subtotal")
CURRENCIES = ("All amounts in EUR", "Prices are in GBP.", "Currency: CAD", "Fees are payable in euros", "Amounts (£)")
CHARGED = re.compile(r"569\.80|284\.90|854\.70|100\.00")


def amount(chance):
    return chance.choice(("{:.2f}", "${:,.2f}", "USD {:.2f}", "-{:.2f}")).format(
        chance.randrange(90_000, 900_000) / 100
    )


def changed(chance, figure):
    return chance.choice((f"{float(figure) + chance.choice((-0.01, 0.01, 400)):.2f}", f"€{figure}", f"EUR {figure}"))


def addition(chance):
    return [chance.choice(CURRENCIES)] if chance.random() < 0.3 else [chance.choice(CHARGES + TOTALS), amount(chance)]


def spoiled_form(chance):
    rows = FORM.split("\n")
    match chance.choice(("add", "add", "add", "change", "move")):
        case "add":
            row = " " * chance.choice((0, 2, 3, 60)) + chance.choice((" ", ": ", "   ")).join(addition(chance))
            rows.insert(chance.randrange(len(rows) + 1), row)
        case "change":
            found = chance.choice(list(CHARGED.finditer(FORM)))
            return FORM[: found.start()] + changed(chance, found[0]) + FORM[found.end() :]
        case "move":  # a line leaves its panel, and the totals that counted it are put right
            rows = FORM.replace(SECOND, "").replace("854.70", "569.80").split("\n")
            inside = range(rows.index("ADD-ON LINES") + 1, rows.index("SALES NOTES") + 1)
            rows.insert(chance.choice([at for at in range(len(rows) + 1) if at not in inside]), SECOND.rstrip())
    return "\n".join(rows)


def spoiled_table(chance):
    rows = [list(row) for row in TABLE]
    match chance.choice(("row", "row", "column", "change", "move")):
        case "row":
            label, *figure = addition(chance)
            lead = [""] * chance.choice((0, 0, 3, 9, 13))
            row = [*lead, label, *[""] * chance.choice((0, max(9 - len(lead), 0))), *figure]
            rows.insert(chance.randrange(len(rows) + 1), [" ".join([label, *figure])] if chance.random() < 0.2 else row)
        case "column":
            rows[1].append(chance.choice((*CHARGES, *TOTALS, "")))
            rows[chance.choice((2, 3))].append(amount(chance))
        case "change":
            row, at = chance.choice([(row, at) for row in rows for at, cell in enumerate(row) if CHARGED.match(cell)])
            row[at] = changed(chance, row[at])
        case "move":
            line, rows[3][10] = rows.pop(3), "569.80"
            rows.insert(chance.choice((0, 1)), line) if chance.random() < 0.5 else rows.append(["", *line])
    return rows


def xlsx_of(rows, chance=None):
    notes = [addition(chance)] if chance else [["Prepared by", "R. Seller"]]
    return sources.saved(sources.book_of(Lines=rows, Notes=notes))


def spoiled_workbook(chance):
    return xlsx_of(TABLE, chance) if chance.random() < 0.2 else xlsx_of(spoiled_table(chance))


FORMATS = {  # the sound file, a spoiled one, and how many to try
    "a.txt": (lambda: FORM, spoiled_form, 600),
    "a.csv": (lambda: sources.csv_of(TABLE), lambda chance: sources.csv_of(spoiled_table(chance)), 600),
    "a.xlsx": (lambda: xlsx_of(TABLE), spoiled_workbook, 60),
    "a.docx": (lambda: sources.docx_of(FORM), lambda chance: sources.docx_of(spoiled_form(chance)), 25),
    "a.pdf": (lambda: sources.pdf_of(FORM), lambda chance: sources.pdf_of(spoiled_form(chance)), 25),
}


@pytest.mark.parametrize("name", FORMATS)
def test_one_charge_total_or_currency_anywhere_stops_a_pass(name):
    sound, spoiled, tries = FORMATS[name]
    assert outcomes(name, sound()) == {"A-101": "PASS"}
    passed = [seed for seed in range(tries) if "PASS" in outcomes(name, spoiled(random.Random(seed))).values()]
    assert passed == []
