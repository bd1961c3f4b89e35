"""A table's entries to lines: their names, dates and figures, and whatever makes one unsure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise

from orders.intake.documents.pages import Phrase
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_IDENTIFIER, MAX_NAME
from orders.intake.paper import labels
from orders.intake.paper.grid import Column, Entry
from orders.intake.paper.prices import PRORATED, Figures, Priced, discount_is_inside
from orders.intake.paper.roles import Roles, is_net, months_in
from orders.intake.paper.tokens import spans_in, value_of, without
from orders.intake.values.figures import common_currency
from orders.intake.values.notation import Notation
from orders.intake.values.text import is_blank, tidy, unwrap
from rulebook.engine.facts import Line, kind_of_type

MONEY_ROLES = ("extended", "unit_price", "list_price", "prorated_unit_price")

_DATE_ROLES = ("service_start", "period", "coterm_end")
_ONE_TIME = re.compile(r"(?i)\b(?:one[- ]?(?:time|off)|non-?recurring|once)\b")
_SEPARATOR = re.compile(r" [-–—·|] |: |, | ?[(\[]")
_CODE = re.compile(r"(?<![\w-])(?:[A-Z0-9]+(?:[-_./][A-Z0-9]+)+|[A-Z]{2,}\d*|\d{4,})(?![\w-])")
_CODE_LABEL = re.compile(r"(?i)\b(?:sku|code|part|item|article|product|ref)\b\.?(?: (?:no|code|number|#)\.?)?:?")
_DATE_LABEL = re.compile(r"(?i)\b(?:\w+ )?(?:period|term|dates?|from|starts?|ends?|to|until)\b:?|\(\d+(?:\.\d+)? \w+\)")
_TYPE_WORDS = re.compile(r"(?i)renew|reduc|remov|credit|cancel|decrease|downgrade")


@dataclass(eq=False, slots=True)
class Found:
    """An entry on its way to being a line."""

    entry: Entry
    roles: Roles
    start: str = ""
    end: str = ""
    is_undated: bool = False
    doubts: list[str] = field(default_factory=list)

    def cell(self, role: str) -> str:
        return self.entry.text(self.roles.get(role))

    @property
    def has_date_columns(self) -> bool:
        return any(map(self.roles.get, _DATE_ROLES))

    @property
    def texts(self) -> list[str]:
        return [*map(self.entry.text, self.entry.cells), unwrap(phrase.text for phrase in self.entry.across)]


def found_in(entry: Entry, roles: Roles) -> Found:
    found = Found(entry, roles)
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
        _dates_in_words(found, found.texts)
    if not days and not found.start:
        found.is_undated = found.has_date_columns or any(map(_ONE_TIME.search, (*found.texts, roles.title("extended"))))
        if not found.is_undated:
            _dates_in_words(found, [unwrap(row.text for row in entry.group)])
    dated = [phrase for row in (*entry.rows, *entry.group) for phrase in row.phrases if re.search(r"\d", phrase.text)]
    if any(phrase.is_doubtful and spans_in(phrase.text) for phrase in dated):
        found.doubts.append("a date of it is not clear in the scan")
    if any(
        re.search(r"\d", text := found.cell(role)) and not spans_in(text) for role in ("service_start", "coterm_end")
    ):
        found.doubts.append(f"{quoted(text)} is not a date")
    return found


def _dates_in_words(found: Found, texts: Sequence[str]) -> None:
    starts, ends = set(), set()
    for text in texts:
        since = 0
        for span in spans_in(text):
            lead, since = " ".join(text[since : span.start].split()[-3:]), span.stop
            claim = labels.date_claim(lead, is_range=len(span.dates) == 2)
            if len(span.dates) == 2 and (not claim or claim.field):
                starts.add(span.dates[0])
                ends.add(span.dates[1])
            elif claim and claim.field in ("service_start", "coterm_end"):
                (starts if claim.field == "service_start" else ends).add(span.dates[0])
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
        price=figure("unit_price"),
        is_net="unit_price" in roles.taught and not roles.get("discount_pct") or is_net(roles.title("unit_price")),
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
    if not discount_is_inside(figures):
        found.doubts.append("its list price less its discount is not its net price")
    found.doubts += _second_figures(found)
    return figures


def _second_figures(found: Found) -> Iterator[str]:
    """Two figures in one cell, or an amount on a row of its own, may change what the line charges."""
    entry = found.entry
    for column, phrases in entry.cells.items():
        for phrase in phrases:
            value = value_of(phrase.text)
            is_only_shown = column is found.roles.get("list_price") and found.roles.get("unit_price")
            is_read = column in map(found.roles.get, (*MONEY_ROLES, "quantity")) and not is_only_shown
            is_second = value and phrase is not entry.figure(column) and (value.is_money or value.is_percent)
            if is_read and is_second and not _only_explains(phrase, entry, column):
                yield f"it has a second figure, {quoted(phrase.text)}, under {quoted(column.title)}"


def _only_explains(phrase: Phrase, entry: Entry, column: Column) -> bool:
    """As "10% off" does under a net price."""
    value = value_of(phrase.text)
    return bool(value and value.is_percent and value.unit and entry.figure(column))


def line_of(found: Found, figures: Figures, priced: Priced, number: int, notation: Notation) -> Line:
    entry, roles, pricing = found.entry, found.roles, priced.pricing
    values = [value for role in MONEY_ROLES if (value := entry.value(roles.get(role)))]
    if (currency := common_currency(*(value.figure.currency for value in values))) is None:
        found.doubts.append("its figures are in different currencies")
    name, rest = _name_and_rest(found)
    is_prorated = pricing is None or pricing.months == PRORATED
    factor, prior, coded = (
        entry.value(roles.get("factor")),
        entry.value(roles.get("prior_quantity")),
        found.cell("type"),
    )
    doubts = [*found.doubts, *filter(None, [priced.doubt])]
    line = Line(
        number=number,
        sku=(found.cell("sku").replace(" ", "") if not is_blank(found.cell("sku")) else name or "?")[:MAX_IDENTIFIER],
        coded_type=coded[:MAX_IDENTIFIER] if kind_of_type(coded) or _TYPE_WORDS.search(coded) else "",
        quantity=figures.quantity,
        unit_price=None if is_prorated or not pricing else pricing.price,
        service_start=figures.dates and figures.dates[0],
        coterm_end=figures.dates and figures.dates[1],
        factor=None,
        extended=figures.amount,
        currency=currency or "",
        item=name[:MAX_NAME],
        narrative=rest,
        source_row=entry.rows[0].number,
        prorated_unit_price=pricing.price if pricing and is_prorated else figures.prorated,
        price_period_months=pricing.months if pricing and not is_prorated and figures.dates else None,
        prior_quantity=notation.number("prior_quantity", prior.text) if prior else None,
        bundled=not figures.amount and any(re.match(r"(?i)incl|bundl", value.unit) for value in values) or None,
        group=tidy(entry.group[0].text)[:MAX_NAME] if entry.group else None,
        unsure=f"{doubts[0]}." if doubts else None,
    )
    if factor and figures.dates:
        share = notation.number("factor", factor.text)
        share = share.scaleb(-2) if factor.is_percent or "%" in roles.title("factor") else share
        return replace(line, factor=share)
    return line


def _name_phrases(found: Found) -> list[Phrase]:
    column = found.roles.get("item")
    phrases = found.entry.cells.get(column, []) if column else []
    return phrases or found.entry.across[:1]


def _own_lines(found: Found) -> int:
    """How many lines of the item's cell may be its name, wrapped."""
    phrases, column = _name_phrases(found), found.roles.get("item")
    for count, (last, phrase) in enumerate(pairwise(phrases), 1):
        room = (column.reach if column else last.right) - last.right
        would_fit = room > phrase.words[0].right - phrase.words[0].left + 3 * last.size
        if last.is_whole or last.style != phrase.style or would_fit and column and _is_widest_known(found, last):
            return count
    return len(phrases)


