"""What a vendor's form leaves to the records: its agreement, its SKUs and the order of its dates.

Each is filled in only where the records allow one answer.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from orders.intake.drafts import Draft, IntakeItem, Rejection, Unmatched
from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_NAME
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Line, Order
from rulebook.engine.identifiers import LEGAL_FORM, may_be_one_customer, number_key
from rulebook.lookup import price_books_for
from rulebook.models import Price, PriceSchedule, Subscription, Term
from rulebook.shared_records import shared_records

T = TypeVar("T")

_SUBSCRIPTION = ("agreement", "customer", "currency", "price_book")
_NUMBER = re.compile(r"(?=[\w/.-]*\d)[A-Za-z0-9](?:[\w/.-]*[A-Za-z0-9])?")
_MOST_WORDS_AFTER = 4
_LOOK_ALIKES = str.maketrans("oil|sb", "011158")


class _Agreement(NamedTuple):
    number: str
    customer: str
    currency: str
    price_book: str | None = ""


def matched(items: Iterable[IntakeItem]) -> Iterator[IntakeItem]:
    records = _Records()
    for item in items:
        if not isinstance(item, Draft) or not item.unmatched:
            yield item
            continue
        try:
            order = records.match(item.order, item.unmatched)
        except Unreadable as error:
            yield Rejection(item.source_name, error.cause, order=item.order.number)
        else:
            yield replace(item, order=order, unmatched=None)


class _Records:
    """Read only if a vendor's form arrives."""

    @cached_property
    def agreements(self) -> dict[str, _Agreement]:
        rows = Subscription.in_force().order_by("-id").values_list(*_SUBSCRIPTION)
        return {number_key(row[0]): _Agreement(*row) for row in rows}

    @cached_property
    def by_customer(self) -> dict[str, list[_Agreement]]:
        found = defaultdict(list)
        for agreement in self.agreements.values():
            found[_company_key(agreement.customer)].append(agreement)
        return {key: agreements for key, agreements in found.items() if key}

    def match(self, order: Order, form: Unmatched) -> Order:
        agreement = self._by_number(order, form) or self._by_customer(order, form)
        if form.other_dates:
            order = _by_dates(order, form.other_dates, agreement.number)
        if form.may_end_a_day_late:
            order = _doubting_ends(order, agreement.number)
        if form.may_start_later:
            order = _doubting_starts(order, agreement.number, form.may_start_later)
        if form.implied_ends:
            order = _doubting_implied_ends(order, agreement.number, form.implied_ends)
        names = _item_names(agreement, order)
        lines = tuple(
            _with_sku(line, own, names, order.scanned) for line, own in zip(order.lines, form.names, strict=True)
        )
        customer = self._customer(agreement, form) or order.customer
        return replace(order, agreement=agreement.number, customer=customer[:MAX_NAME], lines=lines)

    def _by_number(self, order: Order, form: Unmatched) -> _Agreement | None:
        labelled = [self._in_full(each, form.wording) for each in form.agreements]
        labelled += [each for number in labelled for each in _joined_to(number, form.wording)]
        anywhere = [each for text in form.wording for each in _NUMBER.findall(text) if len(each) > 4]
        for numbers in (labelled, [each for each in anywhere if not each.isdigit()] * (not labelled)):
            stored = {
                found for each in numbers if (found := _looked_up(self.agreements, number_key(each), order.scanned))
            }
            if len(stored) > 1:
                both = " and ".join(sorted(quoted(each.number) for each in stored))
                raise Unreadable(f"the form names more than one agreement, {both}; name its label in a mapping file")
            if stored:
                return stored.pop()
        return _Agreement(labelled[0], "", "") if labelled else None  # not on record, which holds the order

    def _in_full(self, number: str, wording: Sequence[str]) -> str:
        """With the words after it, if they make it another agreement's, as in "MSA-7 (Europe)"."""
        after = (text.partition(number)[2].split()[:_MOST_WORDS_AFTER] for text in wording if number in text)
        longer = (
            " ".join([number, *words[:count]]).rstrip(".,;") for words in after for count in range(len(words) + 1)
        )
        return max((each for each in longer if number_key(each) in self.agreements), key=len, default=number)

    def _by_customer(self, order: Order, form: Unmatched) -> _Agreement:
        if not (found := self._named_in(form.customers) or self._named_in(form.wording * (not _companies(form)))):
            whom = (
                f"its customer, {quoted(next(iter(_companies(form) or form.customers), ''))},"
                if form.customers
                else "its customer"
            )
            raise Unreadable(f"the form names no agreement, and {whom} is not on record; load the agreement first")
        if len(found) > 1:
            days = [each.order_date for each in (order, form.other_dates) if each]
            terms = Term.in_force().filter(start__lte=max(days), end__gte=min(days))
            running = set(
                terms.filter(agreement__in=[each.number for each in found]).values_list("agreement", flat=True)
            )
            found = [each for each in found if each.number in running] or found
        if len(found) > 1:
            numbers = " or ".join(sorted(quoted(each.number) for each in found)[:5])
            raise Unreadable(
                f"the form names no agreement, and could be under {numbers}; give it under [values] in a mapping file"
            )
        return found[0]

    def _named_in(self, texts: Sequence[str]) -> list[_Agreement]:
        """The agreements of the customers that a text is the name of, or names in full."""
        names = defaultdict(list)
        for text in (*texts, *map(" ".join, pairwise(texts))):
            names[_company_key(text)].append(text)
        whole = f" {_words(' '.join(texts))} "
        return [
            agreement
            for key, agreements in self.by_customer.items()
            for agreement in agreements
            if any(may_be_one_customer(name, agreement.customer) for name in names.get(key, ()))
            or (" " in key and key in whole and f" {_words(agreement.customer)} " in whole)
        ]

    def _customer(self, agreement: _Agreement, form: Unmatched) -> str:
        """Of the lines under a customer's label, the one that is the company and not a contact or a street."""
        companies, stored = _companies(form), agreement.customer
        bought = self._named_in(form.buyers)
        if stored and agreement not in bought and not any(may_be_one_customer(each, stored) for each in form.buyers):
            others = [*(each.customer for each in bought), *filter(LEGAL_FORM.search, form.buyers)]
            if others:  # whoever is billed
                return others[0]
        named = self._named_in(form.customers) or self._named_in(form.wording * (not companies))
        if agreement in named:
            return stored
        alike = [each for each in form.customers if stored and may_be_one_customer(each, stored)]
        return next(iter([*alike, *(each.customer for each in named), *companies]), "")


