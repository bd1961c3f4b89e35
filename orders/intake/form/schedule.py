"""The price schedule panel: a discount in prose, then a row for each SKU."""

import re
from dataclasses import dataclass, field

from orders.intake.errors import Unreadable, quoted
from orders.intake.form.columns import AMOUNT, WIDE_GAP
from orders.intake.form.panels import Row
from orders.intake.values.text import squash, tidy, unwrap

_PRICE = rf"{AMOUNT}|[-–—]+|(?i:n/?a|none)"
_IS_PRICE = re.compile(_PRICE)
_WRAPPED_END = re.compile(rf"{AMOUNT}(?:\s{{2,}}{AMOUNT})?|(?:(?:Protected|List|unit|price)\s*)+")
_USUAL_ROW = re.compile(r"([!-~]+)  +([!-~]+(?: [!-~]+)*+)  +(\$[\d,]+\.\d\d)  +(\$[\d,]+\.\d\d)")
_NARROW_ROW = re.compile(rf"(\S+)(?: (.{{0,400}}?))?? ({_PRICE}) ({_PRICE})")
_ENDS_IN_MONEY = re.compile(r"(?:\d[.,]\d\d|[$€£¥]\s?\d[\d.,]*)\W*(?:[A-Z]{3})?$")
_PERCENTAGE = re.compile(r"(?<![\w.,])[-−]?[\d.,]*\d ?(?:%|pct|per ?cent)", re.IGNORECASE)
_PRICE_BOOK = re.compile(r"price book:? ([^,;)]+)", re.IGNORECASE)
_PLAIN_HEADING = re.compile("(?:sku|item|product|name|protected|list|unit|price)+")
_COLUMN = re.compile(r"protected(?: unit)?(?: price)?|list(?: unit)?(?: price)?", re.IGNORECASE)


@dataclass(slots=True)
class SchedulePanel:
    prices: list[tuple[int, dict[str, str]]] = field(default_factory=list)  # each with its row
    discount: Row | None = None
    price_book: str = ""
    _spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # where each price column's heading stands
    others: list[Row] = field(default_factory=list)  # rows that give neither a price nor the discount

    def read(self, heading: Row, rows: list[Row]) -> None:
        prose, last = [heading], None
        for row in _rejoined(rows):
            text = row.text.strip(" \t|").replace("|", "\t")
            if text[:3].lower() == "sku" and (names := _price_columns(text)):
                places = [found.span() for found in _COLUMN.finditer(row.text)]
                self._spans = dict(zip(names, places if len(places) == len(names) else [(0, 0)] * 2, strict=False))
                if not _PLAIN_HEADING.fullmatch(squash(text)):
                    self.others.append(row)
            elif cells := self._price_cells(row, text):
                self.prices.append((row.number, cells))
                last = row
            elif _PERCENTAGE.search(text) or not (self._spans or last or _ENDS_IN_MONEY.search(text)):
                prose.append(row)
            elif _ENDS_IN_MONEY.search(text) or (len(WIDE_GAP.findall(text)) > 1 and last != heading):
                raise Unreadable(f"{quoted(tidy(text))} cannot be read as a SKU, item and prices", row.number)
            elif last and row.indent > last.indent + 3:
                self.prices[-1][1]["item"] = tidy(unwrap([self.prices[-1][1]["item"], text]))
            else:
                prose.append(row)
        self._read_prose(prose)
        stated = self.discount.text if self.discount else ""
        self.others += (row for row in prose[1:] if not (stated and _gives(row, stated)))

    def _price_cells(self, row: Row, text: str) -> dict[str, str] | None:
        names = list(self._spans) or ["protected_price", "list_price"]
        if len(names) == 2 and (usual := _USUAL_ROW.fullmatch(text)):
            return {"sku": usual[1], "item": usual[2], names[0]: usual[3], names[1]: usual[4]}
        tabbed = text.split("\t")
        if len(tabbed) == len(names) + 1 and _IS_PRICE.fullmatch(tabbed[-1]) and not _IS_PRICE.fullmatch(tabbed[-2]):
            tabbed.append("")  # a blank last cell
        pieces = tabbed if len(tabbed) == len(names) + 2 and tabbed[1] else WIDE_GAP.split(text)
        words, prices = pieces[: -len(names)], [tidy(piece) for piece in pieces[-len(names) :]]
        if not words or not all(not price or _IS_PRICE.fullmatch(price) for price in prices):
            if len(names) == 1 or not _IS_PRICE.search(text[-12:]) or _PERCENTAGE.search(text[-12:]):
                return None
            narrow = _NARROW_ROW.fullmatch(tidy(text))
            # An item may end in a number, so a price that only a space parts from it must look like money.
            if narrow and (_ENDS_IN_MONEY.search(narrow[3]) or not narrow[3][-1].isdigit()):
                words, prices = [narrow[1], narrow[2] or ""], [narrow[3], narrow[4]]
            elif len(pieces) > 1 and _IS_PRICE.fullmatch(pieces[-1]) and len(pieces) <= 3:
                words, prices, names = pieces[:-1], pieces[-1:], [self._column_of(row, pieces[-1])]
            else:
                return None
        if len(words) == 1:
            words = words[0].split(" ", 1)
        return {"sku": tidy(words[0]), "item": tidy(" ".join(words[1:])), **dict(zip(names, prices, strict=True))}

    def _column_of(self, row: Row, price: str) -> str:
        """The heading that a row's only price stands under."""
        end = len(row.text)
        under = [name for name, span in self._spans.items() if span[0] < end and end - len(price) < span[1]]
        if len(under) != 1 or "\t" in row.text:
            raise Unreadable("the schedule row has one price, which could be the protected or the list one", row.number)
        return under[0]

    def _read_prose(self, rows: list[Row]) -> None:
        prose = tidy(unwrap(row.text for row in rows))
        if book := _PRICE_BOOK.search(rows[0].text if ")" in rows[0].text else prose):
            self.price_book = tidy(book[1])
        row = next((row for row in rows if "discount" in row.text.lower()), None)
        if row is None:
            return
        said = prose[prose.lower().find("discount") :]
        percentages = set(_PERCENTAGE.findall(said) or _PERCENTAGE.findall(prose))
        stated = said.rpartition(":")[2].strip(" .").lower()
        if len(percentages) == 1:
            self.discount = Row(row.number, percentages.pop())
        elif percentages:
            raise Unreadable(f"the schedule gives several discounts: {', '.join(sorted(percentages)[:5])}", row.number)
        elif stated in ("none", "nil", "no discount") or "no discount" in prose.lower():
            self.discount = Row(row.number, "0")
        elif ":" in said:
            self.discount = Row(row.number, stated)


def _gives(row: Row, discount: str) -> bool:
    return bool(re.search(rf"(?<![\d.,$]){re.escape(discount)}(?![\d.,]*\d)", row.text, re.IGNORECASE))


def _rejoined(rows: list[Row]) -> list[Row]:
    """On a narrow page the last prices, or their headings, wrap onto a row of their own."""
    joined: list[Row] = []
    for row in rows:
        if joined and len(row.text.strip()) < 40 and _WRAPPED_END.fullmatch(row.text.strip()):
            gap = " " if row.text.lstrip()[0].islower() else "  "
            joined[-1] = Row(joined[-1].number, joined[-1].text + gap + row.text.lstrip())
        else:
            joined.append(row)
    return joined


def _price_columns(heading: str) -> list[str]:
    return [f"{name}_price" for name in dict.fromkeys(re.findall("protected|list", squash(heading)))]
