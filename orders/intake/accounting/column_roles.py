"""What a column that is not ours is for, by its header."""

import re
from enum import Enum, auto
from typing import NamedTuple

from orders.intake.accounting.agreements import heads_agreements
from orders.intake.accounting.contradictions import heads_a_length, heads_versions
from orders.intake.accounting.fees import fee_ticked, heads_a_fee
from orders.intake.accounting.labels import (
    SERVICE,
    Meaning,
    buyer_rank,
    dates_a_cancellation,
    may_name_a_start,
    may_name_an_end,
    may_name_the_customer,
    meaning_of,
    names_a_dropped_quantity,
    names_a_revised_quantity,
    names_a_start,
    names_an_end,
    names_an_expiry,
    names_something_free,
    words_of,
)
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.accounting.statuses import OFF, STATUS
from orders.intake.values.text import squash

_NOTES = re.compile(r"\b(?:notes?|comments?|remarks?|memo|description|narrative|details|instructions|bemerkung\w*)$")
_TYPED_NOTES = re.compile(r"(?!subscription ).* (?:notes?|comments?|remarks?)")
_ONE_TIME = re.compile(rf"\b(?:{SERVICE}|one (?:time|off)|non recurring|services|ps)\b.* (?:revenue|bookings)$")
_CURRENCY = re.compile(r"\b(?:currency|ccy|curr?|währung|devise)(?: iso)?(?: code| name| symbol)?$")
_ANOTHER_OBJECT = re.compile(r"(?:account|opportunity|owner|user|contact|product|price ?book|pricebook entry)\b")
_OF_THE_DEAL = re.compile(r"(?:quote )?(?:opportunity )+(?:stage(?: name)?|status|currency(?: iso code)?)")
_OF_THE_SUBSCRIPTION = re.compile(r"\b(?:mrr|tcv|elp)\b|^rate plan charge$")  # Zuora's other measures
_PRICE_BASIS = re.compile(
    r"(?:price|pricing|rate) (?:basis|per|unit|interval|frequency)|"
    r"(?:priced )?per|uom|(?:billing )?unit(?: of measure)?"
)
_PROGRESS = re.compile(r"\b(?:status|stage|reason|terms)$")
_CALLED_OFF = re.compile(OFF, re.IGNORECASE)
HEADS_A_DIRECTION = re.compile(
    r"credit (?:or )?debit|debit (?:or )?credit|dr cr|cr dr|sign|add (?:or )?(?:remove|drop|delete)|"
    r"(?:transaction|document|entry|line|amendment|request|mod) type|type of change|"
    r"(?:(?:line|order|amendment) )?(?:action|change|operation|movement|direction)(?: type)?"
)
_PATH = re.compile(r":|(?<=\w)\.(?=[A-Za-z]{2})")
# The steps from a list price down to a net one, as CPQ names them.
_WATERFALL = {
    "customer", "partner", "distributor", "special", "prorated", "package", "component", "markup", "uplift", "block",
    "previous", "target", "quantity",
}  # fmt: skip
_NAMES_A_THING = re.compile(r"\b(?:name|product|date|time)\b|^(?:opportunity|opp|deal|campaign)$")
_OF_DISCOUNTS = re.compile(r"disc|rebate|promo|tier|band|level|partner")


class Role(Enum):
    NAMED = auto()  # as harmless, by the desk
    NOTE = auto()
    CURRENCY = auto()
    START = auto()
    END = auto()
    EXPIRY = auto()  # of the offer, or of the line
    QUANTITY = auto()  # a later word on the line's
    DROPPED = auto()  # a count of units that are called off
    FREE = auto()  # a count of months or units
    CALLED_OFF = auto()  # a box such as Deleted
    WANTED = auto()  # a box such as Billable
    BUYER = auto()  # the company that is sold to
    PARTY = auto()  # a company that may be
    VERSION = auto()  # of the order, which all its lines must share
    AGREEMENT = auto()  # a second word on the order's
    LENGTH = auto()  # of the line's term
    PERIOD = auto()  # what the price is for
    PROGRESS = auto()  # a status, a reason or terms, whose words may add a charge or say that an add-on is live


