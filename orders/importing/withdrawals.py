"""What a billing system no longer has. Clauses, schedules and exceptions are the desk's own, and are never among it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from rulebook.models import ContractedPrice, Entitlement, PriceBookEntry, Record, Term, Tier
from rulebook.records import agreement_spellings, latest_versions


@dataclass(frozen=True, slots=True)
class Whole:
    """The subjects that a live source speaks for in full, even where it has no row left for one."""

    agreements: Collection[str] = ()  # their terms and holdings
    price_books: Collection[str] = ()
    tier_schedules: Collection[str] = ()
    customers: Collection[str] = ()  # their contracted prices


def withdrawals(given: Sequence[Record], exported: Sequence[Record], whole: Whole) -> Iterator[Record]:
    """`exported` are those of the `given` records that came from a billing system."""
    agreements = set(agreement_spellings(whole.agreements).values())
    kept = {(type(record), record.identity()) for record in given}
    fresh: dict[tuple[type[Record], str], list[Any]] = defaultdict(list)
    for record in exported:
        fresh[type(record), record.natural_key()[0]].append(record)

    def subjects_of(model: type[Record]) -> set[str]:
        return {subject for each, subject in fresh if each is model}

    def is_replaced_holding(old: Any) -> bool:  # or it would be counted twice
        others = (
            new for new in fresh.get((Entitlement, old.agreement), ()) if new.sku.casefold() == old.sku.casefold()
        )
        return old.agreement in agreements or any(_overlap(old, new) for new in others)

    def is_replaced_term(old: Any) -> bool:  # an earlier term stays: orders were made in it
        terms = fresh.get((Term, old.agreement))
        return not terms or any(_overlap(old, new) for new in terms)

    def is_replaced_price(old: Any) -> bool:  # its Effective Date was moved
        return old.customer in whole.customers or any(
            (new.sku.casefold(), new.currency) == (old.sku.casefold(), old.currency)
            and (old.effective_from or date.min) <= (new.expires_on or date.max)
            and (new.effective_from or date.min) <= (old.expires_on or date.max)
            for new in fresh.get((ContractedPrice, old.customer), ())
        )

    cases: list[tuple[type[Record], Collection[str], Callable[[Any], bool] | None]] = [
        (Entitlement, agreements | subjects_of(Entitlement), is_replaced_holding),
        (Term, agreements | subjects_of(Term), is_replaced_term),
        (PriceBookEntry, whole.price_books, None),
        (Tier, {*whole.tier_schedules, *subjects_of(Tier)}, None),
        (ContractedPrice, {*whole.customers, *subjects_of(ContractedPrice)}, is_replaced_price),
    ]
    for model, subjects, is_gone in cases:
        for identity, old in latest_versions(model, subjects).items():
            if not old.withdrawn and (model, identity) not in kept and (is_gone is None or is_gone(old)):
                yield model(**old.content() | {"withdrawn": True})


def _overlap(one: Any, other: Any) -> bool:
    return bool(one.start <= (other.end or date.max) and other.start <= (one.end or date.max))
