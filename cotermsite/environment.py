"""Where settings come from: the environment, `.env` files, and secrets generated on first use."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

env = environ.Env()

# For each setting that did not come from the process's environment, the file that gave it.
FILE_OF_SETTING: dict[str, Path] = {}
# Every setting that was looked for, so that `doctor` can list them and spot a misspelt one.
DEFAULT_OF_SETTING: dict[str, str] = {}


def _read_env_file(path: Path) -> None:
    if path.is_file():
        already_set = set(os.environ)
        environ.Env.read_env(path, encoding="utf-8-sig")
        FILE_OF_SETTING.update(dict.fromkeys(set(os.environ) - already_set, path))


def _find_home() -> Path:
    if not os.environ.get("COTERM_HOME"):
        _read_env_file(Path.cwd() / ".env")
    home = Path(os.environ.get("COTERM_HOME") or user_data_path("coterm", appauthor=False)).expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"COTERM_HOME, {home}, cannot be used as a folder: {error.strerror}.") from None
    _read_env_file(home / ".env")
    return home


HOME = _find_home()


def text(name: str, default: str = "") -> str:
    """Unlike `env.str`, this takes a blank as unset and does not follow a leading `$`."""
    DEFAULT_OF_SETTING[name] = default
    return os.environ.get(name, "").strip() or default


def whole_number(name: str, default: int, *, minimum: int = 0) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit()) or int(value) < minimum:
        raise ImproperlyConfigured(f'{name} must be a whole number, {minimum} or more, not "{value}".')
    return int(value)


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ImproperlyConfigured(f'{name} must be true or false, not "{value}".')
    return value in ("true", "yes", "on", "1")


def secret(name: str, file_name: str) -> str:
    """The setting, or else a random value that is kept in the home folder."""
    if value := text(name):
        return value
    path = HOME / file_name
    try:
        if not path.exists():
            # Linking a finished file lets two processes start at once and agree on one value.
            with tempfile.NamedTemporaryFile("w", dir=HOME) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        value = path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{name} is not set, and {path} cannot be used: {error.strerror}.") from None
    if not value:
        raise ImproperlyConfigured(f"{name} is not set, and {path} is empty.")
    FILE_OF_SETTING[name] = path
    return value
