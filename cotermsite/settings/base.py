"""Apps, the database, pages and secrets."""

from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from cotermsite.environment import HOME, env, flag, secret, text

COTERM_HOME = HOME
SECRET_KEY = secret("COTERM_SECRET_KEY", "secret-key")
COTERM_TRAIL_KEY = secret("COTERM_TRAIL_KEY", "trail-key")
DEBUG = flag("COTERM_DEBUG")

# The wheel carries templates/ and fixtures/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_DATA = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
COTERM_FIXTURES = _DATA / "fixtures"
FIXTURE_DIRS = [COTERM_FIXTURES]

# An earlier app's management command overrides a later app's.
INSTALLED_APPS = [
    "cotermsite",
    "evaluations",
    "orders",
    "rulebook",
    "cotermsite.admin_config.CotermAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "cotermsite.access.events.acting_user_middleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "cotermsite.urls"
WSGI_APPLICATION = "cotermsite.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_DATA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Served straight from the installed apps, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_NUMBER_FILES = 2000  # above the upload page's own limit, which has the better message

LANGUAGE_CODE = "en"
USE_I18N = False
TIME_ZONE = text("COTERM_TIME_ZONE", "UTC")


def _database() -> dict[str, Any]:
    url = text("DATABASE_URL")
    database: dict[str, Any] = (
        env.db_url_config(url) if url else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "coterm.sqlite3"}
    )
    engine = database.get("ENGINE", "")
    if engine.endswith("sqlite3"):
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # Without recursive_triggers, INSERT OR REPLACE would pass the delete guard. The last two keep an
            # import's batch in memory until it commits, and let several batches share a checkpoint.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA recursive_triggers=ON; "
            "PRAGMA cache_size=-12000; PRAGMA wal_autocheckpoint=10000",
        }
    elif not engine.endswith("postgresql"):
        raise ImproperlyConfigured("DATABASE_URL must begin with postgres:// or sqlite://.")
    return database


DATABASES = {"default": _database()}
