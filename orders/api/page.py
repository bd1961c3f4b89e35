"""The admin page on which a person can read the API's schema and try a call."""

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.template.response import TemplateResponse

from orders.api.routes import openapi_schema


def try_the_api(request: HttpRequest) -> TemplateResponse:
    if not request.user.has_perm("orders.view_orderstate"):
        raise PermissionDenied
    context = admin.site.each_context(request) | {"title": "The API", "schema": openapi_schema()}
    return TemplateResponse(request, "admin/orders/api.html", context)
