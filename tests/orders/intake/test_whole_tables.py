"""PASS means that all of a table was read. Each faulty table has a sound twin."""

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from orders.intake import read_path
from tests.orders.intake.helpers import Result, table
from tests.orders.intake.sources import CORE, FLOW, HEADER, book_of, outcomes, saved

PASS = {"A-101": "PASS"}
OTHER = FLOW.replace("A-101", "A-102")
LIVE = "Seats were switched on 1 August 2026."


def under_extended(label, amount, order=""):
    return f"{order},,,{label},,,,,,,{amount}"


def with_columns(titles, cells):
    return f"{HEADER},{titles}\n{CORE},{cells}"


TWINS = {  # a table with a gap, what is sound in the gap, and what is not
    "a total row": (f"{HEADER}\n{CORE}\n{under_extended('Order total', '{}', 'A-101')}", "569.80", "969.80"),
    "a total with no label": (f"{HEADER}\n{CORE}\n{FLOW}\n,,,,,20,,,,,{{}}", "854.70", "854.71"),
    "a total out of its column": (f"{HEADER}\n{CORE}\nTotal due,{{}}", "569.80", "970"),
    "a total in one cell": (f"{HEADER}\n{CORE}\n\nAmount payable: {{}}", "$569.80", "$969.80"),
    "a total above the header": (f"Order value,{{}}\n{HEADER}\n{CORE}", "569.80", "969.80"),
    "a total of the last line alone": (
        f"{HEADER}\n{CORE}\n{under_extended('Subtotal', '569.80')}\n{FLOW}\n{under_extended('Total', '{}')}",
        "854.70",
        "284.90",
    ),
    "a total's currency": (f"{HEADER}\n{CORE}\nTotal,,,,,,,,,,{{}} 569.80", "USD", "EUR"),
    "a total's label's currency": (f"{HEADER}\n{CORE}\nTotal ({{}}),,,,,,,,,,569.80", "USD", "GBP"),
    "a total after tax": (
        f"{HEADER}\n{CORE}\n{under_extended('VAT 20%', '113.96')}\n{under_extended('Total due', '{}')}",
        "683.76",
        "1083.76",
    ),
    "a fee for a footer": (f"{HEADER}\n{CORE}\n{{}},,,,,,,,,,400.00", "Sales tax", "Onboarding"),
    "a whole fee for a footer": (f"{HEADER}\n{CORE}\nWorkshop,,,,,,,,,,{{}}", "0", "400"),
    "a fee named like a total": (f"{HEADER}\n{CORE}\n{under_extended('{}', '569.80')}", "Total", "Total Care"),
    "a discount row": (f"{HEADER}\n{CORE}\n{under_extended('Discount', '{}')}", "0.00", "-50.00"),
    "a customer called Total": (
        f"{HEADER},customer\n{CORE},Total Marine Supply\n{{}},Total Marine Supply",
        FLOW,
        "A-101,MSA-HF,2026-09-05,ONBOARD,New product,1,5000.00,,,,5000.00",
    ),
    "a line above the header": (f"{{}}\n{HEADER}\n{CORE}", "Add-ons,Third quarter,2026", FLOW),
    "a line with no order": (f"{HEADER}\n{CORE}\n{{}}", FLOW, FLOW.replace("A-101,MSA-HF", ",MSA-TM")),
    "a ditto mark for an order": (f"{HEADER}\n{CORE}\n{FLOW.replace('A-101', '{}')}", "A-101", '""""'),
    "a ditto word for an order": (f"{HEADER}\n{CORE}\n{FLOW.replace('A-101', '{}')}", "A-101", "as above"),
    "a repeated row": (f"{HEADER}\n{CORE}\n{{}}", FLOW, CORE),
    "a number spelled otherwise": (f"{HEADER}\n{CORE}\na 0101,msa hf,{FLOW[13:-6]}{{}}", "284.90", "384.90"),
    "another agreement": (f"{HEADER}\n{CORE}\n{FLOW.replace('MSA-HF', '{}')}", "MSA-HF", "MSA-TM"),
    "a title's currency": (f"All amounts in {{}}\n{HEADER}\n{CORE}", "USD", "EUR"),
    "a footer's currency": (f"{HEADER}\n{CORE}\n\nPrices are quoted in {{}}.", "US dollars", "euros"),
    "a header's currency": (f"{HEADER.replace('price', 'price (USD)')} ({{}})\n{CORE}", "USD", "EUR"),
    "a currency column": (with_columns("Billing Ccy", "{}"), "USD", "EUR"),
    "a currency under no header": (with_columns("", "{}"), "USD", "EUR"),
    "a total column's currency": (with_columns("Order total", "{} 569.80"), "USD", "EUR"),
    "a second amount": (with_columns("Line Total", "{}"), "569.80", "969.80"),
    "a discount column": (with_columns("Line Discount,Net Amount", "{}"), "0%,569.80", "20%,455.84"),
    "a fee column": (with_columns("Setup Fee", "{}"), "0.00", "400"),
    "a total with tax": (with_columns("Tax,Order total", "45.58,{}"), "615.38", "1015.38"),
    "a fee in a note": (with_columns("Notes", "{}"), "PO 4471 to follow", "Plus a setup fee of $400"),
    "a fee in a column of terms": (with_columns("Special terms", "{}"), "2% 10 net 30", "$500 onboarding"),
    "a currency in a column of terms": (with_columns("Payment terms", "Payable in {}"), "USD", "EUR"),
    "a start in a column of terms": (with_columns("Special terms", "{}"), "Net 30", LIVE),
    "a fee in a column of reasons": (with_columns("Change reason", "Growth{}"), " of 20%", " plus a $400 setup fee"),
    "a currency in a group": (with_columns("Group", "Prices in {}"), "USD", "EUR"),
    "a fee in a group": (with_columns("Group", "Depot {}"), "seats ($569.80)", "setup fee $400"),
    "a whole number before a fee": (with_columns("Notes", "{}"), "500 setup fee waived", "500 setup fee"),
    "a whole number after a fee": (with_columns("Notes", "Setup fee {}"), "2026", "500"),
    "a fee in thousands": (with_columns("Notes", "{}"), "Setup for 2k users", "Setup fee 2k"),
    "a whole number added for work": (with_columns("Notes", "More for the depot plus 500 {}"), "setup keys", "setup"),
    "work that costs extra": (with_columns("Notes", "Training {}"), "20 extra users", "2k extra"),
    "a fee in a spilled row": (with_columns("Notes", "More") + "\n,,,,,,,,,,,{}", "seats", "Workshop 400.00"),
    "a second column of notes": (with_columns("Description,Notes", "Core seat,{}"), "For the depot.", LIVE),
    "a note in any column": (with_columns("Ops update", "{}"), "Signed 1 August 2026.", LIVE),
    "a spilled note": (with_columns("Notes", "More seats") + "\n,,,,,,,,,,,{}", "For the depot.", LIVE),
    "a note for a footer": (f"{HEADER}\n{CORE}\n\n{{}}", "Printed 1 August 2026.", LIVE),
    "a go-live column": (with_columns("Go-live date", "{}"), "2026-09-19", "2026-08-01"),
}


