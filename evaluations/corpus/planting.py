"""Orders one at a time, each with its form, its labels and any records that it is the first to need."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from evaluations.corpus import phrases
from evaluations.corpus.accounts import (
    CATALOGUE,
    FIRST_ORDER_DATE,
    ORDER_DAYS,
    VENDOR,
    Account,
    FixtureObject,
    dollars,
    open_account,
)
from evaluations.corpus.faults import FAULTS, PlantedLine, sound_line
from evaluations.corpus.plan import Dice, Family, Plan
from orders.intake import render_form
from rulebook.engine.facts import Kind, Line, Order
from rulebook.engine.rules import Verdict

_LINES_PER_ORDER = (3, 4, 5, 6)
_TYPES = {Kind.EXPANSION: "Expansion", Kind.NEW_PRODUCT: "New product"}


@dataclass(frozen=True, slots=True)
class PlantedOrder:
    order: Order
    family: Family
    form: str
    records: list[FixtureObject]  # empty when an earlier order brought this agreement's
    labels: list[FixtureObject]


def generate(plan: Plan) -> Iterator[PlantedOrder]:
    dice, prefix = Dice(f"{plan.name}:{plan.seed}"), plan.name.upper()
    families = [family for family, count in plan.orders_by_family().items() for _ in range(count)]
    dice.shuffle(families)
    digits = len(str(plan.orders))
    shared: list[Account] = []
    for index, family in enumerate(families):
        needs_renewal, records = family is Family.WRONG_ANCHOR, []
        if plan.agreements is None or index < plan.agreements:
            # The first has always renewed, so there is always one to share that has.
            agreement = f"MSA-{prefix}-{index + 1:0{max(2, digits)}}"
            account = open_account(agreement, dice, must_have_renewed=needs_renewal or index == 0)
            records = list(account.as_records())
            if plan.agreements:
                shared.append(account)
        else:
            account = dice.choice(shared)
            while needs_renewal and len(account.terms) == 1:
                account = dice.choice(shared)
        order_date = _working_day(FIRST_ORDER_DATE + timedelta(index * ORDER_DAYS // plan.orders))
        lines = _plant_lines(account, order_date, family, dice)
        notes = dice.deal(phrases.FORBIDDEN_NOTES if family is Family.FORBIDDEN_NOTE else phrases.PLAIN_NOTES)
        order = _as_order(f"{prefix}-{index + 1:0{max(4, digits)}}", account, order_date, lines, notes)
        form = render_form(order)
        yield PlantedOrder(order, family, form, records, list(_labels(plan, order, family, lines, form)))


def _working_day(day: date) -> date:
    return day + timedelta({5: -1, 6: 1}.get(day.weekday(), 0))


def _plant_lines(account: Account, order_date: date, family: Family, dice: Dice) -> list[PlantedLine]:
    products = dice.sample(CATALOGUE, dice.deal(_LINES_PER_ORDER))
    lines = [sound_line(account, product, order_date, dice) for product in products]
    if family in FAULTS:
        FAULTS[family](dice.choice(lines), dice)
    elif family is Family.DISTRACTOR_DATES:
        for line in dice.sample(lines, 3):
            lead_in = f"{line.narrator.kind(line.kind)} " if dice.randrange(2) else ""
            line.narrative = lead_in + line.narrator.distractor()
    return lines


def _as_order(number: str, account: Account, order_date: date, lines: list[PlantedLine], notes: str) -> Order:
    return Order(
        number=number,
        agreement=account.agreement,
        order_date=order_date,
        customer=account.customer,
        vendor=VENDOR,
        region=account.region,
        raised_by=account.seller,
        sales_notes=notes,
        printed=account.as_printed(),
        printed_total=dollars(sum(line.extended for line in lines)),
        lines=tuple(
            Line(
                number=position,
                sku=line.sku,
                coded_type=_TYPES[line.coded_kind],
                quantity=Decimal(line.quantity),
                unit_price=dollars(line.unit_price),
                service_start=line.service_start,
                coterm_end=line.coterm_end,
                factor=Decimal(line.factor).scaleb(-4),
                extended=dollars(line.extended),
                currency="$",
                narrative=line.narrative,
            )
            for position, line in enumerate(lines, 1)
        ),
    )


def _labels(plan: Plan, order: Order, family: Family, lines: list[PlantedLine], form: str) -> Iterator[FixtureObject]:
    _headings, *rows = form.partition("\nADD-ON LINES\n")[2].splitlines()
    for position, (line, row) in enumerate(zip(lines, rows, strict=False), 1):
        fields = {
            "order": order.number,
            "line": position,
            "corpus": plan.name,
            "addon_kind": line.kind.value,
            "effective_start": str(line.available_on),
            "verdict": line.verdict.value,
            "amount_at_issue": str(dollars(line.at_issue)),
            "citation": "" if line.verdict is Verdict.TIES else row.strip(),
            "family": family.value,
            "needs_reading": line.needs_reading,
            "provenance": "planted",
        }
        yield {"model": "evaluations.goldlabel", "fields": fields}
