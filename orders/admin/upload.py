"""Uploading order files: choose, preview, import."""

import time
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from orders.importing.arrivals import MAKE_CURRENT
from orders.importing.uploads import Upload
from orders.intake import IntakeOptions
from orders.intake.errors import BadOption
from orders.intake.limits import MAX_TABLE_BYTES, MEGABYTE
from orders.intake.table.layouts import PROFILE_NAMES
from orders.models import OrderState
from orders.reading.base import ReaderUnavailable
from orders.reading.desk import desk_reader
from rulebook.admin.base import render_page
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.money import ROUNDINGS

MAX_FILES = 500
SECONDS_PER_STEP = 1
FEW_LINES = 60  # up to this many, the preview shows them without a click
_NOT_OPTIONS = ("order_files", "make_current")
importers_only = permission_required("orders.import_orders", raise_exception=True)


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.Field):
    """Takes even an empty file, so that intake rejects it by name and the others go on."""

    widget = _FilesInput

    def validate(self, files: Any) -> None:
        super().validate(files)
        if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_TABLE_BYTES:
            raise ValidationError(
                f"Upload at most {MAX_FILES} files and {MAX_TABLE_BYTES // MEGABYTE} MB at a time, or use check_orders."
            )


def _choice(flag: str, choices: Any) -> forms.ChoiceField:
    pairs = choices.items() if isinstance(choices, dict) else [(name, name) for name in choices]
    return forms.ChoiceField(choices=[("", "From the file"), *pairs], required=False, help_text=flag)


class UploadForm(forms.Form):
    order_files = _FilesField(error_messages={"required": "Choose at least one file."})
    make_current = forms.BooleanField(required=False)
    date_order = _choice("--date-order", {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"})
    decimal_mark = _choice("--decimal-mark", {".": "Point: 1,234.50", ",": "Comma: 1.234,50"})
    separator = _choice("--separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe"})
    profile = _choice("--profile", PROFILE_NAMES)
    end_dates = _choice("--end-dates", ("inclusive", "exclusive"))
    convention = _choice("--convention", list(CONVENTIONS))
    rounding = _choice("--rounding", list(ROUNDINGS))
    price_period_months = forms.IntegerField(required=False, help_text="--price-period-months")
    encoding = forms.CharField(required=False, help_text="--encoding")
    time_zone = forms.CharField(required=False, help_text="--time-zone")
    sheet = forms.CharField(required=False, help_text="--sheet")
    mapping = forms.CharField(
        required=False,
        help_text="--mapping",
        widget=forms.Textarea({"rows": 3, "placeholder": 'our_column = "Their header"'}),
    )

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if name not in _NOT_OPTIONS}
        try:
            self.options = IntakeOptions(**given)
        except BadOption as error:
            raise ValidationError(str(error.with_flag())) from None


@importers_only
@require_http_methods(["GET", "HEAD", "POST"])
def choose(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        given, owner = form.cleaned_data, request.user.get_username()
        upload = Upload.stage(given["order_files"], form.options, owner=owner, make_current=given["make_current"])
        return redirect("admin:orders_upload_files", upload.token)
    return render_page(request, "admin/orders/upload.html", "Upload orders", form=form, max_files=MAX_FILES)


@importers_only
@require_http_methods(["GET", "HEAD", "POST"])
def files(request: HttpRequest, token: UUID) -> HttpResponse:
    try:
        upload = Upload(token)
    except FileNotFoundError:
        upload = None
    if upload is None or upload.owner != request.user.get_username():
        raise Http404("There is no such upload. Uploads are kept for a day.")
    if request.method == "POST":
        return _act(request, upload)
    reports, pending = upload.reports(), upload.pending()
    ids = dict(
        OrderState.objects.filter(number__in=[n for each in reports for n in each.orders]).values_list("number", "id")
    )
    return render_page(
        request,
        "admin/orders/upload_files.html",
        "Preview" if pending else "Imported",
        rows=[(each, [(number, ids.get(number)) for number in each.orders]) for each in reports],
        pending=len(pending),
        orders=upload.order_count(),
        rejected=sum(each.rejected for each in reports),
        common_cause=upload.common_cause(),
        remarks=[(each.name, remark) for each in reports for remark in each.remarks],
        make_current=upload.make_current,
        offers_make_current=any(MAKE_CURRENT in said for each in reports for said in each.remarks + each.rejections),
        few_lines=sum(each.lines_shown for each in reports) <= FEW_LINES,
    )


def _act(request: HttpRequest, upload: Upload) -> HttpResponse:
    if "discard" in request.POST:
        upload.discard()
        return redirect("admin:orders_upload")
    if "make_current" in request.POST:
        upload.preview(make_current=bool(request.POST["make_current"]))
        return redirect(request.path)
    # The page's script asks for a step at a time, to draw progress. Without it, one request does everything.
    in_steps, began = "step" in request.POST, time.monotonic()
    if is_outdated := upload.has_more_to_say():
        messages.warning(request, "Nothing was imported: stored orders have changed since the preview. Read it again.")
    try:
        reader = desk_reader()
        for index in () if is_outdated else upload.pending():
            upload.import_file(index, reader=reader)
            if in_steps and time.monotonic() - began > SECONDS_PER_STEP:
                return JsonResponse({"pending": len(upload.pending())})
    except ReaderUnavailable as error:
        messages.error(request, str(error))
    return JsonResponse({"pending": 0}) if in_steps else redirect(request.path)
