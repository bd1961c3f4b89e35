"""A vendor's form to a draft, or to a refusal that says what was found and what is missing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from orders.intake.accounting.ledger import NOT_A_LINE, SetAside
from orders.intake.documents.pages import Document, struck_out
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection, Unmatched
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER, MAX_LINES_PER_ORDER, MAX_NAME
from orders.intake.options import IntakeOptions
from orders.intake.paper import labels
from orders.intake.paper.arithmetic import fits_if_misread
from orders.intake.paper.facts import Facts, blocks_of, facts_in
from orders.intake.paper.grid import Grid, grids_in
from orders.intake.paper.lines import MONEY_ROLES, Found, figures_of, found_in, line_of, names_of, refuse_unnamed
from orders.intake.paper.periods import date_and_price
from orders.intake.paper.prices import PRORATED, Figures, Priced
from orders.intake.paper.proof import Proof, printed_figures
from orders.intake.paper.roles import Roles, roles_of
from orders.intake.paper.sheets import Row, rows_of
from orders.intake.paper.taught import mapping_for
from orders.intake.paper.tokens import spans_in, value_of
from orders.intake.values import cells
from orders.intake.values.notation import Notation
from orders.intake.values.text import squash, tidy
from rulebook.engine.facts import Order

_NOT_ORDERED = re.compile(
    r"(?i)\b(?:existing|current|already|for (?:information|reference)|not (?:included|ordered|charged|part)|optional|"
    r"rate card|overage|usage|schedule)\b"
)
_ALREADY_HELD = re.compile(r"(?i)^\W*(?:your )?(?:existing|current|already|previously)\b")
_ADVICE = "A mapping file can name the form's labels and columns (see --mapping)."


def read_paper(name: str, document: Document, digest: str, options: IntakeOptions) -> Iterator[IntakeItem]:
    form = _Form(document, options)
    if form.is_recognised:
        yield Notice(name, "its layout was recognised from a mapping that was given before")
    try:
        (order, aside, found), *others = map(form.read, form.notations())
    except Unreadable as error:
        yield Rejection(name, error.cause, error.row, form.facts.best("order")[:MAX_IDENTIFIER])
        return
    marks = (
        each.entry.anchor.page.mark(line.number, [phrase for row in _cited(each) for phrase in row.phrases])
        for line, each in zip(order.lines, found, strict=True)
    )
    unmatched = Unmatched(
        agreements=form.agreements,
        customers=tuple(fact.text for fact in form.facts.all("customer")),
        wording=tuple(block.text for block in form.facts.blocks),
        names=tuple(map(names_of, found)),
        other_dates=others[0][0] if others else None,
        may_end_a_day_late=not options.end_dates,
    )
    text = "".join(f"{row.text}\n" for row in form.rows)
    draft = Draft(order, name, text, digest, (*aside, *document.set_aside))
    yield replace(draft, marks=tuple(filter(None, marks)), unmatched=unmatched, mapping=options.mapping)


def _cited(found: Found) -> list[Row]:
    """Its rows, as far as they follow one another."""
    rows, anchor = found.entry.rows, found.entry.anchor
    return [row for at, row in enumerate(rows) if row.number - at == anchor.number - rows.index(anchor)]


class _Form:
    def __init__(self, document: Document, options: IntakeOptions) -> None:
        self.document, self.options = document, options
        self.rows = rows_of(document.pages)
        self.mapping, self.is_recognised = mapping_for(self.rows, options)
        self.grids = grids_in(self.rows, {squash(label) for label in self.mapping.headers.values()})
        tabled = {row for grid in self.grids for entry in grid.entries for row in entry.rows}
        self.printed = printed_figures([row for row in self.rows if row not in tabled])
        self.roles = {grid: roles_of(grid, self.mapping.headers, self.printed) for grid in self.grids}
        self.ordered = self._ordered()
        self.found = [found_in(entry, self.roles[grid]) for grid in self.ordered for entry in grid.entries]
        tabled |= {row for grid in self.grids for row in (*grid.heading_rows, *grid.sums)}
        self.outside = [row for row in self.rows if row not in tabled]
        groups = {row for each in self.found for row in each.entry.group}
        first = self.found[0].entry.anchor.number if self.found else len(self.rows)
        self.facts: Facts = facts_in([row for row in self.outside if row not in groups], first, self.mapping.headers)

    def _ordered(self) -> list[Grid]:
        """A table of what is already held, or only offered, is left out if the total leaves it out."""
        priced = [grid for grid in self.grids if self.roles[grid].get("extended")]
        plain = [grid for grid in priced if not _NOT_ORDERED.search(grid.caption)]

        def is_totalled(grids: list[Grid]) -> bool:
            values = [
                v.figure for grid in grids for e in grid.entries if (v := e.value(self.roles[grid].get("extended")))
            ]
            return any(sum(figure[mark] or 0 for figure in values) in self.printed for mark in (0, 1))  # type: ignore[misc]

        return plain if plain and not is_totalled(priced) and is_totalled(plain) else priced

    def notations(self) -> list[Notation]:
        """One, or two if the form's dates can be read with the day or the month first."""
        self._refuse_missing()
        needed = [day for each in self.found for day in (each.start, each.end) if day]
        needed += [fact.text for name in ("order_date", "service_start", "coterm_end") for fact in self.facts.all(name)]
        others = [day for block in self.facts.blocks for span in spans_in(block.text) for day in span.dates]
        for days in (needed, needed + others):
            with suppress(Unreadable):
                return [self._notation(days, self.options)]
        try:
            either = [self._notation(needed, replace(self.options, date_order=each)) for each in ("dmy", "mdy")]
            for notation, day in product(either, needed):
                notation.day("date", day)
        except Unreadable:
            return [self._notation(needed, self.options)]  # which says why not
        return either

    def _notation(self, days: list[str], options: IntakeOptions) -> Notation:
        notation = Notation(options)
        for each, role in product(self.found, MONEY_ROLES):
            if value := each.entry.value(each.roles.get(role)):
                notation.observe_figure(role, value.text)
        for day in days:
            notation.observe_date(day, next((row.number for row in self.rows if day in row.text), 1))
        notation.settle()
        return notation

    def _given(self, name: str) -> str:
        return self.facts.best(name) or self.mapping.values.get(name, "")

    @property
    def agreements(self) -> tuple[str, ...]:
        given = [self.mapping.values["agreement"]] if "agreement" in self.mapping.values else []
        labelled = [fact.text for fact in self.facts.all("agreement") if fact.rank < labels.DOUBTFUL]
        return tuple(number[:MAX_IDENTIFIER] for number in labelled or given)

    def _order_date(self) -> str:
        return self._given("order_date") or next((fact.text for fact in self.facts.all("service_start")), "")

    def _refuse_missing(self) -> None:
        named = {"order": "order number", "order_date": "order date", "agreement": "agreement"}
        found = [f"{name} {quoted(self.facts.best(each))}" for each, name in named.items() if self.facts.best(each)]
        found += [f"a table headed {', '.join(quoted(each.text, 30) for each in grid.headings)}" for grid in self.grids]
        missing = ["the order number"] * (not self._given("order")) + ["the order date"] * (not self._order_date())
        if not self.grids:
            missing.append("a table of lines, under headings such as Product, Quantity, Price and Amount")
        elif not self.ordered:
            missing.append("a column of amounts")
        elif not any(each.roles.get("quantity") or each.roles.get("new total") for each in self.found):
            missing.append("a column of quantities")
        if missing:
            cause = f"the form cannot be read. Missing: {'; '.join(missing)}. Found: {'; '.join(found) or 'nothing'}."
            raise Unreadable(f"{cause} {_ADVICE}")
        if len(self.found) > MAX_LINES_PER_ORDER:
            raise Unreadable(cells.TOO_MANY_LINES)
        numbers = [fact for fact in self.facts.all("order") if fact.rank == self.facts.all("order")[0].rank]
        pages = {self.rows[fact.row - 1].page.number for fact in numbers}
        if len(pages) > 1 and len(self.ordered) > 1:
            both = " and ".join(quoted(fact.text) for fact in numbers[:2])
            raise Unreadable(f"the file holds more than one order, {both}; save each as a file of its own")

    def read(self, notation: Notation) -> tuple[Order, SetAside, list[Found]]:
        months = cells.price_period(self.mapping.values.get("price_period_months", ""))
        every = [replace(each, doubts=list(each.doubts)) for each in self.found]
        lines = [(each, figures) for each in every if (figures := _at(each, notation, months))]
        if not lines:
            raise Unreadable(
                f"no row of the table has both a quantity and an amount. {_ADVICE}", every[0].entry.anchor.number
            )
        priced = date_and_price(lines, self.facts, notation, ends_are_exclusive=self.options.end_dates == "exclusive")
        for (each, figures), price in zip(lines, priced, strict=True):
            refuse_unnamed(each)
            each.doubts += self._doubts(each, figures, price, priced)
        self._refuse_struck([each for (each, _), price in zip(lines, priced, strict=True) if price.fits])
        order = Order(
            number=cells.identifier("order", self._given("order")),
            agreement=next(iter(self.agreements), ""),
            order_date=notation.day("order_date", self._order_date()),
            lines=tuple(
                replace(
                    line_of(each, figures, price, number, notation),
                    citation="\n".join(row.text for row in _cited(each)),
                )
                for number, ((each, figures), price) in enumerate(zip(lines, priced, strict=True), 1)
            ),
            customer=self._given("customer")[:MAX_NAME],
            raised_by=self._given("raised_by")[:MAX_NAME],
            sales_notes=tidy(" ".join(fact.text for fact in self.facts.all("sales_notes"))),
            scanned=self.document.is_scan,
        )
        return *self._proved(order, lines, every), [each for each, _ in lines]

    def _doubts(self, found: Found, figures: Figures, priced: Priced, all_priced: list[Priced]) -> Iterator[str]:
        roles = found.roles
        if roles.guessed and not any(each.fits for each in all_priced):
            role = roles.guessed[0]
            yield f"nothing shows that {quoted(roles.title(role))} is its {role.replace('_', ' ')}"
        if roles.amount_is_periodic and figures.dates and not priced.fits:
            yield f"{quoted(roles.title('extended'))} is not what is charged for its dates"
        caption = next(grid.caption for grid in self.ordered if found.entry in grid.entries)
        if any(_ALREADY_HELD.match(text) for text in (caption, *(row.text for row in found.entry.group))):
            yield "it is listed as already held"
        if found.entry.anchor.page.is_scan and not priced.fits:
            yield from _scan_doubts(found, figures, priced)

    def _refuse_struck(self, proved: list[Found]) -> None:
        """A list price struck out beside the net one is only a way of showing a discount."""
        for page in self.document.pages:
            own = [
                [p for row in each.entry.rows for p in row.phrases] for each in proved if each.entry.anchor.page is page
            ]
            for struck in page.struck:
                value = value_of(struck.text.strip())
                is_beside = any(
                    min(p.top for p in each) - 1.5 * struck.size
                    < struck.middle
                    < max(p.bottom for p in each) + 1.5 * struck.size
                    for each in own
                )
                if not (value and value.is_money and is_beside):
                    raise struck_out(struck)

    def _proved(self, order: Order, lines: list[tuple[Found, Figures]], every: list[Found]) -> tuple[Order, SetAside]:
        proof = Proof(order)
        read = {each for each, _ in lines}
        for each in every:
            if each not in read:
                proof.ledger.hold(each.entry.anchor.text, NOT_A_LINE)
        for grid in self.grids:
            roles: Roles = self.roles[grid]
            if grid in self.ordered:
                own = [(each, figures) for each, figures in lines if each.roles is roles]
                proof.table(grid, roles, own, (*self.options.harmless, *self.mapping.harmless))
                for row in grid.sums:
                    proof.sum_row(row, roles.get("extended"))
            elif _NOT_ORDERED.search(" ".join((grid.caption, *(each.text for each in grid.headings)))):
                proof.ledger.set_aside(f"The table {grid.caption}", "it is not ordered, and is not in the total")
                for row in grid.sums[1:]:
                    proof.sum_row(row, None)
            else:
                proof.ledger.hold(grid.entries[0].anchor.text, NOT_A_LINE)
        proof.ledger.currency(cells.currency(self.mapping.values.get("currency", "")), "The mapping's currency")
        proof.blocks(blocks_of(self.outside))
        return proof.close()


def _at(found: Found, notation: Notation, months: int | None) -> Figures | None:
    try:
        return figures_of(found, notation, months)
    except Unreadable as error:
        raise Unreadable(error.cause, found.entry.anchor.number) from None


def _scan_doubts(found: Found, figures: Figures, priced: Priced) -> Iterator[str]:
    """The total proves an amount. Where the line's arithmetic does not prove the rest, a fault may be a misreading."""
    if unclear := [each.text for each in found.entry.anchor.phrases if each.is_doubtful and value_of(each.text)]:
        yield f"{quoted(unclear[0])} is not clear in the scan"
    if (pricing := priced.pricing) and figures.quantity * pricing.price != figures.amount:
        dates = None if pricing.months == PRORATED else figures.dates
        if fits_if_misread(figures.quantity, pricing.price, pricing.months or 12, dates, figures.amount):
            yield "it would add up if one digit were different, and the scan may have been misread"
