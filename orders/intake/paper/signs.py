"""A minus sign that is set apart from its figure, as accounting formats set it."""

from collections.abc import Sequence
from dataclasses import replace

from orders.intake.documents.pages import Phrase
from orders.intake.paper.headings import Heading
from orders.intake.paper.tokens import value_of

_SIGNS = ("-", "−", "–")
_CLOSE = 0.9  # type sizes; no column is so near to the next


def with_signs_joined(phrases: list[Phrase], headings: Sequence[Heading]) -> list[Phrase]:
    """A dash is a blank cell, and no sign, if a column before the figure's has nothing else on the row."""

    def place_of(phrase: Phrase) -> int:
        return max(range(len(headings)), key=lambda at: phrase.overlap(headings[at].left, headings[at].right))

    def is_a_sign(before: list[Phrase], dash: Phrase, figure: Phrase) -> bool:
        place = place_of(figure)
        if before and place_of(before[-1]) >= place - 1:
            return True
        is_sparse = len(before) < 2  # as a total's row is
        return place_of(dash) == place and (is_sparse or figure.left - dash.right < _CLOSE * figure.size)

    joined: list[Phrase] = []
    for phrase in phrases:
        follows_a_dash = joined and joined[-1].text in _SIGNS and not phrase.is_whole and value_of(phrase.text)
        if follows_a_dash and is_a_sign(joined[:-1], joined[-1], phrase):
            phrase = replace(phrase, words=[*joined.pop().words, *phrase.words])
        joined.append(phrase)
    return joined
