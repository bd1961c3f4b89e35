from datetime import date
from decimal import Decimal

import pytest

from tests.forms.building import FORM, HEAD, TABLE, UNDATED, a_document, a_pdf, drawn_form, drawn_text, read, saved
from tests.orders.intake.helpers import Result, edited

DATES = date(2026, 5, 14), date(2027, 3, 14)
PERIOD = "Service period: 14 May 2026 to 14 March 2027\n"


def sure_lines(text, **options):
    order = read(text, **options).order
    assert (order.unaccounted, [line.unsure for line in order.lines if line.unsure]) == ((), [])
    return order.lines


def one_line(headings, cells, amount="£2,059.20"):
    return f"{HEAD}{PERIOD}Product|{headings}|Amount\nRota Manager|{cells}|{amount}\nTotal: {amount}\n"


def test_a_plain_form():
    order = read(FORM).order
    assert (order.number, order.agreement, order.order_date) == ("Q-7001", "CT-55092", date(2026, 5, 7))
    assert (order.customer, order.printed_total) == ("Pennywhistle Garden Centres Ltd", Decimal("4732.20"))
    line = order.lines[1]
    assert (line.sku, line.item, line.quantity, line.currency) == ("RT-STAFF", "Rota Staff Member", 72, "GBP")
    assert (line.unit_price, line.extended, line.service_start, line.coterm_end) == (Decimal("40.5"), 2673, *DATES)


@pytest.mark.parametrize(
    ("headings", "cells", "price", "months"),
    [
        ("Qty|Unit price", "9|£249.60", "249.60", 12),
        ("Qty|Unit price", "9|£20.80", "20.80", 1),
        ("Seats|Rate", "9 users|£20.80 / month", "20.80", 1),
        ("Qty|List price p.a.|Discount", "9|£312.00|20%", "249.60", 12),
        ("Qty|List price p.a.|Discount", "9|£312.00|62.40", "249.60", 12),
        ("Qty|Annual price|Discount", "9|£249.60|20%", "249.60", 12),
        ("Qty|List price|Net price", "9|£312.00|£249.60", "249.60", 12),
        ("Qty|List price|Sales price|Discount", "9|£312.00|£312.00|20%", "249.60", 12),
        ("Qty|List price|Discount|Sales price", "9|£312.00|20%|£249.60", "249.60", 12),
        ("Qty|Renewal price|Unit price|Overage rate", "9|£270.00|£249.60|£31.00", "249.60", 12),
        ("Current seats|New total|Annual price", "20|29|£249.60", "249.60", 12),
        ("Vehicles|Monthly fee|Monthly total|Months", "9|£20.80|£187.20|11", "20.80", 1),
    ],
)
def test_ways_of_pricing(headings, cells, price, months):
    (line,) = sure_lines(one_line(headings, cells))
    assert (line.quantity, line.unit_price, line.price_period_months) == (9, Decimal(price), months)


def test_a_price_that_is_already_prorated():
    (line,) = sure_lines(one_line("Qty|Unit price", "9|£228.80"))
    assert (line.unit_price, line.prorated_unit_price) == (None, Decimal("228.80"))


@pytest.mark.parametrize(
    "words",
    [
        PERIOD,
        "Effective date: 14 May 2026\nExpiration date: 14 March 2027\n",
        "Coverage: 14 May – 14 March 2027\n",
        "Start date: 14/05/2026\nEnd date: 14/03/2027\nContract start date: 15/03/2026\nValid until: 06/06/2026\n",
        "Subject to our conditions, the licences commence on 14th May 2026 and expire on 14th March 2027.\n",
        "Everything starts on May 14, 2026 and runs until March 14, 2027. Support is closed from 2026-12-24 to "
        "2027-01-02. The price is held until 6 June 2026.\n",
    ],
)
def test_dates_in_the_header_or_a_sentence(words):
    (line,) = sure_lines(HEAD + words + UNDATED)
    assert (line.service_start, line.coterm_end) == DATES


def test_dates_under_a_name_or_over_a_group():
    under = edited(UNDATED, "Rota Manager", "Rota Manager;Named user;Period: 14.05.2026 - 14.03.2027")
    over = edited(UNDATED, "Rota Manager", "From 14 May 2026 to 14 March 2027|||\nRota Manager")
    (first,), (second,) = sure_lines(HEAD + under), sure_lines(HEAD + over)
    assert (first.service_start, first.coterm_end) == (second.service_start, second.coterm_end) == DATES
    assert (first.item, first.narrative) == ("Rota Manager", "Named user")


def test_end_dates_can_be_said_to_be_exclusive():
    lines = sure_lines(FORM.replace("14 Mar", "15 Mar"), end_dates="exclusive")
    assert {line.coterm_end for line in lines} == {DATES[1]}