NO_MONEY = (Meaning.REFERENCE, Role.PROGRESS, Role.PERIOD, Role.VERSION, Role.LENGTH, Role.AGREEMENT)
OF_THE_LINE = (
    Role.END,
    Role.EXPIRY,
    Role.QUANTITY,
    Role.DROPPED,
    Role.FREE,
    Role.CALLED_OFF,
    Role.WANTED,
    Role.BUYER,
    Role.PARTY,
)


class Column(NamedTuple):
    place: int
    title: str
    role: Meaning | Role
    currency: str  # the one that its header names
    has_remarks: bool  # its figures are harmless, but someone may have typed a note in it
    may_object: bool  # a word in it may call a line off, or ask for a fee
    may_discount: bool  # a bare "15% discount" in it is not what the column is for, nor inside a net price
    is_of_signs: bool
    may_hide_a_fee: bool  # under #N/A, which a billing system writes for a blank and a spreadsheet for a failed look-up


def column_at(place: int, title: str, named: set[str], prices_are_net: bool) -> Column:
    currencies = currencies_in(title, is_heading=True)
    role = Role.NAMED if title and squash(title) in named else _role(title, prices_are_net)
    said = " ".join(words_of(title))
    has_remarks = role in (Role.NAMED, Meaning.REFERENCE, Meaning.INFORMATION, Role.PROGRESS, Role.AGREEMENT)
    has_remarks = has_remarks and not _NAMES_A_THING.search(said)
    may_object = (
        bool(STATUS.search(said) or HEADS_A_DIRECTION.fullmatch(said))
        or heads_a_fee(title)
        or dates_a_cancellation(title)
    )
    may_object = may_object or heads_signs(title)
    may_discount = not (prices_are_net or _OF_DISCOUNTS.search(said))
    currency = currencies[0] if currencies else ""
    may_hide_a_fee = role is Meaning.CHARGE and not prices_are_net
    return Column(
        place, title, role, currency, has_remarks, may_object, may_discount, heads_signs(title), may_hide_a_fee
    )


