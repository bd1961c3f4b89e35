"""Finding a table's header row, recognising whose export it is, and placing our columns in it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from orders.intake.aliases import names_of
from orders.intake.errors import Unreadable, quoted
from orders.intake.options import IntakeOptions
from orders.intake.table.layouts import CANONICAL, CPQ, END_FIELDS, LINES, ZUORA, Layout
from orders.intake.table.mapping import parse_mapping
from orders.intake.table.rows import TableRow
from orders.intake.values.figures import parse_currency
from orders.intake.values.text import squash, tidy

HEADER_SEARCH_ROWS = 100

_API_AFFIX = re.compile(r"SBQQ__|__[cr]\b", re.IGNORECASE)
_UNIT = re.compile(r"(.+?) ?[(\[](.*)[)\]]$")
_HARMLESS_UNIT = re.compile(r"%|pct|months|optional|required|[dmy]{1,4}([-/.][dmy]{1,4}){2}", re.IGNORECASE)
_OWN_OBJECTS = ("", "quoteline", "orderproduct", "orderitem", "subscription", "delta")
_CPQ_SIGNS = {
    *("effectivequantity", "proratemultiplier", "unproratednetprice", "fulltermnetunitprice", "upgradedsubscription"),
    *("netunitprice", "defaultsubscriptionterm", "contractaction", "revisedorderproduct"),
}
# In a CPQ export these ordinary names mean something else, so only our exact spelling is taken.
_CPQ_TRAPS = {
    "quantity": "Quantity on an amendment is the new total, so export Effective Quantity",
    "unit_price": "List Unit Price is not what is charged, so export Net Unit Price",
    "list_price": "",
    "discount_pct": "",
}
_STAND_INS = {"unit_price": "prorated_unit_price"}
_NOT_THE_SAME_AS = {"sales_notes": ("narrative",), "new_total": ("quantity",)}
_PLAUSIBLE = 0.8  # how alike two names must be for one to be suggested for the other


class _Name(NamedTuple):
    whole: str
    object: str
    field: str
    currency: str

    def answers_to(self, alias: str) -> bool:
        object, _, field = alias.rpartition(".")
        if not object:
            return field == self.whole or (field == self.field and self.object in _OWN_OBJECTS)
        return field == self.field and object in ("*", self.object) or self.whole == object + field


@lru_cache(maxsize=2048)
def _name(header: str) -> _Name:
    text, currency = _API_AFFIX.sub("", unicodedata.normalize("NFKC", header[:200])).rstrip(":*. "), ""
    if found := _UNIT.match(text):
        currency = parse_currency(found[2]) or ""
        if currency or _HARMLESS_UNIT.fullmatch(found[2]):
            text = found[1]
    *objects, last = map(squash, re.split(r"[:.]", text))
    object = objects[-1] if objects else ""
    return _Name(squash(text), "delta" if object.startswith("orderdelta") else object, last, currency)


@dataclass(slots=True)
class Header:
    row: TableRow
    layout: Layout
    profile: str
    places: dict[str, int] = field(default_factory=dict)  # each field's column
    constants: dict[str, str] = field(default_factory=dict)
    exclusive_ends: tuple[str, ...] = ()
    problem: str = ""  # why it cannot be used
    rows_above: list[TableRow] = field(default_factory=list)

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.problem, len(self.places)

    def title(self, field: str) -> str:
        """The header of a field's column, as typed; blank if it has none."""
        return self.row.cells[self.places[field]] if field in self.places else ""

    def unread(self) -> list[str]:
        return [tidy(cell) for n, cell in enumerate(self.row.cells) if cell.strip() and n not in self.places.values()]


def best_header(rows: Iterable[TableRow], layouts: Sequence[Layout], options: IntakeOptions) -> Header | None:
    """The first row that has every required column, else the one that comes nearest."""
    best = None
    above: list[TableRow] = []
    for row in islice(rows, HEADER_SEARCH_ROWS):
        first, *others = sorted((match_header(row, each, options) for each in _possible(layouts, row)), key=_best_first)
        if not first.problem and (rivals := [other.layout.name for other in others if other.rank == first.rank]):
            first.problem = f"the table could be {' or '.join([first.layout.name, *rivals])}; say which with --kind"
        if best is None or first.rank > best.rank:
            best = first
            best.rows_above = list(above)
        if not first.problem:
            break
        above.append(row)
    return best


