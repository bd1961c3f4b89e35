"""The real settings in a throwaway home, so that no test sees the developer's data, keys or servers."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name in ("DATABASE_URL", "REDIS_URL") or (_name.startswith("COTERM_") and not _name.startswith("COTERM_TEST_")):
        del os.environ[_name]

_home = os.environ["COTERM_HOME"] = tempfile.mkdtemp(prefix="coterm-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
if _url := os.environ.get("COTERM_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _url

from cotermsite.settings import *  # noqa: E402, F403
from cotermsite.settings import DATABASES  # noqa: E402

if not _url:
    # A file, not memory, so that threads and child processes share it.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_home, "coterm.sqlite3")}

# The first is quick. The second reads what a child process wrote.
PASSWORD_HASHERS = [f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("MD5", "PBKDF2")]
