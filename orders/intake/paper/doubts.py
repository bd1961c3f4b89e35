"""Reasons to hold a line that was read in full: signs that a fault in it may be a misreading."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from orders.intake.errors import quoted
from orders.intake.paper.arithmetic import fits_if_misread
from orders.intake.paper.lines import Found
from orders.intake.paper.prices import PRORATED, Figures, Priced, discount_is_inside
from orders.intake.paper.tokens import value_of

_ALREADY_HELD = re.compile(r"(?i)\W*(?:your )?(?:existing|current|already|previously)\b(?![\w ]*: \S)")  # not a field
_PRORATED_LATER = re.compile(r"(?i)\b(?:will|to|shall) be pro-? ?rated|\bbefore pro-?rati|\binvoice is pro-?rated")
_PRORATION = re.compile(r"(?i)\bpro.?rat|anteilig|\bannuali[sz]ed")
_DISCOUNT_IN_WORDS = re.compile(r"(?i)\d ?% (?:\w+ )?(?:discount|off)|\bdiscount of \d|\bmonths? free|\bfree months?")


def doubts_of(found: Found, figures: Figures, priced: Priced, order: Sequence[Priced], wording: str) -> Iterator[str]:
    """`order` is the pricing of all the dated lines, and `wording` the form's text outside them."""
    roles, entry = found.roles, found.entry
    if any(_ALREADY_HELD.match(text) for text in (found.caption, *(row.text for row in entry.group))):
        yield "it is listed as already held"
    is_taken_off = priced.pricing and priced.pricing.way != "net" and any(each.fits for each in order)
    if not discount_is_inside(figures) and not is_taken_off:
        yield "its list price less its discount is not its net price"
    if priced.fits:
        if not _factor_agrees(figures, priced):
            yield f"{quoted(roles.title('factor'))} is not what its price was multiplied by"
        return
    if roles.amount_is_periodic and figures.dates:
        yield f"{quoted(roles.title('extended'))} is not what is charged for its dates"
    if not any(each.fits for each in order):
        if roles.guessed:
            role = roles.guessed[0]
            yield f"nothing shows that {quoted(roles.title(role))} is its {role.replace('_', ' ')}"
        if len(order) > 1 and (roles.get("duration") or not _is_charged_for_a_year(figures, priced, wording)):
            yield "no line's quantity, price and dates come to its amount, so a column may mean something else"
        if said := _PRORATED_LATER.search(wording) or _DISCOUNT_IN_WORDS.search(wording):
            yield f"its figures do not come to its amount, and the form says {quoted(said[0])}"
    if entry.anchor.page.is_scan:
        yield from _scan_doubts(found, figures, priced)


def _is_charged_for_a_year(figures: Figures, priced: Priced, wording: str) -> bool:
    """An amount that is exactly the quantity times a price said to be annual bears out all three columns."""
    is_exact = priced.pricing is not None and figures.quantity * priced.pricing.price == figures.amount
    return figures.months == 12 and is_exact and not _PRORATION.search(wording)


def _factor_agrees(figures: Figures, priced: Priced) -> bool:
    if figures.factor is None or not priced.pricing or priced.pricing.months == PRORATED:
        return True
    whole, last_place = (
        figures.quantity * priced.pricing.price,
        Decimal(1).scaleb(int(figures.factor.as_tuple().exponent)),
    )
    return abs(whole * figures.factor - figures.amount) <= abs(whole) * last_place + abs(figures.quantity) / 100


def _scan_doubts(found: Found, figures: Figures, priced: Priced) -> Iterator[str]:
    """The total proves an amount. Where the line's arithmetic does not prove the rest, both readings must."""
    if unclear := [each.text for each in found.entry.anchor.phrases if each.is_doubtful and value_of(each.text)]:
        yield f"{quoted(unclear[0])} is not clear in the scan"
    if (pricing := priced.pricing) and figures.quantity * pricing.price != figures.amount:
        dates = None if pricing.months == PRORATED else figures.dates
        if fits_if_misread(figures.quantity, pricing.price, pricing.months or 12, dates, figures.amount):
            yield "it would add up if one digit were different, and the scan may have been misread"
