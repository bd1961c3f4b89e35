from datetime import timedelta

import pytest
from django.utils import timezone

from cotermsite.tasks import verify_trail_if_due
from rulebook.models import Event, Verification
from rulebook.trail.chain import record
from rulebook.trail.guards import lift_guards

pytestmark = pytest.mark.django_db


def test_the_trail_is_verified_once_a_day_and_a_break_is_logged(caplog):
    record("test.happened", actor="ada")
    verify_trail_if_due()
    lift_guards()
    Event.objects.update(actor="eve")
    verify_trail_if_due()
    assert [each.intact for each in Verification.objects.all()] == [True]

    Verification.objects.update(at=timezone.now() - timedelta(hours=25))
    verify_trail_if_due()
    assert not Verification.objects.latest().intact
    assert "Event 1 (test.happened) was altered" in caplog.text
