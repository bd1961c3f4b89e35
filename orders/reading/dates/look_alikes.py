"""Figures with slashes that are no dates: hours of support, such as 8/5, and lengths, such as 3/6/12 months."""

import re

_HOURS = r"(?<![\d/])(?:8|9|10|11|12|13|14|16|18)/[567](?![\d/])"
_HELP = r"(?:support|coverage|cover|help ?desk|monitoring|hours|hotline|chat)"
_LOOK_ALIKE = re.compile(
    rf"(?i)\b{_HELP}(?:,| is| are)?(?: available| staffed)?:? \(?({_HOURS})|"
    rf"({_HOURS}) (?:(?:phone|email|live) )?{_HELP}\b|"
    r"\b(?:is|are|stays?|remains?|always) ((?:switched |turned )?on 24/7)(?![\d/])|"
    r"(?<![\d/])(24/7/365|24/7(?= (?:help|support|monitoring|coverage))|"
    r"\d\d?(?:/\d\d?)+(?=-(?:month|year|week|day)\b| (?:months|years)\b(?! (?:after|ahead|before|earl|late))))"
)


def look_alikes_in(text: str) -> list[tuple[int, int]]:
    return [found.span(found.lastindex or 0) for found in _LOOK_ALIKE.finditer(text)] if "/" in text else []
