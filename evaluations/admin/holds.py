"""The ranking of holds, and the way from it to a proposal."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from evaluations.models import PromotedExemplar
from evaluations.teaching.exemplars import Point, from_jsonl
from evaluations.teaching.holds import RECENT, desk_holds
from evaluations.teaching.lint import shipped_files
from evaluations.teaching.promoting import promote
from evaluations.teaching.proposals import FEWEST_EXEMPLARS, in_force, propose
from evaluations.teaching.shapes import DESCRIPTIONS, UNCATEGORIZED
from orders.models import Correction, Proposal
from orders.review.errors import Refused
from rulebook.admin.base import render_page

PAGES = "admin/evaluations/teaching"
REVIEW = "orders.review_orders"
SIGHTINGS_PER_PAGE = 50


@permission_required("orders.view_orderstate", raise_exception=True)
@require_safe
def ranking(request: HttpRequest) -> HttpResponse:
    ranked = desk_holds()
    return render_page(
        request,
        f"{PAGES}/holds.html",
        "Holds",
        ranked=ranked,
        most=max((len(each.sightings) for each in ranked), default=0),
        recent=RECENT,
        in_force=in_force(),
        waiting=Proposal.objects.filter(decisions=None).order_by("id"),
        shipped=[(path.stem, path.stem.rpartition("-v")[0]) for path in shipped_files()],
    )


@permission_required("orders.view_orderstate", raise_exception=True)
@require_http_methods(["GET", "HEAD", "POST"])
def shape(request: HttpRequest, name: str) -> HttpResponse:
    promoted = [each.exemplar for each in PromotedExemplar.current().filter(shape=name)]
    files = [path for path in shipped_files() if path.stem.rpartition("-v")[0] == name]
    shipped = [each for path in files for each in from_jsonl(path.read_text("utf-8"))]
    if not (promoted or shipped or name in DESCRIPTIONS):
        raise Http404
    exemplars = [*promoted, *shipped]
    chosen = request.POST.getlist("exemplar") if request.POST else [each.id for each in promoted or shipped]
    if request.method == "POST":
        if not request.user.has_perm(REVIEW):
            raise PermissionDenied
        user = request.user.get_username()
        try:
            proposal = propose([each for each in exemplars if each.id in chosen], author=user, actor=user)
        except Refused as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"Proposed {proposal}. Nothing changes until another lead ratifies it.")
            return redirect("admin:orders_proposal_change", proposal.id)
    sightings = next((each.sightings for each in desk_holds() if each.shape == name), [])
    return render_page(
        request,
        f"{PAGES}/shape.html",
        f"Shape: {name}",
        description=DESCRIPTIONS.get(name, "Named by this desk."),
        page=Paginator(sightings, SIGHTINGS_PER_PAGE).get_page(request.GET.get("page")),
        exemplars=exemplars,
        chosen=chosen,
        fewest=FEWEST_EXEMPLARS,
        proposals=Proposal.objects.filter(shape=name).prefetch_related("decisions").order_by("id"),
    )


class PromotionForm(forms.Form):
    point = forms.TypedChoiceField(label="What it teaches", coerce=Point)
    words = forms.CharField(label="The words that say so, copied from the narrative", max_length=500)
    shape = forms.CharField(
        label="Shape: choose one, or name your own", max_length=60, widget=forms.TextInput({"list": "shapes"})
    )
    hold = forms.BooleanField(label="Always hold wording like this for a person", required=False)

    def clean_shape(self) -> str:
        name = slugify(self.cleaned_data["shape"].replace("_", " "))
        if not name[:1].isalpha():
            raise forms.ValidationError("Begin the shape's name with a letter from a to z.")
        return name


@permission_required(REVIEW, raise_exception=True)
@require_http_methods(["GET", "HEAD", "POST"])
def promotion(request: HttpRequest, correction_id: int) -> HttpResponse:
    correction = get_object_or_404(Correction.objects.select_related("line__revision"), id=correction_id)
    form = PromotionForm(request.POST if request.method == "POST" else None)
    corrected = {Point.KIND: correction.kind, Point.START: correction.effective_start}
    form.fields["point"].choices = [  # type: ignore[attr-defined]
        (point.value, f"The {point} is {value}") for point, value in corrected.items() if value
    ]
    if form.is_valid():
        try:
            row = promote(correction, actor=request.user.get_username(), **form.cleaned_data)
        except Refused as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Promoted. No reading changes until a recognizer is proposed and ratified.")
            return redirect("admin:evaluations_shape", row.shape)
    named = PromotedExemplar.objects.values_list("shape", flat=True).distinct()
    shapes = sorted({*named, *DESCRIPTIONS} - {UNCATEGORIZED})
    return render_page(
        request, f"{PAGES}/promote.html", "Promote to exemplar", form=form, correction=correction, shapes=shapes
    )
