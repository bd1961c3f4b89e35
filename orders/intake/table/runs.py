"""Rows that are no lines and say something only together: a wrapped sentence, a label over its figure, a list."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby

from orders.intake.accounting import Ledger
from orders.intake.accounting.announced import announced_starts
from orders.intake.accounting.sifting import broken_sentences, whole_rows
from orders.intake.table.remainder import Remainder
from orders.intake.table.rows import TableRow
from orders.intake.values.text import tidy


def account_for_runs(rows: Iterable[TableRow], remainder: Remainder) -> None:
    """Each row has already been entered alone."""
    for _, run in groupby(enumerate(rows), lambda pair: pair[1].number - pair[0]):
        texts = ["\t".join(filter(None, map(tidy, row.cells))) for _, row in run]
        if len(texts) < 2:
            continue
        for text, cell in announced_starts(texts):
            remainder.post(
                remainder.order_named(text.split("\t")), partial(Ledger.announced_start, text=text, cell=cell)
            )
        lone = [text if "\t" not in text else "\t." for text in texts]  # a table's own rows are judged by its header
        alone = {*lone, "", "."}
        whole = list(whole_rows(lone))
        for text in (*(each for each in whole if each not in alone), *broken_sentences(whole)):
            remainder.post(remainder.order_named([text]), partial(Ledger.row, text=text, is_listed=False))
