"""What a model makes of one narrative, before anything is decided."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orders.reading.embedded.labels import KindClass

# Where the linear model gives silence more than this, a kind rests on the encoder alone.
UNCORROBORATED = 0.5
CONTRADICTED = 10  # and so it does where that model finds the other kind this many times as likely

Vector = NDArray[np.float64]
Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Belief:
    kind: Vector  # a probability for each KindClass
    start: Vector  # one for each StartClass, then one for each of the narrative's mentions
    kind_span: Span | None = None
    vague_span: Span | None = None
    may_overrule_kind: bool = True


@dataclass(frozen=True, slots=True)
class Blend:
    """Powers to which two models' probabilities are raised before they are multiplied. Fitting them calibrates."""

    linear: float
    encoder: float

    def of(self, linear: Vector, encoder: Vector) -> Vector:
        return softmax(self.linear * _floored_log(linear) + self.encoder * _floored_log(encoder))


def blended(linear: Belief, encoder: Belief, kind: Blend, start: Blend) -> Belief:
    kinds = kind.of(linear.kind, encoder.kind)
    other, likelier = sorted((KindClass.EXPANSION, KindClass.NEW_PRODUCT), key=lambda each: kinds[each])
    is_contradicted = linear.kind[other] > CONTRADICTED * linear.kind[likelier]
    return replace(
        encoder,
        kind=kinds,
        start=start.of(linear.start, encoder.start),
        kind_span=encoder.kind_span or linear.kind_span,
        # The encoder can read a meaning into jargon that it has never seen, so alone it may hold but not overrule.
        may_overrule_kind=bool(linear.kind[KindClass.SILENT] <= UNCORROBORATED and not is_contradicted),
    )


def _floored_log(probabilities: Vector) -> Vector:
    """The floor keeps one model from vetoing the other."""
    return np.log(probabilities + 1e-4)


def softmax(scores: NDArray[np.floating]) -> Vector:
    raised = np.exp(scores.astype(np.float64) - scores.max())
    return raised / raised.sum()


def overlaps(span: Span, others: list[Span] | tuple[Span, ...]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)
