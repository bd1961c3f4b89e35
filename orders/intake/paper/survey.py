"""A form as it is laid out: its tables, which of them are ordered, and its facts. No value is yet interpreted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import product

from orders.intake.accounting.offers import is_ticked, without_spent_option
from orders.intake.documents.pages import Document, in_rows
from orders.intake.errors import Unreadable, quoted
from orders.intake.form.pages import CUT_SHORT, promises_a_page
from orders.intake.limits import MAX_IDENTIFIER, MAX_LINES_PER_ORDER
from orders.intake.options import IntakeOptions
from orders.intake.paper import labels
from orders.intake.paper.facts import facts_in
from orders.intake.paper.grid import grids_in
from orders.intake.paper.lines import MONEY_ROLES, found_in
from orders.intake.paper.roles import roles_of
from orders.intake.paper.sheets import Row, rows_of
from orders.intake.paper.tables import Grid
from orders.intake.paper.tokens import any_word, figures_in, is_sum_among, spans_in, value_of
from orders.intake.table.mapping import Mapping, parse_mapping
from orders.intake.values.cells import TOO_MANY_LINES
from orders.intake.values.notation import Notation
from orders.intake.values.text import squash

ADVICE = "A mapping file can name the form's labels and columns (see --mapping)."

_NOT_ORDERED = any_word(r"for (?:information|reference)|not (?:included|ordered)")
_HELD = any_word(r"existing|current(?:ly)?|already")
_HELD_OR_OFFERED = any_word(rf"{_HELD.pattern}|optional")
# With these, "current" or "optional" only places a charge, as in "Add-ons to current subscription".
_CHARGED = any_word(
    r"(?:to|under|on|for|with|in) (?:\w+ ){0,2}(?:existing|current)|current (?:order|term|period|charges)|"
    r"this (?:order|quote)|selected|chosen|accepted|ordered|added|additions?|new|due|payable"
)
_ONE_OFF_OR_MORE = any_word(r"one.(?:time|off)|add|add.ons?|additional|extra|upgrades?")
_PRICE_LIST = any_word(r"overage|usage|(?:price|pricing|rate|discount) schedule|tiers?|price list|rate card|future")
_RATES = any_word(r"rates?|schedule")
_COUNTS = any_word(
    r"(?<!included )(?<!min )(?<!minimum )(?:hours|hrs|days|sessions|qty|quantity|^units|^seats|^users)"
)  # at a rate, these are a charge
_DATE_FACTS = ("order_date", "service_start", "coterm_end")
_FACT_NAMES = {"order": "order number", "order_date": "order date", "agreement": "agreement"}


class Survey:
    def __init__(self, document: Document, options: IntakeOptions) -> None:
        self.document, self.options = document, options
        self.rows = rows_of(document.pages)
        self.earlier_mapping = None if options.mapping else _recognised(options.taught, self.rows)
        self.mapping = self.earlier_mapping or parse_mapping(options.mapping)
        self.grids = grids_in(self.rows, {squash(label) for label in self.mapping.headers.values()})
        tabled = {row for grid in self.grids for entry in grid.entries for row in entry.rows}
        printed = {each for row in self.rows if row not in tabled for each in figures_in(row.text) if each}
        self.roles = {grid: roles_of(grid, self.mapping.headers, printed) for grid in self.grids}
        self.ordered = self._ordered(printed)
        self.found = [
            found_in(entry, self.roles[grid], grid.caption) for grid in self.ordered for entry in grid.entries
        ]
        tabled |= {row for grid in self.grids for row in (*grid.heading_rows, *grid.sums)}
        self.outside = [row for row in self.rows if row not in tabled]
        groups = {row for each in self.found for row in each.entry.group}
        first = self.found[0].entry.anchor.number if self.found else len(self.rows)
        self.facts = facts_in([row for row in self.outside if row not in groups], first, self.mapping.headers)

    def _ordered(self, printed: set[Decimal]) -> list[Grid]:
        """A table of what is already held, or only offered, is left out if the total leaves it out."""
        priced = [grid for grid in self.grids if self.roles[grid].get("extended")]
        plain = [grid for grid in priced if not _is_not_ordered(grid.caption)]

        def is_totalled(grids: list[Grid]) -> bool:
            amounts = (entry.value(self.roles[grid].get("extended")) for grid in grids for entry in grid.entries)
            return is_sum_among(list(filter(None, amounts)), printed)

        return plain if plain and not is_totalled(priced) and is_totalled(plain) else priced

    def only_informs(self, grid: Grid) -> bool:
        """Of a table that is not ordered: whether it says that it charges nothing."""
        words = " ".join((grid.caption, *(heading.text for heading in grid.headings)))
        if not _HELD.search(words) and any(is_ticked(row.text) for entry in grid.entries for row in entry.rows):
            return False
        if _is_not_ordered(words):
            return not ("optional" in words.lower() and self._is_filled_in(grid))
        is_counted = any(_COUNTS.search(heading.text) for heading in grid.headings)
        if _PRICE_LIST.search(words):  # its quantities may be tiers
            return not (is_counted and self.roles[grid].get("extended"))
        return bool(_RATES.search(words)) and not is_counted

    def _is_filled_in(self, grid: Grid) -> bool:
        """Of options, some with a quantity and some with none: those have been chosen."""
        counts = [entry.value(self.roles[grid].get("quantity")) for entry in grid.entries]
        are_taken = [bool(count and any(count.readings)) for count in counts]
        anchors = {entry.anchor for entry in grid.entries}
        last = grid.sums[0].number if grid.sums else grid.entries[-1].rows[-1].number + 2
        others = (row for row in grid.body if row.number < last and row not in anchors)
        prices = (value for row in others for each in row.phrases[1:] if (value := value_of(each.text)))
        return any(are_taken) and (not all(are_taken) or any(each.is_money for each in prices))

    def given(self, name: str) -> str:
        return self.facts.best(name) or self.mapping.values.get(name, "")

    @property
    def order_date(self) -> str:
        return self.given("order_date") or self.facts.best("service_start")

    @property
    def agreements(self) -> tuple[str, ...]:
        labelled = [fact.text for fact in self.facts.all("agreement") if fact.rank < labels.DOUBTFUL]
        numbers = labelled or [self.mapping.values.get("agreement", "")]
        return tuple(number[:MAX_IDENTIFIER] for number in numbers if number)

    def refuse_if_incomplete(self) -> None:
        if missing := "; ".join(self._missing()):
            found = [f"{name} {quoted(text)}" for each, name in _FACT_NAMES.items() if (text := self.facts.best(each))]
            for grid in self.grids[:3]:
                found.append(f"a table headed {', '.join(quoted(each.text, 30) for each in grid.headings[:20])}")
            listed = "; ".join(found) or "none of these"
            raise Unreadable(f"the form cannot be read. Missing: {missing}. Found: {listed}. {ADVICE}")
        pages = self.document.pages
        last_rows = [" ".join(each.text for each in row) for row in in_rows(pages[-1].phrases)]
        if promises_a_page(last_rows, len(pages) if pages[-1].to_picture else None):
            raise Unreadable(CUT_SHORT)
        if len(self.found) > MAX_LINES_PER_ORDER:
            raise Unreadable(TOO_MANY_LINES)
        numbers = self.facts.all("order")
        numbers = [fact for fact in numbers if fact.rank == numbers[0].rank]
        if len(self.ordered) > 1 and any(fact.row > self.found[0].entry.anchor.number for fact in numbers[1:]):
            both = " and ".join(quoted(fact.text) for fact in numbers[:2])
            raise Unreadable(f"the file holds more than one order, {both}; save each as a file of its own")

    def _missing(self) -> Iterator[str]:
        if not self.given("order"):
            yield "the order number"
        if not self.order_date:
            yield "the order date"
        if not self.grids:
            yield "a table of lines, under headings such as Product, Quantity, Price and Amount"
        elif not self.ordered:
            yield "a column of amounts"
        elif not any(each.roles.get("quantity") or each.roles.get("new total") for each in self.found):
            yield "a column of quantities"

    def notations(self) -> list[Notation]:
        """One, or two if the form's dates can be read with the day or the month first."""
        needed = [day for each in self.found for day in (each.start, each.end) if day]
        needed += [fact.text for name in _DATE_FACTS for fact in self.facts.all(name)]
        others = [day for block in self.facts.blocks for span in spans_in(block.text) for day in span.dates]
        for days in (needed, needed + others):
            with suppress(Unreadable):
                return [self._notation(days, self.options)]
        with suppress(Unreadable):
            either = [self._notation(needed, replace(self.options, date_order=each)) for each in ("dmy", "mdy")]
            for notation, day in product(either, needed):
                notation.day("date", day)
            return either
        return [self._notation(needed, self.options)]  # which raises, and says why

    def _notation(self, days: list[str], options: IntakeOptions) -> Notation:
        notation = Notation(options)
        for each, role in product(self.found, MONEY_ROLES):
            if value := each.entry.value(each.roles.get(role)):
                notation.observe_figure(role, value.text)
        for day in dict.fromkeys(days):
            notation.observe_date(day, next((row.number for row in self.rows if day in row.text), 1))
        notation.settle()
        return notation


def _recognised(mappings: Sequence[str], rows: Sequence[Row]) -> Mapping | None:
    """The latest of the earlier mappings whose every label is on the form.

    An order's own number, date or agreement under [values] was for that order alone.
    """
    if not mappings:
        return None
    words = {squash(word.text) for row in rows for phrase in row.phrases for word in phrase.words}
    for mapping in map(parse_mapping, mappings):
        if mapping.headers and all(words.issuperset(map(squash, each.split())) for each in mapping.headers.values()):
            lasting = {name: text for name, text in mapping.values.items() if name == "price_period_months"}
            return mapping._replace(values=lasting if len(mapping.headers) > 2 else {})
    return None


def _is_not_ordered(words: str) -> bool:
    if _NOT_ORDERED.search(words):
        return True
    if not (found := _HELD_OR_OFFERED.search(without_spent_option(words))) or _CHARGED.search(words):
        return False
    return found[0].lower() == "optional" or not _ONE_OFF_OR_MORE.search(words)
