from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from orders import public
from orders.checking.rechecking import open_orders, recheck_orders
from orders.reading import get_reader
from orders.reading.base import OrderToRead, narrative_of
from orders.reporting.marking import marked
from rulebook.engine.facts import Kind, Line, Order, Product, StoredRecord
from rulebook.engine.readings import SILENCE, Doubt, Stance
from rulebook.models import PriceBookEntry
from rulebook.records import store_records
from tests.builders import a_line
from tests.desk import state_of, store, store_agreement
from tests.orders.intake.helpers import Result
from tests.orders.intake.sources import RECORD
from tests.orders.intake.test_contradictions import in_column

START, AUGUST = date(2026, 9, 19), date(2026, 8, 1)
CORE = Line(
    number=1,
    sku="CORE",
    item="Core seat",
    coded_type="Expansion",
    quantity=Decimal(10),
    unit_price=Decimal(200),
    service_start=START,
    coterm_end=date(2026, 12, 31),
    factor=None,
    extended=Decimal("569.80"),
)
VAULT = replace(CORE, number=2, sku="VLT", item="Archive vault")
FEE = replace(CORE, number=3, sku="SETUP", item="Set-up", service_start=None, coterm_end=None)
DESCRIPTION = "New product for first-time buyers, enabled 1 August"
both_readers = pytest.mark.parametrize("reader", ["embedded", "phrase"])


def an_order(*lines, notes="", description=""):
    order = Order(number="A", agreement="M", order_date=date(2026, 9, 5), lines=lines, sales_notes=notes)
    return OrderToRead(order, StoredRecord(catalogue=(Product("core", Decimal(300), description=description),)))


def read(reader, *lines, **more):
    return get_reader(reader).read_orders([an_order(*lines, **more)])[0]


@pytest.mark.parametrize(
    ("text", "description", "added"),
    [
        ("EXTRA  seats & support.", "<p>Extra seats &amp; support</p>", ""),
        ("Extra seats - their first.", "Extra seats", "their first."),
        ("For HR.\nExtra seats. Live 1 May", "Extra seats.", "For HR.\nLive 1 May"),
        ("These are not extra seats", "Extra seats", "These are not extra seats"),
        ("Extra seats went live 1 May", "Extra seats", "went live 1 May"),
        ("Extra seats requested by Dana", "Extra seats", "requested by Dana"),
        ("PO 4411 Extra seats", "Extra seats", "PO 4411"),
        ("Extra seats? Not sure", "Extra seats", "Extra seats? Not sure"),
        ("Extra seats. Extra seats.", "Extra seats", ""),
        ("Extra seats. PO 4411. Any plan.", "Extra seats. Any plan.", "PO 4411."),
        ("Extra seats.", "Extra seats. Any plan.", ""),
        ("Extra seats for HR", "Extra seats. Any plan.", "Extra seats for HR"),
        ("Extra seats for any", "Extra seats for any plan", ""),
        ("Extra seats by 10...", "Extra seats by 100,000", ""),
        ("Extra seats for an", "Extra seats for any plan", ""),
        ("Extra seats for... their first", "Extra seats for any plan", "their first"),
        ("Extra seats", "Extra seats for any plan", "Extra seats"),
        ("Live on May 1", "Live on May 15 each year", "Live on May 1"),
        ("<p>Extra <b>seats</b> &amp; support</p>Their first", "Extra seats & support", "Their first"),
        ("New product", "New productivity tools", "New product"),
        (("Extra seats " * 9)[:100], "Extra seats " * 12, ""),
        ("Extra seats", "", "Extra seats"),
    ],
)
def test_only_what_a_seller_added_to_the_description_is_read(text, description, added):
    line = replace(CORE, narrative=text)
    assert narrative_of(line, an_order(line, description=description)).text == added


@both_readers
def test_the_price_books_description_is_silence_for_its_own_product(reader):
    copied = replace(CORE, narrative=DESCRIPTION)
    added = replace(CORE, narrative=f"{DESCRIPTION}. Switched on 25 September.")
    first, second = read(reader, copied, added, description=DESCRIPTION)
    assert first == SILENCE
    assert (second.kind.stance, second.start.value) == (Stance.SILENT, date(2026, 9, 25))


@both_readers
@pytest.mark.parametrize(
    ("lines", "notes"),
    [
        ((CORE,), "The seats were actually switched on 1 August 2026."),
        ((CORE,), "Customer wants a copy of the form, and please note that it was switched on 1 August."),
        ((CORE, FEE), "Switched on 1 August."),
        ((CORE, VAULT), "PO to follow. Core was switched on 1 August."),
        ((CORE, VAULT), "Line 1 was switched on 1 August."),
    ],
)
def test_notes_that_can_only_mean_one_line_move_its_start(reader, lines, notes):
    first, *others = read(reader, *lines, notes=notes)
    assert (first.start.stance, first.start.value, first.start.by) == (Stance.STATED, AUGUST, "the order's notes")
    assert first.start.quote in notes and all(each == SILENCE for each in others)


