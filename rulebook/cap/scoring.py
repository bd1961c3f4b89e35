"""A linear model in whole numbers."""

from collections.abc import Iterator, Mapping
from typing import Literal

from rulebook.cap.features import ACTING, clauses, features
from rulebook.cap.words import sentences

Category = Literal["booking", "repricing", "subscription", "none"]
FORBIDDEN: tuple[Category, ...] = ("booking", "repricing", "subscription")
BIAS = "bias"

# For each feature: its weight towards being forbidden at all, then towards each of FORBIDDEN.
Weights = Mapping[str, tuple[int, ...]]


def classify(text: str, weights: Weights) -> Category:
    forbidden, *by_category = worst_scores(text, weights)
    return FORBIDDEN[by_category.index(max(by_category))] if forbidden > 0 else "none"


def worst_scores(text: str, weights: Weights) -> list[int]:
    return max((_scores(tokens, weights) for tokens in _passages(text)), default=[0, 0, 0, 0])


def _passages(text: str) -> Iterator[list[str]]:
    """A clause that acts or states a figure is also judged alone, or a long finding beside it would outweigh it."""
    for tokens in sentences(text):
        yield tokens
        for mood, _, clause in clauses(tokens):
            states_a_figure = mood == "plain" and len(clause) > 3 and {"MONEY", "FACTOR"} & set(clause)
            if (mood in ACTING or states_a_figure) and 1 < len(clause) < len(tokens):
                yield clause


def _scores(tokens: list[str], weights: Weights) -> list[int]:
    rows = [weights[feature] for feature in features(tokens) if feature in weights]
    return [sum(column) for column in zip(weights[BIAS], *rows, strict=True)]
