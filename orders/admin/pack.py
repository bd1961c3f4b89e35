import secrets
import tempfile

from django import forms
from django.contrib.auth.decorators import permission_required
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from orders.pack.export import DEFAULT_SAMPLE_SIZE, MAX_SAMPLE_SIZE, PACK_EXPORTED, PackRefused, export_pack
from orders.pack.population import ORDER_DATE, RECEIVED
from rulebook.admin.base import render_page
from rulebook.models import Event, Verification


class PackForm(forms.Form):
    by = forms.TypedChoiceField(
        label="Orders",
        choices={RECEIVED: "received in the period", ORDER_DATE: "dated in the period, as in the results"},
        required=False,
        empty_value=RECEIVED,
    )
    first = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}))
    last = forms.DateField(label="To, inclusive", widget=forms.DateInput({"type": "date"}))
    sample_size = forms.IntegerField(min_value=1, max_value=MAX_SAMPLE_SIZE, initial=DEFAULT_SAMPLE_SIZE)
    seed = forms.CharField(label="Seed: any text, best chosen by the auditor", max_length=100)


@permission_required("orders.export_pack", raise_exception=True)
@require_http_methods(["GET", "HEAD", "POST"])
def pack(request: HttpRequest) -> HttpResponseBase:
    today = timezone.localdate()
    quarter_start = today.replace(month=today.month - (today.month - 1) % 3, day=1)
    initial: dict[str, object] = {"first": quarter_start, "last": today, "seed": secrets.token_hex(4)}
    initial |= request.GET.dict()
    form = PackForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        try:
            export_pack(to=archive, actor=request.user.get_username(), **form.cleaned_data)
        except PackRefused as error:
            archive.close()
            form.add_error(None, str(error))
        else:
            name = "coterm-pack-{first}-to-{last}.zip".format(**form.cleaned_data)
            return FileResponse(archive, as_attachment=True, filename=name, content_type="application/zip")
    return render_page(
        request,
        "admin/orders/pack.html",
        "Auditor's pack",
        form=form,
        exports=Event.objects.filter(action=PACK_EXPORTED).order_by("-seq")[:10],
        verification=Verification.objects.order_by("-id").first(),
    )
