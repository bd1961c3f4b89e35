"""A seller's note that the mail server will never take."""

from orders.models import OrderState, WaitingNotice
from orders.notifying.following import addressed
from orders.notifying.seller_notes import not_sent
from rulebook.models import Event
from rulebook.trail.actions import NOTE_UNDELIVERED
from rulebook.trail.chain import SYSTEM, record, writing


def give_up_note(note: WaitingNotice, problem: str) -> None:
    """It goes in the order's history too, since mail may not reach the reviewer either."""
    with writing():
        deleted, _ = WaitingNotice.objects.filter(id=note.id).delete()
        if not deleted:
            return
        returned = Event.objects.get(seq=note.return_seq or 0)
        state = OrderState.objects.get(number=returned.subject.partition(":")[2])
        record(NOTE_UNDELIVERED, actor=SYSTEM, subject=returned.subject, data={"to": note.recipient})
        message = not_sent(state, returned, f"It could not be delivered to {note.recipient}.", problem)
        WaitingNotice.objects.bulk_create(addressed(message))
