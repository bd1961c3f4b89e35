"""What each column of a table of lines is, from its heading and the type of its values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.paper import headings as says
from orders.intake.paper.tables import Column, Grid
from orders.intake.paper.tokens import Value, any_word, is_sum_among, spans_in
from orders.intake.values.text import is_blank, squash

_PRIOR = re.compile(r"(?i)\b(?:current|existing|prior|previous|before|held|old|original|from|was|now|today|owned)\b")
_CHANGE = re.compile(r"(?i)\b(?:add\w*|change|delta|increase|incremental|extra|ordered|this order|net new)\b|[+±Δ]")
_NEW_TOTAL = re.compile(r"(?i)\b(?:new|total|after|revised|resulting|amended|updated|to)\b")
_NET = re.compile(r"(?i)\b(?:nett?|your|sales?|discounted|contract\w*|after|agreed|customer|special|final|less)\b")
_LIST = re.compile(r"(?i)\b(?:list\w*|standard|msrp|rrp|catalog\w*|gross|regular|before disc\w*|retail|base|book)\b")
_PRORATED = re.compile(
    r"(?i)\b(?:pro.?rat\w*|co-?term\w*|remain\w+|(?:for|this) (?:the |this )?(?:period|term|order)|term price|due)\b"
)
_PER_UNIT = re.compile(
    r"(?i)\b(?:unit|each|ea|rate|einzel\w*|unitaire|stuk\w*)\b|(?:\bper |/ ?)(?!month|mo\b|year|yr|annum|quarter)\w"
)
_WHOLE_LINE = re.compile(r"(?i)\b(?:total|sub-?total|amount|amt|extended|ext|line|value|gesamt\w*)\b")
_BEFORE_TAX = re.compile(r"(?i)\b(?:ex|exc|excl\w*|before|net|without|pre|plus|zzgl|hors)\b")
_WITH_TAX = re.compile(r"(?i)\b(?:inc|incl\w*|with|after|inkl|gross)\b")
_UNIT = re.compile(r"(?i)\W*(?:units?|uom|unit of measure|per|basis|price (?:basis|unit|period)|pricing\b.*|metric)\W*")
_NOTES = re.compile(r"(?i)\b(?:notes?|comments?|remarks?|narrative|description|details)\b")
_TYPE = re.compile(r"(?i)\W*(?:(?:line|order|change|add-?on|amendment) )?(?:type|kind|action|change)\W*")
_OWN_DATE = any_word(r"prorat\w+|add-?on|amendment|order|line")
_AGREEMENTS_DATE = any_word(r"contract|agreement|msa|master|current|original|existing")
_FOR_LATER = re.compile(r"(?i)(?:overage|excess|renewal) (?:unit )?(?:rate|price)\b")
_NOT_A_PRODUCT = re.compile(r"(?i)(?:subscription|contract|agreement|order|quote|po|serial) (?:no\.?|number|id|#)")
_CODE = re.compile(r"[A-Z0-9]+(?:[-_./][A-Z0-9]+)+|[A-Z]+\d[A-Z0-9]*")
_PERIODS = (
    (1, r"month(?:ly)?|mo|mth|pm|p/m|p\.m|pupm|mrc|mrr|monat\w*|mois|mensuel|maand"),
    (3, r"quarter(?:ly)?|qtr"),
    (12, r"year(?:ly)?|yr|annual\w*|annum|p\.? ?a|p/a|pupy|arr|acv|jahr\w*|jährlich|annuel|jaar|(?:12|twelve).months?"),
)
_PERIOD_PATTERNS = [(months, any_word(words)) for months, words in _PERIODS]

# The columns that a mapping can name.
TAUGHT_COLUMNS = (
    *("line", "sku", "item", "narrative", "type", "quantity", "prior_quantity", "unit_price", "list_price"),
    *("discount_pct", "prorated_unit_price", "service_start", "coterm_end", "factor", "extended"),
)


def months_in(text: str) -> int | None:
    """The months that a price buys, where its words name one period. How it is billed is another matter."""
    text = re.sub(r"(?i)\b(?:billed|paid|invoiced|payable) \w+", "", text)
    named = [months for months, pattern in _PERIOD_PATTERNS if pattern.search(text)]
    return 12 if re.search(r"(?i)(?:12|twelve).month", text) else named[0] if len(named) == 1 else None


@dataclass(slots=True)
class Roles:
    columns: dict[str, Column] = field(default_factory=dict)
    others: list[Column] = field(default_factory=list)  # of figures that nothing is read from
    guessed: list[str] = field(default_factory=list)  # roles that the lines' arithmetic must bear out
    taught: set[str] = field(default_factory=set)
    rivals: list[tuple[Column, Column]] = field(default_factory=list)  # pairs of columns that claim one date equally
    for_later: list[Column] = field(default_factory=list)  # of prices that this order does not charge

    def get(self, role: str) -> Column | None:
        return self.columns.get(role)

    def title(self, role: str) -> str:
        return self.columns[role].title if role in self.columns else ""

    @property
    def amount_is_periodic(self) -> bool:
        title = self.title("extended")
        return "extended" not in self.taught and bool(months_in(title)) and not _PRORATED.search(title)


def roles_of(grid: Grid, taught: Mapping[str, str], printed: Collection[Decimal]) -> Roles:
    """`printed` holds the figures that stand outside the lines, among which is their total."""
    roles, free = Roles(), list(grid.columns)
    for role in TAUGHT_COLUMNS:
        if column := next((each for each in free if _is_named(each, taught.get(role, ""))), None):
            roles.columns[role] = column
            roles.taught.add(role)
            free.remove(column)
    values = {column: [value for entry in grid.entries if (value := entry.value(column))] for column in free}
    filled = {column: [text for entry in grid.entries if not is_blank(text := entry.text(column))] for column in free}
    dated = [
        each
        for each in free
        if sum(bool(spans_in(text)) for text in filled[each]) > 0 and _is_of_dates(each, filled[each])
    ]
    figured = [each for each in free if each not in dated and len(values[each]) > len(filled[each]) / 2]
    figured = [each for each in figured if not _is_of_codes(each, values[each])]
    _place_dates(roles, dated)
    _place_words(roles, [each for each in free if each not in dated + figured and filled[each]], filled)
    money = _place_counts(roles, figured, values)
    charged = [each for each in money if not _FOR_LATER.match(each.title)]
    roles.for_later = [each for each in money if each not in charged and len(charged) > 1]
    _place_money(roles, [each for each in money if each not in roles.for_later], values, printed)
    return roles


def _is_named(column: Column, name: str) -> bool:
    return bool(name) and squash(name) in (squash(column.title), squash(column.own_title))


def _is_of_dates(column: Column, texts: list[str]) -> bool:
    """As against a description that holds one."""
    rests = [len(text) - sum(span.stop - span.start for span in spans_in(text)) for text in texts if spans_in(text)]
    is_named = says.PERIOD.search(column.title) and not re.search(r"(?i)descr|product|item|&|/| and ", column.title)
    return bool(is_named) or (max(rests) < 16 and len(rests) >= len(texts) / 2)


def _is_of_codes(column: Column, values: list[Value]) -> bool:
    title = column.title
    is_goods = says.ITEM.search(title) and not says.QUANTITY.search(title) and not says.AMOUNT.search(title)
    is_named = (says.SKU.search(title) or is_goods) and not says.PRICE.search(title)
    return bool(is_named) and not any(value.is_money for value in values) and len(values[0].text) > 2


def _place_dates(roles: Roles, dated: list[Column]) -> None:
    def remoteness(column: Column) -> int:
        return 2 if _AGREEMENTS_DATE.search(column.title) else 0 if _OWN_DATE.search(column.title) else 1

    for column in dated:
        own = column.own_title
        if re.search(r"(?i)invoice|billing date|bill on|payment|due|renew|order date|ship", own):
            continue
        starts, ends = says.START.search(own), says.END.search(own)
        is_effective = re.fullmatch(r"(?i)effective(?: date| on)?", own) is not None
        role = (
            "period"
            if starts and ends
            else "service_start"
            if starts or is_effective
            else "coterm_end"
            if ends
            else "period"
        )
        if role == "period" and "period" in roles.columns:  # one heading over two columns
            roles.columns.setdefault("service_start", roles.columns.pop("period"))
            role = "coterm_end"
        if (first := roles.columns.setdefault(role, column)) is column:
            continue
        roles.guessed.append(role)
        if role not in roles.taught and remoteness(column) == remoteness(first):
            roles.rivals.append((first, column))
        elif role not in roles.taught:
            roles.columns[role] = min(first, column, key=remoteness)


def _place_words(roles: Roles, worded: list[Column], filled: Mapping[Column, list[str]]) -> None:
    rest = []
    for column in worded:
        title, are_codes = column.title, all(_CODE.fullmatch(text) or text.isdigit() for text in filled[column])
        if _NOT_A_PRODUCT.fullmatch(title):
            continue
        is_short = all(len(text.split()) == 1 and len(text.strip("().")) > 1 for text in filled[column])
        if (says.SKU.search(title) and is_short) or (are_codes and (not title or says.ITEM.search(title))):
            role = "sku"
        elif _UNIT.fullmatch(title):
            role = "unit"
        elif _TYPE.fullmatch(title):
            role = "type"
        else:
            rest.append(column)
            continue
        if role == "sku" and role in roles.columns and says.shared_field(title) == "sku":
            roles.columns[role] = column
        roles.columns.setdefault(role, column)

    def fitness(column: Column) -> int:
        title = column.title
        if all(len(text) < 5 for text in filled[column]) and not says.ITEM.search(title):  # such as (a), (b)
            return -1
        if says.shared_field(title) == "item":
            return 3
        if re.search(
            r"(?i)\b(?:type|billing|billed|frequency|family|category|model|term|period|site|location)\b", title
        ):
            return -1
        return 2 - bool(_NOTES.search(title)) if says.ITEM.search(title) or says.SKU.search(title) else 0

    if rest and fitness(best := max(rest, key=fitness)) >= 0:
        roles.columns.setdefault("item", best)
    if notes := [each for each in rest if _NOTES.search(each.title) and each is not roles.get("item")]:
        roles.columns.setdefault("narrative", notes[-1])


def _place_counts(roles: Roles, figured: list[Column], values: Mapping[Column, list[Value]]) -> list[Column]:
    """Places the columns that are not money, and gives those that are."""
    money, counts, unnamed = [], [], []
    for column in figured:
        title, own = column.title, column.own_title
        has_currency = any(value.figure.currency for value in values[column])
        is_percent = all(value.is_percent for value in values[column]) or "%" in own
        speaks_of_money = says.PRICE.search(title) or (says.AMOUNT.search(title) and not _counts(title))
        is_whole = not any(value.is_money and not re.search(r"[.,]00$", value.text) for value in values[column])
        if says.TAX.search(own) and not _BEFORE_TAX.search(own) and meaning_of(own) is not Meaning.CHARGE:
            roles.columns.setdefault("gross" if _WITH_TAX.search(own) else "tax rate" if is_percent else "tax", column)
        elif says.DISCOUNT.search(own) and not (
            _NET.search(own) and not is_percent or _LIST.search(own) and not is_percent
        ):
            role = "discount_pct" if is_percent else "discount"
            roles.columns.setdefault("further discount" if role in roles.columns else role, column)
        elif (
            not has_currency
            and (says.FACTOR.search(own) or is_percent and _PRORATED.search(own))
            and not speaks_of_money
        ):
            roles.columns.setdefault("duration" if says.DURATION.search(own) and not is_percent else "factor", column)
        elif has_currency or (speaks_of_money and not is_percent):
            money.append(column)
        elif says.DURATION.search(title) or all(says.DURATION.search(value.unit) for value in values[column]):
            if says.QUANTITY.search(re.sub(r"(?i)(?:number|no\.?) of", "", title)) and is_whole:
                counts.append(column)
            else:
                roles.columns.setdefault("duration", column)
        elif (says.POSITION.fullmatch(title) or not title) and not counts and not money and _ascend(values[column]):
            if roles.columns.setdefault("line", column) is not column:
                unnamed.append(column)
        elif says.QUANTITY.search(title) or (is_whole and (_PRIOR.search(own) or _CHANGE.search(own))):
            counts.append(column)
        else:
            (unnamed if is_whole and not is_percent else money if not is_percent else roles.others).append(column)
    if any(_PRIOR.search(each.own_title) for each in counts):  # then a "Total" of whole numbers is the new quantity
        totals = [each for each in money[:-1] if not any(value.is_money for value in values[each])]
        counts += [each for each in totals if _NEW_TOTAL.search(each.own_title)][:1]
    _place_quantities(roles, counts, unnamed)
    return [each for each in money if each not in counts]


def _counts(title: str) -> bool:
    return bool(re.search(r"(?i)\b(?:qty|quantity|seats|users|licen[cs]es|units|months|days)\b", title))


def _ascend(values: list[Value]) -> bool:
    numbers = [int(value.text) for value in values if value.text.isdigit()]
    return len(numbers) == len(values) and numbers == sorted(set(numbers))


def _place_quantities(roles: Roles, counts: list[Column], unnamed: list[Column]) -> None:
    has_total = any(re.search(r"(?i)\btotal\b", each.own_title) for each in counts)
    is_a_sum = has_total and len(counts) == 3 and any(_PRIOR.search(each.own_title) for each in counts)
    for column in list(counts):
        own = column.own_title
        if is_a_sum:  # of "Existing", "New" and "Total", the second is what is added
            own = re.sub(r"(?i)\bnew\b", "added", own)
        if len(counts) > 1 or unnamed:
            is_after = _NEW_TOTAL.search(own) and (not _CHANGE.search(own) or re.search(r"(?i)after|total", own))
            is_before = _PRIOR.search(own) and not is_after
            role = "new total" if is_after else "prior_quantity" if is_before else "quantity"
        else:
            role = "quantity"
            if _PRIOR.search(own) or re.search(r"(?i)\b(?:total|after|revised)\b", own):
                roles.guessed.append(role)
        if roles.columns.setdefault(role, column) is not column:
            if _CHANGE.search(own) and role not in roles.taught:
                column, roles.columns[role] = roles.columns[role], column
            else:
                roles.guessed.append(role)
            roles.others.append(column)
    is_implied = roles.get("new total") and roles.get("prior_quantity")
    if not roles.get("quantity") and not is_implied:
        spare = unnamed.pop(0) if unnamed else roles.columns.pop("new total", None) or roles.columns.pop("line", None)
        if spare:
            roles.columns["quantity"] = spare
            roles.guessed.append("quantity")
    elif roles.get("prior_quantity") and not is_implied and not _CHANGE.search(roles.title("quantity")):
        roles.guessed += ["quantity"] * ("quantity" not in roles.taught)  # it may be the new total
    roles.others += unnamed


def _place_money(
    roles: Roles, money: list[Column], values: Mapping[Column, list[Value]], printed: Collection[Decimal]
) -> None:
    def is_per_unit(column: Column) -> bool:
        own = column.own_title
        return bool(_PER_UNIT.search(column.title)) and not _WHOLE_LINE.search(re.sub(r"(?i)unit \w+", "", own))

    def fitness(column: Column) -> tuple[bool | float, ...]:
        title = column.title
        is_periodic = months_in(title) and not _PRORATED.search(title)
        is_totalled = is_sum_among(values[column], printed)
        return not is_per_unit(column), not is_periodic, not _LIST.search(title), is_totalled, column.left

    if not roles.get("extended") and money and not is_per_unit(best := max(money, key=fitness)):
        roles.columns["extended"] = best
        money.remove(best)
    displaced = None
    for column in money:
        title, own = column.title, column.own_title
        if _WHOLE_LINE.search(own) and not is_per_unit(column):
            role = "list amount" if _LIST.search(title) else "periodic amount" if months_in(title) else ""
        elif _PRORATED.search(title) and not _LIST.search(own):
            role = "prorated_unit_price"
        elif _LIST.search(own) and not re.search(r"(?i)\bnet\b", own):
            role = "list_price"
        elif _NET.search(own) and _has_plain_price(roles):
            role = "unit_price"
            roles.others.append(displaced := roles.columns.pop(role))
        else:
            role = "unit_price"
        if not role or roles.columns.setdefault(role, column) is not column:
            roles.others.append(column)
        elif not (is_per_unit(column) or says.PRICE.search(title)):
            roles.guessed.append(role)  # "Annual fees" may be for all the units
    if displaced and is_per_unit(displaced) and not any(map(roles.get, ("list_price", "discount", "discount_pct"))):
        roles.others.remove(displaced)  # "Unit price" before "Your price" is the list price
        roles.columns["list_price"] = displaced
        roles.guessed.append("unit_price")


def _has_plain_price(roles: Roles) -> bool:
    return "unit_price" in roles.columns and "unit_price" not in roles.taught and not is_net(roles.title("unit_price"))


def says_per_unit(text: str) -> bool:
    return bool(_PER_UNIT.search(text))


def is_net(title: str) -> bool:
    return bool(_NET.search(title))
