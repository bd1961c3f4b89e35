from django.conf import settings
from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
]

if settings.COTERM_OIDC_ISSUER:
    from cotermsite import single_sign_on

    urlpatterns += single_sign_on.install()
