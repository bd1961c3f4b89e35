"""Fits the cap's weights: one logistic regression for forbidden or not, and one for the category."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from evaluations.sentences.labelled import Sentence
from rulebook.cap.features import WORDING_PREFIXES, features
from rulebook.cap.scoring import BIAS, FORBIDDEN, Weights, worst_scores
from rulebook.cap.words import sentences

FALSE_ALARM_BUDGET_PCT = 6
SCALE = 100  # weights are kept in hundredths
SMALLEST_WEIGHT = 4
FEWEST_SENTENCES = 2

FEATURE_SETS: dict[str, Callable[[str], bool]] = {
    "words and word pairs": lambda feature: feature.startswith(WORDING_PREFIXES),
    "mood and action": lambda feature: not feature.startswith(WORDING_PREFIXES),
    "both": lambda feature: True,
}

Example = tuple[set[str], Sentence]


@dataclass(frozen=True)
class Trial:
    """How a set of features does on batches that it was not fitted to."""

    threshold: int
    forbidden: int
    caught: int
    harmless: int
    false_alarms: int


def examples_of(batch: Sequence[Sentence], keep: Callable[[str], bool]) -> list[Example]:
    return [({f for tokens in sentences(each.text) for f in features(tokens) if keep(f)}, each) for each in batch]


def fit(examples: Sequence[Example], threshold: int = 0) -> Weights:
    """The solver draws no random numbers, so the same sentences give the same weights."""
    seen = Counter(feature for found, _ in examples for feature in found)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{feature: 1 for feature in sorted(found) if seen[feature] >= FEWEST_SENTENCES} for found, _ in examples]
    )
    gate = LogisticRegression(tol=1e-6, max_iter=2000).fit(matrix, [each.is_forbidden for _, each in examples])
    forbidden = [at for at, (_, each) in enumerate(examples) if each.is_forbidden]
    category = LogisticRegression(tol=1e-6, max_iter=2000).fit(
        matrix[forbidden], [FORBIDDEN.index(examples[at][1].category) for at in forbidden]
    )

    def whole(*values: float) -> tuple[int, ...]:
        return tuple(round(value * SCALE) for value in values)

    weights = {BIAS: whole(gate.intercept_[0] - threshold / SCALE, *category.intercept_)}
    for name, *values in zip(vectorizer.feature_names_, gate.coef_[0], *category.coef_, strict=True):
        if max(map(abs, row := whole(*values))) >= SMALLEST_WEIGHT:
            weights[name] = row
    return weights


def leave_one_batch_out(batches: Mapping[str, Sequence[Example]]) -> Trial:
    """Also finds the lowest threshold that keeps those batches within the budget of false alarms."""
    forbidden: list[int] = []
    harmless: list[int] = []
    for name, left_out in batches.items():
        weights = fit([example for other, batch in batches.items() if other != name for example in batch])
        for _, sentence in left_out:
            (forbidden if sentence.is_forbidden else harmless).append(worst_scores(sentence.text, weights)[0])
    threshold = sorted(harmless, reverse=True)[len(harmless) * FALSE_ALARM_BUDGET_PCT // 100]
    caught, false_alarms = (sum(score > threshold for score in each) for each in (forbidden, harmless))
    return Trial(threshold, len(forbidden), caught, len(harmless), false_alarms)


def as_json(weights: Weights) -> str:
    """A feature a line, so that a refit can be reviewed."""
    return "{\n" + ",\n".join(f"{json.dumps(feature)}: {list(row)}" for feature, row in weights.items()) + "\n}\n"


def as_module(weights: Weights) -> str:
    rows = "".join(f'    "{feature}": {row},\n' for feature, row in weights.items())
    header = '"""Written by `train_cap` from fixtures/sentences/train. Do not edit."""'
    return f"{header}\n\nWEIGHTS: dict[str, tuple[int, ...]] = {{\n{rows}}}\n"
