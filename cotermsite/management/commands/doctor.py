from typing import Any

from django.core.management.base import BaseCommand, CommandError

from cotermsite.operations.doctor import Level, diagnose, settings_in_force
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Lists each setting with its source, and says what is misconfigured. Prints no secret. Exits 1 on a problem."
    requires_system_checks = ()  # they are among its findings

    def handle(self, *args: Any, **options: Any) -> None:
        findings = list(diagnose())
        rows = list(settings_in_force())
        width = max(len(row.name) for row in rows)
        for name, value, source in rows:
            self.stdout.write(f"{name:{width}}  {one_line(value) or '-':28}  ({one_line(source)})")
        self.stdout.write("")
        styles = {Level.OK: self.style.SUCCESS, Level.WARNING: self.style.WARNING, Level.PROBLEM: self.style.ERROR}
        for level, topic, message in findings:
            self.stdout.write(f"{styles[level](f'{level:8}')} {topic:9} {one_line(message)}")
        if problems := sum(level == Level.PROBLEM for level, _, _ in findings):
            raise CommandError(f"Problems found: {problems}.")
