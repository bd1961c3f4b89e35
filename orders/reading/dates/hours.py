"""Hours of support, such as 8/5, which are hours a day and days a week."""

import re

_HOURS = r"(?<![\d/])(?:8|9|10|11|12|13|14|16|18)/[567](?![\d/])"
_HELP = r"(?:support|coverage|cover|help ?desk|monitoring|hours|hotline|chat)"
_SERVICE_HOURS = re.compile(
    rf"(?i)\b{_HELP}(?:,| is| are)?(?: available| staffed)?:? \(?({_HOURS})|"
    rf"({_HOURS}) (?:(?:phone|email|live) )?{_HELP}\b"
)


def service_hours_in(text: str) -> list[tuple[int, int]]:
    return [found.span(1 if found[1] else 2) for found in _SERVICE_HOURS.finditer(text)] if "/" in text else []
