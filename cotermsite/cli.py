"""The `coterm` command, which is also manage.py."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError

from cotermsite import __version__
from rulebook.trail.errors import TrailError


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(f"coterm {__version__}")
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cotermsite.settings")
    try:
        execute_from_command_line(sys.argv)
    except BrokenPipeError:  # the reader of a pipe, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except (ImproperlyConfigured, TrailError, OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(_explain(error))


def _explain(error: Exception) -> str:
    if not isinstance(error, OperationalError | ProgrammingError):
        return str(error)
    if "no such table" in str(error) or ("relation" in str(error) and "does not exist" in str(error)):
        return "The database is not set up, or is out of date. Run the `migrate` command first."
    return f"The database failed: {error}"
