"""What a run's answers took in tokens, time and money."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from math import ceil
from typing import Any

from evaluations.runs.replies import Reply


def percentile(values: Collection[int], percent: int) -> int | None:
    return sorted(values)[ceil(len(values) * percent / 100) - 1] if values else None


def usage_of(replies: Collection[Reply]) -> dict[str, Any]:
    """Over the calls behind the answers, whichever run paid for them. What a provider did not say is null."""
    bought = {call.id: call for reply in replies for call in reply.bought}
    calls = ({call.id: call for reply in replies for call in reply.calls} | bought).values()
    answered = [call for call in calls if call.outcome in call.BOUGHT]

    def total(name: str) -> Any:
        values = [getattr(call, name) for call in answered]
        return None if None in values or (calls and not answered) else sum(values)

    latencies = [call.latency_ms for call in answered]
    return {
        "orders": len(replies),
        "calls": len(calls),
        "calls_made_now": len(bought),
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
