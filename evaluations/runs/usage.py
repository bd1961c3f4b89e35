"""What a run's answers took in tokens, time and money."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from math import ceil
from typing import Any

from evaluations.runs.replies import Reply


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
    return {
        "orders": len(replies),
        "calls": len(calls),
        "calls_made_now": len(bought),
        "calls_without_usage": sum(call.input_tokens is None for call in calls),
        "input_tokens": total("input_tokens"),
        "cached_tokens": total("cached_tokens"),
        "output_tokens": total("output_tokens"),
        "cost": None if (cost := total("cost")) is None else f"{Decimal(cost):f}",
        "latency_median_ms": percentile(latencies, 50),
        "latency_p95_ms": percentile(latencies, 95),
    }


def cost_for(usage: Mapping[str, Any], orders: int) -> Decimal | None:
    """In the rate card's currency. Orders share nothing, so cost is linear in them."""
    return None if usage["cost"] is None else Decimal(usage["cost"]) * orders / usage["orders"]


def cost_text(cost: Decimal | None) -> str:
    if cost is None:
        return "not measured"
    return f"{cost:,.2f}" if cost >= 1 or not cost else f"{cost:.6f}"


def left_out_text(calls: int) -> str:
    """Follows a cost or a count of tokens."""
    return f" This leaves out {calls:,} call{'s' * (calls != 1)} that reported no usage." if calls else ""
