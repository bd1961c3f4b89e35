"""The slow model, a small fine-tuned transformer, which reads what the linear model is unsure of."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from orders.reading.dates import Form, Mention
from orders.reading.embedded.beliefs import Belief, Span, Vector, overlaps, softmax
from orders.reading.embedded.labels import Channel, StartClass
from orders.reading.embedded.statements import OPEN_ENDED
from orders.reading.embedded.tokens import Vocabulary

MAX_TOKENS = 512
# Words that may be marked with a date without being part of it.
_LEAD_INS = frozenset({"on", "the", "from", "at", "of", "since", "until", "as", "exactly", "in", "a", ",", "."})
_LEAD_IN_REACH = 10


class Encoder:
    def __init__(self, model: Path, vocabulary: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the reader runs narratives side by side, which scales better
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        graph = gzip.decompress(model.read_bytes()) if model.suffix == ".gz" else model.read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._vocabulary = Vocabulary(vocabulary)

    def believe(self, text: str, item: str, mentions: Sequence[Mention]) -> Belief | None:
        """None if the text has more tokens than the model has positions.

        One narrative at a time: quantisation scales to the batch, so neighbours would change a reading.
        """
        tokens = self._vocabulary.tokenise(text, item)
        if len(tokens.ids) > MAX_TOKENS:
            return None
        inputs = {"ids": np.array([tokens.ids], np.int64), "names_item": np.array([tokens.names_item], np.int64)}
        kind, start, tags = (output[0] for output in self._session.run(None, inputs))
        choices = softmax(np.concatenate([start, tags[:, Channel.NAMES_THE_DAY]]))
        starts = _by_mention(choices, text, tokens.spans, mentions)
        vague_span = _tagged(tags[:, Channel.IS_VAGUE], text, tokens.spans)
        if _is_only_an_odd_spelling(text, vague_span, mentions):
            starts[-1] += choices[StartClass.VAGUE]
            starts[StartClass.VAGUE] -= choices[StartClass.VAGUE]
        return Belief(softmax(kind), starts, _tagged(tags[:, Channel.SHOWS_KIND], text, tokens.spans), vague_span)


def _is_only_an_odd_spelling(text: str, vague_span: Span | None, mentions: Sequence[Mention]) -> bool:
    """The model can take "the first of March" for a stretch. Whether a date is exact is the grammar's to say."""
    if vague_span is None or len(mentions) != 1 or OPEN_ENDED.search(text):
        return False
    [only] = mentions
    beside = f"{text[vague_span[0] : only.start]} {text[only.end : vague_span[1]]}".lower().split()
    is_exact_date = only.form is Form.CALENDAR and not only.doubt
    return is_exact_date and overlaps(vague_span, [(only.start, only.end)]) and _LEAD_INS.issuperset(beside)


def _by_mention(choices: Vector, text: str, spans: list[Span], mentions: Sequence[Mention]) -> Vector:
    """Words that name the day but that the grammar did not understand count as vague, so the line is held."""
    classes = len(StartClass)
    start = np.concatenate([choices[:classes], np.zeros(len(mentions))])
    for (first, last), probability in zip(spans, choices[classes:], strict=True):
        for reach in (0, _LEAD_IN_REACH) if text[first:last].lower() in _LEAD_INS else (0,):
            owners = [
                at for at, each in enumerate(mentions) if overlaps((first, last + reach), [(each.start, each.end)])
            ]
            if owners:
                break
        start[classes + owners[0] if owners else StartClass.VAGUE] += probability
    return start


def _tagged(scores: NDArray[np.float32], text: str, spans: list[Span]) -> Span | None:
    """The run of whole words around the best token that are likely to be evidence."""
    scores, spans = scores[1:-1], spans[1:-1]  # without the opening and closing marks
    if not spans:
        return None
    first = last = int(scores.argmax())
    floor = min(-0.5, scores[first] - 1)
    while first > 0 and scores[max(0, first - 2) : first].max() > floor:
        first -= 1
    while last + 1 < len(spans) and scores[last + 1 : last + 3].max() > floor:
        last += 1
    start, end = spans[first][0], spans[last][1]
    while start > 0 and (text[start - 1].isalnum() or text[start - 1] in "'’"):
        start -= 1
    while end < len(text) and (text[end].isalnum() or text[end] in "'’"):
        end += 1
    return start, end
