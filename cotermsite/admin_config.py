from django.contrib.admin import apps


class CotermAdminConfig(apps.AdminConfig):
    default_site = "cotermsite.admin_site.CotermAdminSite"