@pytest.mark.parametrize("case", TWINS)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_faulty_table_does_not_pass_and_its_twin_does(name, case):
    text, sound, faulty = TWINS[case]

    def outcome(gap):
        rows = text.format(gap).split("\n")
        return outcomes(name, saved(book_of(Lines=rows)) if name == "a.xlsx" else "\n".join([*rows, ""]), "phrase")

    assert outcome(sound) == PASS
    assert "PASS" not in outcome(faulty).values()


def report(first="569.80", second="284.90", grand="854.70"):
    rows = (CORE, f"Subtotal,,,,,10,,,,,{first}", OTHER, f"Subtotal,,,,,10,,,,,{second}")
    return "\n".join(["Add-ons", HEADER, *rows, f"Grand Totals (2 records),,,,,20,300.00,,,,{grand}", "Confidential\n"])


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        (report(), ["A-101", "A-102"]),
        (report(first="969.80"), ["A-102"]),
        (report(second="684.90"), ["A-101"]),
        (report(first="284.90", second="569.80"), []),
        (report(grand="1254.70"), []),
        (report() + "A-102: onboarding fee $400.00\n", ["A-101"]),
        (report() + f"{LIVE}\n", []),
        (report().replace("2849,569.80", "2849,?"), ["A-102"]),
    ],
    ids=range(8),
)
def test_what_does_not_add_up_holds_only_the_orders_that_it_may_belong_to(text, passing):
    assert [number for number, outcome in outcomes("a.csv", text).items() if outcome == "PASS"] == passing


