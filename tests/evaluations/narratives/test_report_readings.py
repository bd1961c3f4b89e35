import io
import json

import pytest
from django.core.management import CommandError, call_command

from orders.models import OrderState

HEADER = (
    "order,agreement,order_date,sku,item,type,quantity,unit_price,service_start,coterm_end,extended,narrative,"
    "term_start,term_end,convention,protected_price,list_price,discount_pct"
)
NEVER = "They have never licensed the vault before."
TEXTS = [NEVER, NEVER, "Access opened on 23 March.", "It was switched on in late March.", "Best for small teams.", ""]


@pytest.fixture
def export(tmp_path, db):
    rows = [
        f"A-{at},M-{at},2026-03-04,V,Archive vault,Expansion,1,365.00,2026-03-16,2026-12-31,291.00,{text},"
        "2026-01-01,2026-12-31,actual-days,365.00,500.00,10"
        for at, text in enumerate(TEXTS)
    ]
    (path := tmp_path / "export.csv").write_text("\n".join([HEADER, *rows]))
    return path


def test_it_counts_each_effect_with_its_words_and_stores_nothing(export):
    call_command("report_readings", export, format="json", stdout=(out := io.StringIO()))
    report = json.loads(out.getvalue())
    assert (report["lines"], report["with_text"], report["affected"]) == (6, 5, 4)
    effects = report["effects"]
    assert [each["lines"] for each in effects.values()] == [2, 1, 0, 1]
    assert effects["start_moved"]["words"] == [{"words": "23 March", "lines": 1, "first": "A-2 line 1"}]
    assert "never licensed" in effects["type_overruled"]["words"][0]["words"]
    assert not OrderState.objects.exists()


def test_a_rejected_file_is_named_and_the_rest_are_reported(export):
    out, errors = io.StringIO(), io.StringIO()
    with pytest.raises(CommandError, match="rejected: 1"):
        call_command("report_readings", export, export.with_name("missing.csv"), stdout=out, stderr=errors)
    assert "missing.csv" in errors.getvalue() and "Type overruled: 2 (33.3%)" in out.getvalue()


def test_with_no_records_a_doubt_is_held_and_the_rest_are_counted_apart(export):
    export.write_text("\n".join(row.rsplit(",", 6)[0] for row in export.read_text().splitlines()))
    call_command("report_readings", export, format="json", stdout=(out := io.StringIO()))
    report = json.loads(out.getvalue())
    assert (report["effects"]["held_on_start"]["lines"], report["effects"]["start_moved"]["lines"]) == (1, 1)
    assert report["held_otherwise"] == report["lines"] - report["affected"] > 0
