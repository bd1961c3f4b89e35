from dataclasses import make_dataclass
from typing import Literal

import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from pydantic import create_model

from orders.auditing import cap_check
from orders.reading.model import schemas
from orders.reporting import findings as reporting


def test_the_product_passes():
    assert cap_check.check_cap() == []


@pytest.mark.parametrize(
    "name",
    [
        "book_order",
        "approved",
        "autoApprove",
        "invoice_now",
        "reprice",
        "corrected_price",
        "discount_pct",
        "waiver",
        "amount_owed",
        "cancel_subscription",
        "next_action",
    ],
)
def test_a_forbidden_field_deep_in_a_reply_fails_the_system_check(monkeypatch, name):
    line = create_model("Line", __base__=schemas.LineReading, **{name: (str, ...)})
    monkeypatch.setattr(schemas, "REPLIES", [create_model("Reply", lines=(list[line], ...))])
    with pytest.raises(SystemCheckError, match=f'orders.E001.*Reply has "{name}"'):
        call_command("check")


def test_so_does_a_forbidden_choice(monkeypatch):
    monkeypatch.setattr(schemas, "REPLIES", [create_model("Reply", next=(Literal["wait", "approve"], ...))])
    assert ['"approve"' in error.msg for error in cap_check.check_cap()] == [True]


def test_so_does_a_forbidden_field_in_an_output(monkeypatch):
    monkeypatch.setattr(reporting, "line_object", lambda *given: {"credit_due": "1.00"})
    line = make_dataclass("Line", [("waived", bool)])
    monkeypatch.setattr(cap_check, "OrderFinding", make_dataclass("OrderFinding", [("lines", tuple[line, ...])]))
    assert [error.msg.split('"')[1] for error in cap_check.check_cap()] == ["waived", "credit_due"]