@pytest.mark.parametrize(
    "more",
    [
        "VAT 20%: £946.44\nTotal to pay: £5,678.64",
        "Late payment costs £40.00 or 2% a month. Our liability is limited to £10,000.00.",
        "Annual recurring fees: £5,162.40",
        "Existing annual fees: £96,000.00",
        "Invoice|Date|Amount\n1|14 May 2026|£2,366.10\n2|14 Nov 2026|£2,366.10",
        "Your current subscription\nProduct|Qty|Annual price|Total\nRota Manager|20|£249.60|£4,992.00",
    ],
)
def test_figures_that_charge_nothing_more(more):
    assert sure_lines(f"{FORM}\n{more}") == sure_lines(FORM)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (edited(FORM, "£4,732.20", "£4,932.20"), "do not account for"),
        (edited(FORM, "|||||Total|£4,732.20\n", ""), "no total"),
        (edited(FORM, "|||||Total", "|Set-up|||||£200.00\n|||||Total"), "do not account for"),
        (FORM + "Onboarding fee: £500.00", "do not account for"),
        (FORM + "\nServices\nItem|Qty|Price|Amount\nTraining|1|£90.00|£90.00", "no total"),
        (FORM + "Of which VAT: £788.70", "may include tax"),
        (edited(FORM, "Total|", "Total (EUR)|"), "do not account for"),
        (edited(FORM, "|9|", "|8|", "|72|", "|70|"), "may mean something else"),
        (one_line("Qty|List price", "9|£312.00"), "only a list price"),
        (one_line("Qty|Unit price", "9|£260.00"), "does not say what its price buys"),
        (one_line("Qty|Monthly price", "9|£249.60"), "by the year"),
        (one_line("Qty|Monthly price", "9|£20.80", "£187.20"), "for one month"),
        (one_line("Qty|Price", "9|£20.80", "£187.20").replace("Total", "Monthly total"), "no total"),
        (one_line("Qty|Annual price|Discount", "9|£312.00|10% + 11%"), "not understood"),
        (one_line("Qty|List price|Discount|Net price", "9|£312.00|10%|£249.60"), "not its net price"),
        (one_line("Qty|Annual price|Set-up", "9|£249.60|£75.00"), "do not account for"),
        (one_line("Qty|Annual fees", "9|£2,246.40"), "is its unit price"),
        (one_line("Total seats|Annual price", "29|£249.60"), "is its quantity"),
        (one_line("Qty|Annual price|Multiplier", "9|£249.60|11"), "not what its price was multiplied by"),
        (one_line("Qty|Annual price", "9|£249.60", "£2,246.40") + "Fees will be prorated.", "will be prorated"),
        (HEAD + "Contract term: 15 March 2025 to 14 March 2027\n" + UNDATED, "of the agreement"),
        (HEAD + "Start date: 14 May 2026\n" + UNDATED, "no end date"),
        (HEAD + "Start date: 14 May 2026\nExpires: 6 June 2026\n" + UNDATED, "may be the end"),
        (HEAD + PERIOD + "Add-on end date: 13 May 2027\n" + UNDATED, "gives both"),
    ],
)
def test_what_could_be_a_misreading_holds_every_line(text, why):
    assert all(why in (line.unsure or "") for line in read(text).order.lines)


@pytest.mark.parametrize(
    ("label", "sound", "faulty", "why"),
    [
        ("Activated", "14 May 2026", "1 April 2026", "another start"),
        ("Go-live date", "14 May 2026", "1 April 2026", "another start"),
        ("Subscription expiry", "14 March 2027", "13 May 2027", "another end"),
        ("Expires", "6 June 2026", "13 May 2027", "another end"),
    ],
)
def test_a_day_beside_its_label_is_the_lines_own(label, sound, faulty, why):
    assert sure_lines(f"{FORM}\n{label}|{sound}") == sure_lines(FORM)
    (held,) = read(f"{FORM}\n{label}|{faulty}").order.unaccounted
    assert why in held


def test_hours_at_a_rate_are_no_price_list():
    (held,) = read(f"{FORM}\nService|Hours|Rate\nOnboarding|10|£150.00").order.unaccounted
    assert "Onboarding" in held


def test_a_refusal_says_what_was_found_and_what_is_missing():
    cause = read(edited(FORM, "Order no: Q-7001\n", "")).rejection.cause
    assert "Missing: the order number. Found: order date" in cause
    assert 'a table headed "SKU", "Product"' in cause
    assert "Missing: a table of lines" in read(HEAD).rejection.cause


def test_two_orders_in_a_file_are_not_read_as_one():
    assert "more than one order" in read(FORM + edited(FORM, "Q-7001", "Q-7002")).rejection.cause


