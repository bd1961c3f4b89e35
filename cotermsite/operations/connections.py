"""What `doctor` finds about other systems: Salesforce, and the channels for notices."""

import re
from collections.abc import Iterator
from contextlib import closing
from email.utils import getaddresses

from django.conf import settings
from django.core.mail import get_connection

from orders.connectors.salesforce.client import Client, NotFound, SyncFailed
from orders.connectors.salesforce.feeds import FEEDS, Feed
from orders.connectors.salesforce.status import sync_status
from orders.connectors.salesforce.tables import columns_of
from orders.models import SyncedGroup
from orders.notifying.channels import channels, chat_name, is_chat_url
from orders.notifying.delivering import delivery_problems
from orders.notifying.message import people_who_may
from orders.support.plain_text import one_line

Findings = Iterator[tuple[str, str]]  # the level's name, and the sentence


def examine_salesforce() -> Findings:
    """Signs in and asks which fields can be read. No row is pulled."""
    if not (settings.COTERM_SALESFORCE_URL or settings.COTERM_SALESFORCE_CLIENT_ID):
        return
    try:
        with closing(Client()) as client:
            client.sign_in()
            findings = [finding for feed in FEEDS for finding in _access_to(client, feed)]
    except SyncFailed as error:
        yield "problem", str(error)
    else:
        usage = " It has used {:,} of its {:,} daily API requests.".format(*client.usage) if client.usage else ""
        yield from [("ok", f"Signed in to {client.org}.{usage}"), *findings]
    if status := sync_status():
        if status.state.problem:
            yield "warning", f"The last sync failed. {status.state.problem}"
        if status.is_overdue:
            yield "warning", "The sync is overdue. Is `serve` or the scheduler running?"
    for group in SyncedGroup.objects.exclude(problem="").order_by("feed", "name"):
        yield "warning", one_line(f"Rejected from {group.feed}, {group.name}: {group.problem}")


def _access_to(client: Client, feed: Feed) -> Findings:
    try:
        columns = columns_of(client, feed)
    except NotFound:
        level = "warning" if feed.may_be_hidden else "problem"
        yield level, f"The integration user cannot read {feed.sobject}, so no {feed.name} are pulled."
        return
    if not client.count(feed.query([feed.key])):
        return
    if columns.lacking:
        yield "problem", f"The {feed.name} need {', '.join(columns.lacking)}, which the integration user cannot read."
    if columns.left_out:
        yield "warning", f"The {feed.name} are pulled without {', '.join(columns.left_out)}."


def _is_one_address(sender: str) -> bool:
    found = getaddresses([sender])
    return len(found) == 1 and bool(re.fullmatch(r"[^@\s]+@[^@\s]+", found[0][1]))


def examine_notices() -> Findings:
    """Nothing is sent."""
    if settings.EMAIL_HOST:
        try:
            with get_connection():
                yield "ok", f"The mail server {settings.EMAIL_HOST} answers."
        except OSError as error:
            yield "problem", f"The mail server cannot be used. Check COTERM_EMAIL_URL. {error}"
        if not _is_one_address(settings.DEFAULT_FROM_EMAIL):
            yield "problem", "COTERM_EMAIL_FROM must hold one address, like Deal desk <deal-desk@example.com>."
        if unreachable := [user.username for user in people_who_may("review_orders") if not user.email]:
            yield "warning", f"These reviewers have no email address: {', '.join(unreachable)}."
    elif settings.COTERM_SELLER_DOMAINS:
        yield "warning", "Sellers' notes go by email, and COTERM_EMAIL_URL is not set."
    for number, url in enumerate(settings.COTERM_SECRET_CHAT_URLS, start=1):
        if is_chat_url(url):
            yield "ok", f"Apprise understands chat URL {number}, named {chat_name(url)}. Nothing was sent to it."
        else:
            yield "problem", f"Apprise does not understand URL {number} of COTERM_CHAT_URLS."
    yield from (("warning", problem) for problem in delivery_problems())
    if not channels():
        yield "ok", "No channel is configured, so none is sent."