@both_readers
@pytest.mark.parametrize("notes", ["The seats were switched on 1 August.", "All but Core was switched on 1 August."])
def test_notes_that_could_mean_several_lines_hold_them(reader, notes):
    for each in read(reader, CORE, VAULT, notes=notes):
        assert each.start.doubt is Doubt.ORDER_NOTES


@both_readers
def test_notes_that_contradict_the_narrative_hold_the_line(reader):
    [only] = read(reader, replace(CORE, narrative="Switched on 19 September."), notes="Switched on 1 August.")
    assert (only.start.doubt, only.start.candidates) == (Doubt.ORDER_NOTES, (AUGUST, START))


@both_readers
def test_notes_can_give_the_kind(reader):
    core, vault = read(reader, CORE, VAULT, notes="They have never licensed the vault before.")
    assert (core, vault.kind.value) == (SILENCE, Kind.NEW_PRODUCT)


@both_readers
@pytest.mark.parametrize("lines", [(CORE,), (CORE, VAULT)], ids=len)
@pytest.mark.parametrize(
    "notes",
    [
        "Needed by Friday.",
        "Customer wants it enabled on 1 August.",
        "Customer needs seats live before Black Friday. PO to follow.",
        "Extra discount approved by VP Sales 10/8, approval A-2291.",
        "Bill to the parent company.",
    ],
)
def test_wishes_and_approvals_are_silence(reader, lines, notes):
    assert read(reader, *lines, notes=notes) == [SILENCE] * len(lines)


@both_readers
def test_a_description_pasted_into_the_notes_is_silent(reader):
    assert read(reader, CORE, notes=DESCRIPTION) != [SILENCE]
    assert read(reader, CORE, notes=DESCRIPTION, description=DESCRIPTION) == [SILENCE]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Extra seats, sandbox access - 9 March", "sandbox access - 9 March"),
        ("Extra seats, sandbox access from 2026-03-09.", "sandbox access from 2026-03-09."),
        ("Extra seats, sandbox access (9 Mar 2026 - 31 Dec 2026)", "(9 Mar 2026 - 31 Dec 2026)"),
        ("Extra seats, sandbox access starting 9 March onwards", "sandbox access starting 9 March onwards"),
        ("Extra seats, sandbox access - 9 users", "9 users"),
    ],
)
def test_a_bare_day_keeps_the_words_that_it_follows(text, kept):
    line = replace(CORE, narrative=text)
    assert narrative_of(line, an_order(line, description="Extra seats, sandbox access")).text == kept


@pytest.mark.parametrize("description", ["W-2 and 1099 filing. $500 of SMS", "Files 1099 forms. " * 12 + "Costs $500."])
def test_a_figure_in_the_price_books_description_is_no_charge(description):
    def is_held(narrative, in_the_book):
        (order,) = Result(*in_column("Narrative", narrative)).orders
        stored = replace(RECORD, catalogue=(Product("CORE", Decimal(300), description=in_the_book),))
        return public.judge(order, stored, reader="columns").held

    assert is_held(description, "") and not is_held(description, description)
    assert not is_held(f"{description} {description.rstrip('.')}", description)
    assert is_held(f"{description} Setup fee $900.", description)


@pytest.mark.parametrize("text", ["Core seat - Additional user", "Additional user Additional user"])
def test_the_items_name_or_a_second_copy_adds_nothing_to_a_description(text):
    line = replace(CORE, narrative=text)
    assert narrative_of(line, an_order(line, description="Additional user")).text == ""


def test_a_quote_is_marked_where_it_stands_as_whole_words():
    assert marked("PO 15 May. Live 5 May.", ["5 May"]) == "PO 15 May. Live <mark>5 May</mark>."
    assert marked("PO 5 May. Live 5 May.", ["5 May"]).count("<mark>") == 2


@both_readers
@pytest.mark.parametrize("text", ["Available from 24/7 help desk", "Available from release 26.9"])
def test_hours_and_releases_move_no_start(reader, text):
    line = replace(CORE, narrative=text, service_start=date(2026, 8, 20))
    assert read(reader, line)[0].start.stance is not Stance.STATED


def test_a_description_that_is_loaded_later_silences_the_stored_reading(db):
    def load(description):
        entry = PriceBookEntry(price_book="Std", sku="CORE", currency="USD", list_price="300", description=description)
        store_records([entry], actor="test")

    store_agreement()
    load("")
    store(a_line(narrative="Switched on 1 August"), reader=get_reader("embedded"))
    assert state_of().recommendation == "REPRICE"
    load("Switched on 1 August")
    list(recheck_orders(open_orders(), actor="test"))
    assert state_of().recommendation == "PASS"
