"""Schedules of payments, words that call an order off, and ordinary columns. Each faulty source has a sound twin."""

import io

import docx
import pytest

from tests.orders.intake.sources import CORE, HEADER, add_table, book_of, outcomes, saved
from tests.orders.intake.test_contradictions import a_form, holds, in_column, on_paper


def with_sheet(name, *rows):
    return "a.xlsx", saved(book_of(Lines=[HEADER, CORE], **{name: rows}))


def with_table(*rows):
    document = docx.Document(io.BytesIO(on_paper(prose="Sign below")[1]))
    add_table(document, rows)
    return "a.docx", saved(document)


SCHEDULES = {
    "a note": lambda each: in_column("Notes", f"Payment in two instalments of ${each}."),
    "a clause": lambda each: on_paper(f"Payment: ${each} on signature and ${each} on November 1, 2026."),
    "a panel": lambda each: ("a.txt", a_form(after=f"PAYMENTS\n  2026-10-01   ${each}\n  2026-11-01   ${each}")),
    "a footer": lambda each: ("a.csv", f"{HEADER}\n{CORE}\n\nDue 2026-10-01,{each}\nDue 2026-11-01,{each}\n"),
    "a sheet": lambda each: with_sheet("Billing", "Due date,Amount", f"2026-10-01,{each}", f"2026-11-01,{each}"),
}


@pytest.mark.parametrize("place", SCHEDULES.values(), ids=SCHEDULES)
def test_payments_come_to_the_total(place):
    assert not holds(*place("284.90"))
    for each in ("294.90", "569.80"):
        assert "payments that do not come to" in holds(*place(each))


def test_a_schedule_excuses_nothing_else():
    assert not holds(*with_sheet("Invoices", "Milestone,%,Amount", "Signature,50%,284.90", "Launch,50%,284.90"))
    assert "Setup fee" in holds(*with_sheet("Billing", "Item,Amount", "Setup fee,284.90", "Seats,284.90"))
    assert not holds(*in_column("Notes", "Three payments of $189.93."))
    assert holds(*in_column("Notes", "Two payments of $284.90. Courier $284.90."))
    assert outcomes(*in_column("Notes", "Two payments of €284.90.")) == {"A-101": "held"}


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Rejected by finance, now approved.", "Rejected - price too low"),
        ("Do not book until the PO arrives.", "Customer backed out, do not book."),
        ("Duplicate invoice to the parent company.", "Duplicate, entered in error."),
        ("Test environment included.", "Test order, please ignore."),
        ("Lost two admins last month.", "Deal lost."),
        ("Cancelled their old tool.", "VOID - wrong account"),
    ],
)
def test_a_note_that_calls_the_order_off(sound, faulty):
    for place in (lambda text: in_column("Approver comments", text), lambda text: ("a.txt", a_form(notes=text))):
        assert not holds(*place(sound))
        assert faulty in holds(*place(faulty))


@pytest.mark.parametrize(
    ("title", "sound", "faulty"),
    [
        ("Opportunity: Stage", "Closed Won", "Closed Lost"),
        ("Opportunity.StageName", "Negotiation", "Disqualified"),
        ("DocuSign", "Completed", "Declined"),
        ("Lost reason", "None", "Went elsewhere"),
        ("Status", "With Deal Desk", "Problem with order"),
        ("Status", "Legal", "Legal hold"),
        ("Status", "Synced to NetSuite", "Customer decided not to proceed"),
    ],
)
def test_a_column_that_calls_the_order_off(title, sound, faulty):
    assert not holds(*in_column(title, sound))
    assert faulty in holds(*in_column(title, faulty))


@pytest.mark.parametrize(
    ("place", "sound", "faulty"),
    [
        (lambda word: with_table(("Order status", word)), "Approved", "Recalled"),
        (lambda word: with_table(("Role", "Status", "Name"), ("Finance", word, "Dana")), "Not required", "Rejected"),
        (lambda word: with_sheet("Steps", "Order,Approver,Status", f"A-101,CFO,{word}"), "Skipped", "Rejected"),
        (
            lambda word: ("a.txt", a_form(notes=f"None.\n\nSIGN-OFF\n  Finance   {word}")),
            "[ ] Approved   [ ] Rejected",
            "REJECTED 2026-09-16",
        ),
    ],
)
def test_an_approval_that_was_refused(place, sound, faulty):
    assert not holds(*place(sound))
    assert faulty in holds(*place(faulty))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Customer will pay $569.80 on signature.", "Customer will pay $569.80 each month."),
        ("Training, if requested, is at $150 per hour.", "Vendor will provide 10 hours of training at $150 per hour."),
    ],
)
def test_a_rate_that_is_charged(sound, faulty):
    assert not holds(*on_paper(sound))
    assert faulty in holds(*on_paper(faulty))


@pytest.mark.parametrize(
    ("title", "cell"), [("Opportunity: Opportunity Currency", "{}"), ("PO number", "4500123 ({})")]
)
def test_a_currency_in_another_column(title, cell):
    assert outcomes(*in_column(title, cell.format("USD"))) == {"A-101": "PASS"}
    assert outcomes(*in_column(title, cell.format("EUR"))) == {"A-101": "held"}


@pytest.mark.parametrize(
    ("words", "outcome"), [("Monthly", "PASS"), ("Prices annual", "PASS"), ("Prices monthly", "held")]
)
def test_a_period_for_the_prices_after_any_label(words, outcome):
    form = a_form().replace("  Agreement", f"  Billing      {words}\n  Agreement")
    assert outcomes("a.txt", form) == {"A-101": outcome}


def test_addresses_codes_and_tax_hold_nothing():
    for title in ("Ship To Zip", "Bill To Postal Code", "NAICS", "Requisition"):
        assert not holds(*in_column(title, "94105"))
    assert holds(*in_column("Ship to fee", "45"))
    assert not holds(*with_sheet("Tax", "State,Rate,Tax", "CA,8.25%,47.01"))
