"""A reviewer's reading of a line, and the new check that it makes."""

from datetime import date

from django.contrib.auth.models import AbstractUser

from orders.checking.checks import Checked, ReadRevision, store_checks
from orders.models import Check, Correction, Outcome, order_subject
from orders.review.errors import Refused
from orders.review.standing import clean_text, current_state
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE, Kind
from rulebook.trail.actions import ORDER_CORRECTED
from rulebook.trail.chain import record, writing


def correct_reading(
    *,
    number: str,
    check_id: int | None,
    line_id: int,
    user: AbstractUser,
    reason: str,
    kind: Kind | None = None,
    start: date | None = None,
) -> Checked:
    if kind is None and start is None:
        raise Refused("Set the kind, the effective start or both.")
    if start and not EARLIEST_DATE <= start <= LATEST_DATE:
        raise Refused(f"The effective start must be between {EARLIEST_DATE} and {LATEST_DATE}.")
    reason = clean_text(reason, missing="Give a reason for the correction.")
    with writing():
        state = current_state(number, check_id)
        check = state.current_check
        if check is None:
            raise Refused(f"{number} has not been checked yet.")
        if state.outcome == Outcome.CLOSED:
            how = "checked by hand" if state.conclusion else "cannot be checked"
            raise Refused(f'{number} was closed as "{how}". A new revision reopens it.')
        line = check.revision.lines.filter(id=line_id).first()
        if line is None:
            raise Refused(f"That line is not on the current revision of {number}.")
        row = Correction(line=line, kind=kind and kind.value, effective_start=start, reason=reason)
        data = {"line": line.number, "kind": kind, "effective_start": start, "reason": reason}
        record(ORDER_CORRECTED, actor=user.get_username(), subject=order_subject(number), data=data, rows=[row])
        (checked,) = store_checks([ReadRevision.as_in(check)], cause=Check.Cause.CORRECTION, actor=user.get_username())
    return checked
