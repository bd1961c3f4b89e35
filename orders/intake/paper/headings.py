"""The headings of a table of lines: finding them, wrapped or merged, and what their words say of a column."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from orders.intake.aliases import names_of
from orders.intake.documents.pages import Phrase
from orders.intake.paper.sheets import Row
from orders.intake.paper.tokens import any_word, spans_in, value_of
from orders.intake.values.text import squash, unwrap

SKU = any_word(
    r"skus?|codes?|part|mpn|p/n|art|artikel(?:nr|nummer)|material|ref|reference|réf\w*|id|"
    r"(?:item|article|product|catalog(?:ue)?|cat|stock|artikel)\W*(?:no|nr|number|#)"
)
ITEM = any_word(
    r"products?|items?|descriptions?|services?|name|plans?|modules?|editions?|offerings?|packages?|solutions?|"
    r"components?|particulars|details?|software|subscriptions?|licen[cs]es?|add-?ons?|what|article|artikel|charge|"
    r"bezeichnung|beschreibung|leistung|désignation|produit|omschrijving|descripción|producto|features?"
)
QUANTITY = any_word(
    r"qty|qté|quantity|quantities|quantité|quant|seats?|users?|licen[cs]es|units|how many|count|number|volume|"
    r"no\.? of|menge|anzahl|aantal|cantidad|added|adding|add|additional|change|hours"
)
PRICE = any_word(r"prices?|rates?|unit cost|each|list|msrp|rrp|per|\w*preis|prix|\w*prijs|tarief|precio|p\.?u")
AMOUNT = any_word(
    r"amounts?|amt|totals?|sub-?total|extended|extension|ext|value|fees?|charges?|charged|cost|net|nett|due|payable|"
    r"pay|sum|investment|\w*betrag|summe|gesamt\w*|montant|bedrag|totaal|importe"
)
START = any_word(r"start\w*|begin\w*|from|commenc\w+|activation|go.?live|von|ab|début|du|ingang\w*|vanaf|desde")
END = any_word(r"end|ends|ending|to|through|thru|until|till|expir\w+|co-?term\w*|bis|ende|fin|au|eind\w*|tot|hasta")
PERIOD = any_word(r"period|term|dates?|duration|coverage|effective|validity|laufzeit|zeitraum|période|periode|looptijd")
DURATION = any_word(r"months?|mos|mths|days?|years|term|duration|length|periods?|monate|mois|maanden")
DISCOUNT = any_word(r"disc\w*|dsc|off|savings?|rebate|reduction|rabatt|remise|korting|descuento")
TAX = any_word(r"vat|tax|taxes|gst|hst|mwst|ust|tva|btw|iva")
FACTOR = any_word(r"factor|multiplier|fraction|proration|prorate|pro.?rata")
POSITION = re.compile(r"(?i)\W*(?:#|no|nr|n°|pos|position|line|ln|item|row|s\W*no|(?:line|item)\W*(?:no|#))\W*")
_OTHER = any_word(r"type|unit|uom|billing|frequency|notes?|comments?|annual|monthly|yearly|year|p\.a|current|new|%|#")
_ANY = (SKU, ITEM, QUANTITY, PRICE, AMOUNT, START, END, PERIOD, DURATION, DISCOUNT, TAX, FACTOR, _OTHER)
_UNIT = re.compile(r"[(\[]?(?:in )?(?:[A-Z]{3}|[$€£¥%])[)\]]?")
_HOLDS_A_NUMBER = re.compile(r"\d{4}")
_MOST_ROWS, _MOST_WORDS = 5, 8
_STACKED = 1.7  # the widest gap between rows of headings, in type sizes

# Headings that say exactly what one of our own tables would.
_SHARED = ("sku", "item", "quantity", "prior_quantity", "prorated_unit_price", "service_start", "coterm_end", "factor")
_FIELD_BY_NAME = {name: each for each in _SHARED for name in names_of(each)}


def shared_field(heading: str) -> str:
    return _FIELD_BY_NAME.get(squash(heading), "")


@dataclass(eq=False, slots=True)
class Heading:
    left: float
    right: float
    phrases: list[Phrase] = field(default_factory=list)
    above: list[Phrase] = field(default_factory=list)  # headings that it shares with its neighbours

    @property
    def own(self) -> str:
        return unwrap(phrase.text for phrase in self.phrases)

    @property
    def text(self) -> str:
        return unwrap([*(phrase.text for phrase in self.above), self.own])


@lru_cache(maxsize=2048)
def _sounds_like_a_heading(text: str) -> bool:
    is_short = len(text.split()) <= _MOST_WORDS and not text.endswith(":")
    return is_short and bool(_UNIT.fullmatch(text) or POSITION.fullmatch(text) or any(p.search(text) for p in _ANY))


def headings_at(
    rows: Sequence[Row], at: int, floor: int, taught: Collection[str]
) -> tuple[range, list[Heading]] | None:
    """The headings that the row is part of, and their rows, none of which is before `floor`."""

    def known(row: Row) -> int:
        """How many of its phrases are like headings; 0 if it holds a value."""
        texts = [phrase.text for phrase in row.phrases]
        if any(value_of(text) or spans_in(text) or _HOLDS_A_NUMBER.search(text) for text in texts):
            return 0
        return sum(_sounds_like_a_heading(text) or any(squash(text) in name for name in taught) for text in texts)

    def belongs(row: Row, gap: float) -> bool:
        seed, first = rows[at].phrases, row.phrases[0]
        is_wrapped = gap < row.wrap_gap and (known(row) > 0 or all(_is_a_plain_word(each.text) for each in row.phrases))
        if len(row.phrases) > 1:
            is_alike = row.number > rows[at].number or all(each.style == seed[0].style for each in row.phrases)
            return is_wrapped or (gap < _STACKED and known(row) >= len(row.phrases) / (1.9 if is_alike else 1))
        # Alone on its row, it may be a caption above, or a group's or an item's name below.
        if row.number > rows[at].number:
            return is_wrapped and sum(first.overlap(each.left, each.right) > 0 for each in seed) < 2
        return is_wrapped or (gap < _STACKED and known(row) > 0 and first.left > seed[0].right)

    if len(rows[at].phrases) < 2 or known(rows[at]) < max(2, len(rows[at].phrases) / 2):
        return None
    first = last = at
    while (
        last - first < _MOST_ROWS
        and last + 1 < len(rows)
        and belongs(rows[last + 1], rows[last + 1].gap_below(rows[last]))
    ):
        last += 1
    while (
        last - first < _MOST_ROWS and first > floor and belongs(rows[first - 1], rows[first].gap_below(rows[first - 1]))
    ):
        first -= 1
    headings = _stacked([phrase for row in rows[first : last + 1] for phrase in row.phrases])
    texts = [heading.text for heading in headings]
    is_taught = sum(squash(text) in taught for text in texts) > 2
    has_money = any(AMOUNT.search(text) or PRICE.search(text) for text in texts)
    has_goods = any(ITEM.search(text) or SKU.search(text) or QUANTITY.search(text) for text in texts)
    return (range(first, last + 1), headings) if len(texts) > 2 and (is_taught or has_money and has_goods) else None


def _is_a_plain_word(text: str) -> bool:
    return len(text.split()) < 4 and not re.search(r"\d", text)


def _stacked(phrases: list[Phrase]) -> list[Heading]:
    """From the bottom up: a phrase over one heading is more of it, and a phrase over several is shared by them."""
    headings: list[Heading] = []
    for phrase in sorted(phrases, key=lambda each: -each.middle):
        under = [each for each in headings if phrase.overlap(each.left, each.right) > 0]
        if len(under) == 1 and not under[0].above:
            (heading,) = under
            heading.phrases.insert(0, phrase)
            heading.left, heading.right = min(heading.left, phrase.left), max(heading.right, phrase.right)
        elif under:
            for heading in under:
                heading.above.insert(0, phrase)
        else:
            headings.append(Heading(phrase.left, phrase.right, [phrase]))
    return sorted(headings, key=lambda each: each.left)
