"""python -m tests.forms FIRST_SEED LAYOUTS: scores the reader of forms on generated layouts."""

import os
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

parser = ArgumentParser(prog="python -m tests.forms", description=__doc__)
parser.add_argument("first_seed", type=int)
parser.add_argument("layouts", type=int)
parser.add_argument("--forms", type=int, default=2, help="of each layout")
parser.add_argument("--scans", action="store_true")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the forms here, or use those that are")
given = parser.parse_args()

with TemporaryDirectory() as home:
    os.environ |= {"COTERM_HOME": home, "DJANGO_SETTINGS_MODULE": "cotermsite.settings"}
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    call_command("migrate", verbosity=0)

    from tests.forms import scoring
    from tests.forms.layouts import Layout

    folder = given.keep or Path(home, "forms")
    layouts = [Layout(seed) for seed in range(given.first_seed, given.first_seed + given.layouts)]
    with scoring.browser_page() as page:
        deals = scoring.write_forms(folder, layouts, given.forms, page, scanned=given.scans)
    results = scoring.outcomes(folder, deals)
for path, (outcome, said) in results.items():
    if outcome != scoring.RIGHT:
        print(path.name, outcome, said.removeprefix(str(path)))
print(", ".join(f"{outcome} {count}" for outcome, count in scoring.tally(results).most_common()), "of", len(results))