def _possible(layouts: Sequence[Layout], row: TableRow) -> Sequence[Layout]:
    if len(layouts) == 1:
        return layouts
    fields = {_name(tidy(cell)).field for cell in row.cells}
    return [each for each in layouts if not any(fields.intersection(names_of(field)) for field in each.never)]


def _best_first(header: Header) -> tuple[bool, int]:
    return bool(header.problem), -len(header.places)


def usable(header: Header | None) -> Header:
    if header is None:
        raise Unreadable("the file is empty")
    if header.problem:
        raise Unreadable(_explained(header), header.row.number)
    return header


def match_header(row: TableRow, layout: Layout, options: IntakeOptions) -> Header:
    texts = [tidy(cell) for cell in row.cells]
    names = list(map(_name, texts))
    profile = options.profile or _recognise(texts, names, layout)
    header = Header(row, layout, profile if profile in layout.headers else CANONICAL)
    mapping = parse_mapping(options.mapping)
    header.constants = {field: value for field, value in mapping.values.items() if field in layout.fields}
    header.constants |= {name: str(value) for name in layout.settings if (value := getattr(options, name))}
    named = set(map(squash, options.harmless)) if layout is LINES else set()
    harmless = {n for n, text in enumerate(texts) if squash(text) in named}
    helpers = [field for field in layout.helpers if field in layout.headers[header.profile]]
    for wanted in sorted((*layout.fields, *helpers), key=lambda each: each not in mapping.headers):
        if wanted in mapping.headers:
            theirs = mapping.headers[wanted]
            places = [n for n, text in enumerate(texts) if text == theirs]
            places = places or [n for n, text in enumerate(texts) if squash(text) == squash(theirs)]
            if not places:
                header.problem = f"--mapping gives {quoted(theirs)} for {wanted}, but there is no such column"
        else:
            taken = {header.places.get(each) for each in (*mapping.headers, *_NOT_THE_SAME_AS.get(wanted, ()))}
            places = _places(header, wanted, texts, names, taken if wanted in layout.required else taken | harmless)
        if len(places) > 1:
            both = " and ".join(f"{quoted(texts[n])} (column {n + 1})" for n in places[:2])
            header.problem = f"{both} could each be {wanted}; rename one, or choose with --mapping"
        if places:
            header.places[wanted] = places[0]
    if currency := next(filter(None, (names[n].currency for n in header.places.values())), ""):
        header.constants.setdefault("currency", currency)
    if header.profile == CPQ:
        header.constants = {
            name: value for name, value in layout.cpq_defaults if name not in header.places
        } | header.constants
    ends = [end for end in END_FIELDS if end in header.places]
    if options.end_dates == "exclusive":
        header.exclusive_ends = tuple(ends)
    elif header.profile == ZUORA and not options.end_dates:
        ends = [end for end in ends if "orderdeltatcv" not in names[header.places[end]].whole]  # documented inclusive
        header.exclusive_ends = tuple(end for end in ends if options.profile or texts[header.places[end]] != end)
    if missing := _missing(header):
        header.problem = header.problem or f"there is no column for {', '.join(missing)}"
    return header


def _recognise(texts: list[str], names: list[_Name], layout: Layout) -> str:
    fields, objects = {name.field for name in names}, {name.object for name in names}
    if all(field in texts or _STAND_INS.get(field) in texts for field in layout.required):
        return CANONICAL
    if objects & {"rateplancharge", "rateplanchargetier", "delta", "orderaction"} or "serviceactivationdate" in fields:
        return ZUORA
    if any("sbqq__" in text.lower() for text in texts) or fields & _CPQ_SIGNS or objects & {"quote", "quoteline"}:
        return CPQ
    if any(sign in (name.whole, name.field) for sign in layout.cpq_signs for name in names):
        return CPQ
    if any(name[1:3] == ("subscription", "name") for name in names) or fields >= {"ordernumber", "netamount"}:
        return ZUORA
    return CPQ if layout is not LINES and fields >= {"contract#", "quantity"} else CANONICAL


