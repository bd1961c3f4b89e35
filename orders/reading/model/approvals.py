"""Whether a model may clear a hold in the cascade."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings

from orders.models import ModelApproval
from rulebook.trail.actions import MODEL_EVALUATED
from rulebook.trail.chain import record


def record_evaluation(
    *, model: str, prompt_version: str, met_thresholds: bool, figures: Mapping[str, Any], actor: str
) -> ModelApproval:
    """Call it after each full evaluation of the `model` reader, met or not: the latest one counts.

    `figures` is what an auditor should see: the run, its rates and the thresholds.
    """
    row = ModelApproval(model=model, prompt_version=prompt_version, met_thresholds=met_thresholds, figures=figures)
    data = {"prompt": prompt_version, "met_thresholds": met_thresholds}
    record(MODEL_EVALUATED, actor=actor, subject=f"model:{model}", data=data, rows=[row])
    return row


def may_clear_holds(model: str, prompt_version: str) -> bool:
    if settings.COTERM_TRUST_MODEL:
        return True
    latest = ModelApproval.objects.filter(model=model, prompt_version=prompt_version).order_by("id").last()
    return latest is not None and latest.met_thresholds
