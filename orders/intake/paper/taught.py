"""Which mapping applies to a form: the one given with it, or an earlier one whose every label it has."""

from collections.abc import Sequence

from orders.intake.options import IntakeOptions
from orders.intake.paper.sheets import Row
from orders.intake.table.mapping import Mapping, parse_mapping
from orders.intake.values.text import squash


def mapping_for(rows: Sequence[Row], options: IntakeOptions) -> tuple[Mapping, bool]:
    """The mapping, and whether it is an earlier one."""
    if not options.mapping and options.taught:
        words = {squash(word.text) for row in rows for phrase in row.phrases for word in phrase.words}
        for mapping in map(parse_mapping, options.taught):
            if mapping.headers and all(
                words.issuperset(map(squash, each.split())) for each in mapping.headers.values()
            ):
                return mapping, True
    return parse_mapping(options.mapping), False
