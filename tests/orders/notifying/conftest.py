from io import StringIO

import pytest
from django.core.management import call_command

from tests.desk import person
from tests.notice_servers import Mailbox, chat_webhook


def send(*options):
    call_command("send_notices", *options, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def stopped_mailbox(settings, transactional_db):
    mailbox = Mailbox()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
    return mailbox


@pytest.fixture
def mailbox(stopped_mailbox):
    with stopped_mailbox.serving():
        yield stopped_mailbox


@pytest.fixture
def chat(settings, transactional_db):
    with chat_webhook() as server:
        settings.COTERM_SECRET_CHAT_URLS = [server.url]
        yield server


@pytest.fixture
def people(transactional_db, settings):
    settings.COTERM_NOTICES = ["assigned", "second-review", "sync", "breach"]
    roles = {"ana": "reviewer", "ben": "reviewer", "lee": "lead", "aud": "auditor"}
    return {name: person(name, role, email=f"{name}@desk.example") for name, role in roles.items()}