def test_a_renewal_says_so():
    assert (read("Renewal Order Form\n" + FORM).order.order_type, read(FORM).order.order_type) == ("Renewal", "")


def test_a_table_inside_a_frame_is_read_apart_from_the_text_beside_it():
    document = a_document(TABLE)
    lines = document.tables[0]._tbl
    side, main = document.add_table(1, 2).rows[0].cells
    side.text = HEAD
    main._tc.insert(1, lines)
    assert Result("a.docx", saved(document)).order == read(FORM).order


def test_the_agreements_own_date_is_not_the_orders():
    form = edited(FORM, "Order date: 7", "Date: 7", "Order no", "Contract CT-55092, dated 15 March 2026\nOrder no")
    assert read(form).order.order_date == date(2026, 5, 7)


def test_a_pages_number_is_no_part_of_the_line_above_it():
    assert sure_lines(edited(FORM, "RT-STAFF", "||||Page 1 of 2||\nRT-STAFF"))[0].quantity == 9


def test_an_item_may_sound_like_a_total():
    assert sure_lines(edited(HEAD + TABLE, "Rota Manager", "Total;Protection"))[0].extended == Decimal("2059.20")


@pytest.mark.parametrize(
    "words",
    [
        "This amendment modifies Order Form No. Q-100 dated 15 March 2026.",
        "Addendum to Order Q-100",
        "Original order form number: Q-100\nOriginal order date: 15 March 2026",
    ],
)
def test_an_earlier_orders_number_and_date_are_not_this_ones(words):
    order = read(f"{words}\n{edited(FORM, 'Order no', 'Amendment no', 'Order date', 'Date')}").order
    assert (order.number, order.order_date) == ("Q-7001", date(2026, 5, 7))


def test_a_discount_on_a_small_line_gives_a_round_price_or_none_in_cents():
    headings = "Qty|List price p.a.|Discount amount"
    assert sure_lines(one_line(headings, "1|£2,400.00|£660.01", "£1,540.00"))[0].unit_price == Decimal("1680.00")
    assert sure_lines(one_line(headings, "1|£2,400.00|£650.01", "£1,550.00"))[0].unit_price == Decimal("1690.9014")


def test_a_discount_written_under_the_amount():
    form = edited(one_line("Qty|Unit price", "9|£312.00"), "|£2,059.20", "|£2,059.20;after 20% discount")
    assert sure_lines(form)[0].unit_price == Decimal("249.60")


def test_a_price_for_all_units_needs_two_lines_to_show_it():
    form = edited(FORM, "£249.60", "£2,246.40", "£40.50", "£2,916.00")
    assert [line.unit_price for line in sure_lines(form)] == [Decimal("249.60"), Decimal("40.50")]
    assert "all its units" in read(one_line("Qty|Annual price", "9|£2,246.40")).order.lines[0].unsure


def test_annual_prices_that_were_never_prorated_are_judged_unless_the_form_may_explain_it():
    form = edited(FORM, "£2,059.20", "£2,246.40", "£2,673.00", "£2,916.00", "£4,732.20", "£5,162.40")
    assert [line.price_period_months for line in sure_lines(form)] == [12, 12]
    assert all(line.unsure for line in read(form + "Invoices are pro rata.").order.lines)


def test_of_two_columns_of_starts_the_agreements_gives_way():
    form = edited(FORM, "SKU|", "Contract start|", "RT-MGR", "15 Mar 2026", "RT-STAFF", "15 Mar 2026")
    assert {line.service_start for line in sure_lines(form)} == {DATES[0]}
    assert all("different dates" in line.unsure for line in read(edited(form, "Contract start", "From")).order.lines)


def test_a_lines_own_last_day_outranks_the_headers():
    form = HEAD + "Period: 14 May 2026 to 13 May 2027\n" + edited(UNDATED, "Manager", "Manager;Valid until 14 Mar 2027")
    (line,) = sure_lines(form)
    assert (line.coterm_end, line.narrative) == (DATES[1], "")


def test_a_subscriptions_number_is_no_sku():
    form = edited(FORM, "SKU", "Subscription No.", "RT-MGR", "SUB-204", "RT-STAFF", "SUB-204")
    assert [line.sku for line in sure_lines(form)] == ["Rota Manager", "Rota Staff Member"]


def test_the_vendor_beside_the_customers_signature_is_not_the_customer():
    form = edited(FORM, "Customer: Pennywhistle Garden Centres Ltd\n", "")
    assert read(form + "\nCustomer|Acme Ltd\nSignature: ____|Signature: ____").order.customer == ""


def test_a_totals_label_may_wrap():
    drawn = drawn_form(edited(FORM, "|Total|", "|Licences|")) + drawn_text("Subtotal", 420, 550)
    assert [line.unsure for line in Result("a.pdf", a_pdf(drawn)).order.lines] == [None, None]