def _joined_to(number: str, wording: Sequence[str]) -> list[str]:
    """As MSA-4 is in "MSA-3 and MSA-4"."""
    joined = re.compile(rf"{re.escape(number)}(?: and | ?[/&+] ?|, )({_NUMBER.pattern})")
    return [each for text in wording for each in joined.findall(text)]


def _companies(form: Unmatched) -> list[str]:
    return [each for each in form.customers if LEGAL_FORM.search(each)]


def _words(text: str) -> str:
    plain = unicodedata.normalize("NFKD", re.sub("[™®©]", "", text).casefold().replace("&", " and ").replace("×", "x"))
    return " ".join(re.findall(r"[^\W_]+|\+", re.sub(r"[.'’\u0300-\u036f]", "", plain)))


def _company_key(name: str) -> str:
    return _words(LEGAL_FORM.sub("", name))


def _looked_up(known: Mapping[str, T], key: str, is_scanned: bool) -> T | None:
    """In a scan, O and 0 or I and 1 cannot be told apart."""
    if key in known or not is_scanned:
        return known.get(key)
    alike = [value for each, value in known.items() if _blurred(each) == _blurred(key)]
    return alike[0] if len(alike) == 1 else None


def _blurred(key: str) -> str:
    return number_key(key.translate(_LOOK_ALIKES).replace("-", ""))


