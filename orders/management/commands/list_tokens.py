from typing import Any

from django.core.management.base import BaseCommand
from django.utils.timezone import localdate

from orders.models import ApiToken


class Command(BaseCommand):
    help = "Lists the API tokens, with their roles. The tokens themselves are not kept."

    def handle(self, *args: Any, **options: Any) -> None:
        tokens = list(ApiToken.objects.order_by("id"))
        if not tokens:
            self.stdout.write("There are no tokens. `add_token NAME --role ROLE` makes one.")
        width = max((len(token.name) for token in tokens), default=0)
        for token in tokens:
            standing = f"revoked {localdate(token.revoked_at)}" if token.revoked_at else "in use"
            self.stdout.write(f"{token.name:{width}}  {token.role:10}  added {localdate(token.created_at)}  {standing}")
