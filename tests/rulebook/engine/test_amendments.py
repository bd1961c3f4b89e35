"""Each shape of line, on figures worked out apart from the engine: a line from 1 July owes half a year."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal as D

import pytest

from rulebook.engine import FIRST_VERSION
from rulebook.engine.facts import (
    ApprovedException,
    Clauses,
    ContractedPrice,
    Entitlement,
    Price,
    PrintedRecord,
    Product,
    Schedule,
    StoredRecord,
    Subscription,
    Tier,
    Tiers,
)
from rulebook.engine.judge import UnknownRulebook, judge_order
from rulebook.engine.readings import NO_CORRECTION, SILENCE
from rulebook.engine.v2.explaining import explain_lines
from tests.builders import TERM, a_line, an_order

PRICE, PRORATION, REDUCTION = "UNIT-PRICE-NOT-CONTRACTED", "PRORATION-MISCOMPUTED", "REDUCTION-NOT-PERMITTED"
JULY, OCTOBER = date(2026, 7, 1), date(2026, 10, 1)
BANDS = (Tier(1, D(0)), Tier(101, D(10)))
SEATS = Entitlement("CORE", TERM.start, TERM.end, D(100), D("200.00"), reference="SUB-1")
RECORD = StoredRecord(
    subscription=Subscription(convention="months-rounded-up", rounding="line-half-up", customer="Harrow Freight"),
    terms=(TERM,),
    entitlements=(SEATS, Entitlement("DEV", TERM.start, TERM.end, D(90), D("60.00"), D(0))),
    price_books=("List",),
    catalogue=(
        Product("CORE", D("300.00")),
        Product("PLUS", D("500.00")),
        Product("API", D("40.00"), price_period_months=1),
        Product("DEV", D("60.00"), tiers=Tiers("Devices", BANDS)),
        Product("SETUP", D("250.00"), charge="one-time"),
        Product("SMS", D("0.0125"), charge="usage"),
        Product("CARE", D(0), charge="percent-of-total", percent=D(15)),
        Product("BLOCK", D(900), unsupported="its Pricing Method is Block"),
    ),
)


def line(sku, quantity, price, amount, start="2026-07-01", end="2026-12-31", **more):
    made = a_line(sku=sku, quantity=quantity, unit_price=price, extended=amount, factor=None, coded_type="")
    dates = {"service_start": start and date.fromisoformat(start), "coterm_end": start and date.fromisoformat(end)}
    return replace(made, **dates | more)


def order_of(*lines, **changes):
    numbered = (replace(each, number=number) for number, each in enumerate(lines, 1))
    return an_order(*numbered, **{"order_date": date(2026, 6, 20), "printed": PrintedRecord()} | changes)


def results(*lines, **record):
    """For each line, its verdict and the cents at issue, or the codes that hold it."""
    return [
        [note.code for note in each.notes if note.holds] if each.held else (each.verdict, each.at_issue)
        for each in judge_order(order_of(*lines), replace(RECORD, **record)).lines
    ]


def allows(reductions, **more):
    return {"clauses": Clauses(reductions=reductions, **more)}


def agreed(sku="CORE", **terms):
    return {"exceptions": (ApprovedException(sku=sku, approved_by="VP Sales", reference="A-1", **terms),)}


def with_tiers(**changes):
    return {"catalogue": (Product("DEV", D("60.00"), tiers=replace(Tiers("Devices", BANDS), **changes)),)}


TIES = ("TIES", 0)
ADD, DROP = line("CORE", 10, "200", "1000"), line("CORE", -10, "200", "-1000")
RAMP = {"schedule": Schedule((Price("CORE", D(200), None), Price("CORE", D(240), None, price_from=OCTOBER)), None)}
# Half up, 60.00 less 12.49% is 52.51, and 250.00 less 12.498% is 218.76. Each floors to a cent less.
ODD_TIER = with_tiers(graduated=True, tiers=(Tier(1, D(0)), Tier(101, D("12.49"))))
ODD_DISCOUNT = {"clauses": Clauses(discount_pct=D("12.498"))}
CASES = {
    "an expansion takes the price paid": ([ADD], {}, [TIES]),
    "a credit that outlasts a holding": (
        [DROP],
        allows("credited") | {"entitlements": (replace(SEATS, end=date(2026, 9, 30)),)},
        [["held-holding"]],
    ),
    "a credit for units that a later removal takes": (
        [DROP],
        allows("credited") | {"entitlements": (SEATS, replace(SEATS, start=OCTOBER, quantity=D(-91)))},
        [["held-holding"]],
    ),
    "a credit for the units that a later removal leaves": (
        [DROP],
        allows("credited") | {"entitlements": (SEATS, replace(SEATS, start=OCTOBER, quantity=D(-90)))},
        [TIES],
    ),
    "an expansion at list": ([line("CORE", 10, "300", "1500")], {}, [(PRICE, 50000)]),
    "a contracted price outranks the price paid": (
        [ADD],
        {"contracted": (ContractedPrice("CORE", D(180)),)},
        [(PRICE, 10000)],
    ),
    "a prorated price": ([line("CORE", 10, None, "1000", prorated_unit_price=D("100.00"))], {}, [TIES]),
    "a prorated price and factor that are padded with zeros": (
        [line("PLUS", 3, None, "625", start="2026-08-01", prorated_unit_price=D("208.3300"), factor=D("0.416700"))],
        {},
        [TIES],
    ),
    "a prorated price in yen, exported to two places": (
        [line("PLUS", 3, None, "624", start="2026-08-01", prorated_unit_price=D("208.00"), currency="JPY")],
        {"subscription": replace(RECORD.subscription, currency="JPY", rounding="unit-half-up")},
        [TIES],
    ),
    "a padded price that is a cent out": (
        [line("PLUS", 3, None, "625", start="2026-08-01", prorated_unit_price=D("208.3400"))],
        {},
        [(PRICE, 0)],
    ),
    "a usage rate's final zeros are places": (
        [line("SMS", 1, None, "0", prorated_unit_price=D("0.0100"), factor=D("1.0000"))],
        {},
        [(PRICE, 0)],
    ),
    "a wrong prorated price": (
        [line("CORE", 10, None, "1010", prorated_unit_price=D("101.00"))],
        {},
        [(PRICE, 1000)],
    ),
    "a holding's prorated price gives the price paid": (
        [ADD],
        {"entitlements": (Entitlement("CORE", date(2026, 4, 1), TERM.end, D(5), net_price=D(150), factor=D("0.75")),)},
        [TIES],
    ),
    "a contracted order does not justify its own price": (
        [line("PLUS", 4, "100", "200")],
        {"entitlements": (SEATS, Entitlement("PLUS", JULY, TERM.end, D(4), D(100)))},
        [(PRICE, -80000)],
    ),
    "a monthly SKU": ([line("API", 2, "40", "480")], {}, [TIES]),
    "a monthly SKU prorated as yearly": ([line("API", 2, "40", "40")], {}, [(PRORATION, -44000)]),
    "discounts compound": (
        [line("PLUS", 2, "360", "360")],
        {"clauses": Clauses(discount_pct=D(10), partner_discount_pct=D(20))},
        [TIES],
    ),
    "a discount that all holdings share": ([line("PLUS", 2, "425", "425")], {"holding_discounts": (D(15),)}, [TIES]),
    "a discount that only some share": (
        [line("PLUS", 2, "425", "425")],
        {"holding_discounts": (D(0), D(15))},
        [(PRICE, -7500)],
    ),
    "a credited reduction": ([DROP], allows("credited"), [TIES]),
    "a credit at list": ([line("CORE", -10, "300", "-1500")], allows("credited"), [(PRICE, -50000)]),
    "no reductions": ([DROP], allows("not-allowed"), [(REDUCTION, -100000)]),
    "no clause": ([DROP], {}, [["held-reductions"]]),
    "over the limit": ([DROP], allows("credited", reduction_limit_pct=D(9)), [(REDUCTION, -100000)]),
    "more than is held": ([line("CORE", -101, "200", "-10100")], allows("credited"), [(REDUCTION, -1010000)]),
    "the line disputes what is held": (
        [replace(DROP, prior_quantity=D(5))],
        allows("credited"),
        [["held-holding"]],
    ),
    "a swap up": ([DROP, line("PLUS", 4, "500", "1000")], allows("swap-only"), [TIES, TIES]),
    "a swap down": ([DROP, line("PLUS", 3, "500", "750")], allows("swap-only"), [(REDUCTION, -100000), TIES]),
    "a credit and rebill": ([DROP, line("CORE", 15, "200", "1500")], allows("not-allowed"), [TIES, TIES]),
    "a fee needs no dates": ([line("SETUP", "1.5", "250", "375", start=None)], {}, [TIES]),
    "a prorated fee": ([line("SETUP", 1, "250", "125", factor=D("0.5"))], {}, [(PRORATION, -12500)]),
    "a subscription with no dates": ([line("CORE", 1, "200", "200", start=None)], {}, [["held-undated"]]),
    "usage": ([line("SMS", 1, "0.0125", "0")], {}, [TIES]),
    "a usage rate one place short, at a factor of 1": (
        [replace(line("SMS", 1, "0", "0"), unit_price=None, prorated_unit_price=D("0.0124"), factor=D("1.0000"))],
        {},
        [(PRICE, 0)],
    ),
    "usage charged ahead": ([line("SMS", 800, "0.0125", "10")], {}, [("EXTENDED-AMOUNT-WRONG", 1000)]),
    "free time does not excuse a usage price": (
        [line("SMS", 1, "0.01", "0")],
        agreed("SMS", charged_from=OCTOBER),
        [(PRICE, 0)],
    ),
    "a percentage is of what is owed": (
        [line("CORE", 10, "300", "1500"), line("CARE", 1, "150", "150")],
        {},
        [(PRICE, 50000), TIES],
    ),
    "a percentage of nothing": ([line("CARE", 1, "150", "150")], {}, [["held-percentage"]]),
    "bundled": ([ADD, line("PLUS", 1, "0", "0", bundled=True)], {}, [TIES, TIES]),
    "bundled with nothing paid": ([line("PLUS", 1, "0", "0", bundled=True)], {}, [["held-bundle"]]),
    "a removal marked as bundled": (
        [line("CORE", -50, "0", "0", bundled=True), line("PLUS", 1, "500", "250")],
        {},
        [["held-bundled-removal"], TIES],
    ),
    "one row over two steps": ([line("CORE", 10, "200", "1100")], RAMP, [TIES]),
    "a step left out": ([ADD], RAMP, [(PRORATION, -10000)]),
    "a run": (
        [line("CORE", 10, "200", "500", end="2026-09-30"), line("CORE", 20, "240", "1200", "2026-10-01")],
        RAMP,
        [TIES, TIES],
    ),
    "steps from holdings with no quantity": (
        [line("CORE", 10, "200", "500", end="2026-09-30"), line("CORE", 10, "240", "600", "2026-10-01")],
        {
            "entitlements": (
                Entitlement("CORE", TERM.start, date(2026, 9, 30), None, D(200)),
                Entitlement("CORE", OCTOBER, TERM.end, None, D(240)),
            )
        },
        [TIES, TIES],
    ),
    "a run that falls": (
        [line("CORE", 10, "200", "500", end="2026-09-30"), line("CORE", 5, "240", "300", "2026-10-01")],
        RAMP,
        [["held-run"], TIES],
    ),
    "volume tiers count what is held": ([line("DEV", 20, "54", "540")], {}, [TIES]),
    "tiers that count the order": ([line("DEV", 20, "54", "540")], with_tiers(counts_holding=False), [(PRICE, -6000)]),
    "graduated tiers": ([line("DEV", 20, "57", "570")], with_tiers(graduated=True), [TIES]),
    "a later tier's floored price": ([line("DEV", 20, "60", "562.50")], ODD_TIER, [TIES]),
    "a later tier's half-up price": ([line("DEV", 20, "60", "562.55")], ODD_TIER, [TIES]),
    "neither of a later tier's prices": ([line("DEV", 20, "60", "562.56")], ODD_TIER, [(PRORATION, 6)]),
    "a later step's half-up price": (
        [line("PLUS", 4, "437.51", "656.27")],
        {"schedule": Schedule((Price("PLUS", None, D(500)), Price("PLUS", None, D(250), price_from=OCTOBER)), None)}
        | ODD_DISCOUNT,
        [TIES],
    ),
    "a gap is measured from the half-up price that a net price shows": (
        [line("SETUP", 8, None, "1750.09", start=None, prorated_unit_price=D("218.76"), factor=D("1.0000"))],
        ODD_DISCOUNT,
        [("EXTENDED-AMOUNT-WRONG", 1)],
    ),
    "a gap is measured from the floored price that a net price shows": (
        [line("SETUP", 8, None, "1750.09", start=None, prorated_unit_price=D("218.75"), factor=D("1.0000"))],
        ODD_DISCOUNT,
        [("EXTENDED-AMOUNT-WRONG", 9)],
    ),
    "tiers that are not loaded": ([line("DEV", 20, "54", "540")], with_tiers(tiers=()), [["held-pricing"]]),
    "an approved discount": ([line("CORE", 10, "150", "750")], agreed(discount_pct=D(50)), [TIES]),
    "above the approved quantity": (
        [line("CORE", 10, "150", "750")],
        agreed(discount_pct=D(50), max_quantity=D(9)),
        [(PRICE, -25000)],
    ),
    "approved free time": ([line("CORE", 10, "200", "500")], agreed(charged_from=OCTOBER), [TIES]),
    "an approved end": ([line("CORE", 10, "200", "500", end="2026-09-30")], agreed(ends_on=date(2026, 9, 30)), [TIES]),
    "within the tolerance": ([line("CORE", 10, "200", "1000.05")], allows("", tolerance=D("0.05")), [TIES]),
    "beyond the tolerance": ([line("CORE", 10, "200", "1000.06")], allows("", tolerance=D("0.05")), [(PRORATION, 6)]),
    "no tolerance on a price": ([line("CORE", 1, "200.02", "100.01")], allows("", tolerance=D(1)), [(PRICE, 1)]),
    "typed Reduction": ([replace(ADD, coded_type="Reduction")], {}, [["held-type"]]),
    "typed Renewal": ([replace(ADD, coded_type="Renewal")], {}, [["held-renewal"]]),
    "claims to be one-time": ([replace(ADD, charge="one-time")], {}, [["held-charge"]]),
    "a fee that is not on record": ([line("FEE", 1, "90", "90", None, charge="one-time")], {}, [["held-sku"]]),
    "block pricing": ([line("BLOCK", 1, "900", "450")], {}, [["held-pricing"]]),
    "evergreen": ([ADD], {"subscription": replace(RECORD.subscription, evergreen=True)}, [["held-evergreen"]]),
    "two price books": ([ADD], {"price_books": ("Direct", "Partner")}, [["held-price-book"]]),
}


@pytest.mark.parametrize(("lines", "record", "expected"), CASES.values(), ids=CASES)
def test_a_line_is_judged_by_its_shape(lines, record, expected):
    assert results(*lines, **record) == expected


def explained(lines, record):
    return explain_lines(
        order_of(*lines), replace(RECORD, **record), [SILENCE] * len(lines), [NO_CORRECTION] * len(lines)
    )


@pytest.mark.parametrize(("lines", "record", "expected"), CASES.values(), ids=CASES)
def test_every_finding_says_why_within_the_cap(lines, record, expected):
    for each, result in zip(explained(lines, record), expected, strict=True):
        assert bool(each.why) == (isinstance(result, tuple) and result != TIES)
        words = re.sub(r"\d+ of 365 days", "", " ".join([each.why, *(text for _, text in each.facts)]))
        figures = {D(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*(?:\.\d+)?", words)}
        given = {D(figure) for figure in re.findall(r"\d+(?:\.\d+)?", repr((lines, record, RECORD)))}
        assert {figure for figure in figures - given if figure > 31} == set()  # the rest are months, or parts of dates


@pytest.mark.parametrize(
    ("case", "named", "derived"),
    [
        ("an expansion at list", "200.00 on the holding SUB-1 from 2026-01-01", "1,000"),
        ("volume tiers count what is held", "less 10% for the tier from 101", "54"),
        ("a step left out", "240 in the schedule's step from 2026-10-01", "1,100"),
        ("an approved discount", "A-1, approved by VP Sales", "150"),
        ("discounts compound", "less the partner's 20% by the agreement's clauses", "360"),
    ],
)
def test_an_explanation_names_its_records_and_nothing_derived(case, named, derived):
    words = " ".join(text for _, text in explained(*CASES[case][:2])[0].facts)
    assert named in words and derived not in words


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"customer": "Osier Clinics"}, "held-customer"),
        ({"unaccounted": ("Setup fee 500.00",)}, "held-unaccounted"),
        ({"lines": (ADD, replace(ADD, number=2))}, "held-repeated-line"),
    ],
)
def test_an_order_whose_lines_tie_may_still_be_held(changes, code):
    finding = judge_order(replace(order_of(ADD), **changes), RECORD)
    assert (finding.recommendation, [note.code for note in finding.notes]) == (None, [code])


@pytest.mark.parametrize("name", ["HARROW FREIGHT, Inc.", "Harrow", "Harow Freight Ltd", ""])
def test_a_customer_written_another_way_is_the_same(name):
    assert judge_order(order_of(ADD, customer=name), RECORD).recommendation == "PASS"


def test_an_order_typed_as_a_cancellation_must_take_something_away():
    swap = order_of(DROP, line("PLUS", 4, "500", "1000"), order_type="Downgrade")
    assert judge_order(swap, replace(RECORD, **allows("credited"))).recommendation == "PASS"
    (found,) = judge_order(order_of(ADD, order_type="Cancellation"), RECORD).lines
    assert [note.code for note in found.notes] == ["held-type"]


def test_a_price_carried_over_from_an_earlier_step_is_named_as_the_cause():
    (found,) = judge_order(order_of(line("CORE", 10, "200", "500", "2026-10-01")), replace(RECORD, **RAMP)).lines
    assert (found.verdict, found.at_issue, [note.code for note in found.notes]) == (
        PRICE,
        -10000,
        ["cause-earlier-step"],
    )


def test_the_first_rulebook_still_gives_what_it_gave():
    typed = an_order(a_line(coded_type="Expansion", quantity="-10", extended="-569.80"))
    assert [note.code for note in judge_order(typed, version=FIRST_VERSION).lines[0].notes] == ["held-quantity"]
    with pytest.raises(UnknownRulebook, match="later release"):
        judge_order(typed, version="COTERM-2031.1")


HELD = ["held-printed-price"]


@pytest.mark.parametrize(
    ("added", "price", "discount", "record", "expected"),
    [
        (line("CORE", 10, "180", "900"), Price("CORE", D(180), None), None, {}, HELD),
        (ADD, Price("CORE", D(180), None), None, {}, HELD),
        (ADD, Price("CORE", D(200), None), None, {"contracted": (ContractedPrice("CORE", D(180)),)}, HELD),
        (line("PLUS", 4, "400", "800"), Price("PLUS", None, D(400)), D(0), {}, HELD),
        (line("PLUS", 4, "400", "800"), Price("PLUS", None, D(500)), D(20), {}, HELD),
        (ADD, Price("CORE", D(200), D(300)), D(20), {}, TIES),
        (line("CORE", 10, "210", "1050"), Price("CORE", D(200), None), None, {}, (PRICE, 5000)),
        (line("VAULT", 4, "400", "800"), Price("VAULT", None, D(500)), D(20), {}, TIES),
    ],
)
def test_printed_prices_fill_gaps_in_the_stored_ones_and_never_overrule_them(added, price, discount, record, expected):
    order = order_of(added, printed=PrintedRecord(schedule=Schedule((price,), discount)))
    found = judge_order(order, replace(RECORD, **record))
    (only,) = found.lines
    assert ([note.code for note in only.notes] if only.held else (only.verdict, only.at_issue)) == expected
    assert (found.recommendation == "PASS") == (expected == TIES)