def test_the_files_total_may_include_each_orders_tax():
    taxed = [(CORE, "113.96", "683.76"), (OTHER, "56.98", "341.88")]
    rows = [f"{line}\nVAT,,,,,,,,,,{tax}\nTotal,,,,,,,,,,{total}" for line, tax, total in taxed]
    text = "\n".join([HEADER, *rows, "Grand total,,,,,,,,,,1025.64\n"])
    assert set(outcomes("a.csv", text).values()) == {"PASS"}
    assert set(outcomes("a.csv", text.replace("1025", "1425")).values()) == {"held"}


def test_what_was_set_aside_is_kept_with_its_reason():
    assert dict(table(report()).drafts[0].set_aside) == {
        "Add-ons": "it states no charge",
        "Confidential": "it states no charge",
        "Subtotal 10 569.80": "it adds up",
        "Grand Totals (2 records) 20 300.00 854.70": "it adds up",
    }


@pytest.mark.parametrize("title", ["Deal heat", "Discount"])
def test_a_column_is_named_harmless_in_the_mapping_or_the_settings(title, monkeypatch):
    text = with_columns(title, "87.50\n")
    assert outcomes("a.csv", text) == {"A-101": "held"}
    assert outcomes("a.csv", text, mapping=f'[types]\nharmless = ["{title}"]') == PASS
    monkeypatch.setenv("COTERM_HARMLESS_COLUMNS", f"Other, {title.lower()}")
    assert outcomes("a.csv", text) == PASS


@pytest.mark.parametrize("state", ["visible", "hidden"])
@pytest.mark.parametrize(
    ("title", "rows", "outcome"),
    [
        ("Summary", ["Order,Lines,Amount", "A-101,1,569.80", "Grand Total,1,569.80"], "PASS"),
        ("Summary", ["Order,Lines,Amount", "A-101,1,969.80"], "held"),
        ("Cover", ["Prepared by,R. Seller", "PO number,4471", "Total,569.80"], "PASS"),
        ("Cover", ["Prepared by,R. Seller", "Total due,969.80"], "held"),
        ("Cover", ["All amounts in EUR"], "held"),
        ("Price list", ["SKU,Price", "CORE,300.00"], "PASS"),
        ("Products", ["Order,Item,Price", "A-101,Workshop,400"], "held"),
        ("Fees", ["Item,Price", "Onboarding,400"], "held"),
        ("Sheet2", ["Onboarding,400"], "held"),
        ("Sheet2", [FLOW], "held"),
    ],
)
def test_every_sheet_is_accounted_for(title, rows, outcome, state):
    book = book_of(Lines=[HEADER, CORE], **{title: rows})
    book[title].sheet_state = state
    assert outcomes("a.xlsx", saved(book))["A-101"] == outcome
    assert outcomes("a.xlsx", saved(book), mapping=f'harmless = ["{title}"]')["A-101"] == "PASS"


