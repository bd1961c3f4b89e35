"""What the labelled facts of a form say against one another, or against its standing."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from decimal import Decimal

from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.reasons import ANOTHER_END, ANOTHER_QUANTITY
from orders.intake.accounting.stamps import CALLED_OFF
from orders.intake.accounting.statuses import against_a_labelled_status, is_refusal
from orders.intake.accounting.steps import counts_in_force, may_be_in_force
from orders.intake.errors import quoted
from orders.intake.paper.facts import Block, heads_signatures
from orders.intake.paper.tokens import spans_in, value_of
from orders.intake.values.dates import parse_date
from orders.intake.values.text import squash
from rulebook.engine.facts import Line
from rulebook.engine.identifiers import LEGAL_FORM, may_be_one_customer, number_key

_A_TERM = re.compile(r"(?i)(?:order|subscription|service|licen[cs]e) term\b[^.]{0,70}$")
_A_STEP = re.compile(r"(?i)(?:year|phase|step|stage|period|segment) \d")
_HEADS_COUNTS = re.compile(r"(?i)(?:\w+ )?(?:quantity|qty|seats|users|licen[cs]es|units)")


def against_a_status(block: Block) -> Iterator[str]:
    """One that stands apart from its label, or in a column of a table such as the approvals."""
    if block.before and (why := against_a_labelled_status(f"{block.before.text}\t{block.text}")):
        yield f"{quoted(f'{block.before.text} {block.text}')} {why}"
    elif is_refusal(block.text):
        title = block.above
        while title and not is_refusal(block.text, title.text):
            title = title.above
        if title:
            yield f"{quoted(f'{title.text} {block.text}')} {CALLED_OFF}"


def charged_again(blocks: Sequence[Block], total: Decimal) -> Iterator[str]:
    """The whole sum beside more than one day, as when an instalment is added and the first is not lowered."""
    days = {
        block.before.text: block.text
        for block in blocks
        if block.before and (value := value_of(block.text)) and value.is_money and total in value.readings
        if total and parse_date(block.before.text)
    }
    for day, amount in list(days.items())[1:]:
        yield f"{quoted(f'{day} {amount}')} asks again for the whole total"


def other_steps(blocks: Sequence[Block], lines: Sequence[Line]) -> Iterator[str]:
    """A count beside "Year 2", under a heading of quantities, that is neither a line's nor what the lines come to."""
    steps = []
    for block in blocks:
        if block.text.isdecimal() and len(block.text) < 8 and block.before and _A_STEP.fullmatch(block.before.text):
            heading = block.above
            while heading and heading.text.isdecimal():
                heading = heading.above
            if heading and _HEADS_COUNTS.fullmatch(heading.text):
                steps.append((block.before.text, int(block.text)))
    if steps and sum(count for _, count in steps) not in (own := counts_in_force(lines)):  # as a roll-out's parts do
        for step, count in steps:
            if not may_be_in_force(count, own):
                yield f"{quoted(f'{step} {count}')} {ANOTHER_QUANTITY}"


def other_terms(blocks: Sequence[Block], starts: Collection[date], ends: Collection[date]) -> Iterator[str]:
    """A term that begins with the lines, and does not end with them."""
    for block in blocks:
        text = f"{block.before.text} {block.text}" if block.before else block.text
        for span in spans_in(text) if _A_TERM.match(text) else ():
            days = [days_meant(each) for each in span.dates]
            if len(days) == 2 and days[1] and not days[0].isdisjoint(starts) and days[1].isdisjoint(ends):
                yield f"{quoted(text)} {ANOTHER_END}"


def second_values(blocks: Sequence[Block]) -> Iterator[str]:
    """One label with two values, as when a form is made from the last one and a page is not changed."""
    firsts: dict[str, str] = {}
    for block in blocks:
        label, _, value = block.text.partition(":")
        value = value.strip() or (block.after.text if block.after else "")
        name = squash(label[:100])
        if (
            _is_comparable(name, value)
            and not heads_signatures(block)
            and not _may_agree(name, first := firsts.setdefault(name, value), value)
        ):
            yield f"{quoted(f'{label}: {value}')} differs from the form's earlier {quoted(first)}"


def _is_comparable(name: str, value: str) -> bool:
    if name == "orderdate":
        return bool(parse_date(value))
    if name in ("customer", "customername"):
        return bool(LEGAL_FORM.search(value))  # and so not the person who signs
    return name in ("ordernumber", "orderno", "orderid") and bool(re.fullmatch(r"\S*\d\S*", value))


def _may_agree(name: str, first: str, second: str) -> bool:
    if name == "orderdate":
        one, other = ({*day.days.values()} for day in filter(None, map(parse_date, (first, second))))
        return bool(one & other)
    return may_be_one_customer(first, second) if "customer" in name else number_key(first) == number_key(second)
