from datetime import date

from orders.reading.base import Narrative
from rulebook.engine.facts import Kind


def a_narrative(text, coded=Kind.EXPANSION, item="Archive vault"):
    """Ordered on Wednesday 4 March 2026, to start on Monday the 16th."""
    return Narrative(
        text=text, item=item, order_date=date(2026, 3, 4), service_start=date(2026, 3, 16), coded_kind=coded
    )
