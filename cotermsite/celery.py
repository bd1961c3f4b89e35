"""The Celery app: `celery -A cotermsite worker`, and one `celery -A cotermsite beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cotermsite.settings")

app = Celery("coterm")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for threads other than the one that imported this
