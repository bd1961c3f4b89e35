"""The orders that a change of records bears on, and what it does to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from orders.checking.checks import judge_on_todays_records
from orders.checking.results import same_result
from orders.models import WITH_SELLER, Check, OrderState
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import OrderFinding
from rulebook.engine.identifiers import keys_inside, name_key, number_key
from rulebook.engine.money import display_amount
from rulebook.models import ContractedPrice, PriceBookEntry, Subscription, Tier
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.records import KEYS_PER_QUERY

MOST_PREVIEWED = 2000  # orders; the preview holds the writers' lock


def touched_agreements(subjects: Sequence[str]) -> list[str]:
    """As the stored orders spell them. `subjects` are the trail's, such as "agreement:MSA-1"."""
    names = defaultdict(set)
    for subject in subjects:
        kind, _, name = subject.partition(":")
        names[kind].add(name)
    agreements, customers = names[Subscription.SUBJECT], set(map(name_key, names[ContractedPrice.SUBJECT]))
    touches_all = bool(names[PriceBookEntry.SUBJECT] or names[Tier.SUBJECT]) or EVERY_AGREEMENT in agreements
    if not (agreements or customers or touches_all):
        return []
    if customers:
        agreements |= set(Subscription.in_force().filter(customer="").values_list("agreement", flat=True))
        for owners in (Subscription.objects, OrderState.objects):
            pairs = owners.order_by().values_list("agreement", "customer").distinct()
            agreements |= {agreement for agreement, customer in pairs if name_key(customer) in customers}
    keys = set(map(number_key, agreements))
    in_use = OrderState.objects.order_by("agreement").values_list("agreement", flat=True).distinct()
    return [name for name in in_use if touches_all or number_key(name) in keys or keys & keys_inside(name)]


def changed_results(subjects: Sequence[str], *, dry_run: bool = False) -> Iterator[str]:
    """A sentence for each order whose result the records now change. Call it before the rechecks have run."""
    agreements = touched_agreements(subjects)
    states: list[tuple[int, str, str]] = []
    for at in range(0, len(agreements), KEYS_PER_QUERY):
        touched = OrderState.objects.filter(agreement__in=agreements[at : at + KEYS_PER_QUERY])
        states += touched.exclude(current_check=None).values_list("current_check_id", "outcome", "dispute")
    newest = sorted(states, reverse=True)[:MOST_PREVIEWED]
    fates = {check_id: _fate(outcome, dispute, dry_run) for check_id, outcome, dispute in newest}
    was, is_now, are = ("is", "would be", "would be") if dry_run else ("was", "is", "are")
    ids = sorted(fates)
    for at in range(0, len(ids), ORDERS_PER_BATCH):
        checks = Check.objects.filter(id__in=ids[at : at + ORDERS_PER_BATCH]).order_by("id")
        checks = checks.select_related("revision").prefetch_related("lines__line", "revision__lines")
        for check, judged in zip(checks, judge_on_todays_records(list(checks)), strict=True):
            before, now = check.as_finding(), judged.finding
            if not same_result(before, now):
                change = f"{was} {_result(before)} and {is_now} {_result(now)}"
                yield f"Order {now.number} {change} on these records. It {fates[check.id]}."
    if len(states) > len(ids):
        yield f"{len(states) - len(ids):,} older orders {are} rechecked too, and are not listed here."


def _fate(outcome: str, dispute: str, dry_run: bool) -> str:
    if outcome:
        return "would keep its review, and be marked" if dry_run else "keeps its review, and is marked"
    is_now, ends = ("would be", "would end") if dry_run else ("is", "ends")
    return f"{is_now} open for a fresh review" + f", and its dispute with the seller {ends}" * (dispute in WITH_SELLER)


def _result(finding: OrderFinding) -> str:
    if finding.dispute_lines:
        return f"REPRICE by {display_amount(finding.at_issue, finding.currency)}" + ", and held" * finding.held
    return "held" if finding.held else "PASS"
