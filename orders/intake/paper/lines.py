"""A table's entries to lines: their dates and figures, and whatever makes one unsure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER, MAX_NAME
from orders.intake.paper import labels
from orders.intake.paper.headings import DISCOUNT
from orders.intake.paper.names import LAST_DAY, name_and_rest
from orders.intake.paper.prices import PRORATED, Figures, Priced, discount_is_inside
from orders.intake.paper.roles import Roles, is_net, months_in, says_per_unit
from orders.intake.paper.tables import Entry
from orders.intake.paper.tokens import spans_in
from orders.intake.values.figures import common_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, tidy, unwrap
from rulebook.engine.facts import Line, kind_of_type

MONEY_ROLES = ("extended", "unit_price", "list_price", "prorated_unit_price")

_DATE_ROLES = ("service_start", "period", "coterm_end")
_ONE_TIME = re.compile(r"(?i)\b(?:one[- ]?(?:time|off)|non-?recurring|once)\b")
_AFTER_DISCOUNT = re.compile(r"(?i)\bafter (\d\d?(?:\.\d+)?) ?% discount")
_OF_THE_WHOLE = re.compile(r"(?i)\b(?:contract|agreement|subscription|current|original|term)\b")
_OF_AN_OFFER = re.compile(r"(?i)\b(?:pric|offer|quot|promo|discount|trial|rate)")
_SALES_PRICE = re.compile(r"(?i)\bsales? price")  # Salesforce takes a line's discount off this, and others do not
_TYPE_WORDS = re.compile(r"(?i)renew|reduc|remov|credit|cancel|decrease|downgrade")


@dataclass(eq=False, slots=True)
class Found:
    """An entry on its way to being a line."""

    entry: Entry
    roles: Roles
    caption: str  # of its table
    start: str = ""
    end: str = ""
    is_undated: bool = False
    may_start_later: bool = False  # its start could be the subscription's, and the form has a later day
    end_is_implied: bool = False  # by a renewal date or a number of months
    doubts: list[str] = field(default_factory=list)

    def cell(self, role: str) -> str:
        return self.entry.text(self.roles.get(role))

    @property
    def has_date_columns(self) -> bool:
        return any(map(self.roles.get, _DATE_ROLES))

    @property
    def start_is_its_own(self) -> bool:
        """Whether it stands in a column whose heading could not mean the whole subscription's."""
        role = "service_start" if self.roles.get("service_start") else "period"
        is_plain = role in self.roles.taught or not _OF_THE_WHOLE.search(self.roles.title(role))
        return is_plain and bool(spans_in(self.cell(role)))


def found_in(entry: Entry, roles: Roles, caption: str) -> Found:
    found = Found(entry, roles, caption)
    own = [span.dates for role in _DATE_ROLES for span in spans_in(found.cell(role))]
    days = [day for dates in own for day in dates]
    if len(days) == 2:
        found.start, found.end = days
    elif len(days) > 2:
        found.doubts.append("it has more than two dates")
    elif days and spans_in(found.cell("coterm_end")):
        found.end = days[0]
    elif days and not roles.get("period"):
        found.start = days[0]
    else:
        _dates_in_words(found, entry.texts)
    if not days and not found.start:
        found.is_undated = found.has_date_columns or any(
            map(_ONE_TIME.search, (*entry.texts, roles.title("extended"), caption, *(row.text for row in entry.group)))
        )
        if not found.is_undated:
            _dates_in_words(found, [unwrap(row.text for row in entry.group)])
    for one, other in roles.rivals:
        if entry.text(one) != entry.text(other) and spans_in(entry.text(other)):
            found.doubts.append(f"it has different dates under {quoted(one.title)} and {quoted(other.title)}")
    dated = [phrase for row in (*entry.rows, *entry.group) for phrase in row.phrases if re.search(r"\d", phrase.text)]
    if any(phrase.is_doubtful and spans_in(phrase.text) for phrase in dated):
        found.doubts.append("a date of it is not clear in the scan")
    for text in map(found.cell, ("service_start", "coterm_end")):
        if re.search(r"\d", text) and not spans_in(text):
            found.doubts.append(f"{quoted(text)} is not a date")
    return found


def _dates_in_words(found: Found, texts: Sequence[str]) -> None:
    starts, ends = set(), set()
    for text in texts:
        since = 0
        for span in spans_in(text):
            lead, since = " ".join(text[since : span.start].split()[-3:]), span.stop
            claim = labels.date_claim(lead, is_range=len(span.dates) == 2)
            if len(span.dates) == 1 and LAST_DAY.search(lead) and not _OF_AN_OFFER.search(lead):
                ends.add(span.dates[0])
            elif len(span.dates) == 2 and (not claim or claim.field):
                starts.add(span.dates[0])
                ends.add(span.dates[1])
            elif claim and claim.field in ("service_start", "change", "coterm_end"):
                (ends if claim.field == "coterm_end" else starts).add(span.dates[0])
    if len(starts) > 1 or len(ends) > 1:
        found.doubts.append("it gives more than one period")
    found.start, found.end = found.start or min(starts, default=""), found.end or min(ends, default="")


