"""Accounting for a source: whatever could be a charge is a line, adds up, is known to be harmless, or holds the order.

Every format gives what it did not read as a line to a `Ledger`, and the columns that it did not read to `OtherColumns`.
"""

from orders.intake.accounting.columns import OtherColumns
from orders.intake.accounting.ledger import Ledger
from orders.intake.accounting.whole_file import FileLedger

__all__ = ["FileLedger", "Ledger", "OtherColumns"]
