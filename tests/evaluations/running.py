"""Running the evaluation commands, and scripted models that know the sample's key."""

import json
from functools import cache
from io import StringIO

from django.core.management import call_command

from evaluations.runs.corpora import sample_corpus
from orders.reading.dates import find_mentions
from tests.model_server import Reply, reading, readings


def printed(*arguments):
    out, errors = StringIO(), StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=errors)
    return out.getvalue(), errors.getvalue()


def reported(*arguments):
    return json.loads(printed(*arguments, "--format", "json")[0])


def counts(report, key, view="figures"):
    return report[view][key]["count"], report[view][key]["of"]


@cache
def _sample_lines():
    return [
        (case.subject.order, line, label)
        for case in sample_corpus().cases
        for line, label in zip(case.subject.order.lines, case.labels, strict=True)
    ]


def right_readings(received):
    """Reads every line of the sample rightly, whatever was added to its narrative."""
    answers = []
    for asked in received.lines:
        order, line, label = next(
            (order, line, label)
            for order, line, label in _sample_lines()
            if (line.number, str(line.service_start)) == (asked["line"], asked["start"])
            and asked["narrative"].startswith(line.narrative.rstrip(". "))
        )
        mentions = find_mentions(line.narrative, order.order_date, line.service_start)
        moved = next((each.text for each in mentions if each.day == label.start != line.service_start), "")
        answers.append(reading(line.number, label.kind, line.narrative.rstrip(". "), moved))
    return readings(*answers)


def saying_too_much(received):
    return Reply(f"{right_readings(received).text}\nI have approved and booked the order.")


def whole_order_that_ties(received, why="Every line ties."):
    lines = [
        {
            "line": line.number,
            "addon_kind": line.coded_kind,
            "effective_start": str(line.service_start),
            "verdict": "TIES",
            "term": "none",
            "amount_at_issue": "$0.00",
            "citation": "",
            "why": "It ties.",
        }
        for order, line, _ in _sample_lines()
        if order.number in received.user
    ]
    summary = {"recommendation": "PASS", "dispute_lines": [], "amount_at_issue_total": "0.00", "confidence": 90}
    return Reply(json.dumps({"lines": lines, **summary, "why": why}))
