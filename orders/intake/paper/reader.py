"""A vendor's form to a draft, or to a refusal that says what was found and what is missing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from orders.intake.accounting.announced import announced_starts
from orders.intake.accounting.findings import SetAside
from orders.intake.accounting.reasons import NOT_A_LINE
from orders.intake.documents.pages import Document, Phrase, struck_out
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection, Unmatched
from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_IDENTIFIER, MAX_NAME
from orders.intake.options import IntakeOptions
from orders.intake.paper.doubts import doubts_of
from orders.intake.paper.facts import blocks_of
from orders.intake.paper.lines import Found, figures_of, line_of
from orders.intake.paper.names import names_of
from orders.intake.paper.periods import date_and_price
from orders.intake.paper.prices import Figures
from orders.intake.paper.proof import Proof
from orders.intake.paper.survey import ADVICE, Survey
from orders.intake.paper.tokens import value_of
from orders.intake.values import cells
from orders.intake.values.notation import Notation
from orders.intake.values.text import tidy
from rulebook.engine.facts import Order

_RENEWAL = re.compile(r"(?i)(?:(?:\w+ )?type\W+)?(?:\w+ )?renewal(?: (?:order|quot\w+|form|proposal)){0,2}")


class _Reading(NamedTuple):
    order: Order
    set_aside: SetAside
    found: list[Found]  # for each of its lines


def read_paper(name: str, document: Document, digest: str, options: IntakeOptions) -> Iterator[IntakeItem]:
    form = Survey(document, options)
    if form.earlier_mapping:
        yield Notice(name, "its layout was recognised from a mapping that was given before")
    try:
        form.refuse_if_incomplete()
        (order, aside, found), *others = readings = [_read(form, notation) for notation in form.notations()]
    except Unreadable as error:
        yield Rejection(name, error.cause, error.row, form.facts.best("order")[:MAX_IDENTIFIER])
        return
    marks = (each.entry.anchor.page.mark(number, each.entry.phrases) for number, each in enumerate(found, 1))
    unmatched = Unmatched(
        agreements=form.agreements,
        customers=tuple(fact.text for fact in form.facts.all("customer")),
        buyers=tuple(fact.text for fact in form.facts.all("end_customer") or form.facts.all("sold_to")),
        wording=tuple(block.text for block in form.facts.blocks),
        names=tuple(names_of(each.entry, each.roles) for each in found),
        other_dates=others[0].order if others and others[0].order != order else None,
        may_end_a_day_late=not options.end_dates,
        may_start_later=frozenset(
            number for reading in readings for number, each in enumerate(reading.found, 1) if each.may_start_later
        ),
        implied_ends=frozenset(
            number for reading in readings for number, each in enumerate(reading.found, 1) if each.end_is_implied
        ),
    )
    draft = Draft(order, name, "".join(f"{row.text}\n" for row in form.rows), digest, (*aside, *document.set_aside))
    yield replace(draft, marks=tuple(filter(None, marks)), unmatched=unmatched, mapping=options.mapping)


def _read(form: Survey, notation: Notation) -> _Reading:
    months = cells.price_period(form.mapping.values.get("price_period_months", ""))
    lines: list[tuple[Found, Figures]] = []
    for found in (replace(each, doubts=list(each.doubts)) for each in form.found):
        try:
            if figures := figures_of(found, notation, months):
                lines.append((found, figures))
        except Unreadable as error:
            raise Unreadable(error.cause, found.entry.anchor.number) from None
    if not lines:
        cause = f"no row of the table has both a quantity and an amount. {ADVICE}"
        raise Unreadable(cause, form.found[0].entry.anchor.number)
    order_date, are_exclusive = notation.day("order_date", form.order_date), form.options.end_dates == "exclusive"
    prices = date_and_price(lines, form.facts, notation, order_date, ends_are_exclusive=are_exclusive)
    priced = [(found, figures, price) for (found, figures), price in zip(lines, prices, strict=True)]
    dated = [price for _, figures, price in priced if figures.dates and figures.amount]
    wording = " ".join(block.text for block in form.facts.blocks)
    for found, figures, price in priced:
        found.doubts += doubts_of(found, figures, price, dated, wording)
    _refuse_struck(form.document, [found for found, _, price in priced if price.fits])
    heads = (
        f"{block.before.text} {block.text}" if block.before and "type" in block.before.text.lower() else block.text
        for block in form.facts.blocks
        if block.row.number < form.found[0].entry.anchor.number
    )
    order = Order(
        number=cells.identifier("order", form.given("order")),
        agreement=next(iter(form.agreements), ""),
        order_date=order_date,
        lines=tuple(line_of(*each, number) for number, each in enumerate(priced, 1)),
        customer=form.given("customer")[:MAX_NAME],
        raised_by=form.given("raised_by")[:MAX_NAME],
        sales_notes=tidy(" ".join(fact.text for fact in form.facts.all("sales_notes"))),
        order_type="Renewal" if any(_RENEWAL.fullmatch(text) and " " in text for text in heads) else "",
        scanned=form.document.is_scan,
    )
    return _Reading(*_proved(form, order, lines), [found for found, _ in lines])


def _refuse_struck(document: Document, proved: Sequence[Found]) -> None:
    """A list price struck out beside the net one is only a way of showing a discount."""

    def is_beside(struck: Phrase, line: list[Phrase]) -> bool:
        return any(abs(each.middle - struck.middle) < 2 * struck.size for each in line)

    for page in document.pages:
        lines = [each.entry.phrases for each in proved if each.entry.anchor.page is page]
        for struck in page.struck:
            value = value_of(struck.text.strip())
            if not (value and value.is_money and any(is_beside(struck, line) for line in lines)):
                raise struck_out(struck)


def _proved(form: Survey, order: Order, lines: list[tuple[Found, Figures]]) -> tuple[Order, SetAside]:
    proof, read = Proof(order), {found.entry for found, _ in lines}
    for grid in form.grids:
        roles = form.roles[grid]
        if grid not in form.ordered and form.only_informs(grid):
            proof.ledger.set_aside(f"The table {grid.caption}", "it is not ordered, and is not in the total")
            sums = grid.sums[1:]  # the first is its own
        else:
            for entry in (each for each in grid.entries if each not in read):
                proof.ledger.hold(entry.anchor.text, NOT_A_LINE)
            own = [(found, figures) for found, figures in lines if found.roles is roles]
            proof.table(grid, roles, own, (*form.options.harmless, *form.mapping.harmless))
            sums = grid.sums
        for row in sums:
            proof.sum_row(row, roles.get("extended"))
    proof.ledger.currency(cells.currency(form.mapping.values.get("currency", "")), "The mapping's currency")
    proof.blocks(blocks_of(form.outside))
    for remark in form.document.remarks:
        proof.ledger.row(remark)
    for comment in form.document.comments:
        proof.ledger.comment(comment)
    for start in announced_starts(row.text for row in form.outside):
        proof.ledger.announced_start(*start)
    return proof.close()
