"""What `doctor` finds about other systems: a problem or not, and a sentence."""

from collections.abc import Iterator

from django.conf import settings
from django.core.mail import get_connection

from orders.notifying.channels import channels, is_chat_url
from orders.notifying.delivering import delivery_problems
from orders.notifying.message import people_who_may

Findings = Iterator[tuple[str, str]]  # the level's name, and the sentence


def examine_notices() -> Findings:
    """Nothing is sent."""
    if settings.EMAIL_HOST:
        try:
            with get_connection():
                yield "ok", f"The mail server {settings.EMAIL_HOST} answers."
        except OSError as error:
            yield "problem", f"The mail server cannot be used. Check COTERM_EMAIL_URL. {error}"
        if unreachable := [user.username for user in people_who_may("review_orders") if not user.email]:
            yield "warning", f"These reviewers have no email address: {', '.join(unreachable)}."
    elif settings.COTERM_SELLER_DOMAINS:
        yield "warning", "Sellers' notes go by email, and COTERM_EMAIL_URL is not set."
    for number, url in enumerate(settings.COTERM_SECRET_CHAT_URLS, start=1):
        if is_chat_url(url):
            yield "ok", f"Apprise understands chat URL {number}. Nothing was sent to it."
        else:
            yield "problem", f"Apprise does not understand URL {number} of COTERM_CHAT_URLS."
    yield from (("warning", problem) for problem in delivery_problems())
    if not channels():
        yield "ok", "No channel is configured, so none is sent."
