import shlex
import subprocess
from dataclasses import fields, replace
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.access.users import create_user
from cotermsite.trial import holds_nothing, in_the_trial, trial_home
from orders.checking.suggesting import settings_not_on_record
from orders.importing.corpus.fixtures import read_fixtures
from orders.importing.record_changes import every_row, load_record_rows
from orders.importing.record_tables import InvalidRows
from orders.importing.unmatched import unmatched_in
from orders.intake import IntakeOptions, add_intake_arguments, intake_options
from orders.intake.records.rows import RecordRow
from orders.intake.sorting import SortedFiles, sort_files
from orders.models import OrderState
from orders.support.plain_text import one_line, refusal
from orders.support.wording import counted
from rulebook.models import Subscription
from rulebook.models.clauses import EVERY_AGREEMENT
from rulebook.records import StoreReport, store_records
from rulebook.trail.chain import command_actor

FIRST_USER = "admin"


class Command(BaseCommand):
    help = "Migrates, loads your records, checks your orders and creates a first user. Safe to run again."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_argument_group("what to take in", "With neither, an empty desk gets the sample as a trial.")
        source.add_argument("orders", nargs="*", metavar="PATH", help="files or folders of records and orders")
        source.add_argument("--sample", action="store_true", help="put the sample in this very home, for good")
        add_intake_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["sample"] and options["orders"]:
            raise CommandError("Give either --sample or your own files: the two do not belong in one home.")
        self.is_quiet = options["sample"]  # how the sample's own files were read is of no interest
        self._tell("Preparing the database.")
        call_command("migrate", verbosity=0)
        if options["orders"]:
            self._take_in(options["orders"], options)
        elif options["sample"]:
            self._take_in_the_sample(options)
        elif holds_nothing():
            self._start_a_trial()
            return
        call_command("fill_board", stdout=self.stdout)
        try:
            call_command("verify_audit", stdout=self.stdout)
        except CommandError as error:  # the board shows it, so the admin should still start
            self.stderr.write(str(error))
        if options["orders"] and (lacking := settings_not_on_record()):
            self.stdout.write(
                f"\nNo {' or '.join(lacking)} is on record for some agreements. To find the one that explains your "
                f"orders, run:\n  coterm suggest_settings {one_line(shlex.join(map(str, options['orders'])))}"
            )
        self.stdout.write(f"\nData and keys are in {settings.COTERM_HOME}.")
        self._create_first_user()

    def _take_in(self, paths: list[Any], options: dict[str, Any]) -> None:
        try:
            intake = intake_options(options)
        except ValueError as error:
            raise CommandError(error) from None
        files = sort_files(paths, intake)
        for notice in files.skipped:
            self._tell(notice)
        if not (files.records or files.orders):
            raise CommandError(refusal("No records or orders were found.", files.missing))
        for rejection in files.missing:
            self._tell(f"Rejected {rejection}")
        report = self._load_records(files, intake) if files.records else StoreReport()
        if files.orders:
            self._check_orders(files, options)
        for sentence in unmatched_in(report):  # only now, since an exception's order comes in the same folder
            self.stdout.write(sentence)

    def _check_orders(self, files: SortedFiles, options: dict[str, Any]) -> None:
        self._tell(f"Checking the orders in {counted(len(files.orders), 'file')}.")
        reading = {field.name: options[field.name] for field in fields(IntakeOptions) if field.name in options}
        try:
            arguments = ["--", *map(str, files.orders)]
            call_command("check_orders", *arguments, stdout=self.stdout, stderr=self.stderr, **reading)
        except CommandError as error:
            if not OrderState.objects.exists():
                raise
            self.stderr.write(str(error))

    def _load_records(self, files: SortedFiles, intake: IntakeOptions) -> StoreReport:
        self._tell(f"Loading {counted(len(files.records), 'table')} of records.")
        try:
            report = load_record_rows(every_row(files.record_rows(intake), self._tell), actor=command_actor())
        except InvalidRows as invalid:  # against part of the records, sound orders would fail and faulty ones pass
            raise CommandError(refusal("No record was loaded, and no order checked.", invalid.rejections)) from None
        self.stdout.write("\n".join([*report.account, f"Records: {report}.\n"]))
        return report

    def _take_in_the_sample(self, options: dict[str, Any]) -> None:
        quarter = settings.COTERM_FIXTURES / "quarter"
        records, _ = read_fixtures([str(settings.COTERM_FIXTURES / "sample.json")])
        intake = IntakeOptions()
        rows = _without_defaults(every_row(sort_files([quarter / "records"], intake).record_rows(intake), self._tell))
        invented = {each.agreement for each in records if isinstance(each, Subscription)}
        stored = (OrderState.objects.all(), Subscription.in_force())
        # The quarter's contract numbers are no sign of the sample, since a desk may have the same.
        is_begun = any(each.filter(agreement__in=invented).exists() for each in stored)
        invented |= {row.values["agreement"] for row in rows if row.kind == "clauses"}
        if not (holds_nothing() or is_begun) or any(each.exclude(agreement__in=invented).exists() for each in stored):
            raise CommandError("This home holds a desk's own data, and the sample could never be taken out of it.")
        store_records(records, actor=command_actor())
        load_record_rows(rows, actor=command_actor())
        self._take_in([settings.COTERM_FIXTURES / "sample", quarter / "orders"], options)

    def _start_a_trial(self) -> None:
        self._tell("Checking the sample.")
        command, env = in_the_trial("setup", "--sample")
        if subprocess.run(command, env=env).returncode:
            raise CommandError(f"The sample could not be set up. To start it afresh, delete {trial_home()}.")
        self.stdout.write(
            "\nThis is a trial on invented orders, in a home of its own. `serve` shows it until you have data or users "
            f"of your own.\nFor your own orders, run `setup FOLDER`. For other commands on the trial, set "
            f"COTERM_HOME={shlex.quote(str(trial_home()))}."
        )

    def _create_first_user(self) -> None:
        if User.objects.exists():
            self.stdout.write(f"A user exists already. For a new password, run `changepassword {FIRST_USER}`.")
            return
        password = create_user(FIRST_USER, superuser=True)
        self.stdout.write(
            f"Sign in with these. The password is shown only once.\n  user: {FIRST_USER}\n  password: {password}"
        )

    def _tell(self, message: object) -> None:
        if not self.is_quiet:
            self.stderr.write(one_line(message), style_func=str)


def _without_defaults(rows: list[RecordRow]) -> list[RecordRow]:
    """Writes the quarter's `*` clauses into each of its agreements' own, so that they reach no other agreement."""
    (default,) = (row for row in rows if row.values.get("agreement") == EVERY_AGREEMENT)
    return [
        replace(row, values=default.values | row.values) if row.kind == default.kind else row
        for row in rows
        if row is not default
    ]
