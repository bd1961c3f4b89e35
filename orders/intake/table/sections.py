"""A row of one cell that heads the lines below it, such as "Professional services"."""

import re

from orders.intake.accounting.labels import word_set, words_of
from rulebook.engine.identifiers import LEGAL_FORM

_SHAPE = re.compile(r"[-–—*=\[ ]*[^\W\d_](?:[^\W\d_]|[ &/,'’()-]){1,59}[-–—*=\]: ]*")
_MOST_WORDS = 5
# With any of these it may change what the lines below it charge, or be what is left of a line.
_DOUBTFUL = word_set(
    "not no non never do don if only unless option options optional alternative alternatives scenario version rev "
    "revision draft proposed recommended pending tbd tbc hold future later next previous prior old original revised "
    "replaced superseded existing current already paid billed invoiced cancel cancelled canceled cancellation "
    "cancellations void voided deleted removed removals rejected declined lost withdrawn ignore excluded duplicate "
    "free waived complimentary included trial credit credits refund refunds returns reduction reductions less plus "
    "discount discounts discounted rebate off half per monthly quarterly weekly daily month months "
    "renewal renewals order quote agreement contract customer continued missing error test example sample "
    "fee surcharge apply applies is are was were from since until live switched activated started backdated "
    "january february march april may june july august september october november december"
)


def is_section_heading(text: str) -> bool:
    """A few words with no figure. One that begins in lower case is likelier the end of a broken narrative."""
    words = words_of(text)
    is_shaped = bool(_SHAPE.fullmatch(text)) and not text.lstrip("-–—*=[ ")[0].islower()
    return is_shaped and len(words) <= _MOST_WORDS and _DOUBTFUL.isdisjoint(words) and not LEGAL_FORM.search(text)
