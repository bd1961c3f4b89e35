import os
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

from cotermsite.environment import text
from cotermsite.operations.schedule import keep_the_schedule
from cotermsite.operations.starting import require_the_trail_key
from cotermsite.trial import in_the_trial, only_the_trial_is_in_use
from orders.jobs.dispatch import keep_sweeping

HOST = "127.0.0.1"


class _Server(BaseApplication):
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.settings.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        keep_sweeping()
        keep_the_schedule()
        return get_wsgi_application()


class Command(BaseCommand):
    help = f"Serves the admin on {HOST}, for one machine. For a team, see docs/deployment.md."
    requires_migrations_checks = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        port = options["port"]
        if only_the_trial_is_in_use():
            self.stdout.write("Serving the trial, since this home has no data or users of its own.")
            self.stdout.flush()
            command, env = in_the_trial("serve", "--port", str(port))
            os.execve(command[0], command, env)
        try:
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError) as error:
            raise CommandError(f"Port {port} cannot be used ({error}). Choose another with --port.") from None
        require_the_trail_key()
        if not settings.COTERM_PUBLIC and not text("COTERM_SITE_URL"):
            settings.COTERM_SITE_URL = f"http://{HOST}:{port}"  # for the links in notices
        connections.close_all()  # a connection must not cross the fork
        self.stdout.write(f"Coterm is at http://{HOST}:{port}/ (Ctrl+C stops it).")
        self.stdout.flush()
        _Server(
            {
                "bind": f"{HOST}:{port}",
                "threads": 8,
                "timeout": 300,
                "graceful_timeout": 5,
                "loglevel": "warning",
                "control_socket_disable": True,
            }
        ).run()
