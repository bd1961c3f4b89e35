"""Settings, URLs, the Celery app, the admin site and the `coterm` command."""

__version__ = "0.2.0"