def _is_widest_known(found: Found, phrase: Phrase) -> bool:
    """A right-aligned neighbour hides where a column ends, so only a longer line shows that there was room."""
    column = found.roles.get("item")
    return bool(
        column and max(column.right, *(each.right for each in _name_phrases(found))) > phrase.right + 3 * phrase.size
    )


def _name_and_rest(found: Found) -> tuple[str, str]:
    phrases, count = _name_phrases(found), _own_lines(found)
    others = [phrase.text for phrase in (*phrases[count:], *found.entry.across) if phrase not in phrases[:count]]
    rest = [text for text in (unwrap(others), found.cell("narrative")) if not is_blank(text)]
    return _without_period(unwrap(phrase.text for phrase in phrases[:count])), tidy(
        " ".join(map(_without_period, rest))
    )


def _without_period(text: str) -> str:
    """The line's own dates are no remark on when it was made available."""
    for span in reversed([span for span in spans_in(text) if len(span.dates) == 2]):
        before = re.sub(r"(?i)(?:\b\w+ )?\b(?:period|term|dates|from)\W*$", "", text[: span.start])
        text = f"{before.rstrip(' (,·|–—-')} {text[span.stop :].lstrip(' ),.')}"
    return text.strip()


def names_of(found: Found) -> tuple[str, ...]:
    """What may be its SKU or its item's name. A name is cut short only where the rest is plainly a description."""
    if not is_blank(found.cell("sku")):
        return ()
    phrases, count = _name_phrases(found), _own_lines(found)
    texts = [phrase.text for phrase in phrases]
    names = [
        unwrap(texts[:stop])
        for stop in range(min(len(texts), 7), 0, -1)
        if stop >= count or _describes(texts[stop:count])
    ]
    for name in list(names):
        names += [
            name[: cut.start()] for cut in reversed([*_SEPARATOR.finditer(name)]) if _describes([name[cut.end() :]])
        ]
        names += [_without_period(name), tidy(_CODE_LABEL.sub("", _CODE.sub("", name))).strip(" -–—:()[]·|")]
    codes = [
        code for text in found.texts for code in _CODE.findall(without(text, spans_in(text))) if not value_of(text)
    ]
    return tuple(dict.fromkeys(filter(None, (*names, *codes))))


def _describes(texts: Sequence[str]) -> bool:
    """ "Premium" may be the rest of a name; "named user", a code and a period are not."""
    text = unwrap(texts)
    rest = _DATE_LABEL.sub(
        "", _CODE_LABEL.sub("", _CODE.sub(lambda code: code[0] * code[0].isalpha(), without(text, spans_in(text))))
    )
    return not re.search(r"[^\W\d]", rest) or len(rest.split()) > 3 or bool(re.search(r"(?<![\w-])[a-z]{3}", rest))


def refuse_unnamed(found: Found) -> None:
    if is_blank(found.cell("sku")) and not _name_phrases(found):
        raise Unreadable(f"the line {quoted(found.entry.anchor.text)} names no item", found.entry.anchor.number)
