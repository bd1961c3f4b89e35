"""How a hold names another sheet."""

from orders.intake.accounting import Ledger
from orders.intake.errors import quoted

SHEET_ADVICE = "(if the sheet is harmless, add harmless = [{}] to the mapping, or its name to COTERM_HARMLESS_COLUMNS)"


def hold_on_sheet(ledger: Ledger, sheet: str, text: str, why: str) -> None:
    ledger.hold(text, f"on the sheet {quoted(sheet)} {why} {SHEET_ADVICE.format(quoted(sheet, 200))}")
