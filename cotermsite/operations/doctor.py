"""What is misconfigured, and where each setting came from. No model is called, and no row is written."""

import os
import stat
from collections.abc import Callable, Iterator
from datetime import timedelta
from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple

import requests
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core import checks
from django.db import Error, connection
from django.utils import timezone

from cotermsite.environment import DEFAULT_OF_SETTING, FILE_OF_SETTING, HOME
from cotermsite.operations.connections import examine_notices, examine_salesforce
from cotermsite.operations.secrets import HIDDEN, is_secret, without_secrets
from cotermsite.operations.services import BROKER_ERRORS, answering_workers, pending_migrations, waiting_messages
from orders.models import Job
from orders.reading.base import ReaderUnavailable
from orders.reading.desk import desk_reader
from rulebook.models import Head, Verification
from rulebook.trail.chain import WRONG_KEY, seal_of
from rulebook.trail.verify import TrailBroken, verify_guards

SHORTEST_SECRET = 32


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


class Setting(NamedTuple):
    name: str
    value: str
    source: str


Findings = Iterator[tuple[Level, str]]


def settings_in_force() -> Iterator[Setting]:
    for name, default in sorted(({"COTERM_HOME": str(HOME)} | DEFAULT_OF_SETTING).items()):
        given = os.environ.get(name, "").strip()
        generated = is_secret(name) and name in FILE_OF_SETTING and FILE_OF_SETTING[name].name != ".env"
        source = str(FILE_OF_SETTING.get(name, "environment")) if given or generated else "default"
        value = HIDDEN if is_secret(name) and (given or generated) else without_secrets(given or default)
        yield Setting(name, value, source)


def diagnose() -> Iterator[tuple[Level, str, str]]:
    """Each finding's level, topic and message."""
    examinations: list[Callable[[], Findings]] = [_names, _secrets, _security, _broker, _provider, _database]
    if all(level != Level.PROBLEM for level, _ in _database()):
        examinations += [_trail, _users, _reader, _jobs, _salesforce, _notices]
    for examine in examinations:
        for level, message in examine():
            yield level, examine.__name__.strip("_"), without_secrets(message)


def _names() -> Findings:
    known = {"COTERM_HOME", *DEFAULT_OF_SETTING}
    for name in sorted(set(os.environ) - known):
        if name.startswith("COTERM_") and not name.startswith("COTERM_TEST_"):
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1))
            yield Level.WARNING, f"{name} is set, but is not a setting.{guess}"


def _secrets() -> Findings:
    for name in ("COTERM_SECRET_KEY", "COTERM_TRAIL_KEY", "COTERM_METRICS_TOKEN"):
        if 0 < len(os.environ.get(name, "")) < SHORTEST_SECRET:
            yield Level.WARNING, f"{name} is under {SHORTEST_SECRET} characters, so it may be guessed."
    for path in sorted({path for name, path in FILE_OF_SETTING.items() if is_secret(name) or name.endswith("_URL")}):
        if path.stat().st_mode & stat.S_IROTH and path.parent.stat().st_mode & stat.S_IXOTH:
            yield Level.WARNING, f"Every user of this machine can read {path}. Run `chmod 600` on it."


def _security() -> Findings:
    messages = checks.run_checks(include_deployment_checks=settings.COTERM_PUBLIC)
    for message in messages:
        yield Level.PROBLEM if message.is_serious() else Level.WARNING, f"{message.id}: {message.msg}"
    if "*" in settings.ALLOWED_HOSTS:
        yield Level.WARNING, "COTERM_ALLOWED_HOSTS allows any name. List the ones that you use."
    elif not messages:
        yield Level.OK, "HTTPS only; `check --deploy` passes." if settings.COTERM_PUBLIC else "For this machine only."


def _broker() -> Findings:
    if not settings.REDIS_URL:
        yield Level.OK, "None: tasks run in the process, and only `serve` keeps a schedule."
        return
    try:
        waiting = waiting_messages()
    except BROKER_ERRORS as error:
        yield Level.PROBLEM, f"Redis cannot be used. Check REDIS_URL. {error}"
        return
    if workers := answering_workers():
        yield Level.OK, f"Redis answers. Workers: {workers}. Messages waiting: {waiting}."
    else:
        yield Level.WARNING, "Redis answers, but no worker does. Start one: celery -A cotermsite worker"


def _provider() -> Findings:
    if not settings.COTERM_OIDC_ISSUER:
        return
    try:
        reply = requests.get(f"{settings.COTERM_OIDC_ISSUER}/.well-known/openid-configuration", timeout=10)
        reply.raise_for_status()
        yield Level.OK, f"Single sign-on goes to {reply.json()['authorization_endpoint']}."
    except (requests.RequestException, KeyError, TypeError) as error:
        yield Level.PROBLEM, f"COTERM_OIDC_ISSUER gives no OpenID configuration: {error}"


def _database() -> Findings:
    try:
        pending = pending_migrations()
    except Error as error:
        yield Level.PROBLEM, f"{connection.display_name} cannot be used. Check DATABASE_URL. {error}"
        return
    if pending:
        yield Level.PROBLEM, f"Migrations not applied: {pending}. Run `migrate`."
    else:
        yield Level.OK, f"{connection.display_name} answers, and is up to date."


def _trail() -> Findings:
    head, last = Head.objects.first(), Verification.objects.order_by("id").last()
    interval = timedelta(hours=settings.COTERM_VERIFY_HOURS)
    try:
        verify_guards()
    except TrailBroken as broken:
        yield Level.PROBLEM, str(broken)
    if head is None or head.seal != seal_of(head.seq, head.mac):
        yield Level.PROBLEM, WRONG_KEY if head else "The trail has no head. Run `verify_audit`."
    elif last and not last.intact:
        yield Level.PROBLEM, f"The last verification failed. {last.problem}"
    elif settings.REDIS_URL and head.seq and (not last or timezone.now() - last.at > 2 * interval):
        yield Level.WARNING, "Its verification is overdue. Is the scheduler running?"
    else:
        yield Level.OK, f"The key fits the head, at event {head.seq}."


def _users() -> Findings:
    if not User.objects.filter(is_active=True, is_staff=True).exists():
        yield Level.WARNING, "Nobody can sign in yet. Run `createsuperuser`."
    roles = set(Group.objects.values_list("name", flat=True))
    for role in sorted({role for _, role in settings.COTERM_OIDC_ROLES} - roles):
        yield Level.PROBLEM, f'COTERM_OIDC_ROLES names "{role}". The roles are: {", ".join(sorted(roles))}.'


def _reader() -> Findings:
    try:
        reader = desk_reader()
    except ReaderUnavailable as error:
        yield Level.PROBLEM, str(error)
    else:
        yield Level.OK, f"{reader.name} is set up." + (" Its model was not called." if reader.calls_a_model else "")


def _jobs() -> Findings:
    if given_up := Job.objects.filter(due_at=None).count():
        yield Level.WARNING, f"Given up: {given_up}. The admin's list of jobs says why."
    if late := Job.objects.filter(due_at__lt=timezone.now() - timedelta(minutes=10)).count():
        remedy = "Are the workers and the scheduler running?" if settings.REDIS_URL else "Run `run_jobs`."
        yield Level.WARNING, f"Due for over ten minutes: {late}. {remedy}"


def _salesforce() -> Findings:
    return ((Level(level), message) for level, message in examine_salesforce())


def _notices() -> Findings:
    return ((Level(level), message) for level, message in examine_notices())
