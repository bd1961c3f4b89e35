from dataclasses import replace
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from orders.reporting.overview import Overview
from orders.review.signing import sign_off
from tests.builders import PRINTED, a_line
from tests.desk import MISREAD, OVERPRICED, VAGUE, seen, store

pytestmark = pytest.mark.django_db


def drawn(svg):
    return [title.text for title in ElementTree.fromstring(svg).iter("title") if not title.text.endswith(": 0")]


def test_money_is_kept_apart_by_sense_stage_and_currency(ana):
    sign_off(**seen(store(OVERPRICED)), user=ana, agrees=True)
    store(MISREAD, number="AO-2")
    store(a_line(coterm_end="2027-09-18"), number="AO-3", printed=replace(PRINTED, currency="EUR"))
    assert list(Overview().money) == [
        ("EUR", "", ["0.00", "0.00", "569.80", "569.80"]),
        ("USD", "", ["28.49", "-49.20", "0.00", "-20.71"]),
        ("USD", "To review", ["0.00", "-49.20", "0.00", "-49.20"]),
        ("USD", "Reviewed", ["28.49", "0.00", "0.00", "28.49"]),
    ]


def test_a_revised_order_counts_once():
    store(OVERPRICED)
    store(MISREAD, raised_by="M. Hallberg, for Quarrenden Systems")
    store(VAGUE, number="AO-2")
    store(number="AO-3")
    overview = Overview()
    assert {each.key: each.orders for each in overview.figures if each.orders} == {"to-review": 3, "open": 2, "held": 1}
    assert list(overview.money) == [("USD", "", ["0.00", "-49.20", "0.00", "-49.20"])]
    assert drawn(overview.by_verdict) == ["Proration: 1", "Every line ties: 1"]
    assert drawn(overview.by_seller) == ["M. Hallberg: 1"]
    assert drawn(overview.by_week) == ["31 Aug: 3"]


def test_only_unfinished_orders_age(ana, monkeypatch):
    store()
    sign_off(**seen(store(number="AO-2", agreement="MSA-2")), user=ana, agrees=True)
    later = timezone.now() + timedelta(days=9)
    monkeypatch.setattr(timezone, "now", lambda: later)
    store(number="AO-3")
    assert drawn(Overview().ageing) == ["Today or yesterday: 1", "8 to 30 days: 1"]