@pytest.mark.parametrize(("row", "outcome"), [(OTHER, "PASS"), (CORE, "PASS"), (FLOW, "held")])
def test_a_sheet_that_was_not_chosen_may_hold_more_of_an_order(row, outcome):
    data = saved(book_of(May=[HEADER, CORE], June=[HEADER, row]))
    assert outcomes("a.xlsx", data, sheet="May") == {"A-101": outcome}


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_adding_up_a_files_total_loses_none_of_its_orders(name):
    numbers = [f"A-{number}" for number in range(101, 301)]  # more than one buffer of text
    rows = ["Total: $113960.00", HEADER, *(CORE.replace("A-101", number) for number in numbers)]
    content = "\n".join(rows) if name == "a.csv" else saved(book_of(Lines=rows))
    assert outcomes(name, content) == dict.fromkeys(numbers, "PASS")


def test_a_file_that_is_cut_short_between_its_two_readings_says_so(tmp_path):
    rows = [f"{HEADER},Widget", *(f"{CORE.replace('A-101', f'A-{number}')},blue" for number in range(101, 301))]
    (path := tmp_path / "a.csv").write_text("\n".join(rows))
    items = read_path(path)
    assert "columns not read" in str(next(items))
    path.write_text("\n".join(rows[:3]) + "\n")
    assert "cut short while it was being read" in str(list(items)[-1])


def test_a_total_on_another_sheet_loses_no_order():
    book = book_of(Lines=[HEADER, CORE, OTHER], Summary=["Total,854.70"])
    assert outcomes("a.xlsx", saved(book)) == {"A-101": "PASS", "A-102": "PASS"}


def test_lines_that_lack_their_amount_are_not_taken_for_a_sheet_of_holdings():
    rows = ["order,agreement,sku,quantity,unit_price,start,end", "A-102,MSA-HF,FLOW,10,100.00,2026-09-19,2026-12-31"]
    assert outcomes("a.xlsx", saved(book_of(Lines=[HEADER, CORE], More=rows)))["A-101"] == "held"


def hide_a_faulty_row(sheet):
    sheet.append(FLOW.replace("284.90", "384.90").split(","))
    sheet.row_dimensions[3].hidden = True


def hide_a_fee(sheet):
    sheet["L1"], sheet["L2"], sheet.column_dimensions["L"].hidden = "Fee", 400, True


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (hide_a_faulty_row, False),
        (hide_a_fee, False),
        (lambda sheet: setattr(sheet["K2"], "font", Font(strike=True)), False),
        (lambda sheet: setattr(sheet["K2"], "font", Font(bold=True)), True),
        (lambda sheet: setattr(sheet["K2"], "number_format", "[$$-1009]#,##0.00"), False),
        (lambda sheet: setattr(sheet["K2"], "number_format", "[$$-en-AU]#,##0.00"), False),
        (lambda sheet: setattr(sheet["K2"], "number_format", r"0.00\ \E\U\R"), False),
        (lambda sheet: setattr(sheet["K2"], "number_format", "[$$-409]#,##0.00"), True),
        (lambda sheet: setattr(sheet["K2"], "comment", Comment(f"R. Seller:\n{LIVE}", "R. Seller")), False),
        (lambda sheet: setattr(sheet["K1"], "comment", Comment("In EUR", "R. Seller")), False),
        (lambda sheet: setattr(sheet["K2"], "comment", Comment("Checked.", "R. Seller")), True),
        (lambda sheet: setattr(sheet.oddFooter.center, "text", "All amounts in EUR"), False),
        (lambda sheet: setattr(sheet.oddFooter.center, "text", "Page &P of &N"), True),
        (lambda sheet: setattr(sheet, "title", "EUR orders"), False),
        (lambda sheet: sheet.append(["Total", *[None] * 9, "=K2+400"]), False),
    ],
    ids=range(15),
)
def test_what_a_sheet_shows_or_hides_beside_its_values(change, passes):
    book = book_of(Lines=[HEADER, CORE])
    change(book["Lines"])
    assert (outcomes("a.xlsx", saved(book), "phrase")["A-101"] == "PASS") == passes