def _role(title: str, prices_are_net: bool) -> Meaning | Role:
    *objects, field = _PATH.split(title.rstrip(":"))
    words, owner = words_of(field), " ".join(words_of(objects[-1])) if objects else ""
    said, meaning = " ".join(words), meaning_of(field)
    if may_name_the_customer(title) and not prices_are_net or may_name_the_customer(field) and not owner:
        return Role.PARTY
    if _PRICE_BASIS.fullmatch(said) and not owner:
        return Role.PERIOD
    if heads_versions(field) and owner in ("", "quote", "order"):
        return Role.VERSION
    if heads_agreements(field) and owner in ("", "quote", "order", "contract", "master contract"):
        return Role.AGREEMENT
    if heads_a_length(field) and not owner and not prices_are_net:  # a billing system's is the subscription's
        return Role.LENGTH
    if owner == "rate plan charge" and meaning is Meaning.DISCOUNT:
        return meaning
    if _ANOTHER_OBJECT.fullmatch(owner.removesuffix(" rate plan charge")) or _OF_THE_SUBSCRIPTION.search(owner):
        return Meaning.INFORMATION
    if meaning is Meaning.INFORMATION and (words[-1] in ("fee", "fees", "charge", "charges") or _ONE_TIME.search(said)):
        return Meaning.CHARGE
    if meaning is Meaning.INFORMATION or {"corporate", "reporting", "home", "functional"} & set(words):
        return Meaning.INFORMATION
    if not title or _NOTES.search(said):
        return Meaning.REFERENCE if _ANOTHER_OBJECT.match(said) or owner == "subscription" else Role.NOTE
    if _CURRENCY.search(said):
        return Meaning.INFORMATION if _ANOTHER_OBJECT.match(said) else Role.CURRENCY
    if said in ("invoice in", "invoiced in", "bill in", "billed in"):  # euros, or advance
        return Meaning.UNKNOWN
    if names_a_start(field) and (meaning is not Meaning.CHARGE or said in ("activation", "start of service")):
        return Meaning.REFERENCE if owner == "subscription" else Role.START  # a subscription's is the first sale's
    if names_an_end(field) and owner != "subscription":
        return Role.END
    is_a_start = may_name_a_start(field) or said in ("effective", "effective date", "effective on", "date effective")
    if not owner and not prices_are_net and is_a_start and meaning is not Meaning.CHARGE:
        return Role.START  # a billing system's dates are the quote's
    if not owner and may_name_an_end(field) and (not prices_are_net or words[0] in ("contract", "order")):
        return Role.END
    if not owner and not prices_are_net and names_an_expiry(field):
        return Role.EXPIRY
    if not owner and buyer_rank(field) > prices_are_net:  # and its Sold To is a contact
        return Role.BUYER
    if _CALLED_OFF.fullmatch(said.removeprefix("is").strip()) and said != "removed":  # which counts units
        return Role.CALLED_OFF
    if said.removeprefix("is ") in ("billable", "chargeable", "include", "active"):
        return Role.WANTED
    if names_a_dropped_quantity(field):
        return Role.DROPPED
    if names_a_revised_quantity(field):
        return Role.QUANTITY
    if names_something_free(field):
        return Role.FREE
    if prices_are_net and meaning is not Meaning.REFERENCE and _WATERFALL & set(words) and "fee" not in words:
        return Meaning.INFORMATION
    if meaning in (Meaning.TOTAL, Meaning.UNKNOWN) and (said == "cost" and prices_are_net or words[:1] == ("account",)):
        return Meaning.INFORMATION
    if meaning is Meaning.REFERENCE and _PROGRESS.search(said):
        return Role.PROGRESS
    if meaning is Meaning.TOTAL and owner.endswith("group"):
        return Meaning.SUBTOTAL
    if meaning is Meaning.SUBTOTAL and not re.search(r"sub|group|segment|section|running", said):
        return Meaning.CHARGE if meaning_of(said.replace("total", "")) is Meaning.CHARGE else Meaning.TOTAL
    return meaning


def heads_signs(title: str) -> bool:
    """Only here is a dash a minus, and not a blank."""
    return title.lower() in ("sign", "+/-", "+ / -", "±")


def is_of_the_deal(column: Column) -> bool:
    """An opportunity's amount is not the order's, but its stage and currency are."""
    return column.role is Meaning.INFORMATION and bool(_OF_THE_DEAL.fullmatch(" ".join(words_of(column.title))))


def is_a_reference(column: Column) -> bool:
    """Such as Project or PO number. Another object's description may tell of an earlier sale."""
    said = " ".join(words_of(column.title))
    is_a_name = column.role is Meaning.REFERENCE or said == "opportunity opportunity name"
    is_anothers_note = column.role in (Meaning.REFERENCE, Meaning.INFORMATION) and _TYPED_NOTES.fullmatch(said)
    is_told = is_anothers_note or column.role is Role.NAMED  # which charges nothing, but may still tell of a start
    return bool(is_a_name and not _NOTES.search(said) or is_told) or is_a_note_on_the_deal(column)


def is_a_note_on_the_deal(column: Column) -> bool:
    said = " ".join(words_of(column.title))
    return column.role is not Role.NAMED and said.startswith("opportunity ") and bool(_NOTES.search(said))


def is_watched(column: Column) -> bool:
    if column.role is Meaning.INFORMATION:
        return fee_ticked(column.title, "No") is not None  # as under "Setup fee waived"
    return column.role is not Role.NAMED
