from decimal import Decimal

import pytest

from rulebook.models import Clauses, Event
from rulebook.record_history import Load
from rulebook.records import store_records

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "before, after, is_change",
    [
        ("12.5", "12.5", False),
        ("10", "10", False),
        ("10", "10.000", False),
        (None, None, False),
        ("10", "10.000001", True),
        (None, "0", True),
        ("0", None, True),
    ],
)
def test_a_figure_is_listed_only_if_its_value_changed(before, after, is_change):
    for discount, reductions in ((before, "credited"), (after, "swap-only")):
        clauses = Clauses(agreement="MSA-1", discount_pct=discount and Decimal(discount), reductions=reductions)
        store_records([clauses], actor="lee")
    fields = {change.field for change in Load.of(Event.objects.latest("seq")).changes}
    assert fields == ({"reductions", "discount %"} if is_change else {"reductions"})
