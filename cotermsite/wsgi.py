import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cotermsite.settings")
application = get_wsgi_application()

from cotermsite.operations.starting import require_the_trail_key  # noqa: E402 (it needs the models loaded)

require_the_trail_key()