def _places(header: Header, wanted: str, texts: list[str], names: list[_Name], taken: set[int | None]) -> list[int]:
    """The columns that answer to the best name that any column answers to."""
    theirs = header.layout.headers[header.profile].get(wanted, "").split()
    common = header.layout.headers[CANONICAL].get(wanted, "").split()
    aliases = theirs if wanted in header.layout.helpers else [squash(wanted), *theirs, *common]
    if header.profile == CPQ and wanted in _CPQ_TRAPS:
        aliases = theirs
        if wanted == "quantity" and _is_order_products(names):
            aliases = [*theirs, "quantity"]
        elif not _CPQ_TRAPS[wanted] and any(name.whole == "protectedprice" for name in names):
            aliases = [squash(wanted), *common]
    elif header.profile == CPQ and header.layout is LINES and wanted in ("narrative", "group"):
        aliases = [wanted, *theirs] if wanted == "narrative" or wanted in texts else theirs  # Notes are the quote's
    elif header.profile == CPQ and wanted == "prorated_unit_price" and _is_order_products(names):
        aliases = [*aliases, "unitprice"] if "unit_price" not in texts else aliases
    elif header.profile == ZUORA and wanted == "quantity":
        aliases = theirs
    if header.profile == ZUORA:  # a monthly figure, under the same field names as the amount
        taken = taken | {n for n, name in enumerate(names) if "deltamrr" in name.whole and "amount" in name.field}
    if "_" in wanted and wanted in texts:
        aliases = [squash(wanted)]
    for alias in aliases:
        if places := [n for n, name in enumerate(names) if n not in taken and name.answers_to(alias)]:
            exact = [n for n in places if texts[n] == wanted or not names[n].object and header.profile != CANONICAL]
            return exact if len(exact) == 1 and (header.profile != CANONICAL) else places
    return []


def _is_order_products(names: list[_Name]) -> bool:
    """An order product's quantity is the change, where a quote line's is the new total."""
    return any(name.field == "ordernumber" or name.object in ("order", "orderproduct", "orderitem") for name in names)


def _missing(header: Header) -> list[str]:
    given = header.places.keys() | header.constants.keys()
    given |= {field for field, other in _STAND_INS.items() if other in given}
    if given >= {"new_total", "prior_quantity"}:
        given.add("quantity")
    paired = ("term_start", "term_end") if given & {"term_start", "term_end"} else ()
    one_of = header.layout.needs_one_of[:1] if given.isdisjoint(header.layout.needs_one_of) else ()
    return [field for field in dict.fromkeys((*header.layout.required, *paired, *one_of)) if field not in given]


def _explained(header: Header) -> str:
    found = [tidy(cell) for cell in header.row.cells if cell.strip()]
    listing = ", ".join(quoted(text, 40) for text in found[:40]) + (", ..." if len(found) > 40 else "")
    if len(header.places) < 2:
        needed = ", ".join(header.layout.required)
        return f"no header row was found with the columns {needed} (see --mapping, --separator). Found: {listing}"
    spare = {squash(text): text for text in header.unread()}
    hints = []
    for missing in _missing(header):
        aliases = [squash(missing), *header.layout.headers[header.profile].get(missing, "").split()]
        near = (match for alias in aliases for match in get_close_matches(squash(alias), spare, 1, _PLAUSIBLE))
        if header.profile == CPQ and _CPQ_TRAPS.get(missing):
            hints.append(f"{_CPQ_TRAPS[missing]}.")
        elif nearest := next(near, None):
            hints.append(f"The nearest to {missing} is {quoted(spare[nearest])}.")
    advice = ["Name your own columns with --mapping."] if _missing(header) else []
    return " ".join([f"{header.problem}.", *hints, f"Found: {listing}.", *advice])
