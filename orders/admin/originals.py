"""An order's original file, as a download and as pictures of its pages."""

from io import BytesIO
from pathlib import PurePath
from typing import cast

from django.contrib.auth.decorators import permission_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from orders.intake.drafts import Mark
from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_DOCUMENT_BYTES
from orders.models import Original
from orders.reporting.sources import KINDS, Source
from orders.state.originals import is_intact, original_bytes
from orders.support.plain_text import one_line

may_see_orders = permission_required("orders.view_orderstate", raise_exception=True)
_ALTERED = "The kept file is not the one that the trail covers. Run verify_audit."


@may_see_orders
@require_safe
def download(request: HttpRequest, kind: str, source_id: int) -> HttpResponseBase:
    """The file is a sender's, so a browser may only save it: never show or run it as a page of this site."""
    source, original = _kept(kind, source_id)
    if not is_intact(original):
        return HttpResponse(_ALTERED, "text/plain", status=409)
    headers = {
        "Content-Disposition": content_disposition_header(True, one_line(PurePath(source.source_name).name)),
        "Content-Length": original.size,
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingHttpResponse(original_bytes(original.digest), "application/octet-stream", headers=headers)


@may_see_orders
@require_safe
def page_picture(request: HttpRequest, kind: str, source_id: int, page: int) -> HttpResponse:
    from orders.intake.documents.pictures import page_png  # its libraries are slow to import

    source, original = _kept(kind, source_id)
    if original.size > MAX_DOCUMENT_BYTES:
        raise Http404("The file is not a PDF.")
    if not is_intact(original):
        return HttpResponse(_ALTERED, "text/plain", status=409)
    lines = set(request.GET.get("lines", "").split(","))
    marks = [mark for mark in map(Mark._make, source.page_marks or ()) if str(mark.line) in lines]
    try:
        return HttpResponse(page_png(BytesIO(b"".join(original_bytes(original.digest))), page, marks), "image/png")
    except Unreadable as error:
        raise Http404(error.cause) from None


def _kept(kind: str, source_id: int) -> tuple[Source, Original]:
    if kind not in KINDS:
        raise Http404("There is no such source.")
    source = cast(Source, get_object_or_404(KINDS[kind], id=source_id))
    return source, get_object_or_404(Original, digest=source.source_digest)
