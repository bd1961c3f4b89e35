"""Writes the forms of some layouts, and scores what `check_orders` makes of them."""

import io
import json
from collections import Counter
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from shutil import which

from django.core.management import CommandError, call_command
from playwright.sync_api import sync_playwright

from tests.forms.deals import write_records
from tests.forms.drawing import as_docx, as_pdf, as_scan

RIGHT, HELD, REFUSED, WRONG = "right", "held", "refused", "wrong"


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        chromium = which("chromium") or which("chromium-browser")
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"]).new_page()


def write_forms(folder, layouts, count, page=None, *, scanned=False):
    """Gives each deal by its file."""
    write_records(folder / "records", [layout.agreement for layout in layouts])
    deals = {}
    for layout in layouts:
        for at, deal in enumerate(layout.deals(count)):
            parts, is_pdf = layout.parts(deal), layout.suffix == ".pdf" or scanned
            deals[path := folder / f"{layout.seed}-{at}{'.pdf' if is_pdf else '.docx'}"] = deal
            if not path.exists():
                data = as_pdf(page, layout, parts) if is_pdf else as_docx(layout, parts)
                path.write_bytes(as_scan(data, layout.seed) if scanned else data)
    return deals


def outcomes(folder, deals):
    """Each file's outcome, with what was said of it."""
    call_command("load_records", folder / "records", stdout=io.StringIO(), stderr=io.StringIO())
    return {path: _outcome(path, deal) for path, deal in deals.items()}


def _outcome(path: Path, deal):
    out, errors = io.StringIO(), io.StringIO()
    with suppress(CommandError, SystemExit):
        call_command("check_orders", path, "--dry-run", "--format=jsonl", stdout=out, stderr=errors)
    if not out.getvalue():
        return REFUSED, errors.getvalue().partition("\n")[0]
    found = json.loads(out.getvalue())
    said = " ".join(dict.fromkeys(note["message"] for each in (found, *found["lines"]) for note in each["notes"]))
    if found["recommendation"] is None:
        return HELD, said
    due = ("PASS", 0) if deal.at_issue is None else ("REPRICE", deal.at_issue)
    if (found["recommendation"], Decimal(found["amount_at_issue_total"])) != due or found["order"] != deal.number:
        is_partly_held = found["held"] and due[0] == "REPRICE" and found["order"] == deal.number
        return (
            HELD if is_partly_held else WRONG,
            f"{found['order']} {found['amount_at_issue_total']}, not {due}. {said}",
        )
    return HELD if found["held"] else RIGHT, said


def tally(results):
    return Counter(outcome for outcome, _ in results.values())
