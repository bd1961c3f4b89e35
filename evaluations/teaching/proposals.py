"""Proposing a recognizer, and a lead's decisions on it. Each raises Refused, and then records nothing."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import AbstractUser

from evaluations.teaching.deriving import derive
from evaluations.teaching.exemplars import Exemplar, as_jsonl, digest_of
from evaluations.teaching.replay import Replay, replay
from evaluations.teaching.rereading import Reread, reread_open_orders
from orders.models import Proposal, Ratification
from orders.reading.recognizers.recognizer import Recognizer
from orders.reading.recognizers.stored import CUES, recognizer_of
from orders.review.errors import Refused
from orders.review.standing import clean_text
from rulebook.trail.actions import RECOGNIZER_PROPOSED
from rulebook.trail.chain import Entry, append, record, writing

FEWEST_EXEMPLARS = 3
Action = Ratification.Action


class Placing(NamedTuple):
    """Where a recognizer goes in the order: last, unless it goes before another or replaces it."""

    other: Proposal | None = None
    replaces: bool = False


LAST = Placing()


def in_force() -> list[Proposal]:
    latest = Ratification.objects.last()
    return latest.proposals() if latest else []


def propose(exemplars: Sequence[Exemplar], *, author: str, actor: str) -> Proposal:
    if len(exemplars) < FEWEST_EXEMPLARS:
        raise Refused(
            f"A proposal needs at least {FEWEST_EXEMPLARS} exemplars, and this one has {len(exemplars)}. Each "
            "corrected line counts once, even if its wording repeats another's; a superseded correction does not."
        )
    if len({each.shape for each in exemplars}) > 1:
        raise Refused("A proposal's exemplars must all be of one shape.")
    shape, digest, recognizer = exemplars[0].shape, digest_of(exemplars), derive(exemplars)
    if not recognizer.cues:
        raise Refused("No phrase can be derived: the exemplars read the same words in different ways.")
    standing = _recognizers(in_force())
    replayed = replay(standing, [*standing, recognizer], [recognizer])
    with writing():
        for twin in Proposal.objects.filter(digest=digest):
            if twin.standing in ("proposed", Action.RATIFIED):
                raise Refused(f"These exemplars are already {twin}, which is {twin.standing}.")
        proposal = Proposal(
            shape=shape,
            version=Proposal.objects.filter(shape=shape).count() + 1,
            digest=digest,
            exemplars=as_jsonl(exemplars),
            cues_json=CUES.dump_json(recognizer.cues).decode(),
            author=author,
            replay=replayed.as_json(),
        )
        data = {"version": proposal.version, "digest": digest, "author": author}
        record(RECOGNIZER_PROPOSED, actor=actor, subject=f"shape:{shape}", data=data, rows=[proposal])
    return proposal


def ratify(proposal: Proposal, *, user: AbstractUser, reason: str, placing: Placing = LAST) -> Reread:
    """Replays it again in the place chosen, since orders and corrections may have arrived meanwhile."""
    reason, before = _checked(proposal, user, reason, "proposed"), in_force()
    replaced, after = _placed(proposal, placing, before)
    changed, replayed = _recognizers([proposal, *replaced]), replay_now(proposal, placing)
    if replayed.false_passes:
        first = next(each for each in replayed.as_json()["cases"])
        raise Refused(
            f"{proposal} cannot be ratified. False PASS results that it adds: {replayed.false_passes}, "
            f'such as {first["where"]}: "{first["narrative"]}"'
        )
    with writing():
        _checked(proposal, user, reason, "proposed")
        if in_force() != before:
            raise Refused("The recognizers in force changed during the replay. Look again, then decide.")
        entries = [_entry(each, Action.REPLACED, f"Replaced by {proposal}.", after) for each in replaced]
        append(
            [*entries, _entry(proposal, Action.RATIFIED, reason, after, replayed.as_json())], actor=user.get_username()
        )
        return reread_open_orders(changed, actor=user.get_username())


def replay_now(proposal: Proposal, placing: Placing = LAST) -> Replay:
    """What ratifying it in that place would change, on the orders and corrections that there are now."""
    before = in_force()
    replaced, after = _placed(proposal, placing, before)
    return replay(_recognizers(before), _recognizers(after), _recognizers([proposal, *replaced]))


def _placed(proposal: Proposal, placing: Placing, before: list[Proposal]) -> tuple[list[Proposal], list[Proposal]]:
    """Those that it would replace, and those that would then be in force."""
    if placing.other and placing.other not in before:
        raise Refused(f"{placing.other} is no longer in force.")
    at = before.index(placing.other) if placing.other else len(before)
    return before[at : at + placing.replaces], [*before[:at], proposal, *before[at + placing.replaces :]]


def reject(proposal: Proposal, *, user: AbstractUser, reason: str) -> None:
    with writing():
        reason = _checked(proposal, user, reason, "proposed")
        append([_entry(proposal, Action.REJECTED, reason, in_force())], actor=user.get_username())


def withdraw(proposal: Proposal, *, user: AbstractUser, reason: str) -> Reread:
    with writing():
        reason = _checked(proposal, user, reason, Action.RATIFIED)
        after = [each for each in in_force() if each != proposal]
        append([_entry(proposal, Action.WITHDRAWN, reason, after)], actor=user.get_username())
        return reread_open_orders([recognizer_of(proposal)], actor=user.get_username())


def why_not_decide(proposal: Proposal, user: AbstractUser) -> str:
    if not user.has_perm("orders.lead_desk"):
        return "Only a lead can decide on a recognizer."
    return "You proposed it, so another lead must decide." if user.get_username() == proposal.author else ""


def _checked(proposal: Proposal, user: AbstractUser, reason: str, must_be: str) -> str:
    if refusal := why_not_decide(proposal, user):
        raise Refused(refusal)
    if (standing := Proposal.objects.get(id=proposal.id).standing) != must_be:
        raise Refused(f"{proposal} is {standing}, not {must_be}.")
    return clean_text(reason, missing="Give a reason for the decision.")


def _recognizers(proposals: Sequence[Proposal]) -> list[Recognizer]:
    return [recognizer_of(each) for each in proposals]


def _entry(proposal: Proposal, action: str, reason: str, after: Sequence[Proposal], replayed: Any = None) -> Entry:
    contents = "\n".join(each.digest + each.cues_json for each in after)
    name = hashlib.sha256(contents.encode()).hexdigest()[:12] if after else ""
    members = [each.id for each in after]
    row = Ratification(
        proposal=proposal, action=action, reason=reason, replay=replayed, members=members, recognizer_set=name
    )
    data = {"version": proposal.version, "reason": reason, "recognizer_set": name, "in_force": list(map(str, after))}
    return Entry(f"recognizer.{action}", f"shape:{proposal.shape}", data, [row])
