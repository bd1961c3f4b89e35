import logging
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from orders.auditing.verifying import verify_audit
from rulebook.models import Verification
from rulebook.trail.verify import TrailBroken

logger = logging.getLogger(__name__)


@shared_task
def verify_trail_if_due() -> None:
    """The database says when it is due, so a scheduler that restarts every day still gets there."""
    last = Verification.objects.order_by("id").last()
    if last and timezone.now() - last.at < timedelta(hours=settings.COTERM_VERIFY_HOURS):
        return
    last_intact = Verification.objects.filter(intact=True).order_by("id").last()
    try:
        audit = verify_audit(earlier_head=last_intact.head if last_intact else "")
    except TrailBroken as broken:
        logger.error("The trail is broken. %s", broken)
    else:
        # In the log, the head is out of the reach of whoever can change the database.
        logger.info("The trail is intact: %d events, head %s", audit.events, audit.head)
