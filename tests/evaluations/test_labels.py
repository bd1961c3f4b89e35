import pytest

from evaluations.models import GoldLabel
from rulebook.records import InvalidRecords, store_records

TIES = {
    "order": "AO-1",
    "line": 1,
    "addon_kind": "expansion",
    "effective_start": "2026-09-19",
    "verdict": "TIES",
    "amount_at_issue": "0",
}


def test_a_changed_label_is_a_new_version(db):
    store_records([GoldLabel(**TIES)], actor="test")
    changed = TIES | {"verdict": "PRORATION-MISCOMPUTED", "amount_at_issue": "-12.40"}
    store_records([GoldLabel(**changed)], actor="test")
    (label,) = GoldLabel.in_force()
    assert (label.version, label.term, str(label.amount_at_issue)) == (2, "proration-method", "-12.40")


@pytest.mark.parametrize(
    "change", [{"verdict": "FINE"}, {"addon_kind": "upsell"}, {"amount_at_issue": "1.00"}, {"citation": "1 CORE"}]
)
def test_an_invalid_label_is_refused_by_field(db, change):
    with pytest.raises(InvalidRecords) as refused:
        store_records([GoldLabel(**TIES | change)], actor="test")
    assert [fault.field for fault in refused.value.faults] == list(change)
