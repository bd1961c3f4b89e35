"""Pulled quotes to checked orders, through the reader of CPQ's exports."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from orders.connectors.salesforce.feeds import QUOTES
from orders.connectors.salesforce.pulling import Group, Pull, remember
from orders.connectors.salesforce.tables import SOURCE, as_csv, reading_options
from orders.importing.conductor import Imported, import_orders, stored_drafts
from orders.intake import read_bytes
from orders.intake.drafts import Draft, Rejection
from orders.intake.table.skipping import NO_LINE
from orders.models import FINISHED, OrderKey, OrderState, SyncedGroup, order_subject
from orders.reading.base import Reader
from orders.state.identities import lines_digest, stored_numbers
from orders.support.batching import LINES_PER_BATCH, ORDERS_PER_BATCH
from rulebook.engine.facts import OUTDATED
from rulebook.engine.identifiers import number_key
from rulebook.trail.actions import QUOTE_GONE
from rulebook.trail.chain import Entry, append, writing

GONE = "was deleted or renumbered, has lost all its lines, or no longer amends a contract"
NO_CHANGE = "no longer changes anything"
SAME_NUMBER = "another quote has the same number"


@dataclass(frozen=True)
class QuoteImporter:
    pull: Pull
    reader: Reader
    actor: str
    wait: bool

    def run(self) -> Iterator[list[Imported | Rejection]]:
        """A batch is remembered only once it is stored, so a sync that is killed loses nothing."""
        for groups in _batches(self.pull.changed_groups()):
            latest = {group.key: group for group in (*groups, *self.pull.namesakes_of(groups))}
            yield self._store(list(latest.values()))  # a quote that is edited meanwhile can come twice

    def _store(self, groups: Sequence[Group]) -> list[Imported | Rejection]:
        names = {number_key(group.name): group.name for group in groups if group.rows}
        uses = Counter(number_key(group.name) for group in groups if group.rows)
        read = self._read([group for group in groups if group.rows and uses[number_key(group.name)] == 1])
        read += [Rejection(SOURCE, SAME_NUMBER, order=names[key]) for key, count in uses.items() if count > 1]
        drafts = [each for each in read if isinstance(each, Draft)]
        drafted = {number_key(draft.order.number) for draft in drafts}
        mended = [group.key for group in groups if group.rows and number_key(group.name) in drafted]
        SyncedGroup.objects.filter(feed=QUOTES.name, key__in=mended).update(problem="")  # or it would hold the order
        outcomes = [*self._follow(drafts), *(each for each in read if isinstance(each, Rejection))]
        problems = {number_key(each.order or ""): each.cause for each in outcomes if isinstance(each, Rejection)}

        # An order whose quote gives no draft now must not keep the result of what the quote used to say.
        stale = {group.former_name: GONE for group in groups if group.former_name and not self._is_in_org(group)}
        for group in groups:
            if group.rows and (key := number_key(group.name)) not in drafted:
                stale[group.name] = f"cannot be read: {problems[key]}" if key in problems else NO_CHANGE
        spellings = stored_numbers({*stale, *(group.name for group in groups)})
        stale = {spellings[name]: why for name, why in stale.items() if name in spellings}
        outcomes += self._hold(stale)

        with writing():
            gone = OrderState.objects.filter(number__in=[name for name, why in stale.items() if why == GONE])
            append([Entry(QUOTE_GONE, order_subject(state.number)) for state in gone], actor=self.actor)
            # An order's link and its seller's address are found by the order's own spelling.
            ours = [group._replace(name=spellings.get(group.name, group.name)) for group in groups]
            remember([group.as_stored(QUOTES, problems.get(number_key(group.name), "")) for group in ours])
        return outcomes

    def _is_in_org(self, group: Group) -> bool:
        """Whether the order that this quote gave still has a quote: this one, or another that took its number."""
        former = number_key(group.former_name)
        if group.rows and number_key(group.name) == former:
            return True
        return any(name == former and self.pull.sizes[key] for key, name in self.pull.names.items())

    def _read(self, groups: Sequence[Group]) -> list[Draft | Rejection]:
        if not groups:
            return []
        table = as_csv(self.pull.columns.readable, (row for group in groups for row in group.rows))
        items = list(read_bytes(f"{SOURCE}.csv", table, reading_options()))
        rejections = [item for item in items if isinstance(item, Rejection) and not _no_longer_changes(item)]
        if len(groups) > 1 and not all(each.order for each in rejections):  # find the quote that spoils the table
            half = len(groups) // 2
            return self._read(groups[:half]) + self._read(groups[half:])
        return [
            *(replace(item, source_name=SOURCE, original=None) for item in items if isinstance(item, Draft)),
            *(Rejection(SOURCE, each.cause, order=each.order or groups[0].name) for each in rejections),
        ]

    def _follow(self, drafts: Sequence[Draft]) -> Iterator[Imported | Rejection]:
        """A number that comes on another agreement is a clash, unless it is our own quote, moved."""
        spellings = stored_numbers(each.order.number for each in drafts)
        ours = OrderState.objects.filter(number__in=spellings.values(), revision__source_name=SOURCE)
        agreements = dict(ours.values_list("number", "agreement"))
        stayed: list[Draft] = []
        moved: list[Draft] = []
        for draft in drafts:
            number = spellings.get(draft.order.number, draft.order.number)
            is_in_place = agreements.get(number, draft.order.agreement) == draft.order.agreement
            (stayed if is_in_place else moved).append(draft)
        yield from self._import(stayed)
        yield from self._import(moved, make_current=True)

    def _hold(self, reasons: dict[str, str]) -> Iterator[Imported | Rejection]:
        """Each gets a revision that says why it is held. A finished order whose quote is gone keeps its review."""
        gone = [number for number, why in reasons.items() if why == GONE]
        states = OrderState.objects.filter(number__in=reasons).exclude(number__in=gone, status__in=FINISHED)
        drafts = []
        for draft in stored_drafts(states):
            others = [each for each in draft.order.unaccounted if not each.startswith(OUTDATED)]
            unaccounted = (*others, f"{OUTDATED}the quote in Salesforce {reasons[draft.order.number]}.")
            drafts.append(replace(draft, order=replace(draft.order, unaccounted=unaccounted), source_name=SOURCE))
        yield from self._import(drafts)
        yield from self._release_copies(drafts)

    def _release_copies(self, outdated: Sequence[Draft]) -> Iterator[Imported | Rejection]:
        """A seller's clone was held as a repeat of the quote that it replaces."""
        digests = [lines_digest(each.order.agreement, each.order.lines) for each in outdated]
        numbers = OrderKey.objects.filter(lines_digest__in=digests).values("number")
        copies = OrderState.objects.filter(number__in=numbers, held=True, revision__source_name=SOURCE)
        return self._import(list(stored_drafts(copies.exclude(status__in=FINISHED))))

    def _import(self, drafts: Sequence[Draft], *, make_current: bool = False) -> Iterator[Imported | Rejection]:
        items = import_orders(
            drafts, reader=self.reader, actor=self.actor, wait=self.wait, live=True, make_current=make_current
        )
        return (item for item in items if isinstance(item, Imported | Rejection))


def _no_longer_changes(rejection: Rejection) -> bool:
    """Its stored order is held for that, whatever total is left on the quote."""
    return rejection.cause.startswith(NO_LINE) and bool(stored_numbers([rejection.order]))


def _batches(groups: Iterable[Group]) -> Iterator[list[Group]]:
    batch: list[Group] = []
    lines = 0
    for group in groups:
        batch.append(group)
        lines += len(group.rows)
        if len(batch) >= ORDERS_PER_BATCH or lines >= LINES_PER_BATCH:
            yield batch
            batch, lines = [], 0
    if batch:
        yield batch
