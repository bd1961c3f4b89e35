"""The order page's forms. Each one hands its fields to a service, and returns what to tell the reviewer."""

from typing import Any

from django import forms

from orders.models import Closure
from orders.reporting.history import result_of
from orders.review.assigning import assign
from orders.review.correcting import correct_reading
from orders.review.disputes import Stage, add_comment, move_dispute
from orders.review.reopening import check_again
from orders.review.signing import close_by_hand, close_unchecked, sign_off
from rulebook.engine.facts import Kind


class Decision(forms.Form):
    moves_on = False  # to the next order

    check = forms.IntegerField(required=False)  # the one on the page; an unchecked order has none

    def carry_out(self, **subject: Any) -> str:
        """`subject` is the order's number, the check's id and the user."""
        raise NotImplementedError


class SignForm(Decision):
    moves_on = True

    opinion = forms.ChoiceField(choices=[("agree", "agree"), ("disagree", "disagree")])
    comment = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        agrees = self.cleaned_data["opinion"] == "agree"
        sign_off(**subject, agrees=agrees, comment=self.cleaned_data["comment"])
        return f"You signed off, {'agreeing' if agrees else 'disagreeing'} with the check."


class CloseForm(Decision):
    moves_on = True

    conclusion = forms.ChoiceField(choices=Closure.Conclusion, required=False)
    reason = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        if conclusion := self.cleaned_data["conclusion"]:
            close_by_hand(**subject, conclusion=conclusion, reason=self.cleaned_data["reason"])
            return f"Closed as checked by hand, and found {conclusion}."
        close_unchecked(**subject, reason=self.cleaned_data["reason"])
        return 'Closed as "cannot be checked".'


class RecheckForm(Decision):
    def carry_out(self, **subject: Any) -> str:
        return f"Checked again: {result_of(check_again(**subject))}. The new check needs a review."


class CorrectForm(Decision):
    line = forms.IntegerField()
    kind = forms.TypedChoiceField(
        choices=[(kind, kind) for kind in Kind], coerce=Kind, required=False, empty_value=None
    )
    start = forms.DateField(label="Effective start", required=False, input_formats=["%Y-%m-%d"])
    reason = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        data = self.cleaned_data
        checked = correct_reading(
            **subject, line_id=data["line"], kind=data["kind"], start=data["start"], reason=data["reason"]
        )
        return f"Corrected and checked again: {checked.check and result_of(checked.check)}."


class DisputeForm(Decision):
    stage = forms.ChoiceField(choices=Stage)
    reference = forms.CharField(required=False, max_length=200)
    comment = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        data = self.cleaned_data
        move_dispute(**subject, stage=data["stage"], reference=data["reference"], comment=data["comment"])
        self.moves_on = data["stage"] == Stage.RETURNED
        return f"Marked as {data['stage']}."


class CommentForm(Decision):
    text = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        add_comment(**subject, text=self.cleaned_data["text"])
        return "Comment added."


class AssignForm(Decision):
    assignee = forms.CharField(required=False)

    def carry_out(self, **subject: Any) -> str:
        assignee = self.cleaned_data["assignee"]
        assign(seen={subject["number"]: subject["check_id"]}, user=subject["user"], assignee=assignee)
        return f"Assigned to {assignee}." if assignee else "Unassigned."


DECISIONS: dict[str, type[Decision]] = {
    "sign": SignForm,
    "close": CloseForm,
    "recheck": RecheckForm,
    "correct": CorrectForm,
    "dispute": DisputeForm,
    "comment": CommentForm,
    "assign": AssignForm,
}
