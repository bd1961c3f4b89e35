"""The configured channels, each a function that sends one notice or raises."""

import re
import smtplib
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.crypto import salted_hmac

from orders.models import WaitingNotice
from orders.support.plain_text import one_line
from rulebook.errors import CotermError

EMAIL = "email"
CHAT_TIMEOUT = 20
Send = Callable[[WaitingNotice], None]
_WEBHOOKS = ("JSON", "XML", "Form")  # Apprise names a plain webhook after the format that it posts
# Apprise escapes markup. What is left are mentions and bare links, which a zero-width space breaks.
_STILL_LIVE_IN_CHAT = re.compile(r"[@<]|:(?=//)|www(?=\.)", re.IGNORECASE)


class ChannelDown(CotermError):
    pass


class NoticeRefused(CotermError):
    """The channel works, and will not take this one notice."""


class RefusedForGood(NoticeRefused):
    """The mail server answered 5xx."""


def chat_name(url: str) -> str:
    """It stays with the URL wherever that is listed. The trail's key is used because it survives a restore."""
    return "chat-" + salted_hmac("chat-channel", url, settings.COTERM_TRAIL_KEY, algorithm="sha256").hexdigest()[:10]


def channels() -> dict[str, Send]:
    found: dict[str, Send] = {EMAIL: _send_email} if settings.EMAIL_HOST else {}
    return found | {chat_name(url): partial(_send_chat, url) for url in settings.COTERM_SECRET_CHAT_URLS}


def _send_email(notice: WaitingNotice) -> None:
    subject = f"[Coterm] {notice.subject}".replace("=?", "= ?")  # or a mail program would decode what follows
    headers = {
        "Auto-Submitted": "auto-generated",
        "Message-ID": f"<{notice.id}.{notice.created_at.timestamp()}@coterm>",  # the same if it has to be sent again
    }
    body = "\n\n".join(filter(None, (notice.body, notice.link)))
    try:
        EmailMessage(subject, body, to=[notice.recipient], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(*next(iter(error.recipients.values()))) from None
    except smtplib.SMTPDataError as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None
    except ValueError as error:
        raise NoticeRefused(f"The mail was refused: {one_line(error)[:300]}") from None
    except OSError as error:
        raise ChannelDown(f"The mail server cannot be used: {one_line(error)[:300]}") from None


def _refusal(code: int, reply: bytes | str) -> NoticeRefused:
    words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    kind = RefusedForGood if code >= 500 else NoticeRefused
    return kind(f"The mail was refused: {code} {one_line(words)[:300]}")


def is_chat_url(url: str) -> bool:
    import apprise  # slow to import, and most processes never need it

    return apprise.Apprise.instantiate(url) is not None


def _send_chat(url: str, notice: WaitingNotice) -> None:
    """Users' text stays out of the title, which not every service escapes. No error repeats the URL."""
    import apprise

    if (service := apprise.Apprise.instantiate(url)) is None:
        raise ChannelDown("Apprise does not understand its URL.")
    text = _STILL_LIVE_IN_CHAT.sub("\\g<0>\N{ZERO WIDTH SPACE}", f"{notice.subject}\n{notice.body}")
    body = f"{text}\n{notice.link}".strip()
    if not apprise.Apprise(service).notify(body, "Coterm", body_format=apprise.NotifyFormat.TEXT, timeout=CHAT_TIMEOUT):
        name = "The webhook" if service.service_name in _WEBHOOKS else service.service_name
        raise ChannelDown(f"{name} refused the notice, or could not be reached.")