@pytest.mark.parametrize(
    ("text", "customer"),
    [
        (with_columns("Client", "Zenith Zoo"), "Zenith Zoo"),
        (with_columns("Client,Customer", "Web,Zenith Zoo"), "Zenith Zoo"),
        (f"Customer: Zenith\n{HEADER}\n{CORE}", "Zenith"),
        (f"Client name,Zenith Zoo\n{HEADER}\n{CORE}\n{OTHER}", "Zenith Zoo"),
        (f"Customer: Zenith\n{HEADER},customer\n{CORE},Harrow", "Harrow"),
        (f"Customer: Zenith Group\n{HEADER}\n{CORE}", "Zenith Group"),
        (f"Customer: C-4471\n{HEADER}\n{CORE}", ""),
        (f"Customer: All\n{HEADER}\n{CORE}", ""),
        (f"Customer,Order total\n{HEADER}\n{CORE}", ""),
        (f"Customer: Zenith\nCustomer: Harrow\n{HEADER}\n{CORE}\n{OTHER}", ""),
    ],
)
def test_a_customer_that_is_named_beside_the_lines_is_the_orders(text, customer):
    assert {order.customer for order in table(text + "\n").orders} == {customer}


@pytest.mark.parametrize(("share", "outcome"), [("0", "PASS"), ("0.1", "held")])
def test_a_discount_on_a_cover_sheet_may_be_a_fraction(share, outcome):
    assert outcomes("a.xlsx", saved(book_of(Lines=[HEADER, CORE], Cover=[f"Discount,{share}"]))) == {"A-101": outcome}


def test_a_row_of_units_gives_way_to_the_lines_own_currency():
    order = table(f"{HEADER},currency\n,,,,,-,$,,,-,$,\n{CORE},GBP\n").order
    assert (order.lines[0].currency, order.unaccounted) == ("GBP", ())


def test_semicolons_in_a_narrative_do_not_refuse_a_comma_file():
    narrative = "a; " * 1200 + "b"
    assert table(with_columns("narrative", f"{narrative}\n")).order.lines[0].narrative == narrative


def test_a_quoted_row_of_many_lines_keeps_to_the_row_limit():
    narrative = "\n".join(["word " * 4000] * 6)
    result = Result("a.csv", with_columns("narrative", f'"{narrative}"\n'))
    assert "100,000 characters" in result.rejections[0].cause and not result.drafts


@pytest.mark.parametrize(
    ("title", "own", "other"),
    [
        *(
            (title, "2026-09-19", "2026-08-01")
            for title in ("Start (actual)", "Revised start", "Delivered", "Deployment date", "Backdated to")
        ),
        *((title, "2026-12-31", "2027-09-18") for title in ("Paid through", "Extended to", "End (actual)")),
        ("Switched on", "19 Sep", "1 Aug"),
        ("Go-live date", "19-Sep", "1-Aug"),
        ("Go-live date", "9/19", "8/1"),
        ("Contract end", "Dec 31", "Nov 30"),
    ],
)
def test_a_second_start_or_end_must_be_the_lines_own(title, own, other):
    assert outcomes("a.csv", with_columns(title, own)) == PASS
    assert outcomes("a.csv", with_columns(title, other)) == {"A-101": "held"}


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("Unit price for CORE changed to $200.", "Unit price for CORE changed to $180."),
        ("List price increased to $300.", "Unit price was reduced to $180."),
        ("Start date moved to 19 September 2026.", "Start date moved to 1 October 2026."),
        ("Line 1 is needed.", "Line 1 is no longer needed."),
        ("Do not drop this line.", "Customer dropped this line."),
    ],
)
def test_a_footer_that_amends_a_line_holds_it(sound, faulty):
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n{sound}") == PASS
    assert outcomes("a.csv", f"{HEADER}\n{CORE}\n{faulty}") == {"A-101": "held"}
