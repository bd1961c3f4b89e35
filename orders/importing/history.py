"""All that is stored under one order's number, and where a draft belongs in it."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from orders.importing.arrivals import MAKE_CURRENT, Arrival, Received
from orders.importing.content import content_digest, with_factors_as
from orders.importing.rows import new_revision, new_source
from orders.importing.run import Sighting, Sightings
from orders.importing.unread_copies import UNKNOWN_DATE
from orders.intake.drafts import Draft
from orders.models import WITH_SELLER, Check, LaterSource, Line, OrderState, Revision
from orders.models.revisions import is_form
from orders.models.standing_sources import clashes_with, counterpart_of, disagreements
from rulebook.engine.facts import Order
from rulebook.engine.identifiers import number_key


@dataclass(frozen=True, slots=True)
class Intent:
    """How far the sender means a draft to replace what is stored."""

    live: bool = False  # the source says how things stand now, so content seen before may be current again
    make_current: bool = False  # it is current from now on, though a form and an export are still compared
    way_back: str = MAKE_CURRENT  # how this sender can ask for `make_current`, to end a sentence of advice
    alone: bool = False  # it is only judged, as if nothing were stored under its number


@dataclass(slots=True)
class History:
    """`receive` adds to it in memory only."""

    number: str
    state: OrderState | None = None
    revisions: list[Revision] = field(default_factory=list)
    sources: list[LaterSource] = field(default_factory=list)
    new: Received | None = None  # a batch gives an order one new revision at most

    @property
    def current(self) -> Revision:
        return self.revisions[-1]

    @property
    def check(self) -> Check | None:
        """The current one, from before the batch."""
        return self.state.current_check if self.state else None

    @property
    def is_decided(self) -> bool:
        return bool(self.state and self.state.outcome)

    @property
    def lines(self) -> list[Line]:
        return list(self.new.lines if self.new else self.current.lines.all())

    @property
    def order(self) -> Order:
        return self.new.draft.order if self.new else self.current.as_facts()

    @property
    def _clashing(self) -> set[str]:
        """The digests of the content that still clashes with the current revision."""
        return {each.content_digest for each in clashes_with(self.current, self.sources)}

    def _has_a_clash(self, of_forms: bool) -> bool:
        """One that a file of this kind can settle."""
        is_the_only_kind = of_forms == self.current.is_form and not counterpart_of(self.current, self.sources)
        return any(is_the_only_kind or each.is_form == of_forms for each in clashes_with(self.current, self.sources))

    def knows(self, draft: Draft) -> bool:
        return self._revision_like(draft, content_digest(self._as_stored(draft).order)) is not None

    def receive(self, given: Draft, sightings: Sightings, intent: Intent) -> Received:
        if given.order.order_date == UNKNOWN_DATE and self.revisions:
            return self._unread_copy(given, intent)
        draft = self._as_stored(given)
        digest, as_form = content_digest(draft.order), is_form(draft.source_name, draft.source_text)
        first, same = sightings.get((self.number, as_form)), self._revision_like(given, digest)
        on_purpose = intent.make_current and not first

        if not self.revisions:
            received = self._revise(draft, digest, Arrival.NEW)
        elif on_purpose and as_form == self.current.is_form:
            received = self._make_current(draft, digest, same)
        elif on_purpose and self._has_a_clash(as_form):
            received = self._set_beside(draft, digest, as_form, anew=True)
        elif self._is_earlier(digest, same, first) and not (intent.live or intent.make_current):
            advice = f"To go back to it, {intent.way_back}"
            if same:
                return Received(same, list(same.lines.all()), Arrival.SUPERSEDED, draft, advice=advice)
            return replace(self._as_it_stands(draft, digest, Arrival.SUPERSEDED), advice=advice)
        elif first and first.content_digest != digest:
            cause = f"the same number came earlier in this run, in {first.source_name}, with different content"
            return self._clash(draft, digest, cause, intent)
        elif not (intent.live or intent.make_current) and digest in self._clashing:
            return self._clash(draft, digest, "it clashed with another file of this number in an earlier run", intent)
        elif as_form != self.current.is_form:
            received = self._set_beside(draft, digest, as_form)
        elif same is self.current:
            received = self._as_it_stands(draft, digest, Arrival.ALREADY_STORED)
        elif draft.order.agreement != self.current.agreement:
            received = self._on_another_agreement(draft, digest, intent)
        else:
            received = self._revise(draft, digest, Arrival.RESTORED if same else Arrival.REVISED)
        if received.arrival is not Arrival.REFUSED:
            replaced = received.revision.number - 1 if received.is_new else 0
            sightings.setdefault((self.number, as_form), Sighting(digest, draft.source_name, replaced))
        return received

    def _unread_copy(self, given: Draft, intent: Intent) -> Received:
        stored = self.current
        order = replace(given.order, number=self.number, agreement=stored.agreement, order_date=stored.order_date)
        cause = "this copy could not be read, and the same number came in another file or page of this run"
        return self._clash(replace(given, order=order), content_digest(order), cause, intent)

    def _as_stored(self, draft: Draft) -> Draft:
        order = draft.order
        agreement = self.current.agreement if self.revisions else order.agreement
        if agreement != order.agreement and number_key(agreement) != number_key(order.agreement):
            agreement = order.agreement
        if (order.number, order.agreement) != (self.number, agreement):
            draft = replace(draft, order=replace(order, number=self.number, agreement=agreement))
        return self._as_first_saved(draft)

    def _as_first_saved(self, draft: Draft) -> Draft:
        """A digest covers a factor's places, but 1.0000 saved again as 1 must not void a sign-off."""
        for revision in reversed(self.revisions):
            lines = self.lines if revision is self.current else revision.lines.all()
            order = with_factors_as(draft.order, [line.factor for line in lines])
            if (
                order
                and revision.is_form == is_form(draft.source_name, draft.source_text)
                and content_digest(order) == revision.content_digest
            ):
                is_current = content_digest(draft.order) == self.current.content_digest  # 0.1.0 stored both
                return draft if is_current else replace(draft, order=order)
        return draft

    def _revision_like(self, given: Draft, digest: str) -> Revision | None:
        """The latest revision with this content. `digest` is of the draft as it would be stored."""
        if not self.revisions:
            return None
        if digest == self.current.content_digest or self._was_reviewed_under_0_1_0(given):
            return self.current
        digests = (digest, content_digest(replace(given.order, number=self.number)))
        return next((each for each in reversed(self.revisions) if each.content_digest in digests), None)

    def _was_reviewed_under_0_1_0(self, draft: Draft) -> bool:
        """More of a file is read now. Unless that raises a doubt, the very same file must not void a sign-off."""
        order = draft.order
        return (
            self.is_decided
            and draft.source_digest == self.current.source_digest
            and content_digest(order, later_fields=False) == self.current.content_digest
            and not (order.unaccounted or order.scanned or any(line.unsure for line in order.lines))
        )

    def _is_earlier(self, digest: str, same: Revision | None, first: Sighting | None) -> bool:
        """Whether this content had been replaced, or had lost a clash, before the run began."""
        if same:
            return same is not self.current and not (first and first.replaced == same.number)
        beside = [each.content_digest for each in self.sources if each.role != LaterSource.Role.CLASH]
        if digest in beside:
            return not first and digest != beside[-1]
        return digest not in self._clashing and any(each.content_digest == digest for each in self.sources)

    def _revise(self, draft: Draft, digest: str, arrival: Arrival) -> Received:
        revision, lines = new_revision(draft, digest, self.current.number + 1 if self.revisions else 1)
        self.revisions.append(revision)
        self.new = Received(revision, lines, arrival, draft)
        return self.new

    def _make_current(self, draft: Draft, digest: str, same: Revision | None) -> Received:
        if same is self.current and not self._has_a_clash(same.is_form):
            return self._as_it_stands(draft, digest, Arrival.ALREADY_STORED)
        return self._revise(draft, digest, Arrival.RESTORED if same else Arrival.REVISED)

    def _set_beside(self, draft: Draft, digest: str, as_form: bool, *, anew: bool = False) -> Received:
        latest = counterpart_of(self.current, self.sources)
        if latest and latest.content_digest == digest and not anew:
            return self._as_it_stands(draft, digest, Arrival.ALREADY_STORED)
        source = new_source(draft, digest, self.current, LaterSource.Role.FORM if as_form else LaterSource.Role.EXPORT)
        self.sources.append(source)
        arrival = Arrival.SOURCES_DIFFER if any(disagreements(self.order, source)) else Arrival.SECOND_SOURCE
        is_another = latest and latest.content_digest != digest
        advice = f" This {source.role} replaces {PurePath(latest.source_name).name}." if latest and is_another else ""
        return replace(self._as_it_stands(draft, digest, arrival, source), advice=advice)

    def _on_another_agreement(self, draft: Draft, digest: str, intent: Intent) -> Received:
        cause = (
            f"it is on agreement {draft.order.agreement}, and the number is stored on agreement "
            f"{self.current.agreement}, from {PurePath(self.current.source_name).name}"
        )
        if intent.live:  # the stored order no longer says what its source does
            return self._clash(draft, digest, cause, intent)
        advice = f"If it is another order, give it its own number. To replace the stored one, {intent.way_back}"
        return replace(self._as_it_stands(draft, digest, Arrival.REFUSED), refusal=cause, advice=advice)

    def _clash(self, draft: Draft, digest: str, cause: str, intent: Intent) -> Received:
        source = None
        if digest not in self._clashing:
            self.sources.append(source := new_source(draft, digest, self.current, LaterSource.Role.CLASH))
        then = "keeps its review, and is marked" if self.is_decided and not self.new else "is held"
        if self.state and self.state.dispute in WITH_SELLER and not (self.is_decided or self.state.held):
            then += ", and its dispute with the seller ends"
        mend = (
            "Put all of its lines in one file" if draft.order.lines else "Choose a copy that is whole and can be read"
        )
        advice = f"The order {then}. {mend}. Then {intent.way_back}"
        return replace(self._as_it_stands(draft, digest, Arrival.CLASH, source), refusal=cause, advice=advice)

    def _as_it_stands(self, draft: Draft, digest: str, arrival: Arrival, source: LaterSource | None = None) -> Received:
        is_its_content = arrival is Arrival.ALREADY_STORED and digest == self.current.content_digest
        return Received(self.current, self.lines, arrival, draft, source, is_its_content=is_its_content)
