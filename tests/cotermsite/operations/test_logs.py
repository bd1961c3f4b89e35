import json
import logging
import sys

import pytest
from django.http import HttpResponse

from cotermsite.operations.logs import JsonFormatter, TextFormatter
from cotermsite.operations.proxies import client_address


def a_record(message, exc_info=None):
    return logging.LogRecord("orders", logging.ERROR, "", 0, message, (), exc_info)


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_no_secret_reaches_a_line_or_its_traceback(formatter, monkeypatch, settings):
    monkeypatch.setenv("COTERM_API_KEY", "sk-very-secret")
    message = f"sk-very-secret {settings.COTERM_TRAIL_KEY} redis://:hunter2@cache/0?password=hunter2"
    try:
        raise ValueError(message)
    except ValueError:
        line = formatter.format(a_record(message, sys.exc_info()))
    assert line.count("*** *** redis://:***@cache/0?password=***") == 2


def test_a_message_cannot_start_a_new_line_or_drive_the_terminal():
    record = a_record("one\ntwo \x1b[2J")
    assert TextFormatter().format(record).endswith("orders: one two \N{REPLACEMENT CHARACTER}[2J")
    line = JsonFormatter().format(record)
    assert line.isprintable() and json.loads(line)["message"] == "one\ntwo \x1b[2J"


@pytest.mark.parametrize(
    ("proxies", "header", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.9, 192.0.2.1, 192.0.2.2", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.1:5000", "192.0.2.1"),
        (1, "[2001:db8::1]:5000", "2001:db8::1"),
        (1, "2001:db8::1", "2001:db8::1"),
        (1, "nonsense", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, proxies, header, address):
    settings.COTERM_PROXIES = proxies
    respond = client_address(lambda request: HttpResponse(request.META["REMOTE_ADDR"]))
    assert respond(rf.get("/", headers={"X-Forwarded-For": header})).text == address
