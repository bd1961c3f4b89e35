"""Hosts, HTTPS and logs."""

from cotermsite.environment import text

ALLOWED_HOSTS = text("COTERM_ALLOWED_HOSTS", "127.0.0.1,localhost").replace(",", " ").split()
