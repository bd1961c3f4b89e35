"""All that a check is judged on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from orders.models.checks import Check
from orders.models.codec import CORRECTION, NARRATIVE_READING, STORED_RECORD
from rulebook.engine import RULEBOOK_VERSION
from rulebook.engine.facts import Order, StoredRecord
from rulebook.engine.findings import OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import Correction, NarrativeReading


class InputTexts(NamedTuple):
    """The inputs as a check stores them, with one reading and one correction for each line."""

    record: str
    readings: list[str]
    corrections: list[str]
    digest: str  # equal for two checks of a revision only if they must give the same result


@dataclass(frozen=True, slots=True)
class CheckInputs:
    """Use `dataclasses.replace` to ask what other inputs would have given."""

    order: Order
    record: StoredRecord
    narratives: Sequence[NarrativeReading]
    corrections: Sequence[Correction]
    rulebook_version: str = RULEBOOK_VERSION

    @classmethod
    def of(cls, check: Check) -> Self:
        """For many checks, select "revision" and prefetch "lines__line" first."""
        lines = check.lines.all()
        return cls(
            check.revision.as_facts(each.line for each in lines),
            check.stored_record,
            [each.narrative_reading for each in lines],
            [each.correction for each in lines],
            check.rulebook_version,
        )

    def judge(self) -> OrderFinding:
        return judge_order(self.order, self.record, self.narratives, self.corrections, version=self.rulebook_version)

    def as_texts(self, read_by: Sequence[str]) -> InputTexts:
        record = STORED_RECORD.dump(self.record)
        readings = [NARRATIVE_READING.dump(each) for each in self.narratives]
        corrections = [CORRECTION.dump(each) for each in self.corrections]
        whole = "\n".join((self.rulebook_version, *read_by, record, *readings, *corrections))
        return InputTexts(record, readings, corrections, hashlib.sha256(whole.encode()).hexdigest())
