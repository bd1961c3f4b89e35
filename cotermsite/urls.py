from django.conf import settings
from django.contrib import admin
from django.urls import path, re_path
from django.views.generic import RedirectView

from orders.api.routes import api, no_such_route

handler403 = "cotermsite.access.refusals.forbidden"
handler404 = "cotermsite.access.refusals.not_found"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    re_path("^api/", no_such_route),
]

if settings.COTERM_OIDC_ISSUER:
    from cotermsite import single_sign_on

    urlpatterns += single_sign_on.install()
