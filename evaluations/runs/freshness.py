"""Which runs scored the orders, labels and replies of today. The trail and the calls tell, so no order is read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery

from evaluations.models import GoldLabel, RunReply, RunResult
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from orders.models import ModelCall, Revision, SignOff
from rulebook.records import KEYS_PER_QUERY


def up_to_date(results: Sequence[RunResult], loaded: Mapping[str, int]) -> list[RunResult]:
    """`loaded` is `own_corpora()`. Files may hold any order, so a run on them ages as one on every order does."""
    since = min((each.run.as_of for each in results if each.run.corpus_asked_for != SAMPLE), default=None)
    if since is None:
        return list(results)
    changes = [*loaded.items(), *_labels_superseded(since), *_orders_changed(since)]
    changed_at = dict(sorted(changes, key=lambda each: each[1]))
    last_label = GoldLabel.objects.aggregate(last=Max("event_seq", default=0))["last"]
    changed_at |= {SAMPLE: 0} | dict.fromkeys((ALL_STORED, ""), max([last_label, *changed_at.values()]))
    return [each for each in results if each.run.as_of >= changed_at.get(each.run.corpus_asked_for, 0)]


def answered_differently_since(results: Sequence[RunResult]) -> set[int]:
    """The ids of the runs that scored a reply which another has since replaced.

    Such a run stays outdated if the first reply comes back, for a later run may have cleared its breach meanwhile.
    """
    runs = [each.run_id for each in results if "model" in each.run.versions]
    scored = list(RunReply.objects.filter(run__in=runs).values_list("run", "calls"))
    ids = sorted({call for _, calls in scored for call in calls})
    usable = ModelCall.objects.filter(outcome=ModelCall.Outcome.ANSWERED).defer("request")
    later = usable.filter(digest=OuterRef("digest"), id__gt=OuterRef("id"))
    replaced: set[int] = set()
    for at in range(0, len(ids), KEYS_PER_QUERY):
        asked_again = ModelCall.objects.filter(Exists(later), id__in=ids[at : at + KEYS_PER_QUERY]).defer("request")
        replies = defaultdict(list)
        for call in usable.filter(digest__in={each.digest for each in asked_again}):
            if call.is_intact:
                replies[call.digest].append(call)
        replaced.update(
            was.id for was in asked_again for now in replies[was.digest] if now.id > was.id and now.reply != was.reply
        )
    return {run for run, calls in scored if not replaced.isdisjoint(calls)}


def _labels_superseded(since: int) -> QuerySet[GoldLabel, tuple[str, int]]:
    """A label that is withdrawn or moved changes the corpus that it left."""
    before = GoldLabel.objects.filter(order=OuterRef("order"), line=OuterRef("line"), version=OuterRef("version") - 1)
    later = GoldLabel.objects.filter(event_seq__gt=since, version__gt=1)
    return later.annotate(left=Subquery(before.values("corpus"))).values_list("left").annotate(last=Max("event_seq"))


def _orders_changed(since: int) -> Iterator[tuple[str, int]]:
    """A label from a review is scored on the revision last signed, so signing a later one changes its order too."""
    labels = GoldLabel.in_force()
    reviewed = labels.filter(provenance=GoldLabel.Provenance.REVIEW)
    for affected, changes, order in (
        (labels, Revision.objects.filter(number__gt=1), "order"),
        (
            reviewed,
            SignOff.objects.filter(agrees=True, order_check__revision__number__gt=1),
            "order_check__revision__order",
        ),
    ):
        recent = changes.filter(event_seq__gt=since)
        last = recent.filter(**{order: OuterRef("order")}).order_by("-event_seq").values("event_seq")[:1]
        touched = affected.filter(order__in=recent.values(order))
        yield from touched.values_list("corpus").annotate(last=Max(Subquery(last)))
