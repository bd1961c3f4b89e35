"""A minus sign that is set apart from its figure, as accounting formats set it."""

from collections.abc import Sequence
from dataclasses import replace

from orders.intake.documents.pages import Phrase
from orders.intake.paper.headings import Heading
from orders.intake.paper.tokens import value_of

_SIGNS = ("-", "−", "–")
_CLOSE = 0.9  # type sizes; no column is so near to the next


def with_signs_joined(phrases: list[Phrase], headings: Sequence[Heading]) -> list[Phrase]:
    """A dash under another heading than the figure's is a blank cell."""

    def place_of(phrase: Phrase) -> int:
        return max(range(len(headings)), key=lambda at: phrase.overlap(headings[at].left, headings[at].right))

    joined: list[Phrase] = []
    for phrase in phrases:
        dash = joined[-1] if joined and joined[-1].text in _SIGNS and not phrase.is_whole else None
        if dash and value_of(phrase.text) and (place := place_of(phrase)) == place_of(dash):
            may_fill_a_gap = len(joined) > 2 and place_of(joined[-2]) < place - 1
            if not may_fill_a_gap or phrase.left - dash.right < _CLOSE * phrase.size:
                joined[-1] = replace(phrase, words=[*dash.words, *phrase.words])
                continue
        joined.append(phrase)
    return joined
