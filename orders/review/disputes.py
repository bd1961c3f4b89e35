"""The conversation around an order: comments, and a finding's way to the seller and back."""

from django.contrib.auth.models import AbstractUser

from orders.models import Comment, DisputeStep, OrderState, order_subject
from orders.review.errors import Refused
from orders.review.standing import clean_text, current_state
from orders.state.saving import save_states
from rulebook.trail.actions import ORDER_COMMENTED, ORDER_CONTESTED, ORDER_RESOLVED, ORDER_RETURNED
from rulebook.trail.chain import record, writing

Stage = DisputeStep.Stage

_ACTIONS: dict[str, str] = {
    Stage.RETURNED: ORDER_RETURNED,
    Stage.CONTESTED: ORDER_CONTESTED,
    Stage.RESOLVED: ORDER_RESOLVED,
}
_NEXT_STAGES = {
    "": (Stage.RETURNED,),
    Stage.RETURNED: (Stage.CONTESTED, Stage.RESOLVED),
    Stage.CONTESTED: (Stage.RESOLVED, Stage.RETURNED),
    Stage.RESOLVED: (Stage.RETURNED,),
}


def next_stages(state: OrderState) -> tuple[DisputeStep.Stage, ...]:
    return _NEXT_STAGES[state.dispute] if state.current_check_id else ()


def move_dispute(
    *, number: str, check_id: int | None, user: AbstractUser, stage: str, reference: str = "", comment: str = ""
) -> DisputeStep:
    """Records where the dispute stands. It changes no verdict: only a correction, a record or a revision can."""
    reference, comment = clean_text(reference), clean_text(comment)
    if stage != Stage.RETURNED and not (reference or comment):
        raise Refused("Give an outside reference or a comment, so that the dispute can be followed later.")
    with writing():
        state = current_state(number, check_id)
        if stage not in next_stages(state):
            raise Refused(f"{number} is {state.dispute or 'not with the seller'}, so it cannot be marked {stage}.")
        row = DisputeStep(order_check_id=state.current_check_id, stage=stage, reference=reference, comment=comment)
        data = {"check": check_id, "reference": reference, "comment": comment}
        record(_ACTIONS[stage], actor=user.get_username(), subject=order_subject(number), data=data, rows=[row])
        state.dispute = stage
        save_states([state])
    return row


def add_comment(*, number: str, check_id: int | None, user: AbstractUser, text: str) -> Comment:
    text = clean_text(text, missing="The comment is empty.")
    with writing():
        row = Comment(revision_id=current_state(number, check_id).revision_id, text=text)
        data = {"comment": text}
        record(ORDER_COMMENTED, actor=user.get_username(), subject=order_subject(number), data=data, rows=[row])
    return row
