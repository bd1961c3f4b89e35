"""Number formats that show a figure as larger or smaller than it is, or show another."""

import re

_POWERS = {
    word: power
    for power, words in {
        3: "k thousand thousands tsd teur",
        5: "lakh",
        6: "m mm mn mio mil million millions",
        7: "crore",
        9: "b bn mrd billion billions",
    }.items()
    for word in words.split()
}
_UNSEEN = re.compile(r"\[[^]]*]|[_*].")
_LITERAL = re.compile(r'"[^"]*"|\\.')
_DIGITS = re.compile(r"(?:[#0?][#0?.,]*|General)", re.IGNORECASE)
_UNIT = re.compile(rf"(?<![a-z/])(?<!per )({'|'.join(_POWERS)})(?:usd|eur|gbp|chf)?(?![^\W\d_])")
_LABEL = re.compile(r"(?<=[ (/])[\d.]+ ?(?:%|months?\b|years?\b)|(?<=[?#]/)\d+|(?<=[a-z])[23]\b")
_ZEROS = re.compile(r"[,']?(0+)")


def is_scaled(code: str) -> bool:
    """True of `0.00"k"` and `#,##0,`. In `#,##0,"k"` the comma and the letter cancel out."""
    sections = _UNSEEN.sub("", code).split(";")[: 2 + code.count("[>") + code.count("[<")]
    return any(_power_shown(each) or _shows_its_own_figure(each) for each in sections)


def _shows_its_own_figure(section: str) -> bool:
    """As `"569.80"` and `"1"0.00` do, whatever the cell holds. A rate or a length after the figure is only a label."""
    section = _LABEL.sub("", section)
    has_a_place = _DIGITS.search(_LITERAL.sub("", section))
    return bool(re.search(r"[1-9]" if has_a_place else r"\d", section))


def _power_shown(section: str) -> int:
    masked = _LITERAL.sub(lambda found: " " * len(found[0]), section)
    if not (runs := list(_DIGITS.finditer(masked))):
        return 0
    digits, after = runs[-1][0], re.sub(r'["\\]', "", section[runs[-1].end() :]).lower()
    commas = sum(len(part) - len(part.rstrip(",")) for part in digits.split("."))
    unit, zeros = _UNIT.search(after), _ZEROS.match(after)
    return (_POWERS[unit[1]] if unit else 0) + (len(zeros[1]) if zeros and "." not in digits else 0) - 3 * commas