def figures_of(found: Found, notation: Notation, months: int | None) -> Figures | None:
    """None if it lacks a quantity or an amount. `months` is what a mapping says that prices buy."""
    entry, roles = found.entry, found.roles

    def figure(role: str) -> Decimal | None:
        value = entry.value(roles.get(role))
        return notation.amount(role, value.text)[0] if value else None

    quantity, amount, before, after = map(figure, ("quantity", "extended", "prior_quantity", "new total"))
    if before is None and roles.get("prior_quantity") and is_blank(found.cell("prior_quantity")):
        before = Decimal(0)
    if before is not None and after is not None:
        if quantity is None and not roles.get("quantity"):
            quantity = after - before
        elif quantity != after - before:
            found.doubts.append("its quantity is not the new total less the one before")
    if quantity is None or amount is None:
        return None
    if quantity * amount < 0:
        found.doubts.append("its quantity and its amount differ in sign")
    price_role = "unit_price" if roles.get("unit_price") else "list_price"
    said = (found.cell(price_role), roles.title(price_role), found.cell("unit"), roles.title("list_price"))
    discount = entry.value(roles.get("discount"))
    figures = Figures(
        quantity=quantity,
        amount=amount,
        prior=before,
        price=figure("unit_price"),
        is_net="unit_price" in roles.taught and not roles.get("discount_pct") or is_net(roles.title("unit_price")),
        may_be_for_all="unit_price" not in roles.taught and not any(map(says_per_unit, said[:2])),
        list_price=figure("list_price"),
        prorated=figure("prorated_unit_price"),
        months=months or next(filter(None, map(months_in, said[:3] if price_role == "unit_price" else said)), None),
        percents=[abs(each) for role in ("discount_pct", "further discount") if (each := figure(role)) is not None],
        discount=abs(each) if (each := figure("discount")) is not None else None,
        is_percent=not (discount and discount.figure.currency),
    )
    if not figures.percents and not discount and (roles.get("discount_pct") or roles.get("discount")):
        figures.percents = [Decimal(0)]
    if not amount and figures.price is None and figures.prorated is None:
        figures.price, figures.is_net = amount, True
    if not figures.percents and not discount:
        figures.percents = [Decimal(each) for each in _AFTER_DISCOUNT.findall(found.cell("extended"))]
    if _SALES_PRICE.search(roles.title("unit_price")) and figures.percents:
        is_shown_net = figures.list_price is not None and any(figures.percents) and discount_is_inside(figures)
        figures.may_precede_discount = not is_shown_net
    if (factor := figure("factor")) is not None:
        is_percent = "%" in roles.title("factor") + found.cell("factor")
        figures.factor = factor.scaleb(-2) if is_percent else factor
    found.doubts += _unread_figures(found)
    return figures


def _unread_figures(found: Found) -> Iterator[str]:
    """A second figure in a cell, or one that is not plain, may change what the line charges."""
    entry, roles = found.entry, found.roles
    read = [
        roles.get(role) for role in (*MONEY_ROLES, "quantity") if role != "list_price" or not roles.get("unit_price")
    ]
    for column, phrases in entry.cells.items():
        if column not in read and not (DISCOUNT.search(column.title) and not is_net(roles.title("unit_price"))):
            continue
        figure = entry.figure(column)
        for phrase in (each for each in phrases if each is not figure and re.search(r"[1-9]", each.text)):
            only_explains = figure and re.search(
                r"(?i)% ?(?:off|disc)|\b(?:save|was|list|months?|days?)\b", phrase.text
            )
            if not only_explains:
                yield f"{quoted(phrase.text)} under {quoted(column.title)} is not understood"


def line_of(found: Found, figures: Figures, priced: Priced, number: int) -> Line:
    entry, roles, pricing = found.entry, found.roles, priced.pricing
    name, rest = name_and_rest(entry, roles)
    if not (sku := name if is_blank(found.cell("sku")) else found.cell("sku")):
        raise Unreadable(f"the line {quoted(entry.anchor.text)} names no item", entry.anchor.number)
    values = [value for role in MONEY_ROLES if (value := entry.value(roles.get(role)))]
    if (currency := common_currency(*(value.figure.currency for value in values))) is None:
        found.doubts.append("its figures are in different currencies")
    whole = pricing if pricing and pricing.months != PRORATED else None
    start, end = figures.dates or (None, None)
    coded, doubt = found.cell("type"), next(iter(found.doubts), priced.doubt)
    is_included = not figures.amount and any(re.match(r"(?i)incl|bundl", value.unit) for value in values)
    return Line(
        number=number,
        sku=sku[:MAX_IDENTIFIER],
        coded_type=coded[:MAX_IDENTIFIER] if kind_of_type(coded) or _TYPE_WORDS.search(coded) else "",
        quantity=figures.quantity,
        unit_price=whole.price if whole else None,
        service_start=start,
        coterm_end=end,
        factor=figures.factor if start else None,
        extended=figures.amount,
        currency=currency or "",
        item=name[:MAX_NAME],
        narrative=rest,
        citation="\n".join(row.text for row in entry.cited),
        source_row=entry.cited[0].number,
        prorated_unit_price=pricing.price if pricing and not whole else figures.prorated,
        price_period_months=whole.months if whole and start else None,
        prior_quantity=figures.prior,
        bundled=is_included or None,
        group=tidy(entry.group[0].text)[:MAX_NAME] if entry.group else None,
        unsure=f"{doubt}." if doubt else None,
    )
