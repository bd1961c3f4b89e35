"""Proposals with their replay, a lead's decisions, and the promoted exemplars."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evaluations.admin.holds import PAGES
from evaluations.models import PromotedExemplar
from evaluations.teaching.exemplars import from_jsonl
from evaluations.teaching.proposals import LAST, Placing, in_force, ratify, reject, replay_now, why_not_decide, withdraw
from evaluations.teaching.rereading import preview_withdrawal
from orders.models import Proposal, Ratification
from orders.review.errors import Refused
from rulebook.admin.base import ReadOnlyAdmin, render_page


def _placings() -> dict[str, tuple[str, Placing]]:
    placings = {"last": ("Last, beside those in force", LAST)}
    for each in in_force():
        placings[f"before-{each.id}"] = (f"Before {each}", Placing(each))
        placings[f"replace-{each.id}"] = (f"In place of {each}", Placing(each, replaces=True))
    return placings


@admin.register(Proposal)
class ProposalAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "standing", "author", "recorded_at")
    search_fields = ("shape", "digest")
    ordering = ("-id",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Proposal]:
        return super().get_queryset(request).prefetch_related("decisions")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request) or request.method == "POST":
            raise PermissionDenied
        proposal = self.get_object(request, object_id)
        if proposal is None:
            raise Http404
        decisions, placings = list(proposal.decisions.all()), _placings()
        place = request.GET["place"] if request.GET.get("place") in placings else "last"
        if decisions:
            replayed = next((each.replay for each in decisions if each.replay), proposal.replay)
        else:  # as ratifying would find it, since orders and corrections go on arriving
            replayed = replay_now(proposal, placings[place][1]).as_json()
        return render_page(
            request,
            f"{PAGES}/proposal.html",
            f"Recognizer: {proposal}",
            proposal=proposal,
            decisions=decisions,
            replay=replayed,
            place=place,
            withdrawal=preview_withdrawal(proposal) if proposal.standing == Ratification.Action.RATIFIED else None,
            exemplars=from_jsonl(proposal.exemplars),
            refusal=why_not_decide(proposal, cast(AbstractUser, request.user)),
            placings={key: label for key, (label, _) in placings.items()},
        )


@permission_required("orders.lead_desk", raise_exception=True)
@require_POST
def decide(request: HttpRequest, proposal_id: int) -> HttpResponse:
    proposal, user = get_object_or_404(Proposal, id=proposal_id), cast(AbstractUser, request.user)
    decision, reason = request.POST.get("decision"), request.POST.get("reason", "")
    try:
        if decision == "ratify":
            placing = _placings().get(request.POST.get("place", "last"))
            if placing is None:
                raise Refused("The recognizers in force have changed. Choose its place again.")
            messages.success(request, f"Ratified. {ratify(proposal, user=user, reason=reason, placing=placing[1])}")
        elif decision == "withdraw":
            messages.success(request, f"Withdrawn. {withdraw(proposal, user=user, reason=reason)}")
        elif decision == "reject":
            reject(proposal, user=user, reason=reason)
            messages.success(request, "Rejected.")
        else:
            raise Refused("Choose ratify, reject or withdraw.")
    except Refused as error:
        messages.error(request, str(error))
        if (place := request.POST.get("place", "last")) != "last":
            return redirect(reverse("admin:orders_proposal_change", args=[proposal.id], query={"place": place}))
    return redirect("admin:orders_proposal_change", proposal.id)


@admin.register(Ratification)
class RatificationAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "recognizer_set", "in_force_afterwards", "recorded_by", "recorded_at")
    fields = ("proposal", "action", "reason", "recognizer_set", "in_force_afterwards", "recorded_by", "recorded_at")
    list_select_related = ("proposal",)
    search_fields = ("=recognizer_set",)
    search_help_text = "The name of a set, as a check records it."
    ordering = ("-id",)

    def in_force_afterwards(self, decision: Ratification) -> str:
        return ", then ".join(map(str, decision.proposals())) or "None"


@admin.register(PromotedExemplar)
class PromotedExemplarAdmin(ReadOnlyAdmin):
    list_display = fields = ("shape", "statement", "words", "expected", "standing", "recorded_by", "recorded_at")
    search_fields = ("shape",)
    ordering = ("-id",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[PromotedExemplar]:
        is_current = Exists(PromotedExemplar.current().filter(id=OuterRef("id")))
        return super().get_queryset(request).annotate(is_current=is_current)

    def standing(self, row: Any) -> str:
        return "current" if row.is_current else "superseded"

    def statement(self, row: PromotedExemplar) -> str:
        return row.exemplar.statement

    def words(self, row: PromotedExemplar) -> str:
        return row.exemplar.words

    def expected(self, row: PromotedExemplar) -> str:
        return f"{row.point}: {row.exemplar.expected}"
