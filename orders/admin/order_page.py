"""The order page, and the note for the seller."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import AbstractUser
from django.http import Http404, HttpRequest, QueryDict
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode

from orders.checking.marks import marks_of, marks_on
from orders.checking.results import steps_of_dispute
from orders.models import Check, Closure, DisputeStep, OrderState, Outcome, SignOff
from orders.reporting.changes import changes_in
from orders.reporting.cited_rows import SourceTable
from orders.reporting.history import history_of
from orders.reporting.sources import sources_of
from orders.reporting.workings import Workings
from orders.review.assigning import reviewers
from orders.review.disputes import next_stages
from orders.review.standing import LONGEST_TEXT, why_not_decide
from orders.support.unsent import unsent_form, written_in

FILTERS = "_changelist_filters"  # the admin's own name for the list that a page was reached from


def reviewer_of(request: HttpRequest) -> AbstractUser:
    return cast(AbstractUser, request.user)


def filters_of(request: HttpRequest) -> QueryDict:
    return QueryDict(urlencode({FILTERS: request.GET[FILTERS]}) if request.GET.get(FILTERS) else "")


def order_url(request: HttpRequest, state: OrderState) -> str:
    return reverse("admin:orders_orderstate_change", args=[state.id], query=filters_of(request))


def queue_url(request: HttpRequest) -> str:
    return f"{reverse('admin:orders_orderstate_changelist')}?{request.GET.get(FILTERS, '')}".removesuffix("?")


def order_page(request: HttpRequest, state: OrderState, *, refused: str = "", unsent: str = "") -> TemplateResponse:
    """`refused` names a form that was just refused, and `unsent` one that met an expired sign-in. It keeps its text."""
    typed = unsent_form(request) if unsent else request.POST
    check, user = _check_asked_for(request, state), reviewer_of(request)
    revision = check.revision if check else state.revision
    is_current = check is None or check.id == state.current_check_id
    may_act = is_current and user.has_perm("orders.review_orders")
    context = _about(request, state, check) | {
        "revision": revision,
        "is_current": is_current,
        "may_act": may_act,
        "may_correct": may_act and state.outcome != Outcome.CLOSED,
        "why_not_decide": may_act and why_not_decide(state, user),
        "next_stages": next_stages(state),
        "reviewers": reviewers() if user.has_perm("orders.lead_desk") else [],
        "changes": changes_in(revision),
        "sources": sources_of(revision, check, is_current=is_current),
        "history": history_of(state.number),
        "queue_url": queue_url(request),
        "order_url": order_url(request, state),
        "filters": filters_of(request),
        "typed": {refused or unsent: typed},
        # The form may be gone from the page by now.
        "unrecorded": written_in(typed) if refused else "",
        "marks": marks_on([check.id])[check.id].values() if check and state.marked else [],
        "longest_text": LONGEST_TEXT,
    }
    return TemplateResponse(request, "admin/orders/order.html", context, status=409 if refused else 200)


def seller_note(request: HttpRequest, state: OrderState) -> TemplateResponse:
    if state.current_check is None:
        raise Http404("The order has not been checked yet.")
    steps = state.current_check.dispute_steps.exclude(reference="")
    returned = steps_of_dispute(state).filter(stage=DisputeStep.Stage.RETURNED)
    context = _about(request, state, state.current_check) | {
        "step": steps.last(),
        "returned": returned.exclude(comment="").last(),
        "marks": marks_of(state),
    }
    return TemplateResponse(request, "admin/orders/seller_note.html", context)


def _about(request: HttpRequest, state: OrderState, check: Check | None) -> dict[str, Any]:
    return admin.site.each_context(request) | {
        "title": state.number,
        "state": state,
        "check": check,
        "source_table": SourceTable((check.revision if check else state.revision).source_text, state.number),
        "workings": check and Workings(check),
        "sign_off": check and SignOff.objects.filter(order_check=check).first(),
        "closure": check and Closure.objects.filter(order_check=check).first(),
    }


def _check_asked_for(request: HttpRequest, state: OrderState) -> Check | None:
    if "check" not in request.GET:
        return state.current_check
    try:
        return Check.objects.get(id=int(request.GET["check"]), revision__order=state.number)
    except (ValueError, Check.DoesNotExist):
        raise Http404("The order has no such check.") from None
