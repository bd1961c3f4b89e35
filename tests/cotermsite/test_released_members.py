"""Every class of a release keeps its attributes, and every call still binds. The lists are never regenerated."""

import io
from datetime import date
from pkgutil import resolve_name

import pytest

from orders.intake import IntakeOptions
from orders.intake.table.layouts import LINES
from orders.intake.table.opening import open_tables
from orders.intake.values.notation import Notation
from orders.models import Line, LineCheck
from orders.public import draft_from_fields, import_orders
from tests.cotermsite.test_released_names import TRAINING_EXTRA
from tests.installations import ROOT
from tests.orders.api.conftest import an_order
from tests.released_surface import arguments_of, attributes_of

RELEASED = [row.split("\t") for row in (ROOT / "tests/data/releases/0.1.0-members.txt").read_text().splitlines()]


def released(*, calls):
    for path, said in RELEASED:
        if said.startswith("(") == calls:
            try:
                yield path, resolve_name(path), said.strip("()").split()
            except ModuleNotFoundError as error:
                assert error.name.partition(".")[0] in TRAINING_EXTRA


def by_position(arguments):
    end = next((at for at, each in enumerate(arguments) if each.startswith("*")), None)
    return [each.rstrip("=") for each in arguments[:end] if each != "/"]


def still_binds(old, function):
    """The same names in the same places, with no default lost and nothing more required."""
    new = arguments_of(function)
    required = {each for each in new if each.isidentifier()}
    return (
        by_position(new)[: len(by_position(old))] == by_position(old)
        and all(each in new or f"{each}=" in new for each in old if each not in ("*", "/"))
        and required <= set(old)
        and ("/" in old or "/" not in new)
    )


def test_every_class_of_0_1_0_has_its_attributes():
    lost = [
        f"{path}.{name}"
        for path, cls, names in released(calls=False)
        for name in set(names) - attributes_of(cls)
        if not hasattr(cls, name)
    ]
    assert sorted(lost) == []


def test_every_call_of_0_1_0_still_binds():
    calls = released(calls=True)
    assert [(path, arguments_of(now)) for path, now, old in calls if not still_binds(old, now)] == []


@pytest.mark.parametrize(
    ("now", "binds"),
    [
        (lambda a, b=1, new=2, *, c=3, newer=4: None, True),
        (lambda a, new=2, b=1, *, c: None, False),
        (lambda a, b, *, c: None, False),
        (lambda a, *, b=1, c: None, False),
        (lambda a, b=1, *, c, new: None, False),
        (lambda a, b=1, *, renamed=3: None, False),
    ],
)
def test_the_comparison_sees_each_way_to_break_a_call(now, binds):
    assert still_binds(["a", "b=", "*", "c"], now) is binds


def test_a_survey_that_has_run_knows_the_rows_that_are_not_lines():
    header = "order,agreement,order_date,sku,type,quantity,unit_price,service_start,coterm_end,extended"
    line = "AO-1,MSA-1,2026-09-05,CORE,Expansion,10,200.00,2026-09-19,2026-12-31,569.80"
    file, options = io.BytesIO(f"Add-ons\n{header}\n{line}\nPage 1\n".encode()), IntakeOptions()
    with open_tables(file, [LINES], options, is_workbook=False) as tables:
        survey = resolve_name("orders.intake.table.survey:Survey")(*tables[0], options, Notation(options))
        survey.run()
    assert (survey.skipped, survey.strays, survey.unchanged) == ([1, 4], [], [])


def test_neighbours_by_a_date_pass_over_undated_lines(db):
    for number, start in (("AO-1", "2026-09-19"), ("AO-2", None), ("AO-3", "2026-09-10")):
        line = {"service_start": start, "coterm_end": start and "2026-12-31"}
        list(import_orders(draft_from_fields(an_order(order=number, line=line)), reader="columns"))
    late, undated, early = Line.objects.all()
    assert (early.get_next_by_service_start(), late.get_previous_by_service_start()) == (late, early)
    assert late.get_next_by_coterm_end() == early
    assert LineCheck.objects.get(line=late).get_previous_by_effective_start().effective_start == date(2026, 9, 10)
    for ask in (undated.get_next_by_service_start, late.get_next_by_service_start):
        with pytest.raises(Line.DoesNotExist):
            ask()