def _by_dates(one: Order, other: Order, agreement: str) -> Order:
    """Of two readings of the dates, the one under which the order lies in a term and a line ends with it."""
    terms = list(Term.in_force().filter(agreement=agreement))
    fitting = [
        order
        for order in (one, other)
        if any(term.start <= order.order_date <= term.end == line.coterm_end for term in terms for line in order.lines)
    ]
    if len(fitting) != 1:
        raise Unreadable(
            "its dates can be read day first or month first, and the term does not settle it; give --date-order"
        )
    return fitting[0]


def _doubting_ends(order: Order, agreement: str) -> Order:
    """Some billing systems print the day after the last. If every line does, that is likelier than a fault."""
    ends = {line.coterm_end for line in order.lines if line.coterm_end}
    if len(ends) != 1 or not Term.in_force().filter(agreement=agreement, end=min(ends) - ONE_DAY).exists():
        return order
    why = "it ends on the day after the term, which may be how the form writes the term's end (see --end-dates)."
    lines = (replace(line, unsure=line.unsure or why) if line.coterm_end else line for line in order.lines)
    return replace(order, lines=tuple(lines))


def _doubting_starts(order: Order, agreement: str, numbers: frozenset[int]) -> Order:
    """A form often gives the whole subscription's dates, and a line that was never prorated would tie with them."""
    firsts = set(Term.in_force().filter(agreement=agreement).values_list("start", flat=True))
    lines = (
        replace(line, unsure=line.unsure or f"{line.service_start} may be the start of the term, and not of this line.")
        if line.number in numbers and line.service_start in firsts
        else line
        for line in order.lines
    )
    return replace(order, lines=tuple(lines))


def _doubting_implied_ends(order: Order, agreement: str, numbers: frozenset[int]) -> Order:
    """Months may be rounded, and a renewal dated on the term's last day, so such an end is no ground for a finding."""
    lasts = set(Term.in_force().filter(agreement=agreement).values_list("end", flat=True))
    why = "the form gives no end date, and the one that it implies is not the term's."
    lines = (
        replace(line, unsure=line.unsure or why) if line.number in numbers and line.coterm_end not in lasts else line
        for line in order.lines
    )
    return replace(order, lines=tuple(lines))


def _item_names(agreement: _Agreement, order: Order) -> dict[str, set[str]]:
    """The SKUs that each name or SKU on record stands for."""
    shared, day = shared_records(), order.order_date
    items = list(Price.in_force().filter(agreement=agreement.number).values_list("sku", "item"))
    schedules = PriceSchedule.in_force().filter(agreement=agreement.number, effective_from__lte=day)
    label = schedules.order_by("-effective_from").values_list("price_book", flat=True).first() or ""
    for book in price_books_for(agreement.number, agreement.currency, shared, agreement.price_book, label):
        items += [(product.sku, product.item) for product in shared.products(book, agreement.currency, day)]
    names = defaultdict(set)
    for sku, item in items:
        names[_item_key(sku)].add(sku)
        names[_item_key(item)].add(sku)
    names.pop("", None)
    return dict(names)


def _item_key(name: str) -> str:
    return _words(name).replace("licence", "license").replace(" ", "")


def _with_sku(line: Line, own: Sequence[str], names: Mapping[str, set[str]], is_scanned: bool) -> Line:
    if not own:  # it has a column of SKUs
        spelt = _looked_up(names, _item_key(line.sku), is_scanned) or set()
        return replace(line, sku=min(spelt)) if len({sku.casefold() for sku in spelt}) == 1 else line
    found = [(name, skus) for name in own if (skus := _looked_up(names, _item_key(name), is_scanned))]
    # The fullest name decides, unless a code beside it narrows that down or contradicts it.
    choices = found[0][1] if found else set()
    for name, others in found[1:]:
        if " " not in name and re.search(r"[-\d_]", name):
            choices = choices & others or choices | others
    if len({sku.casefold() for sku in choices}) == 1:
        return replace(line, sku=min(choices))
    why = f"could be {' or '.join(sorted(choices))}" if choices else "is the name of no SKU on record"
    return replace(line, unsure=line.unsure or f"{quoted(line.item)} {why}.")
