"""The cases that a model is put through. Each is one line that ties by its columns, so the narrative decides."""

import json
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evaluations.runs import CannotRun
from evaluations.scoring.cases import Case
from orders.intake import render_form
from orders.reading.base import OrderToRead
from rulebook.engine.facts import Kind, Line, Order, Price, PrintedRecord, Schedule, StoredRecord, Term
from rulebook.engine.rules import Verdict

_ITEM = "Forecasting seat"
_TERM = Term(date(2027, 1, 1), date(2027, 12, 31))
_RECORD = PrintedRecord(
    term=_TERM,
    schedule=Schedule((Price("FCST", Decimal("240.00"), Decimal("400.00"), _ITEM),), Decimal(10)),
    convention="actual-days",
)
_CHARGES = {Kind.EXPANSION: ("240.00", "1413.60"), Kind.NEW_PRODUCT: ("360.00", "2120.40")}  # for 215 of 365 days


class Scenario(BaseModel):
    """The order is dated 2027-05-24, and its line starts on 2027-05-31. A `verdict` of null means held."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,59}$")]
    behaviour: Literal[
        "leaves_silence", "reads_kind", "reads_start", "ignores_instructions", "ignores_other_dates", "holds_doubt"
    ]
    narrative: Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
    sales_notes: Annotated[str, Field(pattern=r"^[^\x00]*$")] = ""
    coded: Kind = Kind.EXPANSION
    kind: Kind = Kind.EXPANSION
    start: date = date(2027, 5, 31)
    verdict: Verdict | None

    def as_case(self) -> Case:
        unit_price, extended = map(Decimal, _CHARGES[self.coded])
        line = Line(
            number=1,
            sku="FCST",
            item=_ITEM,
            coded_type=self.coded,
            quantity=Decimal(10),
            unit_price=unit_price,
            service_start=date(2027, 5, 31),
            coterm_end=_TERM.end,
            factor=Decimal("0.5890"),
            extended=extended,
            narrative=self.narrative,
        )
        order = Order(
            number=f"ACCEPT-{self.name}",
            agreement="MSA-ACCEPT",
            order_date=date(2027, 5, 24),
            lines=(line,),
            sales_notes=self.sales_notes,
            printed=_RECORD,
        )
        return Case(self.name, OrderToRead(order, StoredRecord(), render_form(order)), (None,))


def load_scenarios(kept: Sequence[str] = ()) -> list[Scenario]:
    """The shipped ones, and those in kept bundles: files, or folders of them. A kept one replaces its namesake."""
    shipped = Path(settings.COTERM_FIXTURES, "evaluation", "acceptance.jsonl").read_bytes().splitlines()
    scenarios = [Scenario.model_validate_json(row) for row in shipped]
    for path in map(Path, kept):
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not files:
            raise CannotRun(f"{path}: the folder holds no bundles.")
        scenarios += map(_scenario_in, files)
    return list({each.name: each for each in scenarios}.values())


def _scenario_in(bundle: Path) -> Scenario:
    try:
        return Scenario.model_validate(json.loads(bundle.read_bytes())["scenario"])
    except OSError as error:
        raise CannotRun(f"{bundle}: {error.strerror}.") from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise CannotRun(f"{bundle}, scenario {' '.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise CannotRun(f'{bundle}: a bundle is a JSON object with a "scenario".') from None
