"""What a run's answers took in tokens, time and money."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from math import ceil
from typing import Any

from evaluations.runs.replies import Reply
from orders.support.wording import counted


def percentile(values: Collection[int], percent: int) -> int | None:
    return sorted(values)[ceil(len(values) * percent / 100) - 1] if values else None


def usage_of(replies: Collection[Reply]) -> dict[str, Any]:
    """Over the calls behind the answers, whichever run paid for them. A total that no call reported is null."""
    bought = {call.id: call for reply in replies for call in reply.bought}
    calls = ({call.id: call for reply in replies for call in reply.calls} | bought).values()
    answered = [call for call in calls if call.outcome in call.BOUGHT]

    def total(name: str) -> Any:
        known = [value for call in answered if (value := getattr(call, name)) is not None]
        return None if calls and not known else sum(known)

    latencies = [call.latency_ms for call in answered]
    not_asked = sum(any(reply.failed) and not reply.calls for reply in replies)  # as beyond the day's cap
    return {
        "orders": len(replies),
        "calls": len(calls),
        "calls_made_now": len(bought),
        "calls_without_usage": sum(call.input_tokens is None for call in calls),
        "requests": len({call.digest for call in calls}) + not_asked,  # a retry is another call, but the same request
        "requests_with_usage": len({call.digest for call in answered if call.input_tokens is not None}),
        "input_tokens": total("input_tokens"),
        "cached_tokens": total("cached_tokens"),
        "output_tokens": total("output_tokens"),
        "cost": None if (cost := total("cost")) is None else f"{Decimal(cost):f}",
        "latency_median_ms": percentile(latencies, 50),
        "latency_p95_ms": percentile(latencies, 95),
    }


def projected(usage: Mapping[str, Any], total: str, orders: int) -> Decimal | None:
    """That total for so many orders. A request with no usage counts as an average one; needing none is free."""
    # An older run did not count requests, so it is taken to have made at most one for each order.
    known = usage.get("requests_with_usage", usage["calls"] - usage.get("calls_without_usage", 0))
    needed = usage.get("requests", max(known, min(usage["calls"], usage["orders"])))
    if usage[total] is None or (needed and not known):
        return None
    return Decimal(usage[total]) * needed * orders / (known * usage["orders"]) if needed else Decimal(0)


def cost_for(usage: Mapping[str, Any], orders: int) -> Decimal | None:
    """In the rate card's currency. Orders share nothing, so cost is linear in them."""
    return projected(usage, "cost", orders)


def cost_text(cost: Decimal | None) -> str:
    if cost is None:
        return "not measured"
    return f"{cost:,.2f}" if cost >= 1 or not cost else f"{cost:.6f}"


def left_out_text(calls: int) -> str:
    """Follows a cost or a count of tokens."""
    return f" This leaves out {counted(calls, 'call')} that reported no usage." if calls else ""
