"""Which currency a row of records is in, where it prints none, or only a sign that several share."""

from collections.abc import Sequence
from dataclasses import replace

from orders.intake.drafts import Rejection
from orders.intake.records.rows import RecordRow
from rulebook.engine.money import MINOR_PLACES, resolve_currency
from rulebook.models import Subscription


def settle_currencies(rows: Sequence[RecordRow]) -> tuple[list[RecordRow], list[Rejection]]:
    """An agreement's prices are stored as bare figures, so one in another currency must be refused."""
    by_agreement = _agreements_currencies(rows)
    in_use = sorted(set(by_agreement.values()))
    only = in_use[0] if len(in_use) == 1 else ""
    settled, rejections = [], []
    for row in rows:
        printed, expected = row.values.get("currency", ""), by_agreement.get(row.values.get("agreement", ""))
        currency = resolve_currency(printed, expected or only)
        if row.kind == "price_books" and not printed and len(in_use) > 1:
            cause = f"the price book names no currency, and the agreements are in {', '.join(in_use)}"
            return [], [Rejection(row.source_name, cause, row.row)]
        if row.kind != "subscriptions" and expected and currency != expected:
            cause = f"the prices are in {printed}, the subscription in {expected}"
            rejections.append(Rejection(row.source_name, cause, row.row))
        is_vague = printed != currency and (printed or row.kind == "price_books")
        settled.append(replace(row, values=row.values | {"currency": currency}) if is_vague else row)
    return settled, rejections


def _agreements_currencies(rows: Sequence[RecordRow]) -> dict[str, str]:
    """As they will stand after the load. A code outranks a sign, which changes only a currency that it cannot mean."""
    currencies = dict(Subscription.in_force().values_list("agreement", "currency"))
    given = [(row.values["agreement"], row.values.get("currency", "")) for row in rows if row.kind == "subscriptions"]
    codes = {agreement: printed for agreement, printed in reversed(given) if printed in MINOR_PLACES}
    for agreement, printed in given:
        currencies[agreement] = codes.get(agreement) or resolve_currency(printed, currencies.get(agreement, ""))
    return currencies
